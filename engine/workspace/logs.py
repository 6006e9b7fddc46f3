"""Chooses where the log is kept, and moves it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput

from .. import log as logs
from ..files.cache import content_key
from ..repository import Skill
from .config import Config
from .project import Project
from .rules import Rules

_SCHEME = re.compile(r"([\w+]+)://")


class _DefaultLog:
    """The log that is used without `--store`. Its place is not settled until there is one to read or to write."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def entries_from(self, number: int) -> list[logs.LogEntry]:
        return self._log.entries_from(number) if self._project.has_log() else []

    def writing(self) -> AbstractContextManager[logs.Transaction]:
        return self._log.writing()

    @property
    def _log(self) -> logs.Log:
        project = self._project
        folder = project.roots[0] if project.log_folder == project.root else project.log_folder
        return logs.SQLiteLog(folder / logs.DEFAULT_LOG, inside=folder)


def is_url(store: str) -> bool:
    return bool(_SCHEME.match(store))


def open_log(store: str | None, project: Project, fingerprint: Callable[[], logs.Fingerprint]) -> logs.Log:
    if not store:
        return _DefaultLog(project)
    if not (scheme := _SCHEME.match(store)):
        return logs.SQLiteLog(Path(store).expanduser())
    if scheme[1] not in ("postgresql", "postgres"):
        raise BadInput(f"a store is a file's path or a postgresql:// URL, not {scheme[0]}")
    return logs.PostgresLog(store, fingerprint)


def fingerprint_of(skills: Iterable[Skill], rules: Rules, config: Config) -> logs.Fingerprint:
    """Hashes all that decides whether an edit is refused. It is the same wherever the files are checked out."""
    program, files = rules.compiled.program, rules.files
    tables = [sorted(files.table(each).rows.lines) for each in program.relations.values() if each.table]
    settings = (
        sorted((name, param.value) for name, param in program.params.items()),
        sorted(config.severities.items()),
        [(ignore.rule, ignore.path, ignore.skill) for ignore in config.ignores],
    )
    return logs.Fingerprint(
        content_key(*sorted(content_key(repr(replace(skill, root=Path(), aliases=()))) for skill in skills)),
        content_key(*sorted(source.fingerprint for source in rules.compiled.sources), repr(tables), repr(settings)),
    )


def why_out_of_sync(log: logs.Log) -> str | None:
    return log.why_out_of_sync() if isinstance(log, logs.PostgresLog) else None


def copy_log(source: logs.Log, target: logs.Log) -> int:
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
