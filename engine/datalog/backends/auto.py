"""The default back end: memory while tables and work are small, and DuckDB from then on."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from skilllog.dsl import Clause, Row, relations_read

from ..limits import Watchdog
from .memory import Memory, OverBudget
from .protocol import Backend, Table

if TYPE_CHECKING:
    from .duckdb import DuckDB

Result = TypeVar("Result")

# Rules over a stated table of more rows than this go straight to DuckDB.
MAX_ROWS = 25_000
# The rows that one question may visit in memory, which takes about as long as starting DuckDB.
BUDGET = 1_500_000


class Auto:
    """Starts in memory and hands over to DuckDB. After that, a table moves, with its rounds, when it is next used."""

    def __init__(self, watch: Watchdog) -> None:
        self._watch = watch
        self._memory = Memory(watch, BUDGET)
        self._database: DuckDB | None = None

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> int:
        self._memory.drop(table.name)
        if len(rows) > MAX_ROWS:
            self._hand_over()
        return self._run(lambda backend: backend.create(table, rows, clauses), clauses)

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        return self._run(lambda backend: backend.extend(table, clauses, round_), clauses, table.name)

    def saturate(self, table: Table, clauses: Sequence[Clause]) -> bool:
        return self._run(lambda backend: backend.saturate(table, clauses), clauses, table.name)

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        return self._run(lambda backend: backend.select(clauses, limit), clauses)

    def count(self, clauses: Sequence[Clause]) -> int:
        return self._run(lambda backend: backend.count(clauses), clauses)

    def round_of(self, table: str, row: Row) -> int:
        return self._run(lambda backend: backend.round_of(table, row), (), table)

    def drop(self, table: str) -> None:
        self._memory.drop(table)
        if self._database:
            self._database.drop(table)

    def close(self) -> None:
        self._memory.close()
        if self._database:
            self._database.close()

    def _run(self, operation: Callable[[Backend], Result], clauses: Sequence[Clause], *changed: str) -> Result:
        if not self._database:
            with suppress(OverBudget):
                return operation(self._memory)
        database = self._hand_over()
        for name in relations_read(clauses).union(changed) & self._memory.tables.keys():
            held = self._memory.tables[name]
            database.load(held.table, held.rows.rows, held.round_of)
            self._memory.drop(name)
        return operation(database)

    def _hand_over(self) -> "DuckDB":
        if not self._database:
            from .duckdb import DuckDB

            self._database = DuckDB(self._watch)
        return self._database
