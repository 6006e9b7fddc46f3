"""Lays a change over a program's facts, without making it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from skilllog.dsl import Location, Pattern, Relation, Row

from ..facts import Facts
from ..row_set import RowSet


@dataclass(frozen=True)
class Change:
    """The rows that a relation gains, each with its origin in words, and those that it loses."""

    added: Mapping[Row, str] = field(default_factory=dict)
    removed: Collection[Row] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def applied(self, rows: Collection[Row], pattern: Pattern) -> Collection[Row]:
        """The rows that match the pattern after the change, given those that matched it before."""
        kept = [row for row in rows if row not in self.removed] if self.removed else rows
        if None not in pattern:
            return [cast(Row, pattern)] if pattern in self.added else kept
        added = self._added.matching(pattern) if self.added else ()
        return [*kept, *added] if added else kept

    @cached_property
    def _added(self) -> RowSet:
        return RowSet(self.added)


# By the relation's id.
Changes = Mapping[str, Change]


class OverlayFacts:
    def __init__(self, facts: Facts, changes: Changes) -> None:
        self._facts, self._changes = facts, changes

    def rows(self, relation: Relation) -> Collection[Row]:
        rows, change = self._facts.rows(relation), self._changes.get(relation.id)
        return change.applied(rows, (None,) * relation.arity) if change else rows

    def is_keyed(self, relation: Relation) -> bool:
        return self._facts.is_keyed(relation)

    def keys(self, relation: Relation) -> Iterable[str]:
        added = self._changes.get(relation.id, Change()).added
        return {*self._facts.keys(relation), *(str(row[0]) for row in added)}

    def matching(self, relation: Relation, pattern: Pattern) -> Collection[Row]:
        rows, change = self._facts.matching(relation, pattern), self._changes.get(relation.id)
        return change.applied(rows, pattern) if change else rows

    def quote(self, relation: Relation, place: Location) -> str:
        return self._facts.quote(relation, place)

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        change = self._changes.get(relation.id, Change())
        if row in change.added:
            return change.added[row] or "assumed"
        return None if row in change.removed else self._facts.origin(relation, row)
