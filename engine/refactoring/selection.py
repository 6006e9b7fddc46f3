"""Takes picks in order. The rules say what each brings, and which skills exclude or replace each other."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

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
    return _Selector(session, budget).select(list(dict.fromkeys(picks)))


class _Selector:
    def __init__(self, session: Session, budget: int | None) -> None:
        self._graph, self._budget = session.graph, budget
        # A relation's rows about one skill, less that skill.
        self._about = cache(lambda relation, skill: sorted(row[1:] for row in session.rows(relation, skill)))
        self._size = cache(lambda skill: int(max(self._values("catalogue_size", skill), default=0)))

    def select(self, picks: list[str]) -> Selection:
        kept, dropped = self._choose(picks)
        sure = self._brought_by(kept)
        chosen, given_up = self._with_prose_needs(sure)
        reach, needed_by = cache(lambda skill: self._reach(skill, chosen)), dict[str, list[str]]()
        for pick in kept:
            for skill in reach(pick):
                # A sure need is not credited to a pick whose prose alone leads to it.
                if skill not in sure or skill in self._brings(pick):
                    needed_by.setdefault(skill, []).extend({pick} - {skill})
        # A skill reaches more than any of its prerequisites does, unless the two lie on a cycle.
        order = sorted(needed_by, key=lambda skill: (len(reach(skill)), len(self._brings(skill))))
        known = self._graph.skills
        skills = (
            Selected(id_, known[id_].path, id_ in picks, tuple(needed_by[id_]), self._size(id_), id_ not in sure)
            for id_ in order
        )
        missing = tuple(Missing(id_, name) for id_ in order for name in self._values("lacks_prerequisite", id_))
        return Selection(
            tuple(skills),
            tuple(dropped[pick] for pick in picks if pick not in needed_by),
            missing,
            sum(map(self._size, order)),
            self._budget,
            given_up=tuple(given_up),
            unmatched=tuple(each for id_ in order for each in self._unmatched(id_) if each not in missing),
            agents=self._agents(order),
        )

    def _choose(self, picks: list[str]) -> tuple[list[str], dict[str, Dropped]]:
        """The picks kept and dropped. One made redundant by a later pick goes, if that one stays without it."""
        replaced: dict[str, Dropped] = {}
        kept, dropped = self._in_order(picks)
        for pick in list(kept):
            others = self._brought_by(each for each in kept if each != pick)
            if pick in kept and pick not in others and (reason := next(self._redundancies(pick, others), None)):
                trial = self._in_order([each for each in picks if each != pick and each not in replaced])
                if {reason.other, *(each.other for each in replaced.values())} <= self._brought_by(trial[0]).keys():
                    replaced[pick] = reason
                    kept, dropped = trial
        return kept, dropped | replaced

    def _in_order(self, picks: list[str]) -> tuple[list[str], dict[str, Dropped]]:
        chosen, dropped = set[str](), {}
        for pick in picks:
            if reason := next(self._obstacles(pick, chosen), None):
                dropped[pick] = reason
            else:
                chosen.update(self._brings(pick))
        return [pick for pick in picks if pick not in dropped], dropped

    def _with_prose_needs(self, sure: Collection[str]) -> tuple[set[str], list[Dropped]]:
        """The skills with each need read from prose that still fits, nearest first; and the needs that do not."""
        waiting = list(sure)
        chosen = set(sure)
        given_up: dict[str, Dropped] = {}
        for skill in waiting:
            for need in self._values("prose_prerequisite", skill):
                if reason := next(self._obstacles(need, chosen, only_whole=True), None):
                    given_up.setdefault(need, replace(reason, reason=f"{skill} seems to need it, but {reason.reason}"))
                else:
                    waiting += (each for each in self._brings(need) if each not in chosen)
                    chosen.update(self._brings(need))
        return chosen, [each for each in given_up.values() if each.id not in chosen]

    def _obstacles(self, pick: str, chosen: set[str], *, only_whole: bool = False) -> Iterator[Dropped]:
        """Why the pick cannot join the chosen, with the skills that it brings. The gravest reason comes first."""
        if not (new := dict.fromkeys(skill for skill in self._brings(pick) if skill not in chosen)):
            return
        for skill in new if only_whole else ():
            for name in self._values("lacks_prerequisite", skill):
                yield Dropped(pick, "incomplete", None, f"{skill} depends on `{name}`, which fits no one skill")
        for skill in new:
            for other, how in (row for row in self._about("excludes", skill) if row[0] in chosen or row[0] in new):
                subject = "it" if skill == pick else f"it needs {skill}, which"
                aside = ", and it needs that too" if other in new and other != pick else ""
                yield Dropped(pick, "conflict", other, f"{subject} {how} {other}{aside}")
        yield from self._redundancies(pick, chosen)
        if self._budget is not None:
            cost, left = sum(map(self._size, new)), self._budget - sum(map(self._size, chosen))
            what = "it takes" if list(new) == [pick] else "with what it needs, it takes"
            if cost > left:
                yield Dropped(pick, "budget", None, f"{what} {cost:,} characters, and {left:,} are left")

    def _redundancies(self, pick: str, chosen: Collection[str]) -> Iterator[Dropped]:
        for other, how in self._about("redundant_with", pick):
            if other in chosen and other not in self._brings(pick):
                yield Dropped(pick, "redundant", other, f"it {how} {other}")

    def _reach(self, skill: str, within: set[str]) -> list[str]:
        """What the skill brings, then all that needs read from prose lead on to."""
        found, seen = self._brings(skill), set(self._brings(skill))
        for each in found:
            for need in self._values("prose_prerequisite", each):
                if need in within and need not in seen:
                    found += [other for other in self._brings(need) if other not in seen]
                    seen.update(self._brings(need))
        return found

    def _agents(self, skills: Iterable[str]) -> tuple[SelectedAgent, ...]:
        users: dict[str, list[str]] = {}
        for skill in skills:
            for agent in self._values("brings_agent", skill):
                users.setdefault(agent, []).append(skill)
        parts = self._graph.layout.parts if users else {}
        return tuple(SelectedAgent(id_, parts[id_].name, tuple(each)) for id_, each in users.items() if id_ in parts)

    def _unmatched(self, id_: str) -> list[Missing]:
        skill, agents = self._graph.skills[id_], {each.name for each in self._agents([id_])}
        resolve = self._graph.resolver.resolve
        names = [edge.written for edge in skill.edges if edge.optional and not resolve(edge.written, skill)]
        names += self._values("lacks_part", id_)
        return [Missing(id_, name) for name in dict.fromkeys(names) if name not in agents]

    def _brings(self, pick: str) -> list[str]:
        return [skill for skill in self._values("brings", pick) if skill in self._graph.skills]

    def _brought_by(self, picks: Iterable[str]) -> dict[str, None]:
        return dict.fromkeys(skill for pick in picks for skill in self._brings(pick))

    def _values(self, relation: str, skill: str) -> list[Any]:
        return [value for (value,) in self._about(relation, skill)]
