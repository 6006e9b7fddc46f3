"""The shape of a table, and tables of Python rows for the back ends that run clauses without a database."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from skilllog.dsl import Best, Relation, Row

from ..row_set import RowSet

# A min or max column ignores smaller gains, so that values which only approach a limit still settle.
TOLERANCE = 1e-9


class Table(NamedTuple):
    name: str
    numeric: tuple[bool, ...]
    best: Best | None
    skills: frozenset[int] = frozenset()

    @classmethod
    def of(cls, relation: Relation, name: str | None = None) -> "Table":
        types = [column.type for column in relation.columns]
        skills = frozenset(i for i, type_ in enumerate(types) if type_ == "Skill")
        return cls(name or relation.id, tuple(type_ == "Number" for type_ in types), relation.best, skills)


class RowTable:
    """A set of rows, each stamped with the round in which it appeared."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows = RowSet()
        self.by_round: dict[int, RowSet] = {}
        self.last_round = 0
        self._best_by_key: dict[Row, Row] = {}
        self._round_of: dict[Row, int] | None = None

    @property
    def round_of(self) -> dict[Row, int]:
        """Each row's round, but for round 0. Linear recursion never asks, and is spared keeping it."""
        if self._round_of is None:
            self._round_of = {row: round_ for round_, rows in self.by_round.items() for row in rows}
        return self._round_of

    def within(self, rounds: tuple[int, int] | None) -> tuple[RowSet, bool]:
        """A set that has the rows of these rounds, and whether it has others too."""
        if rounds is None or (rounds[0] == 0 and rounds[1] >= self.last_round):
            return self.rows, False
        if rounds[0] == rounds[1] > 0:
            return self.by_round.get(rounds[0]) or RowSet(), False
        return self.rows, True

    def merge(self, results: set[Row], round_: int) -> int:
        """Adds the results that are new, or better than the row with their key, and counts them."""
        new = self._improving(results) if self.table.best else results - self.rows.rows
        self.rows.update(new)
        if new and round_:
            self.by_round[round_], self.last_round = RowSet(new), round_
            if self._round_of is not None:
                self._round_of.update(dict.fromkeys(new, round_))
        return len(new)

    def _improving(self, results: Iterable[Row]) -> Collection[Row]:
        """The best result for each key, where it beats the row that is there. That row is removed."""
        assert self.table.best
        column, sign = self.table.best.column, 1 if self.table.best.keep == "min" else -1
        ranked = sorted(results, key=lambda row: row[column], reverse=sign > 0)
        new = []
        for key, row in {row[:column] + row[column + 1 :]: row for row in ranked}.items():
            if old := self._best_by_key.get(key):
                if sign * (float(old[column]) - float(row[column])) < TOLERANCE:
                    continue
                self.rows.remove(old)
                if round_ := self.round_of.pop(old, 0):
                    self.by_round[round_].remove(old)
            self._best_by_key[key] = row
            new.append(row)
        return new
