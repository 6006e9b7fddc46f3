"""Takes picks in order. The rules say what each brings, and which skills exclude or replace each other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from ..repository import Skill
from ..workspace import Session


@dataclass(frozen=True)
class Selected:
    """A skill in the set. `needed_by` are the picks that need it, and `size` is its characters in a catalogue.

    `from_prose` says that it is there only by way of a need that is read from a skill's words.
    """

    id: str
    path: str
    picked: bool
    needed_by: tuple[str, ...]
    size: int
    from_prose: bool = False


@dataclass(frozen=True)
class SelectedAgent:
    """An agent that skills of the set start. `id` is its file."""

    id: str
    name: str
    needed_by: tuple[str, ...]


@dataclass(frozen=True)
class Dropped:
    """A pick left out. `kind` is "conflict", "redundant" or "budget"; `other` is the skill that it gave way to."""

    id: str
    kind: str
    other: str | None
    reason: str


@dataclass(frozen=True)
class Missing:
    skill: str
    written: str


@dataclass(frozen=True)
class Selection:
    """A set to install, prerequisites first. With any `missing` prerequisite, it cannot be complete.

    Nothing else stops its use. `given_up` are needs read from prose that did not fit, whose `kind` may also be
    "incomplete". `unmatched` are needs that the library lacks, read from prose or from keys that may list tools too.
    With `out`, `carried` are the files copied beside the skills, and `to_mend` the paths that could not be respelt.
    """

    skills: tuple[Selected, ...]
    dropped: tuple[Dropped, ...]
    missing: tuple[Missing, ...]
    size: int
    budget: int | None
    out: Path | None = None
    not_copied: tuple[str, ...] = ()
    given_up: tuple[Dropped, ...] = ()
    unmatched: tuple[Missing, ...] = ()
    agents: tuple[SelectedAgent, ...] = ()
    carried: tuple[str, ...] = ()
    to_mend: tuple[str, ...] = ()

    @property
    def is_usable(self) -> bool:
        return bool(self.skills) and not self.missing


def select(session: Session, picks: Sequence[str], budget: int | None = None) -> Selection:
    selector, picks = _Selector(session, budget), list(dict.fromkeys(picks))
    kept, dropped = selector.choose(picks)
    sure = selector.brought_by(kept)
    chosen, given_up = selector.add_prose_needs(kept)
    reach = cache(partial(selector.reach, within=chosen))
    needed_by: dict[str, list[str]] = {}
    for pick in kept:
        for skill in reach(pick):
            # A sure need is not credited to a pick whose prose alone leads to it.
            if skill not in sure or skill in selector.brings(pick):
                needed_by.setdefault(skill, []).extend({pick} - {skill})
    # A skill reaches more than any of its prerequisites does, unless the two lie on a cycle.
    order = sorted(needed_by, key=lambda skill: (len(reach(skill)), len(selector.brings(skill))))
    skills = session.graph.skills
    missing = tuple(Missing(id_, row[1]) for id_ in order for row in selector.about("lacks_prerequisite", id_))
    return Selection(
        tuple(
            Selected(id_, skills[id_].path, id_ in picks, tuple(needed_by[id_]), selector.size(id_), id_ not in sure)
            for id_ in order
        ),
        tuple(dropped[pick] for pick in picks if pick not in needed_by),
        missing,
        sum(map(selector.size, order)),
        budget,
        given_up=tuple(given_up),
        unmatched=tuple(each for id_ in order for each in selector.unmatched(skills[id_]) if each not in missing),
        agents=selector.agents(order),
    )


class _Selector:
    def __init__(self, session: Session, budget: int | None) -> None:
        self._session, self._budget = session, budget
        self.about = cache(lambda relation, skill: sorted(session.rows(relation, skill)))
        self.size: Callable[[str], int] = cache(self._size)

    def brings(self, pick: str) -> list[str]:
        return [row[1] for row in self.about("brings", pick) if row[1] in self._session.graph.skills]

    def choose(self, picks: Sequence[str]) -> tuple[list[str], dict[str, Dropped]]:
        """The picks kept and dropped. One made redundant by a later pick goes, if that one stays without it."""
        replaced: dict[str, Dropped] = {}
        kept, dropped = self._in_order(picks)
        for pick in list(kept):
            others = self.brought_by(each for each in kept if each != pick)
            if pick in kept and pick not in others and (reason := self._redundancy(pick, others)):
                trial = self._in_order([each for each in picks if each != pick and each not in replaced])
                if {reason.other, *(each.other for each in replaced.values())} <= self.brought_by(trial[0]):
                    replaced[pick] = reason
                    kept, dropped = trial
        return kept, dropped | replaced

    def add_prose_needs(self, kept: Sequence[str]) -> tuple[set[str], list[Dropped]]:
        """The picks' skills with each need read from prose that still fits, nearest first; and those that do not."""
        waiting = list(dict.fromkeys(skill for pick in kept for skill in self.brings(pick)))
        chosen, given_up = set(waiting), dict[str, Dropped]()
        for skill in waiting:
            for need in self._prose_needs(skill):
                new = [each for each in self.brings(need) if each not in chosen]
                if not new:
                    continue
                if reason := self._incompleteness(need, new) or self._obstacle(need, new, chosen):
                    given_up.setdefault(need, replace(reason, reason=f"{skill} seems to need it, but {reason.reason}"))
                else:
                    chosen.update(new)
                    waiting += new
        return chosen, [each for each in given_up.values() if each.id not in chosen]

    def reach(self, skill: str, within: set[str]) -> list[str]:
        """What the skill brings, then all that needs read from prose lead on to."""
        found = list(self.brings(skill))
        seen = set(found)
        for each in found:
            for need in self._prose_needs(each):
                if need in within and need not in seen:
                    found += [other for other in self.brings(need) if other not in seen]
                    seen.update(self.brings(need))
        return found

    def agents(self, skills: Iterable[str]) -> tuple[SelectedAgent, ...]:
        users: dict[str, list[str]] = {}
        for skill in skills:
            for _, agent in self.about("brings_agent", skill):
                users.setdefault(agent, []).append(skill)
        parts = self._session.graph.layout.parts if users else {}
        return tuple(SelectedAgent(id_, parts[id_].name, tuple(each)) for id_, each in users.items() if id_ in parts)

    def unmatched(self, skill: Skill) -> list[Missing]:
        resolver, agents = self._session.graph.resolver, {each.name for each in self.agents([skill.id])}
        names = [edge.written for edge in skill.edges if edge.optional and not resolver.resolve(edge.written, skill)]
        names += [row[1] for row in self.about("lacks_part", skill.id)]
        return [Missing(skill.id, name) for name in dict.fromkeys(names) if name not in agents]

    def brought_by(self, picks: Iterable[str]) -> set[str]:
        return {skill for pick in picks for skill in self.brings(pick)}

    def _size(self, skill: str) -> int:
        return max((int(row[1]) for row in self.about("catalogue_size", skill)), default=0)

    def _prose_needs(self, skill: str) -> list[str]:
        return [row[1] for row in self.about("prose_prerequisite", skill)]

    def _in_order(self, picks: Iterable[str]) -> tuple[list[str], dict[str, Dropped]]:
        kept, dropped = [], {}
        chosen: set[str] = set()
        for pick in picks:
            new = [skill for skill in self.brings(pick) if skill not in chosen]
            if new and (reason := self._obstacle(pick, new, chosen)):
                dropped[pick] = reason
            else:
                kept.append(pick)
                chosen.update(new)
        return kept, dropped

    def _obstacle(self, pick: str, new: list[str], chosen: set[str]) -> Dropped | None:
        """Why the pick cannot join the chosen, with the `new` skills that it brings."""
        return self._conflict(pick, new, chosen) or self._redundancy(pick, chosen) or self._excess(pick, new, chosen)

    def _excess(self, pick: str, new: list[str], chosen: set[str]) -> Dropped | None:
        if self._budget is None:
            return None
        cost, left = sum(map(self.size, new)), self._budget - sum(map(self.size, chosen))
        what = "it takes" if new == [pick] else "with what it needs, it takes"
        return (
            Dropped(pick, "budget", None, f"{what} {cost:,} characters, and {left:,} are left") if cost > left else None
        )

    def _incompleteness(self, pick: str, new: list[str]) -> Dropped | None:
        for skill in new:
            for _, written in self.about("lacks_prerequisite", skill):
                return Dropped(pick, "incomplete", None, f"{skill} depends on `{written}`, which fits no one skill")
        return None

    def _conflict(self, pick: str, new: list[str], chosen: set[str]) -> Dropped | None:
        own = set(new)
        for skill in new:
            for _, other, how in self.about("excludes", skill):
                if other in chosen or other in own:
                    subject = "it" if skill == pick else f"it needs {skill}, which"
                    aside = ", and it needs that too" if other in own and other != pick else ""
                    return Dropped(pick, "conflict", other, f"{subject} {how} {other}{aside}")
        return None

    def _redundancy(self, pick: str, chosen: set[str]) -> Dropped | None:
        for _, other, how in self.about("redundant_with", pick):
            if other in chosen and other not in self.brings(pick):
                return Dropped(pick, "redundant", other, f"it {how} {other}")
        return None
