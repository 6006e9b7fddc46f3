"""What the log holds, and what is asked of a log wherever it is kept.

An entry's JSON is the stored format, so its keys never change meaning.
"""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from types import UnionType
from typing import Any, NamedTuple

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


class _Shape(NamedTuple):
    """The fields that an action needs, and the types of its details. Other details are passed over."""

    fields: tuple[str, ...] = ()
    details: Mapping[str, type | UnionType] = {}


_EDGE = ("source", "type", "target")
_TEXT, _CONTRACT = str | None, dict | None
_SHAPES = {
    "add": _Shape(_EDGE),
    "remove": _Shape(_EDGE),
    "retype": _Shape((*_EDGE, "to")),
    "rollback": _Shape(),
    "run": _Shape(
        ("source",), {"version": _TEXT, "key": _TEXT, "request": _TEXT, "body": _TEXT, "contract": _CONTRACT}
    ),
    "rename": _Shape(("source", "target")),
    "merge": _Shape(("source", "target"), {"version": str}),
    "repair": _Shape(("source",), {"version": str, "body": str, "contract": _CONTRACT}),
    "retire": _Shape(("source",), {"version": str}),
    "add_validator": _Shape(("source",), {"version": str, "validators": list}),
    "add_adapter": _Shape(("source", "source_path"), {"description": str, "body": str, "contract": dict}),
    "draft": _Shape(("source",), {"contract": dict}),
    "health": _Shape(details={"health": int | float, "skills": int}),
    "answer": _Shape(details={"answers": list}),
}


def new_id() -> str:
    return os.urandom(ID_BYTES).hex()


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
        if isinstance(values.get("clock"), list):
            values["clock"] = tuple(values["clock"])
        entry = cls(number=number, **values)
        for fault in _faults(entry):
            raise ValueError(fault)
        return entry


_TEXT_FIELDS = [each.name for each in fields(LogEntry) if each.type in (str, str | None)]


def _faults(entry: LogEntry) -> Iterator[str]:
    """What keeps a stored entry from being replayed. Each test relies on those before it."""
    action, details, clock = entry.action, entry.details, entry.clock
    if action not in _SHAPES:
        yield f"it has the unknown action {action!r}"
    if not isinstance(details, dict) or not all(isinstance(getattr(entry, name), _TEXT) for name in _TEXT_FIELDS):
        yield "a value is of the wrong kind"
    shape = _SHAPES[action]
    yield from (f"it has no {name}" for name in ("time", "reason", *shape.fields) if getattr(entry, name) is None)
    for name, kind in shape.details.items():
        if not isinstance(details.get(name), kind):
            yield f"its {name} is missing or of the wrong kind"
    if clock is not None and not _is_clock(clock):
        yield "its clock is not a time and a count"
    if action == "run" and details.get("outcome") not in OUTCOMES:
        yield "it has no outcome"
    if action == "add_validator" and not _are_texts(details["validators"]):
        yield "a validator is not text"
    if action == "answer" and not all(_are_texts(each) and len(each) == 5 for each in details["answers"]):
        yield "an answer is not five texts"
    if action == "add_adapter" and {"", ".", ".."} & set(str(entry.source_path).replace("\\", "/").split("/")):
        yield "its path leaves the library"
    if action != "rollback" and entry.undoes is not None:
        yield "only a rollback undoes an entry"
    if action == "rollback" and not (type(entry.undoes) is int and 0 < entry.undoes < entry.number):
        yield "it rolls back no earlier entry"


def _is_clock(value: object) -> bool:
    match value:
        case (str(), int(count)):
            return 0 <= count < 2**53
    return False


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def newer_format(name: object, version: object) -> BadInput:
    cure = f"this one reads format {FORMAT_VERSION}, so upgrade it"
    return BadInput(f"the log {name} has format {version}, from a newer skilllog; {cure}")


class Transaction(NamedTuple):
    entries_from: Callable[[int], list[LogEntry]]
    append: Callable[[Sequence[LogEntry]], None]


class Log(ABC):
    """Stores entries, which are numbered from 1 with no gap and never change."""

    @abstractmethod
    def entries_from(self, number: int) -> list[LogEntry]: ...

    @abstractmethod
    def writing(self) -> AbstractContextManager[Transaction]:
        """Opens a transaction that shuts out other writers. It is durable once the block ends without an error."""

    def sync(self) -> None:
        """Has a log that many hosts share take edits from the skills and rules of this one."""
        raise BadInput("only a PostgreSQL store is synced; name one with --store")

    def why_out_of_sync(self) -> str | None:
        return None


class MemoryLog(Log):
    """A log in memory, for a fork of a library."""

    def __init__(self, entries: Iterable[LogEntry]) -> None:
        self._entries = list(entries)

    def entries_from(self, number: int) -> list[LogEntry]:
        return self._entries[max(number - 1, 0) :]

    def writing(self) -> AbstractContextManager[Transaction]:
        return nullcontext(Transaction(self.entries_from, self._entries.extend))


def sql_table(database: Any, table: str, mark: str, name: object) -> Transaction:
    """The table of entries in an open database. `mark` is what stands for a value in its driver's statements."""

    def entries_from(number: int) -> list[LogEntry]:
        rows = database.execute(f"SELECT number, entry FROM {table} WHERE number >= {mark} ORDER BY number", [number])
        entries = []
        for expected, (found, text) in enumerate(rows, max(number, 1)):
            try:
                if found != expected:
                    raise ValueError("it is missing")
                entries.append(LogEntry.from_values(found, json.loads(text)))
            except (ValueError, TypeError, RecursionError) as fault:
                message = f"entry {expected} of the log {name} is damaged or from a newer skilllog: {fault}"
                raise BadInput(message) from None
        return entries

    def append(entries: Sequence[LogEntry]) -> None:
        rows = [(entry.number, entry.to_json()) for entry in entries]
        database.cursor().executemany(f"INSERT INTO {table} VALUES ({mark}, {mark})", rows)

    return Transaction(entries_from, append)
