"""Where a program's inputs come from."""

from collections.abc import Collection
from typing import Protocol

from skilllog.dsl import Location, Relation, Row


class Facts(Protocol):
    def rows(self, relation: Relation) -> Collection[Row]:
        """Called only for an input that a question needs."""

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        """Where a row was stated, in words if that is no file; None if it is not one of these rows."""


class NoFacts:
    def rows(self, relation: Relation) -> Collection[Row]:
        return ()

    def origin(self, relation: Relation, row: Row) -> None:
        return None
