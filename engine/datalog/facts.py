"""Where a program's inputs come from."""

from collections.abc import Collection, Iterable
from typing import Protocol

from skilllog.dsl import Location, Pattern, Relation, Row, Value

from .row_set import column_of


class Facts(Protocol):
    def rows(self, relation: Relation) -> Collection[Row]:
        """An input's rows. It is called only for an input that a question needs."""

    def is_keyed(self, relation: Relation) -> bool:
        """Whether the rows for one value of the first column cost far less than all, so that `matching` pays."""

    def keys(self, relation: Relation) -> Iterable[str]:
        """The values that the first column of a keyed input may have."""

    def matching(self, relation: Relation, pattern: Pattern) -> Collection[Row]:
        """The rows that equal the pattern wherever it is not None."""

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        """Where a row was stated, in words if that is no file; None if it is not one of these rows."""

    def quote(self, relation: Relation, place: Location) -> str:
        """The line that an input's row was read from, where that may be shown and tells more than the row."""


class NoFacts:
    def rows(self, relation: Relation) -> Collection[Row]:
        return ()

    def is_keyed(self, relation: Relation) -> bool:
        return False

    def keys(self, relation: Relation) -> Iterable[str]:
        return ()

    def matching(self, relation: Relation, pattern: Pattern) -> Collection[Row]:
        return ()

    def origin(self, relation: Relation, row: Row) -> None:
        return None

    def quote(self, relation: Relation, place: Location) -> str:
        return ""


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
