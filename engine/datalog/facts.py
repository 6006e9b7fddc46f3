"""Where a program's inputs come from, and changes to them that are only supposed."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, cast

from skilllog.dsl import Location, Pattern, Relation, Row, Value

from .row_set import RowSet, column_of


class Facts(Protocol):
    def rows(self, relation: Relation) -> Collection[Row]:
        """An input's rows. It is called only for an input that a question needs."""
        return ()

    def is_keyed(self, relation: Relation) -> bool:
        """Whether the rows for one value of the first column cost far less than all, so that `matching` pays."""
        return False

    def keys(self, relation: Relation) -> Iterable[str]:
        """The values that the first column of a keyed input may have."""
        return ()

    def matching(self, relation: Relation, pattern: Pattern) -> Collection[Row]:
        """The rows that equal the pattern wherever it is not None."""
        return ()

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        """Where a row was stated, in words if that is no file; None if it is not one of these rows."""
        return None

    def quote(self, relation: Relation, place: Location) -> str:
        """The line that an input's row was read from, where that may be shown and tells more than the row."""
        return ""


class NoFacts(Facts):
    """Every input is empty."""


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
    """Lays changes over a program's facts, without making them."""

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


def escape_surrogates(value: Value) -> Value:
    """Escapes lone surrogates, which come from file names that are not UTF-8 and can be neither stored nor printed."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def with_surrogates(rows: Collection[Row]) -> list[Row]:
    """The rows that `escape_surrogates` would change. Whole columns are tested first, since such rows are rare."""
    try:
        for position, value in enumerate(next(iter(rows), ())):
            if isinstance(value, str):
                "".join(column_of(rows, position)).encode()
    except UnicodeEncodeError:
        return [row for row in rows if tuple(map(escape_surrogates, row)) != row]
    return []
