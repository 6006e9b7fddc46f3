import pytest

from skilllog import BadInput, Library
from skilllog.engine.planning.request.problem import REQUEST_RELATIONS


def skills(plan):
    assert plan.ok, plan.missing
    return [step.skill for step in plan.steps]


def gaps(plan):
    assert not plan.ok and not plan.steps
    return [(gap.kind, gap.message) for gap in plan.missing]


def flow(takes, gives, **more):
    return {"inputs": {f"in{n}": kind for n, kind in enumerate(takes.split())}, "outputs": {"out": gives}, **more}


SOURCE_AND_SINK = {"scrape": flow("url", "table/xml"), "chart": flow("table/json", "image")}


def test_a_plan_is_a_dag_whose_slots_are_all_wired(library_of):
    library = library_of({"a": flow("x", "left"), "b": flow("x", "right"), "join": flow("left right x", "whole")})
    plan = library.plan(have="X", goal="Whole")
    assert skills(plan) == ["a", "b", "join"]
    assert [step.after for step in plan.steps] == [(), (), (0, 1)]
    assert [(wire.slot, wire.step) for wire in plan.steps[2].inputs] == [("in0", 0), ("in1", 1), ("in2", None)]
    assert [step.reason for step in plan.steps] == [
        "gives left to join",
        "gives right to join",
        "gives the goal, whole",
    ]


def test_two_slots_of_one_type_take_two_values_where_there_are_two(library_of):
    library = library_of({"merge": flow("table table", "report")})
    two, one = library.plan(have=["a.csv", "b.csv"], goal="report"), library.plan(have="a.csv", goal="report")
    assert [wire.source for wire in two.steps[0].inputs] == ["a.csv", "b.csv"] and not two.notes
    assert [wire.assumed for wire in one.steps[0].inputs] == [False, True]
    assert "you must supply `table` for" in one.notes[0]


def test_one_skill_that_gives_both_goals_beats_two(library_of):
    both = {"inputs": {"in": "x"}, "outputs": {"p": "p", "q": "q"}}
    checked = {"validators": ["it is fine"]}
    library = library_of({"p": flow("x", "p", **checked), "q": flow("x", "q", **checked), "both": both})
    assert skills(library.plan(have="x", goal=["p", "q"])) == ["both"]


def test_a_chain_of_adapters_is_inserted_and_one_that_does_not_fit_is_not(library_of):
    adapters = {
        "xml-to-csv": flow("table/xml", "table/csv"),
        "rows-to-json": flow("table/csv", "table/json"),
        "xml-to-yaml": flow("table/xml", "table/yaml"),
    }
    plan = library_of(SOURCE_AND_SINK | adapters).plan(have="url", goal="image")
    assert skills(plan) == ["scrape", "xml-to-csv", "rows-to-json", "chart"]
    assert [step.role for step in plan.steps] == ["support", "adapter", "adapter", "support"]


def test_the_adapter_takes_what_a_prerequisite_made_and_not_the_raw_input(library_of):
    library = library_of(
        {
            "a-to-json": flow("table/csv", "table/json"),
            "tidy": flow("table/csv", "table/csv"),
            "chart": flow("table/json", "image", front="depends-on: tidy"),
        }
    )
    plan = library.plan(have="raw.csv", goal="image")
    assert skills(plan) == ["tidy", "a-to-json", "chart"]
    assert plan.steps[1].inputs[0].step == 0


def test_what_is_missing_is_named(library_of):
    library = library_of(
        SOURCE_AND_SINK
        | {
            "xml-to-yaml": flow("table/xml", "table/yaml"),
            "sign": flow("key", "signature"),
            "left": flow("url", "l", front="conflicts-with: right"),
            "right": flow("l", "r"),
            "encode": flow("plain", "coded"),
            "decode": flow("coded", "plain"),
            "post": flow("url", "receipt", requires=["logged_in"]),
        }
    )
    for goal, kind, words in [
        ("image", "adapter", "an adapter from `table/xml` to `table/json`"),
        ("signature", "type", "sign needs `key`, which is not at hand and which no skill produces"),
        ("imgae", "type", "did you mean `image`"),
        ("r", "conflict", "left conflicts with right"),
        ("plain", "type", "nothing at hand leads to `plain`"),
        ("receipt", "state", "post needs the state `logged_in`"),
        ("paid(bill)", "state", "no skill adds"),
    ]:
        ((found, message),) = gaps(library.plan(have="url", goal=goal))
        assert found == kind and words in message, message


def test_a_conflict_between_distant_steps_is_avoided(library_of):
    library = library_of(
        {
            "quick": flow("a", "b", validators=["fine"], front="conflicts-with: last"),
            "slow": flow("a", "b"),
            "middle": flow("b", "c"),
            "last": flow("c", "d"),
        }
    )
    assert skills(library.plan(have="a", goal="c")) == ["quick", "middle"]
    assert skills(library.plan(have="a", goal="d")) == ["slow", "middle", "last"]
    assert skills(library.plan(steps=["middle", "last"], have="a")) == ["slow", "middle", "last"]


def test_among_equals_the_validated_the_specialised_and_the_less_risky_win(library_of):
    library = library_of(
        {
            "a-bare": flow("x", "checked"),
            "b-validated": flow("x", "checked", validators=["it is fine"]),
            "a-general": flow("x", "special"),
            "b-narrow": flow("x", "special", front="specializes: a-general"),
            "a-first": flow("x", "safe"),
            "b-second": flow("x", "safe"),
        }
    )
    chosen = [skills(library.plan(have="x", goal=goal))[0] for goal in ("checked", "special", "safe")]
    assert chosen == ["b-validated", "b-narrow", "a-first"]
    library.record("a-first", ok=False)
    assert skills(library.plan(have="x", goal="safe")) == ["b-second"]


def test_an_edit_shows_in_the_next_plan(library_of):
    library = library_of({"make": flow("x", "y"), "prepare": None})
    assert skills(library.plan(have="x", goal="y")) == ["make"]
    library.edit_edge("add", "make", "depends_on", "prepare", reason="it fails without")
    plan = library.plan(have="x", goal="y")
    assert skills(plan) == ["prepare", "make"] and plan.steps[1].after == (0,)


def test_a_team_extends_the_policy(library_of):
    rules = """
    extend unusable(S, "it is deprecated") if field(S, "status", "deprecated").
    extend serves_as("photo", "image").
    extend extension_type("raw", "photo").
    relation spread(skill: Skill, value: max Number).
    spread("a-shaky", 0.9).
    spread(B, R / 2) if spread(A, R) and depends_on(B, A).
    extend step_risk(S, R) if spread(S, R).
    """
    library = library_of(
        {
            "old": flow("image", "caption", validators=["fine"], front="status: deprecated"),
            "a-shaky": flow("image", "caption"),
            "new": flow("image", "caption"),
            "only": flow("image", "thumbnail", front="status: deprecated"),
        },
        rules,
    )
    assert skills(library.plan(have="cat.raw", goal="caption")) == ["new"]
    assert gaps(library.plan(have="cat.raw", goal="thumbnail")) == [
        ("unusable", "only may not be used: it is deprecated")
    ]


def test_validators_follow_unchecked_steps_and_the_rest_are_unverified(library_of):
    library = library_of(
        {
            "scrape": flow("url", "table/csv"),
            "check-table": flow("table/csv", "verdict"),
            "chart": flow("table", "image"),
            "frame": flow("image", "poster", validators=["the title is legible"]),
            "print": flow("poster", "job", validators=["inspect"]),
            "inspect": flow("job", "report"),
            "mail": flow("job", "parcel"),
            "weigh": flow("parcel", "verdict", front="conflicts-with: scrape"),
        }
    )
    plan = library.plan(have="url", goal="parcel")
    assert skills(plan) == ["scrape", "check-table", "chart", "frame", "print", "inspect", "mail"]
    assert [step.skill for step in plan.steps if step.unverified] == ["chart", "mail"]
    assert (plan.steps[0].checked_by, plan.steps[3].checks) == ((1,), ("the title is legible",))
    assert skills(library.plan(steps=["scrape", "check-table"], have="url")) == ["scrape", "check-table"]


def test_a_skill_that_fails_its_declarative_check_gives_way(library_of):
    def mover(action, *checks):
        return {"adds": ["at({place})"], "operation": [[action, "{place}"]], "validators": list(checks)}

    broken = {"a-broken": mover("Look", "contains_action:Go", "arg_in_plan:place")}
    plan = library_of(broken | {"sound": mover("Go")}).plan(goal="at(Home)")
    assert skills(plan) == ["sound"] and plan.actions == [("Go", "Home")]


def test_a_search_that_hits_its_bound_says_so(examples):
    library = Library.open(examples / "household" / "skills", params={"search_effort": 50})
    plan = library.plan(have=["free_hand", "loose(egg)", "receptacle(table)"], goal=["hot(egg)", "in(egg, table)"])
    assert plan.bound_hit and gaps(plan)[0][0] == "bound"


def test_a_plan_is_found_beyond_the_first_look(library_of):
    crowd = {f"crowd{number}": flow("start", f"dead{number}") for number in range(250)}
    chain = {"one": flow("start", "p"), "two": flow("p", "q"), "three": flow("q", "end")}
    library = library_of(crowd | chain | {"shortcut": flow("start", "end", requires=["never"])})
    assert skills(library.plan(have="start", goal="end")) == ["one", "two", "three"]


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"have": "url"},
        {"goal": "a/"},
        {"goal": "on(a"},
        {"goal": "on(a,)"},
        {"goal": [1]},
        {"steps": [" "]},
        {"task": 3},
    ],
)
def test_a_request_that_makes_no_sense_is_bad_input(pipeline, asked):
    with pytest.raises(BadInput):
        pipeline.plan(**asked)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"have": "a.csv", "goal": "json"}, "did you mean `table/json`?"),
        ({"have": "a.csv", "goal": "report.md"}, "a goal is a type, not a file"),
        ({"have": "csv", "goal": "document"}, "no skill needs `csv`; did you mean `table/csv`?"),
        ({"task": "I have a.csv", "goal": "table/csv"}, "`a.csv` counts only if listed under `have`"),
    ],
)
def test_a_slip_in_a_type_gets_a_hint(pipeline, asked, words):
    plan = pipeline.plan(**asked)
    assert words in " ".join([gaps(plan)[0][1], *plan.notes])


def test_a_slip_in_a_state_gets_a_hint(household):
    assert "heat adds `hot({object})`" in gaps(household.plan(goal="hot"))[0][1]
    assert "did you mean `sliced`" in gaps(household.plan(goal="slised(egg)"))[0][1]
    plan = household.plan(steps="heat the egg", have=["free_hand", "lose(egg)"])
    assert plan.notes == ("no skill needs `lose(egg)`; did you mean `loose`?",)
    assert not any("{" in message for _, message in gaps(plan))
    for have in ["loose(a), loose(b)", "loose({object})", "object="]:
        with pytest.raises(BadInput):
            household.plan(have=have, goal="hot(a)")


def test_a_goal_on_a_library_with_no_contracts_says_so(library_of):
    assert "no contract says what a skill gives" in gaps(library_of({"a": None}).plan(goal="table"))[0][1]


def test_a_path_is_a_file_at_hand(pipeline, tmp_path):
    assert pipeline.plan(have=tmp_path / "a.csv", goal="document").steps[0].inputs[0].source == str(tmp_path / "a.csv")


def test_a_validator_that_cannot_fail_verifies_nothing(library_of):
    (step,) = library_of({"a": flow("x", "y", validators=["TODO"])}).plan(have="x", goal="y").steps
    assert step.unverified and not step.checks


def test_steps_repeat_so_that_each_thing_at_hand_fills_a_slot_in_order(library_of):
    library = library_of(
        {
            "get": flow("url", "table/tsv"),
            "to-csv": flow("table/tsv", "table/csv"),
            "diff": flow("table/csv table/csv", "report"),
        }
    )
    plan = library.plan(have=["https://a.example/old", "https://a.example/new"], goal="report")
    assert skills(plan) == ["get", "to-csv", "get", "to-csv", "diff"] and not plan.notes
    assert [plan.steps[number].inputs[0].source[-3:] for number in (0, 2)] == ["old", "new"]
    assert [wire.step for wire in plan.steps[4].inputs] == [1, 3]
    written = library.check_plan(skills(plan), have=plan.request.have)
    assert written.steps[4].inputs == plan.steps[4].inputs
    assert skills(library.plan("diff a.tsv and b.tsv")) == ["to-csv", "to-csv", "diff"]


def test_a_type_fills_its_own_where_the_formats_fit_and_no_format_fits_all(library_of):
    takers = {"any": flow("table", "a"), "json": flow("table/json", "b"), "other": flow("dataset/csv", "c")}
    library = library_of(takers)
    assert [library.plan(have="table/csv", goal=goal).ok for goal in "abc"] == [True, False, False]
    assert library.plan(have="table", goal="b").ok


def test_the_rules_for_a_request_do_not_derive_every_steps_slots_again(pipeline):
    program = pipeline.session.program
    readers = program.downstream([program.bundled(name).id for name in ("step_input", "step_output")])
    names = {program.relations[each].name for each in readers}
    assert "awaited" in names and names.isdisjoint([*REQUEST_RELATIONS, "candidate", "last_call"])
