"""Skills that hand files to each other are planned by paths."""

import pytest

from skilllog import BadInput, Library

CHAIN = ["brainstorm", "map-systems", "create-epics", "create-stories"]
RULES = """
use planning.
extend made_file("brainstorm", "design/game-concept", "md").
extend needed_file("map-systems", "design/game-concept", "md").
extend made_file("map-systems", "SYSTEMS", "md").
extend needed_file("create-epics", "SYSTEMS", "md").
extend made_file("create-epics", "epics/*/EPIC", "md").
extend needed_file("create-stories", "epics/*/EPIC", "md").
extend made_file("create-stories", "epics/*/story-*", "md").
extend guessed_step("create-epics").
"""


@pytest.fixture
def studio(library_of):
    return library_of({name: {"front": "allowed-tools: Write"} for name in CHAIN}, RULES)


def skills(plan):
    assert plan.ok, plan.missing
    return [step.skill for step in plan.steps]


def test_a_path_is_a_goal_and_a_thing_at_hand(studio):
    for goal in ("epics/combat/story-001.md", "epics/[slug]/story-NNN.md", "production/epics/*/story-*.md"):
        assert skills(plan := studio.plan(goal=goal)) == CHAIN
    assert plan.steps[1].outputs == {"SYSTEMS": "SYSTEMS.md"} and plan.steps[3].inputs[0].type == "epics/*/EPIC.md"
    assert plan.notes == ("the files of create-epics are read from their text, and not confirmed",)
    assert skills(studio.check_plan(plan)) == CHAIN
    assert skills(studio.plan(goal="epics/a/story-1.md", have="SYSTEMS.md")) == CHAIN[2:]
    assert skills(studio.plan(goal="SYSTEMS.md")) == CHAIN[:2]


def test_a_path_is_of_the_pattern_that_says_most_about_it(library_of):
    made = {"bare": "quote", "full": "jobs/*/quote", "folder": "jobs/roof/*"}
    rules = "".join(f'extend made_file("{skill}", "{type_}", "md").\n' for skill, type_ in made.items())
    library = library_of({name: {} for name in made}, f"use planning.\n{rules}")
    for goal, maker in [("jobs/roof/quote.md", "full"), ("quote.md", "bare"), ("jobs/roof/bill.md", "folder")]:
        assert skills(library.plan(goal=goal)) == [maker]


def test_a_path_that_nobody_makes_is_answered_with_the_nearest(studio):
    (gap,) = studio.plan(goal="design/game-concepts.md").missing
    assert "the nearest that are made are `design/game-concept.md`" in gap.message


def test_a_plan_starts_after_the_files_that_the_project_has(studio, tmp_path):
    for name in ("design/game-concept.md", "epics/combat/EPIC.md", "epics/combat/story-1.md"):
        (tmp_path / "game" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "game" / name).touch()
    plan = studio.plan(goal="epics/combat/story-2.md", project=tmp_path / "game")
    assert skills(plan) == ["create-stories"] and plan.steps[0].inputs[0].source == "epics/combat/EPIC.md"
    assert skills(studio.check_plan(plan)) == ["create-stories"]
    with pytest.raises(BadInput, match="not a folder"):
        studio.plan(goal="SYSTEMS.md", project=tmp_path / "absent")


def test_words_get_their_files_from_the_makers_unless_they_have_them(studio):
    assert skills(studio.plan("create stories")) == CHAIN
    assert skills(studio.plan("create stories from my game concept")) == CHAIN[1:]


@pytest.mark.parametrize(("lead", "tied"), [("It follows the `survey-roof` skill.", 1), ("It prices a roof.", 0)])
@pytest.mark.parametrize("made", ["survey.md", "site/survey.md"])
def test_a_bare_name_ties_two_plugins_where_the_reader_names_the_writer(make_library, lead, tied, made):
    price = f"{lead}\n\nRead the findings from `survey.md`. Stop if it is missing."
    bodies = {"survey-roof": f"Save the findings to `{made}`.", "price-roof": price}
    files = {}
    for name, body in bodies.items():
        files[f"{name}/.claude-plugin/plugin.json"] = f'{{"name": "{name}"}}'
        files[f"{name}/skills/{name}/SKILL.md"] = f"---\nname: {name}\ndescription: Does {name}.\n---\n{body}\n"
    library = Library.open(make_library({}, files))
    assert library.count("file_use(S, Use, Path, _, _)") == 2
    assert library.count("dep(A, B)") == tied
