"""Reads a commit and the working tree side by side, and gives the working tree's rules the facts on the change.

Both sides have today's rules and config, so only their files differ.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from skilllog.dsl import BadInput, Invariant

from .. import check as checks, log as logs
from ..files.forking import side_by_side
from ..files.git import Checkout, top_of
from ..files.staging import cleaning_up_on_sigterm
from ..repository import real_path
from ..workspace import Project, Session, Snapshot
from .change_facts import CHANGE_INPUTS, OldFiles, change_inputs
from .commit_files import CommitFiles
from .new_findings import FindingMatcher
from .pairing import Pairing
from .version import FindingWithArgs, Version, VersionReader

# The names of a top level and of the folders above it can say what lies there, as in `.claude/skills`.
_FOLDERS_KEPT = 3


class Comparison:
    """The working tree, as a fresh checkout of it would be, beside a commit.

    `session` is the working tree's, and `commit` is None before the first one. A later root that git does not keep is
    the same on both sides.
    """

    def __init__(self, given: Session, ref: str) -> None:
        self._ref, self._roots = ref, given.options.roots
        tops = {root: top_of(root) for root in self._roots}
        if not tops[first := self._roots[0]]:
            cure = "name a folder of a clone with -L, or run `git init` and commit it"
            raise BadInput(f"{first} is in no git repository, so there is no `{ref}` to compare with; {cure}")
        checkouts = {top: Checkout(top) for top in tops.values() if top}
        self._checkouts = {
            root: checkouts[top] for root, top in tops.items() if top and checkouts[top].keeps(root.resolve())
        }
        if first not in self._checkouts:
            raise BadInput(f"git ignores {first}, so no commit holds it; name a tracked folder with -L")
        self._commits = {checkout: checkout.commit(ref) for checkout in dict.fromkeys(self._checkouts.values())}
        self.commit = self._commits[self._checkouts[first]]
        self._ignored = {path for checkout in self._commits for path in checkout.ignored}
        self.session = self._open_new(given)

    def _open_new(self, given: Session) -> Session:
        real = {root: real_path(root) for root in self._checkouts}

        def is_excluded(path: str, root: Path) -> bool:
            is_ignored = root in real and f"{real[root]}/{path}" in self._ignored
            return is_ignored or bool(given.config.exclude and given.config.excludes(path, root))

        return given.with_snapshot(Snapshot(given.project, is_excluded if self._ignored else None))

    def read(self, only: Sequence[Invariant] | None = ()) -> tuple[Pairing, list[FindingWithArgs]]:
        """Gives `session` the facts on the change, and returns the two sides, paired, and the commit's findings.

        `only` are the invariants to check in the commit, and None stands for all. With none, all facts are given.
        """
        new = self.session

        def scan_new() -> tuple[list[Invariant], bool]:
            checks.warm_up(new, self._hide_uncommitted)
            invariants = checks.active_invariants(new, only)
            checks.prefetch(new, invariants)
            new.graph.scanner.scan_all()
            read = new.program.upstream(each.relation.id for each in invariants)
            reads_edges = any(new.program.bundled(name).id in read for name in ("gained_edge", "dropped_edge"))
            return invariants, only == () or reads_edges

        def read_new() -> Version:
            later = new.program.downstream(new.program.bundled(name).id for name in CHANGE_INPUTS)
            # The evaluator keeps the rows, so only the rules on the change itself wait for the old side.
            for invariant in (each for each in invariants if each.relation.id not in later):
                new.evaluator.rows(invariant.relation)
            return VersionReader(new).version(with_edges=with_edges)

        def read_old() -> tuple[list[FindingWithArgs], Version]:
            old, roots = self._open_old(places)
            with closing(old):
                reader = VersionReader(old, roots)
                return reader.findings(invariants), reader.version(with_edges=with_edges)

        with cleaning_up_on_sigterm(), TemporaryDirectory(prefix="skilllog-", ignore_cleanup_errors=True) as scratch:
            # The old side is read second, so it finds nearly all of its files parsed in the cache.
            (invariants, with_edges), places = side_by_side(scan_new, lambda: self._write_old(scratch))
            after, (findings, before) = side_by_side(read_new, read_old)
            pairing, _ = side_by_side(
                lambda: Pairing(before, after), lambda: shutil.rmtree(scratch, ignore_errors=True)
            )
        if not before.parts:
            new.graph.require_parts()
        old_files = OldFiles(new.graph, {root: (each, self._commits[each]) for root, each in self._checkouts.items()})
        new.change_inputs.update(change_inputs(pairing, old_files, new.graph, self._ref))
        new.evaluator.forget(CHANGE_INPUTS)
        return pairing, findings

    def _write_old(self, scratch: str) -> dict[Path, Path]:
        """Writes each repository's commit below a folder, and gives the place of each top level."""
        places = {}
        for checkout, commit in self._commits.items():
            top = checkout.top
            place = places[top] = Path(mkdtemp(dir=scratch), *top.parts[1:][-_FOLDERS_KEPT:]).resolve()
            own = (root for root, each in self._checkouts.items() if each is checkout)
            try:
                CommitFiles(checkout, place, [root.resolve().relative_to(top).as_posix() for root in own]).write(commit)
            except OSError as fault:
                cure = "TMPDIR names the folder to use"
                raise BadInput(f"the old commit cannot be written to {scratch}: {fault.strerror}; {cure}") from None
        return places

    def _open_old(self, places: Mapping[Path, Path]) -> tuple[Session, dict[Path, Path]]:
        """The library that `_write_old` wrote, and today's root for each of its roots."""
        new, config = self.session, self.session.config
        roots = {self._old_path(root, root.resolve(), places) or root: root for root in self._roots}
        options = replace(new.options, roots=tuple(roots), at=None, progress=lambda task, done, total: None)
        project = Project(options, config)
        excluded = (lambda path, root: config.excludes(path, roots[root])) if config.exclude else None
        snapshot = Snapshot(project, excluded, is_committed=True)
        old = Session(project, new.rules, snapshot, log=logs.MemoryLog(self._old_entries(places)))
        self._hide_uncommitted(old)
        return old, roots

    def _hide_uncommitted(self, session: Session) -> None:
        """Makes paths lead nowhere that no commit could hold: ignored files, and folders with nothing else in them."""
        folders, walked = session.graph.layout.folders, session.snapshot.reading.listings
        hidden = set(self._ignored)
        for folder in sorted(walked, reverse=True):
            if all(f"{folder}/{name}" in hidden for name in walked[folder]):
                hidden.add(folder)
        hidden -= {real_path(root) for root in session.options.roots}
        for folder in {os.path.dirname(path) for path in hidden}:  # noqa: PTH120
            names = folders.names_in(folder).items()
            folders.listed[folder] = {name: is_folder for name, is_folder in names if f"{folder}/{name}" not in hidden}

    def _old_entries(self, places: Mapping[Path, Path]) -> list[logs.LogEntry]:
        """The log that the commit holds. One that is not committed is no part of the change, so both sides have it."""
        new = self.session
        if not new.options.store and os.path.lexists(new.project.log_folder / logs.DEFAULT_LOG):
            folder = self._old_path(self._roots[0], new.project.log_folder, places)
            if folder and os.path.lexists(folder / logs.DEFAULT_LOG):
                with suppress(BadInput):  # such as a pointer to a large file's store
                    log = logs.SQLiteLog(folder / logs.DEFAULT_LOG, inside=folder)
                    return new.view(log).entries_from(1)
        return list(new.store.history.entries)

    def _old_path(self, root: Path, real: Path, places: Mapping[Path, Path]) -> Path | None:
        checkout = self._checkouts.get(root)
        return places[checkout.top] / real.relative_to(checkout.top) if checkout else None


def compared_session(given: Session, ref: str) -> Session:
    comparison = Comparison(given, ref)
    comparison.read()
    return comparison.session


def check_since(given: Session, ref: str, only: Sequence[Invariant] | None = None) -> checks.Report:
    """The findings that the working tree has and the commit does not."""
    comparison = Comparison(given, ref)
    with closing(comparison.session) as session:
        pairing, old = comparison.read(only)
        matcher = FindingMatcher(session, pairing)
        found = matcher.merged(VersionReader(session).findings(checks.active_invariants(session, only)))
        new = matcher.new_findings(old, found)
        unused_before, unused = (checks.unused_ignores(session, (e.finding for e in side)) for side in (old, found))
        report = checks.report_of(session, new, [each for each in unused if only is None and each not in unused_before])
        shown = len(checks.report_of(session, [each.finding for each in found]).findings)
        return replace(report, existing=shown - len(new) + report.ignored)
