"""Tabled resolution within one stratum, in batches: each subgoal is solved once, and feeds its consumers."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Protocol

from skilllog.dsl import Pattern, Row

from .solver import Binding, Join, Mask, Plan, Solver, Table, mask_of, masking

# Where bindings wait: the relation and the mask of the goals that they work for, the plan, and its next step.
_Continuation = tuple[str, Mask, Plan, int]


class Relations(Protocol):
    """What tabling needs of the look-up that uses it."""

    solver: Solver

    def table(self, id_: str) -> Table: ...

    def stated(self, id_: str, patterns: Collection[Pattern]) -> list[Collection[Row]]: ...

    def plans(self, id_: str, mask: Mask) -> list[Plan]: ...


class Tabling:
    """Solves the goals of one recursive stratum.

    After `solve`, `answers` has each subgoal's rows.

    With `reuse`, it takes the look-up's cached subgoals. Without, `batches` has every row, after those that derive it.
    """

    def __init__(self, lookup: Relations, stratum: Collection[str], *, reuse: bool) -> None:
        self._lookup, self._stratum, self._reuse = lookup, stratum, reuse
        self.answers: dict[tuple[str, Mask], dict[Pattern, set[Row]]] = defaultdict(dict)
        self.batches: list[tuple[str, list[Row]]] = []
        self._consumers: dict[tuple[str, Pattern], list[tuple[Join, _Continuation, Binding]]] = defaultdict(list)
        self._agenda: dict[_Continuation, list[Binding]] = defaultdict(list)

    def solve(self, id_: str, patterns: list[Pattern]) -> "Tabling":
        """Solves these goals and all their subgoals. The patterns all give the same columns."""
        self._demand(id_, mask_of(patterns[0]), patterns)
        while self._agenda:
            continuation = next(iter(self._agenda))
            self._run(continuation, self._agenda.pop(continuation))
        return self

    def _demand(self, id_: str, mask: Mask, patterns: Collection[Pattern]) -> None:
        lookup = self._lookup
        lookup.solver.spend(2 * len(patterns))
        self.answers[id_, mask].update({pattern: set() for pattern in patterns})
        self._answer(id_, mask, [row for rows in lookup.stated(id_, patterns) for row in rows])
        for plan in lookup.plans(id_, mask):
            self._agenda[id_, mask, plan, 0] += plan.start(patterns)

    def _run(self, continuation: _Continuation, bindings: list[Binding]) -> None:
        id_, mask, plan, start = continuation
        for position, step in enumerate(plan.steps[start:], start + 1):
            if not bindings:
                return
            if isinstance(step, Join) and step.relation in self._stratum:
                self._consume(step, (id_, mask, plan, position), bindings)
                return
            bindings = plan.advance(self._lookup.table, step, bindings)
        self._answer(id_, mask, map(plan.head, bindings))

    def _consume(self, step: Join, then: _Continuation, bindings: list[Binding]) -> None:
        id_, patterns = step.relation, list(map(step.pattern, bindings))
        mask = mask_of(patterns[0])
        cached = self._lookup.table(id_).cached if self._reuse else {}
        answers = self.answers[id_, mask]
        if new := {each for each in patterns if each not in answers and each not in cached}:
            self._demand(id_, mask, new)
        for pattern, binding in zip(patterns, bindings, strict=True):
            if pattern in answers:
                self._consumers[id_, pattern].append((step, then, binding))
        matches = [answers[each] if each in answers else cached[each] for each in patterns]
        self._lookup.solver.spend(len(matches) + sum(map(len, matches)))
        self._agenda[then] += step.extend(bindings, matches)

    def _answer(self, id_: str, mask: Mask, rows: Iterable[Row]) -> None:
        answers, pattern_of = self.answers[id_, mask], masking(mask)
        new: dict[Pattern, list[Row]] = defaultdict(list)
        for row in set(rows):
            if row not in answers[pattern := pattern_of(row)]:
                new[pattern].append(row)
        for pattern, found in new.items():
            answers[pattern].update(found)
            for step, then, binding in self._consumers.get((id_, pattern), ()):
                self._lookup.solver.spend(len(found))
                self._agenda[then] += step.extend([binding], [found])
        if new and not self._reuse:
            self.batches.append((id_, [row for found in new.values() for row in found]))
