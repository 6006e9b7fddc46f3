"""Explanations of every construct, where it holds and where it does not."""

from contextlib import closing
from textwrap import dedent

import pytest

from skilllog.engine.datalog import ENGINES, Evaluator, Prover, explain

from ..dsl.written import compiled
from .given import Given

RULES = """\
input link(a: Text, b: Text).
size("a", 1). size("b", 2). size("c", 2).
param $most = 1.
reach(A, B) if link(A, B).
reach(A, C) if link(A, B) and reach(B, C).
end(A) if link(_, A) and not link(A, _).
odd(A) if end(A) or size(A, 1).
invariant hub(A) note if size(A, _) and N = count(B for link(A, B)) and N > $most message "m".
total(sum(N for size(_, N))).
sized(A) if size(A, _) and {B for link(A, B)} subset {B for size(B, _)}.
ratio(A, 1 / (N - 1)) if size(A, N).
loud(U) if size(A, 1) and U = upper(A) and starts_with(U, "A").
relation hops(to: Text, n: min Number). hops("a", 0).
hops(B, N + 1) if hops(A, N) and link(A, B).
relation knot(a: Text, leader: Text) from strong_components(link).
"""
LINKS = Given({"link": [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]})

EXPLANATIONS = """
reach("b", "d")
✓ reach("b", "d")  [rule main.skl:5]
  ✓ link("b", "c")  [fact link.csv:2]
  ✓ reach("c", "d")  [rule main.skl:4]
    ✓ link("c", "d")  [fact link.csv:4]

reach("a", "z")
✗ reach("a", "z")
  ✗ reach(A, B) if link(A, B).  [rule main.skl:4]
    ✗ link("a", "z")  [no such fact]

end(X)
✓ end("d")  [rule main.skl:6]
  ✓ link("c", "d")  [fact link.csv:4]
  ✓ not link("d", _)  [nothing matches]

end("a")
✗ end("a")
  ✗ end(A) if link(_, A) and not link(A, _).  [rule main.skl:6]
    ✓ link("c", "a")  [fact link.csv:3]
    ✗ not link("a", _)
      ✓ link("a", "b")  [fact link.csv:1]

odd("a")
✓ odd("a")  [rule main.skl:7]
  ✓ size("a", 1)  [fact main.skl:2]

odd("z")
✗ odd("z")
  ✗ odd(A) if end(A) or size(A, 1).  [rule main.skl:7; alternative 1 of 2]
    ✗ end("z")
      ✗ end(A) if link(_, A) and not link(A, _).  [rule main.skl:6]
        ✗ link(_, "z")  [no such fact]
        ✓ not link("z", _)  [nothing matches]
  ✗ odd(A) if end(A) or size(A, 1).  [rule main.skl:7; alternative 2 of 2]
    ✗ size("z", 1)  [no such fact]

hub("c")
✓ hub("c")  [rule main.skl:8]
  ✓ size("c", 2)  [fact main.skl:2]
  ✓ count(B for link("c", B)) = 2
    ✓ "a"  [member]
      ✓ link("c", "a")  [fact link.csv:3]
    ✓ "d"  [member]
      ✓ link("c", "d")  [fact link.csv:4]
  ✓ 2 > 1  [N > $most]

hub("a")
✗ hub("a")
  ✗ invariant hub(A) note if size(A, _) and N = count(B for link(A, B)) and N > $most message "m".  [rule main.skl:8]
    ✓ size("a", 1)  [fact main.skl:2]
    ✓ count(B for link("a", B)) = 1
      ✓ "b"  [member]
        ✓ link("a", "b")  [fact link.csv:1]
    ✗ 1 > 1  [N > $most]

total(5)
✓ total(5)  [rule main.skl:9]
  ✓ sum(N for size(_, N)) = 5
    ✓ 1  [member]

total(4)
✗ total(4)
  ✗ total(sum(N for size(_, N))).  [rule main.skl:9]
    ✗ sum(N for size(_, N))
      ✓ sum(N for size(_, N)) = 5

min(N for size("d", N)) > 0
✗ min(N for size("d", N)) > 0
  ✓ min(N for size("d", N))  [nothing matches]

sum(1 for link("a", X) or size(Y, 1)) = 2
✓ sum(1 for link("a", X) or size(Y, 1)) = 2
  ✓ sum(1 for link("a", X) or size(Y, 1)) = 2
    ✓ 1  [member]
      ✓ link("a", "b")  [fact link.csv:1]
    ✓ 1  [member]
      ✓ size("a", 1)  [fact main.skl:2]

sized("a")
✓ sized("a")  [rule main.skl:10]
  ✓ size("a", 1)  [fact main.skl:2]
  ✓ {B for link("a", B)} subset {B for size(B, _)}
    ✓ {B for link("a", B)}
      ✓ "b"  [member]
        ✓ link("a", "b")  [fact link.csv:1]

sized("c")
✗ sized("c")
  ✗ sized(A) if size(A, _) and {B for link(A, B)} subset {B for size(B, _)}.  [rule main.skl:10]
    ✓ size("c", 2)  [fact main.skl:2]
    ✗ {B for link("c", B)} subset {B for size(B, _)}  [only the first set has "d"]

ratio("b", X)
✓ ratio("b", 1)  [rule main.skl:11]
  ✓ size("b", 2)  [fact main.skl:2]
  ✓ 1 / (2 - 1) = 1  [1 / (N - 1)]

ratio("a", _)
✗ ratio("a", _)
  ✗ ratio(A, 1 / (N - 1)) if size(A, N).  [rule main.skl:11]
    ✓ size("a", 1)  [fact main.skl:2]
    ✗ 1 / (1 - 1)  [1 / (N - 1); the calculation has no value]

loud("A")
✓ loud("A")  [rule main.skl:12]
  ✓ size("a", 1)  [fact main.skl:2]
  ✓ "A" = upper("a")  [U = upper(A)]
  ✓ starts_with("A", "A")  [starts_with(U, "A")]

loud("B")
✗ loud("B")
  ✗ loud(U) if size(A, 1) and U = upper(A) and starts_with(U, "A").  [rule main.skl:12]

hops("b", N)
✓ hops("b", 1)  [rule main.skl:14; the least value]
  ✓ hops("a", 0)  [fact main.skl:13]
  ✓ link("a", "b")  [fact link.csv:1]
  ✓ 0 + 1 = 1  [N + 1]

hops("a", 3)
✗ hops("a", 3)  [only the min is kept]
  ✓ hops("a", 0)  [fact main.skl:13]

knot("b", "a")
✓ knot("b", "a")  [rule main.skl:15; strong_components(link)]
  ✓ link("b", "c")  [fact link.csv:2]
  ✓ link("c", "a")  [fact link.csv:3]
  ✓ link("a", "b")  [fact link.csv:1]

knot("d", "a")
✗ knot("d", "a")  [strong_components(link) gives no such row, but knot("d", "d")]

size(S, N) and N > 5
✗ size(S, N) and N > 5
  ✓ size("a", 1)  [fact main.skl:2]
  ✗ 1 > 5  [N > 5; fails for each of N = 1, 2]

size("z", N) and N > 5
✗ size("z", N) and N > 5
  ✗ size("z", N)  [no such fact]
  · N > 5  [not tried]

size(split("z,b", ","), N)
✓ size("b", 2)  [fact main.skl:2]

"z" = split("a,b", ",")
✗ "z" = split("a,b", ",")  [the calculation gives "a", "b"]

X = capture("ab", "z")
✗ X = capture("ab", "z")  [the calculation has no value]

link(X, X)
✗ link(X, X)  [rows such as link("a", "b") hold, but none whose columns agree in this way]
"""
BEGINNINGS = dict(case.split("\n", 1) for case in EXPLANATIONS.strip().split("\n\n"))


def why(text, query, engine="auto"):
    rules = compiled(text)
    with closing(Evaluator(rules.program, LINKS, engine)) as evaluator:
        return explain(evaluator, rules.query(query))


@pytest.mark.parametrize("query", BEGINNINGS)
def test_every_back_end_gives_an_explanation_that_begins_so(query):
    first, *others = (str(why(RULES, query, engine)) for engine in ENGINES)
    expected = BEGINNINGS[query].splitlines()
    assert first.splitlines()[: len(expected)] == expected
    assert set(others) == {first}


@pytest.mark.parametrize(
    ("algorithm", "columns", "query", "lines"),
    [
        ("cycles", "b: Text, c: Text", 'g("b", "c", _)', [2, 3, 1]),
        ("weak_components", "b: Text", 'g("d", "a")', [4, 3]),
        ("layers", "b: Number", 'g("b", 1)', [2, 4]),
        ("pagerank", "b: Number", 'g("d", _)', [4]),
    ],
)
def test_an_algorithm_names_the_edges_behind_a_row(algorithm, columns, query, lines):
    proof = why(RULES + f"relation g(a: Text, {columns}) from {algorithm}(link).", query)
    assert (proof.line, [edge.line for edge in proof.because]) == (16, lines)


def test_a_fact_that_is_needed_twice_is_proved_once():
    assert str(why("p(1). q(X) if p(X). r(X) if q(X) and q(X).", "r(1)")) == dedent("""\
        ✓ r(1)  [rule main.skl:1]
          ✓ q(1)  [rule main.skl:1]
            ✓ p(1)  [fact main.skl:1]
          ✓ q(1)  [shown above]""")


def test_a_very_deep_proof_says_where_it_stops():
    *_, (depth, last) = (
        pair
        for pair in why("n(0). n(X + 1) if n(X) and X < 200.", "n(200)", "pydatalog").outline()
        if pair[1].text[0] == "n"
    )
    assert (depth, last.text, last.note) == (150, "n(50)", "the proof goes on: ask why this holds")


def test_a_long_list_of_members_is_cut_and_still_counted():
    proof = why("n(1). n(X + 1) if n(X) and X < 30.", "N = count(X for n(X))", "pydatalog")
    assert (proof.text, len(proof.because), proof.because[-1].text) == ("count(X for n(X)) = 30", 11, "and more")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_long_list_is_cut_to_the_member_that_decides_a_maximum(engine):
    proof = why("n(1). n(X + 1) if n(X) and X < 30.", "N = max(X for n(X))", engine)
    assert [step.text for step in (proof, *proof.because)] == ["max(X for n(X)) = 30", "30", "and more"]


def test_a_proof_sends_no_escape_to_the_terminal():
    assert why('p("\x1b[2J").', "p(X)").text == r'p("\x1b[2J")'


def test_a_known_row_has_the_proof_that_a_query_for_it_has():
    program = compiled(RULES).program
    with closing(Evaluator(program, LINKS)) as evaluator, evaluator.question():
        assert str(Prover(evaluator).prove(program.relations["reach"], ("b", "d"))) == BEGINNINGS['reach("b", "d")']
