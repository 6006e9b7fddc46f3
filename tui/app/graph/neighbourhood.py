"""Chooses what to draw around a skill: a tree on each side, cut so that a hub stays readable."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain

from skilllog.engine.views import CYCLE_MARK, MENTIONS, Arrow, Box, Drawing, EdgeBasis, LibraryMap, MapEdge, other_end
from skilllog.render import edge_arrow

from ..state import State

FOCUS = "focus"

_NEEDS = ("depends_on", "specializes")
_TYPES = (*_NEEDS, "composes_with", "similar_to", "conflicts_with", MENTIONS)
# What is read from prose is shown or hidden as a type is, though each such edge has a type of its own.
LINK_TYPES = (*_TYPES, EdgeBasis.FROM_PROSE)
# How many edges of one type are drawn at the focus, and how many further out. The first that fits is taken.
_CAPS = ((20, 5), (12, 4), (8, 3), (6, 2), (4, 2), (6, 1), (4, 1), (3, 1), (2, 1))
_LEFT, _RIGHT = -1, 1


class Neighbourhood:
    """The `drawing` around a skill, with the edge that leads to each box. A box that is no part stands for `+N more`.

    A box's key tells the way to it, so that it is the same in the next drawing. Those `opened` are drawn whole.
    """

    def __init__(self, state: State, graph: LibraryMap, focus: str, depth: int, opened: Collection[str], rows: int):
        self._state, self._graph, self._focus, self._depth = state, graph, focus, depth
        caps = next((caps for caps in _CAPS if self._grow(caps, ()) <= rows), _CAPS[-1])
        self._grow(caps, opened)
        self.drawing = Drawing([self._layers[n] for n in sorted(self._layers)], self._arrows)

    def _grow(self, caps: tuple[int, int], opened: Collection[str]) -> int:
        """Starts again with these caps, and gives the rows that the taller side takes."""
        self.edges: dict[str, MapEdge] = {}
        self._arrows: list[Arrow] = []
        focus = Box(FOCUS, self._state.short_name(self._focus), self._focus, "bold", is_stacked=True)
        self._layers = defaultdict(list, {0: [focus]})
        return max(self._grow_side(side, caps, opened) for side in (_LEFT, _RIGHT))

    def _grow_side(self, side: int, caps: tuple[int, int], opened: Collection[str]) -> int:
        """Breadth first. A skill's edges are drawn only once, so that a cycle ends where it closes."""
        waiting: list[tuple[Box, Collection[str], int]] = [(self._layers[0][0], _TYPES, 1)]
        seen, rows = {(self._focus, False), (self._focus, True)}, 1 + (side == _RIGHT)
        for box, types, level in waiting:
            children, cap = list[Box](), caps[level > 1]
            for type_ in types:
                is_mention, more = type_ == MENTIONS, f"{box.key}\0{side}{type_}"
                found = self._neighbours(box.part, side, type_)
                if is_mention and level > 1:
                    found = {skill: edge for skill, edge in found.items() if (skill, True) not in seen}
                shown = len(found) if more in opened or len(found) <= cap + 1 else cap
                for skill, edge in list(found.items())[:shown]:
                    children.append(self._add(box, f"{more}\0{skill}", side, edge))
                    # A peer's peer says little about the focus, and mentions of mentions soon crowd out the edges.
                    goes_on = (is_mention or type_ in _NEEDS) and level + is_mention < self._depth
                    if goes_on and (skill, is_mention) not in seen:
                        waiting.append((children[-1], (MENTIONS,) if is_mention else _NEEDS, level + 1))
                    seen.add((skill, is_mention))
                if rest := list(found.values())[shown:]:
                    children.append(Box(more, f"+{len(rest):,} more", style="italic"))
                    self._arrows.append(edge_arrow((box.key, more)[::side], rest[-1]))
            if children:
                self._layers[side * level] += children
                rows += len(children) - 1
        return rows

    def _neighbours(self, skill: str, side: int, type_: str) -> dict[str, MapEdge]:
        """What an edge leads to is on the right, and so is a peer. The edges of a cycle come first."""
        edges = [
            edge
            for edge in self._graph.edges_at(skill)
            if edge.type == type_
            and (side == _RIGHT if type_ in self._graph.symmetric else skill == (edge.target, edge.source)[side > 0])
        ]
        found: dict[str, MapEdge] = {}
        for edge in chain(filter(self._is_cyclic, edges), edges):
            found.setdefault(other_end(edge, skill), edge)
        return found

    def _add(self, parent: Box, key: str, side: int, edge: MapEdge) -> Box:
        skill, self.edges[key] = other_end(edge, parent.part), edge
        self._arrows.append(edge_arrow((parent.key, key)[::side], edge))
        name = self._state.short_name(skill)
        return Box(key, f"{name} {CYCLE_MARK}", skill, "red") if self._is_cyclic(edge) else Box(key, name, skill)

    def _is_cyclic(self, edge: MapEdge) -> bool:
        return edge.type in _NEEDS and (edge.source, edge.target) in self._state.snapshot.cyclic
