"""The typed edges that the rules conclude, with where each comes from."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from skilllog.dsl import Location

from ..facts import origin_of
from ..repository import EDGE_TYPES, Edge
from ..workspace.session import Session


@dataclass(frozen=True)
class ShownEdge:
    """An edge with where it comes from. `origin` is a file and line, a log entry, or "a rule"."""

    source: str
    type: str
    target: str
    origin: str


@dataclass(frozen=True)
class ProseEdge(ShownEdge):
    """An edge that is read from the source's own words, in the `sentence` at `origin`. Nothing is refused for one."""

    sentence: str
    confirmed: bool = False


def edges_of(session: Session, skill_id: str, other: str | None = None) -> tuple[list[ShownEdge], list[ShownEdge]]:
    """The edges that hold, then the declared ones that the log has removed. `other` keeps those of one pair."""
    outward = _edges(session, skill_id, other)
    inward = {edge for edge in _edges(session, other, skill_id) if edge.type not in session.graph.symmetric_types}
    holding = [_shown(session, edge) for edge in sorted(outward | inward, key=_reading_order)]
    return holding, _overridden(session, skill_id, other)


def holds(session: Session, edge: Edge) -> bool:
    return edge in _edges(session, edge.source, edge.target)


def all_edges(session: Session) -> list[ShownEdge]:
    """Every edge that holds. A symmetric one is given once."""
    edges = set(map(session.store.history.key_of, _edges(session, None, None)))
    return [_shown(session, edge) for edge in sorted(edges)]


def prose_edges(session: Session, source: str | None = None, relation: str = "prose_only_edge") -> list[ProseEdge]:
    """The edges that only prose gives, the strongest type first. Given a source, no other skill is read."""

    def rows(name: str) -> Collection[Any]:
        return session.rows(name, source) if source else session.all_rows(name)

    said = {
        tuple(edge): (f"{file}:{line:.0f}", sentence)
        for *edge, file, line, sentence in sorted(rows("prose_sentence"), reverse=True)
    }
    confirmed, skills = set(rows("confirmed_edge")), session.graph.skills
    return [
        ProseEdge(*edge, *said.get(edge, ("a rule", "")), edge in confirmed)
        for edge in sorted(starmap(Edge, rows(relation)), key=_reading_order)
        if edge.source in skills and edge.target in skills
    ]


def known_pairs(session: Session) -> set[tuple[str, str]]:
    """The pairs not to suggest: those with an edge, and those that the log has observations of, removals included."""
    history = session.store.history
    logged = (edge for edge in history.observed if any(history.observations(edge)))
    return {(edge.source, edge.target) for edge in (*_edges(session, None, None), *session.graph.edges(), *logged)}


def _edges(session: Session, source: str | None, target: str | None) -> set[Edge]:
    conflicts = {Edge(a, "conflicts_with", b) for a, b in session.rows("conflicts_with", source, target)}
    return conflicts.union(starmap(Edge, session.rows("positive_edge", source, None, target)))


def _reading_order(edge: Edge) -> tuple[int, Edge]:
    return EDGE_TYPES.index(edge.type) if edge.type in EDGE_TYPES else len(EDGE_TYPES), edge


def declared_at(session: Session, edge: Edge) -> Location:
    """Where a file declares an edge, from where the user stands."""
    file, line = session.graph.declaration_of(edge)
    return Location(session.project.shown(file), line)


def _shown(session: Session, edge: Edge) -> ShownEdge:
    stated = session.program.bundled("stated_edge")
    origins = (session.facts.origin(stated, spelling) for spelling in sorted(session.graph.spellings(edge)))
    return ShownEdge(*edge, str(next(filter(None, origins), "a rule")))


def _overridden(session: Session, skill_id: str, other: str | None) -> list[ShownEdge]:
    graph, history = session.graph, session.store.history
    logged = {edge for entry in history.about(skill_id, other) for edge in history.edges_of(entry)}
    found = []
    for edge in sorted(spelling for each in logged for spelling in graph.declared_spellings(each)):
        if not history.is_present(edge):
            removal = origin_of(next(history.observations(edge)).entry)
            found.append(ShownEdge(*edge, f"{declared_at(session, edge)}, overridden by {removal}"))
    return found
