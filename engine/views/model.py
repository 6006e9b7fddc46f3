"""What a map is made of."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from ..edits import ShownEdge
from ..repository import Part, Skill

MENTIONS, SHIPS = "mentions", "ships"


class EdgeBasis(StrEnum):
    """How an edge is known. A mention is `NAMED`, and no typed edge is."""

    DECLARED = "declared"
    LOGGED = "logged"
    BY_RULE = "by a rule"
    FROM_PROSE = "read from prose"
    NAMED = "named in text"

    @property
    def is_in_text(self) -> bool:
        return self in (EdgeBasis.FROM_PROSE, EdgeBasis.NAMED)


@dataclass(frozen=True)
class MapEdge(ShownEdge):
    """A typed edge, or a mention of a part. `sentence` is the words at `origin`."""

    basis: EdgeBasis
    sentence: str = ""

    @property
    def is_from_prose(self) -> bool:
        return self.basis is EdgeBasis.FROM_PROSE


@dataclass(frozen=True)
class MapGroup:
    """Parts that belong together. `grouped_by` says what they share, such as a plugin, a folder or a community.

    `members` are all the parts in it. A large group is divided whole into `groups`, whose names differ.
    """

    name: str
    grouped_by: str
    members: tuple[str, ...]
    groups: tuple["MapGroup", ...] = ()


def short_names(parts: Mapping[str, Skill | Part]) -> dict[str, str]:
    """Each part's own name by its id, where no other has that name. An id may add a plugin and a folder to it."""
    counts = Counter(part.name for part in parts.values())
    return {id_: part.name for id_, part in parts.items() if counts[part.name] == 1}


def other_end(edge: ShownEdge, part: str) -> str:
    return edge.target if edge.source == part else edge.source
