"""What the driver asks of a back end: to run non-recursive clauses over tables.

A table is a set of rows, each stamped with the round in which it appeared, and atoms name tables. Most relations are
empty and each statement costs time, so the back end itself is spared all work whose result is known.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from skilllog.dsl import (
    AGGREGATORS,
    Absent,
    Aggregate,
    Atom,
    Body,
    Check,
    Clause,
    Compute,
    Inexact,
    Literal,
    Row,
    Term,
    Value,
    Var,
    evaluate,
    inputs_of,
    is_impossible,
    many_valued_in,
    relations_read,
    schedule,
    variables_of,
)

from ..limits import TooMuchWork, Watchdog, known_engine
from .memory import Memory
from .tables import Table

if TYPE_CHECKING:
    from .duckdb import DuckDB

Result = TypeVar("Result")

# `auto` leaves memory for DuckDB where a stated table has more rows than this,
MAX_ROWS = 25_000
# or where one question has visited this many, which takes about as long as starting DuckDB.
BUDGET = 1_500_000

# Each is in the module of its name, which is imported only if it is used.
_CLASSES = {"auto": "Memory", "memory": "Memory", "duckdb": "DuckDB", "pydatalog": "PyDatalog"}


class _Unloaded(NamedTuple):
    """A table that no clause has read yet. A row that `round_of` lacks is of round 0."""

    table: Table
    rows: Collection[Row]
    round_of: Mapping[Row, int]


class LazyBackend:
    """Drops what reads an empty table, loads stated rows when a clause reads them, and only then opens the back end."""

    def __init__(self, engine: str, watch: Watchdog) -> None:
        self._engine, self._watch = known_engine(engine), watch
        if self._engine == "auto":
            watch.budget = BUDGET
        self._sizes: dict[str, int] = {}
        self._unloaded: dict[str, _Unloaded] = {}
        self._by_rounds: set[str] = set()
        self._opened: Memory | DuckDB | None = None

    def is_empty(self, table: str) -> bool:
        return self._sizes.get(table) == 0

    def size(self, table: str) -> int:
        """A rough figure: it may count a stated row twice, and leaves out what `saturate` added."""
        return self._sizes[table]

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> None:
        """Makes a table whose round 0 is the rows and the clauses' results."""
        self.drop(table.name)
        if live := self._prepared(clauses):
            self._make_room(len(rows))
            self._sizes[table.name] = self._run(live, lambda: self._backend.create(table, rows, live))
        else:
            self._unloaded[table.name], self._sizes[table.name] = _Unloaded(table, rows, {}), len(rows)

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        """Adds the results that are new, or better than the row with their key, and counts them."""
        if not (live := self._prepared(clauses)):
            return 0
        added = self._run(live, lambda: self._backend.extend(table, live, round_), table.name)
        self._sizes[table.name] += added
        return added

    def saturate(self, table: Table, clauses: Sequence[Clause]) -> bool:
        """Runs linear recursion to its end and keeps no rounds, if the back end has a short cut for that."""
        if not self._opened or isinstance(self._opened, Memory) or table.name in self._by_rounds:
            return False
        try:
            if live := self._prepared(clauses, growing=table.name):
                self._load(relations_read(live))
                self._opened.saturate(table, live)
        except Inexact:  # only a single round's clauses can tell whether that number is needed
            self._by_rounds.add(table.name)
        return table.name not in self._by_rounds

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        """The first distinct results, in order."""
        live = self._prepared(clauses)
        return self._run(live, lambda: self._backend.select(live, limit)) if live else []

    def count(self, clauses: Sequence[Clause]) -> int:
        live = self._prepared(clauses)
        return self._run(live, lambda: self._backend.count(live)) if live else 0

    def round_of(self, table: str, row: Row) -> int:
        unloaded = self._unloaded.get(table)
        return unloaded.round_of.get(row, 0) if unloaded else self._backend.round_of(table, row)

    def drop(self, table: str) -> None:
        self._by_rounds.discard(table)
        size, unloaded = self._sizes.pop(table, None), self._unloaded.pop(table, None)
        if size is not None and not unloaded:
            self._backend.drop(table)

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @property
    def _backend(self) -> "Memory | DuckDB":
        if not self._opened:
            name = _CLASSES[self._engine]
            self._opened = getattr(import_module(f".{name.lower()}", __package__), name)(self._watch)
        return self._opened

    def _run(self, clauses: Sequence[Clause], operation: Callable[[], Result], *changed: str) -> Result:
        """Runs an operation once its tables are loaded. One that is too much work for memory has changed no table."""
        tables = relations_read(clauses).union(changed)
        with suppress(TooMuchWork):
            self._load(tables)
            return self._exactly(clauses, operation)
        self._hand_over()
        return self._run(clauses, operation, *changed)

    def _load(self, tables: Collection[str]) -> None:
        self._make_room(max((self._sizes[name] for name in self._unloaded.keys() & tables), default=0))
        for name in self._unloaded.keys() & tables:
            table, rows, round_of = self._unloaded[name]
            if isinstance(backend := self._backend, Memory) or not round_of:
                backend.create(table, rows, ())
            else:
                backend.take_over(table, rows, round_of)
            del self._unloaded[name]

    def _make_room(self, rows: int) -> None:
        if self._engine == "auto" and rows > MAX_ROWS:
            self._hand_over()

    def _hand_over(self) -> None:
        """Leaves memory for DuckDB. Each table follows, with its rounds, when it is next read."""
        if isinstance(self._opened, Memory):
            for name, held in self._opened.tables.items():
                self._unloaded.setdefault(name, _Unloaded(held.table, held.rows.rows, held.round_of))
        self._engine = "duckdb"
        self._opened = None
        self._watch.budget = math.inf

    def _exactly(self, clauses: Sequence[Clause], operation: Callable[[], Result]) -> Result:
        """Runs an operation, which fails on a number that would be rounded only where its clauses need that number."""
        with suppress(Inexact):
            return operation()
        self._watch.skips_inexact = True
        try:
            for clause in clauses:
                _raise_if_needed(clause.body, (), lambda query: self._backend.select([query], sys.maxsize))
            return operation()
        finally:
            self._watch.skips_inexact = False

    def _prepared(self, clauses: Iterable[Clause], growing: str = "") -> list[Clause]:
        return [
            each._replace(body=_with_existence_tests(body, each.head, growing))
            for each in clauses
            if (body := self._simplified(each.body)) is not None
        ]

    def _simplified(self, body: Body) -> Body | None:
        """The same body without the empty tables, or None where it cannot hold."""
        kept: list[Literal] = []
        for literal in body:
            if isinstance(literal, Atom) and self.is_empty(literal.relation):
                return None
            if isinstance(literal, Compute) and is_impossible((literal,)):
                return None
            if not isinstance(literal, Absent | Aggregate):
                kept.append(literal)
            elif branches := tuple(each for each in map(self._simplified, literal.branches) if each is not None):
                if isinstance(literal, Absent) and () in branches:
                    return None
                outputs = (*literal.reads, *((literal.term, *literal.per) if isinstance(literal, Aggregate) else ()))
                kept.append(literal._replace(branches=tuple(_with_existence_tests(b, outputs) for b in branches)))
            elif isinstance(literal, Aggregate):
                if (of_nothing := AGGREGATORS[literal.function].apply([])) is None:
                    return None
                kept.append(Check("=", (literal.target, of_nothing), literal.span))
        return tuple(kept)


def _with_existence_tests(body: Body, outputs: Iterable[Term], growing: str = "") -> Body:
    """Turns each part of a body that shares no variable with the rest into a test, so that it multiplies nothing."""
    if sum(isinstance(literal, Atom) for literal in body) < 2:
        return body
    parts: list[tuple[set[Var], list[Literal]]] = []
    for literal in body:
        variables = variables_of([literal])
        joined = [part for part in parts if not variables.isdisjoint(part[0])]
        parts = [part for part in parts if variables.isdisjoint(part[0])]
        literals = [each for part in joined for each in part[1]]
        parts.append((variables.union(*(part[0] for part in joined)), [*literals, literal]))
    if len(parts) == 1:
        return body
    needed, rewritten = set(outputs), list[Literal]()
    for variables, literals in parts:
        atoms = [each for each in literals if isinstance(each, Atom)]
        is_recursive = any(atom.rounds or atom.relation == growing for atom in atoms)
        if atoms and variables and variables.isdisjoint(needed) and not is_recursive:
            none = Absent((tuple(literals),), frozenset(), atoms[0].span)
            literals[:] = [Absent(((none,),), frozenset(), atoms[0].span)]
        rewritten += literals
    return tuple(rewritten)


def _raise_if_needed(body: Body, outer: Body, select: Callable[[Clause], list[Row]]) -> None:
    """Does each calculation on just the values that reach it. `select` must skip the rows that it cannot calculate.

    A back end may calculate before it filters, and so meet a number that would be rounded on a row that the rule
    excludes. It counts only where all the other conditions hold, so that no order of joins changes the outcome.
    """
    for position, literal in enumerate(body):
        if not isinstance(literal, Compute | Absent | Aggregate) or many_valued_in([literal]):
            continue
        others, bound, _ = schedule((*outer, *body[:position], *body[position + 1 :]))
        reads = tuple(inputs_of(literal))
        if not bound.issuperset(reads):
            continue
        if isinstance(literal, Compute):
            for row in select(Clause(reads, tuple(others), literal.span)):
                evaluate(literal.value, dict(zip(reads, row, strict=True)))
            continue
        for branch in literal.branches:
            _raise_if_needed(branch, tuple(others), select)
        if isinstance(literal, Aggregate) and AGGREGATORS[literal.function].takes == "number":
            members: dict[Row, dict[object, Value]] = defaultdict(dict)
            for branch in literal.branches:
                within = Clause((), (*others, *branch), literal.span)
                per = tuple(each for each in literal.per if each in schedule(within.body).bound)
                for row in select(within._replace(head=(*reads, literal.term, *per))):
                    members[row[: len(reads)]][per, row] = row[len(reads)]
            for values in members.values():
                AGGREGATORS[literal.function].apply(list(values.values()))
