"""What each construct means, on every back end."""

import pytest

from skilllog.dsl import AGGREGATORS, ALGORITHMS, FUNCTIONS, as_datalog
from skilllog.engine.datalog import as_sql

from .written import answer, compiled

WORLD = """
link("a", "b"). link("b", "c"). link("c", "a"). link("c", "d").
score("a", 1). score("b", 2). score("c", 2).
reach(A, B) if link(A, B).
reach(A, C) if reach(A, B) and link(B, C).
"""
YES, NO = [()], []

CONDITIONS = {
    r'link(W, _) and link(A, "d") and T = "{A} b.a" and matches(T, "\b{W}$")': [("a", "c", "c b.a")],
    r'score(W, _) and not (link(_, T) and matches(T, "^{W}") and T != "b")': ["b"],
    r'matches("a.b", "^a\.b$") and matches("b", "a?b") and matches("b", "a|b") and matches("A", "\x41")': YES,
    'inside("a/b/c", "a/") and inside("a", "") and not (inside("ab/c", "a") or inside("a", "a"))': YES,
    'inside("a/../b", "a") or inside("../a", "") or inside("/a", "")': NO,
    'matches_glob("a.md", "**/*.md") and matches_glob("a/b/.c.md", "a/**") and matches_glob("a/b", "a/**/b")': YES,
    'matches_glob("a/b.md", "*.md") or matches_glob("a/b", "a?b") or matches_glob("a/b", "a**")': NO,
    'matches_glob("a.txt", "[a-c].{md,t?t}") and matches_glob("a+(b),c", "[!b]+(b),c")': YES,
    'matches_glob("b", "[!b]") or matches_glob("axmd", "a.md") or matches_glob("a/b", "a[!x]b")': NO,
    'semver("1.10.0") > semver("v1.9.9") and semver("1.0") = semver("1.0.0+build.5")': YES,
    'semver("1.0.0-a") < semver("1.0.0-a.2") and semver("1.0.0-a.2") < semver("1.0.0-a.11")': YES,
    'semver("1.0.0-a.11") < semver("1.0.0-a.b") and semver("1.0.0-a.b") < semver("1.0.0-a-b")': YES,
    'semver("1.0.0-rc.1") < semver("1.0.0") and semver("1.0.0") < semver("1.0.1-0")': YES,
    'days_between("2020-01-01", today()) > 0': YES,
    'link("c", X)': ["a", "d"],
    "link(_, _)": YES,
    "link(X, X)": NO,
    '? link(X, "b").': ["a"],
    "reach(X, X)": ["a", "b", "c"],
    "link(_, X) and not link(X, _)": ["d"],
    "not link(X, _) and link(_, X)": ["d"],
    "Y > 2 and Y = N * 2 and score(S, N)": [(4, 2, "b"), (4, 2, "c")],
    'link(X, "b") or link(X, "d")': ["a", "c"],
    'score(X, 1) or score(X, 2) and X != "a" and X != "b"': ["a", "c"],
    '(score(X, 1) or score(X, 2)) and X != "a"': ["b", "c"],
    'score(X, _) and not (X = "a" or link(X, "d"))': ["b"],
    "score(X, _) and not (link(X, Y) and not score(Y, _))": ["a", "b"],
    "not not score(_, 1)": YES,
    "score(X, 1 + 1)": ["b", "c"],
    "score(X, N) and score(_, N + 1)": [("a", 1)],
    "X = Y and Y = 3": [(3, 3)],
    'count(S for score(S, 1) and Unread = "x") = 1': YES,
    '"B" < "a" and "a" < "é" and "10" < "9" and 9 < 10': YES,
    "1 <= 1 and 1 >= 1 and 1 = 1.0 and 1 != 2": YES,
    "1 < 1 or 1 > 1": NO,
    "score(S, _) and {X for link(S, X)} subset {X for score(X, _)}": ["a", "b"],
    'score(S, _) and {N for score(S, N)} = {N for score("b", N)}': ["b", "c"],
    'score(S, _) and {N for score(S, N)} != {N for score("b", N)}': ["a"],
    "{A, B for link(A, B)} subset {A, B for reach(A, B)}": YES,
    "{A, B for link(A, B)} subset {B, A for link(A, B)}": NO,
    '{X for link("d", X)} subset {X for link("z", X)}': YES,
    "{N + 1 for score(_, N)} = {X for X = 2 or X = 3}": YES,
    'contains("Abc", "bc") and not contains("Abc", "a") and contains("", "")': YES,
    'starts_with("abc", "ab") and not starts_with("abc", "_b") and not starts_with("abc", "%")': YES,
    'ends_with("abc", "bc") and not ends_with("abc", "b")': YES,
    r'matches("v12", "\d+$") and not matches("v12", "^\d") and matches("É", "(?i)é")': YES,
    f'matches("{"a" * 5000}!", "^(a+)+$")': NO,
    'P = "(" and matches("(", P)': NO,
    r'X = capture("v: 1, v: 22, v: 1", "v: (\d+)")': ["1", "22"],
    r'X = capture("é1 データ22", "\pL+\d")': ["é1", "データ2"],
    'X = capture("a=1 b:2 c", "=(.)|:(.)|c")': ["1", "2"],
    'X = capture("k=", "=(.*)")': [""],
    'X = capture("a1 a2", "(?s)^.*?a(.)")': ["1"],
    'X = capture("abc", "z")': NO,
    f'X = capture("{"a" * 5000}!", "^(a+)+$")': NO,
    'X = split(",Read, Grep,,Bash(git *), Read", ", *")': ["Bash(git *)", "Grep", "Read"],
    'X = split("é👩b", "")': ["b", "é", "👩"],
    'X = split("", ",")': NO,
    'P = "(" and (X = split("a(b", P) or X = capture("a(b", P))': NO,
    '"b" = split("a,b", ",") and not "z" = split("a,b", ",") and "a" != split("a,b", ",")': YES,
    'score(trim(split("a, c, z", ",")), N)': [1, 2],
    'score(S, _) and not S = split("a,c", ",")': ["b"],
    'X = split(split("a,b;c", ";"), ",")': ["a", "b", "c"],
    'link(X, _) and X = capture(X, "[ab]")': ["a", "b"],
    '{X for X = split("c b a", " ")} = {S for score(S, _)}': YES,
}

VALUES = {
    'strip_prefix("abab", "ab")': "ab",
    'strip_prefix("ab", "b")': None,
    'strip_suffix("a.md", ".md")': "a",
    'strip_suffix("a.md", "a")': None,
    'trim_prefix(trim_suffix("/a/", "/"), "x")': "/a",
    r'regex_replace("a-1 b-2", "(\w)-(\d)(x)?", "\2\1\3\q")': r"1a\q 2b\q",
    'regex_replace("ab", "$", "!")': "ab!",
    'regex_escape("a.b (é)")': r"a\.b \(é\)",
    'dirname("a/b/c.md")': "a/b",
    'dirname("c.md")': "",
    'basename("a/b/")': "b",
    'stem("a/b.tar.gz")': "b.tar",
    'extension("a.d/.env")': "",
    'extension("a/b.md")': ".md",
    'join_path("a/b", "./../c", "d.md")': "a/c/d.md",
    'join_path("", "../a")': "../a",
    'join_path("a", "..")': "",
    'relative_path("a/b/c", "a/d")': "../b/c",
    'relative_path("a", "..")': None,
    'days_between("2024-02-28", "2024-03-01T10:00:00Z")': 2,
    'days_between("2023-02-29", "2024-03-01")': None,
    'add_days("2024-12-31", 1)': "2025-01-01",
    'add_days("2024-12-31", 1e20)': None,
    'semver("latest")': None,
    "round(2.5) - round(-0.5)": 4,
    "round(1.005, 2)": 1.01,
    "round(1250, -2)": 1300,
    "ceil(-1.5)": -1,
    "mod(-1, 3)": 2,
    "mod(1, 0)": None,
    "1 + 2 * 3": 7,
    "(1 + 2) * 3": 9,
    "8 - 2 - 1": 5,
    "8 / 2 / 2": 2,
    "7 / 2": 3.5,
    "- -2 * -(1 + 1)": -4,
    "1e3 + 2E+1 + 5e-1": 1020.5,
    "0.1 + 0.2": 0.1 + 0.2,
    "9007199254740992": 2**53,
    "1 / 0": None,
    "1 / (1 / 0)": None,
    "1e308 * 10": None,
    "least(1 / 0, 1)": None,
    r'"a\"b\\c\n\t\d"': 'a"b\\c\n\t\\d',
    '"# no comment"': "# no comment",
    'length("é👩‍💻")': 4,
    'lower("İΑΣ")': "İΑΣ".lower(),
    'upper("straße")': "STRASSE",
    r'trim("\t a b\n")': "a b",
    'concat("a", "", "b")': "ab",
    'substitute("a-b-c", "-", "_")': "a_b_c",
    'substitute("ab", "", "_")': "ab",
    "text(3)": "3",
    "text(0.1 + 0.2)": "0.3",
    "text(0 * -1)": "0",
    'number(" 2.5 ")': 2.5,
    'number("nan")': None,
    "abs(-2)": 2,
    "floor(-1.5)": -2,
    "least(1, 2)": 1,
    "greatest(1, 2)": 2,
    "count(N for score(_, N))": 2,
    'count(X for link(X, "b") or score(X, _))': 3,
    "sum(N for score(_, N))": 5,
    "sum(N for score(S, N) and (S = S or N > 0))": 5,
    "sum(1 for link(A, B))": 4,
    'count(split("a,b,a", ",") for score(_, _))': 2,
    'count(S for score(S, _) and contains(split("ab,ac", ","), S))': 3,
    'sum(length(split(T, ",")) for T = "a,b,a")': 2,
    "mean(N for score(_, N))": 5 / 3,
    "min(N for score(_, N))": 1,
    "max(S for score(S, _))": "c",
    "join(X for link(X, _))": "a, b, c",
    "max(count(Y for link(S, Y)) for score(S, _))": 2,
    "sum(1 / (N - 1) for score(_, N))": 2,
    'count(N for score("z", N))': 0,
    'sum(N for score("z", N))': 0,
    'join(X for link("z", X))': "",
    'mean(N for score("z", N))': None,
    'min(N for score("z", N))': None,
    'max(N for score("z", N))': None,
}

GRAPHS = {
    "strong_components": ("a: Text, b: Text", [("a", "a"), ("b", "a"), ("c", "a"), ("d", "d")]),
    "weak_components": ("a: Text, b: Text", [("a", "a"), ("b", "a"), ("c", "a"), ("d", "a")]),
    "layers": ("a: Text, b: Number", [("a", 1), ("b", 1), ("c", 1), ("d", 0)]),
}


@pytest.mark.parametrize("query", CONDITIONS, ids=lambda query: query[:60])
def test_condition(query):
    assert answer(WORLD, query) == CONDITIONS[query]


@pytest.mark.parametrize("text", VALUES)
def test_value(text):
    assert answer(WORLD, f"Result = {text}") == ([] if VALUES[text] is None else [VALUES[text]])


def test_a_relation_may_have_a_function_s_name():
    rules = 'split("a,b", ","). capture(Piece) if split(Text, By) and Piece = split(Text, By).'
    assert answer(rules, 'capture(X) and X = capture("b", ".")') == ["b"]


def test_every_built_in_has_a_case():
    text = " ".join([*CONDITIONS, *VALUES])
    assert [name for name in [*FUNCTIONS, *AGGREGATORS] if f"{name}(" not in text] == []
    assert {*GRAPHS, "cycles", "pagerank", "spread"} == set(ALGORITHMS)


def test_an_aggregate_is_grouped_by_the_variables_that_it_shares_with_the_rule():
    rules = WORLD + "out(S, count(X for link(S, X))) if link(_, S)."
    assert answer(rules, "out(S, N)") == [("a", 1), ("b", 1), ("c", 2), ("d", 0)]


def test_a_variable_that_nothing_reads_is_harmless():
    assert answer(WORLD + "p(S) if score(S, 1) and Unread = 3.", "p(S)") == ["a"]


def test_relations_recurse_through_each_other():
    rules = "even(0). odd(N + 1) if even(N) and N < 5. even(N + 1) if odd(N)."
    assert answer(rules, "even(N)") == [0, 2, 4, 6]


def test_a_relation_may_have_no_columns():
    assert answer(WORLD + "loops() if reach(X, X). flat() if not loops().", "loops() and not flat()") == YES


def test_a_min_column_recurses_round_a_cycle():
    rules = """
        road("a", "b", 5). road("a", "c", 1). road("c", "b", 1). road("b", "a", 1).
        relation cost(to: Text, total: min Number).
        cost("a", 0).
        cost(B, SoFar + Step) if cost(A, SoFar) and road(A, B, Step).
    """
    assert answer(rules, "cost(To, Total)") == [("a", 0), ("b", 2), ("c", 1)]
    assert answer(rules, 'cost("b", 5)') == NO


def test_a_max_column_settles_once_gains_are_under_a_billionth():
    [value] = answer("relation v(value: max Number). v(0). v(0.5 + X / 2) if v(X).", "v(X)")
    assert value == 1 - 2**-29


def test_what_recurses_with_a_min_column_sees_only_the_best_values():
    rules = "relation v(value: min Number). v(3). seen(X) if v(X). v(X - 1) if seen(X) and X > 1."
    assert answer(rules, "seen(X)") == [1]


@pytest.mark.parametrize("name", GRAPHS)
def test_algorithm(name):
    columns, rows = GRAPHS[name]
    assert answer(WORLD + f"relation g({columns}) from {name}(link).", "g(A, B)") == rows


def test_cycles_names_a_shortest_cycle_through_each_edge():
    rules = WORLD + 'link("b", "a"). link("d", "d"). relation g(a: Text, b: Text, way: Text) from cycles(link).'
    assert answer(rules, 'g("a", "b", Way) or g("d", _, Way)') == ["a -> b -> a", "d -> d"]
    assert answer(rules, 'g("c", "d", _)') == NO


def test_pagerank_of_one_edge():
    ranks = answer("e(1, 2). relation g(node: Number, rank: Number) from pagerank(e).", "g(_, Rank)")
    assert ranks == pytest.approx([1 / 2.85, 1.85 / 2.85])


def test_an_algorithm_over_no_edges_gives_no_rows():
    assert answer("input e(a: Text, b: Text). relation g(a: Text, b: Number) from layers(e).", "g(_, _)") == NO


def test_words_that_only_begin_like_keywords_are_names():
    rules = "order(1). notes(2). android(X) if order(X) or notes(X). extend(3). help(X) if android(X) or extend(X)."
    assert answer(rules, "help(X)") == [1, 2, 3]


def test_types_are_inferred():
    rules = compiled('input size(skill: Skill, n: Number). p(S, N + 1, "x") if size(S, N).')
    assert [column.type for column in rules.program.relations["p"].columns] == ["Skill", "Number", "Text"]


def test_the_comment_above_a_definition_is_its_documentation():
    relations = compiled("# Not this.\n\n# One,\n# two.\np(1).  # Nor this.\nq(1).").program.relations
    assert (relations["p"].doc, relations["q"].doc) == ("One, two.", "")


def test_a_program_is_shown_as_datalog_and_as_sql():
    program = compiled('e("a", "b"). p(X) if e(X, _) and not e("it\'s", X). ? p(X).').program
    assert 'p(X) :- e(X, _), !e("it\'s", X).' in as_datalog(program, program.relations.values())
    comments, sql = as_sql(program, program.relations.values()).split("SELECT", 1)
    assert '$v1 = "it\'s"' in comments
    assert "$v1" in sql and "it's" not in sql
