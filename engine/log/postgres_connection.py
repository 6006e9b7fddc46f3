"""A connection to PostgreSQL on which no statement waits for ever.

The server's own time-outs are no help once it has frozen, nor are TCP's while a proxy in between still answers.
"""

import os
import time
from collections.abc import Generator
from contextlib import closing
from typing import Any

import psycopg

CONNECT_SECONDS = 10
# Longer than the wait for the lock, so that the server's own message comes first.
STATEMENT_SECONDS = 150


class _DeadlineError(psycopg.Error):
    """Not an `OperationalError`, since that is tried again."""


class _Connection(psycopg.Connection[Any]):
    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return super().wait(_until(time.monotonic() + STATEMENT_SECONDS, gen), *arguments, **options)
        except _DeadlineError:
            self.close()
            raise


def connect(url: str) -> psycopg.Connection[Any]:
    options: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(url)
    options.setdefault("connect_timeout", os.environ.get("PGCONNECT_TIMEOUT") or CONNECT_SECONDS)
    # A database made under the C locale has no encoding, and would give text back as bytes.
    options["client_encoding"] = "utf8"
    return _Connection.connect(autocommit=True, **options)


def _until(deadline: float, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Runs psycopg's steps up to a deadline. It resumes them several times a second, even with nothing to read."""
    with closing(steps):
        try:
            wanted = next(steps)
            while time.monotonic() < deadline:
                wanted = steps.send((yield wanted))
        except StopIteration as done:
            return done.value
    raise _DeadlineError(f"the server did not answer within {STATEMENT_SECONDS:g} seconds")
