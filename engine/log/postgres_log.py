"""The log in PostgreSQL, so that servers on many hosts share it.

Hosts can have different files, and an edit that is sound on one may close a cycle on another. So the store remembers
which skills and rules it was last synced to, and takes edits only from those who have the same.
"""

import os
import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import psycopg

from skilllog.dsl import BadInput

from .entries import FORMAT_VERSION, Log, LogEntry, Transaction, newer_format, sql_table

Result = TypeVar("Result")
# A hash of the "skills" and one of the "rules".
Fingerprint = Mapping[str, str]

CONNECT_SECONDS = 10
# Longer than the wait for the lock, so that the server's own message comes first.
STATEMENT_SECONDS = 150

_SESSION = (
    # Each statement must see what was committed while this one waited for the lock.
    "SET default_transaction_isolation = 'read committed'",
    "SET lock_timeout = '120s'",
    # A host that freezes in the middle of an edit must not hold the lock for ever.
    "SET idle_in_transaction_session_timeout = '120s'",
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
)
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('skilllog ' || current_schema(), 0))"
_HAS_TABLES = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'skilllog_store'"
_SCHEMA = (
    "CREATE TABLE skilllog_entries (number bigint PRIMARY KEY, entry text NOT NULL)",
    "CREATE TABLE skilllog_store (format integer NOT NULL, skills text, rules text, synced timestamptz)",
    f"INSERT INTO skilllog_store (format) VALUES ({FORMAT_VERSION})",
    "CREATE OR REPLACE FUNCTION skilllog_append_only() RETURNS trigger LANGUAGE plpgsql"
    " AS $$ BEGIN RAISE 'the log is append-only'; END $$",
    "CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON skilllog_entries"
    " EXECUTE FUNCTION skilllog_append_only()",
)
_SYNC = "UPDATE skilllog_store SET skills = %(skills)s, rules = %(rules)s, synced = now()"


class _Connection(psycopg.Connection[Any]):
    """A connection on which no statement waits for ever.

    The server's own time-outs are no help once it has frozen, nor are TCP's while a proxy in between still answers.
    """

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return super().wait(_until(time.monotonic() + STATEMENT_SECONDS, gen), *arguments, **options)
        except TimeoutError:
            self.close()
            # Not an `OperationalError`, since that is tried again.
            raise psycopg.Error(f"the server did not answer within {STATEMENT_SECONDS:g} seconds") from None


def _until(deadline: float, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Runs psycopg's steps up to a deadline. It resumes them several times a second, even with nothing to read."""
    with closing(steps):
        try:
            wanted = next(steps)
            while time.monotonic() < deadline:
                wanted = steps.send((yield wanted))
        except StopIteration as done:
            return done.value
    raise TimeoutError


class PostgresLog(Log):
    """A log whose tables are in the connection's current schema. Use it from one thread at a time."""

    def __init__(self, url: str, fingerprint: Callable[[], Fingerprint]) -> None:
        self._url, self._fingerprint = url, fingerprint
        self._name = re.sub(r"(?<=://).*@", "", url).partition("?")[0]  # a password is in one of those parts
        self._connection: _Connection | None = None

    def entries_from(self, number: int) -> list[LogEntry]:
        with self._errors("could not be read"):
            return self._retried(lambda db: self._table(db).entries_from(number) if self._exists(db) else [])

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        ours = self._fingerprint()
        with self._locked() as database:
            if problem := self._difference(database, ours):
                raise BadInput(problem)
            database.execute(f"{_SYNC} WHERE skills IS NULL", ours)
            yield self._table(database)

    def sync(self) -> None:
        ours = self._fingerprint()
        with self._locked() as database:
            database.execute(_SYNC, ours)

    def why_out_of_sync(self) -> str | None:
        ours = self._fingerprint()
        with self._errors("could not be read"):
            return self._retried(lambda database: self._difference(database, ours) if self._exists(database) else None)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    __del__ = close

    @contextmanager
    def _locked(self) -> Iterator[psycopg.Connection[Any]]:
        with self._errors("could not be written, and nothing was changed"):
            database = self._retried(lambda database: database.execute("BEGIN").connection)
            try:
                database.execute(_LOCK)
                for statement in () if self._exists(database) else _SCHEMA:
                    database.execute(statement)
                yield database
            except BaseException:
                self.close()  # which rolls back, whatever state the connection is in
                raise
        with self._errors("did not confirm the write, so see in `skilllog log` whether it was made"):
            database.execute("COMMIT")

    def _table(self, database: psycopg.Connection[Any]) -> Transaction:
        return sql_table(database, "skilllog_entries", "%s", self._name)

    def _difference(self, database: psycopg.Connection[Any], ours: Fingerprint) -> str | None:
        for *theirs, synced in database.execute("SELECT skills, rules, synced FROM skilllog_store"):
            differing = [name for name, each in zip(("skills", "rules"), theirs, strict=True) if each != ours[name]]
            if synced and differing:
                return (
                    f"the {' and the '.join(differing)} here differ from those that {self._name} was synced to at "
                    f"{synced:%Y-%m-%d %H:%M:%S %z}, so it can be read but not edited; "
                    "update the files or, if these are the newer, run `skilllog sync`"
                )
        return None

    def _exists(self, database: psycopg.Connection[Any]) -> bool:
        if not database.execute(_HAS_TABLES).fetchone():
            # Otherwise a misspelt schema would read as an empty log.
            for (path,) in database.execute("SELECT current_setting('search_path') WHERE current_schema() IS NULL"):
                raise BadInput(f"the log {self._name} has no schema {path} that this user may use; create it first")
            return False
        for (version,) in database.execute("SELECT format FROM skilllog_store WHERE format > %s", [FORMAT_VERSION]):
            raise newer_format(self._name, version)
        return True

    def _retried(self, use: Callable[[psycopg.Connection[Any]], Result]) -> Result:
        """Calls `use`, reconnecting once: only using a kept connection shows that the database has restarted."""
        if self._connection and not self._connection.closed:
            try:
                return use(self._connection)
            except psycopg.OperationalError:
                self.close()
        options: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(self._url)
        options.setdefault("connect_timeout", os.environ.get("PGCONNECT_TIMEOUT") or CONNECT_SECONDS)
        # A database made under the C locale has no encoding, and would give text back as bytes.
        options["client_encoding"] = "utf8"
        database = _Connection.connect(autocommit=True, **options)
        for statement in _SESSION:
            database.execute(statement)
        self._connection = database
        return use(database)

    @contextmanager
    def _errors(self, what: str) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as fault:
            # The message for a malformed URL quotes it, password and all.
            is_url_fault = isinstance(fault, psycopg.ProgrammingError) and not fault.sqlstate
            reason = "its URL is malformed" if is_url_fault else str(fault).strip().partition("\n")[0]
            raise BadInput(f"the log {self._name} {what}: {reason}") from None
