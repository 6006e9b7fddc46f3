"""Replays the log. A rollback voids the entry that it names, and the state is what the other entries say."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..log.entries import EDGE_ACTIONS, Clock, LogEntry
from ..log.identity import START, Rank, clock_of, plain_id, rank, standing
from ..repository import Edge
from .graph import SkillGraph


class Renames:
    """Finds today's id of a skill that an old entry names. A rename counts only if the files show it."""

    def __init__(self, graph: SkillGraph, entries: Iterable[LogEntry]) -> None:
        self._graph = graph
        self.index(entries)

    def index(self, entries: Iterable[LogEntry]) -> None:
        """Starts again from these entries. A rename that an import refused is rolled back, and does not count."""
        self._from: dict[str, list[LogEntry]] = defaultdict(list)
        for entry in standing(entries):
            if entry.action == "rename" and entry.source:
                self._from[plain_id(entry.source)].append(entry)

    def current_id(self, logged_id: str, path: str | None, number: int) -> str:
        """Today's id of a skill in the entry of that number. One with no number yet is of today."""
        return self.followed(logged_id, path, number) if number else self._graph.current_id(logged_id, path)

    def followed(self, logged_id: str, path: str | None, number: int) -> str:
        """Follows renames to the last id that exists, so one that was cut short or undone by hand changes nothing."""
        ids = [self._graph.current_id(logged_id, path)]
        while rename := self._next(logged_id, path, number):
            logged_id, path, number = rename.target or "", rename.target_path, rename.number
            ids.append(self._graph.current_id(logged_id, path))
        return next((each for each in reversed(ids) if each in self._graph.on_disk), ids[-1])

    def _next(self, logged_id: str, path: str | None, after: int) -> LogEntry | None:
        later = (each for each in self._from.get(plain_id(logged_id), ()) if each.number > after)
        return next((each for each in later if each.source == logged_id or each.source_path == path), None)


class Observation(NamedTuple):
    entry: LogEntry
    supports: bool


class Turn(NamedTuple):
    """An entry that made an edge come or go."""

    entry: int
    is_present: bool


class History:
    """The log's entries, indexed by edge and by skill. Edges are keyed by `key_of`, with today's ids."""

    def __init__(self, graph: SkillGraph, renames: Renames) -> None:
        self._graph, self._renames = graph, renames
        self.clear()

    def clear(self) -> None:
        self.entries: list[LogEntry] = []
        self.kept: dict[str, LogEntry] = {}  # by version, the run that holds its text
        self.observed: dict[Edge, list[Observation]] = defaultdict(list)
        self.turns: dict[Edge, list[Turn]] = defaultdict(list)
        self._latest: list[Clock] = [START]  # by number, the highest clock up to that entry
        self._undone_by: dict[int, list[int]] = defaultdict(list)
        self._voided: set[int] = set()
        self._by_skill: dict[str, list[LogEntry]] = defaultdict(list)

    def append(self, entry: LogEntry) -> None:
        edges = self.edges_of(entry)
        before = [self.is_present(edge) for edge in edges]
        self.entries.append(entry)
        self._latest.append(max(self._latest[-1], clock_of(entry, self._latest[-1])))
        if entry.action == "run" and entry.details.get("body") is not None:
            self.kept.setdefault(entry.details.get("version", ""), entry)
        if entry.undoes:
            self._undone_by[entry.undoes].append(entry.number)
            self._update_voided(entry)
        else:
            for edge, supports in edges.items():
                if entry.clock:  # imported, so it may be older than what is here
                    insort(self.observed[edge], Observation(entry, supports), key=self._rank)
                else:
                    self.observed[edge].append(Observation(entry, supports))
        for edge, was_present in zip(edges, before, strict=True):
            if self.is_present(edge) != was_present:
                self.turns[edge].append(Turn(entry.number, not was_present))
        for skill_id in set(self.skills_of(entry)):
            self._by_skill[skill_id].append(entry)

    def pop(self) -> None:
        """Takes back the last `append`, after a dry run."""
        entry = self.entries.pop()
        self._latest.pop()
        if entry.action == "run" and self.kept.get(version := entry.details.get("version", "")) is entry:
            del self.kept[version]
        for skill_id in set(self.skills_of(entry)):
            self._by_skill[skill_id].pop()
        for edge in self.edges_of(entry):
            if self.turns[edge] and self.turns[edge][-1].entry == entry.number:
                self.turns[edge].pop()
            if not entry.undoes:
                said = self.observed[edge]
                del said[next(index for index in reversed(range(len(said))) if said[index].entry is entry)]
        if entry.undoes:
            self._undone_by[entry.undoes].pop()
            self._update_voided(entry)

    @contextmanager
    def assuming(self, entries: Sequence[LogEntry]) -> Iterator[None]:
        """Appends entries for the length of a block."""
        known = len(self.entries)
        try:
            for entry in entries:
                self.append(entry)
            yield
        finally:
            while len(self.entries) > known:
                self.pop()

    def stands(self, entry: LogEntry) -> bool:
        return entry.number not in self._voided

    def rollbacks_of(self, entry: LogEntry) -> list[LogEntry]:
        """The rollbacks that name an entry, whether or not they stand."""
        return [self.entries[number - 1] for number in self._undone_by.get(entry.number, ())]

    def original(self, entry: LogEntry) -> LogEntry:
        """The entry itself, or the one at the end of a chain of rollbacks."""
        while entry.undoes:
            entry = self.entries[entry.undoes - 1]
        return entry

    def skills_of(self, entry: LogEntry) -> list[str]:
        """Today's ids of the entry's ends. A merged skill has its survivor's, and one that is gone its old id."""
        return list(map(self._graph.amended.survivor, self.before_merges(entry)))

    def before_merges(self, entry: LogEntry) -> list[str]:
        entry = self.original(entry)
        after = entry.number - (entry.action == "rename")  # a rename's own source is renamed too
        return [
            self._renames.current_id(skill_id, path, after) for skill_id, path in entry.ends if skill_id is not None
        ]

    def edges_of(self, entry: LogEntry) -> dict[Edge, bool]:
        """The edges that an entry is about, and whether its original speaks for or against each."""
        entry = self.original(entry)
        if entry.action not in EDGE_ACTIONS or not entry.type:
            return {}
        source, target = self.skills_of(entry)
        if entry.is_elsewhere and not (source in self._graph.on_disk and target in self._graph.on_disk):
            return {}
        said = {entry.type: entry.action == "add"} | ({entry.to: True} if entry.to else {})
        edges = {self.key_of(Edge(source, type_, target)): supports for type_, supports in said.items()}
        if not self._graph.amended.in_effect or [source, target] == self.before_merges(entry):
            return edges
        # What was said of a copy neither joins the survivor to itself nor removes an edge of the survivor's own.
        own = self._graph.is_declared_unmerged
        return {edge: is_for for edge, is_for in edges.items() if source != target and (is_for or not own(edge))}

    def key_of(self, edge: Edge) -> Edge:
        """The one spelling under which an edge is kept."""
        return min(self._graph.spellings(edge))

    def about(self, skill_id: str, other: str | None = None) -> list[LogEntry]:
        found = self._by_skill.get(skill_id, [])
        return [entry for entry in found if other is None or set(self.skills_of(entry)) == {skill_id, other}]

    def observations(self, edge: Edge) -> Iterator[Observation]:
        """The entries for or against an edge that are not rolled back, newest first."""
        return (each for each in reversed(self.observed.get(self.key_of(edge), ())) if self.stands(each.entry))

    def is_present(self, edge: Edge) -> bool:
        """Whether an edge is stated: by its newest observation or, with none, by the files."""
        last = next(self.observations(edge), None)
        return last.supports if last else bool(self._graph.declared_spellings(edge))

    def _rank(self, observation: Observation) -> Rank:
        entry = observation.entry
        return rank(entry, clock_of(entry, self._latest[entry.number - 1]))

    def _update_voided(self, rollback: LogEntry) -> None:
        """Marks the entries that a rollback voids. Rolling back a rollback restores what that had voided."""
        entry = rollback
        while entry.undoes:
            entry = self.entries[entry.undoes - 1]
            if any(number not in self._voided for number in self._undone_by[entry.number]):
                self._voided.add(entry.number)
            else:
                self._voided.discard(entry.number)
