import re

import pytest
from textual.events import Key

WIDE = (160, 50)

NEIGHBOURS = {
    "chart": "depends-on: palette\ncomposes-with: legend\nsimilar-to: plot\nconflicts-with: ascii",
    "report": "depends-on: chart",
    "bar": "specializes: chart",
    "palette": "depends-on: colour",
    **dict.fromkeys(["legend", "plot", "ascii", "colour", "alone"], ""),
}


def title(user):
    return user.lines[1]


async def go_to(user, skill):
    await user.press("slash")
    await user.enter(skill)


async def test_each_kind_of_edge_has_its_place_and_label_at_80_by_24(use_app, make_library):
    async with use_app(make_library(NEIGHBOURS)) as user:
        assert [line.strip("│ ") for line in user.lines[2:7]] == [
            "report ──depends_on──┬▶ chart",
            "bar ─────specializes─┘  ├─depends_on─────▶ palette",
            "├─composes_with─── legend",
            "├─similar_to────── plot",
            "└─conflicts_with─✗ ascii",
        ]
        assert all(key in user.lines[-1] for key in ("Follow", "Filter", "Help", "Quit", "palette"))

        assert "colour" not in user.pane("Neighbourhood")
        await user.press("plus")
        assert re.search(r"palette ─+depends_on─+▶ colour", user.screen)

        await user.press("t", "space", "enter")
        assert "hiding depends_on" in user.screen
        assert "palette" not in user.pane("Neighbourhood") and "bar" in user.pane("Neighbourhood")


async def test_following_edges_leaves_a_trail(use_app, make_library):
    async with use_app(make_library(NEIGHBOURS)) as user:
        await user.press("right")
        assert "chart depends_on palette  declared, chart/SKILL.md:4" in user.screen
        await user.press("enter")
        assert "chart > palette ─" in title(user) and "Does palette." in user.screen
        await user.click("colour")
        assert "chart > palette > colour" in title(user)
        await user.press("b", "b")
        assert "─ chart ─" in title(user)
        await user.press("f")
        assert "chart > palette ─" in title(user)


async def test_the_path_between_two_skills(use_app, make_library):
    async with use_app(make_library(NEIGHBOURS)) as user:
        await go_to(user, "palette")
        await user.press("p")
        await user.enter("bar")
        assert "palette ◀─depends_on── chart ◀─specializes── bar" in user.screen
        await user.press("right", "right", "enter")
        assert "palette > bar" in title(user)
        await user.press("p")
        await user.enter("alone")
        assert "No chain" in user.screen


async def test_a_hub_is_cut_short_until_it_is_opened(use_app, make_library):
    users = {f"user-{n:03}": "depends-on: hub" for n in range(300)}
    root = make_library({"hub": "depends-on: base\nconflicts-with: rival", "base": "", "rival": "", **users})
    async with use_app(root) as user:
        graph = user.pane("Neighbourhood")
        shown, more = len(re.findall(r"user-\d+", graph)), int(re.search(r"\+(\d+) more", graph)[1])
        assert shown + more == 300 and "base" in graph and "rival" in graph
        await user.click(" more")
        await user.press("end", "up")
        assert "user-299 ──depends_on─┘" in user.screen
        await user.press("enter")
        assert "hub > user-298" in title(user)


async def test_a_cycle_is_marked_and_drawn_once_round(use_app, make_library):
    root = make_library({"a": "depends-on: b", "b": "depends-on: c", "c": "depends-on: a"})
    async with use_app(root, WIDE) as user:
        await user.press("plus", "plus", "right")
        assert re.findall(r"(\w) ↺", user.pane("Neighbourhood"))[:6] == ["a", "b", "c", "b", "c", "a"]
        assert "a depends_on b" in user.pane("#edge") and "↺ on a cycle" in user.screen


async def test_the_list_filters_and_searches_and_mentions_are_apart(use_app, make_library):
    text = "---\nname: slides\ndescription: Build a presentation for a talk.\n---\nIt is called by `draw-chart`.\n"
    root = make_library({"draw-chart": "", "chart": "", "mail": ""}, {"slides/SKILL.md": text})
    async with use_app(root) as user:
        await user.press("slash", "c", "h")
        assert re.findall(r"chart|draw-chart|mail", user.pane("PartList")) == ["chart", "draw-chart"]
        assert "2 of 4" in user.screen
        await user.press("down")
        assert "slides ╌╌mentions╌▶ draw-chart" in user.screen and "depends_on" not in user.screen
        await user.press("escape", "s")
        await user.enter("presentations at talks")
        assert "for the task" in user.screen and title(user).rstrip("─╮ ").endswith("slides")


async def test_an_edge_read_from_prose_is_marked_and_can_be_hidden_or_made_real(use_app, make_library):
    text = "---\nname: slides\ndescription: Build a talk.\n---\nFirst use the `chart` skill.\n"
    async with use_app(make_library({"chart": ""}, {"slides/SKILL.md": text})) as user:
        await go_to(user, "slides")
        assert "╌depends_on╌▶ chart" in user.screen and "mentions" not in user.screen
        await user.press("t", "end", "space", "enter")
        assert "╌mentions╌▶ chart" in user.screen and "╌depends_on" not in user.screen
        await user.press("t", "end", "space", "enter", "right")
        assert "slides depends_on chart  read from prose" in user.screen and "y accepts" in user.screen
        await user.press("e")
        await user.enter("its text says so")
        assert "─depends_on─▶ chart" in user.screen and "╌depends_on" not in user.screen


@pytest.mark.parametrize(("key", "pane"), [("slash", "PartList"), ("s", "PartList"), ("2", "Editor")])
async def test_what_is_typed_ahead_of_a_busy_app_is_text_and_no_command(use_app, make_library, key, pane):
    async with use_app(make_library(NEIGHBOURS)) as user:
        for each in (key, *"aqua3s"):  # the pilot would wait after each key
            user.app.post_message(Key(each, "/" if each == "slash" else each))
        await user.settle()
        assert "aqua3s" in user.pane(pane)


async def test_text_contract_findings_and_history(use_app, library, cli):
    cli("edit-edge", "add", "draw-chart", "similar_to", "check-table", "--reason", "both check", "-L", library)
    async with use_app(library, WIDE) as user:
        await go_to(user, "draw-chart")
        assert "Draw a chart" in user.pane("PartText") and "# Draw" not in user.screen
        facts = user.pane("#facts")
        assert re.findall(r"\(([POAVF])\)", facts) == list("POFAV")
        assert re.search(r"\(A\) gives +chart: image", facts)
        assert "is stable but needs" in facts and "both check" in facts

        await user.pilot.resize_terminal(80, 24)
        await user.settle()
        assert "(P) takes" not in user.screen
        await user.press("c")
        assert "(P) takes" in user.screen
        await user.press("z")
        assert "(P) takes" not in user.screen and "depends_on" in user.pane("Neighbourhood")


async def test_markup_and_escapes_in_a_skill_show_as_text(use_app, make_library):
    name = "[b]x[/b][@click=app.quit]"
    text = f'---\nname: "{name}\\e[2J"\ndescription: "[/oops] \\e]0;t\\a"\ndepends-on: ["x[red]gone"]\n---\n'
    body = "<b>raw</b> \x1b[31m [blink]now[/blink] &#x202e; [site](x:y)\n"
    async with use_app(make_library({}, {"odd/SKILL.md": text + body}), WIDE) as user:
        assert f"{name}␛[2J" in title(user) and f"{name}␛[2J" in user.pane("PartList")
        assert "[/oops] ␛]0;t␇" in user.screen
        assert "<b>raw</b> ␛[31m [blink]now[/blink] \ufffd site (x:y)" in user.screen
        await user.press("3")
        assert f"{name}␛[2J" in user.screen and "x[red]gone" in user.screen
        await user.press("2")
        await user.enter("description(S, D)")
        assert f"{name}␛[2J  [/oops] ␛]0;t␇" in user.screen
        await user.press("w")
        assert "[/oops]" in user.pane("Tree") and "\x1b" not in user.screen


async def test_the_name_under_the_mouse_is_underlined(use_app, make_library):
    async with use_app(make_library(NEIGHBOURS)) as user:
        line = user.line_with("─▶ palette")
        x, y = line.index("palette"), user.lines.index(line)
        assert not user.app.screen.get_style_at(x, y).underline
        await user.pilot.hover(offset=(x, y))
        await user.settle()
        assert user.app.screen.get_style_at(x, y).underline


async def test_a_search_lists_what_the_best_match_needs_or_says_that_nothing_fits(use_app, make_library):
    async with use_app(make_library({"report": "depends-on: palette", "palette": "", "mail": ""})) as user:
        await user.press("s")
        await user.enter("report")
        assert re.search(r"report.*\n.*└ palette", user.pane("PartList"))
        await user.press("escape", "s")
        await user.enter("mail zebra okapi giraffe lion tiger puma lynx")
        assert "Nothing fits" in user.screen


async def test_a_plugin_is_named_only_where_two_skills_share_a_name(use_app, make_library):
    skills = {"kit/skills/report": "depends-on: [chart, init]", "kit/skills/chart": "", "kit/skills/init": ""}
    plugins = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in ("kit", "lab")}
    async with use_app(make_library({**skills, "lab/skills/init": ""}, plugins)) as user:
        listed = re.findall(r"[a-z:]{4,}", user.pane("PartList Rows"))
        assert listed == ["chart", "kit:init", "lab:init", "report"]
        await go_to(user, "report")
        assert sorted(re.findall(r"▶ (\S+)", user.pane("Neighbourhood"))) == ["chart", "kit:init"]
        assert "kit:report" not in user.screen
