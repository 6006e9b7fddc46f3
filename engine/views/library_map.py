"""The one view of the graph, which the app, `path`, the diagrams and the web page all show."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import chain
from pathlib import Path

from skilllog.dsl import plural

from ..check import Finding
from ..edits import ShownEdge
from ..repository import Part, Skill

MENTIONS, SHIPS = "mentions", "ships"

# What to call a kind of part when counting. All others are configs.
_NOUNS = {kind: kind for kind in ("skill", "agent", "command", "plugin", "rule")} | {
    "instructions": "instruction file",
    "bundled": "document",
}
_RUNNABLE = ("skill", "agent", "command")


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


_NO_GROUP = MapGroup("", "library", ())
_UNUSED_BY_TIER = ((EdgeBasis.FROM_PROSE, EdgeBasis.NAMED), (EdgeBasis.NAMED,), ())


@dataclass(frozen=True)
class LibraryMap:
    """Parts and their links, with the groups below `top`. It asks nothing of the library, so any thread may read it.

    `links` come surest first: stated, then read from prose, then mentions. The `symmetric` types have no direction.
    """

    nodes: Mapping[str, Part] = field(default_factory=dict)
    links: Sequence[MapEdge] = ()
    symmetric: Collection[str] = ()
    # From each plugin to what it ships. These say nothing of what belongs together, so they are no `links`.
    shipped: Sequence[MapEdge] = ()
    copies: Collection[str] = ()
    # The files that come with each part, as paths from its root.
    files: Mapping[str, Sequence[str]] = field(default_factory=dict)
    top: MapGroup = _NO_GROUP

    @cached_property
    def runnable(self) -> set[str]:
        """The originals that do work. Other parts only list these, which says nothing of what belongs together."""
        return {id_ for id_, node in self.nodes.items() if node.kind in _RUNNABLE and id_ not in self.copies}

    @cached_property
    def edges(self) -> list[MapEdge]:
        """The links that are shown. A mention gives way to a typed edge, and a reading to a stated one."""
        stated, typed, shown = set[tuple[str, str]](), set[tuple[str, str]](), []
        for edge in self.links:
            pair, back = (edge.source, edge.target), (edge.target, edge.source)
            if not edge.basis.is_in_text:
                stated |= {pair, back}
            elif pair in (typed if edge.basis is EdgeBasis.NAMED else stated):
                continue
            typed |= {pair, back} if edge.type in self.symmetric else {pair}
            shown.append(edge)
        return shown

    @cached_property
    def linked_pairs(self) -> set[tuple[str, str]]:
        """The pairs of original skills, agents and commands that a link joins, from source to target."""
        return {
            (e.source, e.target) for e in self.links if e.source != e.target and self.runnable >= {e.source, e.target}
        }

    def edges_at(self, part: str) -> Sequence[MapEdge]:
        """The edges to and from a part, surest first."""
        return self._edges_at.get(part, ())

    def edges_among(self, parts: Collection[str]) -> list[MapEdge]:
        inside = set(parts)
        return [edge for part in parts for edge in self.edges_at(part) if edge.source == part and edge.target in inside]

    def links_from(self, group: MapGroup, others: Iterable[MapGroup]) -> Counter[str]:
        """How many edges join a group to each of the others, by name. Copies and manifests have none."""
        group_of = {part: each.name for each in others if each is not group for part in each.members}
        own = filter(self.runnable.__contains__, group.members)
        ends = (other_end(edge, part) for part in own for edge in self.edges_at(part))
        return Counter(group_of[end] for end in ends if end in group_of and end in self.runnable)

    def groups_along(self, names: Sequence[str]) -> list[MapGroup]:
        """The top, and the groups that these names lead down through, as far as they are there."""
        groups = [self.top]
        for name in names:
            if not (inner := [each for each in groups[-1].groups if each.name == name]):
                break
            groups += inner
        return groups

    def name_of(self, part: str) -> str:
        """A copy goes by its id, so that it is not taken for its original."""
        return node.name if (node := self.nodes.get(part)) and part not in self.copies else part

    def size_of(self, parts: Iterable[str]) -> str:
        counts = Counter(_NOUNS.get(self.nodes[part].kind, "config") for part in parts)
        return ", ".join(plural(counts[noun], noun) for noun in (*_NOUNS.values(), "config") if counts[noun])

    @cached_property
    def in_degree(self) -> Counter[str]:
        """How many original skills, agents and commands need or name each part."""
        return Counter(
            target for source, target in {(e.source, e.target) for e in self.links} if source in self.runnable
        )

    def ranked(self, parts: Iterable[str]) -> list[str]:
        return sorted(parts, key=lambda part: (-self.in_degree[part], part))

    def hubs(self, parts: Iterable[str]) -> list[str]:
        """Those of the parts that several others link to, ranked."""
        return self.ranked(part for part in parts if self.in_degree[part] > 1 and part in self.runnable)

    def orphans(self, parts: Iterable[str]) -> list[str]:
        """The skills, agents and commands that have no edge to or from another."""
        linked = set(chain.from_iterable(self.linked_pairs))
        return [part for part in parts if part in self.runnable and part not in linked]

    def findings_by_part(self, findings: Iterable[Finding]) -> dict[str, list[Finding]]:
        """Each finding under one part: the one whose file it is in, or else the first that it is about."""
        owners: dict[tuple[Path, str | None], str] = {}
        for node in sorted(self.nodes.values(), key=lambda node: -node.line):
            owners.update(((node.root, file), node.id) for file in (*self.files.get(node.id, ()), node.file))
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
        for unused in _UNUSED_BY_TIER:
            if steps := self._shortest(start, goal, unused):
                return steps
        return []

    def _shortest(self, start: str, goal: str, unused: Collection[str]) -> list[MapEdge]:
        import igraph

        # A manifest that lists both ends says nothing of why they are linked.
        usable = self.runnable | {start, goal}
        # Of several edges between two parts, igraph would take any.
        surest: dict[frozenset[str], MapEdge] = {}
        for edge in self.edges:
            if edge.basis not in unused and usable >= {edge.source, edge.target}:
                surest.setdefault(frozenset((edge.source, edge.target)), edge)
        edges = list(surest.values())
        graph = igraph.Graph.TupleList([*((edge.source, edge.target) for edge in edges), (start, start), (goal, goal)])
        if graph.vs.find(goal).index not in graph.subcomponent(start):
            return []
        return [edges[number] for number in graph.get_shortest_path(start, goal, output="epath")]

    def without(self, hidden: Collection[str]) -> "LibraryMap":
        """The same groups, less the parts of these kinds and the edges of these types and bases."""
        if not hidden:
            return self
        nodes = {id_: node for id_, node in self.nodes.items() if node.kind not in hidden}
        gone = self.nodes.keys() - nodes.keys()
        links = [
            e for e in self.links if e.type not in hidden and e.basis not in hidden and not gone & {e.source, e.target}
        ]

        def thinned(group: MapGroup) -> MapGroup:
            groups = tuple(each for each in map(thinned, group.groups) if each.members)
            return replace(group, members=tuple(filter(nodes.__contains__, group.members)), groups=groups)

        return replace(self, nodes=nodes, links=links, top=thinned(self.top))

    @cached_property
    def _edges_at(self) -> dict[str, list[MapEdge]]:
        found = defaultdict(list)
        for edge in self.edges:
            for end in {edge.source, edge.target}:
                found[end].append(edge)
        return dict(found)


def short_names(parts: Mapping[str, Skill | Part]) -> dict[str, str]:
    """Each part's own name by its id, where no other has that name. An id may add a plugin and a folder to it."""
    counts = Counter(part.name for part in parts.values())
    return {id_: part.name for id_, part in parts.items() if counts[part.name] == 1}


def other_end(edge: ShownEdge, part: str) -> str:
    return edge.target if edge.source == part else edge.source
