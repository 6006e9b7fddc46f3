"""Finds the violations of error invariants that log entries would create. Old violations never count."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from skilllog.dsl import Clause, Invariant, Row, is_impossible, possible, substitute, substitute_terms, unify

from ..datalog import Answers, Changes, Step, TooMuchWork, Violation, consequences, from_details, prove
from ..log import LogEntry
from .findings import Finding, finding_of, ignores_of, severity_of
from .forks import fork
from .workspace import Workspace

MOST_BREACHES = 10


@dataclass(frozen=True, kw_only=True)
class Breach(Finding):
    """A finding that does not exist yet, with its proof as it would be."""

    proof: Step


def breaches_of(workspace: Workspace, entries: Sequence[LogEntry], most: int = MOST_BREACHES) -> list[Breach]:
    """The first few, those about the edited skills first. The entries are numbered, and not yet applied."""
    if workspace.store.amends(entries):
        with closing(fork(workspace, entries)) as amended:
            return breaches_between(workspace, amended, most)
    changes = workspace.store.preview(entries)
    ends = [(entry.source, entry.target) for entry in entries if entry.source]
    sources, edited = {source for source, _ in ends}, {end for pair in ends for end in pair}
    new = sorted(
        _new_violations(workspace, changes),
        key=lambda each: (-len(edited.intersection(each[1])), sources.isdisjoint(each[1][:1]), str(each[1])),
    )
    if not new:
        return []
    return workspace.ask(lambda after: list(islice(_breaches(workspace, after, new), most)), assuming=changes)


def breaches_between(before: Workspace, after: Workspace, most: int | None = MOST_BREACHES) -> list[Breach]:
    """For changes to the skills themselves, which can touch any input."""
    new: list[tuple[Invariant, Row]] = []
    for guard in after.program.invariants:
        if severity_of(guard, after.config) == "error" and (rows := after.evaluator.rows(guard.relation)):
            old = set(before.evaluator.rows(guard.relation))
            new += [(guard, row) for row in rows if row not in old]
    with after.evaluator.question():
        return list(islice(_breaches(after, after.evaluator, new), most))


def _new_violations(workspace: Workspace, changes: Changes) -> list[tuple[Invariant, Row]]:
    affected = workspace.program.downstream(changes)
    guards = [
        invariant
        for invariant in workspace.program.invariants
        if invariant.relation.id in affected and severity_of(invariant, workspace.config) == "error"
    ]
    added: dict[str, Collection[Row]]
    try:
        changed = consequences(workspace.lookup, changes, (guard.relation.id for guard in guards))
        added = {id_: change.added.keys() for id_, change in changed.items()}
    except TooMuchWork:
        with workspace.evaluator_assuming(changes) as after:
            relations = {guard.relation for guard in guards}
            added = {each.id: set(after.rows(each)) - set(workspace.evaluator.rows(each)) for each in relations}
    return [(guard, row) for guard in guards for row in added.get(guard.relation.id, ())]


def _breaches(workspace: Workspace, after: Answers, new: Sequence[tuple[Invariant, Row]]) -> Iterator[Breach]:
    for invariant, row in new:
        for violation in _worded(after, invariant, row):
            finding = finding_of(violation, workspace.graph, workspace.config)
            if not ignores_of(finding, workspace.config):
                yield Breach(**vars(finding), proof=prove(after, invariant.relation, row))


def _worded(after: Answers, invariant: Invariant, row: Row) -> Iterator[Violation]:
    """Nothing, where the row comes from another invariant of the same name."""
    clauses = [
        Clause(substitute_terms(clause.head, values), substitute(clause.body, values), clause.span)
        for clause in possible(invariant.details.rules)
        if (values := unify(clause.head[: len(row)], row)) is not None
    ]
    return from_details(invariant, after.select([each for each in clauses if not is_impossible(each.body)], 1))
