"""Takes picks in order. The rules say what each brings, and which skills exclude or replace each other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from skilllog.dsl import Row

from ..workspace import Workspace


@dataclass(frozen=True)
class Selected:
    """A skill in the set. `needed_by` are the picks that need it, and `size` is its characters in a catalogue."""

    id: str
    path: str
    picked: bool
    needed_by: tuple[str, ...]
    size: int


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
    """A set to install, prerequisites first. With any `missing` prerequisite, it cannot be complete."""

    skills: tuple[Selected, ...]
    dropped: tuple[Dropped, ...]
    missing: tuple[Missing, ...]
    size: int
    budget: int | None
    out: Path | None = None
    not_copied: tuple[str, ...] = ()

    @property
    def is_usable(self) -> bool:
        return bool(self.skills) and not self.missing


def select(workspace: Workspace, picks: Sequence[str], budget: int | None = None) -> Selection:
    selector, picks = _Selector(workspace, budget), list(dict.fromkeys(picks))
    kept, dropped = selector.choose(picks)
    needed_by: dict[str, list[str]] = {}
    for pick in kept:
        for skill in selector.brings(pick):
            needed_by.setdefault(skill, []).extend({pick} - {skill})
    # A skill brings more than any of its prerequisites does, unless the two lie on a cycle.
    order = sorted(needed_by, key=lambda skill: len(selector.brings(skill)))
    paths = workspace.graph.skills
    return Selection(
        tuple(Selected(id_, paths[id_].path, id_ in picks, tuple(needed_by[id_]), selector.size(id_)) for id_ in order),
        tuple(dropped[pick] for pick in picks if pick not in needed_by),
        tuple(Missing(id_, str(row[1])) for id_ in order for row in selector.about("lacks_prerequisite", id_)),
        sum(map(selector.size, order)),
        budget,
    )


class _Selector:
    def __init__(self, workspace: Workspace, budget: int | None) -> None:
        self._workspace, self._budget = workspace, budget
        self.about: Callable[[str, str], list[Row]] = cache(self._rows)

    def brings(self, pick: str) -> list[str]:
        return [str(row[1]) for row in self.about("brings", pick) if row[1] in self._workspace.graph.skills]

    def size(self, skill: str) -> int:
        return max((int(row[1]) for row in self.about("catalogue_size", skill)), default=0)

    def choose(self, picks: Sequence[str]) -> tuple[list[str], dict[str, Dropped]]:
        """The picks kept and dropped. One made redundant by a later pick goes, if that one stays without it."""
        replaced: dict[str, Dropped] = {}
        kept, dropped = self._in_order(picks)
        for pick in list(kept):
            others = self._brought_by(each for each in kept if each != pick)
            if pick in kept and pick not in others and (reason := self._redundancy(pick, others)):
                trial = self._in_order([each for each in picks if each != pick and each not in replaced])
                if {reason.other, *(each.other for each in replaced.values())} <= self._brought_by(trial[0]):
                    replaced[pick] = reason
                    kept, dropped = trial
        return kept, dropped | replaced

    def _in_order(self, picks: Iterable[str]) -> tuple[list[str], dict[str, Dropped]]:
        kept, dropped, used = [], {}, 0
        chosen: set[str] = set()
        for pick in picks:
            new = [skill for skill in self.brings(pick) if skill not in chosen]
            cost = sum(map(self.size, new))
            if new and (reason := self._conflict(pick, new, chosen) or self._redundancy(pick, chosen)):
                dropped[pick] = reason
            elif self._budget is not None and used + cost > self._budget:
                what = "it takes" if new == [pick] else "with what it needs, it takes"
                dropped[pick] = Dropped(
                    pick, "budget", None, f"{what} {cost:,} characters, and {self._budget - used:,} are left"
                )
            else:
                kept.append(pick)
                chosen.update(new)
                used += cost
        return kept, dropped

    def _conflict(self, pick: str, new: list[str], chosen: set[str]) -> Dropped | None:
        own = set(new)
        for skill in new:
            for _, other, how in self.about("excludes", skill):
                if other in chosen or other in own:
                    subject = "it" if skill == pick else f"it needs {skill}, which"
                    aside = ", and it needs that too" if other in own and other != pick else ""
                    return Dropped(pick, "conflict", str(other), f"{subject} {how} {other}{aside}")
        return None

    def _redundancy(self, pick: str, chosen: set[str]) -> Dropped | None:
        for _, other, how in self.about("redundant_with", pick):
            if other in chosen and other not in self.brings(pick):
                return Dropped(pick, "redundant", str(other), f"it {how} {other}")
        return None

    def _brought_by(self, picks: Iterable[str]) -> set[str]:
        return {skill for pick in picks for skill in self.brings(pick)}

    def _rows(self, relation: str, skill: str) -> list[Row]:
        blanks = [None] * (self._workspace.program.bundled(relation).arity - 1)
        return sorted(self._workspace.rows(relation, skill, *blanks))
