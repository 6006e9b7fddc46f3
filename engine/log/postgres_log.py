"""The log in PostgreSQL, so that servers on many hosts share it.

Hosts can have different files, and an edit that is sound on one may close a cycle on another. So the store remembers
which skills and rules it was last synced to, and takes edits only from those who have the same.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .entries import FORMAT_VERSION, LogEntry, LogError, SqlEntries, newer_format

if TYPE_CHECKING:
    from psycopg import Connection

Result = TypeVar("Result")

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


class Fingerprint(NamedTuple):
    skills: str
    rules: str


class PostgresLog:
    """A log whose tables are in the connection's current schema. Use it from one thread at a time."""

    def __init__(self, url: str, fingerprint: Callable[[], Fingerprint]) -> None:
        try:
            import psycopg  # noqa: F401
        except ImportError:
            raise LogError("a PostgreSQL store needs `pip install 'psycopg[binary]'`") from None
        self._url, self._fingerprint = url, fingerprint
        self._name = re.sub(r"(?<=://).*@", "", url).partition("?")[0]  # a password is in one of those parts
        self._connection: Connection[Any] | None = None

    def entries_from(self, number: int) -> list[LogEntry]:
        with self._errors("could not be read"):
            return self._retried(lambda db: self._entries(db).entries_from(number) if self._exists(db) else [])

    @contextmanager
    def writing(self) -> Iterator[SqlEntries]:
        ours = self._fingerprint()
        with self._locked() as database:
            if problem := self._difference(database, ours):
                raise LogError(problem)
            _set_fingerprint(database, ours, "WHERE skills IS NULL")
            yield self._entries(database)

    def sync(self) -> None:
        ours = self._fingerprint()
        with self._locked() as database:
            _set_fingerprint(database, ours)

    def why_out_of_sync(self) -> str | None:
        ours = self._fingerprint()
        with self._errors("could not be read"):
            return self._retried(lambda database: self._difference(database, ours) if self._exists(database) else None)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def __del__(self) -> None:
        if hasattr(self, "_connection"):
            self.close()

    @contextmanager
    def _locked(self) -> Iterator["Connection[Any]"]:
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

    def _entries(self, database: "Connection[Any]") -> SqlEntries:
        return SqlEntries(database, "skilllog_entries", "%s", self._name)

    def _difference(self, database: "Connection[Any]", ours: Fingerprint) -> str | None:
        for skills, rules, time in database.execute("SELECT skills, rules, synced FROM skilllog_store"):
            differing = [
                name for name, theirs in (("skills", skills), ("rules", rules)) if theirs != getattr(ours, name)
            ]
            if skills is not None and differing:
                return (
                    f"the {' and the '.join(differing)} here differ from those that {self._name} was synced to at "
                    f"{time:%Y-%m-%d %H:%M:%S %z}, so it can be read but not edited; "
                    "update the files or, if these are the newer, run `skilllog sync`"
                )
        return None

    def _exists(self, database: "Connection[Any]") -> bool:
        if not database.execute(_HAS_TABLES).fetchone():
            # Otherwise a misspelt schema would read as an empty log.
            for (path,) in database.execute("SELECT current_setting('search_path') WHERE current_schema() IS NULL"):
                raise LogError(f"the log {self._name} has no schema {path} that this user may use; create it first")
            return False
        for (version,) in database.execute("SELECT format FROM skilllog_store WHERE format > %s", [FORMAT_VERSION]):
            raise newer_format(self._name, version)
        return True

    def _retried(self, use: Callable[["Connection[Any]"], Result]) -> Result:
        """Calls `use`, reconnecting once: only using a kept connection shows that the database has restarted."""
        import psycopg

        from .postgres_connection import connect

        if self._connection and not self._connection.closed:
            try:
                return use(self._connection)
            except psycopg.OperationalError:
                self.close()
        database = connect(self._url)
        for statement in _SESSION:
            database.execute(statement)
        self._connection = database
        return use(database)

    @contextmanager
    def _errors(self, what: str) -> Iterator[None]:
        import psycopg

        try:
            yield
        except psycopg.Error as fault:
            # The message for a malformed URL quotes it, password and all.
            is_url_fault = isinstance(fault, psycopg.ProgrammingError) and not fault.sqlstate
            reason = "its URL is malformed" if is_url_fault else str(fault).strip().partition("\n")[0]
            raise LogError(f"the log {self._name} {what}: {reason}") from None


def _set_fingerprint(database: "Connection[Any]", fingerprint: Fingerprint, condition: str = "") -> None:
    database.execute(f"UPDATE skilllog_store SET skills = %s, rules = %s, synced = now() {condition}", fingerprint)
