"""The back end for small libraries. It imports nothing, and a clause costs it far less than a SQL statement."""

import sys
from collections.abc import Collection, Sequence

from skilllog.dsl import Clause, Row

from ..limits import Watchdog
from .python_code import ClauseCode
from .row_tables import RowBackend

# Work is counted in rows visited. Writing and compiling a clause takes about as long as this many.
_WORK_PER_CLAUSE = 200
_WORK_BETWEEN_CHECKS = 5_000


class OverBudget(Exception):
    """The work is better left to a database. No table has changed."""


class Memory(RowBackend):
    """Runs clauses as generated Python. `budget` is the most work for one question."""

    def __init__(self, watch: Watchdog, budget: int = sys.maxsize) -> None:
        super().__init__(watch)
        self._budget, self._question = budget, watch.questions
        self._work = 0
        self._next_check = 0

    def results(self, clauses: Sequence[Clause]) -> set[Row]:
        if self._question != self.watch.questions:
            self._question, self._work = self.watch.questions, 0
        self._work += _WORK_PER_CLAUSE * len(clauses)
        self._check()
        first, *others = (ClauseCode(self.tables, self._meter, self.watch).results(each) for each in clauses)
        first.update(*others)
        return first

    def _meter(self, rows: Collection[Row]) -> Collection[Row]:
        self._work = work = self._work + len(rows) + 1
        if work > self._next_check:
            self._check()
        return rows

    def _check(self) -> None:
        self.watch.check()
        if self._work > self._budget:
            raise OverBudget
        self._next_check = min(self._work + _WORK_BETWEEN_CHECKS, self._budget)
