"""Says which entries of two logs are the same, and in which order they count. Neither depends on their numbers."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b

from .entries import ID_BYTES, Clock, LogEntry

Rank = tuple[Clock, str, str, str, str]

START: Clock = ("", 0)


def clock_of(entry: LogEntry, latest: Clock) -> Clock:
    """An entry's hybrid logical clock: its time, moved past `latest`, the highest clock before it in its log."""
    return entry.clock or ((entry.time, 0) if entry.time > latest[0] else (latest[0], latest[1] + 1))


def digest(*parts: object) -> str:
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=ID_BYTES).hexdigest()


def plain_id(skill_id: str) -> str:
    """An id without the path that it has for as long as the skill has a twin."""
    return skill_id[:1] + skill_id[1:].partition("@")[0]


def bare_name(skill_id: str) -> str:
    """An id without its plugin and its path, which can differ between two copies of a library."""
    return skill_id.partition("@")[0].rpartition(":")[2]


def standing(entries: Iterable[LogEntry]) -> list[LogEntry]:
    """The entries that no rollback among them voids, in their order."""
    void: set[int | None] = set()
    found = []
    for entry in reversed(list(entries)):
        if entry.number not in void:
            void.add(entry.undoes)
            found.append(entry)
    return found[::-1]


def in_clock_order(entries: Iterable[LogEntry]) -> list[LogEntry]:
    """A whole log in the order in which its entries count. Only an import makes that differ from their numbers'."""
    latest, ranked = START, []
    for entry in entries:
        latest = max(latest, clock := clock_of(entry, latest))
        ranked.append((rank(entry, clock), entry))
    return [entry for _, entry in sorted(ranked, key=lambda each: each[0])]


def rank(entry: LogEntry, clock: Clock) -> Rank:
    """A key to sort by, which breaks a tie between two logs' clocks in the same way in both."""
    return clock, entry.action, entry.type or "", entry.to or "", entry.id or ""


def identified(entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
    """A whole log with each entry's id and clock spelt out, so that it keeps them in any other."""
    known = Identities()
    for entry in entries:
        entry_id, clock = known.add(entry)
        yield replace(entry, id=entry_id, clock=clock)


class Identities:
    """The ids of a log's entries. One that was stored with no id gets a digest of what it says."""

    def __init__(self, entries: Iterable[LogEntry] = ()) -> None:
        self.numbers: dict[str, int] = {}
        self._ids: list[str] = []
        self._latest = START
        self._repeats: Counter[str] = Counter()
        for entry in entries:
            self.add(entry)

    def add(self, entry: LogEntry) -> tuple[str, Clock]:
        """Takes the log's next entry, and gives its id and its clock."""
        entry_id, clock = entry.id or self._derived_id(entry), clock_of(entry, self._latest)
        self._ids.append(entry_id)
        self.numbers.setdefault(entry_id, len(self._ids))
        self._latest = max(self._latest, clock)
        return entry_id, clock

    def adopt(self, entry: LogEntry) -> LogEntry:
        """Takes an identified entry as the next, and gives it numbered, less the id or clock that goes unsaid here."""
        bare = replace(entry, number=len(self._ids) + 1, id=None, clock=None)
        entry = replace(
            bare,
            id=None if entry.id == self._derived_id(bare) else entry.id,
            clock=None if entry.clock == clock_of(bare, self._latest) else entry.clock,
        )
        self.add(entry)
        return entry

    def _derived_id(self, entry: LogEntry) -> str:
        if entry.action == "run" and entry.details.get("key"):  # one imported use, whoever imported it and when
            content = digest(entry.details["key"])
        else:
            ends = [end and bare_name(end) for end in (entry.source, entry.target)]
            undone = entry.undoes and self._ids[entry.undoes - 1]
            details = {key: value for key, value in entry.details.items() if key != "folder"}
            evidence = entry.reason, entry.task, entry.trace, entry.actor
            content = digest(entry.time, entry.action, ends, entry.type, entry.to, undone, evidence, details)
        # Entries that say the same within one second are as many observations.
        while (found := digest(content, self._repeats[content])) in self.numbers:
            self._repeats[content] += 1
        return found
