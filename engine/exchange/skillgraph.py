"""SkillDAG's skillgraph.v1: a graph's nodes and edges, and the history of its edits."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from skilllog.dsl import BadInput

from ..edits import Evidence, ShownEdge, edge_entry
from ..log import LogEntry
from ..repository import Edge
from ..workspace import Store
from .skillgraph_history import Record, edge_json, logged_records, member, read_edge, read_records, record_json

SCHEMA = "skillgraph.v1"


def as_skillgraph(store: Store, edges: Sequence[ShownEdge]) -> str:
    skills = store.graph.skills
    nodes = {
        skill.id: {
            "name": skill.name,
            "description": skill.description or "",
            "path": skill.path,
            "status": "active",
            "tags": [],
        }
        for skill in skills.values()
    }
    listed = []
    origins = {Edge(each.source, each.type, each.target): each.origin for each in edges}
    # The history adds an edge that the rules do not trust yet, so the list must have it too.
    learnt = (edge for edge in store.history.observed if next(store.history.observations(edge), (None, False))[1])
    for edge in sorted({*origins, *learnt}):
        # The format has no loops, and no edge to a missing node.
        if edge.source != edge.target and edge.source in skills and edge.target in skills:
            last = next(store.history.observations(edge), None)
            listed.append(
                edge_json(edge, "online", last.entry.reason) if last else edge_json(edge, "declared", origins[edge])
            )
    history = [record_json(record) for record, _ in logged_records(store.history)]
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    graph = {"schema_version": SCHEMA, "updated_at": now, "nodes": nodes, "edges": listed, "history": history}
    return json.dumps(graph, indent=2) + "\n"


def skillgraph_entries(data: object, store: Store, evidence: Evidence) -> tuple[list[LogEntry], list[str]]:
    """The entries that bring a file's history and edges into the log, less those it holds already, and notes."""
    if (version := member(data, "schema_version", str)) != SCHEMA:
        raise BadInput(f"its schema_version is `{version}`, and only {SCHEMA} can be read")
    ids: dict[str, str] = {}

    def resolve(node: str) -> str:
        if node not in ids:
            ids[node] = store.graph.find(node).id if store.graph.resolver.resolve(node) else node
        return ids[node]

    final: dict[Edge, str] = {}
    records: list[Record] = []
    for number, item in enumerate(member(data, "edges", list), 1):
        with _error_context(f"edge {number}"):
            final[store.history.key_of(read_edge(item, resolve))] = member(item, "reason", str, "")
    for number, item in enumerate(member(data, "history", list, []), 1):
        with _error_context(f"history entry {number}"):
            records += read_records(item, resolve)
    missing = sorted({each for each in ids.values() if each not in store.graph.skills})
    if ids and not any(each in store.graph.skills for each in ids.values()):
        raise BadInput(f"none of its skills, such as `{missing[0]}`, is in the library; -L names the library")
    new_entries = _HistoryImporter(store, evidence).entries_for(records, final)
    notes = [f"there is no skill `{name}`, so its edges are logged but do not count" for name in missing]
    notes += _reversals(store, new_entries) if new_entries else ["the log has been told all of this before"]
    return new_entries, notes


def _reversals(store: Store, new_entries: Sequence[LogEntry]) -> list[str]:
    history, entries = store.history, store.numbered(new_entries)
    earlier = {edge: last for edge in list(history.observed) if (last := next(history.observations(edge), None))}
    with history.assuming(entries):
        turned = [(edge, last) for edge, last in earlier.items() if history.is_present(edge) != last.supports]
    return [f"this reverses log entry {last.entry.number} on {edge}" for edge, last in turned]


class _HistoryImporter:
    def __init__(self, store: Store, evidence: Evidence) -> None:
        self._store, self._evidence = store, evidence
        self._new_entries: list[LogEntry] = []
        self._standing: dict[object, list[int]] = defaultdict(list)  # each edit's entries that no rollback has undone
        self._logged: dict[Record, list[int]] = defaultdict(list)
        for record, number in logged_records(store.history):
            self._logged[record].append(number)

    def entries_for(self, records: Sequence[Record], final: dict[Edge, str]) -> list[LogEntry]:
        history = self._store.history
        first_states = {
            edge: is_for for record in reversed(records) for edge, is_for in record.edge_states(history).items()
        }
        # What the history removes without adding, or never speaks of, was there before it began.
        before = [edge for edge in {**final, **first_states} if not first_states.get(edge)]
        for edge in before:
            if not history.is_present(edge) and not history.observed.get(edge):
                self._edit("add", edge, replace(self._evidence, reason=final.get(edge) or self._evidence.reason))
        for record in records:
            self._replay(record)
        # The file's list of edges has the last word on those that this import touches.
        entries = self._store.numbered(self._new_entries)
        with history.assuming(entries):
            touched = {edge for entry in entries for edge in history.edges_of(entry)}
            wrong = sorted(edge for edge in touched if history.is_present(edge) != (edge in final))
        for edge in wrong:
            self._edit("add" if edge in final else "remove", edge, self._evidence)
        return self._new_entries

    def _replay(self, record: Record) -> None:
        standing, known = self._standing[record.edit(self._store.history)], self._logged[record]
        evidence = Evidence(record.reason, record.task, record.trace, record.actor or self._evidence.actor)
        if not record.is_undone:
            more = {"to": record.to, "time": record.time}
            standing.append(known.pop(0) if known else self._edit(record.action, record.edge, evidence, **more))
            return
        undone = standing.pop() if standing else None
        if known:
            known.pop(0)
        elif undone:
            self._new_entries.append(evidence.entry("rollback", undoes=undone, time=record.time))

    def _edit(self, action: str, edge: Edge, evidence: Evidence, **more: str | None) -> int:
        self._new_entries.append(edge_entry(self._store, action, edge, evidence, **more))
        return len(self._store.history.entries) + len(self._new_entries)


@contextmanager
def _error_context(place: str) -> Iterator[None]:
    try:
        yield
    except BadInput as fault:
        raise BadInput(f"{place}: {fault}") from None
