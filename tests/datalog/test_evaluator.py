"""The driver computes only what a question needs, and keeps it until an input changes."""

from contextlib import closing

import pytest

from skilllog.engine.datalog import ENGINES, Evaluator, Limits

from ..dsl.written import compiled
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
