"""Chooses where the log is kept, and moves it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from skilllog import dsl
from skilllog.dsl import BadInput

from .. import log as logs
from ..files.cache import content_key
from ..repository import Skill
from .config import Config
from .home import Home
from .rule_files import RuleFiles

_SCHEME = re.compile(r"([\w+]+)://")


class _DefaultLog:
    """The log that is used without `--store`. Its place is not settled until there is one to read or to write."""

    def __init__(self, home: Home, root: Path) -> None:
        self._home, self._root = home, root

    def entries_from(self, number: int) -> list[logs.LogEntry]:
        return self._log.entries_from(number) if self._home.may_have_log() else []

    def writing(self) -> AbstractContextManager[logs.Transaction]:
        return self._log.writing()

    @property
    def _log(self) -> logs.Log:
        folder = self._root if self._home.log_folder == self._home.root else self._home.log_folder
        return logs.SQLiteLog(folder / logs.DEFAULT_LOG, inside=folder)


def is_url(store: str) -> bool:
    return bool(_SCHEME.match(store))


def open_log(store: str | None, home: Home, root: Path, fingerprint: Callable[[], logs.Fingerprint]) -> logs.Log:
    if not store:
        return _DefaultLog(home, root)
    if not (scheme := _SCHEME.match(store)):
        return logs.SQLiteLog(Path(store).expanduser())
    if scheme[1] not in ("postgresql", "postgres"):
        raise BadInput(f"a store is a file's path or a postgresql:// URL, not {scheme[0]}")
    return logs.PostgresLog(store, fingerprint)


def fingerprint_of(
    skills: Iterable[Skill], rules: dsl.Compilation, files: RuleFiles, config: Config
) -> logs.Fingerprint:
    """Hashes all that decides whether an edit is refused. It is the same wherever the files are checked out."""
    program = rules.program
    tables = [sorted(files.table(each).rows.lines) for each in program.relations.values() if each.table]
    settings = (
        sorted((name, param.value) for name, param in program.params.items()),
        sorted(config.severities.items()),
        [(ignore.rule, ignore.path, ignore.skill) for ignore in config.ignores],
    )
    return logs.Fingerprint(
        content_key(*sorted(content_key(repr(replace(skill, root=Path(), aliases=()))) for skill in skills)),
        content_key(*sorted(source.fingerprint for source in rules.sources), repr(tables), repr(settings)),
    )


def why_out_of_sync(log: logs.Log) -> str | None:
    return log.why_out_of_sync() if isinstance(log, logs.PostgresLog) else None


def copy_log(source: logs.Log, target: logs.Log) -> int:
    """Copies a log and counts the new entries. The target must be empty, or hold an earlier state of the same log."""
    entries = source.entries_from(1)
    # The format has no place for a skill that maintenance made outside the root.
    if any(entry.action == "add_adapter" and entry.is_elsewhere for entry in entries):
        raise BadInput("the log holds an adapter that lies outside the root; copy it from the log's own folder")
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
