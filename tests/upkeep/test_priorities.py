"""What to mend first, in libraries with no contracts."""

import asyncio
import runpy
from pathlib import Path

import pytest

from skilllog import BadInput, Source, operations
from skilllog.cli.server import build_server

TESTS = Path(__file__).parent.parent

connected = runpy.run_path(str(TESTS / "agents" / "test_server.py"))["connected"]
use_app = runpy.run_path(str(TESTS / "tui" / "conftest.py"))["use_app"]

BROKEN = "Read [the guide](guide.md) first.\n"


@pytest.fixture
def prose(shelf):
    shelf.add("skills/leaf", body=BROKEN).add("skills/top-hub", body=f"{shelf.text('hub')}{BROKEN}")
    shelf.add("skills/sound", body="Use the `top-hub` skill.\n")
    shelf.write(
        ".claude/agents/helper.md",
        "---\nname: helper\ndescription: Helps.\n---\nSee [it](gone.md) and [that](helper.md).\n",
    )
    return shelf


def order(library):
    return [each.id for each in library.health().priorities]


def test_what_more_relies_on_comes_first_and_follows_the_log(prose):
    library = prose.open()
    assert order(library) == ["top-hub", ".claude/agents/helper.md", "leaf"]
    assert "the link to `guide.md`" in repr(library.why(library.health().priorities[0].fact))
    for _ in range(3):
        library.record("leaf", ok=True)
    assert order(library)[0] == "leaf"
    for _ in range(3):
        library.record("sound", ok=False)
    first = library.health().priorities[0]
    assert (first.id, first.concerns[0].message) == ("sound", "3 of 3 runs failed")


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_size_counts_only_well_over_the_limits(shelf, engine):
    shelf.add("wordy", body="word " * 4400).add("long", body=shelf.text("long", 600)).add("vast", body="big " * 30_000)
    assert order(shelf.open(engine=engine)) == ["vast", "long"]


def test_drift_is_listed_under_the_original_and_fixtures_not_at_all(shelf):
    shelf.add("skills/a").add(".cursor/skills/a", body=shelf.text("a") + BROKEN)
    shelf.add("tests/fixtures/bad", body=BROKEN, goal="test")
    library = shelf.open()
    health = library.health()
    (item,) = health.priorities
    assert library.skill(item.id).file == "skills/a/SKILL.md"
    assert [(each.kind, each.path) for each in item.concerns] == [("drift", ".cursor/skills/a/SKILL.md")]
    assert health.riskiest == [] == library.maintain().open


def test_the_config_decides_what_counts(prose):
    prose.write("skilllog.toml", '[[ignore]]\nskill = "top-hub"\nreason = "known"\n')
    assert order(prose.open()) == [".claude/agents/helper.md", "leaf"]


def test_a_team_adds_concerns_and_limits_priority(prose):
    rules = """
    finding("a name of the team's own").
    extend concern(S, "unowned", "nobody owns it", File, 1, 9) if S = "sound" and file(S, File).
    invariant short(S) warning if S = "leaf" and skill(S) and finding(_) message "too short".
    invariant urgent(Part) error if priority(Part, P) and P > 8 message "mend {Part}".
    """
    library = prose.open().with_rules(Source("team.skl", rules))
    assert order(library)[:2] == ["sound", "leaf"]
    assert [each.message for each in library.check(only=["urgent"]).findings] == ["mend sound"]


def test_an_edit_that_brings_a_finding_is_seen(shelf):
    rule = 'invariant tied(A) warning if depends_on(A, _) message "tied".'
    library = shelf.add("a").add("b").open().with_rules(Source("team.skl", rule))
    assert order(library) == []
    library.edit_edge("add", "a", "depends_on", "b", reason="seen")
    assert order(library) == ["a"]


def test_no_contract_means_no_score_and_no_call_for_a_validator(prose, cli):
    for words in (["health"], ["health", "leaf"], ["maintain"]):
        said = cli(*words, "-L", prose.root).out
        assert "unknown" in said and "0.5" not in said and "add_validator" not in said
    found = cli("health", "leaf", "-L", prose.root, "--format", "json").json
    assert (found["scored"], found["skills"][0]["scored"], found["skills"][0]["health"]) == (False, False, 0.5)
    assert [each["id"] for each in found["priorities"]] == ["leaf"]
    library = prose.add("skills/typed", goal="type").ran("leaf", failed=1).ran("sound", ok=1).open()
    assert {each.skills for each in library.maintain().open} == {("typed",), ("leaf",)}
    assert {each.id for each in library.health().riskiest} == {"typed", "leaf", "sound"}


def test_every_item_can_be_asked_about(prose, cli):
    (link := prose.root / ".gemini/skills/old/SKILL.md").parent.mkdir(parents=True)
    link.symlink_to("nowhere")
    for name, text in (("helper", "gone.md"), (".gemini/skills", "old/SKILL.md"), ("sound", "Nothing in it")):
        assert text in cli("health", name, "-L", prose.root).out
        assert text in cli("-L", prose.root, stdin=f"health {name}\n").out
    with pytest.raises(BadInput, match="nobody"):
        operations.health_id(prose.open().session, "nobody")


def test_an_agent_gets_the_priorities(prose):
    with connected(build_server(prose.open())) as agent:
        found = agent("health", limit=1)
        assert not found["scored"] and [each["id"] for each in found["priorities"]] == ["top-hub"]
        assert agent("health", skill="helper")["priorities"][0]["concerns"][0]["line"] == 5


def test_the_app_lists_proves_and_follows_them(prose, use_app):
    async def use():
        async with use_app(prose.root, watch_files=True) as user:
            await user.click("Health")
            assert "Health is unknown" in user.screen and "top-hub  broken  1 dependent" in user.pane("HealthView Rows")
            await user.press("down")
            assert "helper.md:5: the link to `gone.md`" in user.screen
            await user.press("w")
            assert 'priority(".claude/agents/helper.md", 4)' in user.screen
            await user.press("escape")
            prose.add("skills/leaf", body="Mended.\n")
            await user.until(lambda: "leaf" not in user.pane("HealthView Rows"))
            assert "top-hub" in user.pane("HealthView Rows")

    asyncio.run(use())


def test_one_error_does_not_hide_many_broken_links(cli, shelf):
    shelf.add("leaky", body="".join(f"Read [part {n}](references/part{n}.md) first.\n\n" for n in range(5)))
    shelf.write("team.skl", 'invariant unowned(S) error if skill(S) message "{S} has no owner".')
    root = shelf.open().roots[0]
    assert "the link to `references/part0.md`" in cli("health", "-L", root, "--rules", root / "team.skl").out
