"""What a map is made of."""

from dataclasses import dataclass
from pathlib import Path

from ..workspace import ShownEdge

MENTIONS = "mentions"
EDGE_BASES = ("declared", "logged", "by a rule", "read from prose", "named in text")
DECLARED, LOGGED, BY_RULE, FROM_PROSE, NAMED = EDGE_BASES

# The parts that do work. The others list them, so what those name says nothing of what belongs together.
WORKING_KINDS = frozenset({"skill", "agent", "command"})


@dataclass(frozen=True)
class MapNode:
    """A skill or another part. `files` are those that come with it, as paths from its root."""

    id: str
    kind: str
    name: str
    description: str
    root: Path
    file: str
    line: int
    plugin: str | None
    is_copy: bool
    files: tuple[str, ...]

    @property
    def is_working(self) -> bool:
        """Whether it is an original skill, agent or command."""
        return self.kind in WORKING_KINDS and not self.is_copy


@dataclass(frozen=True)
class MapEdge(ShownEdge):
    """A typed edge, or a mention of a part. `basis` is one of `EDGE_BASES`, and `sentence` the words at `origin`."""

    basis: str
    sentence: str = ""


@dataclass(frozen=True)
class MapGroup:
    """Parts that belong together, on the `basis` of a plugin, a folder, their links or their names.

    `members` are all the parts in it. A large group is divided whole into `groups`, whose names differ.
    """

    name: str
    basis: str
    members: tuple[str, ...]
    groups: tuple["MapGroup", ...] = ()
