"""The reference back end. pyDatalog gets one non-recursive rule at a time, because it is wrong on cycles."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from typing import Any

from pyDatalog import Logic, pyEngine

from skilllog.dsl import (
    AGGREGATORS,
    Absent,
    Aggregate,
    Atom,
    Body,
    Check,
    Clause,
    Compute,
    Literal,
    Pattern,
    Row,
    Term,
    Value,
    Var,
    apply_builtin,
    schedule,
    unify,
    variables_of,
)

from ..limits import Watchdog
from ..row_set import RowSet
from .protocol import TOLERANCE, Table

# Stands for a variable that one branch of an aggregate lacks. It equals no value.
_UNSET = b""


class _Stored:
    def __init__(self) -> None:
        self.rows = RowSet()
        self.round_of: dict[Row, int] = {}
        self.by_round: dict[int, RowSet] = {}

    def matching(self, pattern: Pattern, rounds: tuple[int, int] | None) -> Iterable[Row]:
        if rounds is None:
            return self.rows.matching(pattern)
        first, last = rounds
        if first == last:
            return self.by_round[first].matching(pattern) if first in self.by_round else ()
        return [row for row in self.rows.matching(pattern) if first <= self.round_of[row] <= last]

    def add(self, row: Row, round_: int) -> None:
        self.rows.add(row)
        self.round_of[row] = round_
        self.by_round.setdefault(round_, RowSet()).add(row)

    def remove(self, row: Row) -> None:
        self.rows.remove(row)
        self.by_round[self.round_of.pop(row)].remove(row)


class PyDatalog:
    def __init__(self, watch: Watchdog) -> None:
        self._watch = watch
        self._tables: dict[str, _Stored] = {}

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> int:
        results = self._results(clauses).union(rows)
        self._tables[table.name] = _Stored()
        return self._merge(table, results, 0)

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        return self._merge(table, self._results(clauses), round_)

    def saturate(self, table: Table, clauses: Sequence[Clause]) -> bool:
        return False

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        return sorted(self._results(clauses))[:limit]

    def count(self, clauses: Sequence[Clause]) -> int:
        return len(self._results(clauses))

    def round_of(self, table: str, row: Row) -> int:
        return self._tables[table].round_of[row]

    def drop(self, table: str) -> None:
        self._tables.pop(table, None)

    def close(self) -> None:
        self._tables.clear()
        Logic()  # it keeps the goals of a rule that was stopped

    def _results(self, clauses: Sequence[Clause]) -> set[Row]:
        return set().union(*(_Solver(self._tables, self._watch).solve(clause) for clause in clauses))

    def _merge(self, table: Table, rows: set[Row], round_: int) -> int:
        stored, added = self._tables[table.name], 0
        if not table.best:
            for row in rows:
                if row not in stored.rows:
                    stored.add(row, round_)
                    added += 1
            return added
        column, sign = table.best.column, 1 if table.best.keep == "min" else -1
        for row in sorted(rows, key=lambda row: sign * float(row[column])):
            old = next(iter(stored.rows.matching((*row[:column], None, *row[column + 1 :]))), None)
            if old and sign * (float(old[column]) - float(row[column])) < TOLERANCE:
                continue
            if old:
                stored.remove(old)
            stored.add(row, round_)
            added += 1
        return added


class _Solver:
    """Builds pyDatalog's clauses from its own classes: its text interface would `eval` the user's strings."""

    def __init__(self, tables: dict[str, _Stored], watch: Watchdog) -> None:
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
            table = self._tables[literal.relation]
            return self._primitive(literal.args, lambda pattern: table.matching(pattern, literal.rounds))
        if isinstance(literal, Absent):
            reads = sorted(literal.reads)
            return _literal(f"~{self._define(reads, [], literal.branches)}", reads)
        if isinstance(literal, Aggregate):
            return self._aggregate(literal)
        return self._builtin(literal)

    def _builtin(self, literal: Check | Compute) -> Any:
        variables = sorted(variables_of([literal]))

        def answers(pattern: Pattern) -> list[Row]:
            values = apply_builtin(literal, unify(variables, pattern) or {})
            return [] if values is None else [tuple(values[variable] for variable in variables)]

        return self._primitive(variables, answers)

    def _aggregate(self, literal: Aggregate) -> Any:
        reads, outputs = sorted(literal.reads), (literal.term, *literal.per)
        members = self._define(reads, outputs, literal.branches)

        def answers(pattern: Pattern) -> list[Row]:
            given = tuple(value for value in pattern[:-1] if value is not None)
            rows = self._ask(members, (*given, *[None] * len(outputs)))
            result = AGGREGATORS[literal.function].apply([row[len(reads)] for row in rows])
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
