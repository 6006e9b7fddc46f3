"""Opens the two libraries that are compared. Both have today's rules and config, so only their files differ."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from skilllog.dsl import BadInput

from .. import log as logs
from ..files.checkout import top_of
from ..files.git import Checkout
from ..repository import real_path
from ..workspace import Project, Session, Snapshot
from .commit_files import CommitFiles

# The names of a top level and of the folders above it can say what lies there, as in `.claude/skills`.
_FOLDERS_KEPT = 3


class Sides:
    """The working tree as a fresh checkout of it would be, and a commit.

    A later root that git does not keep is the same on both sides.
    """

    def __init__(self, session: Session, ref: str) -> None:
        self._given, self._roots = session, session.options.roots
        tops = {root: top_of(root) for root in self._roots}
        if not tops[self._roots[0]]:
            cure = "name a folder of a clone with -L, or run `git init` and commit it"
            raise BadInput(f"{self._roots[0]} is in no git repository, so there is no `{ref}` to compare with; {cure}")
        checkouts = {top: Checkout(top) for top in tops.values() if top}
        self._checkouts = {root: checkouts[top] for root, top in tops.items() if top and _keeps(checkouts[top], root)}
        if self._roots[0] not in self._checkouts:
            raise BadInput(f"git ignores {self._roots[0]}, so no commit holds it; name a tracked folder with -L")
        self._commits = {checkout: checkout.commit(ref) for checkout in dict.fromkeys(self._checkouts.values())}
        self.commit = self._commits[self._checkouts[self._roots[0]]]
        self.commits = {root: (each, self._commits[each]) for root, each in self._checkouts.items()}
        self._ignored = {path for checkout in self._commits for path in checkout.ignored}
        self.new = self._open_new()

    def _open_new(self) -> Session:
        given, real = self._given, {root: real_path(root) for root in self._checkouts}

        def is_excluded(path: str, root: Path) -> bool:
            is_ignored = root in real and f"{real[root]}/{path}" in self._ignored
            return is_ignored or bool(given.config.exclude and given.config.excludes(path, root))

        return given.with_snapshot(Snapshot(given.project, is_excluded if self._ignored else None))

    def write_old(self, scratch: str) -> dict[Path, Path]:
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

    def open_old(self, places: Mapping[Path, Path]) -> tuple[Session, dict[Path, Path]]:
        """The library that `write_old` wrote, and today's root for each of its roots."""
        new, config = self.new, self.new.config
        roots = {self._old_path(root, root.resolve(), places) or root: root for root in self._roots}
        options = replace(new.options, roots=tuple(roots), at=None, progress=lambda task, done, total: None)
        project = Project(options, config)
        excluded = (lambda path, root: config.excludes(path, roots[root])) if config.exclude else None
        snapshot = Snapshot(project, excluded, is_committed=True)
        old = Session(project, new.rules, snapshot, log=logs.MemoryLog(self._old_entries(places)))
        self.hide_uncommitted(old)
        return old, roots

    def hide_uncommitted(self, session: Session) -> None:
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
        new = self.new
        if not new.options.store and new.project.has_log():
            folder = self._old_path(self._roots[0], new.project.log_folder, places)
            if folder and os.path.lexists(folder / logs.DEFAULT_LOG):
                with suppress(BadInput):  # such as a pointer to a large file's store
                    log = logs.SQLiteLog(folder / logs.DEFAULT_LOG, inside=folder)
                    return new.view(log).entries_from(1)
        return list(new.store.history.entries)

    def _old_path(self, root: Path, real: Path, places: Mapping[Path, Path]) -> Path | None:
        checkout = self._checkouts.get(root)
        return places[checkout.top] / real.relative_to(checkout.top) if checkout else None


def _keeps(checkout: Checkout, root: Path) -> bool:
    real = root.resolve()
    return checkout.ignored.isdisjoint(map(Path.as_posix, (real, *real.parents)))
