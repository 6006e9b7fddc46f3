"""Appends to the log: observations unchecked, and edits unless they would newly violate an error invariant."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice
from typing import NamedTuple, TypeVar

from skilllog.dsl import BadInput, Invariant, Row, possible, unify

from ..check.findings import Finding, finding_of, ignores_of, in_scope, severity_of
from ..datalog import Answers, Change, Changes, HypotheticalLookup, Prover, Step, consequences, from_details, results
from ..log import LogEntry, MemoryLog
from ..repository import Edge, Skill
from ..workspace.session import Session
from .edges import ShownEdge
from .entries import Evidence

Item = TypeVar("Item")

MAX_BREACHES = 10
_SWITCH = "SKILLLOG_KEEP_REQUESTS"
_ON, _OFF = ("", "1", "true", "yes", "on"), ("0", "false", "no", "off")

# Builds the entries to append. It is called again whenever the log has moved on, since what an edit means
# depends on what came before it.
EntryBuilder = Callable[[], Sequence[LogEntry]]


@dataclass(frozen=True, kw_only=True)
class Breach(Finding):
    """A finding that does not exist yet, with its proof as it would be."""

    proof: Step


@dataclass(frozen=True)
class Proposal:
    """The result of an edit. `entries` were, or would be, appended. `history` and `edges` are the pair's, as of now."""

    accepted: bool
    violations: list[Breach]
    entries: list[LogEntry]
    history: list[LogEntry] = field(default_factory=list)
    edges: list[ShownEdge] = field(default_factory=list)
    note: str | None = None


class Refused(Exception):
    """Raised where an edit would create a new violation of an error invariant. Nothing was changed."""

    def __init__(self, proposal: Proposal) -> None:
        self.proposal, self.violations = proposal, proposal.violations
        super().__init__("; ".join(f"{each.message} [{each.rule}]" for each in proposal.violations))


class Preview(NamedTuple):
    """What entries would do: their breaches and, where the check worked them out, the rows for a commit to reuse."""

    breaches: list[Breach]
    changes: Changes | None = None
    after: HypotheticalLookup | None = None


def preview(session: Session, entries: Sequence[LogEntry], limit: int = MAX_BREACHES) -> Preview:
    """Checks numbered entries without applying them. Breaches about the edited skills come first."""
    whole, *others = session.judges()
    if whole is not session:

        def as_there(own: Sequence[LogEntry]) -> list[LogEntry]:
            return whole.view(whole.log).shown(session.view(session.log).stored(own))

        # From memory, since entries that a transaction has accepted so far are not in the file yet.
        whole.store.catch_up(MemoryLog(as_there(session.store.history.entries)))
        whole.drop_stale_rows()
        if (breaches := preview(whole, as_there(entries), limit).breaches) or not others:
            return Preview(breaches)
    if session.store.amends(entries):
        with closing(session.fork(entries)) as amended:
            return Preview(breaches_between(session, amended, limit))
    ends = [(entry.source, entry.target) for entry in entries if entry.source]
    return _preview_changes(session, session.store.preview(entries), ends, limit)


def _preview_changes(session: Session, changes: Changes, ends: Sequence[tuple[str, str | None]], limit: int) -> Preview:
    """Checks changes to the inputs without making them. `ends` are the edited pairs of skills."""
    affected = session.program.downstream(changes)
    guards = [guard for guard in _guards(session) if guard.relation.id in affected]
    sources, edited = {source for source, _ in ends}, {end for pair in ends for end in pair}

    def question(after: Answers) -> Preview:
        new = _new_violations(session, after, guards)
        new.sort(key=lambda each: (-len(edited.intersection(each[1])), sources.isdisjoint(each[1][:1]), str(each[1])))
        breaches = list(islice(_breaches(session, after, new), limit))
        return Preview(breaches, changes, after if isinstance(after, HypotheticalLookup) else None)

    return session.ask(question, assuming=changes)


def breaches_if_declared(session: Session, edges: Sequence[Edge], limit: int) -> list[Breach]:
    """The new violations of error invariants, if files declared these edges. Those about the last edge come first."""
    for judge in session.judges():
        with judge.current():
            added = {"declared_edge": edges, "stated_edge": list(filterfalse(judge.store.history.is_present, edges))}
            changes = {
                judge.program.bundled(name).id: Change({tuple(edge): "to be declared" for edge in rows})
                for name, rows in added.items()
                if rows
            }
            if breaches := _preview_changes(judge, changes, [edges[-1][::2]], limit).breaches:
                return breaches
    return []


def breaches_between(before: Session, after: Session, limit: int | None = MAX_BREACHES) -> list[Breach]:
    """Compares two sessions whole, for changes to the skills themselves, which can touch any input."""
    new = _new_violations(before, after.evaluator, _guards(after))
    with after.evaluator.question():
        return list(islice(_breaches(after, after.evaluator, new), limit))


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
                yield Breach(**vars(in_scope(finding, session)), proof=prover.prove(invariant.relation, row))


def propose(session: Session, build: EntryBuilder, *, dry_run: bool = False) -> Proposal:
    """Appends all the entries, unless there is a breach or it is a dry run."""
    if not dry_run:
        session.store.require_writable()
    with session.current():
        # Checked before the write lock is taken, so that other writers wait only when they have raced this one.
        entries, checked = _check(session, build())
        if entries and not checked.breaches and not dry_run:
            with session.store.writing() as is_behind:
                if is_behind:
                    session.drop_stale_rows()
                    entries, checked = _check(session, build())
                if not checked.breaches:
                    _apply(session, entries, checked)
    return Proposal(not checked.breaches, checked.breaches, entries)


def commit(session: Session, build: EntryBuilder) -> list[LogEntry]:
    """Appends all the entries and gives them, or raises `Refused`."""
    if not (proposal := propose(session, build)).accepted:
        raise Refused(proposal)
    return proposal.entries


def commit_those_that_pass(session: Session, build: EntryBuilder) -> tuple[list[LogEntry], list[Proposal]]:
    """Appends the entries that pass, and gives them with a proposal for each one refused. Earlier entries win."""
    accepted: list[LogEntry] = []
    refused: list[Proposal] = []

    def admit(batch: Sequence[LogEntry]) -> bool:
        entries, checked = _check(session, batch, limit=1)
        if not checked.breaches:
            _apply(session, entries, checked)
            accepted.extend(entries)
        elif len(batch) == 1:
            refused.append(Proposal(False, checked.breaches, entries))
        session.options.progress("Checking edits", len(accepted) + len(refused), len(proposed))
        return not checked.breaches

    with session.current(), session.store.writing():
        session.drop_stale_rows()
        bisect(proposed := build(), admit)
    return accepted, refused


def bisect(batch: Sequence[Item], admit: Callable[[Sequence[Item]], bool]) -> None:
    """Offers a batch whole and, where it is not admitted, each half in turn, down to single items."""
    if batch and not admit(batch) and len(batch) > 1:
        bisect(batch[: len(batch) // 2], admit)
        bisect(batch[len(batch) // 2 :], admit)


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


def _check(session: Session, proposed: Sequence[LogEntry], limit: int = MAX_BREACHES) -> tuple[list[LogEntry], Preview]:
    entries = session.store.numbered(as_kept(session, proposed))
    return entries, preview(session, entries, limit)


def _apply(session: Session, entries: Sequence[LogEntry], checked: Preview) -> None:
    session.store.apply(entries, checked.changes)
    session.drop_stale_rows(checked.after)
