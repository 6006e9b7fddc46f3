"""Gathers what the rules conclude about a library without one skill or other part."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..graph import namesakes
from ..repository import Part, Skill
from ..views import Reference, references
from ..workspace import Session


@dataclass(frozen=True)
class Broken:
    """A skill that cannot work. `via` is its prerequisite that is gone or broken: at depth 1, the skill that goes.

    `from_prose` says that it breaks only by way of a need that is read from a skill's words.
    """

    skill: str
    via: str
    depth: int
    from_prose: bool = False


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
    from_prose: bool = False


@dataclass(frozen=True)
class Impact:
    """What the library loses without the part whose id is `skill`.

    `named_by` are the lines, beyond `dangling`, that name it or what a plugin `takes_along`. `namesakes` are the other
    parts that go by its name.
    """

    skill: str
    broken: tuple[Broken, ...]
    dangling: tuple[Dangling, ...]
    starved: tuple[Starved, ...]
    named_by: tuple[Reference, ...] = ()
    takes_along: tuple[str, ...] = ()
    namesakes: tuple[str, ...] = ()
    kind: str = "skill"


@dataclass(frozen=True)
class Loss:
    """How many skills break without this one, by declared or prose needs, and how many parts name it."""

    skill: str
    broken: int
    named_by: int


def ranked_losses(session: Session) -> list[Loss]:
    """The skills that something needs or names, the greatest loss first."""
    rows = session.rows("loss_without")
    losses = (Loss(skill, int(broken), int(naming)) for skill, broken, naming in rows if broken or naming)
    return sorted(losses, key=lambda each: (-each.broken, -each.named_by, each.skill))


def impact_of(session: Session, part: Skill | Part) -> Impact:
    named_by = references(session, {row[1:] for row in session.rows("named_without", part.id)})
    others = tuple(namesakes(session.graph.layout, part))
    if isinstance(part, Part):
        along = sorted(other for _, other in session.rows("goes_with", part.id) if other != part.id)
        return Impact(part.id, (), (), (), tuple(named_by), tuple(along), others, part.kind)
    broken = {each.skill: each for each in _nearest_first(session, "breaks_without", part.id)}
    for each in _nearest_first(session, "may_break_without", part.id):
        broken.setdefault(each.skill, replace(each, from_prose=True))
    naming = sorted(session.rows("dangles_without", part.id))
    dangling = tuple(each for _, source, how in naming for each in _placed(session, source, how, part.id))
    listed = {each.origin for each in dangling}
    unlisted = tuple(each for each in named_by if f"{each.file}:{each.line}" not in listed)
    takers = sorted(session.rows("starves_without", part.id))
    read = {row[1] for row in session.rows("read_handoff", part.id)} if takers else set()
    starved = tuple(Starved(consumer, type_, consumer in read) for _, consumer, type_ in takers)
    return Impact(part.id, tuple(broken.values()), dangling, starved, unlisted, namesakes=others)


def _nearest_first(session: Session, relation: str, gone: str) -> Iterator[Broken]:
    dependents = defaultdict(list)
    for _, skill, via in sorted(session.rows(relation, gone)):
        dependents[via].append(skill)
    depths, waiting = {gone: 0}, [gone]
    for via in waiting:
        for skill in dependents[via]:
            if skill not in depths:
                depths[skill] = depths[via] + 1
                waiting.append(skill)
                yield Broken(skill, via, depths[skill])


def _placed(session: Session, source: str, how: str, gone: str) -> Iterator[Dangling]:
    graph, inputs = session.graph, session.store.inputs
    if how == "mentions":
        lines = sorted(int(row[2]) for row in session.rows("mention_line", source, gone))
        origins = [str(graph.location(graph.skills[source], line)) for line in lines]
    elif how == "validator":
        origins = [str(inputs[how].origin((source, gone)) or "a rule")]
    else:
        stated = (inputs["stated_edge"].origin(row) for row in ((source, how, gone), (gone, how, source)))
        origins = [str(origin) for origin in stated if origin][:1]
    return (Dangling(source, how, origin) for origin in origins or ["a rule"])
