"""The driver: computes the relations that a question needs, and keeps them until an input changes."""

import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from threading import RLock
from typing import NamedTuple

from skilllog import dsl
from skilllog.dsl import (
    Atom,
    Clause,
    Invariant,
    Location,
    Pattern,
    Program,
    Relation,
    Row,
    Span,
    Value,
    ValueRefused,
    Var,
    atoms_of,
    possible,
    relations_read,
    schedule,
    unify,
)

from .algorithms import IMPLEMENTATIONS, Network
from .backends.lazy import LazyBackend
from .backends.tables import Table
from .facts import Facts, escape_surrogates, with_surrogates
from .fixpoint import Definition, evaluate_stratum
from .limits import LimitExceeded, Limits, Stopped, Watchdog
from .narrowing import guarded, key_queries, narrowing_for, rename_tables, specialise

# How many rules down a constant or a guard is pushed.
_MAX_DEPTH = 8
# With more relations than this waiting for each other, Python's stack could run out.
_MAX_UNFINISHED = 100
# A guard pays where a relation is made from this many rows, and the guard has at most this share of them.
GUARDED_FROM, GUARD_SHARE = 10_000, 0.1


class Evaluator:
    """Evaluates a program bottom-up, a stratum at a time, on one of the back ends."""

    def __init__(self, program: Program, facts: Facts, engine: str = "auto", limits: Limits | None = None) -> None:
        self.program, self.facts = program, facts
        self.watch = Watchdog(limits or Limits())
        self._backend = LazyBackend(engine, self.watch)
        self._lock = RLock()
        self._height = {id_: height for height, stratum in enumerate(program.strata) for id_ in stratum}
        self._as_given: dict[Row, Row] = {}
        self._computed: set[str] = set()
        self._without_rounds: set[str] = set()
        self._unfinished: set[str] = set()
        self._narrowed: dict[Hashable, str] = {}
        self._is_asked = False
        self._serial = count(1)
        self._explosive = program.downstream(id_ for id_, each in program.relations.items() if each.can_explode)

    @contextmanager
    def question(self) -> Iterator[None]:
        """Spans one question. Tables narrowed to its constants last this long."""
        with self._lock:
            if self._is_asked:
                yield
                return
            self._is_asked = True
            self.watch.start_question()
            try:
                yield
            finally:
                narrowed = self._narrowed
                self._narrowed = {}
                self._is_asked = False
                for table in (*narrowed.values(), *self._unfinished):
                    self._backend.drop(table)
                self._unfinished.clear()

    def select(self, clauses: Sequence[Clause], limit: int | None = None, *, narrow: bool = True) -> list[Row]:
        """Distinct results in order: the first `limit`, or else all, where they are few enough to list."""
        if not clauses:
            return []
        most = self.watch.limits.rows
        with self.question():
            over_tables = self._over_tables(clauses, {}, _MAX_DEPTH if narrow else 0)
            with self._limited(clauses[0].span):
                rows = self._backend.select(over_tables, most + 1 if limit is None else min(limit, most + 1))
                if len(rows) > most:
                    raise Stopped(f"it has more than {most:,} rows, too many to list (--count counts them)")
        return rows

    def count(self, clauses: Sequence[Clause]) -> int:
        if not clauses:
            return 0
        with self.question():
            over_tables = self._over_tables(clauses, {})
            with self._limited(clauses[0].span):
                return self._backend.count(over_tables)

    def rows(self, relation: Relation, pattern: Pattern | None = None, limit: int | None = None) -> list[Row]:
        """The rows that equal the pattern wherever it is not None."""
        asked = [None if value is None else escape_surrogates(value) for value in pattern or [None] * relation.arity]
        args = tuple(Var(f"_{i}") if value is None else value for i, value in enumerate(asked))
        return self.select([Clause(args, (Atom(relation.id, args, relation.span),), relation.span)], limit)

    def round_of(self, relation: Relation, row: Row) -> int:
        with self.question():
            atom = Atom(relation.id, row, relation.span, rounds=(0, 0))
            table = self._table_for(atom, _MAX_DEPTH)
            with self._limited([relation]):
                return self._backend.round_of(table, row)

    def network(self, relation: Relation, row: Pattern = ()) -> Network:
        """The graph that an algorithm's relation is computed from: all of it, whichever row is asked about."""
        assert relation.algorithm
        return Network(self.rows(self.program.relations[relation.algorithm.graph]))

    def _stated_rows(self, relation: Relation, pattern: Pattern = ()) -> Collection[Row]:
        """The rows that no rule derives. Those that do not equal the pattern may be left out."""
        given: Collection[Row] = ()
        if relation.kind == "input":
            is_keyed = bool(pattern) and self.facts.is_keyed(relation)
            given = self.facts.matching(relation, pattern) if is_keyed else self.facts.rows(relation)
        if escaped := {row: tuple(map(escape_surrogates, row)) for row in with_surrogates(given)}:
            self._as_given.update({mended: row for row, mended in escaped.items()})
            given = [escaped.get(row, row) for row in given]
        return [*given, *relation.facts] if relation.facts else given

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        """Where a row was stated, if it was."""
        if row in relation.facts:
            return relation.facts[row].location
        return self.facts.origin(relation, self._as_given.get(row, row)) if relation.kind == "input" else None

    def forget(self, inputs: Iterable[str]) -> None:
        """Marks as stale all that was computed from these inputs, whose facts have changed."""
        with self._lock:
            self._computed -= self.program.downstream(inputs)

    def cancel(self) -> None:
        """From any thread: makes the question in progress raise Cancelled."""
        self.watch.cancel()

    def close(self) -> None:
        with self._lock:
            self._backend.close()

    def _over_tables(
        self, clauses: Iterable[Clause], own: Mapping[str, str], depth: int = _MAX_DEPTH, *, by_constants: bool = True
    ) -> list[Clause]:
        """Computes what the clauses read, and points their atoms at it. A clause that needs an empty table is left out.

        `own` has the table of each relation that is being computed. Others are narrowed, down to `depth` rules below.
        """
        live = []
        for clause in clauses:
            tables, needed = dict[Atom, str](), self._cheapest_first(clause)
            for atom in (*needed, *(atom for atom, around in atoms_of(clause.body) if around)):
                table = own.get(atom.relation) or self._table_in(clause, atom, own, depth)
                tables[atom] = table = table or self._table_for(atom, depth if by_constants else 0)
                if atom.relation not in own and self._backend.is_empty(table) and atom in needed:
                    break
            else:
                live.append(clause._replace(body=rename_tables(clause.body, tables)))
        return live

    def _cheapest_first(self, clause: Clause) -> list[Atom]:
        """The atoms that must match. Once one of them reads an empty table, the others need not be computed."""

        def cost(atom: Atom) -> tuple[bool, bool, bool, int]:
            # A keyed input comes last, since its parts are slow to read, and the other atoms say which are needed.
            id_ = atom.relation
            return self._is_keyed(atom), id_ not in self._computed, id_ in self._explosive, self._height[id_]

        return sorted((literal for literal in clause.body if isinstance(literal, Atom)), key=cost)

    def _table_for(self, atom: Atom, depth: int) -> str:
        relation, needs_rounds = self.program.relations[atom.relation], atom.rounds is not None
        stratum = self.program.stratum_of[relation.id]
        if self._is_keyed(atom) and not isinstance(named := atom.args[0], Var):
            return self._table_of_keys(relation, frozenset([named]))
        if relation.id in self._computed and not (needs_rounds and relation.id in self._without_rounds):
            return relation.id
        if depth and self._can_narrow(relation):
            pattern, clauses = narrowing_for(relation, atom, may_turn=not needs_rounds)
            if pattern:
                key = relation.id, pattern, needs_rounds
                return self._narrow(key, relation, pattern, specialise(clauses, pattern), needs_rounds, depth)
        if len(self._unfinished) > _MAX_UNFINISHED:
            sources = self.program.upstream(stratum) - self._computed - set(stratum)
            for source in (each for each in self.program.strata if each[0] in sources):
                self._compute(source, keep_rounds=False)
        self._compute(stratum, needs_rounds)
        return relation.id

    def _is_keyed(self, atom: Atom) -> bool:
        """Whether the atom reads an input a part at a time, such as a file, which its first argument names."""
        relation = self.program.relations[atom.relation]
        return relation.kind == "input" and bool(atom.args) and not relation.clauses and self.facts.is_keyed(relation)

    def keys_asked(self, clause: Clause, atom: Atom, unfinished: Collection[str]) -> frozenset[Value] | None:
        """The keys of an input that the rest of a clause allows, without the `unfinished` relations; None for all."""
        relation, keys = self.program.relations[atom.relation], set[Value]()
        queries = list(key_queries(clause, atom, unfinished, self._is_keyed))
        if not all(query.body for query in queries):
            return None
        for query in queries:
            listing: tuple[Atom, ...] = ()
            if atom.args[0] not in schedule(query.body).bound:
                listing = (Atom(self._key_listing(relation), query.head, atom.span),)
            usable = tuple(each for each in schedule(query.body + listing).order if each not in listing)
            if live := self._over_tables([query._replace(body=usable)], {}):
                with self._limited(clause.span):
                    rows = self._backend.select([live[0]._replace(body=live[0].body + listing)], sys.maxsize)
                keys.update(key for (key,) in rows)
        return frozenset(keys)

    def _key_listing(self, relation: Relation) -> str:
        if (name := f"{relation.id}#keys") not in self._narrowed:
            self._narrowed[name] = name
            keys = [(escape_surrogates(key),) for key in self.facts.keys(relation)]
            keys += [(row[0],) for row in relation.facts]
            self._backend.create(Table(name, Table.of(relation).numeric[:1], None), keys, ())
        return name

    def _table_of_keys(self, relation: Relation, keys: frozenset[Value]) -> str:
        if (relation.id, keys) not in self._narrowed:
            rows, most = list[Row](), self.watch.limits.rows
            for key in keys:
                rows += self._stated_rows(relation, (key, *[None] * (relation.arity - 1)))
                if len(rows) > most:
                    raise LimitExceeded(f"stopped {_name([relation])}: a rule reads more than {most:,} of its rows")
            self._narrowed[relation.id, keys] = name = f"{relation.id}#{next(self._serial)}"
            self._backend.create(Table.of(relation, name), rows, ())
        return self._narrowed[relation.id, keys]

    def _can_narrow(self, relation: Relation) -> bool:
        is_alone = len(self.program.stratum_of[relation.id]) == 1
        return is_alone and relation.id in self._explosive and not relation.algorithm

    def _table_in(self, clause: Clause, atom: Atom, unfinished: Collection[str], depth: int) -> str | None:
        """A table with only those rows for the atom that the rest of its clause can use, where that pays."""
        relation = self.program.relations[atom.relation]
        if self._is_keyed(atom) and isinstance(atom.args[0], Var):
            keys = self.keys_asked(clause, atom, unfinished)
            return None if keys is None else self._table_of_keys(relation, keys)
        if not (depth and (clauses := self._guarded_clauses(clause, atom))):
            return None
        return self._narrow((clause, atom), relation, (None,) * relation.arity, clauses, False, depth)

    def _guarded_clauses(self, clause: Clause, atom: Atom) -> list[Clause]:
        """The atom's relation under the smallest guard that the clause has computed, if that is small enough."""
        relation = self.program.relations[atom.relation]
        if relation.id in self._computed or atom.rounds or not self._can_narrow(relation):
            return []
        guards = [e for e in clause.body if isinstance(e, Atom) and e.relation in self._computed and not e.rounds]
        if not guards or not all(isinstance(arg, Var) for arg in atom.args):
            return []
        if (scale := self._scale(relation, _MAX_DEPTH)) < GUARDED_FROM:
            return []
        for guard in sorted(guards, key=lambda each: self._backend.size(each.relation)):
            if clauses := guarded(relation, atom, guard, next(self._serial)):
                return clauses if self._backend.size(guard.relation) <= GUARD_SHARE * scale else []
        return []

    def _scale(self, relation: Relation, depth: int) -> int:
        """How many rows it is made from, judged by the tables that it would compute first in any case."""
        if relation.id in self._computed or relation.id not in self._explosive:
            return self._backend.size(self._table_for(Atom(relation.id, (), relation.span), 0))
        leading = (atom for clause in relation.clauses for atom in self._cheapest_first(clause)[:1])
        firsts = {atom.relation for atom in leading if not self._is_keyed(atom)}  # a keyed input is never read whole
        sources = (self.program.relations[id_] for id_ in sorted(firsts - set(self.program.stratum_of[relation.id])))
        return max((self._scale(source, depth - 1) for source in sources), default=0) if depth else 0

    def _narrow(
        self, key: Hashable, relation: Relation, pattern: Pattern, clauses: list[Clause], keep_rounds: bool, depth: int
    ) -> str:
        if key not in self._narrowed:
            name = f"{relation.id}#{next(self._serial)}"
            special = self._over_tables(clauses, {relation.id: name}, depth - 1)
            rows = [row for row in self._stated_rows(relation, pattern) if unify(row, pattern) is not None]
            self._narrowed[key] = name
            with self._limited([relation]):
                evaluate_stratum(self._backend, [Definition(Table.of(relation, name), rows, special)], keep_rounds)
        return self._narrowed[key]

    def _compute(self, stratum: tuple[str, ...], keep_rounds: bool) -> None:
        relations = [self.program.relations[id_] for id_ in stratum]
        self._computed.difference_update(stratum)
        self._unfinished.update(stratum)
        definitions, own = [], {id_: id_ for id_ in stratum}
        for each in relations:
            # A whole relation is kept for later questions, and so is what it reads: no constant narrows that.
            rows = self._first_rows(each)
            clauses = self._over_tables(each.clauses, own, by_constants=False)
            definitions.append(Definition(Table.of(each), rows, clauses))
        with self._limited(relations):
            has_rounds = evaluate_stratum(self._backend, definitions, keep_rounds)
        self._unfinished.difference_update(stratum)
        self._without_rounds.difference_update(stratum)
        self._without_rounds.update(() if has_rounds else stratum)
        self._computed.update(stratum)

    def _first_rows(self, relation: Relation) -> Collection[Row]:
        if not relation.algorithm:
            return self._stated_rows(relation)
        network, rows = self.network(relation), list(relation.facts)
        with self._limited([relation]):
            for row in IMPLEMENTATIONS[relation.algorithm.name].rows(network) if network.edges else ():
                self.watch.check()
                rows.append(row)
        return rows

    @contextmanager
    def _limited(self, subject: Span | Sequence[Relation]) -> Iterator[None]:
        try:
            with self.watch.timing():
                yield
        except (Stopped, ValueRefused) as reason:
            name = _describe(subject) if isinstance(subject, Span) else _name(subject)
            raise LimitExceeded(f"stopped {name}: {reason}") from None


def _name(relations: Sequence[Relation]) -> str:
    """Names a stratum by the rules that are most likely to have run away."""
    own = {relation.id for relation in relations}
    places = []
    for relation in relations:
        recursive = [clause for clause in relation.clauses if own & relations_read([clause])]
        widest = sorted(recursive or relation.clauses, key=lambda clause: -len(clause.body))
        places.append(f"`{relation.name}` ({(widest[0] if widest else relation).span.location})")
    return " and ".join(places)


def _describe(span: Span) -> str:
    text = dsl.one_line(span.text)
    return f"`{text if len(text) <= 60 else text[:59] + '…'}` ({span.location})"


class Violation(NamedTuple):
    invariant: Invariant
    args: Row
    message: str
    help: str
    file: str | None
    line: int | None


def violations_of(evaluator: Evaluator, invariant: Invariant, *, each_place: bool = False) -> Iterator[Violation]:
    rows = evaluator.select(possible(invariant.details.rules), narrow=False)
    return from_details(invariant, rows, each_place=each_place)


def from_details(invariant: Invariant, rows: Iterable[Row], *, each_place: bool = False) -> Iterator[Violation]:
    """One violation for each distinct set of arguments, or for each place of each, worded from its first row."""
    arity, seen = invariant.relation.arity, set()
    for row in rows:
        if (key := row[: arity + invariant.place_size if each_place else arity]) not in seen:
            seen.add(key)
            place = row[arity : arity + invariant.place_size]
            file, line = str(place[0]) if place else None, int(place[1]) if len(place) > 1 else None
            message, advice = invariant.fill(invariant.message, row), invariant.fill(invariant.help, row)
            yield Violation(invariant, row[:arity], message, advice, file, line)
