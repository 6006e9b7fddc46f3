"""What the log holds, and what is asked of a log wherever it is kept.

An entry's JSON is the stored format, so its keys never change meaning.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from types import UnionType
from typing import Any, Protocol

from skilllog.dsl import BadInput

FORMAT_VERSION = 1
ID_BYTES = 10

# A time, and a count that orders the entries which have no later one.
Clock = tuple[str, int]
# One end of an entry: a skill's id and its path.
End = tuple[str | None, str | None]

EDGE_ACTIONS = ("add", "remove", "retype")
OUTCOMES = ("ok", "failed", "invoked")
# The entries that change the skills themselves.
AMENDMENTS = frozenset({"merge", "repair", "retire", "add_validator", "add_adapter", "draft"})
# How the reason starts of a rollback that an import has made, and no person.
REFUSAL = "refused on import: "

# Stored among the details, where every reader of format 1 passes over what it does not know.
_STORED_AS_DETAILS = ("id", "clock")
_REQUIRED_KEYS: dict[str, tuple[str, ...]] = {
    "add": ("source", "type", "target"),
    "remove": ("source", "type", "target"),
    "retype": ("source", "type", "target", "to"),
    "rollback": (),
    "run": ("source",),
    "rename": ("source", "target"),
    "merge": ("source", "target"),
    "repair": ("source",),
    "retire": ("source",),
    "add_validator": ("source",),
    "add_adapter": ("source", "source_path"),
    "draft": ("source",),
    "health": (),
    "answer": (),
}
# Other details may be present, and are passed over. A key that may be None may be absent.
_DETAILS: dict[str, dict[str, type | UnionType]] = {
    "run": {
        "version": str | None,
        "key": str | None,
        "request": str | None,
        "body": str | None,
        "contract": dict | None,
    },
    "merge": {"version": str},
    "repair": {"version": str, "body": str, "contract": dict | None},
    "retire": {"version": str},
    "add_validator": {"version": str, "validators": list},
    "add_adapter": {"description": str, "body": str, "contract": dict},
    "draft": {"contract": dict},
    "health": {"health": int | float, "skills": int},
    "answer": {"answers": list},
}


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def new_id() -> str:
    return os.urandom(ID_BYTES).hex()


def _as_clock(value: object) -> Clock | None:
    match value:
        case None:
            return None
        case [str() as time, int() as count] if 0 <= count < 2**53:
            return time, count
    raise ValueError("its clock is not a time and a count")


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True, slots=True, kw_only=True)
class LogEntry:
    """One record of the log. `source` and `target` are ids as they were; their paths find a skill whose id changed.

    `id` is the same in every log that holds the entry. `clock` keeps the place that an imported entry had in its own.
    """

    number: int = 0
    time: str = field(default_factory=_now)
    action: str
    source: str | None = None
    type: str | None = None
    target: str | None = None
    to: str | None = None
    undoes: int | None = None
    reason: str = ""
    task: str | None = None
    trace: str | None = None
    actor: str | None = None
    source_path: str | None = None
    target_path: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    id: str | None = None
    clock: Clock | None = None

    @property
    def is_edit(self) -> bool:
        return self.action in EDGE_ACTIONS or self.is_amendment

    @property
    def is_amendment(self) -> bool:
        return self.action in AMENDMENTS

    @property
    def is_refusal(self) -> bool:
        return self.action == "rollback" and self.reason.startswith(REFUSAL)

    @property
    def is_elsewhere(self) -> bool:
        """Whether it is about a skill outside the roots, or is another folder's health, in a log that they share."""
        is_of_a_folder = self.action == "health" and "folder" in self.details
        return is_of_a_folder or any(f"{path}/".startswith("../") for path in (self.source_path, self.target_path))

    @property
    def summary(self) -> str:
        if self.action == "run":
            return f"run of {self.source}: {self.details['outcome']}"
        if self.action == "rename":
            return f"rename {self.source} to {self.target}"
        if self.action == "rollback":
            return f"rollback of entry {self.undoes}"
        if self.action == "answer":
            return f"answers to {len(self.details['answers'])} of the questions of review"
        if self.action == "health":
            folder = self.details.get("folder")
            return f"health {self.details['health']:.3f}" + (f" of {folder}" if folder else "")
        if self.is_amendment:
            other = f" {'into' if self.action == 'merge' else 'from'} {self.target}" if self.target else ""
            return f"{self.action} {self.source}{other}"
        words = (self.action, self.source, self.type, self.target, self.to and f"to {self.to}")
        return " ".join(filter(None, words))

    @property
    def ends(self) -> tuple[End, End]:
        return (self.source, self.source_path), (self.target, self.target_path)

    def with_ends(self, change: Callable[[str | None, str | None], End]) -> "LogEntry":
        """The entry with the id and the path that `change` gives for each of its ends."""
        (source, source_path), (target, target_path) = (change(*end) for end in self.ends)
        return replace(self, source=source, source_path=source_path, target=target, target_path=target_path)

    @property
    def folder(self) -> str:
        """The folder that a reading of health is of."""
        return str(self.details.get("folder") or ".")

    def with_folder(self, folder: str) -> "LogEntry":
        details = {key: value for key, value in self.details.items() if key != "folder"}
        return replace(self, details=details if folder == "." else {**details, "folder": folder})

    def values(self) -> dict[str, Any]:
        """What it says, by field, without its number and without what is empty."""
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "number"}
        return {name: value for name, value in values.items() if value not in (None, {})}

    def to_json(self) -> str:
        values = self.values()
        if more := {name: values.pop(name) for name in _STORED_AS_DETAILS if name in values}:
            values["details"] = {**self.details, **more}
        return json.dumps(values)

    @classmethod
    def from_values(cls, number: int, values: object) -> "LogEntry":
        """Reads a stored entry. Raises ValueError or TypeError for what is not one."""
        if not isinstance(values, dict):
            raise ValueError("it is not a JSON object")
        if isinstance(details := values.get("details"), dict):
            values |= {name: details.pop(name) for name in _STORED_AS_DETAILS if name in details}
        if "clock" in values:
            values["clock"] = _as_clock(values["clock"])
        entry = cls(number=number, **values)
        if entry.action not in _REQUIRED_KEYS:
            raise ValueError(f"it has the unknown action {entry.action!r}")
        texts = {name: getattr(entry, name) for name in _TEXT_FIELDS}
        if not isinstance(entry.details, dict) or not all(isinstance(each, str | None) for each in texts.values()):
            raise ValueError("a value is of the wrong kind")
        for name in ("time", "reason", *_REQUIRED_KEYS[entry.action]):
            if texts[name] is None:
                raise ValueError(f"it has no {name}")
        if entry.action == "run" and entry.details.get("outcome") not in OUTCOMES:
            raise ValueError("it has no outcome")
        for name, kind in _DETAILS.get(entry.action, {}).items():
            if not isinstance(entry.details.get(name), kind):
                raise ValueError(f"its {name} is missing or of the wrong kind")
        if entry.action == "add_validator" and not _are_texts(entry.details["validators"]):
            raise ValueError("a validator is not text")
        if entry.action == "answer" and not all(
            _are_texts(each) and len(each) == 5 for each in entry.details["answers"]
        ):
            raise ValueError("an answer is not five texts")
        if entry.action == "add_adapter" and {"", ".", ".."} & set(texts["source_path"].replace("\\", "/").split("/")):
            raise ValueError("its path leaves the library")
        if entry.action != "rollback" and entry.undoes is not None:
            raise ValueError("only a rollback undoes an entry")
        if entry.action == "rollback" and not (type(entry.undoes) is int and 0 < entry.undoes < number):
            raise ValueError("it rolls back no earlier entry")
        return entry


_TEXT_FIELDS = [each.name for each in fields(LogEntry) if each.type in (str, str | None)]


class LogError(BadInput):
    """The log could not be read or written. Nothing was changed."""


def newer_format(name: object, version: object) -> LogError:
    cure = f"this one reads format {FORMAT_VERSION}, so upgrade it"
    return LogError(f"the log {name} has format {version}, from a newer skilllog; {cure}")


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


class SqlEntries:
    """The table of entries in an open database. `mark` is what stands for a value in its driver's statements."""

    def __init__(self, database: Any, table: str, mark: str, name: object) -> None:
        self._database, self._table, self._mark, self._name = database, table, mark, name

    def entries_from(self, number: int) -> list[LogEntry]:
        query = f"SELECT number, entry FROM {self._table} WHERE number >= {self._mark} ORDER BY number"
        entries = []
        for expected, (found, text) in enumerate(self._database.execute(query, [number]), max(number, 1)):
            try:
                if found != expected:
                    raise ValueError("it is missing")
                entries.append(LogEntry.from_values(found, json.loads(text)))
            except (ValueError, TypeError, RecursionError) as fault:
                message = f"entry {expected} of the log {self._name} is damaged or from a newer skilllog: {fault}"
                raise LogError(message) from None
        return entries

    def append(self, entries: Sequence[LogEntry]) -> None:
        rows = [(entry.number, entry.to_json()) for entry in entries]
        self._database.cursor().executemany(f"INSERT INTO {self._table} VALUES ({self._mark}, {self._mark})", rows)
