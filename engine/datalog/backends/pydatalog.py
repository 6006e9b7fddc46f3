"""The reference back end. pyDatalog gets one non-recursive rule at a time, because it is wrong on cycles."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import count
from typing import Any

from pyDatalog import Logic, pyEngine

from skilllog.dsl import (
    AGGREGATORS,
    Absent,
    Aggregate,
    Atom,
    Body,
    Clause,
    Literal,
    Pattern,
    Row,
    Term,
    Value,
    Var,
    schedule,
    variables_of,
)

from ..clause_code import ClauseCode
from ..limits import Watchdog
from .memory import Memory
from .tables import RowTable

# Stands for a variable that one branch of an aggregate lacks. It equals no value.
_UNSET = b""


class PyDatalog(Memory):
    def results(self, clauses: Sequence[Clause]) -> set[Row]:
        return set().union(*(_Solver(self.tables, self.watch).solve(clause) for clause in clauses))

    def close(self) -> None:
        super().close()
        Logic()  # it keeps the goals of a rule that was stopped


class _Solver:
    """Builds pyDatalog's clauses from its own classes: its text interface would `eval` the user's strings."""

    def __init__(self, tables: dict[str, RowTable], watch: Watchdog) -> None:
        Logic()
        self._tables, self._watch = tables, watch
        self._names = (f"p{number}" for number in count())

    def solve(self, clause: Clause) -> list[Row]:
        return self._ask(self._define([], clause.head, [clause.body]), (None,) * len(clause.head))

    def _define(self, given: Sequence[Var], outputs: Sequence[Term], branches: Iterable[Body]) -> str:
        """A new predicate over the given variables and the outputs, with one clause for each branch."""
        name = next(self._names)
        for branch in branches:
            order, bound, _ = schedule(branch, given)
            order.sort(key=lambda literal: isinstance(literal, Absent))  # pyDatalog wants negation last
            head = [_UNSET if isinstance(term, Var) and term not in bound else term for term in (*given, *outputs)]
            # Without a body pyDatalog would take the clause for a fact, and never match its variables.
            body = [self._translate(each) for each in order] or [self._primitive([], lambda _: [()])]
            pyEngine.assert_(pyEngine.Clause(_literal(name, head), body))
        return name

    def _translate(self, literal: Literal) -> Any:
        if isinstance(literal, Atom):
            return self._atom(literal)
        if isinstance(literal, Absent):
            reads = sorted(literal.reads)
            return _literal(f"~{self._define(reads, [], literal.branches)}", reads)
        if isinstance(literal, Aggregate):
            return self._aggregate(literal)
        return self._builtin(literal)

    def _atom(self, atom: Atom) -> Any:
        table = self._tables[atom.relation]
        rows, (first, last) = table.within(atom.rounds)[0], atom.rounds or (0, table.last_round)
        return self._primitive(
            atom.args,
            lambda pattern: [row for row in rows.matching(pattern) if first <= table.round_of.get(row, 0) <= last],
        )

    def _builtin(self, literal: Literal) -> Any:
        """A comparison or a calculation. Those mean here just what they do in memory."""
        variables = tuple(sorted(variables_of([literal])))
        function_for = cache(lambda given: ClauseCode(self._watch).function(given, (literal,), variables))

        def answers(pattern: Pattern) -> Iterable[Row]:
            given = tuple(None if value is None else each for each, value in zip(variables, pattern, strict=True))
            return function_for(given)(None, [pattern])

        return self._primitive(variables, answers)

    def _aggregate(self, literal: Aggregate) -> Any:
        reads, outputs = sorted(literal.reads), (literal.term, *literal.per)
        members = self._define(reads, outputs, literal.branches)

        def answers(pattern: Pattern) -> list[Row]:
            given = tuple(value for value in pattern[:-1] if value is not None)
            rows = self._ask(members, (*given, *[None] * len(outputs)))
            result = self._watch.call(AGGREGATORS[literal.function].apply, [row[len(reads)] for row in rows])
            return [] if result is None else [(*given, result)]

        return self._primitive([*reads, literal.target], answers)

    def _primitive(self, args: Sequence[Term], answers: Callable[[Pattern], Iterable[Row]]) -> Any:
        def resolve(asked: Any, subgoal: Any) -> None:
            for row in answers(tuple(term.id if term.is_const() else None for term in asked.terms)):
                fact = pyEngine.Literal(asked.pred, [pyEngine.Const(value) for value in row])
                if asked.unify(fact) is not None:
                    subgoal.fact(fact)

        literal = _literal(next(self._names), args)
        literal.pred.prim = resolve
        return literal

    def _ask(self, name: str, pattern: Pattern) -> list[Row]:
        """pyDatalog's own loop, which cannot be stopped, with a look at the limits between its steps."""
        terms = [Var(f"answer{i}") if value is None else value for i, value in enumerate(pattern)]
        state, goal = Logic.tl.logic, pyEngine.Subgoal(_literal(name, terms))
        outer = state.Tasks, state.Recursive_Tasks, state.Subgoals, state.Goal
        state.Tasks, state.Recursive_Tasks, state.Subgoals, state.Goal = (
            pyEngine.TaskList(),
            pyEngine.TaskDeque(),
            {},
            goal,
        )
        step, args = pyEngine.SEARCH, (goal,)
        while step:
            self._watch.check()
            step, args = step(*args)
        state.Tasks, state.Recursive_Tasks, state.Subgoals, state.Goal = outer
        return [tuple(term.id for term in fact.terms) for fact in goal.facts.values()]


def _literal(name: str, terms: Iterable[Var | Value | bytes]) -> Any:
    # Const, unlike pyDatalog's own factory, leaves floats unrounded.
    built = [pyEngine.Var(f"{t.name}/{t.scope}") if isinstance(t, Var) else pyEngine.Const(t) for t in terms]
    return pyEngine.Literal(name, built)
