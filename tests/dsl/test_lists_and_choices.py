"""Lists, tables, declared values, filled-in text and choices, on every back end and on demand."""

from contextlib import closing

import pytest

from skilllog.dsl import BadInput, Source, format_rules, possible
from skilllog.engine.datalog import Evaluator, NoFacts, explain
from skilllog.engine.datalog.csv_table import read_table
from skilllog.engine.datalog.demand.lookup import Lookup
from skilllog.engine.datalog.proofs.derivations import results

from .written import answer, compiled, errors

WORLD = """\
param $names = ["a", "c"].
param $more = [$names, "z"].
param $none = [].
param $limit = 2.

type Colour = ["red", "green"].
relation paint(thing: Text, colour: Colour) from [("a", "red"), ("b", "green")].
relation named(name: Text) from $more.
relation score(name: Text, points: Number) from [
    ("a", 1),
    # A comment on a row.
    ("b", $limit),
    ("c", 2.5),
].

link("a", "b"). link("a", "c"). link("b", "c").
label("limit {$limit}").
grade(S, first(
    "low" if N < 2,
    "linked to {T}" if link(S, T),
    "other"
)) if score(S, N).
"""
YES = [()]

CASES = {
    'X in ["b", "a", "b"]': ["a", "b"],
    'score(X, _) and X in ["a", "q"]': ["a"],
    "score(X, _) and X not in $names": ["b"],
    "score(X, _) and not X in $names": ["b"],
    "score(X, N) and N * 2 in [2, 5]": [("a", 1), ("c", 2.5)],
    'X in ["A", "B"] and lower(X) in $names': ["A"],
    "X in $more and not score(X, _)": ["z"],
    "X in $none": [],
    'X = "a" and X not in $none and count(Y for Y in $none) = 0': ["a"],
    '"a" in $names and "b" not in $names': YES,
    'link(A, B) and "b" in [A, B]': [("a", "b"), ("b", "c")],
    'A = "q" and X in ["{A}!", $names]': [("q", "a"), ("q", "c"), ("q", "q!")],
    "N = sum(1 for X in [1, 2] and Y in [1, 2, 3] and X <= Y)": [5],
    '{X for link(X, _)} subset {X for X in ["a", "b"]}': YES,
    "named(X)": ["a", "c", "z"],
    "score(X, 2)": ["b"],
    "label(X)": ["limit 2"],
    'score(S, N) and N > 1 and T = "{S}: {N}"': [("b", 2, "b: 2"), ("c", 2.5, "c: 2.5")],
    'A = "a" and score("{A}", N)': [("a", 1)],
    'X = "{$names}"': ["a, c"],
    'A = "1" and X = "{{{A}}} ${HOME} {$unknown}"': [("1", "{1} ${HOME} {$unknown}")],
    'A = 1 and X = "${{ secrets.A }} {{A}}"': [(1, "${{ secrets.A }} {{A}}")],
    r'L = "é" and matches(L, "^\p{L}{1}$")': ["é"],
    "grade(S, G)": [("a", "low"), ("b", "linked to c"), ("c", "other")],
    'score(S, _) and X = first(T if link(S, T), "none")': [("a", "b"), ("a", "c"), ("b", "c"), ("c", "none")],
    "score(S, N) and X = first(1 if N > 2)": [("c", 2.5, 1)],
    'A in ["/x", "@y", "z"] and X = first(strip_prefix(A, "/"), strip_prefix(A, "@"), "-")': [
        ("/x", "x"),
        ("@y", "y"),
        ("z", "-"),
    ],
    "N = sum(first(10 if link(S, _), 1) for score(S, _))": [21],
    'score(S, _) and not score(first("q" if link(S, _), "a"), _)': ["a", "b"],
    "score(S, N) and first(first(1 if N = 1, 2) if link(S, _), 3) = 2": [("b", 2)],
    'X = first("p" if link("c", _) or link(_, "a"), "q" if link("a", _) or link("b", _))': ["q"],
}


@pytest.mark.parametrize("query", CASES)
def test_meaning(query):
    rules = compiled(WORLD)
    assert answer(rules, query) == CASES[query]
    lookup = Lookup(rules.program, NoFacts())
    with lookup.question():
        rows = {row for clause in possible(rules.query(query).rules) for row in results(lookup, clause, {}, None)}
    assert [row[0] if len(row) == 1 else row for row in sorted(rows)] == CASES[query]


def test_a_proof_shows_why_an_arm_was_taken_and_nothing_trivial():
    rules = compiled(WORLD + 'good(S) if grade(S, G) and G != "low" and S in ["b"] and "{S}!" = "b!".')
    with closing(Evaluator(rules.program, NoFacts())) as evaluator:
        steps = [step.text for _, step in explain(evaluator, rules.query('good("b")')).outline()]
    assert steps == ['good("b")', 'grade("b", "linked to c")', 'score("b", 2)', "not 2 < 2", 'link("b", "c")']


def test_a_failed_proof_shows_which_arm_was_taken_instead():
    rules = compiled(WORLD)
    with closing(Evaluator(rules.program, NoFacts())) as evaluator:
        steps = [step for _, step in explain(evaluator, rules.query('grade("c", "low")')).outline()]
    assert [step.text for step in steps if "is chosen" in step.note] == ['"other"']
    assert [step.text for step in steps if step.holds and " = " in step.text] == []


def test_the_layout_is_kept_and_nothing_is_warned_of():
    assert format_rules(Source("main.skl", WORLD)) == WORLD
    assert compiled(WORLD).program.warnings == ()


def test_the_new_words_stay_free_as_names():
    rules = "in(1). type(2). first(3, 4). round(5). inside(6). all(X) if in(X) or type(X) or first(X, _) or inside(X)."
    assert answer(rules, "all(X) and not in(X)") == [2, 3, 6]


@pytest.mark.parametrize("setting", [["x", "y"], "x, y", "x,y,"])
def test_a_list_is_set_by_a_list_or_by_text_with_commas(setting):
    assert answer(compiled(WORLD, params={"names": setting}), "named(X)") == ["x", "y", "z"]


def test_a_file_may_set_a_pack_s_list_with_text():
    rules = compiled('use pack. param $names = "x, y".', {"pack": "param $names = []."})
    assert rules.program.params["names"].items == ("x", "y")


def test_a_setting_is_never_filled_in():
    assert answer(compiled(WORLD, params={"names": ["{$limit}"]}), "named(X)") == ["z", "{$limit}"]


def test_a_list_is_refused_for_one_value():
    with pytest.raises(BadInput, match="takes a number, not a list"):
        compiled(WORLD, params={"limit": [1]})


def test_replace_drops_a_table():
    rules = compiled('use pack. replace p("new").', {"pack": 'relation p(name: Text) from ["old"].'})
    assert answer(rules, "p(X)") == ["new"]


FAULTS = {
    'p(X) if paint(X, "gren").': '"gren" is no `Colour`',
    'paint("c", "blue").': '"blue" is no `Colour`',
    'p(X) if paint(X, C) and C != "rad".': '"rad" is no `Colour`',
    'p(X) if paint(X, C) and C not in ["red", "rad"].': '"rad" is no `Colour`',
    'paint(X, C) if link(X, _) and C = first("red" if link(_, X), "grey").': '"grey" is no `Colour`',
    'type Text = ["a"].': "there is already a type `Text`",
    "type Size = [1].": "a type's values are texts in quotes",
    'p(X) if X in ["a", 1].': "a list holds texts or numbers, not both",
    "p(X) if score(X, _) and X in [1].": "X is text, and is compared with a number",
    "p(X) if X = $names.": "this is a list, not one value",
    'p(X) if link(X, _) and X in "abc".': "`in` needs a list, or a param that is one",
    "p(X) if X not in $names.": "nothing gives X a value",
    'relation p(a: Text, b: Text) from ["a"].': "this row has 1 value, and `p` has 2",
    'p(X) if X in [("a", "b")].': "only a table has rows",
    "p(first(1, 2)).": "this always has a value, so nothing after it is chosen",
    "p(last(1 if link(_, _), 2)).": "only `first` takes an `if`",
    r'p(regex_replace("a", "a", "\1")).': "the pattern has no group 1",
    'p(X) if link(X, _) and matches_glob(X, "{a,b").': "this is no glob",
    'p(V) if link(V, _) and semver(V) < "1.10.0".': "`semver` gives a key, and this is a version",
    'p(V) if link(V, _) and "v2" = semver(V).': "`semver` gives a key, and this is a version",
    'p(F) if link(F, _) and extension(F) != "md".': "an extension starts with its dot",
    'p(F) if link(F, _) and extension(F) in [".md", "", "py"].': "an extension starts with its dot",
}


@pytest.mark.parametrize("text", FAULTS)
def test_fault(text):
    assert [each.message for each in errors(WORLD + text)] == [FAULTS[text]]


def test_a_value_that_a_pack_does_not_declare_is_only_a_warning_in_a_user_s_file():
    rules = compiled('use pack. p(X) if paint(X, "gren").', {"pack": WORLD})
    assert [each.hint for each in rules.program.warnings] == ["did you mean `green`?"]


def test_a_misspelt_variable_in_text_is_warned_of():
    [warning] = compiled(WORLD + 'p(Name, "{Nmae}") if link(Name, _).').program.warnings
    assert warning.hint == "did you mean `Name`?"


def test_a_file_s_cells_are_held_to_their_type():
    columns = compiled(WORLD).program.relations["paint"].columns
    with pytest.raises(BadInput, match=r'paint\.csv:3: "Red" in `colour` is no `Colour`; did you mean `red`'):
        read_table("paint.csv", "thing,colour\na,green\nb,Red\n", columns)
