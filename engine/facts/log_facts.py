"""The facts that the log states."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skilllog.dsl import Row

from ..graph import History, SkillGraph
from ..log import LogEntry
from ..repository import Edge

LOG_RELATIONS = ("supports", "opposes", "edge_turn", "log_entry", "lost_skill", "run")


class Fact(NamedTuple):
    relation: str
    row: Row


def facts_about(entries: Iterable[LogEntry], history: History, graph: SkillGraph) -> dict[Fact, str]:
    """Every fact that these entries can affect, as it stands now, with its origin."""
    found: dict[Fact, str] = {}
    edges: set[Edge] = set()
    for entry in entries:
        if entry.undoes and entry.undoes > len(history.entries):
            continue  # what it undoes is among these entries, and is not applied yet
        edges.update(history.edges_of(entry))
        found.update(_run_facts(history.original(entry), history, graph))
        if entry.number <= len(history.entries):
            row = float(entry.number), entry.action, entry.task or "", entry.actor or "", entry.time
            found[Fact("log_entry", row)] = origin_of(entry)
    for edge in edges:
        found.update(_edge_facts(edge, history, graph))
    return found


def origin_of(entry: LogEntry) -> str:
    return f"log entry {entry.number}" + (f": {entry.reason}" if entry.reason else "")


def _run_facts(entry: LogEntry, history: History, graph: SkillGraph) -> Iterator[tuple[Fact, str]]:
    if entry.action == "run" and entry.number <= len(history.entries) and history.stands(entry):
        for skill_id in filter(graph.skills.__contains__, history.skills_of(entry)):
            row = skill_id, entry.details["outcome"], entry.task or "", float(entry.number)
            yield Fact("run", row), origin_of(entry)


def _edge_facts(edge: Edge, history: History, graph: SkillGraph) -> Iterator[tuple[Fact, str]]:
    is_present = history.is_present(edge)
    last = next(history.observations(edge), None)
    origin = origin_of(last.entry) if last else ""
    if lost := {end for end in (edge.source, edge.target) if end not in graph.skills}:
        retired = not lost.isdisjoint(graph.amended.retired)
        yield from ((Fact("lost_skill", (*edge, skill_id)), origin) for skill_id in lost if is_present and not retired)
        return
    if is_present:
        declared = {each: str(graph.declaration_of(each)) for each in graph.declared_spellings(edge)}
        yield from ((Fact("stated_edge", each), place) for each, place in (declared or {edge: origin}).items())
    for spelling in graph.spellings(edge):
        for entry, supports in history.observations(edge):
            row = (*spelling, entry.task or "", float(entry.number))
            yield Fact("supports" if supports else "opposes", row), origin_of(entry)
        for number, came in history.turns.get(edge, ()):
            row = (*spelling, "added" if came else "removed", float(number))
            yield Fact("edge_turn", row), origin_of(history.entries[number - 1])
