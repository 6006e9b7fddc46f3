"""The back end for small libraries. It imports nothing, and a clause costs it far less than a SQL statement."""

from collections.abc import Collection, Mapping, Sequence
from heapq import nsmallest

from skilllog.dsl import Atom, Clause, Row

from ..clause_code import ClauseCode, Names, is_known
from ..limits import Watchdog
from .tables import RowTable, Table

# Writing and compiling a clause takes about as long as visiting this many rows.
_WORK_PER_CLAUSE = 200


class Memory:
    """Runs clauses as generated Python. An operation that is stopped, or is too much work, has changed no table."""

    def __init__(self, watch: Watchdog) -> None:
        self.watch = watch
        self.tables: dict[str, RowTable] = {}

    def results(self, clauses: Sequence[Clause]) -> set[Row]:
        self.watch.spend(_WORK_PER_CLAUSE * len(clauses))
        functions = (_OverTables(self.watch, self.tables).function((), each.body, each.head) for each in clauses)
        first, *others = (run(None, [()]) for run in functions)
        first.update(*others)
        return first

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> int:
        results = self.results(clauses) if clauses else set()
        results.update(rows)
        self.tables[table.name] = RowTable(table)
        return self.tables[table.name].merge(results, 0)

    def extend(self, table: Table, clauses: Sequence[Clause], round_: int) -> int:
        return self.tables[table.name].merge(self.results(clauses), round_)

    def select(self, clauses: Sequence[Clause], limit: int) -> list[Row]:
        return nsmallest(limit, self.results(clauses))

    def count(self, clauses: Sequence[Clause]) -> int:
        return len(self.results(clauses))

    def round_of(self, table: str, row: Row) -> int:
        return self.tables[table].round_of.get(row, 0)

    def drop(self, table: str) -> None:
        self.tables.pop(table, None)

    def close(self) -> None:
        self.tables.clear()


class _OverTables(ClauseCode):
    """Reads whole tables through their indexes, and joins the smaller ones first."""

    def __init__(self, watch: Watchdog, tables: Mapping[str, RowTable]) -> None:
        super().__init__(watch)
        self._tables = tables

    def _matches(self, atom: Atom, names: Names) -> str:
        table = self._tables[atom.relation]
        rows, has_other_rounds = table.within(atom.rounds)
        columns, key = self._key(atom, names)
        source = f"{self._value(rows.index(columns).get)}({key}, ())" if columns else self._value(rows.rows)
        if not (atom.rounds and has_other_rounds):
            return source
        row = self._variable()
        round_of = self._value(table.round_of.get)
        (first, last) = map(self._value, atom.rounds)
        return f"[{row} for {row} in meter({source}) if {first} <= {round_of}({row}, 0) <= {last}]"

    def _has_match(self, atom: Atom, names: Names) -> str:
        rows, has_other_rounds = self._tables[atom.relation].within(atom.rounds)
        columns, key = self._key(atom, names)
        if has_other_rounds or not columns:
            return self._matches(atom, names)
        if len(columns) == len(atom.args):
            return f"{self._row(atom.args, names)} in {self._value(rows.rows)}"
        return f"{key} in {self._value(rows.index(columns))}"

    def _key(self, atom: Atom, names: Names) -> tuple[tuple[int, ...], str]:
        known = {i: self._term(arg, names) for i, arg in enumerate(atom.args) if is_known(arg, names)}
        return tuple(known), f"({', '.join(known.values())})"

    def _size(self, atom: Atom) -> int:
        return len(self._tables[atom.relation].within(atom.rounds)[0])
