"""Edges by the skills that they touch."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal

from skilllog import SYMMETRIC_TYPES
from skilllog.engine.edits import ProseEdge, ShownEdge
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.views import MENTIONS, EdgeBasis, other_end

# What is read from prose is shown or hidden as a type is, though each such edge has a type of its own.
LINK_TYPES = (*EDGE_TYPES, MENTIONS, EdgeBasis.FROM_PROSE)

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
    def of_texts(cls, prose: Iterable[ProseEdge], mentions: Iterable[tuple[str, str]]) -> "Adjacency":
        """The edges that are read from prose, and every mention. Two skills that call each other peers have one."""
        read: dict[object, ShownEdge] = {}
        for edge in prose:
            ends = (edge.source, edge.target)
            read.setdefault((edge.type, frozenset(ends) if edge.type in SYMMETRIC_TYPES else ends), edge)
        named = (ShownEdge(source, MENTIONS, target, "in its text") for source, target in mentions)
        return cls((*read.values(), *named))

    def at(self, skill: str, direction: Direction) -> Sequence[ShownEdge]:
        return self._at[direction].get(skill, ())


class Links:
    """The typed edges and what the texts say, of the types that are shown."""

    def __init__(self, edges: Adjacency, texts: Adjacency, types: Collection[str]) -> None:
        self.cyclic, self.types = edges.cyclic, types
        self._adjacencies = (edges, texts)

    def at(self, skill: str, direction: Direction) -> list[ShownEdge]:
        """A typed edge stands in the place of its mention. One from prose gives way to an edge added since."""
        edges, texts = self._adjacencies
        read = self._read_around(skill)
        typed = (edge for edge in edges.at(skill, direction) if edge.type in self.types)
        ends = {other_end(edge, skill) for edge in (*read, *typed)}
        from_texts = (
            edge
            for edge in texts.at(skill, direction)
            if edge in read or (edge.type == MENTIONS and other_end(edge, skill) not in ends)
        )
        return [edge for edge in (*edges.at(skill, direction), *from_texts) if edge.type in self.types]

    def around(self, skill: str) -> Iterator[ShownEdge]:
        yield from self.at(skill, "out")
        yield from self.at(skill, "in")

    def path(self, start: str, goal: str) -> list[ShownEdge]:
        """As `LibraryMap.path`: the surest edge that joins the two, or else a shortest chain of the surest edges."""
        tiers = [
            Links(*self._adjacencies, set(self.types) - hidden)
            for hidden in ({EdgeBasis.FROM_PROSE, MENTIONS}, {MENTIONS}, set())
        ]
        direct = (edge for tier in tiers for edge in tier.around(start) if other_end(edge, start) == goal)
        if start != goal and (surest := next(direct, None)):
            return [surest]
        return next(filter(None, (tier._shortest(start, goal) for tier in tiers)), [])

    def _read_around(self, skill: str) -> set[ShownEdge]:
        """The edges read from prose that are drawn at a skill."""
        if EdgeBasis.FROM_PROSE not in self.types:
            return set()
        edges, texts = ((*each.at(skill, "in"), *each.at(skill, "out")) for each in self._adjacencies)
        joined = {other_end(edge, skill) for edge in edges}
        read = (edge for edge in texts if isinstance(edge, ProseEdge) and edge.type in self.types)
        return {edge for edge in read if other_end(edge, skill) not in joined}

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
