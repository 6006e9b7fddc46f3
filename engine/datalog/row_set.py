"""Rows in memory: indexed on whichever columns they are looked up by, or kept by column."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from skilllog.dsl import Pattern, Row, Value

# The key is a value where the index has one column, and a tuple where it has several.
Index = Mapping[Value | Row, list[Row]]


class RowSet(Collection[Row]):
    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows = set(rows)
        self._indexes: dict[tuple[int, ...], defaultdict[Value | Row, list[Row]]] = {}

    def __contains__(self, row: object) -> bool:
        return row in self.rows

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def add(self, row: Row) -> None:
        self.update({row} - self.rows)

    def update(self, new: Collection[Row]) -> None:
        """Adds distinct rows, none of which is here yet."""
        self.rows.update(new)
        for columns in self._indexes:
            self._extend_index(columns, new)

    def remove(self, row: Row) -> None:
        self.rows.remove(row)
        for columns, index in self._indexes.items():
            key = itemgetter(*columns)(row)
            index[key].remove(row)
            if not index[key]:
                del index[key]

    def index(self, columns: tuple[int, ...]) -> Index:
        """The rows by their values in these columns. Read it with `get`."""
        if columns not in self._indexes:
            self._extend_index(columns, self.rows)
        return self._indexes[columns]

    def matching(self, pattern: Pattern) -> Collection[Row]:
        """The rows that equal the pattern wherever it is not None."""
        key = tuple([value for value in pattern if value is not None])
        if len(key) == len(pattern):
            return [key] if key in self.rows else ()
        if not key:
            return self.rows
        columns = tuple([i for i, value in enumerate(pattern) if value is not None])
        return self.index(columns).get(key if len(key) > 1 else key[0], ())

    def _extend_index(self, columns: tuple[int, ...], rows: Iterable[Row]) -> None:
        index, key = self._indexes.get(columns, defaultdict(list)), itemgetter(*columns)
        for row in rows:
            index[key(row)].append(row)
        # Only now, so that Ctrl-C leaves no half of an index.
        self._indexes[columns] = index


class Columns(Collection[Row]):
    """A table stored by column, so that it reaches DuckDB without a tuple for each row. A row may stand twice."""

    def __init__(self, columns: Sequence[Sequence[Value]]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def __contains__(self, row: object) -> bool:
        return any(row == each for each in self)


def column_of(rows: Collection[Row], position: int) -> Iterable[Any]:
    return rows.columns[position] if isinstance(rows, Columns) else map(itemgetter(position), rows)
