"""Appends to the log: edits once the gate has checked them, and observations unchecked."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from skilllog.dsl import BadInput

from ..log import LogEntry
from ..repository import Skill
from ..workspace.session import Session
from .entries import Evidence
from .gate import MAX_BREACHES, Breach, Preview, breaches_outside, preview

_SWITCH = "SKILLLOG_KEEP_REQUESTS"
_ON, _OFF = ("", "1", "true", "yes", "on"), ("0", "false", "no", "off")

# Builds the entries to append. It is called again whenever the log has moved on, since what an edit means
# depends on what came before it.
EntryBuilder = Callable[[], Sequence[LogEntry]]


class Verdict(NamedTuple):
    entries: list[LogEntry]
    breaches: list[Breach]


def judge(session: Session, build: EntryBuilder) -> Verdict:
    """Checks entries without appending them."""
    with session.current():
        entries, checked = _check(session, build())
    return Verdict(entries, checked.breaches)


def commit(session: Session, build: EntryBuilder) -> Verdict:
    """Appends all the entries, or none where there is a breach."""
    session.store.require_writable()
    with session.current():
        # Checked before the write lock is taken, so that other writers wait only when they have raced this one.
        entries, checked = _check(session, build())
        if entries and not checked.breaches:
            with session.store.writing() as is_behind:
                if is_behind:
                    session.drop_stale_rows()
                    entries, checked = _check(session, build())
                if not checked.breaches:
                    _apply(session, entries, checked)
    return Verdict(entries, checked.breaches)


def commit_those_that_pass(session: Session, build: EntryBuilder) -> tuple[list[LogEntry], list[Verdict]]:
    """Appends the entries that pass, and gives them with a verdict for each one refused. Earlier entries win."""
    accepted: list[LogEntry] = []
    refused: list[Verdict] = []
    with session.current(), session.store.writing():
        session.drop_stale_rows()
        proposed = list(build())
        waiting = [proposed] if proposed else []
        while waiting:
            batch = waiting.pop()
            entries, checked = _check(session, batch, most=1)
            if not checked.breaches:
                _apply(session, entries, checked)
                accepted += entries
            elif len(batch) == 1:
                refused.append(Verdict(entries, checked.breaches))
            else:
                waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            session.options.progress("Checking edits", len(accepted) + len(refused), len(proposed))
    return accepted, refused


def observe(session: Session, build: EntryBuilder) -> list[LogEntry]:
    """Appends run records and renames without checking invariants."""
    store = session.store
    with session.current(), store.writing():
        entries = store.numbered(as_kept(session, build()))
        store.apply(entries)
    return entries


def log_rename(session: Session, skill: Skill, new_id: str, new_path: str) -> None:
    """Logs a rename, if the log knows the skill. Call it first: the entry takes effect once the files change."""
    with session.current():
        if session.store.history.about(skill.id):
            ends = {"source": skill.id, "source_path": skill.path, "target": new_id, "target_path": new_path}
            observe(session, lambda: [Evidence(actor=session.options.actor).entry("rename", **ends)])


def keeps_requests(session: Session) -> bool:
    """Whether requests and traces go into the log. The user's environment and the library's param can each say no."""
    word = os.environ.get(_SWITCH, "").strip().lower()
    if word not in (*_ON, *_OFF):
        raise BadInput(f"{_SWITCH} is 0 or 1, and not `{word}`")
    return word in _ON and float(session.program.params["keep_requests"].value) > 0


def as_kept(session: Session, entries: Sequence[LogEntry]) -> Sequence[LogEntry]:
    """The entries without their requests and traces, where the user has asked that none be kept."""
    if not any(entry.trace or "request" in entry.details for entry in entries) or keeps_requests(session):
        return entries
    return [
        replace(entry, trace=None, details={key: value for key, value in entry.details.items() if key != "request"})
        for entry in entries
    ]


def _check(session: Session, proposed: Sequence[LogEntry], most: int = MAX_BREACHES) -> tuple[list[LogEntry], Preview]:
    entries = session.store.numbered(as_kept(session, proposed))
    checked = preview(session, entries, most)
    return entries, checked._replace(breaches=checked.breaches or breaches_outside(session, entries, most))


def _apply(session: Session, entries: Sequence[LogEntry], checked: Preview) -> None:
    session.store.apply(entries, checked.changes)
    session.drop_stale_rows(checked.after)
