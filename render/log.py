"""Entries of the log."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from skilllog.engine.edits import RefusedEntry
from skilllog.engine.log import LogEntry

from .text import line


def entry_lines(entry: LogEntry, indent: str = "") -> Iterator[Text]:
    context = "".join(f"  {key} {value}" for key, value in (("task", entry.task), ("by", entry.actor)) if value)
    yield line(indent, (f"{entry.number}  ", "yellow"), entry.summary, (f"  {entry.time}{context}", "dim"))
    if entry.reason:
        yield line(f"{indent}    ", entry.reason)
    if entry.action == "run" and (request := entry.details.get("request")):
        yield line(f"{indent}    ", ("for ", "dim"), request)


def refused_lines(refused: RefusedEntry) -> Iterator[Text]:
    entry, rollback = refused.entry, refused.rollback
    kept = f"  [log entry {entry.number}, rolled back by {rollback.number}]"
    yield line(("refused", "bold red"), f": {entry.summary}", (kept, "dim"))
    yield from (line("  ", each.message, (f" [{each.rule}]", "dim")) for each in refused.violations)


def log_lines(entries: Iterable[LogEntry]) -> Iterator[Text]:
    for entry in entries:
        yield from entry_lines(entry)
