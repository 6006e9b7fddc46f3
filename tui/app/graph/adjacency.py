"""Edges by the skills that they touch."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal

from skilllog import EDGE_TYPES, SYMMETRIC_TYPES, ShownEdge

MENTIONS = "mentions"
LINK_TYPES = (*EDGE_TYPES, MENTIONS)

Direction = Literal["in", "out"]


class Adjacency:
    """Adjacency lists of edges. A symmetric edge leads out of both its ends."""

    def __init__(self, edges: Iterable[ShownEdge] = (), cyclic: Iterable[tuple[str, str]] = ()) -> None:
        self.cyclic = frozenset(cyclic)
        self._at: dict[Direction, dict[str, list[ShownEdge]]] = {"in": defaultdict(list), "out": defaultdict(list)}
        for edge in edges:
            self._at["out"][edge.source].append(edge)
            if edge.type not in SYMMETRIC_TYPES:
                self._at["in"][edge.target].append(edge)
            elif edge.source != edge.target:
                self._at["out"][edge.target].append(edge)

    @classmethod
    def of_mentions(cls, pairs: Iterable[tuple[str, str]]) -> "Adjacency":
        return cls(ShownEdge(source, MENTIONS, target, f"the text of {source}") for source, target in pairs)

    def at(self, skill: str, direction: Direction) -> Sequence[ShownEdge]:
        return self._at[direction].get(skill, ())


class Links:
    """The typed edges and the mentions, of the types that are shown."""

    def __init__(self, edges: Adjacency, mentions: Adjacency, types: Collection[str]) -> None:
        self.cyclic, self.types = edges.cyclic, types
        self._adjacencies = (edges, mentions)

    def at(self, skill: str, direction: Direction) -> list[ShownEdge]:
        return [edge for each in self._adjacencies for edge in each.at(skill, direction) if edge.type in self.types]

    def around(self, skill: str) -> Iterator[ShownEdge]:
        yield from self.at(skill, "out")
        yield from self.at(skill, "in")

    def path(self, start: str, goal: str) -> list[ShownEdge]:
        """A shortest chain, followed in either direction. It goes by mentions only where typed edges do not reach."""
        typed = Links(*self._adjacencies, set(self.types) - {MENTIONS})
        return typed._shortest(start, goal) or self._shortest(start, goal)

    def _shortest(self, start: str, goal: str) -> list[ShownEdge]:
        came_by: dict[str, ShownEdge | None] = {start: None}
        waiting = deque([start])
        while waiting and goal not in came_by:
            skill = waiting.popleft()
            for edge in self.around(skill):
                if (other := other_end(edge, skill)) not in came_by:
                    came_by[other] = edge
                    waiting.append(other)
        chain, skill = [], goal
        while step := came_by.get(skill):
            chain.append(step)
            skill = other_end(step, skill)
        return chain[::-1]


def other_end(edge: ShownEdge, skill: str) -> str:
    return edge.target if edge.source == skill else edge.source
