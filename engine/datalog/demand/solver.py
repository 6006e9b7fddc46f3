"""Solves a rule's body by nested look-ups, starting from the values that are known."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from skilllog.dsl import (
    AGGREGATORS,
    Absent,
    Aggregate,
    Atom,
    Body,
    Literal,
    Pattern,
    Row,
    Term,
    Value,
    Var,
    apply_builtin,
    schedule,
)

Values = dict[Var, Value]
Plan = list[Literal]

# About a second. Past it, working on whole tables is quicker.
MOST_STEPS = 400_000
_MOST_PLANS = 20_000


class TooMuchWork(Exception):
    """The question is not a small one: ask the evaluator."""


class _Planned(NamedTuple):
    body: Body  # keeps its id from being used again
    plan: Plan


class Budget:
    """What all the look-ups of one question share."""

    def __init__(self) -> None:
        self.steps = 0
        self._plans: dict[tuple[int, frozenset[Var]], _Planned] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooMuchWork

    def plan(self, body: Body, known: Iterable[Var]) -> Plan:
        key = id(body), frozenset(known)
        if key not in self._plans:
            if len(self._plans) > _MOST_PLANS:
                self._plans.clear()
            self._plans[key] = _Planned(body, schedule(body, key[1]).order)
        return self._plans[key].plan


class Solver:
    def __init__(self, rows_of: Callable[[Atom, Pattern], Collection[Row]], budget: Budget) -> None:
        self._rows_of, self._budget = rows_of, budget

    def solutions(self, body: Body, values: Values) -> list[Values]:
        found = [values]
        for literal in self._budget.plan(body, values):
            found = [extended for each in found for extended in self.step(literal, each)]
            if not found:
                break
        return found

    def holds(self, body: Body, values: Values) -> bool:
        """Stops at the first solution."""
        plan = self._budget.plan(body, values)
        waiting: list[Iterator[Values]] = [iter([values])]
        while waiting:
            if (each := next(waiting[-1], None)) is None:
                waiting.pop()
            elif len(waiting) > len(plan):
                return True
            else:
                waiting.append(iter(self.step(plan[len(waiting) - 1], each)))
        return False

    def step(self, literal: Literal, values: Values) -> Iterable[Values]:
        """The ways to extend the values so that the literal holds."""
        if isinstance(literal, Atom):
            rows = self._rows_of(literal, pattern_of(literal.args, values))
            self._budget.spend(1 + len(rows))
            return [extended for row in rows if (extended := extend(values, literal.args, row)) is not None]
        self._budget.spend(1)
        if isinstance(literal, Absent):
            return () if any(self.holds(branch, values) for branch in literal.branches) else (values,)
        extended = (
            self._aggregate(literal, values) if isinstance(literal, Aggregate) else apply_builtin(literal, values)
        )
        return () if extended is None else (extended,)

    def _aggregate(self, literal: Aggregate, values: Values) -> Values | None:
        outputs = (literal.term, *literal.per)
        outer = {variable: values[variable] for variable in literal.reads}
        members = {pattern_of(outputs, each) for branch in literal.branches for each in self.solutions(branch, outer)}
        result = AGGREGATORS[literal.function].apply([member[0] for member in members])
        return None if result is None else extend(values, (literal.target,), (result,))


def pattern_of(terms: Iterable[Term], values: Values) -> Pattern:
    return tuple([values.get(term) if isinstance(term, Var) else term for term in terms])


def row_of(terms: Iterable[Term], values: Values) -> Row:
    return tuple([values[term] if isinstance(term, Var) else term for term in terms])


def extend(values: Values, terms: Iterable[Term], row: Row) -> Values | None:
    extended = values.copy()
    for term, value in zip(terms, row, strict=True):
        if (extended.setdefault(term, value) if isinstance(term, Var) else term) != value:
            return None
    return extended
