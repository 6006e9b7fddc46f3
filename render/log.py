"""Entries of the log."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from skilllog import LogEntry

from .text import line


def entry_lines(entry: LogEntry, indent: str = "") -> Iterator[Text]:
    context = "".join(f"  {key} {value}" for key, value in (("task", entry.task), ("by", entry.actor)) if value)
    yield line(indent, (f"{entry.number}  ", "yellow"), entry.summary, (f"  {entry.time}{context}", "dim"))
    if entry.reason:
        yield line(f"{indent}    ", entry.reason)


def log_lines(entries: Iterable[LogEntry]) -> Iterator[Text]:
    for entry in entries:
        yield from entry_lines(entry)
