"""Opening, reloading and closing a library. The verbs are in the classes that build on this one."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from skilllog.dsl import BadInput, Source, Value, did_you_mean
from skilllog.engine import check as checks, edits, log as logs, workspace as ws
from skilllog.engine.datalog import Limits, known_engine

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_paths(given: Paths) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, str | os.PathLike) else tuple(map(Path, given))


class LibraryBase:
    def __init__(self, session: ws.Session) -> None:
        self._session = session
        self.actor = session.options.actor
        self._watcher: ws.Watcher | None = None
        self._is_stale = False

    @classmethod
    def open(
        cls,
        *roots: Paths,
        rules: Paths = (),
        params: Mapping[str, Value] | None = None,
        engine: str = "auto",
        limits: Limits | None = None,
        store: PathLike | None = None,
        at: int | None = None,
        actor: str | None = None,
        model: str | None = None,
        progress: ws.Progress | None = None,
    ) -> Self:
        """Opens the skills below the roots, by default the current folder. Each part is read when first needed.

        `rules` are files or folders beyond those in skilllog.toml, `store` is where the log is kept, `at` opens the
        graph as it stood after that log entry, and `actor` is who the log says made each edit.
        """
        options = ws.Options(
            roots=tuple(path for root in roots for path in as_paths(root)),
            rules=as_paths(rules),
            params=dict(params or {}),
            engine=known_engine(engine),
            limits=limits or Limits(),
            store=None if store is None else os.fspath(store),
            at=at,
            actor=actor,
            model=model,
            progress=progress or (lambda task, done, total: None),
        )
        return cls(ws.Session(options))

    @property
    def roots(self) -> tuple[Path, ...]:
        return self._session.options.roots

    @property
    def config_folder(self) -> Path:
        """The folder of the skilllog.toml in use, to which its rule files are relative. With none, the first root."""
        config = self._session.config
        return config.file.parent if config.file else self.roots[0]

    @property
    def files_above(self) -> list[Path]:
        """The config and the log that are in use from folders above the first root."""
        session, home = self._session, self._session.home
        config = [session.config.file] if session.config.file and session.config.is_above else []
        log = home.log_folder / logs.DEFAULT_LOG
        is_used = not session.options.store and home.log_folder != home.root and os.path.lexists(log)
        return [*config, *[log] * is_used]

    @property
    def engine(self) -> str:
        return self._session.options.engine

    @property
    def warnings(self) -> list[str]:
        """The warnings about the rules and the config. None of them stops the library from being used."""
        session = self._session
        program = session.program if session.has_own_rules or session.config.severities else None
        known = {
            checks.UNUSED_IGNORE,
            *(invariant.relation.name for invariant in (program.invariants if program else ())),
        }
        unknown = [
            f"{session.config.name}: warning: there is no rule `{name}` to give a severity; "
            + (did_you_mean(name, known) or "`skilllog rules` lists them")
            for name in session.config.severities
            if name not in known
        ]
        unused_logs = [
            f"warning: {root / logs.DEFAULT_LOG} is not read, since the log is the first root's; --store names another"
            for root in self.roots[1:]
            if not session.options.store and os.path.lexists(root / logs.DEFAULT_LOG)
            if root.resolve() != session.home.log_folder
        ]
        return [*map(str, program.warnings if program else ()), *unknown, *unused_logs]

    def with_rules(self, *sources: Source, engine: str | None = None) -> Self:
        """The same skills and log, under these rules as well. A source with a path stands in for that file."""
        session = self._session.with_rules(sources, known_engine(engine or self.engine))
        session.rules  # noqa: B018 - compiles now, so that a fault is raised where it was made
        return type(self)(session)

    def reload(self, changed: Collection[Path] = ()) -> None:
        """Reads the files again. If they cannot be used, it raises and the library stays as it was.

        Given all the paths that have `changed`, it reads only their folders, unless they hold rules or a manifest.
        """
        if changed and not self._session.files.changed_above() and (patched := ws.patch(self._session, changed)):
            self._session = patched
            return
        stale, self._session = self._session, self._session.reloaded()
        stale.close()

    def follow_files(self) -> None:
        """Starts watching the files, so that `refresh` knows whether one has changed."""
        self._watcher = ws.Watcher(self._session)

    def refresh(self) -> None:
        """Reloads if a file has changed since `follow_files`. It keeps raising while the files cannot be used."""
        if self._watcher and self._session.files.changed_above():
            self._is_stale = True
        if self._watcher and (changed := self._watcher.changed()) and not self._is_stale:
            self._is_stale = True  # until the patch is known to have worked
            if patched := ws.patch(self._session, changed):
                self._session, self._is_stale = patched, False
        if self._is_stale:
            with suppress(BadInput):  # then the old watch goes on
                self.follow_files()  # anew, since the change may have brought a link or replaced a root
            self.reload()
            self._is_stale = False

    def unchanged(self) -> AbstractContextManager[None]:
        """Takes in what other processes have logged, and keeps other threads from changing it during the block."""
        return self._session.current()

    def as_actor(self, actor: str | None) -> Self:
        """The library as it is loaded now, with edits logged as made by someone else."""
        other = copy.copy(self)
        other.actor = actor
        return other

    def changes(self, stop: threading.Event) -> Iterator[set[Path]]:
        """Blocks, and yields the paths each time that files have changed, until `stop` is set. `reload` takes them."""
        return ws.wait_for_changes(lambda: self._session, stop)

    def require_skills(self) -> None:
        """Checks that the roots hold a skill, and raises if not, which is most often a wrong path."""
        self._session.graph.require_skills()

    def require_parts(self) -> None:
        """Checks that the roots hold a skill, an agent or any other part, and raises if not."""
        self._session.graph.require_parts()

    def _evidence(self, reason: str, task: str | None = None, trace: str | None = None) -> edits.Evidence:
        return edits.Evidence(reason, task, trace, self.actor)

    def cancel(self) -> None:
        """From any thread: makes the question in progress raise Cancelled."""
        self._session.cancel()

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, fault: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
