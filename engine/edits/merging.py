"""Merges another log into this one.

Every entry that this log lacks is appended. One that the gate refuses is followed by a rollback that says why, so it
stays on record, is not offered again, and can be reinstated like any other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import NamedTuple

from skilllog.dsl import plural

from ..check.findings import Finding
from ..graph import SkillGraph
from ..log import Identities, LogEntry, Renames, digest, identified, standing
from ..workspace.forks import fork
from ..workspace.session import Session
from ..workspace.store import Store
from .commits import commit_those_that_pass
from .entries import MOST_REASON_CHARACTERS, Evidence
from .placing import placed

_MOST_NAMED = 5


@dataclass(frozen=True)
class RefusedEntry:
    """An imported entry that would have broken an invariant, and the `rollback` that keeps it from counting."""

    entry: LogEntry
    rollback: LogEntry
    violations: list[Finding]


class MergedLog(NamedTuple):
    entries: list[LogEntry]
    refused: list[RefusedEntry]
    notes: list[str]


def merge_log(session: Session, other: Sequence[LogEntry], actor: str | None) -> MergedLog:
    """Appends what this log lacks of another, in one transaction, as a run from the log's own folder would."""
    session.store.require_writable()
    theirs = list(identified(other))
    with _at_log_folder(session) as whole, whole.current():
        store = whole.store
        if Identities(store.history.entries).numbers.keys() >= {entry.id for entry in theirs}:
            return MergedLog([], [], [])
        theirs, shift = placed(theirs, store.graph.filed.values())
        with store.writing():
            whole.drop_stale_rows()
            ours = list(store.history.entries)
            new = list(_new_entries(ours, theirs, store.graph))
            refused = _refusals(whole, new, actor)
            store.apply([*new, *(each.rollback for each in refused)])
        notes = [f"the other log's paths are taken to start at {shift.ours}"] if shift.ours else []
        notes += [f"the other log's folder {shift.theirs} is taken to be this library"] if shift.theirs else []
        notes += [*_disagreements(store, new, {entry.id for entry in theirs}), *_missing_skills(store, new)]
    return MergedLog(new, refused, notes)


@contextmanager
def _at_log_folder(session: Session) -> Iterator[Session]:
    if outer := session.outer_of_log():
        with closing(outer.open()) as whole:
            yield whole
    else:
        yield session


def _new_entries(ours: Sequence[LogEntry], theirs: Sequence[LogEntry], graph: SkillGraph) -> Iterator[LogEntry]:
    """Their entries that this log lacks, with the numbers that they get here."""
    known = Identities(ours)
    # A rename carries along only the entries before it, so those that knew nothing of it are given the new name.
    unseen = {entry.number: entry for entry in standing(ours) if entry.action == "rename"}
    renames = Renames(graph, unseen.values())
    for entry in theirs:
        if number := known.numbers.get(entry.id or ""):
            if unseen.pop(number, None):
                renames.index(unseen.values())
        elif entry.undoes:
            yield known.adopt(replace(entry, undoes=known.numbers[theirs[entry.undoes - 1].id or ""]))
        else:
            yield known.adopt(entry if entry.action == "rename" else _renamed(entry, renames, graph, 0))


def _renamed(entry: LogEntry, renames: Renames, graph: SkillGraph, after: int) -> LogEntry:
    """The entry with the names that later renames, which the files show, gave its skills."""

    def end(logged: str | None, path: str | None) -> tuple[str | None, str | None]:
        skill = graph.filed.get(renames.followed(logged, path, after)) if logged else None
        return (
            (skill.id, skill.path)
            if logged and skill and skill.id != graph.current_id(logged, path)
            else (logged, path)
        )

    source, source_path = end(entry.source, entry.source_path)
    target, target_path = end(entry.target, entry.target_path)
    return replace(entry, source=source, source_path=source_path, target=target, target_path=target_path)


def _refusals(session: Session, new: Sequence[LogEntry], actor: str | None) -> list[RefusedEntry]:
    """The new entries that the gate refuses. Only their net effect counts, so one rolled back there is no obstacle."""
    ours, graph = session.store.history.entries, session.graph
    spelt = list(identified([*ours, *new]))
    net = [entry for entry in standing(spelt) if entry.number > len(ours) and (entry.undoes or 0) <= len(ours)]
    renames = [entry for entry in net if entry.action == "rename"]
    edits = [entry for entry in net if entry.is_edit or entry.undoes]
    if not renames and not edits:
        return []
    observations = [entry for entry in net if entry.action in ("run", "health")]
    with closing(fork(session, session.store.numbered(observations))) as trial:
        violations = _violations(trial, renames)
        later = Renames(graph, (entry for entry in renames if entry.id not in violations))
        violations |= _violations(trial, [_renamed(entry, later, graph, entry.number) for entry in edits])
    refused: list[RefusedEntry] = []
    for entry in net:
        if found := violations.get(entry.id):
            reason = "refused on import: " + "; ".join(f"{each.message} [{each.rule}]" for each in found)
            rollback = Evidence(reason[:MOST_REASON_CHARACTERS], actor=actor).entry(
                "rollback", undoes=entry.number, number=len(spelt) + len(refused) + 1, id=digest("refusal", entry.id)
            )
            refused.append(RefusedEntry(new[entry.number - len(ours) - 1], rollback, found))
    return refused


def _violations(trial: Session, entries: Sequence[LogEntry]) -> dict[str | None, list[Finding]]:
    """Applies the entries that pass, and gives what each other one breaks, by its id."""
    while entries:
        accepted, refused = commit_those_that_pass(trial, partial(list, entries))
        if not accepted:
            # A proof would cite the trial's numbers, which are not the log's.
            return {
                verdict.entries[0].id: [
                    Finding(**{field.name: getattr(each, field.name) for field in fields(Finding)})
                    for each in verdict.breaches
                ]
                for verdict in refused
            }
        entries = [verdict.entries[0] for verdict in refused]  # a later entry may have made room for one
    return {}


def _disagreements(store: Store, new: Sequence[LogEntry], their_ids: set[str | None]) -> Iterator[str]:
    """Names each edge on which the two logs had come to differ, and the entry that decides."""
    history, first = store.history, new[0].number if new else 0
    only_ours = {
        n for entry_id, n in Identities(history.entries[: first - 1]).numbers.items() if entry_id not in their_ids
    }
    for edge in dict.fromkeys(edge for entry in new for edge in history.edges_of(entry)):
        said = list(history.observations(edge))
        ours = next((each for each in said if each.entry.number in only_ours), None)
        theirs = next((each for each in said if each.entry.number >= first), None)
        if ours and theirs and ours.supports != theirs.supports:
            later = said[0].entry
            yield f"the logs differ on {edge}, so the later entry counts: {later.number}, {later.summary}"


def _missing_skills(store: Store, new: Sequence[LogEntry]) -> Iterator[str]:
    graph, history = store.graph, store.history
    named = {skill for entry in new if history.stands(entry) for skill in history.before_merges(entry)}
    if missing := sorted(named - graph.filed.keys() - graph.amended.added.keys()):
        shown = ", ".join(missing[:_MOST_NAMED]) + (", ..." if missing[_MOST_NAMED:] else "")
        yield f"the library lacks {plural(len(missing), 'skill')} whose entries count once it has them: {shown}"
