"""igraph's algorithms as relations. Each can also name the edges that justify one of its rows."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from skilllog.dsl import Row, Value, as_text, strong_components

from .spread import spread, spread_path

# A shortest cycle for every edge of a component takes edges x edges steps; past this a cycle is only sketched.
_MAX_TRACED_COMPONENT = 5_000
_MAX_CYCLE_SHOWN = 12


class Network:
    """A graph over rows. Nodes are numbered in order, so a component's leader is its least member on any back end."""

    def __init__(self, edges: Iterable[Row]) -> None:
        self.edges = sorted(edges)

    @cached_property
    def nodes(self) -> list[Value]:
        return sorted({node for edge in self.edges for node in edge})

    @cached_property
    def number(self) -> dict[Value, int]:
        return {node: position for position, node in enumerate(self.nodes)}

    @cached_property
    def graph(self) -> Any:
        import igraph

        arcs = [(self.number[source], self.number[target]) for source, target in self.edges]
        return igraph.Graph(len(self.nodes), arcs, directed=True)

    def path(self, start: Value, end: Value, mode: str = "out") -> list[Value]:
        return [
            self.nodes[step] for step in self.graph.get_shortest_path(self.number[start], self.number[end], mode=mode)
        ]

    def leaders(self, mode: str) -> dict[Value, Value]:
        first: dict[int, Value] = {}
        groups = self.graph.connected_components(mode).membership
        return {node: first.setdefault(group, node) for node, group in zip(self.nodes, groups, strict=True)}

    def has_edge(self, source: Value, target: Value) -> bool:
        return bool(self.graph.are_adjacent(self.number[source], self.number[target]))


def _cycles(network: Network) -> Iterator[Row]:
    # Nearly every check finds no cycle, and is spared the import of igraph.
    successors: dict[Value, list[Value]] = {node: [] for node in network.nodes}
    for source, target in network.edges:
        successors[source].append(target)
    leader = {node: members[0] for members in strong_components(successors) for node in members}
    components: dict[Value, list[Row]] = {}
    for source, target in network.edges:
        if leader[source] == leader[target]:
            components.setdefault(leader[source], []).append((source, target))
    for edges in components.values():
        component = Network(edges)
        for source, target in edges:
            back = component.path(target, source) if len(edges) <= _MAX_TRACED_COMPONENT else [target, "…", source]
            if len(back) > _MAX_CYCLE_SHOWN:
                back[_MAX_CYCLE_SHOWN - 2 : -2] = ["…"]
            yield source, target, " -> ".join(map(as_text, [source, *back]))


def _layers(network: Network) -> dict[Value, float]:
    leader = network.leaders("strong")
    between = Network({(leader[a], leader[b]) for a, b in network.edges if leader[a] != leader[b]})
    height = [0.0] * len(between.nodes)
    for node in between.graph.topological_sorting(mode="in"):
        height[node] = max((height[below] + 1 for below in between.graph.successors(node)), default=0.0)
    return {node: height[between.number[top]] if top in between.number else 0.0 for node, top in leader.items()}


def _pagerank(network: Network) -> Iterator[Row]:
    # The last digits vary with the order in which threads add.
    return ((node, round(score, 10)) for node, score in zip(network.nodes, network.graph.pagerank(), strict=True))


def _edge_at(network: Network, node: Value) -> list[Row]:
    return [next(edge for edge in network.edges if node in edge)]


def _round_trip_edges(network: Network, row: Row) -> list[Row]:
    node, leader = row
    return [*pairwise(network.path(node, leader)), *pairwise(network.path(leader, node))] or _edge_at(network, node)


def _undirected_path_edges(network: Network, row: Row) -> list[Row]:
    steps = pairwise(network.path(row[0], row[1], "all"))
    return [(a, b) if network.has_edge(a, b) else (b, a) for a, b in steps] or _edge_at(network, row[0])


def _longest_path_edges(network: Network, row: Row) -> list[Row]:
    height, leader = _layers(network), network.leaders("strong")
    down = {leader[a]: (a, b) for a, b in network.edges if height[b] == height[a] - 1}
    way, node = [], row[0]
    while leader[node] in down:
        exit_, below = down[leader[node]]
        way += [*pairwise(network.path(node, exit_)), (exit_, below)]
        node = below
    return list(way) or _edge_at(network, node)


class Algorithm(NamedTuple):
    rows: Callable[[Network], Iterable[Row]]
    evidence: Callable[[Network, Row], list[Row]]


IMPLEMENTATIONS = {
    "strong_components": Algorithm(lambda network: network.leaders("strong").items(), _round_trip_edges),
    "weak_components": Algorithm(lambda network: network.leaders("weak").items(), _undirected_path_edges),
    "cycles": Algorithm(_cycles, lambda network, row: list(pairwise([row[0], *network.path(row[1], row[0])]))),
    "layers": Algorithm(lambda network: _layers(network).items(), _longest_path_edges),
    "pagerank": Algorithm(
        _pagerank,
        lambda network, row: [edge for edge in network.edges if edge[1] == row[0]] or _edge_at(network, row[0]),
    ),
    "spread": Algorithm(lambda network: spread(network.edges), lambda network, row: spread_path(network.edges, row)),
}
