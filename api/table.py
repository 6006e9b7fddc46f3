"""The answers to one query."""

from __future__ import annotations

from dataclasses import dataclass

from skilllog import dsl
from skilllog.dsl import Row, Value, plain
from skilllog.engine import datalog


@dataclass(frozen=True)
class Table:
    query: str
    columns: tuple[str, ...]
    rows: list[Row]

    def dicts(self) -> list[dict[str, Value]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def table_of(evaluator: datalog.Evaluator, query: dsl.Query, limit: int | None = None) -> Table:
    rows = evaluator.select(dsl.possible(query.rules), limit)
    # Types are per column, so one row tells whether there is a number to tidy.
    if rows and not all(isinstance(value, str) for value in rows[0]):
        rows = [tuple(map(plain, row)) for row in rows]
    return Table(dsl.one_line(query.span.text), query.columns, rows)
