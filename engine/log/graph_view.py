"""What replaying the log needs to know of the graph, which is itself built on the log."""

from collections.abc import Container, Sized
from typing import Protocol

from ..repository import Edge


class Merges(Protocol):
    @property
    def in_effect(self) -> Sized: ...

    def survivor(self, skill_id: str) -> str: ...


class GraphView(Protocol):
    @property
    def filed(self) -> Container[str]: ...

    @property
    def amended(self) -> Merges: ...

    def current_id(self, logged_id: str, path: str | None) -> str: ...

    def spellings(self, edge: Edge) -> set[Edge]: ...

    def declared_spellings(self, edge: Edge) -> list[Edge]: ...

    def is_declared_unmerged(self, edge: Edge) -> bool: ...
