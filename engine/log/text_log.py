"""The log as text: a header, then one JSON object a line.

A line names other entries by id, never by place. So a file that holds the lines of two such files, as git's merge of
two branches does, is a log too.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from skilllog.dsl import BadInput

from .entries import FORMAT_VERSION, End, LogEntry, newer_format
from .identity import identified

_NAME = "skilllog-log"
_HEADER = re.compile(rf'\{{\s*"format"\s*:\s*"{_NAME}"')
_CONFLICT_MARK = re.compile(r"(?:<{7,}|={7,}|>{7,}|\|{7,})(?: |$)")


def log_text(entries: Iterable[LogEntry], earlier: str = "", name: str = "") -> str:
    """A whole log. The lines of an `earlier` export, which messages call `name`, stay as they are and come first."""
    lines = {str(entry.id): line for entry, line in _read(earlier, name)}
    unknown = set(lines)
    ids: list[str] = []
    renames: dict[str | None, list[str]] = defaultdict(list)
    for entry in identified(entries):
        ids.append(str(entry.id))
        values = {"id": entry.id, **entry.values()} | ({"undoes": ids[entry.undoes - 1]} if entry.undoes else {})
        if entry.action == "rename":
            renames[entry.source].append(ids[-1])
        elif after := [*renames.get(entry.source, ()), *renames.get(entry.target, ())]:
            values["after"] = after  # it uses a name that a rename had freed, and knows that
        lines.setdefault(ids[-1], json.dumps(values))
        unknown.discard(ids[-1])
    if unknown:
        raise BadInput(f"this log lacks {len(unknown):,} of the entries in {name}; import it first, or give --force")
    return "".join(f"{line}\n" for line in (json.dumps({"format": _NAME, "version": FORMAT_VERSION}), *lines.values()))


def is_log_text(start: str) -> bool:
    return any(_HEADER.match(line) for _, line in _lines(start))


def read_log_text(text: str, name: str) -> list[LogEntry]:
    """The entries, numbered from 1. A line that is there twice counts once."""
    return [entry for entry, _ in _read(text, name)]


def _read(text: str, name: str) -> Iterator[tuple[LogEntry, str]]:
    numbers: dict[str, int] = {}
    renames: dict[str | None, list[LogEntry]] = defaultdict(list)
    for line_number, line in _lines(text):
        try:
            if not isinstance(values := json.loads(line), dict):
                raise ValueError("it is not a JSON object")
            if values.get("format") == _NAME:
                if values.get("version") != FORMAT_VERSION:
                    raise newer_format(name, values.get("version"))
                continue
            if not isinstance(entry_id := values.get("id"), str) or not entry_id:
                raise ValueError("it has no id")
            if entry_id in numbers:
                continue
            after = set(values.pop("after", ()))
            undone = {"undoes": numbers.get(values["undoes"], 0)} if "undoes" in values else {}
            entry = replace(LogEntry.from_values(len(numbers) + 1, values | undone), id=entry_id)
        except (ValueError, TypeError, RecursionError) as fault:
            cause = f"it is not JSON ({fault.msg})" if isinstance(fault, json.JSONDecodeError) else fault
            raise BadInput(f"{name}:{line_number}: the entry is damaged or from a newer skilllog: {cause}") from None
        numbers[entry_id] = entry.number
        if entry.action == "rename":
            renames[entry.source].append(entry)
        elif renames:
            entry = entry.with_ends(partial(_renamed, renames, after))
        yield entry, line


def _renamed(renames: dict[str | None, list[LogEntry]], after: set[str], logged: str | None, path: str | None) -> End:
    """Follows the renames above a line that its own branch did not have. A rename carries only what is above it."""
    number = 0
    while rename := next((e for e in renames.get(logged, ()) if e.number > number and e.id not in after), None):
        logged, path, number = rename.target, rename.target_path, rename.number
    return logged, path


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, match in enumerate(re.finditer(r"^.*", text, re.MULTILINE), 1):
        if (line := match[0].strip().lstrip("\ufeff")) and not _CONFLICT_MARK.match(line):
            yield number, line
