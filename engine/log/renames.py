"""Finds today's id of a skill that an old entry names."""

from collections import defaultdict
from collections.abc import Iterable

from .entries import LogEntry
from .graph_view import GraphView
from .identity import standing


class Renames:
    """An index of the log's renames. A rename counts only if the files show it."""

    def __init__(self, graph: GraphView, entries: Iterable[LogEntry]) -> None:
        self._graph = graph
        self.index(entries)

    def index(self, entries: Iterable[LogEntry]) -> None:
        """Starts again from these entries. A rename that an import refused is rolled back, and does not count."""
        self._from: dict[str, list[LogEntry]] = defaultdict(list)
        for entry in standing(entries):
            if entry.action == "rename" and entry.source:
                self._from[_plain(entry.source, entry.source_path)].append(entry)

    def current_id(self, logged_id: str, path: str | None, number: int) -> str:
        """Today's id of a skill in the entry of that number. One with no number yet is of today."""
        return self.followed(logged_id, path, number) if number else self._graph.current_id(logged_id, path)

    def followed(self, logged_id: str, path: str | None, number: int) -> str:
        """Follows renames to the last id that exists, so one that was cut short or undone by hand changes nothing."""
        ids = [self._graph.current_id(logged_id, path)]
        while rename := self._next(logged_id, path, number):
            logged_id, path, number = rename.target or "", rename.target_path, rename.number
            ids.append(self._graph.current_id(logged_id, path))
        return next((each for each in reversed(ids) if each in self._graph.filed), ids[-1])

    def _next(self, logged_id: str, path: str | None, after: int) -> LogEntry | None:
        later = (each for each in self._from.get(_plain(logged_id, path), ()) if each.number > after)
        return next((each for each in later if each.source == logged_id or each.source_path == path), None)


def _plain(skill_id: str, path: str | None) -> str:
    return skill_id.removesuffix(f"@{path}")
