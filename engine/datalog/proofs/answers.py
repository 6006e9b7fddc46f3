"""What proofs ask of whoever evaluates the rules."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from skilllog.dsl import Clause, Location, Pattern, Program, Relation, Row

from ..algorithms import Network


class Answers(Protocol):
    @property
    def program(self) -> Program: ...

    @property
    def stratum_of(self) -> Mapping[str, tuple[str, ...]]: ...

    def question(self) -> AbstractContextManager[None]:
        """Spans one proof. The other methods are called inside it."""

    def select(self, clauses: Sequence[Clause], limit: int | None = None) -> list[Row]:
        """The first distinct results, in order. An atom's `rounds`, where it has them, start at 0."""

    def rows(self, relation: Relation, pattern: Pattern | None = None, limit: int | None = None) -> list[Row]:
        """The first rows, in order, that equal the pattern wherever it is not None."""

    def round_of(self, relation: Relation, row: Row) -> int:
        """For a row of a recursive relation: later than the rows that one derivation of it rests on."""

    def network(self, relation: Relation, row: Pattern) -> Network:
        """At least as much of an algorithm's graph as decides this row."""

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        """Where a row was stated, in a rule file or an input; None if it was not."""
