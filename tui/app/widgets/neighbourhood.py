"""The graph around one part: a tree on each side, cut so that a hub stays readable."""

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import chain

from skilllog.engine import views
from skilllog.engine.views import CYCLE_MARK, MENTIONS, SHIPS, Arrow, Box, Drawing, LibraryMap, MapEdge, other_end
from skilllog.render import edge_arrow

from ..state import State
from .graph import GraphView

_FOCUS = "focus"
_NEEDS = ("depends_on", "specializes")
_TYPES = (*_NEEDS, "composes_with", "similar_to", "conflicts_with", MENTIONS)
# What is read from prose is shown or hidden as a type is, though each such edge has a type of its own.
LINK_TYPES = (*_TYPES, views.EdgeBasis.FROM_PROSE)
# How many edges of one type are drawn at the focus, and how many further out. The first that fits is taken.
_CAPS = ((20, 5), (12, 4), (8, 3), (6, 2), (4, 2), (6, 1), (4, 1), (3, 1), (2, 1))
_LEFT, _RIGHT = -1, 1
_MAX_DEPTH = 4
_ROOM_FOR_TWO_STEPS = 130


class Neighbourhood(GraphView):
    """Draws the `graph` around `centre`, with the neighbours that `is_drawn` lets through.

    A box's key tells the way to it, so that it is the same in the next drawing. One that is no part says `+N more`.
    """

    def __init__(self, state: State, is_drawn: Callable[[str], bool]) -> None:
        super().__init__(lay_out=views.Layout.squeezed)
        self.graph = LibraryMap()
        self.centre = ""
        self._state = state
        self._is_drawn = is_drawn
        self._chosen_depth: int | None = None
        self._opened: set[str] = set()
        self._edges: dict[str, MapEdge] = {}

    @property
    def depth(self) -> int:
        return self._chosen_depth or (2 if self.room >= _ROOM_FOR_TWO_STEPS else 1)

    @property
    def edge(self) -> MapEdge | None:
        """The edge that leads to the box at the cursor."""
        return self._edges.get(self.cursor)

    def edges_at(self, part: str) -> list[MapEdge]:
        return [edge for edge in self.graph.edges_at(part) if self._is_drawn(other_end(edge, part))]

    def is_cyclic(self, edge: MapEdge) -> bool:
        return edge.type in _NEEDS and (edge.source, edge.target) in self._state.snapshot.cyclic

    def draw_around(self, part: str) -> None:
        if part != self.centre:
            self.centre = part
            self.cursor = _FOCUS
            self._opened = set()
        self.on_resize()

    def deepen(self, steps: int) -> None:
        self._chosen_depth = max(1, min(self.depth + steps, _MAX_DEPTH))
        self.on_resize()

    def on_resize(self) -> None:
        self._grow(next((caps for caps in _CAPS if self._grow(caps, ()) <= self.size.height), _CAPS[-1]), self._opened)
        layers = [self._layers[number] for number in sorted(self._layers)]
        self.show(Drawing(layers if self.centre else (), self._arrows), _FOCUS)

    def action_follow(self) -> None:
        if (box := self.boxes.get(self.cursor)) and not box.part:
            self._opened.add(self.cursor)
            self.on_resize()
            self.move_to(next(key for key, each in self.boxes.items() if (each.layer, each.y) >= (box.layer, box.y)))
        else:
            super().action_follow()

    def _grow(self, caps: tuple[int, int], opened: Collection[str]) -> int:
        """Starts again with these caps, and gives the rows that the taller side takes."""
        focus = Box(_FOCUS, self._state.short_name(self.centre), self.centre, "bold", is_stacked=True)
        self._layers = defaultdict(list, {0: [focus]})
        self._arrows: list[Arrow] = []
        self._edges = {}
        return max(self._grow_side(side, caps, opened) for side in (_LEFT, _RIGHT))

    def _grow_side(self, side: int, caps: tuple[int, int], opened: Collection[str]) -> int:
        """Breadth first. A part's edges are drawn only once, so that a cycle ends where it closes."""
        waiting: list[tuple[Box, Collection[str], int]] = [(self._layers[0][0], (SHIPS, *_TYPES), 1)]
        seen, rows = {(self.centre, False), (self.centre, True)}, 1 + (side == _RIGHT)
        for box, types, level in waiting:
            children, cap = list[Box](), caps[level > 1]
            for type_ in types:
                is_mention, more = type_ == MENTIONS, f"{box.key}\0{side}{type_}"
                found = self._neighbours(box.part, side, type_)
                if is_mention and level > 1:
                    found = {part: edge for part, edge in found.items() if (part, True) not in seen}
                shown = len(found) if more in opened or len(found) <= cap + 1 else cap
                for part, edge in list(found.items())[:shown]:
                    children.append(self._add(box, f"{more}\0{part}", side, edge))
                    # A peer's peer says little about the focus, and mentions of mentions soon crowd out the edges.
                    goes_on = (is_mention or type_ in _NEEDS) and level + is_mention < self.depth
                    if goes_on and (part, is_mention) not in seen:
                        waiting.append((children[-1], (MENTIONS,) if is_mention else _NEEDS, level + 1))
                    seen.add((part, is_mention))
                if rest := list(found.values())[shown:]:
                    children.append(Box(more, f"+{len(rest):,} more", style="italic"))
                    self._arrows.append(edge_arrow((box.key, more)[::side], rest[-1]))
            if children:
                self._layers[side * level] += children
                rows += len(children) - 1
        return rows

    def _neighbours(self, part: str, side: int, type_: str) -> dict[str, MapEdge]:
        """What an edge leads to is on the right, and so is a peer. The edges of a cycle come first."""
        edges = [
            edge
            for edge in self.graph.edges_at(part)
            if edge.type == type_
            and (side == _RIGHT if type_ in self.graph.symmetric else part == (edge.target, edge.source)[side > 0])
            and self._is_drawn(other_end(edge, part))
        ]
        return {other_end(edge, part): edge for edge in chain(filter(self.is_cyclic, edges), edges)}

    def _add(self, parent: Box, key: str, side: int, edge: MapEdge) -> Box:
        part, self._edges[key] = other_end(edge, parent.part), edge
        self._arrows.append(edge_arrow((parent.key, key)[::side], edge))
        name = self._state.short_name(part)
        return Box(key, f"{name} {CYCLE_MARK}", part, "red") if self.is_cyclic(edge) else Box(key, name, part)
