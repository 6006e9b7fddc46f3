"""Rows in memory, indexed on whichever columns they are looked up by."""

from collections.abc import Collection, Iterable, Iterator

from skilllog.dsl import Pattern, Row


class RowSet:
    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._rows = set(rows)
        self._indexes: dict[tuple[int, ...], dict[Row, set[Row]]] = {}

    def __contains__(self, row: Row) -> bool:
        return row in self._rows

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, row: Row) -> None:
        self._rows.add(row)
        for columns, index in self._indexes.items():
            index.setdefault(tuple(row[i] for i in columns), set()).add(row)

    def remove(self, row: Row) -> None:
        self._rows.remove(row)
        for columns, index in self._indexes.items():
            index[tuple(row[i] for i in columns)].remove(row)

    def matching(self, pattern: Pattern) -> Collection[Row]:
        """The rows that equal the pattern wherever it is not None."""
        key = tuple([value for value in pattern if value is not None])
        if len(key) == len(pattern):
            return [key] if key in self._rows else ()
        if not key:
            return self._rows
        columns = tuple([i for i, value in enumerate(pattern) if value is not None])
        if columns not in self._indexes:
            index: dict[Row, set[Row]] = {}
            for row in self._rows:
                index.setdefault(tuple([row[i] for i in columns]), set()).add(row)
            self._indexes[columns] = index
        return self._indexes[columns].get(key, ())
