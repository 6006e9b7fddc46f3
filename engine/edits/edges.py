"""The typed edges that the rules conclude, with where each comes from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from skilllog.dsl import Location, Row, as_literal

from ..datalog import Answers
from ..facts import origin_of
from ..log import LogEntry
from ..repository import EDGE_TYPES, Edge
from ..workspace.session import Session
from .entries import Evidence, edge_edit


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


def edit_entry(session: Session, action: str, edge: Edge, to: str | None, evidence: Evidence) -> LogEntry:
    return edge_edit(session.store, action, edge, to, evidence, partial(_holds_or_is_read, session))


def _holds_or_is_read(session: Session, edge: Edge) -> bool:
    """Whether there is an edge to remove or retype. Removing one that is read from prose rejects the reading."""
    return holds(session, edge) or bool(session.rows("prose_only_edge", *edge))


def overruled(session: Session, entries: Iterable[LogEntry]) -> Iterator[str]:
    """A note for each edge of these entries on which the rules and the log disagree."""
    history, skills = session.store.history, session.graph.skills
    for edge in dict.fromkeys(edge for entry in entries for edge in history.edges_of(entry)):
        if edge.source in skills and edge.target in skills and history.is_present(edge) != holds(session, edge):
            state = (
                "does not count yet, since a rule distrusts it" if history.is_present(edge) else "still holds by a rule"
            )
            yield f"{edge} {state}; ask why of edge({', '.join(map(as_literal, edge))})"


def all_edges(session: Session) -> list[ShownEdge]:
    """Every edge that holds. A symmetric one is given once."""
    edges = set(map(session.store.history.key_of, _edges(session, None, None)))
    return [_shown(session, edge) for edge in sorted(edges)]


def prose_edges(session: Session, source: str | None = None, target: str | None = None) -> list[ProseEdge]:
    """The edges that only prose gives, the strongest type first. Given a source, no other skill is read."""
    graph, bundled = session.graph, session.program.bundled

    def question(answers: Answers) -> list[ProseEdge]:
        edges = (Edge(*map(str, row)) for row in answers.rows(bundled("prose_only_edge"), (source, None, target)))
        said = answers.rows(bundled("prose_sentence"), (source, None, target, None, None, None))
        first = {row[:3]: row[3:] for row in sorted(said, reverse=True)}
        confirmed = set(answers.rows(bundled("confirmed_edge"), (source, None, target)))
        return [
            placed(edge, first.get(edge), edge in confirmed)
            for edge in sorted(edges, key=_reading_order)
            if edge.source in graph.skills and edge.target in graph.skills
        ]

    def placed(edge: Edge, place: Row | None, is_confirmed: bool) -> ProseEdge:
        if place is None:
            return ProseEdge(*edge, "a rule", "")
        return ProseEdge(*edge, str(Location(str(place[0]), int(place[1]))), str(place[2]), is_confirmed)

    if source or target:
        return session.ask(question)
    with session.evaluator.question():
        return question(session.evaluator)


def known_pairs(session: Session) -> set[tuple[str, str]]:
    """The pairs not to suggest: those with an edge, and those that the log has observations of, removals included."""
    history = session.store.history
    logged = (edge for edge in history.observed if any(history.observations(edge)))
    return {(edge.source, edge.target) for edge in (*_edges(session, None, None), *session.graph.edges(), *logged)}


def _edges(session: Session, source: str | None, target: str | None) -> set[Edge]:
    conflicts = session.rows("conflicts_with", source, target)
    rows: Iterable[Row] = (
        *session.rows("positive_edge", source, None, target),
        *((a, "conflicts_with", b) for a, b in conflicts),
    )
    return {Edge(*map(str, row)) for row in rows}


def _reading_order(edge: Edge) -> tuple[int, Edge]:
    return EDGE_TYPES.index(edge.type) if edge.type in EDGE_TYPES else len(EDGE_TYPES), edge


def _shown(session: Session, edge: Edge) -> ShownEdge:
    stated = session.store.inputs["stated_edge"]
    origins: Iterable[Location | str | None] = (
        stated.origin(spelling) for spelling in sorted(session.graph.spellings(edge))
    )
    return ShownEdge(*edge, str(next(filter(None, origins), "a rule")))


def _overridden(session: Session, skill_id: str, other: str | None) -> list[ShownEdge]:
    graph, history = session.graph, session.store.history
    logged = {edge for entry in history.about(skill_id, other) for edge in history.edges_of(entry)}
    found = []
    for edge in sorted(spelling for each in logged for spelling in graph.declared_spellings(each)):
        if not history.is_present(edge):
            declared = graph.declaration_of(edge)
            removal = origin_of(next(history.observations(edge)).entry)
            found.append(ShownEdge(*edge, f"{declared}, overridden by {removal}"))
    return found
