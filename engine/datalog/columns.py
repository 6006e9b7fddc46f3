"""Rows that are kept by column, so that a large table reaches the back end without a tuple for each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from skilllog.dsl import Row, Value


class Columns(Collection[Row]):
    """A table stored by column. A row may stand more than once."""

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
