"""Copies a session, to see what log entries would do without changing the real one."""

from collections.abc import Sequence
from dataclasses import replace

from ..log import LogEntry
from .rebased_log import RebasedLog
from .session import Session


def fork(session: Session, entries: Sequence[LogEntry]) -> Session:
    """A session with these numbered entries applied. Its log is in memory, and it shares the files and rules."""
    other = Session(replace(session.options, at=None), session.typed)
    other.config, other.files, other.rules = session.config, session.files, session.rules
    other.reading, other.store = session.reading, session.store.fork(entries)
    other.log = other.store.log
    other.rebased_log = RebasedLog(other.log, lambda: None)
    return other
