"""Reads a commit and the working tree side by side, and gives the working tree's rules the facts on the change."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

from skilllog.dsl import Invariant

from .. import check as checks, workspace as ws
from ..files.forking import side_by_side
from ..files.staging import cleaning_up_on_sigterm
from .change_facts import CHANGE_INPUTS, change_inputs
from .changed_files import changed_file_inputs
from .new_findings import FindingMatcher, merged
from .pairing import Pairing
from .sides import Sides
from .version import FindingWithArgs, Version, VersionReader

Result = TypeVar("Result")


class Comparison(NamedTuple):
    """The working tree compared with a commit.

    `session` is the working tree's, with the facts on the change. `commit` is None before the first one.
    """

    session: ws.Session
    commit: str | None
    pairing: Pairing
    old_findings: list[FindingWithArgs]


def compare(
    given: ws.Session, ref: str, use: Callable[[Comparison], Result], only: Sequence[Invariant] | None = ()
) -> Result:
    """Compares the library with a commit, and gives what `use` makes of the comparison.

    `only` are the invariants to check in the commit, and None stands for all. With none, all facts are given.
    """
    sides = Sides(given, ref)
    new = sides.new

    def invariants() -> list[Invariant]:
        return checks.active_invariants(new, only)

    def reads_edges() -> bool:
        read = new.program.upstream(each.relation.id for each in invariants())
        return only == () or any(new.program.bundled(name).id in read for name in ("gained_edge", "dropped_edge"))

    def scan_new() -> None:
        checks.warm_up(new)
        sides.hide_uncommitted(new)
        checks.prefetch(new, invariants())
        new.graph.scanner.scan_all()

    def read_new() -> Version:
        later = new.program.downstream(new.program.bundled(name).id for name in CHANGE_INPUTS)
        # The evaluator keeps the rows, so only the rules on the change itself wait for the old side.
        for invariant in invariants():
            if invariant.relation.id not in later:
                new.evaluator.rows(invariant.relation)
        return _reader(new).version(with_edges=reads_edges())

    def read_old() -> tuple[Version, list[FindingWithArgs]]:
        old, roots = sides.open_old(places)
        with closing(old):
            reader = VersionReader(old, roots)
            findings = reader.findings(invariants())
            return reader.version(with_edges=reads_edges()), findings

    def conclude() -> Result:
        pairing = Pairing(before, after)
        if not before.parts:
            new.graph.require_parts()
        new.change_inputs.update(change_inputs(pairing, new.graph, ref) | changed_file_inputs(new.graph, sides.commits))
        new.evaluator.forget(CHANGE_INPUTS)
        return use(Comparison(new, sides.commit, pairing, old_findings))

    with cleaning_up_on_sigterm(), TemporaryDirectory(prefix="skilllog-", ignore_cleanup_errors=True) as scratch:
        # The old side is read second, so it finds nearly all of its files parsed in the cache.
        _, places = side_by_side(scan_new, lambda: sides.write_old(scratch))
        after, (before, old_findings) = side_by_side(read_new, read_old)
        result: Result = side_by_side(conclude, lambda: shutil.rmtree(scratch, ignore_errors=True))[0]
    return result


def check_since(given: ws.Session, ref: str, only: Sequence[Invariant] | None = None) -> checks.Report:
    """The findings that the working tree has and the commit does not."""
    return compare(given, ref, lambda comparison: _report(comparison, only), only)


def _report(comparison: Comparison, only: Sequence[Invariant] | None) -> checks.Report:
    session, _, pairing, old = comparison
    with closing(session):
        on_references, on_groups = (
            {str(rule) for (rule,) in session.rows(name)} for name in ("reference_rule", "group_rule")
        )
        found = merged(_reader(session).findings(checks.active_invariants(session, only)), on_references)
        new = FindingMatcher(pairing, on_references, on_groups).new_findings(old, found)
        unused_before, unused = (checks.unused_ignores(session, (e.finding for e in side)) for side in (old, found))
        report = checks.report_of(session, new, [each for each in unused if only is None and each not in unused_before])
        shown = len(checks.report_of(session, [each.finding for each in found]).findings)
        return replace(report, existing=shown - len(new) + report.ignored)


def _reader(session: ws.Session) -> VersionReader:
    return VersionReader(session, {root: root for root in session.options.roots})
