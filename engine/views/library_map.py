"""A map, and the questions that browsing it raises."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..check import Finding
from .model import EdgeBasis, InDegree, MapEdge, MapGroup, MapNode, other_end

_NEEDS = ("depends_on", "specializes")
_NEED_WEIGHT = 4
_UNUSED_BY_TIER = ((EdgeBasis.FROM_PROSE, EdgeBasis.NAMED), (EdgeBasis.NAMED,), ())


@dataclass(frozen=True)
class LibraryMap:
    """Every part and edge, with the groups below `top`. It asks nothing of the library, so any thread may read it."""

    nodes: Mapping[str, MapNode]
    edges: Sequence[MapEdge]
    top: MapGroup

    def edges_at(self, part: str) -> Sequence[MapEdge]:
        """The edges to and from a part, surest first: stated, then read from prose, then mentions."""
        return self._edges_at.get(part, ())

    def edges_among(self, parts: Collection[str]) -> list[MapEdge]:
        inside = set(parts)
        return [edge for part in parts for edge in self.edges_at(part) if edge.source == part and edge.target in inside]

    def links_between(self, groups: Sequence[MapGroup]) -> Counter[tuple[int, int]]:
        """How many edges lead from one group to another, by their positions. Copies and manifests have none."""
        placed = ((part, n) for n, group in enumerate(groups) for part in group.members)
        position = {part: n for part, n in placed if self.nodes[part].is_runnable_original}
        ends = ((position[edge.source], position[edge.target]) for edge in self.edges_among(position))
        return Counter((source, target) for source, target in ends if source != target)

    def in_degree(self, part: str) -> InDegree:
        return self._in_degrees.get(part, InDegree())

    def ranked(self, parts: Iterable[str]) -> list[str]:
        """The parts that most others lead to come first. A need counts as several mentions."""

        def weight(part: str) -> int:
            degree = self.in_degree(part)
            return _NEED_WEIGHT * degree.needed_by + degree.named_by

        return sorted(parts, key=lambda part: (-weight(part), part))

    def hubs(self, parts: Iterable[str]) -> list[str]:
        """Those of the parts that one needs or several name, ranked."""
        degrees = {part: self.in_degree(part) for part in parts if self.nodes[part].is_runnable_original}
        return self.ranked(part for part, degree in degrees.items() if degree.needed_by or degree.named_by > 1)

    def orphans(self, parts: Iterable[str]) -> list[str]:
        """The skills, agents and commands that have no edge to or from another."""
        return [part for part in parts if self.nodes[part].is_runnable_original and part not in self._linked]

    def findings_by_part(self, findings: Iterable[Finding]) -> dict[str, list[Finding]]:
        """Each finding under one part: the one whose file it is in, or else the first that it is about."""
        owners: dict[tuple[Path, str | None], str] = {}
        for node in sorted(self.nodes.values(), key=lambda node: -node.line):
            owners.update(((node.root, file), node.id) for file in (*node.files, node.file))
        found = defaultdict(list)
        for finding in findings:
            named = (owners.get((finding.root, finding.path)), *finding.skills)
            if part := next((each for each in named if each in self.nodes), None):
                found[part].append(finding)
        return dict(found)

    def path(self, start: str, goal: str) -> list[MapEdge]:
        """The surest edge that joins the two, be it only a mention. Failing that, a shortest chain.

        Edges are followed in either direction. In a chain, prose and then mentions serve where others do not reach.
        """
        if start != goal and (direct := [edge for edge in self.edges_at(start) if other_end(edge, start) == goal]):
            return direct[:1]
        tiers = (self._shortest(start, goal, unused) for unused in _UNUSED_BY_TIER)
        return next(filter(None, tiers), [])

    def without(self, hidden: Collection[str]) -> "LibraryMap":
        """The same groups, less the parts of these kinds and the edges of these types and bases."""
        nodes = {id_: node for id_, node in self.nodes.items() if node.kind not in hidden}
        edges = (edge for edge in self.edges if edge.type not in hidden and edge.basis not in hidden)

        def thinned(group: MapGroup) -> MapGroup:
            groups = tuple(each for each in map(thinned, group.groups) if each.members)
            return replace(group, members=tuple(filter(nodes.__contains__, group.members)), groups=groups)

        return LibraryMap(nodes, [e for e in edges if e.source in nodes and e.target in nodes], thinned(self.top))

    def _shortest(self, start: str, goal: str, unused: Collection[str]) -> list[MapEdge]:
        came_by: dict[str, MapEdge | None] = {start: None}
        waiting = deque([start])
        while waiting and goal not in came_by:
            part = waiting.popleft()
            for edge in self.edges_at(part):
                if edge.basis not in unused and (other := other_end(edge, part)) not in came_by:
                    came_by[other] = edge
                    # A manifest that lists both ends says nothing of why they are linked.
                    if self.nodes[other].is_runnable_original:
                        waiting.append(other)
        chain, part = [], goal
        while step := came_by.get(part):
            chain.append(step)
            part = other_end(step, part)
        return chain[::-1]

    @cached_property
    def _edges_at(self) -> dict[str, list[MapEdge]]:
        found = defaultdict(list)
        for edge in self.edges:
            for end in {edge.source, edge.target}:
                found[end].append(edge)
        return dict(found)

    @cached_property
    def _in_degrees(self) -> dict[str, InDegree]:
        edges = [edge for edge in self.edges if self.nodes[edge.source].is_runnable_original]
        needed = Counter(target for _, target in {(edge.source, edge.target) for edge in edges if edge.type in _NEEDS})
        named = Counter(target for _, target in {(edge.source, edge.target) for edge in edges})
        return {part: InDegree(needed[part], count) for part, count in named.items()}

    @cached_property
    def _linked(self) -> set[str]:
        return {end for pair in linked_pairs(self.nodes, self.edges) for end in pair}


def linked_pairs(nodes: Mapping[str, MapNode], edges: Iterable[MapEdge]) -> set[tuple[str, str]]:
    """The pairs of original skills, agents and commands that an edge joins, from source to target."""
    pairs = ((edge.source, edge.target) for edge in edges)
    return {(a, b) for a, b in pairs if a != b and nodes[a].is_runnable_original and nodes[b].is_runnable_original}
