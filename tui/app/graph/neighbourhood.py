"""Chooses what to draw around a skill: a tree on each side, cut so that a hub stays readable."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from skilllog import SYMMETRIC_TYPES
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.views import MENTIONS, EdgeBasis, LibraryMap, MapEdge, other_end

# How many edges of one type are drawn at the focus, and how many further out. The first that fits is taken.
_CAPS = ((20, 5), (12, 4), (8, 3), (6, 2), (4, 2), (6, 1), (4, 1), (3, 1), (2, 1))


# What is read from prose is shown or hidden as a type is, though each such edge has a type of its own.
LINK_TYPES = (*EDGE_TYPES, MENTIONS, EdgeBasis.FROM_PROSE)

Direction = Literal["in", "out"]


class Links(NamedTuple):
    """The edges to draw from, and the ends of those that lie on a cycle."""

    graph: LibraryMap
    cyclic: Collection[tuple[str, str]]

    def at(self, skill: str, direction: Direction) -> list[MapEdge]:
        """The edges on one side of a skill. A peer's leads out of both its ends, and is given once."""
        found: dict[tuple[str, str], MapEdge] = {}
        for edge in self.graph.edges_at(skill):
            is_peer = edge.type in SYMMETRIC_TYPES
            if (is_peer or edge.source == skill) if direction == "out" else (not is_peer and edge.target == skill):
                found.setdefault((edge.type, other_end(edge, skill)), edge)
        return list(found.values())


class Side(NamedTuple):
    title: str
    direction: Direction
    types: tuple[str, ...]


class Group(NamedTuple):
    """The edges of one type on one side of a skill."""

    skill: str
    direction: Direction
    type: str


_BANDS = (
    (Side("NEEDED BY", "in", ("depends_on", "specializes")), Side("NEEDS", "out", ("depends_on", "specializes"))),
    (Side("PEERS", "out", ("composes_with", "similar_to")), Side("CONFLICTS", "out", ("conflicts_with",))),
    (Side("MENTIONED BY", "in", (MENTIONS,)), Side("MENTIONS", "out", (MENTIONS,))),
)


@dataclass
class Branch:
    """A neighbour or, with no `edge`, the `more` neighbours of a group that are left out."""

    group: Group
    edge: MapEdge | None = None
    skill: str = ""
    more: int = 0
    is_cyclic: bool = False
    branches: list["Branch"] = field(default_factory=list)


class Tree(NamedTuple):
    title: str
    branches: list[Branch]


Band = tuple[Tree, Tree]


def neighbourhood(links: Links, focus: str, depth: int, opened: Collection[Group], rows: int) -> list[Band]:
    """The bands around a skill: needs, peers and conflicts, then mentions. An `opened` group is drawn whole."""

    def bands(caps: tuple[int, int], whole: Collection[Group]) -> list[Band]:
        return [
            (_tree(links, focus, a, depth, caps, whole), _tree(links, focus, b, depth, caps, whole)) for a, b in _BANDS
        ]

    fitting = next((caps for caps in _CAPS if _height(bands(caps, ())) <= rows), _CAPS[-1])
    return bands(fitting, opened)


def rows_of(branches: list[Branch]) -> int:
    return sum(rows_of(branch.branches) or 1 for branch in branches)


def _height(bands: list[Band]) -> int:
    first, *others = (max(rows_of(tree.branches) for tree in band) for band in bands)
    return first + sum(rows + 1 for rows in others if rows)


def _tree(links: Links, focus: str, side: Side, depth: int, caps: tuple[int, int], whole: Collection[Group]) -> Tree:
    """Builds one side, breadth first. A skill's edges are drawn only once, so that a cycle ends where it closes."""
    # A peer's peer says little about the focus, and mentions of mentions soon crowd out the edges.
    if side.types[0] in SYMMETRIC_TYPES:
        depth = 1
    elif MENTIONS in side.types:
        depth -= 1
    tree, seen = Tree(side.title, []), {focus}
    waiting = deque([(focus, tree.branches, 1)])
    while waiting:
        skill, branches, level = waiting.popleft()
        edges = links.at(skill, side.direction)
        for type_ in side.types:
            group, cap = Group(skill, side.direction, type_), caps[0] if level == 1 else caps[1]
            found = [edge for edge in edges if edge.type == type_]
            if type_ == MENTIONS and level > 1:
                found = [edge for edge in found if other_end(edge, skill) not in seen]
            found.sort(key=lambda edge: (edge.source, edge.target) not in links.cyclic)
            shown = found if group in whole or len(found) <= cap + 1 else found[:cap]
            for edge in shown:
                is_cyclic = type_ in _BANDS[0][0].types and (edge.source, edge.target) in links.cyclic
                branches.append(branch := Branch(group, edge, other_end(edge, skill), is_cyclic=is_cyclic))
                if level < depth and branch.skill not in seen:
                    waiting.append((branch.skill, branch.branches, level + 1))
                seen.add(branch.skill)
            if len(shown) < len(found):
                branches.append(Branch(group, more=len(found) - len(shown)))
    return tree
