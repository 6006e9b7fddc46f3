"""What the driver asks of a back end: to run non-recursive clauses over tables."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from skilllog.dsl import Atom, Best, Body, Clause, Relation, Row, Term, many_valued_in, variables_in

# A min or max column ignores smaller gains, so that values which only approach a limit still settle.
TOLERANCE = 1e-9


class Table(NamedTuple):
    name: str
    numeric: tuple[bool, ...]
    best: Best | None
    skills: frozenset[int] = frozenset()

    @classmethod
    def of(cls, relation: Relation, name: str | None = None) -> "Table":
        types = [column.type for column in relation.columns]
        skills = frozenset(i for i, type_ in enumerate(types) if type_ == "Skill")
        return cls(name or relation.id, tuple(type_ == "Number" for type_ in types), relation.best, skills)


class Backend(Protocol):
    """A table is a set of rows, each stamped with the round in which it appeared. Atoms name tables."""

    def create(self, table: Table, rows: Collection[Row], clauses: Sequence[Clause]) -> int:
        """Makes a table whose round 0 is the rows and the clauses' results, and counts them."""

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


def can_repeat(outputs: Iterable[Term], body: Body) -> bool:
    """Whether a result can come twice. It cannot where the outputs keep every column and piece that the body reads."""
    read = [arg for atom in body if isinstance(atom, Atom) for arg in atom.args]
    read += [each.target for each in many_valued_in(body)]
    return not set(outputs).issuperset(variables_in(read))
