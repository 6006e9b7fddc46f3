"""The back end for large libraries."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from inspect import Parameter, Signature
from itertools import count
from typing import Any, cast

import duckdb
import numpy as np

from skilllog.dsl import AGGREGATORS, ARITHMETIC, CALLABLES, TEXT_TOO_LONG, Clause, Row, Value, ValueRefused

from ..limits import Stopped, Watchdog
from ..row_set import column_of
from .coding import SYMBOLS, Coding
from .sql import OPERATIONS, Statement, column_list, quoted
from .tables import TOLERANCE, Table

_SQL_TYPES = {"text": "VARCHAR", "number": "DOUBLE", None: "BOOLEAN"}
_ARRAY_TYPES: dict[str, type] = {"VARCHAR": object, "DOUBLE": float, "INTEGER": np.int32}
_SO_FAR = quoted("so far")

# DuckDB counts only its own buffers, so it gets less than the whole allowance.
_SHARE_OF_MEMORY = 0.8
# Rows grow as they become Python's objects, so the limits are looked at between batches.
_ROWS_PER_FETCH = 1_000
_WAKE_SECONDS = 0.05
# From this many stated rows on, skills are held as numbers. Below it, looking their names up costs more than it saves.
CODED_FROM = 50_000


class DuckDB:
    def __init__(self, watch: Watchdog) -> None:
        self._watch = watch
        self._callbacks: set[str] = set()
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self._stored_codes = 0
        self._refusal: ValueRefused | None = None
        self._coded: dict[str, Set[int]] = {}
        self._coding = Coding(self._coded, self._codes)
        self._worker = ThreadPoolExecutor(1)
        self._connection = duckdb.connect(
            config={
                "enable_external_access": False,
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "preserve_insertion_order": False,
                "memory_limit": f"{watch.limits.megabytes * _SHARE_OF_MEMORY:.0f}MB",
                "temp_directory": "",  # never spill to disk
            }
        )
        self._connection.execute("SET enable_progress_bar = false; SET lock_configuration = true")

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> int:
        statement, coded = Statement(), _keys(table)
        if clauses:
            clauses, coded = self._coding.clauses(clauses, () if rows else coded)
        else:
            coded = coded & table.skills if len(rows) >= CODED_FROM else set()
        if clauses and not rows and not table.best:
            results = statement.distinct(clauses)
        elif not clauses and isinstance(rows, Set) and not table.best:
            results = self._register(table, rows, coded)
        else:
            parts = [statement.union(clauses)] if clauses else []
            given = [self._register(table, rows, coded)] if rows or not clauses else []
            results = _unique(table, " UNION ALL ".join(parts + given))
        size = self._replace(table.name, f"SELECT *, 0 AS round FROM ({results})", statement)
        self._coded.pop(table.name, None)
        if coded:
            self._coded[table.name] = coded
        return size

    def take_over(self, table: Table, rows: Collection[Row], round_of: Mapping[Row, int]) -> None:
        """Loads another back end's table. A row that `round_of` lacks is of round 0."""
        stamped = table._replace(numeric=(*table.numeric, True))
        given = self._register(stamped, [(*row, round_of.get(row, 0)) for row in rows], set())
        arity = len(table.numeric)
        columns = f"{column_list(arity) if arity else 'true AS present'}, c{arity}::INTEGER AS round"
        self._replace(table.name, f"SELECT {columns} FROM ({given})", Statement())

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        statement, name, clauses = Statement(), quoted(table.name), self._coded_for(table, clauses)
        results = _unique(table, statement.union(clauses))
        same_key = " AND ".join(f"old.c{i} = new.c{i}" for i in _keys(table)) or "true"
        if table.best:
            best = f"c{table.best.column}"
            gain = f"old.{best} - new.{best}" if table.best.keep == "min" else f"new.{best} - old.{best}"
            sql = (
                f"MERGE INTO {name} AS old USING (SELECT *, {round_:d} AS round FROM ({results})) AS new ON {same_key} "
                f"WHEN MATCHED AND {gain} >= {statement.parameter(TOLERANCE)} "
                f"THEN UPDATE SET {best} = new.{best}, round = new.round WHEN NOT MATCHED THEN INSERT BY NAME"
            )
        else:
            sql = (
                f"INSERT INTO {name} SELECT *, {round_:d} FROM ({results}) AS new ANTI JOIN {name} AS old ON {same_key}"
            )
        return int(self._run(sql, statement)[0][0])

    def saturate(self, table: Table, clauses: Sequence[Clause]) -> None:
        statement, name = Statement({table.name: _SO_FAR}), quoted(table.name)
        clauses = self._coded_for(table, clauses)
        first = f"SELECT {column_list(len(table.numeric))} FROM {name}"
        closure = f"WITH RECURSIVE {_SO_FAR} AS ({first} UNION FROM ({statement.union(clauses)}))"
        self._replace(table.name, f"{closure} SELECT *, 0 AS round FROM {_SO_FAR}", statement)

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        statement, (clauses, _) = Statement(), self._coding.clauses(clauses)
        rows = self._run(f"SELECT * FROM ({statement.distinct(clauses)}) ORDER BY ALL LIMIT {limit:d}", statement)
        return rows if clauses[0].head else [() for _ in rows]

    def count(self, clauses: Sequence[Clause]) -> int:
        statement, (clauses, _) = Statement(), self._coding.clauses(clauses, range(len(clauses[0].head)))
        return int(self._run(f"SELECT count(*) FROM ({statement.distinct(clauses)})", statement)[0][0])

    def round_of(self, table: str, row: Row) -> int:
        statement, row = Statement(), cast("Row", self._coding.row(table, row))
        same = " AND ".join(f"c{i} = {statement.parameter(value)}" for i, value in enumerate(row)) or "true"
        return int(self._run(f"SELECT round FROM {quoted(table)} WHERE {same}", statement)[0][0])

    def drop(self, table: str) -> None:
        self._connection.execute(f"DROP TABLE IF EXISTS {quoted(table)}")
        self._coded.pop(table, None)

    def close(self) -> None:
        self._worker.shutdown()
        self._connection.close()

    def _coded_for(self, table: Table, clauses: Sequence[Clause]) -> Sequence[Clause]:
        """Clauses that yield what the table holds. A column goes back to text where one of them yields text."""
        while True:
            held = self._coded.get(table.name, set())
            rewritten, coded = self._coding.clauses(clauses, held)
            if coded == held:
                return rewritten
            name, symbols = quoted(table.name), quoted(SYMBOLS)
            texts = ", ".join(f"(SELECT s.c1 FROM {symbols} s WHERE s.c0 = t.c{i}) AS c{i}" for i in held - coded)
            self._replace(table.name, f"SELECT * REPLACE ({texts}) FROM {name} t", Statement())
            self._coded[table.name] = coded

    def _replace(self, table: str, query: str, statement: Statement) -> int:
        """Makes a table of a query's rows, and counts them. The arrays that it read are let go."""
        size = int(self._run(f"CREATE OR REPLACE TABLE {quoted(table)} AS {query}", statement)[0][0])
        self._connection.unregister("given#")
        return size

    def _register(self, table: Table, rows: Collection[Row], coded: Set[int]) -> str:
        """A query for the rows. Arrays load a thousand times faster than INSERT."""
        if not table.numeric:
            return f"SELECT true AS present WHERE {bool(rows)}"
        types = ["INTEGER" if i in coded else "DOUBLE" if each else "VARCHAR" for i, each in enumerate(table.numeric)]
        if not rows:
            return f"SELECT {', '.join(f'NULL::{kind} AS c{i}' for i, kind in enumerate(types))} WHERE false"
        arrays: dict[str, object] = {}
        for i, kind in enumerate(types):
            values = map(self._codes.__getitem__, column_of(rows, i)) if i in coded else column_of(rows, i)
            arrays[f"c{i}"] = np.fromiter(values, _ARRAY_TYPES[kind], len(rows))
        if coded:
            self._store_codes()
        self._connection.register("given#", arrays)
        return f"SELECT {', '.join(f'c{i}::{kind} AS c{i}' for i, kind in enumerate(types))} FROM {quoted('given#')}"

    def _store_codes(self) -> None:
        """Writes the table of symbols, whole, so that an interrupted load leaves no text without its row."""
        if (size := len(self._codes)) != self._stored_codes:
            self._connection.register("given#", {"c0": np.arange(size), "c1": np.fromiter(self._codes, object, size)})
            symbols = f"SELECT c0::INTEGER AS c0, c1::VARCHAR AS c1 FROM {quoted('given#')}"
            self._replace(SYMBOLS, symbols, Statement())
            self._stored_codes = size

    def _run(self, sql: str, statement: Statement) -> list[Any]:
        self._watch.check()
        for name in statement.callbacks - self._callbacks:
            self._add_callback(name)
        self._refusal = None
        try:
            with self._watch.on_other_threads():
                return self._interruptibly(sql, statement.parameters_of(sql))
        except duckdb.OutOfMemoryException:
            raise Stopped(self._watch.limits.too_large) from None
        except duckdb.Error as fault:
            self._watch.check()
            if TEXT_TOO_LONG in str(fault).partition("\n")[0]:
                raise ValueRefused(TEXT_TOO_LONG) from None
            if self._refusal:
                raise self._refusal from None
            raise

    def _interruptibly(self, sql: str, parameters: dict[str, Value]) -> list[Any]:
        """Runs a statement on another thread, so that this one can hear Ctrl-C and look at the limits."""
        running = self._worker.submit(self._fetch, sql, parameters)
        try:
            while not wait([running], _WAKE_SECONDS).done:
                self._watch.check()
        finally:
            while not running.done():
                with suppress(KeyboardInterrupt):  # a second one: the connection is of no use until this ends
                    self._connection.interrupt()
                    wait([running], _WAKE_SECONDS)
        return running.result()

    def _fetch(self, sql: str, parameters: dict[str, Value]) -> list[Any]:
        result, rows = self._connection.execute(sql, parameters), []
        while batch := result.fetchmany(_ROWS_PER_FETCH):
            self._watch.check()
            rows += batch
        return rows

    def _add_callback(self, name: str) -> None:
        apply, parameters, result = _callback(name)
        is_list = result.endswith("[]")

        def callback(*args: Any) -> Any:
            try:
                if None in args:
                    return None
                return list(self._watch.collect(apply, *args)) if is_list else self._watch.call(apply, *args)
            except ValueRefused as refusal:
                self._refusal = refusal  # DuckDB would pass on only its text
                raise

        # DuckDB counts a function's parameters in its signature.
        named = [Parameter(f"arg{i}", Parameter.POSITIONAL_ONLY) for i in range(len(parameters))]
        vars(callback)["__signature__"] = Signature(named)
        create: Callable[..., object] = self._connection.create_function
        create(f"skl_{name}", callback, parameters, result, null_handling="special")
        self._callbacks.add(name)


def _callback(name: str) -> tuple[Callable[..., Any], list[str], str]:
    """What SQL calls in Python by this name, with the types of its parameters and its result."""
    if name in AGGREGATORS:
        return AGGREGATORS[name].apply, ["DOUBLE[]"], "DOUBLE"
    if function := CALLABLES.get(name):
        result = _SQL_TYPES[function.result] + ("[]" if function.many_valued else "")
        return function.apply, [_SQL_TYPES[kind] for kind in function.parameters], result
    sign = next(sign for sign in OPERATIONS if OPERATIONS[sign] == name)
    return ARITHMETIC[sign], ["DOUBLE", "DOUBLE"], "DOUBLE"


def _keys(table: Table) -> set[int]:
    return {i for i in range(len(table.numeric)) if not table.best or i != table.best.column}


def _unique(table: Table, results: str) -> str:
    """Distinct rows, or the best row for each key."""
    if not table.best:
        return f"SELECT DISTINCT * FROM ({results})"
    position, keep = table.best
    columns = ", ".join(f"{keep}(c{i}) AS c{i}" if i == position else f"c{i}" for i in range(len(table.numeric)))
    return f"SELECT {columns} FROM ({results}) GROUP BY ALL HAVING count(*) > 0"
