"""Changing the graph through the log. The user's files are never touched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from skilllog.dsl import BadInput
from skilllog.engine import edits, log as logs, repository, search as retrieval, workspace as ws


@dataclass(frozen=True)
class Proposal:
    """The result of an edit. `entries` were, or would be, appended. `history` and `edges` are the pair's, as of now."""

    accepted: bool
    violations: list[edits.Breach]
    history: list[logs.LogEntry]
    edges: list[edits.ShownEdge]
    entries: list[logs.LogEntry]
    note: str | None = None


class Refused(Exception):
    """Raised where an edit would create a new violation of an error invariant. Nothing was changed."""

    def __init__(self, proposal: Proposal) -> None:
        self.proposal, self.violations = proposal, proposal.violations
        super().__init__("; ".join(f"{each.message} [{each.rule}]" for each in proposal.violations))


@dataclass(frozen=True)
class Applied:
    """The result of applying suggestions. `rollback(task=task)` undoes all of `entries`."""

    task: str
    entries: list[logs.LogEntry]
    refused: list[Proposal]


def edit_edge(
    session: ws.Session, action: str, edge: repository.Edge, to: str | None, evidence: edits.Evidence, *, dry_run: bool
) -> Proposal:
    """Logs one edit of an edge, or with `dry_run` only judges it."""
    notes = []

    def build() -> list[logs.LogEntry]:
        entry = edits.edit_entry(session, action, edge, to, evidence)
        notes.append(_note(session, entry))
        return [entry]

    with session.current():
        entries, breaches = (edits.judge if dry_run else edits.commit)(session, build)
        source, target = session.store.history.skills_of(entries[0])
        history = session.store.history.about(source, target)
        holding, overridden = edits.edges_of(session, source, target)
        note = notes[-1] if dry_run or breaches else next(edits.overruled(session, entries), notes[-1])
    return _return_or_raise(
        session, Proposal(not breaches, breaches, history, holding + overridden, entries, note), dry_run
    )


def rollback(
    session: ws.Session,
    evidence: edits.Evidence,
    *,
    steps: int | None,
    task: str | None,
    entry: int | None,
    dry_run: bool,
) -> Proposal:
    """Undoes entries by logging new ones."""
    store = session.store
    with session.current():
        verdict = (edits.judge if dry_run else edits.commit)(
            session, lambda: edits.rollback_entries(store, evidence, steps=steps, task=task, entry=entry)
        )
        undone = [store.history.entries[each.undoes - 1] for each in verdict.entries if each.undoes]
        note = None if dry_run or verdict.breaches else next(edits.overruled(session, verdict.entries), None)
    proposal = Proposal(not verdict.breaches, verdict.breaches, undone, [], verdict.entries, note)
    return _return_or_raise(session, proposal, dry_run)


def apply_suggestions(
    session: ws.Session, suggestions: Sequence[retrieval.Suggestion], task: str | None, actor: str | None
) -> Applied:
    """Adds the typed suggestions that pass the invariants, as one task."""
    task = task or f"suggest-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"

    def build() -> list[logs.LogEntry]:
        known = set(map(frozenset, edits.known_pairs(session)))
        return [
            edits.edit_entry(
                session,
                "add",
                repository.Edge(each.source, each.type, each.target),
                None,
                edits.Evidence(each.reason, task, None, actor),
            )
            for each in suggestions
            if each.type and frozenset((each.source, each.target)) not in known
        ]

    if not any(each.type for each in suggestions):
        return Applied(task, [], [])
    entries, refused = edits.commit_those_that_pass(session, build)
    return Applied(task, entries, [Proposal(False, each.breaches, [], [], each.entries) for each in refused])


def require_accepted(verdict: edits.Verdict) -> None:
    if verdict.breaches:
        raise Refused(Proposal(False, verdict.breaches, [], [], verdict.entries))


def required_reason(reason: str) -> str:
    if not isinstance(reason, str) or not reason.strip():
        raise BadInput("give a reason, so that whoever reads the log can judge the change")
    return reason


def _note(session: ws.Session, entry: logs.LogEntry) -> str | None:
    graph, history = session.graph, session.store.history
    edge, supports = next(iter(history.edges_of(entry).items()))
    if history.is_present(edge) == supports and (supports or any(history.observations(edge))):
        return f"the edge {'exists' if supports else 'is removed'} already, so this is one more observation"
    for declared in graph.declared_spellings(edge) if not supports else ():
        place = graph.declaration_of(declared)
        return f"this overrides the edge declared at {place}; the file stays as it is"
    return None


def _return_or_raise(session: ws.Session, proposal: Proposal, dry_run: bool) -> Proposal:
    if dry_run:
        with session.current():
            return replace(proposal, note=ws.why_out_of_sync(session.log) or proposal.note)
    if not proposal.accepted:
        raise Refused(proposal)
    return proposal
