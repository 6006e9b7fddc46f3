"""Spares the back end all work whose result is known. Most relations are empty, and each statement costs time."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import TypeVar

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

from ..limits import Watchdog, known_engine
from .protocol import Backend, Table

Result = TypeVar("Result")

# Each is in the module of its engine's name, which is imported only if it is used.
_CLASSES = {"auto": "Auto", "memory": "Memory", "duckdb": "DuckDB", "pydatalog": "PyDatalog"}


class LazyBackend:
    """Drops what reads an empty table, loads stated rows when a clause reads them, and only then opens the back end."""

    def __init__(self, engine: str, watch: Watchdog) -> None:
        self._engine, self._watch = known_engine(engine), watch
        self._sizes: dict[str, int] = {}
        self._unloaded: dict[str, tuple[Table, Collection[Row]]] = {}
        self._loaded: set[str] = set()
        self._by_rounds: set[str] = set()
        self._opened: Backend | None = None

    def is_empty(self, table: str) -> bool:
        return self._sizes.get(table) == 0

    def size(self, table: str) -> int:
        """A rough figure: it may count a stated row twice, and leaves out what `saturate` added."""
        return self._sizes[table]

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> int:
        self.drop(table.name)
        if live := self._prepared(clauses):
            self._loaded.add(table.name)
            size = self._exactly(live, self._backend.create, table, rows, live)
        else:
            self._unloaded[table.name] = table, rows
            size = len(rows)
        self._sizes[table.name] = size
        return size

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        if not (live := self._prepared(clauses)):
            return 0
        self._load([table.name])
        added = self._exactly(live, self._backend.extend, table, live, round_)
        self._sizes[table.name] += added
        return added

    def saturate(self, table: Table, clauses: Sequence[Clause]) -> bool:
        live = self._prepared(clauses, growing=table.name)
        try:
            return table.name not in self._by_rounds and (not live or self._backend.saturate(table, live))
        except Inexact:  # only a single round's clauses can tell whether that number is needed
            self._by_rounds.add(table.name)
            return False

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        live = self._prepared(clauses)
        return self._exactly(live, self._backend.select, live, limit) if live else []

    def count(self, clauses: Sequence[Clause]) -> int:
        live = self._prepared(clauses)
        return self._exactly(live, self._backend.count, live) if live else 0

    def round_of(self, table: str, row: Row) -> int:
        return 0 if table in self._unloaded else self._backend.round_of(table, row)

    def drop(self, table: str) -> None:
        self._sizes.pop(table, None)
        self._unloaded.pop(table, None)
        self._by_rounds.discard(table)
        if table in self._loaded:
            self._backend.drop(table)
            self._loaded.discard(table)

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @property
    def _backend(self) -> Backend:
        if not self._opened:
            module = import_module(f".{self._engine}", __package__)
            self._opened = getattr(module, _CLASSES[self._engine])(self._watch)
        return self._opened

    def _exactly(self, clauses: Sequence[Clause], operation: Callable[..., Result], *args: object) -> Result:
        """Runs an operation, which fails on a number that would be rounded only where its clauses need that number."""
        with suppress(Inexact):
            return operation(*args)
        self._watch.skips_inexact = True
        try:
            for clause in clauses:
                _raise_if_needed(clause.body, (), lambda query: self._backend.select([query], sys.maxsize))
            return operation(*args)
        finally:
            self._watch.skips_inexact = False

    def _prepared(self, clauses: Iterable[Clause], growing: str = "") -> list[Clause]:
        live = [
            replace(each, body=_with_existence_tests(body, each.head, growing))
            for each in clauses
            if (body := self._simplified(each.body)) is not None
        ]
        self._load(relations_read(live))
        return live

    def _load(self, tables: Iterable[str]) -> None:
        # The largest goes first, since it may decide which back end holds them all.
        for name in sorted(self._unloaded.keys() & tables, key=self.size, reverse=True):
            self._loaded.add(name)
            self._backend.create(*self._unloaded[name], ())
            del self._unloaded[name]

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
                kept.append(replace(literal, branches=tuple(_with_existence_tests(b, outputs) for b in branches)))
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
                for row in select(replace(within, head=(*reads, literal.term, *per))):
                    members[row[: len(reads)]][per, row] = row[len(reads)]
            for values in members.values():
                AGGREGATORS[literal.function].apply(list(values.values()))
