"""The flow: which arrows it has, how they are drawn, and the app's view of it."""

import random
import re
from itertools import pairwise

import pytest
from textual.events import Key

from skilllog import Library
from skilllog.engine.views import Arrow, Box, Drawing, Flow, Handoff, Layout, short_names
from skilllog.render import drawing_lines


def skill(name, *sentences):
    return {f"{name}/SKILL.md": f"---\nname: {name}\ndescription: Does it.\n---\n\n" + "\n\n".join(sentences) + "\n"}


def needs(*pairs):
    return Flow([Handoff(a, b, f"{a}.md", f"{a}.md", True, False) for a, b in pairs])


def drawn(flow, width=None, **options):
    layout = Layout.fitted(flow.drawing(str, **options), width or 200)
    return [each.plain for each in drawing_lines(layout, width)]


@pytest.fixture
def roofing(example):
    return example.parent / "roofing"


def test_files_that_are_read_from_prose_are_on_dashed_arrows(cli, roofing):
    assert (
        cli("flow", "-L", roofing).out == "survey-roof ╌╌roof-survey.md╌▶ make-estimate ╌╌estimate.json╌▶ send-letter\n"
    )
    first, _ = cli("flow", "-L", roofing, "--format", "json").json["handoffs"]
    assert (first["given"], first["is_needed"], first["from_prose"]) == ("office/estimate.json", True, True)


def test_a_plan_is_a_numbered_heavy_path(cli, roofing):
    options = ("flow", "-L", roofing, "--goal", "office/estimate.json")
    assert "[0] survey-roof ╍╍roof-survey.md╍▶ [1] make-estimate ╌╌estimate.json╌▶ send-letter" in cli(*options).out
    assert "[1] make-estimate\n" in cli(*options, "--only").out
    assert cli("flow", "-L", roofing, "--goal", "no/such.pdf").status == 1
    assert cli("flow", "-L", roofing, "--only").status == cli("flow", "nobody", "-L", roofing).status == 2


def test_a_mismatch_is_marked_unless_an_adapter_mends_it(cli, make_library):
    def contract(name, **sides):
        slots = (f"{side}: {{rows: table/{form}}}\n" for side, form in sides.items())
        return {f"{name}/contract.yaml": "".join(slots)}

    root = make_library({"fetch": "", "total": ""}, contract("fetch", outputs="csv") | contract("total", inputs="json"))
    assert cli("flow", "-L", root).out == "fetch ──✗ table as csv ≠ json─▶ total\n"
    make_library({"convert": ""}, contract("convert", inputs="csv", outputs="json"))
    assert cli("flow", "-L", root).out == "fetch ──table as csv─▶ convert ──table as json─▶ total\n"


def test_a_path_that_its_reader_spells_otherwise_is_a_mismatch(make_library):
    files = skill("survey-roof", "Save the findings to `site/roof-survey.md`.")
    files |= skill("make-estimate", "Read `site/roof-survey.json`, which the `survey-roof` skill writes.")
    assert drawn(Library.open(make_library({}, files)).flow()) == [
        "survey-roof ╌╌✗ roof-survey.md ≠ .json╌▶ make-estimate"
    ]


def test_an_arrow_that_a_chain_implies_is_only_counted():
    flow = needs("ab", "bc", "ac")
    assert drawn(flow) == ["a ──a.md─▶ b ──b.md─▶ c +1"]
    assert len(flow.drawn(everything=True)) == 3


def test_a_file_that_no_plan_waits_for_is_drawn_only_where_there_is_nothing_else():
    optional = Handoff("a", "c", "notes.md", "notes.md", False, True)
    assert Flow([optional]).drawn() == [optional] and Flow([optional]).summary().endswith("a plan waits for none")
    assert optional not in Flow([optional, *needs("ab").handoffs]).drawn()


def test_files_of_one_name_keep_their_folders():
    paths = {"ab": "plot/index.md", "bc": "cast/index.md", "cd": "out/book.md"}
    flow = Flow([Handoff(*pair, path, path, True, False) for pair, path in paths.items()])
    assert drawn(flow) == ["a ──plot/index.md─▶ b ──cast/index.md─▶ c ──book.md─▶ d"]


def test_a_name_drops_its_plugin_and_folder_where_no_other_skill_has_it(make_library):
    names = {"x/b": "b", "y/b": "b", "mail": "mail@home", "kit/skills/c": "c"}
    files = {f"{folder}/SKILL.md": skill(name)[f"{name}/SKILL.md"] for folder, name in names.items()}
    library = Library.open(make_library({}, files | {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}))
    assert short_names(library.skills) == {"mail@home": "mail@home", "kit:c": "c"}


@pytest.mark.parametrize("command", ["plan", "flow"])
def test_a_plan_names_a_plugin_only_where_two_skills_share_a_name(cli, roofing, make_library, command):
    pages = {f"kit/skills/{each.parent.name}/SKILL.md": each.read_text() for each in roofing.glob("*/SKILL.md")}
    root = make_library({}, pages | {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'})
    options = (command, "--goal", "office/estimate.json", "-L", root)
    assert "kit:" not in cli(*options).out and "kit:survey-roof" in cli(*options, "--format", "json").out
    make_library({"survey-roof": ""})
    assert set(re.findall(r"kit:[\w-]+", cli(*options).out)) == {"kit:survey-roof"}


def test_a_flow_that_only_templates_have_says_how_to_draw_it(cli, roofing, make_library):
    pages = {f"templates/kit/{each.parent.name}/SKILL.md": each.read_text() for each in roofing.glob("*/SKILL.md")}
    root = make_library({"a": ""}, pages)
    assert cli("flow", "-L", root).err.endswith("such as templates/kit\n")
    assert cli("flow", "-L", root / "templates/kit").out == cli("flow", "-L", roofing).out


def test_a_path_follows_the_files_that_the_flow_draws(cli, roofing):
    said = cli("path", "send-letter", "survey-roof", "-L", roofing).out
    assert "make-estimate takes_from survey-roof" in said and "site/roof-survey.md" in said


def test_a_plan_names_each_file_once(cli, roofing):
    said = cli("plan", "--goal", "office/estimate.json", "-L", roofing).out
    assert "in    site/roof-survey.md from step 0\n" in said and "out   office/estimate.json\n" in said


def test_a_cycle_ends_at_a_marked_name():
    (row,) = drawn(needs("ab", "ba"))
    assert re.fullmatch(r"(\w) ──\1.md─▶ (\w) ──\2.md─▶ \1 ↺", row)


def test_a_large_flow_keeps_each_skill_and_its_last_need():
    pairs = [(f"s{layer}{a}", f"s{layer + 1}{b}") for layer in range(3) for a in range(4) for b in range(4)]
    kept = needs(*pairs).drawn()
    assert {end for each in kept for end in (each.producer, each.consumer)} == {end for pair in pairs for end in pair}
    assert len(kept) == 15 and {each.consumer for each in kept} == {b for _, b in pairs}


def test_a_skill_outside_the_flow_is_said_to_be_so(cli, make_library):
    assert "`a` waits for no skill's file" in cli("flow", "a", "-L", make_library({"a": ""})).err


def test_a_wide_flow_comes_in_bands_that_lose_nothing():
    names = [f"step-number-{n}" for n in range(12)]
    rows = drawn(needs(*pairwise(names)), 80)
    assert max(map(len, rows)) <= 80 and rows[0] == "Layers 1 to 3 of 12"
    assert all(f"▶ {name}" in "\n".join(rows) for name in names[1:])


def test_through_keeps_what_leads_to_a_skill_and_from_it():
    assert {each.consumer for each in needs("ab", "bc", "ax", "yc").through("b").handoffs} == {"b", "c"}


@pytest.mark.parametrize("seed", range(40))
def test_no_text_overlaps_and_no_line_runs_into_anothers_target(seed):
    chance, keys = random.Random(seed), [f"n{n}" * (1 + n % 3) for n in range(12)]
    arrows = [Arrow(chance.choice(keys), chance.choice(keys), chance.choice(["a", "bbb"])) for _ in range(18)]
    drawing = Drawing.layered((Box(key, key) for key in keys), arrows)
    layout = Layout(drawing, is_stacked=seed % 2 == 0)
    cells = [(each.x + n, each.y) for each in layout.texts.values() for n in range(len(each.text))]
    assert len(cells) == len(set(cells))
    level = {}
    for arrow, route in layout.routes.items():
        assert route[-1] == (layout.boxes[arrow.target].x - 2, layout.boxes[arrow.target].y)
        for (x1, y1), (x2, y2) in pairwise(route):
            assert x1 <= x2 and (x1 == x2 or y1 == y2)
            for x in range(x1, x2):
                level.setdefault((x, y1), []).append(arrow)
    # Where arrows share a stretch, each of their sources does lead to each of their targets.
    pairs = {(arrow.source, arrow.target) for arrow in drawing.arrows}
    for sharing in level.values():
        assert (
            len({a.source for a in sharing}) == 1 or {(a.source, b.target) for a in sharing for b in sharing} <= pairs
        )


async def test_the_app_draws_the_flow_and_a_plan_through_it(use_app, roofing):
    async with use_app(roofing, view="7") as user:
        assert (
            "Flow: 3 skills, 2 arrows" in user.screen and "makes site/roof-survey.md for make-estimate" in user.screen
        )
        await user.press("right")
        assert "needs site/roof-survey.md from survey-roof" in user.screen
        await user.press("slash")
        await user.enter("--goal office/estimate.json")
        assert (
            "▶ [1] make-estimate" in user.screen and "Plan: 2 steps" in user.screen and "▶ send-letter" in user.screen
        )
        await user.press("f")
        assert "The plan: 2 skills" in user.screen and "▶ send-letter" not in user.screen
        await user.press("down", "enter")
        assert "Work out what a repair will cost." in user.screen


async def test_a_path_that_is_typed_at_once_keeps_its_slash(use_app, roofing):
    async with use_app(roofing, view="7") as user:
        for character in "/x/y":
            user.app.post_message(Key("slash" if character == "/" else character, character))
        await user.until(lambda: user.app.query_one("FlowView Input").value.endswith("y"))
        assert user.app.query_one("FlowView Input").value == "x/y"
