"""Chooses one skill, or none, for each clause of a request, so that together they are worth most, and orders them."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .matching import MatchedClause
from .parsing import Clause, things_in
from .problem import PlanningProblem

Choice = list[str | None]

_MAX_ROUNDS = 4
# More than any match is worth, and finite, so that fewer conflicts are better than more.
_CONFLICT = 1e6


class Chosen(NamedTuple):
    position: int
    skill: str
    clause: Clause


class _Profile(NamedTuple):
    """A summary of a skill together with all that it depends on. `takes` are the types of its own inputs."""

    takes: set[str]
    gives: set[str]
    members: set[str]
    rivals: set[str]
    price: float


class SkillSelector:
    """A local search over the candidates. It weighs types, and leaves formats and state to the plan search."""

    def __init__(self, problem: PlanningProblem, matches: Sequence[MatchedClause]) -> None:
        self._problem, self._catalogue, self._matches = problem, problem.catalogue, matches
        rules = problem.rules
        self._gap_price, self._unused_price = rules.number("gap_price"), rules.number("unused_price")
        self._repeat_price, self._most = rules.number("repeat_price"), rules.number("most_clauses")
        self._at_hand = {kind.type for value in problem.values for kind in (value.kind, *value.others, *value.fills)}
        self._named = [
            value for value in problem.values if value.origin in ("given", "named") and value.literal is None
        ]
        self._profile = cache(self._read_profile)

    def best(self) -> list[Chosen]:
        """Hill climbing: from each clause's best match, it changes one skill at a time for as long as that gains."""
        matches = self._matches
        choice: Choice = [next(iter(each.candidates), None) if each.listed else None for each in matches]
        worth = self._worth(choice)
        strongest_first = sorted(range(len(matches)), key=lambda at: -max(matches[at].candidates.values(), default=0))
        for _ in range(_MAX_ROUNDS):
            before = worth
            for at in strongest_first:
                for skill in [*matches[at].candidates] if matches[at].listed else [*matches[at].candidates, None]:
                    trial = [*choice[:at], skill, *choice[at + 1 :]]
                    if skill != choice[at] and (gained := self._worth(trial)) > worth + 1e-9:
                        choice, worth = trial, gained
            if worth == before:
                break
        clauses = [each.clause._replace(rivals=each.clause.rivals or tuple(each.candidates)) for each in matches]
        return [Chosen(at, skill, clauses[at]) for at, skill in self._arranged(self._distinct(choice))[0]]

    def _distinct(self, choice: Choice) -> list[tuple[int, str]]:
        """Merges two clauses that match one skill into one step, unless each has a file or a thing of its own."""
        kept: list[tuple[int, str]] = []
        for at, skill in enumerate(choice):
            if skill is None:
                continue
            match = self._matches[at]
            repeats = [each for each in kept if each[1] == skill and not self._is_again(skill, each[0], at)]
            if not repeats:
                kept.append((at, skill))
            elif match.candidates[skill] > self._matches[repeats[0][0]].candidates[skill]:
                kept.remove(repeats[0])
                kept.append((at, skill))
        return kept

    def _is_again(self, skill: str, earlier: int, later: int) -> bool:
        if self._matches[later].listed or "again" in self._matches[later].clause.text.split():
            return True
        first, second = (self._subjects(skill, self._matches[at].clause) for at in (earlier, later))
        return bool(first and second and first.isdisjoint(second))

    def _subjects(self, skill: str, clause: Clause) -> set[str]:
        """The files that a clause names, or else the thing that it would bind a parameter to."""
        has_parameters = self._catalogue.operator(skill).parameters
        return set(clause.names or (things_in(clause.text.lower())[:1] if has_parameters else ()))

    def _worth(self, choice: Choice) -> float:
        chosen = self._distinct(choice)
        if not chosen or (len(chosen) > self._most and not self._matches[0].listed):
            return -math.inf
        profiles = [self._profile(skill) for _, skill in chosen]
        worth = sum(self._matches[at].candidates[skill] for at, skill in chosen)
        worth -= sum(profile.price - 1 for profile in profiles)
        worth -= self._repeat_price * (len(chosen) - len({skill for _, skill in chosen}))
        members = frozenset().union(*(profile.members for profile in profiles))
        worth -= _CONFLICT * sum(not profile.rivals.isdisjoint(members) for profile in profiles)
        taken = {type_ for profile in profiles for type_ in profile.takes}
        unused = sum(not any(map(value.has_type, taken)) for value in self._named)
        return worth - self._unused_price * unused - self._gap_price * self._arranged(chosen)[1]

    def _arranged(self, chosen: list[tuple[int, str]]) -> tuple[list[tuple[int, str]], int]:
        """Orders steps as the words do, but after what each waits for. Also counts the inputs that nothing fills."""
        waiting, ordered, there, unfilled = list(chosen), [], set(self._at_hand), 0
        while waiting:
            ready = next((each for each in waiting if not self._waits(each, waiting, there)), waiting[0])
            waiting.remove(ready)
            ordered.append(ready)
            profile = self._profile(ready[1])
            unfilled += len(profile.takes - there)
            there |= profile.gives | profile.takes
        return ordered, unfilled

    def _waits(self, step: tuple[int, str], waiting: list[tuple[int, str]], there: set[str]) -> bool:
        at, skill = step
        profile = self._profile(skill)
        lacks = set() if self._matches[at].listed else profile.takes - there
        return any(
            other in profile.members or not lacks.isdisjoint(self._profile(other).gives)
            for _, other in waiting
            if other != skill
        )

    def _read_profile(self, skill: str) -> _Profile:
        catalogue, problem = self._catalogue, self._problem
        members, operator = catalogue.with_prerequisites([skill]), catalogue.operator(skill)
        outputs = [kind for each in members for kind in catalogue.products.get(each, ())]
        rivals = {rival for each in members for rival in catalogue.related("conflicts_with", each)}
        if not self._matches[0].listed:
            rivals |= set(catalogue.related("stands_in_for", skill)) - {*members}
        return _Profile(
            takes={port.kind.type for port in problem.filler.open_inputs(operator, Clause())},
            gives={each.type for kind in outputs for each in (kind, *problem.fills(kind))},
            members=set(members),
            rivals=rivals,
            price=1 if skill in problem.rules["converts"] else catalogue.price(skill),
        )
