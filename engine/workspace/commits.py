"""Appends to the log: edits through the gate, and observations as they are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..log import LogEntry
from ..repository import Skill
from .entries import Evidence
from .gate import Breach, breaches_of
from .workspace import Workspace

# Called again whenever the log has moved on, since what an edit means depends on what came before it.
EntryBuilder = Callable[[], Sequence[LogEntry]]


class Verdict(NamedTuple):
    entries: list[LogEntry]
    breaches: list[Breach]


def judge(workspace: Workspace, build: EntryBuilder) -> Verdict:
    """A dry run."""
    with workspace.current():
        return _verdict(workspace, build)


def commit(workspace: Workspace, build: EntryBuilder) -> Verdict:
    """Appends all the entries, or none where there is a breach."""
    store = workspace.store
    store.require_writable()
    with workspace.current():
        # Checked before the write lock is taken, so that other writers wait only when they have raced this one.
        verdict = _verdict(workspace, build)
        if verdict.breaches or not verdict.entries:
            return verdict
        with store.writing() as is_behind:
            if is_behind:
                verdict = _verdict(workspace, build)
            if not verdict.breaches:
                store.apply(verdict.entries)
        return verdict


def commit_those_that_pass(workspace: Workspace, build: EntryBuilder) -> tuple[list[LogEntry], list[Verdict]]:
    """Gives the entries appended, and a verdict for each one refused. Earlier drafts win over later ones."""
    store = workspace.store
    accepted: list[LogEntry] = []
    refused: list[Verdict] = []
    with workspace.current(), store.writing():
        drafts = list(build())
        waiting = [drafts] if drafts else []
        while waiting:
            batch = waiting.pop()
            verdict = _verdict(workspace, batch.copy, most=1)
            if not verdict.breaches:
                store.apply(verdict.entries)
                accepted += verdict.entries
            elif len(batch) == 1:
                refused.append(verdict)
            else:
                waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            workspace.options.progress("Checking edits", len(accepted) + len(refused), len(drafts))
    return accepted, refused


def observe(workspace: Workspace, build: EntryBuilder) -> list[LogEntry]:
    """What has happened is not up for refusal."""
    store = workspace.store
    with workspace.current(), store.writing():
        entries = store.numbered(build())
        store.apply(entries)
    return entries


def log_rename(workspace: Workspace, skill: Skill, new_id: str, new_path: str) -> None:
    """Call it before the files change: the entry takes effect only once they have."""
    with workspace.current():
        if workspace.store.history.about(skill.id):
            ends = {"source": skill.id, "source_path": skill.path, "target": new_id, "target_path": new_path}
            observe(workspace, lambda: [Evidence(actor=workspace.options.actor).entry("rename", **ends)])


def _verdict(workspace: Workspace, build: EntryBuilder, **limit: int) -> Verdict:
    workspace.drop_stale_rows()
    entries = workspace.store.numbered(build())
    return Verdict(entries, breaches_of(workspace, entries, **limit))
