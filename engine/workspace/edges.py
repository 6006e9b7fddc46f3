"""The typed edges that the rules conclude, with where each comes from."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from skilllog.dsl import Location, Row

from ..skills import EDGE_TYPES
from ..store import SYMMETRIC_TYPES, Edge, origin_of
from .workspace import Workspace


@dataclass(frozen=True)
class ShownEdge:
    """`origin` is a file and line, a log entry, or "a rule"."""

    source: str
    type: str
    target: str
    origin: str


def edges_of(workspace: Workspace, skill_id: str) -> tuple[list[ShownEdge], list[ShownEdge]]:
    """The edges that hold, then the declared ones that the log has removed."""
    outward = _edges(workspace, skill_id, None)
    inward = {edge for edge in _edges(workspace, None, skill_id) if edge.type not in SYMMETRIC_TYPES}
    holding = [_shown(workspace, edge) for edge in sorted(outward | inward, key=_reading_order)]
    return holding, _overridden(workspace, skill_id)


def path_between(workspace: Workspace, source: str, target: str) -> list[ShownEdge]:
    import igraph

    by_ends = {(edge.source, edge.target): edge for edge in sorted(_edges(workspace, None, None), key=_reading_order)}
    graph = igraph.Graph.TupleList([(source, source), (target, target), *by_ends])
    if graph.vs.find(target).index not in graph.subcomponent(source):
        return []
    way = graph.vs[graph.get_shortest_path(source, target)]["name"]
    return [_shown(workspace, by_ends.get(ends) or by_ends[ends[::-1]]) for ends in pairwise(way)]


def _edges(workspace: Workspace, source: str | None, target: str | None) -> set[Edge]:
    conflicts = workspace.rows("conflicts_with", source, target)
    rows: Iterable[Row] = (
        *workspace.rows("positive_edge", source, None, target),
        *((a, "conflicts_with", b) for a, b in conflicts),
    )
    return {Edge(*map(str, row)) for row in rows}


def _reading_order(edge: Edge) -> tuple[int, Edge]:
    return EDGE_TYPES.index(edge.type) if edge.type in EDGE_TYPES else len(EDGE_TYPES), edge


def _shown(workspace: Workspace, edge: Edge) -> ShownEdge:
    stated = workspace.store.inputs["stated_edge"]
    origins: Iterable[Location | str | None] = (stated.origin(spelling) for spelling in sorted(edge.spellings))
    return ShownEdge(*edge, str(next(filter(None, origins), "a rule")))


def _overridden(workspace: Workspace, skill_id: str) -> list[ShownEdge]:
    graph, history = workspace.graph, workspace.store.history
    logged = {edge for entry in history.about(skill_id) for edge in history.edges_of(entry)}
    found = []
    for edge in sorted(graph.declared.keys() & {spelling for each in logged for spelling in each.spellings}):
        if not history.is_present(edge):
            declared = graph.location(graph.skills[edge.source], graph.declared[edge])
            removal = origin_of(next(history.observations(edge)).entry)
            found.append(ShownEdge(*edge, f"{declared}, overridden by {removal}"))
    return found
