"""`diff`, and the same as facts for rules."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from skilllog import Library
from skilllog.engine.changes import PartChange

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


@pytest.fixture
def changed(repo):
    repo.skill("report", extra="depends-on: [chart]")
    repo.skill("memo", extra="depends-on: [report]")
    repo.commit()
    repo.remove("skills/chart")
    repo.rename("legacy", "archive")
    repo.skill("slides", "## Related skills\n\n- `memo`")
    return repo


def test_no_change_is_an_empty_diff(repo, cli):
    outcome = cli("diff")
    assert (outcome.status, outcome.out) == (0, "")
    assert outcome.err.startswith("0 parts and 0 edges changed")
    assert "mermaid" not in cli("diff", "--format", "markdown").out


def test_parts_edges_reach_and_the_catalogue(changed, cli):
    found = cli("diff", "HEAD", "--format", "json").json
    assert found["commit"] == changed.git("rev-parse", "HEAD")
    assert [(each["change"], each["id"], each["old_id"]) for each in found["parts"]] == [
        ("removed", "chart", None),
        ("renamed", "archive", "legacy"),
        ("added", "slides", None),
    ]
    assert [tuple(each.values()) for each in found["edges"]] == [
        ("removed", "report", "depends_on", "chart", False),
        ("added", "slides", "composes_with", "memo", True),
    ]
    assert [tuple(each.values()) for each in found["reached"]] == [
        ("memo", "chart", "report"),
        ("report", "chart", "chart"),
    ]
    assert found["catalogue_after"] - found["catalogue_before"] == len("archive") - len("legacy") + 2 * len(
        "slides"
    ) - 2 * len("chart")
    assert cli("diff").out.splitlines()[-1] == "chart reaches memo (through report), report"


def test_an_edge_that_follows_a_rename_is_no_change(repo):
    repo.rename("chart", "plot")
    repo.replace("skills/report/SKILL.md", "`chart`", "`plot`")
    with Library.open(".") as library:
        found = library.diff("HEAD")
    assert found.edges == ()
    assert found.parts == (
        PartChange(
            "renamed", "skill", "plot", "skills/plot/SKILL.md", "chart", "skills/chart/SKILL.md", False, "chart"
        ),
        PartChange("edited", "skill", "report", "skills/report/SKILL.md"),
    )


def test_prose_edges_are_typed_and_carry_a_change_on(repo, cli):
    repo.skill("report", "You must run the `chart` skill first.")
    repo.commit()
    repo.skill("memo", "This requires the `report` skill.")
    repo.write(".claude/commands/publish.md", "Use the `memo` skill.")
    repo.remove("skills/chart")
    lines = cli("diff").out.splitlines()
    assert "removed edge report depends_on chart (prose)" in lines
    assert "added   edge memo depends_on report (prose)" in lines
    assert "added   edge .claude/commands/publish.md refers memo" in lines
    assert lines[-1] == "chart reaches memo (through report), report"


def test_a_symmetric_edge_is_one_change_and_reaches_whoever_wrote_it(repo, cli):
    for name, other in (("report", "chart"), ("chart", "report")):
        repo.skill(name, f"## Related skills\n\n- `{other}`")
    repo.commit()
    repo.remove("skills/chart")
    assert cli("diff").out.splitlines()[1:] == [
        "removed edge chart composes_with report (prose)",
        "chart reaches report",
    ]


def test_declaring_an_edge_that_the_prose_gave_changes_no_edge(repo, cli):
    repo.skill("report", "You must run the `chart` skill first.")
    repo.commit()
    repo.skill("report", "You must run the `chart` skill first.", "depends-on: [chart]")
    assert cli("diff").out == "edited  skill report\n"


def test_an_invariant_reads_the_edges_of_a_change(changed, since):
    changed.write("team.skl", 'invariant dropped(A) error if dropped_edge(A, _, "chart") and skill(A) message "{A}".')
    assert since("--rules", "team.skl", "--only", "dropped") == [("dropped", "skills/report/SKILL.md")]


def test_a_renamed_plugin_renames_only_what_is_called_by_its_name(repo, cli):
    repo.write(".claude-plugin/plugin.json", '{"name": "kit"}')
    repo.write("agents/critic.md", "---\nname: critic\ndescription: Reviews.\n---\n")
    repo.write("AGENTS.md", "Be brief.")
    repo.commit()
    repo.replace(".claude-plugin/plugin.json", "kit", "box")
    parts = cli("diff", "--format", "json").json["parts"]
    assert {each["change"] for each in parts} == {"renamed"}
    assert {each["old_name"] for each in parts} == {"kit", "kit:critic", "kit:chart", "kit:legacy", "kit:report"}


def test_a_logged_edge_is_a_change_only_where_the_log_is_committed(repo, cli):
    assert cli("edit-edge", "add", "legacy", "depends_on", "chart", "--reason", "seen").status == 0
    assert cli("diff").out == ""
    repo.git("add", "--force", ".skilllog")
    repo.commit()
    assert cli("edit-edge", "add", "legacy", "depends_on", "report", "--reason", "seen").status == 0
    assert cli("diff").out == "added   edge legacy depends_on report\n"


def test_markdown_has_tables_and_a_picture(changed, cli):
    text = cli("diff", "--format", "markdown").out
    assert "| renamed | skill | `archive` | `legacy` |" in text
    picture = text.split("```mermaid\n")[1].split("```")[0]
    nodes = {label: node for node, label in re.findall(r'(n\d+)\["(\w+)', picture)}
    assert f'{nodes["report"]} -.->|"removed depends_on"| {nodes["chart"]}' in picture
    assert f"{nodes['memo']} --> {nodes['report']}" in picture


@pytest.mark.parametrize("name", ['a"] --> x["b', "`` <img src=x> [y](z) | @team", "```", "\\e[31m\\n# Title", "a\\\\"])
def test_a_name_stays_text(repo, cli, name):
    quoted = name.replace('"', '\\"')
    repo.write("skills/odd/SKILL.md", f'---\nname: "{quoted}"\ndescription: D.\n---\n')
    assert "\x1b" not in cli("diff").out
    tokens = MarkdownIt("commonmark").enable("table").parse(cli("diff", "--format", "markdown").out)
    assert {child.type for token in tokens for child in token.children or ()} == {"text", "code_inline"}
    assert [token.type for token in tokens].count("td_open") == 4
    [picture] = [token.content for token in tokens if token.type == "fence"]
    assert re.fullmatch(r'    n0\["[\w #;.,/@-]+"\]:::added', picture.splitlines()[1])


def test_markdown_of_a_large_change_fits_in_a_comment(repo, cli):
    for number in range(120):
        repo.skill(f"part-{number}-{'x' * 700}"[:250], extra="depends-on: [chart]")
    text = cli("diff", "--format", "markdown").out
    assert len(text) < 65_536 and "And 70 more" in text
    assert len(text.split("```")[1]) < 50_000


def test_queries_and_proofs_see_the_change(changed, cli):
    asked = cli("query", 'reached_part(Id, "chart", _)', "--since", "HEAD", "--format", "json")
    assert asked.json == [{"Id": "memo"}, {"Id": "report"}]
    assert "the change since HEAD" in cli("why", 'reached_part("memo", "chart", "report")', "--since", "HEAD").out
    assert cli("query", "removed_part(Id, _)", "--format", "json").json == []


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_the_tutorials_rule_keeps_a_stable_skill_from_being_removed(repo, since, engine):
    [rule] = [
        each for each in re.findall(r"```skl\n(.*?)```", TUTORIAL.read_text(), re.DOTALL) if "removed_part" in each
    ]
    repo.write("team.skl", rule)
    repo.write("skilllog.toml", 'rules = "team.skl"')
    for name, status in (("kept", "stable"), ("retired", "deprecated")):
        repo.skill(name, extra=f"metadata:\n  status: {status}")
    repo.commit()
    repo.remove("skills/retired")
    assert since("--engine", engine) == []
    repo.remove("skills/kept")
    assert since("--engine", engine) == [("removed_while_stable", "skills/kept/SKILL.md")]
