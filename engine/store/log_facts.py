"""The facts that the log states."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skilllog.dsl import Row

from .entries import LogEntry
from .graph import Edge, SkillGraph
from .history import History

LOG_RELATIONS = ("supports", "opposes", "edge_turn", "log_entry", "lost_skill")


class Fact(NamedTuple):
    relation: str
    row: Row


def facts_about(entries: Iterable[LogEntry], history: History, graph: SkillGraph) -> dict[Fact, str]:
    """Every fact that these entries can affect, as it stands now, with its origin."""
    found: dict[Fact, str] = {}
    edges: set[Edge] = set()
    for entry in entries:
        edges.update(history.edges_of(entry))
        if entry.number <= len(history.entries):
            row = float(entry.number), entry.action, entry.task or "", entry.actor or "", entry.time
            found[Fact("log_entry", row)] = origin_of(entry)
    for edge in edges:
        found.update(_edge_facts(edge, history, graph))
    return found


def origin_of(entry: LogEntry) -> str:
    return f"log entry {entry.number}" + (f": {entry.reason}" if entry.reason else "")


def _edge_facts(edge: Edge, history: History, graph: SkillGraph) -> Iterator[tuple[Fact, str]]:
    is_present = history.is_present(edge)
    last = next(history.observations(edge), None)
    origin = origin_of(last.entry) if last else ""
    if lost := {edge.source, edge.target} - graph.skills.keys():
        yield from ((Fact("lost_skill", (*edge, skill_id)), origin) for skill_id in lost if is_present)
        return
    if is_present:
        stated = [spelling for spelling in edge.spellings if spelling in graph.declared] or [edge]
        yield from ((Fact("stated_edge", spelling), origin) for spelling in stated)
    for spelling in edge.spellings:
        for entry, supports in history.observations(edge):
            row = (*spelling, entry.task or "", float(entry.number))
            yield Fact("supports" if supports else "opposes", row), origin_of(entry)
        for number, came in history.turns.get(edge, ()):
            row = (*spelling, "added" if came else "removed", float(number))
            yield Fact("edge_turn", row), origin_of(history.entries[number - 1])
