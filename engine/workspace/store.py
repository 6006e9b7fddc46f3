"""A library's files with its log replayed over them."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import RLock

from skilllog.dsl import BadInput, Row

from ..datalog import Change, Changes
from ..facts import (
    LOG_RELATIONS,
    Fact,
    GraphEdges,
    Input,
    MutableInput,
    PerSkill,
    facts_about,
    file_inputs,
    origin_of,
    run_inputs,
)
from ..graph import AmendedSkills, History, Renames, SkillGraph, standing_amendments
from ..log import Log, LogEntry, MemoryLog, Transaction
from ..repository import Edge, ParsedLibrary


class Store:
    """The graph, the log's history and the inputs that they fill.

    `revisions` counts each input's changes, so that whoever keeps derived rows can tell which are stale.
    `generation` counts the times that the skills themselves have changed, when `inputs` are made anew.
    With `at`, it stays as it was after that entry. Hold `lock` around every use from threads.
    """

    def __init__(self, graph: SkillGraph, log: Log, at: int | None = None, *, is_fresh: bool = True) -> None:
        self.graph, self.at = graph, at
        entries = log.entries_from(1)
        if at is not None and not 0 <= at <= len(entries):
            raise BadInput(f"there is no entry {at}: the log has {len(entries)}, and 0 is the files alone")
        self._renames = Renames(graph, entries)
        self.history = History(graph, self._renames)
        self.lock = RLock()
        self.revisions: Counter[str] = Counter()
        self.generation = 0
        self.log = log
        self._replay(entries[:at], is_fresh=is_fresh)

    def fork(self, entries: Sequence[LogEntry]) -> "Store":
        """Another store, with these entries as well, whose log is in memory."""
        return Store(copy.copy(self.graph), MemoryLog([*self.history.entries, *entries]), is_fresh=False)

    def amends(self, entries: Sequence[LogEntry]) -> bool:
        """Whether these entries, applied or about to be, can change the skills themselves or what they are called."""
        known = self.history.entries
        undone = (known[each.undoes - 1] for each in entries if each.undoes and each.undoes <= len(known))
        originals = (*entries, *map(self.history.original, undone))
        return any(each.is_amendment or each.action == "rename" for each in originals)

    def catch_up(self, log: Log | Transaction | None = None) -> bool:
        """Replays what other processes have appended, and says whether there was any."""
        if self.at is not None:
            return False
        log, known = log or self.log, self.history.entries[-1:]
        entries = log.entries_from(len(self.history.entries))
        if entries[: len(known)] != known:  # the log was deleted, or another took its place
            self._rebuild([])
            entries, known = log.entries_from(1), []
        elif len(entries) == len(known):
            return False
        self.apply(entries[len(known) :])
        return True

    def replace_skills(self, reading: ParsedLibrary) -> bool:
        """Takes in new texts of the same skills. False, with nothing changed, where the log must be replayed."""
        graph, history = self.graph, self.history
        skills = graph.changed_in(reading)
        if skills is None or any(entry.is_amendment for entry in history.entries):
            return False
        for skill in skills:
            before, after = ({each[:2] for each in version.edges} for version in (graph.skills[skill.id], skill))
            if before != after and any(history.edges_of(entry) for entry in history.about(skill.id)):
                return False
        # An input whose rows stay the same keeps its index, and all that was derived from it.
        own = {name: each for name, each in file_inputs(graph).items() if isinstance(each, PerSkill)}
        ids = [skill.id for skill in skills]
        earlier = {name: each.rows_of(ids) for name, each in own.items()}
        has_new_edges = graph.replace_skills(skills, reading)
        same = {name for name, each in own.items() if each.rows_of(ids) == earlier[name]}
        fresh = {name: each for name, each in file_inputs(graph).items() if name not in same}
        self.inputs.update(fresh)
        for listed, _ in self._listed.values():
            listed.forget()
        self.revisions.update(fresh.keys() | self._listed.keys() | {"similarity"})
        self.revisions["stated_edge"] += has_new_edges
        return True

    def numbered(self, entries: Sequence[LogEntry]) -> list[LogEntry]:
        return [replace(entry, number=number) for number, entry in enumerate(entries, len(self.history.entries) + 1)]

    def preview(self, entries: Sequence[LogEntry]) -> Changes:
        """What these entries would change in the inputs. For those that `amend`, use `fork`."""
        before = facts_about(entries, self.history, self.graph)
        with self.history.assuming(entries):
            return _changes(before, facts_about(entries, self.history, self.graph))

    def apply(self, entries: Sequence[LogEntry], changes: Changes | None = None) -> None:
        """Applies entries in memory. `changes` is their `preview`, where the caller has it and nothing came between."""
        if self.amends(entries):
            self._rebuild([*self.history.entries, *entries])
        else:
            self._append(entries, changes)

    @contextmanager
    def writing(self) -> Iterator[bool]:
        """Appends all that is applied in the block, or nothing. Gives whether others had written meanwhile."""
        self.require_writable()
        known = None
        try:
            with self.log.writing() as transaction:
                is_behind = self.catch_up(transaction)
                known = len(self.history.entries)
                yield is_behind
                transaction.append(self.history.entries[known:])
        except BaseException:
            if known is not None and self.history.entries[known:]:
                self._rebuild(self.history.entries[:known])
            raise

    def require_writable(self) -> None:
        if self.at is not None:
            raise BadInput(f"the library is open as it stood at entry {self.at}, so it cannot be edited")

    def _append(self, entries: Sequence[LogEntry], changes: Changes | None = None) -> None:
        before = facts_about(entries, self.history, self.graph) if changes is None else {}
        for entry in entries:
            self.history.append(entry)
        self._update(_changes(before, facts_about(entries, self.history, self.graph)) if changes is None else changes)

    def _update(self, changes: Changes) -> None:
        for relation, change in changes.items():
            if relation == "stated_edge":
                self.graph.change(*([Edge(*map(str, row)) for row in rows] for rows in (change.added, change.removed)))
            else:
                self._logged[relation].change(change)
            self.revisions[relation] += 1
        changed = set(changes)
        # Runs are most of a log, and whatever rests on its other entries outlasts them.
        if (logged := changes.get("log_entry")) and all(row[1] == "run" for row in (*logged.added, *logged.removed)):
            changed.remove("log_entry")
        for name, (listed, source) in self._listed.items():
            if source in changed:
                listed.forget()
                self.revisions[name] += 1

    def _replay(self, entries: Sequence[LogEntry], *, is_fresh: bool) -> None:
        """Rebuilds the history and the inputs from these entries. A fresh graph shows the files alone."""
        graph, amendments = self.graph, [each for each in standing_amendments(entries) if not each.is_elsewhere]
        if amendments or not is_fresh:
            graph.reset(AmendedSkills(graph.on_disk, graph.roots[0]).replay(amendments, self._renames.current_id))
        self.history.clear()
        self._logged = {relation: MutableInput() for relation in LOG_RELATIONS}
        self._listed = run_inputs(self.history, graph)
        self.inputs: dict[str, Input] = {
            **file_inputs(graph),
            **self._logged,
            **{name: listed for name, (listed, _) in self._listed.items()},
            "stated_edge": GraphEdges(graph, self._logged_origin),
        }
        self._append(entries)

    def _rebuild(self, entries: Sequence[LogEntry]) -> None:
        self._renames.index(entries)
        self._replay(entries, is_fresh=False)
        self.generation += 1
        self.revisions.update(self.inputs.keys())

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
