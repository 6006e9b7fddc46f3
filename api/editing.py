"""Changing the graph through the log. The user's files are never touched."""

from __future__ import annotations

from dataclasses import dataclass, replace

from skilllog.dsl import BadInput
from skilllog.engine import edits, log as logs, repository, workspace as ws

from .base import LibraryBase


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


class Editing(LibraryBase):
    def propose_edge(
        self,
        action: str,
        source: str,
        type: str,
        target: str,
        *,
        to: str | None = None,
        reason: str = "",
        task: str | None = None,
    ) -> Proposal:
        """What `edit_edge` would do. Nothing is written."""
        return self._edit(action, repository.Edge(source, type, target), to, self._evidence(reason, task), dry_run=True)

    def edit_edge(
        self,
        action: str,
        source: str,
        type: str,
        target: str,
        *,
        reason: str,
        to: str | None = None,
        task: str | None = None,
        trace: str | None = None,
    ) -> Proposal:
        """Logs an add, a remove, or a retype with `to`. Adding an edge that exists is one more observation of it."""
        evidence = self._evidence(_required(reason), task, trace)
        return self._edit(action, repository.Edge(source, type, target), to, evidence, dry_run=False)

    def rollback(
        self,
        *,
        reason: str,
        steps: int | None = None,
        task: str | None = None,
        entry: int | None = None,
        dry_run: bool = False,
    ) -> Proposal:
        """Undoes the last edits (one by default), a task's edits, or any one entry. It is checked like an edit."""
        store, evidence = self._session.store, self._evidence(reason if dry_run else _required(reason))
        with self._session.current():
            verdict = self._submit(
                lambda: edits.rollback_entries(store, evidence, steps=steps, task=task, entry=entry), dry_run
            )
            undone = [store.history.entries[each.undoes - 1] for each in verdict.entries if each.undoes]
            note = None if dry_run or verdict.breaches else next(edits.overruled(self._session, verdict.entries), None)
        proposal = Proposal(not verdict.breaches, verdict.breaches, undone, [], verdict.entries, note)
        return self._return_or_raise(proposal, dry_run)

    def log(self, skill: str | None = None, task: str | None = None, limit: int | None = None) -> list[logs.LogEntry]:
        """The log's entries, oldest first. `limit` keeps the newest."""
        history = self._session.store.history
        with self._session.current():
            if skill is None:
                entries = history.entries
            else:
                entries = history.about(skill) or history.about(self._session.graph.find(skill).id)
            found = [entry for entry in entries if task is None or task in (entry.task, history.original(entry).task)]
        return found if limit is None else found[max(0, len(found) - limit) :]

    def record(
        self, skill: str, *, ok: bool, task: str | None = None, trace: str | None = None, request: str | None = None
    ) -> logs.LogEntry:
        """Logs how one use of a skill went. Search learns from the `request` that it was used for."""
        session, evidence, text = self._session, self._evidence("", task, trace), edits.request_text(request)
        with session.current():
            found, outcome = session.graph.find(skill), "ok" if ok else "failed"
            kept = text if text and ws.keeps_requests(session) else None
            return edits.observe(
                session, lambda: [edits.RunEntries(session.store).of(found, outcome, evidence, request=kept)]
            )[0]

    def _submit(self, build: edits.EntryBuilder, dry_run: bool) -> edits.Verdict:
        return (edits.judge if dry_run else edits.commit)(self._session, build)

    def _edit(
        self, action: str, edge: repository.Edge, to: str | None, evidence: edits.Evidence, *, dry_run: bool
    ) -> Proposal:
        session, notes = self._session, []

        def build() -> list[logs.LogEntry]:
            entry = edits.edit_entry(session, action, edge, to, evidence)
            notes.append(self._note(entry))
            return [entry]

        with session.current():
            entries, breaches = self._submit(build, dry_run)
            source, target = session.store.history.skills_of(entries[0])
            history = session.store.history.about(source, target)
            holding, overridden = edits.edges_of(session, source, target)
            note = notes[-1] if dry_run or breaches else next(edits.overruled(session, entries), notes[-1])
        return self._return_or_raise(
            Proposal(not breaches, breaches, history, holding + overridden, entries, note), dry_run
        )

    def _note(self, entry: logs.LogEntry) -> str | None:
        graph, history = self._session.graph, self._session.store.history
        edge, supports = next(iter(history.edges_of(entry).items()))
        if history.is_present(edge) == supports and (supports or any(history.observations(edge))):
            return f"the edge {'exists' if supports else 'is removed'} already, so this is one more observation"
        for declared in graph.declared_spellings(edge) if not supports else ():
            place = graph.declaration_of(declared)
            return f"this overrides the edge declared at {place}; the file stays as it is"
        return None

    def _return_or_raise(self, proposal: Proposal, dry_run: bool) -> Proposal:
        if dry_run:
            with self._session.current():
                return replace(proposal, note=ws.why_out_of_sync(self._session.log) or proposal.note)
        if not proposal.accepted:
            raise Refused(proposal)
        return proposal


def _required(reason: str) -> str:
    if not isinstance(reason, str) or not reason.strip():
        raise BadInput("give a reason, so that whoever reads the log can judge the change")
    return reason
