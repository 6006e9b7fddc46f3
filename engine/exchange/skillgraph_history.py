"""The history of a skillgraph.v1 file, one edit to a record, to and from its JSON."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from skilllog.dsl import BadInput

from ..edits import edge_type
from ..log import EDGE_ACTIONS, History
from ..repository import Edge

Kind = TypeVar("Kind")
Resolve = Callable[[str], str]

# The keys that hold an edit's edges: as it was made, and as a rollback lists it.
_MADE = {"add": ("edge",), "remove": ("edge",), "retype": ("from_edge", "to_edge")}
_UNDONE = {"add": ("removed",), "remove": ("restored",), "retype": ("back_to", "from")}
_KIND_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_NO_TASK = "(last)"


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
