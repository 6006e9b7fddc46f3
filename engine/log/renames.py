"""Finds today's id of a skill that an old entry names."""

from collections import defaultdict
from collections.abc import Iterable

from .entries import LogEntry
from .graph_view import GraphView


class Renames:
    """An index of the log's renames. It is built once, with the files, since a rename counts only if they show it."""

    def __init__(self, graph: GraphView, entries: Iterable[LogEntry]) -> None:
        self._graph = graph
        self._from: dict[str, list[LogEntry]] = defaultdict(list)
        for entry in entries:
            if entry.action == "rename" and entry.source:
                self._from[_plain(entry.source, entry.source_path)].append(entry)

    def current_id(self, logged_id: str, path: str | None, number: int) -> str:
        """Follows renames to the last id that exists, so one that was cut short or undone by hand changes nothing."""
        ids = [self._graph.current_id(logged_id, path)]
        while rename := self._next(logged_id, path, number):
            logged_id, path, number = rename.target or "", rename.target_path, rename.number
            ids.append(self._graph.current_id(logged_id, path))
        return next((each for each in reversed(ids) if each in self._graph.filed), ids[-1])

    def _next(self, logged_id: str, path: str | None, after: int) -> LogEntry | None:
        later = (each for each in self._from.get(_plain(logged_id, path), ()) if each.number > after > 0)
        return next((each for each in later if each.source == logged_id or each.source_path == path), None)


def _plain(skill_id: str, path: str | None) -> str:
    return skill_id.removesuffix(f"@{path}")
