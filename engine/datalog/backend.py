"""What the driver asks of a back end: to run non-recursive clauses over tables."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Protocol, get_args

from skilllog.dsl import BadInput, Best, Clause, Relation, Row

from .limits import Watch

Engine = Literal["duckdb", "pydatalog"]
ENGINES: tuple[Engine, ...] = get_args(Engine)

# A min or max column ignores smaller gains, so that values which only approach a limit still settle.
TOLERANCE = 1e-9


class Table(NamedTuple):
    name: str
    numeric: tuple[bool, ...]
    best: Best | None

    @classmethod
    def of(cls, relation: Relation, name: str | None = None) -> "Table":
        return cls(name or relation.id, tuple(column.type == "Number" for column in relation.columns), relation.best)


class Backend(Protocol):
    """A table is a set of rows, each stamped with the round in which it appeared. Atoms name tables."""

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> None:
        """Makes round 0 from the rows and the clauses' results, in place of any table of that name."""

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        """Adds the results that are new, or better than the row with their key, and counts them."""

    def saturate(self, table: Table, clauses: Sequence[Clause]) -> bool:
        """Runs linear recursion to its end and keeps no rounds, if this back end has a short cut for that."""

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        """The first distinct results, in order."""

    def count(self, clauses: Sequence[Clause]) -> int: ...

    def round_of(self, table: str, row: Row) -> int: ...

    def drop(self, table: str) -> None: ...

    def close(self) -> None: ...


def open_backend(engine: str, watch: Watch) -> Backend:
    if engine == "duckdb":
        from .duckdb_backend import DuckDB

        return DuckDB(watch)
    if engine == "pydatalog":
        from .pydatalog_backend import PyDatalog

        return PyDatalog(watch)
    raise BadInput(f"there is no engine `{engine}`; there are {' and '.join(ENGINES)}")
