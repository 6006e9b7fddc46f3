"""The result of `adopt`."""

from dataclasses import dataclass

from ...repository import Edge
from ..edits import FileChange


@dataclass(frozen=True)
class AdoptedEdge:
    """An edge to declare. `origin` is "prose" or "log", and `place` the line or the entry that gives it.

    For one that is not declared, `reason` is a short code or the invariant's name, and `message` says why.
    """

    source: str
    type: str
    target: str
    origin: str
    place: str
    sentence: str = ""
    reason: str | None = None
    message: str | None = None

    @property
    def edge(self) -> Edge:
        return Edge(self.source, self.type, self.target)

    def __str__(self) -> str:
        return str(self.edge)


@dataclass(frozen=True)
class Adoption:
    """The edges to declare, and the changes that declare them.

    `refused` edges break an invariant or cannot be written. `skipped` ones wait to be chosen singly.
    """

    files: tuple[FileChange, ...]
    adopted: tuple[AdoptedEdge, ...]
    refused: tuple[AdoptedEdge, ...]
    skipped: tuple[AdoptedEdge, ...]
    written: bool = False
