import asyncio
import re
import subprocess
import sys

import pytest

from skilllog import Library
from skilllog.engine import repository
from skilllog.engine.views import map_of
from skilllog.tui.app import SkilllogApp

# Two communities of six with one edge between them, and an orphan.
TEAMS = {
    **{f"{team}-{n}": f"depends-on: {team}-base" for team in ("mail", "chart") for n in range(5)},
    "mail-base": "depends-on: chart-base",
    "chart-base": "",
    "alone": "depends-on: gone",
}
SLIDES = {"slides/SKILL.md": "---\nname: slides\ndescription: Build a talk.\n---\nFirst use the `chart` skill.\n"}


def test_each_step_of_a_chain_is_the_edge_that_joins_its_ends_directly(make_library):
    root = make_library({"a": "depends-on: b", "b": "depends-on: c", "c": ""})
    library = Library.open(root)
    library.edit_edge("add", "a", "specializes", "b", reason="seen")
    assert library.path("a", "c") == [*library.path("a", "b"), *library.path("b", "c")]


def test_groups_hubs_orphans_and_paths(make_library):
    map_ = map_of(Library.open(make_library(TEAMS)).session)
    assert [(each.name, len(each.members)) for each in map_.top.groups] == [("chart…", 6), ("mail…", 6), ("Orphans", 1)]
    assert [map_.links_from(each, map_.top.groups) for each in map_.top.groups] == [{"mail…": 1}, {"chart…": 1}, {}]
    assert map_.hubs(map_.nodes) == ["chart-base", "mail-base"] and map_.orphans(map_.nodes) == ["alone"]
    assert [edge.target for edge in map_.path("mail-0", "chart-0")] == ["mail-base", "chart-base", "chart-base"]
    assert not map_.without({"declared"}).edges


def test_a_skill_has_its_files_but_not_the_ignored_ones(make_library):
    root = make_library({"chart": ""}, {".gitignore": "*.key\n", "chart/a.key": "", "chart/assets/logo.png": b"\0"})
    assert map_of(Library.open(root).session).files["chart"] == ["chart/assets/logo.png"]


def test_the_sentence_of_a_list_has_all_of_its_items(make_library):
    root = make_library({"a": "", "b": ""}, {"agents/lead.md": "---\nname: lead\nskills: [a, b]\n---\n"})
    assert [edge.sentence for edge in map_of(Library.open(root).session).edges] == ["skills: a, b"] * 2


def test_folders_divide_before_links_do(make_library):
    root = make_library({f"skills/{folder}/{folder}{n}": "" for folder in ("web", "data") for n in range(6)})
    groups = map_of(Library.open(root).session).top.groups
    assert [(each.name, each.grouped_by) for each in groups] == [("data", "folder"), ("web", "folder")]


async def test_enter_goes_down_and_escape_comes_back(use_app, make_library):
    async with use_app(make_library(TEAMS), view="0") as user:
        assert re.search(r"■ mail… +6 skills", user.screen) and "1 error" in user.line_with("■ Orphans")
        assert "Linked with: mail… (1)" in user.pane("#about")
        await user.press("down", "enter")
        assert "> mail… ─" in user.lines[1] and "mail-0 depends_on mail-base" in user.pane("#about")
        await user.press("enter")
        assert "┬▶ mail-base" in user.screen and "Does mail-base." in user.screen
        await user.press("escape")
        assert "> mail… ─" in user.lines[1]
        await user.press("escape")
        assert "mail… · community" in user.screen
        await user.press("t", "space", "enter")
        assert "hiding depends_on" in user.screen and "Linked to nothing (13)" in user.screen


async def test_the_map_says_what_to_look_at_first(use_app, make_library):
    async with use_app(make_library(TEAMS), view="0") as user:
        assert [" ".join(row.strip("│").split()) for row in user.pane("#first").splitlines()[1:8]] == [
            "To mend (1)",
            "alone 1 error",
            "Most linked to",
            "chart-base by 6",
            "mail-base by 5",
            "Linked to nothing (1)",
            "alone",
        ]
        await user.press("tab", "enter")
        assert "Does alone." in user.screen


def test_a_community_is_named_for_its_members_and_documents_are_no_configs(make_library):
    teams = {"sow": "", "reap": "depends-on: sow", "thresh": "depends-on: [sow, reap]"}
    files = {"CLAUDE.md": "Be brief.\n", ".mcp.json": "{}", "specs/agents/lead.md": "# What the lead must pass\n"}
    groups = {
        each.name: each.members for each in map_of(Library.open(make_library(TEAMS | teams, files)).session).top.groups
    }
    assert sorted(groups["sow, reap…"]) == sorted(teams) and groups["Instructions and rules"] == ("CLAUDE.md",)
    assert groups["Manifests and configs"] == (".mcp.json",) and groups["Other documents"] == ("specs/agents/lead.md",)


async def test_a_path_and_a_query_are_drawn(use_app, make_library):
    async with use_app(make_library(TEAMS), view="0") as user:
        await user.press("p")
        await user.enter("mail-0")
        await user.enter("chart-0")
        assert re.findall(r"\w+-\w+", user.pane("GraphView")) == ["mail-0", "mail-base", "chart-base", "chart-0"]
        assert "mail-0 depends_on mail-base  declared" in user.screen
        await user.press("escape", "2")
        await user.enter('edge(A, T, B) and A = "mail-base"')
        await user.press("g")
        assert "mail-base ──depends_on─▶ chart-base" in user.screen and "mail-0" not in user.screen
        await user.press("right", "enter")
        assert "Does chart-base." in user.screen


async def test_a_direct_mention_comes_before_a_typed_chain(use_app, make_library):
    text = "---\nname: chart\ndescription: Draws.\n---\nIt is called by `report`.\n"
    root = make_library({"report": "depends-on: page", "page": "depends-on: chart"}, {"chart/SKILL.md": text})
    path = map_of(Library.open(root).session).path("report", "chart")
    assert [(edge.source, edge.type, edge.target) for edge in path] == [("chart", "mentions", "report")]
    async with use_app(root) as user:
        await user.press("slash")
        await user.enter("report")
        await user.press("p")
        await user.enter("chart")
        assert "report ◀╌mentions╌╌ chart" in user.screen
        assert "It is called by `report`." in user.pane("#preview")


async def test_a_diff_is_marked(use_app, make_library):
    root = make_library(TEAMS)
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm start"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)
    make_library({"mail-base": ""})
    async with use_app(root, view="0") as user:
        await user.press("d", "enter")
        assert "edited" in user.line_with("● mail-base") and "relinked" in user.line_with("● chart-base")
        assert "removed edge mail-base depends_on chart-base" in user.screen
        await user.press("escape")
        assert "1 edited" in user.line_with("■ mail") and "5 reached" in user.line_with("■ mail")


async def test_a_reading_is_accepted_declared_or_rejected_for_good(use_app, make_library):
    root = make_library({"chart": ""}, SLIDES)
    async with use_app(root) as user:
        await user.press("left")
        assert re.search(r"slides/SKILL.md:5\s+First use the `chart` skill.", user.pane("#edge"))
        await user.press("n")
        assert "╌mentions╌" in user.screen and not Library.open(root).prose_edges()
        assert not Library.open(root).adopt().files
        Library.open(root).rollback(reason="it was right")
        await user.until(lambda: "╌depends_on╌" in user.screen)
        await user.press("y")
        assert "depends_on chart  logged" in user.pane("#edge")
        await user.press("Y", "y")
        assert "depends_on chart  declared" in user.pane("#edge")
        assert "depends-on" in (root / "slides/SKILL.md").read_text()


async def test_a_changed_file_is_read_alone(use_app, make_library, monkeypatch):
    root = make_library({"chart": "", "report": ""}, {"agents/lead.md": "---\nname: lead\ndescription: Leads.\n---\n"})
    async with use_app(root, view="0", watch_files=True) as user:
        monkeypatch.setattr(repository, "discover", None)  # a full load would fail
        make_library({"report": "depends-on: chart"})
        await user.until(lambda: "report depends_on chart" in user.screen or "Linked to nothing (1)" in user.screen)
        make_library({}, {"agents/lead.md": "---\nname: lead\ndescription: Leads.\nskills: chart\n---\n"})
        await user.until(lambda: "chart  by 2" in user.screen)
        make_library({"late": ""})
        await user.until(lambda: "● late" in user.screen)


async def test_findings_differ_at_80_columns(use_app, make_library):
    names = {f"a-very-long-name-that-every-skill-here-starts-with-{n}": f"depends-on: gone-{n}" for n in range(3)}
    async with use_app(make_library(names), view="3") as user:
        assert all(f"gone-{n}" in user.line_with(f"with-{n}:4 │") for n in range(3))
        assert all(re.search(rf"with-{n} .*`gone-{n}`", user.screen) for n in range(3))


def test_the_first_frame_waits_for_no_view():
    code = "import sys; from skilllog.tui.app import SkilllogApp; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not re.search(r"skilllog\.(engine|tui\.interpreter|tui\.app\.views\.)", loaded)


@pytest.mark.parametrize("is_made", [True, False])
async def test_a_map_from_another_process_comes_first_and_the_library_follows(make_library, is_made):
    root = make_library({"report": "depends-on: chart", "chart": ""})
    first = map_of(Library.open(root).session) if is_made else None
    make_library({"late": ""})
    app = SkilllogApp(Library.open(root), watch_files=False, first_map=lambda: first)
    seen, take = [], app.state._take_map
    app.state._take_map = lambda map_: (seen.append(map_), take(map_))
    async with app.run_test() as pilot, asyncio.timeout(60):
        while not app.state.report or app.state.jobs.is_busy:  # after a first map, the check comes before the links
            await pilot.pause(0.01)
        assert sorted(app.state.map.nodes) == ["chart", "late", "report"]
    assert [len(each.nodes) for each in seen] == ([2, 3] if is_made else [3])


def test_the_first_map_has_the_groups_of_the_whole_one_and_reads_no_prose(make_library):
    session = Library.open(make_library(TEAMS | {"chart": ""}, SLIDES)).session
    brief, whole = map_of(session, is_brief=True), map_of(session)
    assert brief.top == whole.top
    assert [[edge.type for edge in each.edges_at("slides")] for each in (brief, whole)] == [
        ["mentions"],
        ["depends_on"],
    ]


def test_showing_the_first_map_loads_no_numpy_or_igraph():
    code = "import sys, skilllog.tui.app.views.map, skilllog.tui.app.widgets.top_bar; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not re.search(r"numpy|igraph|skilllog\.engine\.changes\.", loaded)
