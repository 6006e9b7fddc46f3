"""A library's files with its log replayed over them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import RLock

from skilllog.dsl import BadInput, Row

from ..incremental import Change, Changes
from .entries import LogEntry
from .file_facts import file_inputs
from .graph import Edge, SkillGraph
from .history import History
from .inputs import GraphEdges, Input, Kept
from .log import Log, Transaction
from .log_facts import LOG_RELATIONS, Fact, facts_about, origin_of
from .renames import Renames


class Store:
    """`revisions` counts each input's changes, so that whoever keeps derived rows can tell which are stale.

    With `at`, it stays as it was after that entry. Hold `lock` around every use from threads.
    """

    def __init__(self, graph: SkillGraph, log: Log, at: int | None = None) -> None:
        self.graph, self.at = graph, at
        entries = log.entries_from(1)
        self.history = History(graph, Renames(graph, entries))
        self.lock = RLock()
        self.revisions: Counter[str] = Counter()
        self._log = log
        self._logged = {relation: Kept() for relation in LOG_RELATIONS}
        self.inputs: dict[str, Input] = {
            **file_inputs(graph),
            **self._logged,
            "stated_edge": GraphEdges(graph, self._logged_origin),
        }
        if at is not None and not 0 <= at <= len(entries):
            raise BadInput(f"there is no entry {at}: the log has {len(entries)}, and 0 is the files alone")
        self.apply(entries[:at])

    def catch_up(self, log: Log | Transaction | None = None) -> bool:
        """Replays what other processes have appended, and says whether there was any."""
        if self.at is not None:
            return False
        log, known = log or self._log, self.history.entries[-1:]
        entries = log.entries_from(len(self.history.entries))
        if entries[: len(known)] != known:  # the log was deleted, or another took its place
            self.take_back(len(self.history.entries))
            entries, known = log.entries_from(1), []
        elif len(entries) == len(known):
            return False
        self.apply(entries[len(known) :])
        return True

    def numbered(self, drafts: Sequence[LogEntry]) -> list[LogEntry]:
        return [replace(draft, number=number) for number, draft in enumerate(drafts, len(self.history.entries) + 1)]

    def preview(self, entries: Sequence[LogEntry]) -> Changes:
        """What these entries would change in the inputs."""
        before = facts_about(entries, self.history, self.graph)
        with self.history.supposing(entries):
            return _changes(before, facts_about(entries, self.history, self.graph))

    def apply(self, entries: Sequence[LogEntry]) -> None:
        """In memory only."""
        before = facts_about(entries, self.history, self.graph)
        for entry in entries:
            self.history.append(entry)
        self._update(_changes(before, facts_about(entries, self.history, self.graph)))

    def take_back(self, count: int) -> None:
        """Undoes `apply`, in memory."""
        for entry in self.history.entries[: -count - 1 : -1] if count else ():
            before = facts_about([entry], self.history, self.graph)
            self.history.pop()
            self._update(_changes(before, facts_about([entry], self.history, self.graph)))

    @contextmanager
    def writing(self) -> Iterator[bool]:
        """Appends all that is applied in the block, or nothing. Gives whether others had written meanwhile."""
        self.require_writable()
        known = None
        try:
            with self._log.writing() as transaction:
                is_behind = self.catch_up(transaction)
                known = len(self.history.entries)
                yield is_behind
                transaction.append(self.history.entries[known:])
        except BaseException:
            if known is not None:
                self.take_back(len(self.history.entries) - known)
            raise

    def require_writable(self) -> None:
        if self.at is not None:
            raise BadInput(f"the library is open as it stood at entry {self.at}, so it cannot be edited")

    def _update(self, changes: Changes) -> None:
        for relation, change in changes.items():
            if relation == "stated_edge":
                self.graph.change(*([Edge(*map(str, row)) for row in rows] for rows in (change.added, change.removed)))
            else:
                self._logged[relation].change(change)
            self.revisions[relation] += 1

    def _logged_origin(self, edge: Edge) -> str | None:
        return next((origin_of(each.entry) for each in self.history.observations(edge)), None)


def _changes(before: dict[Fact, str], after: dict[Fact, str]) -> Changes:
    added: dict[str, dict[Row, str]] = defaultdict(dict)
    removed: dict[str, set[Row]] = defaultdict(set)
    for fact, origin in after.items():
        if fact not in before:
            added[fact.relation][fact.row] = origin
    for fact in before.keys() - after.keys():
        removed[fact.relation].add(fact.row)
    return {relation: Change(added[relation], removed[relation]) for relation in added.keys() | removed.keys()}
