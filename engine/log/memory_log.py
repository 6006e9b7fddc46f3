"""The log in memory, for a fork of a library."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from .entries import LogEntry


class MemoryLog:
    def __init__(self, entries: Iterable[LogEntry]) -> None:
        self._entries = list(entries)

    def entries_from(self, number: int) -> list[LogEntry]:
        return self._entries[max(number - 1, 0) :]

    def append(self, entries: Sequence[LogEntry]) -> None:
        self._entries += entries

    @contextmanager
    def writing(self) -> Iterator["MemoryLog"]:
        yield self
