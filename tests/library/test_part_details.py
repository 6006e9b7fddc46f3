"""`show`, `impact`, hints and completion, for the parts that are no skills."""

import json

import pytest

from skilllog import BadInput, Library, operations
from skilllog.tui.interpreter import Vocabulary, complete, starter_queries


def agent(name, body="", extra=""):
    return f"---\nname: {name}\ndescription: Is the {name}.\n{extra}\n---\n{body}\n"


CLERK = agent("clerk", "Use the `lost-skill` skill.", "skills: weigh\ntools: mcp__plugin_kit_scales__read")
FILES = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit", "description": "A kit."}',
    "kit/.mcp.json": json.dumps(
        {"mcpServers": {"scales": {"command": "x"}, "till": {"command": "${CLAUDE_PLUGIN_ROOT}/gone.sh"}}}, indent=1
    ),
    "kit/hooks/hooks.json": '{"hooks": {}}',
    "kit/agents/clerk.md": CLERK,
    "kit/agents/send.md": agent("send"),
    "kit/commands/send.md": "Ask the `clerk` agent.\n",
    "kit/commands/weigh.md": "Weighs.\n",
    "kit/skills/pack/references/abroad.md": "Use the `weigh` skill.\n",
    ".cursor/agents/clerk.md": CLERK,
    "CLAUDE.md": "Run `/kit:send` to send.\n",
}


@pytest.fixture
def root(make_library):
    return make_library({"kit/skills/weigh": "", "kit/skills/pack": ""}, FILES)


@pytest.fixture
def kit(root):
    return Library.open(root)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("clerk", "kit/agents/clerk.md"),
        ("kit:clerk", "kit/agents/clerk.md"),
        ("clerk.md", "kit/agents/clerk.md"),
        (r".\kit\agents\clerk.md", "kit/agents/clerk.md"),
        (".cursor/agents/clerk.md", ".cursor/agents/clerk.md"),
        ("/send", "kit/commands/send.md"),
        ("weigh", "kit:weigh"),
        ("/pack", "kit:pack"),
        ("kit", "plugin/kit"),
        ("kit/.claude-plugin/plugin.json", "plugin/kit"),
        ("scales", "server/scales"),
        ("hooks.json", "kit/hooks/hooks.json"),
        ("CLAUDE.md", "CLAUDE.md"),
    ],
)
def test_a_part_is_known_by_id_file_or_name(kit, written, meant):
    assert kit.show(written).id == kit.impact(written).skill == meant


def test_a_file_may_be_written_from_the_current_folder(kit, root, monkeypatch):
    monkeypatch.chdir(root / "kit" / "skills")
    assert kit.part("../agents/send.md").id == kit.part(str(root / "kit/agents/send.md")).id == "kit/agents/send.md"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("send", "could be kit/agents/send.md, kit/commands/send.md"),
        ("clerc", "did you mean `clerk`"),
        ("kit/skills/pack/references/abroad.md", "a file of `kit:pack`"),
        ("", "there is no skill or other part"),
    ],
)
def test_a_name_that_fits_no_one_part_is_explained(kit, written, said):
    with pytest.raises(BadInput, match=said):
        kit.show(written)


def test_an_agent_is_shown_with_all_that_it_is_joined_to(cli, root):
    shown = cli("show", "clerk", "-L", root, "--format", "json").json
    assert (shown["kind"], shown["plugin"], shown["description"]) == ("agent", "kit", "Is the clerk.")
    assert [(each["target"], each["line"]) for each in shown["refers_to"]] == [("kit:weigh", 4), ("server/scales", 5)]
    assert [each["source"] for each in shown["named_by"]] == ["kit/commands/send.md"]
    assert [(each["file"], each["why"]) for each in shown["copies"]] == [(".cursor/agents/clerk.md", "mirror")]
    assert any("lost-skill" in each["message"] for each in shown["findings"])
    text = cli("show", "clerk", "-L", root).out
    assert "Named by (1)\n  kit/commands/send.md  line 1\n" in text and "lost-skill" in text
    assert "Copy of (1)\n  kit/agents/clerk.md" in cli("show", ".cursor/agents/clerk.md", "-L", root).out


def test_a_server_has_only_the_findings_of_its_own_entry(kit):
    assert [len(kit.show(each).findings) for each in ("scales", "till", "kit/.mcp.json")] == [0, 1, 1]


def test_a_skill_lists_the_other_files_that_name_it(kit):
    shown, impact = kit.show("weigh"), kit.impact("weigh")
    named = [("kit/agents/clerk.md", "agent"), ("kit/skills/pack/references/abroad.md", "bundled")]
    assert [(each.file, each.kind) for each in shown.named_by] == named
    assert list(impact.named_by) == shown.named_by and not shown.mentioned_by and not impact.dangling
    assert shown.namesakes == list(impact.namesakes) == ["kit/commands/weigh.md"]


def test_a_plugin_takes_along_what_it_ships(kit):
    impact = kit.impact("kit")
    assert {"kit:weigh", "kit/agents/clerk.md"} <= set(impact.takes_along) == set(kit.show("kit").ships)
    assert [(each.source, each.target) for each in impact.named_by] == [("CLAUDE.md", "kit/commands/send.md")]


def test_an_agent_is_never_called_an_unknown_skill(kit):
    assert (
        "is no skill, but the agent `kit/agents/clerk.md`" in operations.hints(kit.session, 'mentions("clerk", X)')[0]
    )
    assert kit.query('part("clerk", Kind)') == [{"Kind": "agent"}]
    assert not operations.hints(kit.session, 'refers("kit/agents/send.md", X, _, _)')
    with pytest.raises(BadInput, match="that is the agent"):
        kit.select("clerk")


def test_parts_complete(kit):
    def offered(typed):
        return [each.label for each in complete(typed, "", Vocabulary.of(kit))]

    assert offered("show sc") == ["scales"] and offered("select sc") == []
    assert offered("impact sen") == ["kit/agents/send.md", "kit/commands/send.md"]
    assert offered('refers(X, "server/s') == ["server/scales"]


def test_a_repository_with_only_agents_works_in_the_repl(cli, make_library):
    root = make_library(
        {}, {"agents/lead.md": agent("lead", "Ask the `clerk` agent."), "agents/clerk.md": agent("clerk")}
    )
    outcome = cli("-L", root, stdin="show lead\nimpact clerk\n")
    assert outcome.status == 0 and "Refers to (1)\n  agents/clerk.md" in outcome.out and "Named by (1)" in outcome.out
    assert "warning" not in cli("query", "part(X, _)", "-L", root).err
    library = Library.open(root)
    assert all(library.query(query) for query, _ in starter_queries(library))
