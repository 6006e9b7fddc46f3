"""Chooses where the log is kept, and moves it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput, Compilation

from ..cache import content_key
from ..log import DEFAULT_LOG, Fingerprint, Log, PostgresLog, SQLiteLog
from ..repository import Skill
from .config import Config
from .rule_files import RuleFiles


def open_log(store: str | None, root: Path, fingerprint: Callable[[], Fingerprint]) -> Log:
    if not store:
        return SQLiteLog(root / DEFAULT_LOG, inside=root)
    if not (scheme := re.match(r"([\w+]+)://", store)):
        return SQLiteLog(Path(store).expanduser())
    if scheme[1] not in ("postgresql", "postgres"):
        raise BadInput(f"a store is a file's path or a postgresql:// URL, not {scheme[0]}")
    return PostgresLog(store, fingerprint)


def fingerprint_of(skills: Iterable[Skill], rules: Compilation, files: RuleFiles, config: Config) -> Fingerprint:
    """All that decides whether an edit is refused. It is the same wherever the files are checked out."""
    program = rules.program
    tables = [sorted(files.table(each).rows.lines) for each in program.relations.values() if each.table]
    settings = (
        sorted((name, param.value) for name, param in program.params.items()),
        sorted(config.severities.items()),
        [(ignore.rule, ignore.path, ignore.skill) for ignore in config.ignores],
    )
    return Fingerprint(
        content_key(*sorted(content_key(repr(replace(skill, root=Path(), aliases=()))) for skill in skills)),
        content_key(*sorted(source.text for source in rules.sources), repr(tables), repr(settings)),
    )


def why_out_of_sync(log: Log) -> str | None:
    return log.why_out_of_sync() if isinstance(log, PostgresLog) else None


def copy_log(source: Log, target: Log) -> int:
    """Gives how many entries the target gained. It must be empty, or hold an earlier state of the same log."""
    entries = source.entries_from(1)
    if not entries:
        raise BadInput("the log is empty, so there is nothing to copy; --store names the log to copy from")
    with target.writing() as transaction:
        present = transaction.entries_from(1)
        if entries[: len(present)] != present:
            raise BadInput("the other store holds entries that this log lacks, so nothing was copied")
        transaction.append(entries[len(present) :])
    return len(entries) - len(present)
