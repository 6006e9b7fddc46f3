"""Names in layers from left to right, joined by labelled arrows. igraph chooses the layers, and the order in each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    import igraph

CYCLE_MARK = "↺"

# Cycles are broken at the fewest arrows only where there are so few in all, and at a plan's last.
_MAX_EXACT, _PLAN_WEIGHT = 40, 100

Pair = tuple[str, str]


class Box(NamedTuple):
    """A name in a drawing. One `part` may have several boxes, as where a cycle comes back to it.

    One that `is_stacked` stands above the labels of its arrows, and not beside them.
    """

    key: str
    text: str
    part: str = ""
    style: str = ""
    is_stacked: bool = False


class Stem(NamedTuple):
    """The line that the arrows of one source and one label share, until each turns off to its target."""

    source: str
    label: str
    style: str
    is_dashed: bool


@dataclass(frozen=True, eq=False)
class Arrow:
    """A line from one box to another on its right. With the head `◀` it points back, and with `─` nowhere."""

    source: str
    target: str
    label: str
    style: str = ""
    is_dashed: bool = False
    is_heavy: bool = False
    head: str = "▶"

    @property
    def stem(self) -> Stem:
        return Stem(self.source, self.label, self.style, self.is_dashed)


@dataclass(frozen=True)
class Drawing:
    """Each layer has its boxes from top to bottom, and among them the stems that only pass through it."""

    layers: Sequence[Sequence[Box | Stem]] = ()
    arrows: Sequence[Arrow] = ()

    @classmethod
    def layered(cls, boxes: Iterable[Box], arrows: Sequence[Arrow]) -> Self:
        """Any graph. An arrow that would close a cycle ends at a second, marked box of its target."""
        import igraph

        by_key, arrows = {box.key: box for box in boxes}, list(arrows)
        depth = defaultdict(
            int, depths([(a.source, a.target) for a in arrows], [_PLAN_WEIGHT**a.is_heavy for a in arrows])
        )
        for n, arrow in enumerate(arrows):
            if depth[arrow.target] <= depth[arrow.source]:
                box, key = by_key[arrow.target], f"{arrow.target}\0{depth[arrow.source]}"
                by_key[key], depth[key] = (
                    box._replace(key=key, text=f"{box.text} {CYCLE_MARK}"),
                    depth[arrow.source] + 1,
                )
                arrows[n] = replace(arrow, target=key)
        # A box with no arrow to it starts just before its first target, and not at the far left.
        fed = {arrow.target for arrow in arrows}
        for arrow in sorted(arrows, key=lambda arrow: -depth[arrow.target]):
            if arrow.source not in fed:
                depth[arrow.source] = depth[arrow.target] - 1

        # A stem passes a layer once, however many arrows it carries. igraph would make room for each.
        vertices: dict[tuple[int, Box | Stem], int] = {
            (depth[key], box): n for n, (key, box) in enumerate(by_key.items())
        }
        links: dict[tuple[int, int], None] = {}
        for arrow in arrows:
            start, end = depth[arrow.source], depth[arrow.target]
            way: list[Box | Stem] = [by_key[arrow.source], *[arrow.stem] * (end - start - 1), by_key[arrow.target]]
            numbers = [vertices.setdefault(each, len(vertices)) for each in enumerate(way, start)]
            links.update(dict.fromkeys(pairwise(numbers)))
        graph, slots = igraph.Graph(len(vertices), list(links), directed=True), list(vertices)
        layers = _ordered(graph, [layer for layer, _ in slots])
        return cls([[slots[vertex][1] for vertex in layer] for layer in layers], arrows)


def depths(pairs: Sequence[Pair], weights: Sequence[int] | None = None) -> dict[str, int]:
    """The layer of each end of the arrows: the longest way to it, without the lightest arrows that close cycles."""
    import igraph

    graph = igraph.Graph.TupleList(pairs, directed=True)
    graph.delete_edges(graph.feedback_arc_set(weights or None, "ip" if len(pairs) <= _MAX_EXACT else "eades"))
    places = graph.layout_sugiyama(maxiter=1)
    return {vertex["name"]: round(places[vertex.index][1]) for vertex in graph.vs}


def _ordered(graph: "igraph.Graph", depth: Sequence[int]) -> list[list[int]]:
    """The vertices of each layer from top to bottom. igraph's last sweep runs backwards, and leaves a tree tangled."""
    places, layers = graph.layout_sugiyama(depth), defaultdict(list)
    for vertex in sorted(range(len(depth)), key=lambda vertex: (depth[vertex], places[vertex][0])):
        layers[depth[vertex]].append(vertex)
    position: dict[int, int] = {}
    for layer in layers.values():
        keys = {
            v: sum(map(position.__getitem__, before)) / len(before) for v in layer if (before := graph.predecessors(v))
        }
        for vertex in (each for each in layer if each not in keys):  # it goes beside another that leads to its target
            beside = (keys[p] for after in graph.successors(vertex) for p in graph.predecessors(after) if p in keys)
            keys[vertex] = next(beside, len(depth) + places[vertex][0])
        layer.sort(key=lambda vertex: (keys[vertex], -graph.outdegree(vertex)))
        position.update((vertex, n) for n, vertex in enumerate(layer))
    return list(layers.values())
