"""Chooses where the log is kept, and shows it with paths from the roots.

The default log's paths start at its own folder, and those of a `--store` at the top of the repository. Ids are the same
everywhere. Earlier releases gave them as seen from the log's folder or from the roots, so a skill is found by its
place.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from skilllog.dsl import BadInput

from .. import log as logs, repository
from ..files.cache import content_key
from ..log import End, Log, LogEntry, Transaction, plain_id
from ..repository import Skill
from .config import Config, path_from
from .project import Project
from .rules import Rules
from .snapshot import Snapshot

_SCHEME = re.compile(r"([\w+]+)://")


def is_url(store: str) -> bool:
    return bool(_SCHEME.match(store))


def open_log(store: str | None, project: Project, fingerprint: Callable[[], logs.Fingerprint]) -> Log:
    if not store:
        folder = project.roots[0] if project.log_folder == project.root else project.log_folder
        return logs.SQLiteLog(folder / logs.DEFAULT_LOG, inside=folder)
    if not (scheme := _SCHEME.match(store)):
        return logs.SQLiteLog(Path(store).expanduser())
    if scheme[1] not in ("postgresql", "postgres"):
        raise BadInput(f"a store is a file's path or a postgresql:// URL, not {scheme[0]}")
    try:
        return logs.PostgresLog(store, fingerprint)
    except ImportError:
        raise BadInput("a PostgreSQL store needs `pip install 'psycopg[binary]'`") from None


def fingerprint_of(skills: Iterable[Skill], rules: Rules, config: Config) -> logs.Fingerprint:
    """Hashes all that decides whether an edit is refused. It is the same wherever the files are checked out."""
    program, files = rules.compiled.program, rules.files
    tables = [sorted(files.table(each).rows.lines) for each in program.relations.values() if each.table]
    settings = (
        sorted((name, param.value) for name, param in program.params.items()),
        sorted(config.severities.items()),
        [(ignore.rule, ignore.path, ignore.skill) for ignore in config.ignores],
    )
    sources = sorted(source.fingerprint for source in rules.compiled.sources)
    return {
        "skills": content_key(*sorted(content_key(repr(replace(each, root=Path(), aliases=()))) for each in skills)),
        "rules": content_key(*sources, repr(tables), repr(settings)),
    }


def copy_log(source: Log, target: Log) -> int:
    """Copies a log and counts the new entries. The target must be empty, or hold an earlier state of the same log."""
    entries = source.entries_from(1)
    if not entries:
        raise BadInput("the log is empty, so there is nothing to copy; --store names the log to copy from")
    with target.writing() as transaction:
        present = transaction.entries_from(1)
        if entries[: len(present)] != present:
            raise BadInput(
                "the other store holds entries that this log lacks, so nothing was copied; `import` merges two logs"
            )
        transaction.append(entries[len(present) :])
    return len(entries) - len(present)


class LogView(Log):
    """Translates entries as they are read and appended. The path of a skill outside the roots starts with `..`."""

    def __init__(self, log: Log, project: Project, snapshot: Snapshot, *, is_store: bool) -> None:
        self._log, self._project, self._snapshot, self._is_store = log, project, snapshot, is_store
        self._folder = project.top if is_store else project.log_folder  # where the stored paths start
        self._shown_ends: dict[End, End] = {}
        self._shown_ids: dict[str, str] = {}

    def entries_from(self, number: int) -> list[LogEntry]:
        return self.shown(self._log.entries_from(number))

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._log.writing() as (entries_from, append):
            yield Transaction(lambda number: self.shown(entries_from(number)), lambda new: append(self.stored(new)))

    def shown(self, entries: Sequence[LogEntry]) -> list[LogEntry]:
        if not entries or self._project.top == self._folder == self._project.root:
            return list(entries)
        return [self._shown(entry) for entry in entries]

    def stored(self, entries: Sequence[LogEntry]) -> Sequence[LogEntry]:
        if not entries or self._folder == self._project.root:
            return entries
        return [self._stored(entry) for entry in entries]

    def _shown(self, entry: LogEntry) -> LogEntry:
        if entry.action == "health" and not self._is_store:
            return entry.with_folder(_way(self._project.root, self._folder / entry.folder))
        return entry.with_ends(self._shown_end)

    def _stored(self, entry: LogEntry) -> LogEntry:
        if entry.action == "health" and not self._is_store:
            return entry.with_folder(_way(self._folder, self._project.root / entry.folder))
        # A new name or an adapter lies in the root of the skill that it comes from.
        source, target = self._skills.get(entry.source or ""), self._skills.get(entry.target or "")
        source_path = self._stored_path(entry.source_path, source or target)
        return replace(
            entry, source_path=source_path, target_path=self._stored_path(entry.target_path, target or source)
        )

    def _stored_path(self, path: str | None, skill: Skill | None) -> str | None:
        is_in_a_root = skill and skill.root in self._project.roots and not (path or "").startswith("..")
        return path and path_from(self._folder, skill.root if skill and is_in_a_root else self._project.root, path)

    def _shown_end(self, logged: str | None, path: str | None) -> End:
        if logged is None or path is None:
            return logged and self._shown_ids.get(logged, logged), path
        if (logged, path) not in self._shown_ends:
            end = self._shown_ends[logged, path] = self._found(logged, path)
            self._shown_ids[logged] = end[0]
        return self._shown_ends[logged, path]

    def _found(self, logged: str, path: str) -> tuple[str, str]:
        starts = [self._folder, *(root.resolve() for root in self._project.roots if self._is_store)]
        places = {start: Path(os.path.realpath(start / path)) for start in starts}
        ids = {start: self._id_from_top(logged, start, place) for start, place in places.items()}
        found = (self._by_place.get((place, plain_id(ids[start]))) for start, place in places.items())
        # It has moved, or it is gone, renamed or made by maintenance.
        start = next(
            (each for each in reversed(starts[:2]) if os.path.lexists(each / path.partition("/")[0])), starts[-1]
        )
        if skill := next(filter(None, found), None) or self._skills.get(ids[start]):
            is_in_a_root = skill.root in self._project.roots
            return skill.id, skill.path if is_in_a_root else _way(self._project.root, skill.root / skill.path)
        roots = (root.resolve() for root in self._project.roots)
        root = next((each for each in roots if places[start].is_relative_to(each)), self._project.root)
        return ids[start], _way(root, places[start])

    def _id_from_top(self, logged: str, start: Path, place: Path) -> str:
        """An id with the plugin that could not be seen from `start`, and a twin's path from the top."""
        around = next((e for e in self._snapshot.surroundings.values() if place.is_relative_to(e.top)), None)
        if around is None or start == around.top:
            return logged
        name, path = plain_id(logged), _way(around.top, place)
        suffix = f"@{path}" if name != logged else ""
        return (name if ":" in name else repository.qualified_name(around.plugin_at(path), name)) + suffix

    @cached_property
    def _skills(self) -> dict[str, Skill]:
        """Every skill of the repository, as the roots have it where they do."""
        outer = (skill for around in self._snapshot.surroundings.values() for skill in around.skills)
        return {skill.id: skill for skill in (*outer, *self._snapshot.reading.skills)}

    @cached_property
    def _by_place(self) -> dict[tuple[Path, str], Skill]:
        return {(Path(os.path.realpath(e.root / e.path)), plain_id(e.id)): e for e in self._skills.values()}


def _way(start: Path, place: Path) -> str:
    return Path(os.path.relpath(place, start)).as_posix()
