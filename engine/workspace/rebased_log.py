"""Shows a log that lies above the roots in the roots' own ids and paths.

The stored entries name skills as a run from the log's folder does, so that they mean one thing wherever they were made.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from ..log import Log, LogEntry, Transaction
from ..repository import qualified_name

if TYPE_CHECKING:
    from .outer import OuterLibrary

# One end of an entry: a skill's id and its path.
_End = tuple[str | None, str | None]


class RebasedLog:
    """Translates entries as they are read and appended. `outer` gives None where the log is the root's own.

    A skill outside the roots is `id@../path`. Its entries keep their numbers, and state no facts.
    """

    def __init__(self, log: Log, outer: Callable[[], OuterLibrary | None]) -> None:
        self._log, self.outer = log, outer
        self._known: dict[int, tuple[LogEntry, LogEntry]] = {}  # by number: as stored, and as shown
        self._gone: dict[str, _End] = {}  # how the log names each skill that the files lack

    def entries_from(self, number: int) -> list[LogEntry]:
        return self.shown(self._log.entries_from(number))

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._log.writing() as transaction:
            yield _Rebasing(self, transaction)

    def shown(self, entries: list[LogEntry]) -> list[LogEntry]:
        if not entries or not (outer := self.outer()):
            return entries
        for entry in entries:
            if entry.number not in self._known or self._known[entry.number][0] != entry:
                self._known[entry.number] = entry, self._inward(entry, outer)
        return [self._known[entry.number][1] for entry in entries]

    def stored(self, entries: Sequence[LogEntry]) -> Sequence[LogEntry]:
        if not entries or not (outer := self.outer()):
            return entries
        known = (self._known.get(entry.number) for entry in entries)
        return [
            pair[0] if pair and pair[1] == entry else self._outward(entry, outer)
            for entry, pair in zip(entries, known, strict=True)
        ]

    def _inward(self, entry: LogEntry, outer: OuterLibrary) -> LogEntry:
        if entry.action == "health":
            return _of_folder(entry, outer.from_root(str(entry.details.get("folder") or ".")))
        source, source_path = self._inner_end(entry.source, entry.source_path, outer)
        target, target_path = self._inner_end(entry.target, entry.target_path, outer)
        return replace(entry, source=source, source_path=source_path, target=target, target_path=target_path)

    def _inner_end(self, logged: str | None, path: str | None, outer: OuterLibrary) -> _End:
        if logged is None:
            return None, None
        if skill := outer.graph.filed.get(outer.graph.current_id(logged, path)):
            inner = outer.inner_of.get(skill.id)
            return (inner.id, inner.path) if inner else _outside(logged, skill.path, outer)
        if path is None:
            return logged, None
        if (inner_path := outer.inner_path(path)) is None:
            return _outside(logged, path, outer)
        # It is gone, renamed or made by maintenance, so only its neighbours tell what the roots would call it.
        name = logged.removesuffix(f"@{path}")
        plugin, _, bare = name.partition(":")
        shown = bare if bare and plugin in outer.unseen_plugins else name
        if name != logged or shown in outer.outer_of:
            shown = f"{shown}@{inner_path}"
        self._gone[shown] = logged, path
        return shown, inner_path

    def _outward(self, entry: LogEntry, outer: OuterLibrary) -> LogEntry:
        if entry.action == "health":
            return _of_folder(entry, outer.outer_path("."))
        source, source_path = self._outer_end(entry.source, entry.source_path, entry.target, outer)
        target, target_path = self._outer_end(entry.target, entry.target_path, entry.source, outer)
        return replace(entry, source=source, source_path=source_path, target=target, target_path=target_path)

    def _outer_end(self, skill_id: str | None, path: str | None, other: str | None, outer: OuterLibrary) -> _End:
        if skill := outer.outer_of.get(skill_id or ""):
            return skill.id, skill.path
        known = self._gone.get(skill_id or "", (skill_id, None))
        if skill_id is None or path is None or (known[1] and outer.inner_path(known[1]) == path):
            return known
        # A new name or an adapter, which is in the plugin of the skill that it comes from.
        like = outer.outer_of.get(other or "")
        name = skill_id.removesuffix(f"@{path}")
        name = qualified_name(like.plugin, name) if like else name
        path = outer.outer_path(path, outer.inner_of[like.id].root if like else None)
        logged = f"{name}@{path}" if name in outer.graph.filed else name
        self._gone[skill_id] = logged, path
        return logged, path


class _Rebasing:
    def __init__(self, log: RebasedLog, transaction: Transaction) -> None:
        self._log, self._transaction = log, transaction

    def entries_from(self, number: int) -> list[LogEntry]:
        return self._log.shown(self._transaction.entries_from(number))

    def append(self, entries: Sequence[LogEntry]) -> None:
        self._transaction.append(self._log.stored(entries))


def _outside(logged: str, path: str, outer: OuterLibrary) -> _End:
    way = outer.from_root(path)
    return f"{logged.removesuffix(f'@{path}')}@{way}", way


def _of_folder(entry: LogEntry, folder: str) -> LogEntry:
    """A health reading with the folder that it is of, which is left out where that is the reader's own."""
    details = {key: value for key, value in entry.details.items() if key != "folder"}
    return replace(entry, details=details if folder == "." else {**details, "folder": folder})
