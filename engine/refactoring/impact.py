"""Gathers what the rules conclude about a library without one skill."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..repository import Skill
from ..workspace import Workspace


@dataclass(frozen=True)
class Broken:
    """A skill that cannot work. `via` is its prerequisite that is gone or broken: at depth 1, the skill that goes."""

    skill: str
    via: str
    depth: int


@dataclass(frozen=True)
class Dangling:
    """A reference left dangling. `how` is an edge type, "mentions" or "validator"; `origin` a line or log entry."""

    skill: str
    how: str
    origin: str


@dataclass(frozen=True)
class Starved:
    skill: str
    type: str


@dataclass(frozen=True)
class Impact:
    skill: str
    broken: tuple[Broken, ...]
    dangling: tuple[Dangling, ...]
    starved: tuple[Starved, ...]


def impact_of(workspace: Workspace, skill: Skill) -> Impact:
    dangling = sorted(workspace.rows("dangles_without", skill.id, None, None))
    starved = sorted(workspace.rows("starves_without", skill.id, None, None))
    return Impact(
        skill.id,
        tuple(_nearest_first(workspace, skill.id)),
        tuple(each for _, source, how in dangling for each in _placed(workspace, str(source), str(how), skill.id)),
        tuple(Starved(str(consumer), str(type_)) for _, consumer, type_ in starved),
    )


def _nearest_first(workspace: Workspace, gone: str) -> Iterator[Broken]:
    dependents = defaultdict(list)
    for _, skill, via in sorted(workspace.rows("breaks_without", gone, None, None)):
        dependents[str(via)].append(str(skill))
    depths, waiting = {gone: 0}, [gone]
    for via in waiting:
        for skill in dependents[via]:
            if skill not in depths:
                depths[skill] = depths[via] + 1
                waiting.append(skill)
                yield Broken(skill, via, depths[skill])


def _placed(workspace: Workspace, source: str, how: str, gone: str) -> Iterator[Dangling]:
    graph, inputs = workspace.graph, workspace.store.inputs
    if how == "mentions":
        lines = sorted(int(row[2]) for row in workspace.rows("mention_line", source, gone, None))
        origins = [str(graph.location(graph.skills[source], line)) for line in lines]
    elif how == "validator":
        origins = [str(inputs[how].origin((source, gone)) or "a rule")]
    else:
        stated = (inputs["stated_edge"].origin(row) for row in ((source, how, gone), (gone, how, source)))
        origins = [str(origin) for origin in stated if origin][:1]
    return (Dangling(source, how, origin) for origin in origins or ["a rule"])
