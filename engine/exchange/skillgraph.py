"""SkillDAG's skillgraph.v1: a graph's nodes and edges, and the history of its edits."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from skilllog.dsl import BadInput

from ..edits import Evidence, ShownEdge, edge_entry, edge_type
from ..graph import History
from ..log import EDGE_ACTIONS, LogEntry
from ..repository import Edge
from ..workspace import Store

Kind = TypeVar("Kind")
Resolve = Callable[[str], str]

# The keys that hold an edit's edges: as it was made, and as a rollback lists it.
_MADE = {"add": ("edge",), "remove": ("edge",), "retype": ("from_edge", "to_edge")}
_UNDONE = {"add": ("removed",), "remove": ("restored",), "retype": ("back_to", "from")}
_KIND_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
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

    def edit(self, history: History) -> tuple[str, Edge, str | None]:
        return self.action, history.key_of(self.edge) if not self.to else self.edge, self.to

    def edge_states(self, history: History) -> dict[Edge, bool]:
        """Each edge that the edit is about, and whether it is for it."""
        edge_states = {self.edge: self.action == "add"} | ({self.edge._replace(type=self.to): True} if self.to else {})
        return {history.key_of(edge): is_for for edge, is_for in edge_states.items()}


def logged_records(history: History) -> Iterator[tuple[Record, int]]:
    """The log's edge edits, with their numbers. Undoing a rollback counts as making the edit again."""
    for entry in history.entries:
        original, is_undone = entry, False
        while original.undoes:
            original, is_undone = history.entries[original.undoes - 1], not is_undone
        if original.action in EDGE_ACTIONS and original.type:
            source, target = history.skills_of(entry)
            edit = original.action, Edge(source, original.type, target), original.to, is_undone
            yield Record(*edit, entry.time, entry.reason, entry.task, entry.trace, entry.actor), entry.number


def record_json(record: Record) -> dict[str, Any]:
    edges = [record.edge, *([record.edge._replace(type=record.to)] if record.to else [])]
    keys = (_UNDONE if record.is_undone else _MADE)[record.action]
    about = {key: edge_json(edge, "online", record.reason) for key, edge in zip(keys, edges, strict=True)}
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


def edge_json(edge: Edge, origin: str, reason: str) -> dict[str, str]:
    return {"source": edge.source, "target": edge.target, "type": edge.type, "origin": origin, "reason": reason}


def read_records(entry: object, resolve: Resolve) -> Iterator[Record]:
    """The records in one history entry. Each piece of evidence for an added edge is a record of its own."""
    action, time = member(entry, "action", str).removesuffix("_edge"), member(entry, "applied_at", str)
    is_undone = action == "rollback"
    for edit in member(entry, "reverted", list) if is_undone else [entry]:
        action = member(edit, "undid", str).removesuffix("_edge") if is_undone else action
        if action not in _MADE:
            raise BadInput(f"the action `{action}` is unknown")
        edge, *new = (read_edge(member(edit, key, dict), resolve) for key in (_UNDONE if is_undone else _MADE)[action])
        if new and (new[0].source, new[0].target) != (edge.source, edge.target):
            edge = _oriented(edge, new[0])
        bare = Record(
            action, edge, new[0].type if new else None, is_undone, time, member(entry, "reason", str, ""), None
        )
        evidence = member(entry, "evidence", list, []) or [{}]
        yield from (
            _with_evidence(bare, each) for each in (evidence if action == "add" and not is_undone else evidence[:1])
        )


def read_edge(data: object, resolve: Resolve) -> Edge:
    source, target = resolve(member(data, "source", str)), resolve(member(data, "target", str))
    return Edge(source, edge_type(member(data, "type", str)), target)


def member(data: object, key: str, kind: type[Kind], default: Kind | None = None) -> Kind:
    if not isinstance(data, dict):
        raise BadInput(f"an object with `{key}` was expected")
    value = default if data.get(key) is None else data[key]
    if not isinstance(value, kind):
        raise BadInput(f"`{key}` is missing" if value is None else f"`{key}` must be {_KIND_NAMES[kind]}")
    return value


def _oriented(old: Edge, new: Edge) -> Edge:
    """Orients a retyped edge. The format sorts a symmetric edge's ends, so the directed edge of the two decides."""
    turned = Edge(new.source, old.type, new.target)
    if turned in old.spellings:
        return turned
    if old._replace(type=new.type) in new.spellings:
        return old
    raise BadInput(f"it retypes {old} to {new}, which joins other skills")


def _with_evidence(record: Record, evidence: object) -> Record:
    task, trace, actor = (member(evidence, key, str, "") or None for key in ("task_id", "trace", "actor"))
    reason = member(evidence, "reason", str, record.reason)
    return replace(record, reason=reason, task=None if task == _NO_TASK else task, trace=trace, actor=actor)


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
    """Builds the entries that replay a file's history, less the records that the log holds already."""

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
