"""What the store asks of a log, wherever that is kept."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from skilllog.dsl import BadInput

from .entries import LogEntry


class LogError(BadInput):
    """The log could not be read or written. Nothing was changed."""


class Transaction(Protocol):
    def entries_from(self, number: int) -> list[LogEntry]: ...

    def append(self, entries: Sequence[LogEntry]) -> None: ...


class Log(Protocol):
    """Stores entries, which are numbered from 1 with no gap and never change."""

    def entries_from(self, number: int) -> list[LogEntry]: ...

    def writing(self) -> AbstractContextManager[Transaction]:
        """Opens a transaction that shuts out other writers. It is durable once the block ends without an error."""


class MemoryLog:
    """A log in memory, for a fork of a library."""

    def __init__(self, entries: Iterable[LogEntry]) -> None:
        self._entries = list(entries)

    def entries_from(self, number: int) -> list[LogEntry]:
        return self._entries[max(number - 1, 0) :]

    def append(self, entries: Sequence[LogEntry]) -> None:
        self._entries += entries

    @contextmanager
    def writing(self) -> Iterator["MemoryLog"]:
        yield self


def decoded(where: object, first: int, rows: Iterable[tuple[int, str]]) -> list[LogEntry]:
    entries = []
    for expected, (number, text) in enumerate(rows, max(first, 1)):
        try:
            if number != expected:
                raise ValueError("it is missing")
            entries.append(LogEntry.from_json(number, text))
        except (ValueError, TypeError, RecursionError) as fault:
            raise LogError(
                f"entry {expected} of the log {where} is damaged or from a newer skilllog: {fault}"
            ) from None
    return entries
