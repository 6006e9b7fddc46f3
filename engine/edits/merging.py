"""Merges another log into this one.

Every entry that this log lacks is appended. Where entries then conflict, `conflicts` says which of them count.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skilllog.dsl import plural

from ..graph import SkillGraph
from ..log import Identities, LogEntry, Renames, identified, standing
from ..workspace.session import Session
from ..workspace.store import Store
from .commits import as_kept
from .conflicts import RefusedEntry, open_refusals, settle
from .placing import placed

_MAX_NAMED = 5


class MergedLog(NamedTuple):
    entries: list[LogEntry]
    refused: list[RefusedEntry]
    notes: list[str]


def merge_log(session: Session, other: Sequence[LogEntry], actor: str | None) -> MergedLog:
    """Appends what this log lacks of another, in one transaction, as a run from the log's own folder would."""
    session.store.require_writable()
    theirs = list(identified(other))
    whole = session.whole() or session
    with whole.current():
        store = whole.store
        has_all = Identities(store.history.entries).numbers.keys() >= {entry.id for entry in theirs}
        if has_all and not open_refusals(store.history):
            return MergedLog([], [], [])
        theirs, shift = placed(whole.view(whole.log).shown(as_kept(whole, theirs)), store.graph.on_disk.values())
        with store.writing():
            whole.drop_stale_rows()
            new = list(_new_entries(list(store.history.entries), theirs, store.graph))
            refused, reinstating = settle(whole, new, actor)
            store.apply([*new, *reinstating, *(each.rollback for each in refused)])
        notes = [f"the other log's paths are taken to start at {shift.ours}"] if shift.ours else []
        notes += [f"the other log's folder {shift.theirs} is taken to be this library"] if shift.theirs else []
        notes += _reversals(store, new, reinstating)
        notes += [*_disagreements(store, new, {entry.id for entry in theirs}), *_missing_skills(store, new)]
    return MergedLog(new, refused, notes)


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
            yield known.adopt(entry if entry.action == "rename" else _renamed(entry, renames, graph))


def _renamed(entry: LogEntry, renames: Renames, graph: SkillGraph) -> LogEntry:
    """The entry with the names that later renames, which the files show, gave its skills."""

    def end(logged: str | None, path: str | None) -> tuple[str | None, str | None]:
        skill = graph.on_disk.get(renames.followed(logged, path, 0)) if logged else None
        return (
            (skill.id, skill.path)
            if logged and skill and skill.id != graph.current_id(logged, path)
            else (logged, path)
        )

    source, source_path = end(entry.source, entry.source_path)
    target, target_path = end(entry.target, entry.target_path)
    return replace(entry, source=source, source_path=source_path, target=target, target_path=target_path)


def _reversals(store: Store, new: Sequence[LogEntry], reinstating: Sequence[LogEntry]) -> Iterator[str]:
    """Names each entry of this log that the other has refused, and each refused one that counts again."""
    history = store.history
    for refusal in new:
        entry = history.original(refusal)
        if refusal.is_refusal and history.stands(refusal) and entry.number < new[0].number:
            yield f"entry {entry.number}, {entry.summary}, no longer counts: the other log {refusal.reason}"
    for entry in filter(history.stands, map(history.original, reinstating)):
        yield f"entry {entry.number}, {entry.summary}, was refused once, and counts now that nothing conflicts with it"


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
    if missing := sorted(named - graph.on_disk.keys() - graph.amended.added.keys()):
        shown = ", ".join(missing[:_MAX_NAMED]) + (", ..." if missing[_MAX_NAMED:] else "")
        yield f"the library lacks {plural(len(missing), 'skill')} whose entries count once it has them: {shown}"
