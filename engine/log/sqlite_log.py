"""The log in one SQLite file.

It uses a rollback journal, not WAL, since WAL's readers write files beside the log. Each use opens the file anew, so
that a long-running process never writes to a log that has been moved or deleted.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from skilllog.dsl import BadInput

from ..tool_calls import GITIGNORE
from .entries import FORMAT_VERSION, Log, LogEntry, Transaction, newer_format, sql_table

DEFAULT_LOG = Path(".skilllog", "log.sqlite")
SQLITE_MAGIC = b"SQLite format 3\0"

_APPLICATION_ID = 0x534B4C47  # "SKLG"
_LOCK_WAIT_SECONDS = 120
_LOCK_TRY_SECONDS = 0.1
_APPEND_ONLY = "BEGIN SELECT raise(ABORT, 'the log is append-only'); END"
_SCHEMA = (
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, entry TEXT NOT NULL)",
    f"CREATE TRIGGER no_update BEFORE UPDATE ON entries {_APPEND_ONLY}",
    f"CREATE TRIGGER no_delete BEFORE DELETE ON entries {_APPEND_ONLY}",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class SQLiteLog(Log):
    """A log in the file at `path`. `inside` is a folder that the file must not leave through a link."""

    def __init__(self, path: Path, inside: Path | None = None, *, read_only: bool = False) -> None:
        self._path, self._inside, self._read_only = path, inside, read_only

    def entries_from(self, number: int) -> list[LogEntry]:
        with self._errors("read"):
            if not os.path.lexists(self._path):
                return []
            with closing(self._connect("rw")) as database:
                database.execute("BEGIN")
                table = sql_table(database, "entries", "?", self._path)
                return table.entries_from(number) if self._has_schema(database) else []

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._errors("written"), closing(self._connect("rwc")) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("PRAGMA fullfsync = ON")
            database.execute("BEGIN IMMEDIATE")
            if not self._has_schema(database):
                for statement in _SCHEMA:
                    database.execute(statement)
            yield sql_table(database, "entries", "?", self._path)
            database.execute("COMMIT")

    def _connect(self, mode: str) -> sqlite3.Connection:
        real = Path(os.path.realpath(self._path))
        if self._inside and not real.is_relative_to(self._inside.resolve()):
            raise BadInput(f"the log {self._path} is a link that leaves the library; name it with --store to use it")
        if real.exists() and not real.is_file():
            raise BadInput(f"the log {self._path} is not a regular file")
        if mode == "rwc":
            real.parent.mkdir(parents=True, exist_ok=True)
            if self._path.parent.name == DEFAULT_LOG.parent.name:
                _hide_from_git(self._path.parent)
        if self._read_only:
            mode = "ro&immutable=1" if _is_at_rest_in_wal(real) else "ro"
        uri = f"{real.as_uri()}?mode={mode}"
        return sqlite3.connect(uri, uri=True, timeout=_LOCK_TRY_SECONDS, isolation_level=None, factory=_Connection)

    def _has_schema(self, database: sqlite3.Connection) -> bool:
        """Validates the schema. False for an empty file, which a process killed during the first write leaves."""
        statements = {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")}
        application, version = (
            database.execute(f"PRAGMA {n}").fetchone()[0] for n in ("application_id", "user_version")
        )
        if version > FORMAT_VERSION and application == _APPLICATION_ID:
            raise newer_format(self._path, version)
        # A stranger's file could hold a view that never ends, or a trigger that drops what is appended.
        if (statements or application) and (application != _APPLICATION_ID or statements != set(_SCHEMA[:3])):
            raise BadInput(f"{self._path} is not a skilllog log")
        return bool(statements)

    @contextmanager
    def _errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as fault:
            reason = fault.strerror if isinstance(fault, OSError) else fault
            raise BadInput(f"the log {self._path} could not be {verb}, and nothing was changed: {reason}") from None


def _hide_from_git(folder: Path) -> None:
    """Keeps requests and traces out of `git add -A`. A log that git tracks already stays tracked."""
    with suppress(FileExistsError), (folder / ".gitignore").open("x", encoding="utf-8") as file:
        file.write(GITIGNORE)


def _is_at_rest_in_wal(path: Path) -> bool:
    """Whether someone has switched the file to WAL, and closed it. A plain reader would leave files beside it."""
    with path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2" and not os.path.lexists(f"{path}-wal")


class _Connection(sqlite3.Connection):
    """Waits for a lock in short tries, since Python handles no signal, such as Ctrl-C, while SQLite itself waits."""

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as fault:
                if getattr(fault, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
