"""Finds the violations of error invariants that log entries would create. Old violations never count."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import Invariant, Row, possible, unify

from ..check.findings import Finding, finding_of, ignores_of, severity_of
from ..datalog import Answers, Change, Changes, HypotheticalLookup, Prover, Step, consequences, from_details, results
from ..log import LogEntry, MemoryLog
from ..repository import Edge
from ..workspace.session import Session
from .entries import Evidence, edge_entry

MAX_BREACHES = 10


@dataclass(frozen=True, kw_only=True)
class Breach(Finding):
    """A finding that does not exist yet, with its proof as it would be."""

    proof: Step


class Preview(NamedTuple):
    """What entries would do: their breaches and, where the check worked them out, the changes for a commit to reuse."""

    breaches: list[Breach]
    changes: Changes | None = None
    after: HypotheticalLookup | None = None


def preview(session: Session, entries: Sequence[LogEntry], most: int = MAX_BREACHES) -> Preview:
    """Checks numbered entries without applying them. Breaches about the edited skills come first."""
    if session.store.amends(entries):
        with closing(session.fork(entries)) as amended:
            return Preview(breaches_between(session, amended, most))
    ends = [(entry.source, entry.target) for entry in entries if entry.source]
    return preview_changes(session, session.store.preview(entries), ends, most)


def preview_changes(
    session: Session, changes: Changes, ends: Sequence[tuple[str, str | None]], most: int = MAX_BREACHES
) -> Preview:
    """Checks changes to the inputs without making them. `ends` are the edited pairs of skills."""
    affected = session.program.downstream(changes)
    guards = [guard for guard in _guards(session) if guard.relation.id in affected]
    sources, edited = {source for source, _ in ends}, {end for pair in ends for end in pair}

    def question(after: Answers) -> Preview:
        new = _new_violations(session, after, guards)
        new.sort(key=lambda each: (-len(edited.intersection(each[1])), sources.isdisjoint(each[1][:1]), str(each[1])))
        breaches = list(islice(_breaches(session, after, new), most))
        return Preview(breaches, changes, after if isinstance(after, HypotheticalLookup) else None)

    return session.ask(question, assuming=changes)


def breaches_outside(session: Session, entries: Sequence[LogEntry], most: int = MAX_BREACHES) -> list[Breach]:
    """Checks numbered entries as a run from the log's folder would, where that lies above the root."""
    if not entries or not (whole := session.whole()):
        return []

    def as_there(own: Sequence[LogEntry]) -> list[LogEntry]:
        return whole.view(whole.log).shown(session.view(session.log).stored(own))

    # From memory, since entries that a transaction has accepted so far are not in the file yet.
    whole.store.catch_up(MemoryLog(as_there(session.store.history.entries)))
    whole.drop_stale_rows()
    folder, root = whole.project.root, session.project.root
    return [
        replace(
            each,
            root=session.options.roots[0],
            path=each.path and Path(os.path.relpath(folder / each.path, root)).as_posix(),
        )
        if each.root == folder
        else each
        for each in preview(whole, as_there(entries), most).breaches
    ]


def breaches_if_declared(session: Session, edges: Sequence[Edge], most: int) -> list[Breach]:
    """The new violations of error invariants, if files declared these edges. Those about the last edge come first."""
    store, bundled = session.store, session.program.bundled
    new = [edge for edge in edges if not store.history.is_present(edge)]
    added = {"declared_edge": edges, "stated_edge": new}
    changes = {
        bundled(name).id: Change({tuple(edge): "to be declared" for edge in rows})
        for name, rows in added.items()
        if rows
    }
    if breaches := preview_changes(session, changes, [edges[-1][::2]], most).breaches:
        return breaches
    return breaches_outside(session, store.numbered([edge_entry(store, "add", each, Evidence()) for each in new]), most)


def breaches_between(before: Session, after: Session, most: int | None = MAX_BREACHES) -> list[Breach]:
    """Compares two sessions whole, for changes to the skills themselves, which can touch any input."""
    new = _new_violations(before, after.evaluator, _guards(after))
    with after.evaluator.question():
        return list(islice(_breaches(after, after.evaluator, new), most))


def _guards(session: Session) -> list[Invariant]:
    return [each for each in session.program.invariants if severity_of(each, session.config) == "error"]


def _new_violations(before: Session, after: Answers, guards: Sequence[Invariant]) -> list[tuple[Invariant, Row]]:
    if isinstance(after, HypotheticalLookup):
        changes = consequences(after, (guard.relation.id for guard in guards))
        return [(guard, row) for guard in guards for row in changes[guard.relation.id].added]
    new: list[tuple[Invariant, Row]] = []
    for guard in guards:
        if rows := after.rows(guard.relation):
            old = set(before.evaluator.rows(guard.relation))
            new += [(guard, row) for row in rows if row not in old]
    return new


def _breaches(session: Session, after: Answers, new: Sequence[tuple[Invariant, Row]]) -> Iterator[Breach]:
    prover = Prover(after)
    for invariant, row in new:
        # There are no details where the row comes from another invariant of the same name.
        details = [
            found
            for clause in possible(invariant.details.rules)
            if (values := unify(clause.head[: len(row)], row)) is not None
            for found in results(after, clause, values, 1)
        ]
        for violation in from_details(invariant, sorted(details)):
            finding = finding_of(violation, session.graph, session.config)
            if not ignores_of(finding, session):
                yield Breach(**vars(finding), proof=prover.prove(invariant.relation, row))
