"""Changing the graph through the log. The user's files are never touched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from skilllog.dsl import BadInput
from skilllog.engine import edits, log as logs, repository, search, upkeep, workspace as ws


@dataclass(frozen=True)
class Proposal:
    """The result of an edit. `entries` were, or would be, appended. `history` and `edges` are the pair's, as of now."""

    accepted: bool
    violations: list[edits.Breach]
    history: list[logs.LogEntry]
    edges: list[edits.ShownEdge]
    entries: list[logs.LogEntry]
    note: str | None = None

    @classmethod
    def refusing(cls, verdict: edits.Verdict) -> Proposal:
        return cls(False, verdict.breaches, [], [], verdict.entries)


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
    with session.for_edits().current() as session:

        def build() -> list[logs.LogEntry]:
            entry = edits.edit_entry(session, action, edge, to, evidence)
            notes.append(_note(session, entry))
            return [entry]

        verdict = (edits.judge if dry_run else edits.commit)(session, build)
        pair = session.store.history.skills_of(verdict.entries[0])
        holding, overridden = edits.edges_of(session, *pair)
        return _proposal_of(
            session, verdict, session.store.history.about(*pair), holding + overridden, notes[-1], dry_run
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
    """Logs the undoing of earlier entries, or with `dry_run` only judges it."""
    with session.for_edits().current() as session:
        verdict = (edits.judge if dry_run else edits.commit)(
            session, lambda: edits.rollback_entries(session.store, evidence, steps=steps, task=task, entry=entry)
        )
        undone = [session.store.history.entries[each.undoes - 1] for each in verdict.entries if each.undoes]
        return _proposal_of(session, verdict, undone, [], None, dry_run)


def apply_suggestions(
    session: ws.Session, suggestions: Sequence[search.Suggestion], task: str | None, actor: str | None
) -> Applied:
    """Logs each typed suggestion for a pair that has no edge yet, unless the gate refuses it."""
    task = task or f"suggest-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    typed = [(repository.Edge(e.source, e.type, e.target), e.reason) for e in suggestions if e.type]

    def build() -> list[logs.LogEntry]:
        known = set(map(frozenset, edits.known_pairs(session)))
        new = ((edge, why) for edge, why in typed if frozenset(edge[::2]) not in known)
        return [
            edits.edit_entry(session, "add", edge, None, edits.Evidence(why, task, None, actor)) for edge, why in new
        ]

    entries, refused = edits.commit_those_that_pass(session, build) if typed else ([], [])
    return Applied(task, entries, list(map(Proposal.refusing, refused)))


def log_draft(
    session: ws.Session, skill: repository.Skill, draft: upkeep.Draft, evidence: edits.Evidence
) -> upkeep.Draft:
    """The draft with its entry in the log, which is new unless the log holds that contract already."""
    logged = upkeep.drafted_contracts(session.graph).get(skill.id)
    if logged and logged.contract == draft.contract:
        return logged
    entry = upkeep.draft_entry(skill, draft, evidence)
    require_accepted(verdict := edits.commit(session, lambda: [entry]))
    return replace(draft, entry=verdict.entries[0].number)


def _proposal_of(
    session: ws.Session,
    verdict: edits.Verdict,
    history: list[logs.LogEntry],
    edges: list[edits.ShownEdge],
    note: str | None,
    dry_run: bool,
) -> Proposal:
    """What to tell of a verdict, with paths from where the user stands. Raises where an edit was refused."""

    def shown(entries: list[logs.LogEntry]) -> list[logs.LogEntry]:
        return [each.with_ends(lambda id_, path: (id_, path and session.project.shown(path))) for each in entries]

    if dry_run:
        note = ws.why_out_of_sync(session.log) or note
    elif not verdict.breaches:
        note = next(edits.overruled(session, verdict.entries), note)
    proposal = Proposal(not verdict.breaches, verdict.breaches, shown(history), edges, shown(verdict.entries), note)
    if verdict.breaches and not dry_run:
        raise Refused(proposal)
    return proposal


def require_accepted(verdict: edits.Verdict) -> None:
    if verdict.breaches:
        raise Refused(Proposal.refusing(verdict))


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
        return f"this overrides the edge declared at {edits.declared_at(session, declared)}; the file stays as it is"
    return None
