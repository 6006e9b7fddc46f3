"""SkillDAG's skillgraph.v1: a graph's nodes and edges, and the history of its edits."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from skilllog.dsl import BadInput

from ..edits import Evidence, ShownEdge, edge_entry, edge_type
from ..graph import History
from ..log import EDGE_ACTIONS, LogEntry
from ..repository import Edge
from ..workspace import Store
from .data_files import faults_of, member

Resolve = Callable[[str], str]

# The keys that hold an edit's edges: as it was made, and as a rollback lists it.
_MADE = {"add": ("edge",), "remove": ("edge",), "retype": ("from_edge", "to_edge")}
_UNDONE = {"add": ("removed",), "remove": ("restored",), "retype": ("back_to", "from")}
_NO_TASK = "(last)"
SCHEMA = "skillgraph.v1"


@dataclass(frozen=True)
class Record:
    """One edit of an edge or, with `is_undone`, the rollback of such an edit."""

    action: str
    edge: Edge
    to: str | None
    is_undone: bool
    time: str
    reason: str
    task: str | None
    trace: str | None = field(default=None, compare=False)
    actor: str | None = field(default=None, compare=False)

    @property
    def edges(self) -> list[Edge]:
        """The edge, and after it the one that a retype makes."""
        return [self.edge, self.edge._replace(type=self.to)] if self.to else [self.edge]

    def edge_states(self, history: History) -> dict[Edge, bool]:
        """Each edge that the edit is about, and whether it is for it."""
        return dict(zip(map(history.key_of, self.edges), (self.action == "add", True), strict=False))


def _logged_records(history: History) -> Iterator[tuple[Record, int]]:
    """The log's edge edits, with their numbers. Undoing a rollback counts as making the edit again."""
    for entry in history.entries:
        original, is_undone = entry, False
        while original.undoes:
            original, is_undone = history.entries[original.undoes - 1], not is_undone
        if original.action in EDGE_ACTIONS and original.type:
            source, target = history.skills_of(entry)
            edit = original.action, Edge(source, original.type, target), original.to, is_undone
            yield Record(*edit, entry.time, entry.reason, entry.task, entry.trace, entry.actor), entry.number


def _record_json(record: Record) -> dict[str, Any]:
    keys = (_UNDONE if record.is_undone else _MADE)[record.action]
    about = {key: _edge_json(edge, "online", record.reason) for key, edge in zip(keys, record.edges, strict=True)}
    action = f"{record.action}_edge"
    if record.is_undone:
        action, about = "rollback_edge", {"reverted": [{"undid": action, **about}]}  # type: ignore[dict-item]
    evidence = {"reason": record.reason, "recorded_at": record.time, "task_id": record.task or ""}
    evidence |= {key: value for key, value in (("trace", record.trace), ("actor", record.actor)) if value}
    return {
        "action": action,
        "applied_at": record.time,
        "online": True,
        "reason": record.reason,
        "evidence": [evidence],
        **about,
    }


def _edge_json(edge: Edge, origin: str, reason: str) -> dict[str, str]:
    return {"source": edge.source, "target": edge.target, "type": edge.type, "origin": origin, "reason": reason}


def _read_records(entry: object, resolve: Resolve) -> Iterator[Record]:
    """The records in one history entry. Each piece of evidence for an added edge is a record of its own."""
    action, time = member(entry, "action", str).removesuffix("_edge"), member(entry, "applied_at", str)
    is_undone = action == "rollback"
    for edit in member(entry, "reverted", list) if is_undone else [entry]:
        action = member(edit, "undid", str).removesuffix("_edge") if is_undone else action
        if action not in _MADE:
            raise BadInput(f"the action `{action}` is unknown")
        edge, *new = (_read_edge(member(edit, key, dict), resolve) for key in (_UNDONE if is_undone else _MADE)[action])
        if new and (new[0].source, new[0].target) != (edge.source, edge.target):
            edge = _oriented(edge, new[0])
        evidence = member(entry, "evidence", list, []) or [{}]
        for each in evidence if action == "add" and not is_undone else evidence[:1]:
            task, trace, actor = (member(each, key, str, "") or None for key in ("task_id", "trace", "actor"))
            reason = member(each, "reason", str, member(entry, "reason", str, ""))
            to = new[0].type if new else None
            yield Record(action, edge, to, is_undone, time, reason, None if task == _NO_TASK else task, trace, actor)


def _read_edge(data: object, resolve: Resolve) -> Edge:
    source, target = resolve(member(data, "source", str)), resolve(member(data, "target", str))
    return Edge(source, edge_type(member(data, "type", str)), target)


def _oriented(old: Edge, new: Edge) -> Edge:
    """Orients a retyped edge. The format sorts a symmetric edge's ends, so the directed edge of the two decides."""
    turned = Edge(new.source, old.type, new.target)
    if turned in old.spellings:
        return turned
    if old._replace(type=new.type) in new.spellings:
        return old
    raise BadInput(f"it retypes {old} to {new}, which joins other skills")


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
                _edge_json(edge, "online", last.entry.reason) if last else _edge_json(edge, "declared", origins[edge])
            )
    history = [_record_json(record) for record, _ in _logged_records(store.history)]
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
        with faults_of(f"edge {number}"):
            final[store.history.key_of(_read_edge(item, resolve))] = member(item, "reason", str, "")
    for number, item in enumerate(member(data, "history", list, []), 1):
        with faults_of(f"history entry {number}"):
            records += _read_records(item, resolve)
    missing = sorted({each for each in ids.values() if each not in store.graph.skills})
    if ids and not any(each in store.graph.skills for each in ids.values()):
        raise BadInput(f"none of its skills, such as `{missing[0]}`, is in the library; -L names the library")
    new_entries = _replayed(store, records, final, evidence)
    notes = [f"there is no skill `{name}`, so its edges are logged but do not count" for name in missing]
    notes += _reversals(store, new_entries) if new_entries else ["the log has been told all of this before"]
    return new_entries, notes


def _reversals(store: Store, new_entries: Sequence[LogEntry]) -> list[str]:
    history, entries = store.history, store.numbered(new_entries)
    earlier = {edge: last for edge in list(history.observed) if (last := next(history.observations(edge), None))}
    with history.assuming(entries):
        turned = [(edge, last) for edge, last in earlier.items() if history.is_present(edge) != last.supports]
    return [f"this reverses log entry {last.entry.number} on {edge}" for edge, last in turned]


def _replayed(store: Store, records: Sequence[Record], final: dict[Edge, str], listed: Evidence) -> list[LogEntry]:
    """The entries that replay a file's history, less the records that the log holds already."""
    history, entries = store.history, list[LogEntry]()
    logged: dict[Record, list[int]] = defaultdict(list)
    for record, number in _logged_records(history):
        logged[record].append(number)
    first_states = {edge: is_for for each in reversed(records) for edge, is_for in each.edge_states(history).items()}
    # What the history removes without adding, or never speaks of, was there before it began.
    for edge in {**final, **first_states}:
        if not (first_states.get(edge) or history.is_present(edge) or history.observed.get(edge)):
            entries.append(edge_entry(store, "add", edge, replace(listed, reason=final.get(edge) or listed.reason)))
    standing: dict[object, list[int]] = defaultdict(list)  # each edit's entries that no rollback has undone
    for record in records:
        made = standing[record.action, record.edge if record.to else history.key_of(record.edge), record.to]
        known = logged[record].pop(0) if logged[record] else None
        evidence = Evidence(record.reason, record.task, record.trace, record.actor or listed.actor)
        if not record.is_undone:
            if not known:
                entries.append(edge_entry(store, record.action, record.edge, evidence, to=record.to, time=record.time))
            made.append(known or len(history.entries) + len(entries))
        elif made and (undone := made.pop()) and not known:
            entries.append(evidence.entry("rollback", undoes=undone, time=record.time))
    # The file's list of edges has the last word on those that this import touches.
    with history.assuming(numbered := store.numbered(entries)):
        touched = {edge for entry in numbered for edge in history.edges_of(entry)}
        wrong = sorted(edge for edge in touched if history.is_present(edge) != (edge in final))
    return entries + [edge_entry(store, "add" if edge in final else "remove", edge, listed) for edge in wrong]
