import pytest

from skilllog import Library
from skilllog.engine.planning.request.parsing import RequestSplitter, named_in


def tool(about, takes, gives, **more):
    inputs = {f"in{n}": kind for n, kind in enumerate(takes.split())}
    return {"about": about, "inputs": inputs, "outputs": {"out": gives}, **more}


OFFICE = {
    "fetch-sheet": tool("Download a spreadsheet from a URL.", "url", "table/csv"),
    "dedupe": tool("Remove duplicate rows.", "table/csv", "table/csv"),
    "sort-rows": tool("Sort rows by a column.", "table/csv", "table/csv"),
    "to-json": tool("Convert CSV to JSON.", "table/csv", "table/json"),
    "chart": tool("Draw a bar chart.", "table/json", "image"),
    "caption": tool("Write a caption for a photo.", "image", "text"),
    "translate": tool("Translate into French.", "text", "text"),
    "archive": tool("Archive rows for auditors.", "table/xml", "receipt"),
    "stamp": tool("Stamp with the notary seal.", "deed", "deed"),
}


@pytest.fixture
def office(library_of):
    return library_of(OFFICE)


def shape(plan):
    assert plan.ok, plan.missing
    return [(step.skill, *step.after) for step in plan.steps]


def test_clauses_become_steps_and_what_lies_between_is_filled_in(office):
    plan = office.plan("I have a sheet and a deadline. Remove duplicates from https://a.example/x, then draw a chart.")
    assert shape(plan) == [("fetch-sheet",), ("dedupe", 0), ("to-json", 1), ("chart", 2)]
    assert plan.steps[0].inputs[0].source == "https://a.example/x"
    assert plan.steps[3].reason == 'asked for by "draw a chart"'
    assert not any(step.assumed for step in plan.steps)


def test_a_step_waits_for_a_later_clause_that_makes_its_input(office):
    plan = office.plan("Write a caption, after you draw a bar chart of Sales.CSV")
    assert shape(plan) == [("to-json",), ("chart", 0), ("caption", 1)]


def test_the_requests_own_text_is_at_hand(office):
    plan = office.plan("Translate 'sort the rows, and draw a chart' into French")
    assert shape(plan) == [("translate",)] and plan.steps[0].inputs[0].value == "sort the rows, and draw a chart"
    assert office.plan("Translate good morning into French").steps[0].inputs[0].source == "the request"


def test_an_implied_input_is_assumed_at_a_price_and_said(office):
    named, implied = office.plan("Write a caption for cat.png"), office.plan("Write a caption for my photo")
    assert (named.steps[0].assumed, implied.steps[0].assumed) == ((), ("image",))
    assert implied.cost > named.cost
    assert implied.notes == ("you must supply `image`: the request implies it but does not name it",)


def test_a_step_that_was_asked_for_may_assume_its_input_and_a_goal_may_not(office):
    assert office.plan("Stamp with a seal").steps[0].assumed == ("deed",)
    assert not office.plan("Stamp with a seal", goal="deed").ok


def test_a_missing_adapter_is_reported_and_not_assumed_away(office):
    plan = office.plan(steps=["remove duplicate rows", "archive for the auditors"], have="a.csv")
    assert not plan.ok and "an adapter from `table/csv` to `table/xml`" in plan.missing[0].message


def test_listed_steps_keep_their_order_repeat_and_point_back(office):
    steps = ["Sort a.csv", "Remove duplicates", "Sort b.csv", "Draw a chart of the sorted rows of step 1"]
    plan = office.plan(steps=steps)
    assert shape(plan) == [("sort-rows",), ("dedupe", 0), ("sort-rows",), ("to-json", 0), ("chart", 3)]
    assert plan.steps[2].inputs[0].source == "b.csv"
    plan = office.plan(steps=["Sort the rows", "dedupe", "Convert the sorted rows to JSON"], have="a.csv")
    assert shape(plan) == [("sort-rows",), ("dedupe", 0), ("to-json", 0)]


def test_words_and_a_goal_mix(office):
    plan = office.plan("Sort the rows", have="a.csv", goal="image")
    assert shape(plan) == [("sort-rows",), ("to-json", 0), ("chart", 1)]
    assert shape(office.plan("Look at my spreadsheet", goal="image"))[-1][0] == "chart"


def test_words_that_fit_no_skill_give_no_plan(office):
    assert [gap.kind for gap in office.plan("Book flights to Lima").missing] == ["match"]
    assert 'the step "bake bread"' in office.plan(steps=["sort rows", "bake bread"]).missing[0].message


def test_a_library_with_no_contracts_gives_an_ordered_selection(library_of):
    library = library_of(
        {
            "deploy": {"about": "Deploy the service.", "front": "depends-on: [build, sing]"},
            "build": {"about": "Compile a release.", "front": "depends-on: lint"},
            "lint": {"about": "Find style faults."},
            "announce": {"about": "Announce news on chat."},
            "freeze": {"about": "Freeze production.", "front": "conflicts-with: build"},
        }
    )
    plan = library.plan("Deploy the service and announce it on chat, then freeze")
    assert shape(plan) == [("lint",), ("build", 0), ("deploy", 1), ("announce",)]
    assert not plan.types_checked
    for words in ("types were not checked", "freeze matches", "deploy depends on `sing`"):
        assert any(words in note for note in plan.notes), plan.notes
    assert shape(library.plan(steps=["deploy", "build"])) == [("lint",), ("build", 0), ("deploy", 1)]
    assert library.plan(steps=["deploy", "freeze"]).missing[0].kind == "conflict"


def test_words_bind_parameters(household):
    have = ["free_hand", "loose(egg)", "loose(Mug)", "receptacle(table)", "receptacle(shelf)"]
    plan = household.plan(steps=["heat the mug", "put it on the shelf"], have=have)
    assert [(step.skill, *step.bindings.values()) for step in plan.steps] == [
        ("fetch", "Mug"),
        ("heat", "Mug"),
        ("place", "Mug", "shelf"),
    ]


def test_a_parameter_that_nothing_binds_is_left_open_and_said(library_of):
    library = library_of(
        {"forecast": {"params": ["city"], "outputs": {"out": "text"}, "operation": [["Get", "{city}"]]}}
    )
    assert "nothing binds `city`" in library.plan(goal="text").notes[-1]
    assert library.plan(goal="text", have="city=Oslo").actions == [("Get", "Oslo")]


def test_files_and_urls_are_read_from_the_words():
    named = named_in("Merge (a.CSV), ./in/b.csv and www.x.org/c.png; see y.com/d.jpg. Save it as out.json, v1.2.")
    assert named.files == {"a.CSV": "csv", "./in/b.csv": "csv"}
    assert (named.urls, named.addresses) == (["www.x.org/c.png"], ["y.com/d.jpg"])


def test_statements_quotations_and_asides_ask_for_nothing():
    text = "I have a list and a map. Don't panic: sort 'one, two and three' (by size, e.g. length) and print a.csv"
    clauses = [part.text for part in RequestSplitter({"a.csv": "table"}).clauses(text)]
    assert clauses == ["sort (by size e.g. length)", "print table"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("chart it after you clean the table", ["you clean the table", "chart it"]),
        ("before you chart it, clean the table", ["clean the table", "you chart it"]),
        ("clean the table and after that chart it", ["clean the table", "that chart it"]),
        ("clean the table but do not chart it", ["clean the table"]),
        ("clean the table without sorting it", ["clean the table"]),
        ("don't forget to chart it", ["don't forget to chart it"]),
    ],
)
def test_clauses_come_in_order_of_time_without_those_refused(text, expected):
    assert [part.text for part in RequestSplitter({}).clauses(text)] == expected


def test_odd_text_is_only_text(example, tmp_path):
    library = Library.open(example, store=tmp_path / "log")
    for task in [
        "\ue000 '\ue001' \x00 \ud800",
        "'" * 5000,
        "a." * 20000,
        "draw a chart, " * 200,
        "{x} (((",
        "the " * 9000,
    ]:
        assert library.plan(task).request.task == task.strip()


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("convert a.tsv to b.json", ["a.tsv"]),
        ("save a.csv as b.json, and create c.png", ["a.csv"]),
        ("a.csv must be saved as b.json", ["a.csv"]),
        ("chart the data stored in a.csv, which I have saved as b.csv", ["a.csv", "b.csv"]),
        ("export the rows in a.csv to JSON", ["a.csv"]),
        ("convert it and add to a.csv", ["a.csv"]),
        ('sort "March sales.csv" and it\'s done', ["March sales.csv"]),
    ],
)
def test_only_the_files_that_exist_already_are_at_hand(text, files):
    assert list(named_in(text).files) == files


def test_an_address_with_no_scheme_implies_a_url(office):
    plan = office.plan("Sort the rows at example.com/sheet")
    assert shape(plan) == [("fetch-sheet",), ("sort-rows", 0)] and plan.steps[0].assumed == ("url",)


def test_what_a_clause_names_is_used_before_an_input_is_assumed(office):
    plan = office.plan("Sort the rows of the table at https://a.example/x")
    assert shape(plan) == [("fetch-sheet",), ("sort-rows", 0)] and not plan.notes


def test_a_request_that_only_refuses_gets_no_plan(office):
    assert [gap.kind for gap in office.plan("Do not sort the rows").missing] == ["match"]


@pytest.mark.parametrize(
    ("task", "notes"),
    [
        ("Sort the rows of a.csv, then bake some bread", ['no step answers "bake some bread"']),
        ("Sort the rows of a.csv and b.csv", ["no step takes `b.csv`"]),
        ("Sort the rows of a.csv by name and date", []),
        ("Sort the rows of a.csv for Node.js", []),
        ("Sort the rows of a.csv.gz", ["no type is known for `a.csv.gz`", "you must supply `table/csv`"]),
    ],
)
def test_what_the_plan_leaves_out_of_the_request_is_said(office, task, notes):
    plan = office.plan(task)
    assert shape(plan) == [("sort-rows",)]
    assert [note[: len(start)] for note, start in zip(plan.notes, notes, strict=True)] == notes


def test_words_get_one_of_two_similar_skills_and_listed_steps_both(library_of):
    library = library_of({"deploy": {"front": "similar-to: release"}, "release": None})
    assert len(library.plan("deploy, then release").steps) == 1
    assert len(library.plan(steps=["deploy", "release"]).steps) == 2


def test_a_skill_runs_once_for_each_thing_and_a_guessed_thing_is_said(household):
    have = ["free_hand", "loose(mug)", "loose(egg)", "receptacle(table)"]
    plan = household.plan("heat the mug and heat the egg", have=have)
    assert [step.bindings["object"] for step in plan.steps if step.skill == "heat"] == ["mug", "egg"]
    assert not plan.notes
    guessed = household.plan("heat", have=have[:2])
    assert guessed.notes == ("the request does not give `object` of heat, so it is `mug`",)


@pytest.mark.parametrize("task", ["heat the cup", "please heat my cup", "heat the mug and heat the cup"])
def test_a_thing_that_is_not_there_gives_no_plan_for_another(household, task):
    plan = household.plan(task, have=["free_hand", "loose(mug)", "receptacle(table)"])
    assert not plan.ok and "cup" in plan.missing[0].message
    assert not household.plan(task.replace("the ", ""), have=["free_hand", "loose(pan)"]).ok


def test_a_skill_that_cannot_run_gives_way_only_to_one_that_does_the_same(library_of):
    heat = {"about": "Heat the soup in the big pot.", "goal": "hot soup", "requires": ["lit"]}
    skills = {"heat-soup": heat, "cool-soup": {"about": "Cool the soup in the big pot.", "inputs": {}}}

    def plan():
        # A wide margin makes every skill a candidate.
        return library_of(skills, params={"score_margin": 1, "step_threshold": 0}).plan(steps="heat the soup")

    assert "`lit`" in plan().missing[0].message
    skills["warm-soup"] = {"about": "Warm the soup in the big pot.", "goal": "hot soup"}
    assert shape(plan()) == [("warm-soup",)]


def test_skills_that_depend_on_each_other_are_both_planned_and_the_one_asked_for_is_last(library_of):
    library = library_of(
        {
            "hen": {"front": "depends-on: [egg, barn]"},
            "egg": {"front": "depends-on: nest"},
            "nest": {"front": "depends-on: hen"},
            "barn": None,
            "farm": {"front": "depends-on: egg"},
        }
    )
    plan = library.plan(steps="hen")
    assert shape(plan) == [("barn",), ("nest",), ("egg", 1), ("hen", 0, 2)]
    assert "nest wants hen first, but runs before it" in plan.notes
    assert [step.skill for step in library.plan(steps="farm").steps] == ["barn", "hen", "nest", "egg", "farm"]
    assert library.check_plan(plan).ok
    assert "acyclic" in {finding.rule for finding in library.check().findings}


def test_of_too_few_things_only_the_verbs_object_is_bound(library_of):
    library = library_of({"move": {"params": ["thing", "place"], "operation": [["Move", "{thing}", "{place}"]]}})
    assert library.plan(steps="move the box").actions == [("Move", "box", "{place}")]
    assert library.plan(steps="move to the attic").actions == [("Move", "{thing}", "{place}")]
    assert library.plan(steps="move", have=["thing=a (b)", "place=Oslo, Norway"]).actions == [
        ("Move", "a (b)", "Oslo, Norway")
    ]
