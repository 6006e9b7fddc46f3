"""The driver computes only what a question needs, and keeps it until an input changes."""

from contextlib import closing

import pytest

from skilllog.engine.datalog import ENGINES, Evaluator, Limits, NoFacts

from ..dsl.written import answer, compiled
from .given import Given

PROGRAM = compiled("""
    input link(a: Number, b: Number). input mark(a: Number).
    reach(A, B) if link(A, B).
    reach(A, C) if link(A, B) and reach(B, C).
    plain(A) if link(A, _) and not mark(A).
    count_from(A, A) if mark(A).
    count_from(A, N + 1) if count_from(A, N) and (A = 0 or N < 3).
""").program


@pytest.fixture(params=ENGINES)
def evaluator(request):
    with closing(Evaluator(PROGRAM, Given({"link": [(1, 2), (2, 3)]}), request.param, Limits(seconds=10))) as opened:
        yield opened


def rows(evaluator, name, pattern=None):
    return evaluator.rows(PROGRAM.relations[name], pattern)


def test_only_the_inputs_of_a_question_are_read_and_only_once(evaluator):
    assert rows(evaluator, "reach") == [(1, 2), (1, 3), (2, 3)]
    assert rows(evaluator, "reach", (None, 3)) == [(1, 3), (2, 3)]
    assert evaluator.facts.asked == ["link"]


def test_a_change_reaches_what_reads_it(evaluator):
    for marks, plain in [([], [(1,), (2,)]), ([(1,)], [(2,)]), ([(1,), (2,)], []), ([], [(1,), (2,)])]:
        evaluator.facts.tables["mark"] = marks
        evaluator.forget(["mark"])
        assert rows(evaluator, "plain") == plain
    assert evaluator.facts.asked.count("link") == 1


def test_a_constant_is_pushed_into_recursion(evaluator):
    evaluator.facts.tables["mark"] = [(0,), (2,)]  # the rows that start at 0 have no end
    assert rows(evaluator, "count_from", (2, None)) == [(2, 2), (2, 3)]


class ByFile(Given):
    """Gives `line` a file at a time, and notes which files were read."""

    def is_keyed(self, relation):
        return relation.name == "line"

    def keys(self, relation):
        return {row[0] for row in self.tables["line"]}

    def matching(self, relation, pattern):
        self.asked.append(pattern[0])
        return [row for row in self.tables["line"] if row[0] == pattern[0]]


FILES = (
    'input line(file: Text, text: Text). chosen("a"). folder("d"). again(F) if chosen(F) or again(G) and line(G, F).'
)


@pytest.mark.parametrize(
    ("query", "rows", "read"),
    [
        ("chosen(F) and line(F, T)", [("a", "b")], {"a"}),
        ('line(F, T) and ends_with(F, ".sh")', [("d/c.sh", "y")], {"d/c.sh"}),
        ("line(F, _) and folder(dirname(F))", ["d/c.sh"], {"d/c.sh"}),
        ('folder(D) and not line("{D}/README", _)', ["d"], {"d/README"}),
        ('line(F, T) and line("a", F)', [("b", "x")], {"a", "b"}),
        ('F in ["a", "b"] and N = count(T for line(F, T))', [("a", 1), ("b", 1)], {"a", "b"}),
        ('line(F, "x")', ["b"], {"line"}),
        ("again(F)", ["a", "b", "x"], {"line"}),
    ],
)
def test_only_the_files_that_a_rule_can_use_are_read(query, rows, read):
    facts = ByFile({"line": [("a", "b"), ("b", "x"), ("d/c.sh", "y")]})
    assert answer(FILES, query, facts) == rows
    assert set(facts.asked) == read


@pytest.mark.parametrize("engine", ENGINES)
def test_conditions_that_share_no_variable_with_the_rest_multiply_nothing(engine):
    digits = f"relation d(n: Number) from {list(range(200))}."
    program = compiled(
        f"{digits} p(X) if d(X) and X < 2 and d(_) and d(_) and d(A) and A > 3 and d(B) and B > 4."
    ).program
    with closing(Evaluator(program, NoFacts(), engine)) as evaluator:
        assert evaluator.rows(program.relations["p"]) == [(0,), (1,)]


def test_a_chain_of_relations_may_be_longer_than_the_stack():
    steps = (f"p{n + 1}(X) if d(X) and not p{n}(X)." for n in range(600))
    program = compiled(f"d(1). d(2). p0(1). {' '.join(steps)}").program
    with closing(Evaluator(program, NoFacts())) as evaluator:
        assert evaluator.rows(program.relations["p600"]) == [(1,)]
