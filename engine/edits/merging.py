"""Merges another log into this one, and decides which entries count where the two conflict.

Every entry that this log lacks is appended. The edits then pass the gate again, the oldest first, whichever log they
came from. One that fails is followed by a refusal, a rollback that says why. Earlier refusals have no say, since each
knew only a part of the entries. So the outcome depends on what people have logged, and not on who imported what, or
when.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import count, takewhile
from typing import NamedTuple

from skilllog.dsl import plural

from ..check.findings import Finding
from ..graph import History, Renames, SkillGraph
from ..log import REFUSAL, End, Identities, LogEntry, digest, identified, standing
from ..workspace.session import Session
from ..workspace.store import Store
from .entries import MAX_REASON_CHARACTERS, Evidence
from .gate import as_kept, commit_those_that_pass, observe, preview
from .other_logs import placed

_MAX_NAMED = 5
# What each entry breaks, by its number.
_Violations = dict[int, list[Finding]]


@dataclass(frozen=True)
class RefusedEntry:
    """An entry that would have broken an invariant, and the `rollback` that keeps it from counting."""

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
    their_ids = {entry.id for entry in theirs}
    with session.whole().current() as whole:
        store = whole.store
        if Identities(store.history.entries).numbers.keys() >= their_ids and not _open_refusals(store.history):
            return MergedLog([], [], [])
        theirs, notes = placed(whole.view(whole.log).shown(as_kept(whole, theirs)), store.graph.on_disk.values())
        with store.writing():
            whole.drop_stale_rows()
            new = list(_new_entries(list(store.history.entries), theirs, store.graph))
            refused, reinstating = _settle(whole, new, actor)
            store.apply([*new, *reinstating, *(each.rollback for each in refused)])
        notes += _reversals(store, new, reinstating)
        return MergedLog(new, refused, [*notes, *_disagreements(store, new, their_ids), *_missing_skills(store, new)])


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
            yield known.adopt(entry if entry.action == "rename" else entry.with_ends(partial(_renamed, renames, graph)))


def _renamed(renames: Renames, graph: SkillGraph, logged: str | None, path: str | None) -> End:
    """An entry's end with the name that later renames, which the files show, gave its skill."""
    if logged and (skill := graph.on_disk.get(renames.followed(logged, path, 0))):
        return (logged, path) if skill.id == graph.current_id(logged, path) else (skill.id, skill.path)
    return logged, path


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


def _open_refusals(history: History) -> list[LogEntry]:
    """The refusals that an import may take back: those that no rollback names."""
    return [entry for entry in history.entries if entry.is_refusal and not history.rollbacks_of(entry)]


def _settle(session: Session, new: Sequence[LogEntry], actor: str | None) -> tuple[list[RefusedEntry], list[LogEntry]]:
    """The entries to refuse, and the rollbacks of refusals that no longer hold. Those are numbered to follow `new`."""
    history = session.store.history
    if not _open_refusals(history) and all(entry.action in ("run", "health") for entry in new):
        return [], []
    with closing(session.fork(new)) as merged:
        entries, refusals = list(merged.store.history.entries), _open_refusals(merged.store.history)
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
    if not preview(session, more, limit=1).breaches:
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
    return violations | (_replayed(session, more, rollbacks) if preview(session, more, limit=1).breaches else {})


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
            waiting = [each.entries[0] for each in refused]  # a later entry may have made room for one
        violations = {}
        for attempt in refused:
            taken_back = history.entries[(attempt.entries[0].undoes or 0) - 1]
            violations[taken_back.undoes or 0] = list(map(_without_proof, attempt.violations))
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
