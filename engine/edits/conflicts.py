"""Decides which entries count where two merged logs conflict.

The edits pass the gate again, the oldest first, whichever log they came from. One that fails is followed by a refusal,
a rollback that says why. Earlier refusals have no say, since each knew only a part of the entries. So the outcome
depends on what people have logged, and not on who imported what, or when.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial
from itertools import count, takewhile

from ..check.findings import Finding
from ..log import REFUSAL, History, LogEntry, digest, identified
from ..workspace.session import Session
from .commits import commit_those_that_pass, observe
from .entries import MAX_REASON_CHARACTERS, Evidence
from .gate import preview

# What each entry breaks, by its number.
_Violations = dict[int, list[Finding]]


@dataclass(frozen=True)
class RefusedEntry:
    """An entry that would have broken an invariant, and the `rollback` that keeps it from counting."""

    entry: LogEntry
    rollback: LogEntry
    violations: list[Finding]


def open_refusals(history: History) -> list[LogEntry]:
    """The refusals that an import may take back: those that no rollback names."""
    return [entry for entry in history.entries if entry.is_refusal and not history.rollbacks_of(entry)]


def settle(session: Session, new: Sequence[LogEntry], actor: str | None) -> tuple[list[RefusedEntry], list[LogEntry]]:
    """The entries to refuse, and the rollbacks of refusals that no longer hold. Those are numbered to follow `new`."""
    history = session.store.history
    if not open_refusals(history) and all(entry.action in ("run", "health") for entry in new):
        return [], []
    with closing(session.fork(new)) as merged:
        entries, refusals = list(merged.store.history.entries), open_refusals(merged.store.history)
        kept = {entry.number for entry in history.entries if merged.store.history.stands(entry)}
    violations = _conflicts(session, session.store.numbered([*new, *map(_rollback, refusals)]), kept)

    ids = [entry.id for entry in identified(entries)]
    numbers = count(len(entries) + 1)
    evidence = Evidence("nothing conflicts with it now", actor=actor)
    reinstating = [
        evidence.entry("rollback", undoes=each.number, number=next(numbers), id=digest("lifted", ids[each.number - 1]))
        for each in refusals
        if each.undoes not in violations
    ]
    refused = []
    for number in sorted(violations.keys() - {each.undoes for each in refusals}):
        reason = REFUSAL + "; ".join(f"{each.message} [{each.rule}]" for each in violations[number])
        rollback = Evidence(reason[:MAX_REASON_CHARACTERS], actor=actor).entry(
            "rollback", undoes=number, number=next(numbers), id=_refusal_id(ids[number - 1], ids)
        )
        refused.append(RefusedEntry(entries[number - 1], rollback, violations[number]))
    return refused, reinstating


def _refusal_id(entry_id: str | None, taken: Collection[str | None]) -> str:
    """An id on which two logs agree that refuse the same entry."""
    found = digest("refusal", entry_id)
    while found in taken:
        found = digest("refusal", found)
    return found


def _conflicts(session: Session, more: list[LogEntry], kept: set[int]) -> _Violations:
    """The entries to leave out of this log with `more`. `kept` are its own that neither log has taken back."""
    if not preview(session, more, most=1).breaches:
        return {}
    # Files and rules change, so an entry may fail by now with no import. That is for `check` to report.
    exempt = kept & _replayed(session, [], _edits_by_precedence).keys()

    def edits(history: History) -> list[LogEntry]:
        return [entry for entry in _edits_by_precedence(history) if entry.number not in exempt]

    violations = _replayed(session, more, edits)
    more = session.store.numbered([*more, *(LogEntry(action="rollback", undoes=number) for number in violations)])

    def rollbacks(history: History) -> list[LogEntry]:
        """Those that take back an entry which stands in this log."""
        ours = session.store.history
        named = (each for each in ours.entries if ours.stands(each) and not each.is_refusal)
        undoing = (each for entry in named if entry.number not in violations for each in history.rollbacks_of(entry))
        return list(filter(history.stands, undoing))

    # What is still broken needs an entry that the other log has rolled back.
    return violations | (_replayed(session, more, rollbacks) if preview(session, more, most=1).breaches else {})


def _replayed(session: Session, more: Sequence[LogEntry], chosen: Callable[[History], list[LogEntry]]) -> _Violations:
    """Takes back some entries in a copy of the log with `more`, and then lets each through the gate in turn."""
    with closing(session.fork(more)) as trial:
        history = trial.store.history
        edits = chosen(history)
        waiting = list(map(_rollback, observe(trial, lambda: list(map(_rollback, edits)))))
        while True:
            accepted, refused = commit_those_that_pass(trial, partial(list, waiting))
            if not accepted:
                break
            waiting = [verdict.entries[0] for verdict in refused]  # a later entry may have made room for one
        violations = {}
        for (attempt,), breaches in refused:
            taken_back = history.entries[(attempt.undoes or 0) - 1]
            violations[taken_back.undoes or 0] = list(map(_without_proof, breaches))
        return violations


def _edits_by_precedence(history: History) -> list[LogEntry]:
    """The standing renames, then the standing edits from the oldest, with overruled ones last."""
    ranked = [
        ((entry.is_edit, _is_overruled(entry, history), spelt.clock, history.skills_of(entry), spelt.id), entry)
        for entry, spelt in zip(history.entries, identified(history.entries), strict=True)
        if history.stands(entry) and (entry.is_edit or entry.action == "rename")
    ]
    return [entry for _, entry in sorted(ranked, key=lambda each: each[0])]


def _is_overruled(entry: LogEntry, history: History) -> bool:
    """Whether it adds an edge that a later entry removes. It must not keep out an edge that is still wanted."""
    added = [edge for edge, supports in history.edges_of(entry).items() if supports]
    later = (takewhile(lambda each: each.entry is not entry, history.observations(edge)) for edge in added)
    return any(not each.supports for observations in later for each in observations)


def _rollback(entry: LogEntry) -> LogEntry:
    return LogEntry(action="rollback", undoes=entry.number)


def _without_proof(breach: Finding) -> Finding:
    """A proof would cite the trial's entries, which the log lacks."""
    return Finding(**{field.name: getattr(breach, field.name) for field in fields(Finding)})
