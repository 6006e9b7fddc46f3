"""Tabled resolution within one recursive stratum: each subgoal is solved once, and feeds its consumers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from skilllog.dsl import Pattern, Row

from .solver import Mask, Solver, Stage, Tables, mask_of, masking

# Where rows wait: the relation and the mask of the goals that they work for, and the stage that they go into.
_Continuation = tuple[str, Mask, Stage]


class Tabling:
    """After `solve`, `answers` has each subgoal's rows, and `batches` has every row, after those that derive it.

    With `reuse`, a subgoal that the tables have solved already is taken from there, and is in neither.
    """

    def __init__(
        self, solver: Solver, tables: Tables, stated: Callable[[str, Pattern], set[Row]], *, reuse: bool
    ) -> None:
        self._solver, self._tables, self._stated, self._reuse = solver, tables, stated, reuse
        self.answers: dict[tuple[str, Pattern], set[Row]] = {}
        self.batches: list[tuple[str, set[Row]]] = []
        self._consumers: dict[tuple[str, Pattern], list[tuple[_Continuation, Pattern]]] = defaultdict(list)
        self._agenda: dict[_Continuation, list[Pattern]] = defaultdict(list)

    def solve(self, id_: str, goal: Pattern) -> "Tabling":
        self._demand(id_, goal)
        while self._agenda:
            id_, mask, stage = waiting = next(iter(self._agenda))
            results = stage.plan(self._tables, self._agenda.pop(waiting))
            if stage.call and stage.next:
                for result in results:
                    self._consume(stage.call.relation, result[: len(stage.call.args)], (id_, mask, stage.next), result)
            elif results:
                self._answer(id_, mask, results)
        return self

    def _demand(self, id_: str, goal: Pattern) -> None:
        mask = mask_of(goal)
        self.answers[id_, goal] = set()
        if stated := self._stated(id_, goal):
            self._answer(id_, mask, stated)
        for stage in self._solver.stages(id_, mask):
            self._agenda[id_, mask, stage].append(goal)

    def _consume(self, id_: str, goal: Pattern, then: _Continuation, carried: Pattern) -> None:
        """Hands a subgoal's rows on to the next stage: those that it has now, and later any that it gains."""
        if not self._reuse or (rows := self._tables[id_].get(goal)) is None:
            if (id_, goal) not in self.answers:
                self._demand(id_, goal)
            self._consumers[id_, goal].append((then, carried))
            rows = self.answers[id_, goal]
        self._feed(then, carried, rows)

    def _feed(self, then: _Continuation, carried: Pattern, rows: Collection[Row]) -> None:
        if rows:
            self._agenda[then] += [carried + row for row in self._solver.watch.meter(rows)]

    def _answer(self, id_: str, mask: Mask, rows: Iterable[Row]) -> None:
        new: dict[Pattern, set[Row]] = defaultdict(set)
        goal_of = masking(mask)
        for row in rows:
            if row not in self.answers[id_, (goal := goal_of(row))]:
                new[goal].add(row)
        for goal, found in new.items():
            self.answers[id_, goal] |= found
            self.batches.append((id_, found))
            for then, carried in self._consumers.get((id_, goal), ()):
                self._feed(then, carried, found)
