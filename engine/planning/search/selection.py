"""Chooses a skill for each clause and builds the plan. Where a choice cannot be built, it chooses again without it."""

import math
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from ..model import Gap, NoPlan
from ..partial_plan import PartialPlan
from ..request.parsing import Clause, mentions, things_in
from ..request.problem import PlanningProblem
from .builder import PlanBuilder
from .grounding import Subgoal
from .solver import Solver

_MAX_ROUNDS = 4
# More than any match is worth, and finite, so that fewer conflicts are better than more.
_CONFLICT = 1e6


class Chosen(NamedTuple):
    clause: Clause
    skill: str


class Backtracker:
    def __init__(self, solver: Solver, clauses: Sequence[Clause]) -> None:
        self._solver, self._problem, self._catalogue, self._clauses = solver, solver.problem, solver.catalogue, clauses
        # With a goal and no list of steps, the goal says what is needed and the words only suggest.
        self._optional = bool(solver.problem.request.goal) and not any(clause.is_listed for clause in clauses)
        # By a clause's number and a skill.
        self._ruled_out: dict[tuple[int, str], Sequence[Gap]] = {}

    def build(self) -> PartialPlan:
        while True:
            narrowed = list(map(self._narrowed, self._clauses))
            chosen = SkillSelector(self._problem, narrowed).best()
            if not self._optional:
                self._refuse_unanswered(narrowed, chosen)
            if partial := self._try_build(chosen):
                self._note_left_out(partial)
                return partial

    def _try_build(self, chosen: list[Chosen]) -> PartialPlan | None:
        """Builds the chosen skills into a plan, or rules something more out and gives None."""
        reserved = self._catalogue.with_prerequisites(*(each.skill for each in chosen))
        builder, blamed = PlanBuilder(self._solver, self._problem.start(), reserved), list[Chosen]()
        try:
            for each in chosen:
                blamed = [each]
                step = Subgoal(each.skill, each.clause, "support" if each.clause.is_support else "requested")
                builder.add(step, ["implied"] if self._optional else ["implied", "unstated"])
            blamed = chosen if self._optional else []
            builder.reach_goal(["implied"])
        except NoPlan as fault:
            if self._ban_helper(fault, builder.partial.ran.keys() - reserved):
                return None
            if not blamed:
                raise
            self._ruled_out |= {(clause.number, skill): fault.gaps for clause, skill in blamed}
            return None
        return builder.partial

    def _ban_helper(self, fault: NoPlan, helpers: Collection[str]) -> bool:
        """Bans a skill that the planner added for an earlier step, if it is in conflict. Says whether it did."""
        for gap in fault.gaps:
            for skill in gap.skills if gap.kind == "conflict" else ():
                if skill in helpers and skill not in self._solver.banned:
                    self._solver.banned[skill] = gap
                    return True
        return False

    def _against(self, clause: Clause, skill: str) -> Sequence[Gap]:
        ban_reason = self._solver.ban_reason(skill)
        return [ban_reason] if ban_reason else self._ruled_out.get((clause.number, skill), ())

    def _narrowed(self, clause: Clause) -> Clause:
        """Drops the candidates that are ruled out, and those that may not take the place of the best if it is."""
        gone = {skill for skill in clause.candidates if self._against(clause, skill)}
        if clause.best in gone and len(clause.candidates) > 1:
            gone.update(self._problem.rules.texts("no_substitute", clause.number, clause.best))
        return clause._replace(
            candidates={each: worth for each, worth in clause.candidates.items() if each not in gone}
        )

    def _refuse_unanswered(self, narrowed: Sequence[Clause], chosen: list[Chosen]) -> None:
        missing: list[Gap] = []
        for clause, left in zip(self._clauses, narrowed, strict=True):
            if clause.candidates and not left.candidates:
                missing += self._against(clause, clause.best)
            elif clause.is_listed and not clause.candidates:
                missing.append(Gap("match", f'no skill matches the step "{clause.written}"'))
        if missing or not chosen:
            raise NoPlan(*dict.fromkeys(missing or [Gap("match", "no skill matches the request")]))

    def _note_left_out(self, partial: PartialPlan) -> None:
        problem, unanswered = self._problem, list[Clause]()
        for clause in self._clauses:
            if clause.best and clause.best not in partial.ran and (reason := self._why_left_out(clause, partial)):
                problem.notes.append(f'{clause.best} matches "{clause.written}" best, but is left out: {reason}')
            elif partial.ran.keys().isdisjoint(clause.candidates):
                unanswered.append(clause)
            unanswered += clause.continuations
        left = [clause.written for clause in unanswered if not (self._optional or _is_accounted_for(clause, partial))]
        problem.unanswered = list(dict.fromkeys([*problem.unanswered, *left]))

    def _why_left_out(self, clause: Clause, partial: PartialPlan) -> str | None:
        if against := self._against(clause, clause.best):
            return against[0].message
        rivals = self._catalogue.rivals(self._catalogue.with_prerequisites(clause.best))
        return next((f"it would bring a conflict with {rival}" for rival in rivals if rival in partial.ran), None)


def _is_accounted_for(clause: Clause, partial: PartialPlan) -> bool:
    """Whether a clause needs no step: it names a file, gives a value, or is a lone word ("by name and date")."""
    continued = (node for node in partial.nodes if clause in node.clause.continuations)
    values = (value for node in continued for value in node.bindings.values())
    return len(clause.text.split()) < 2 or any(mentions(clause.written, value) for value in values)


class _Profile(NamedTuple):
    """A summary of a skill together with all that it depends on. `takes` are the types of its own inputs."""

    takes: set[str]
    gives: set[str]
    members: set[str]
    rivals: set[str]
    price: float


class SkillSelector:
    """Finds the candidates that are worth most together. It weighs types, and not formats or state."""

    def __init__(self, problem: PlanningProblem, clauses: Sequence[Clause]) -> None:
        self._problem, self._catalogue, self._clauses = problem, problem.catalogue, clauses
        self._param, self._profile = problem.rules.number, cache(self._read_profile)
        self._is_listed = any(clause.is_listed for clause in clauses)
        self._at_hand = {kind.type for value in problem.values for kind in (value.kind, *value.others, *value.fills)}
        self._named = [value for value in problem.values if value.is_meant and value.literal is None]

    def best(self) -> list[Chosen]:
        """Hill climbing: it changes one clause's skill at a time, to another or to none, for as long as that gains."""
        choice = {each.number: each.best for each in self._clauses if self._is_listed}
        worth = self._worth(choice)
        for _ in range(_MAX_ROUNDS):
            before = worth
            for clause in sorted(self._clauses, key=lambda each: -each.candidates.get(each.best, 0)):
                for skill in clause.candidates if self._is_listed else [*clause.candidates, ""]:
                    trial = choice | {clause.number: skill}
                    if skill != choice.get(clause.number, "") and (gained := self._worth(trial)) > worth + 1e-9:
                        choice, worth = trial, gained
            if worth == before:
                break
        return self._arranged(self._distinct(choice))[0]

    def _distinct(self, choice: dict[int, str]) -> list[Chosen]:
        """Merges two clauses that match one skill into one step, unless each has a file or a thing of its own."""
        kept: list[Chosen] = []
        for clause in self._clauses:
            if skill := choice.get(clause.number):
                twins = [each for each, own in kept if own == skill and not self._is_again(skill, each, clause)]
                if not twins:
                    kept.append(Chosen(clause, skill))
                elif clause.candidates[skill] > twins[0].candidates[skill]:
                    kept.remove(Chosen(twins[0], skill))
                    kept.append(Chosen(clause, skill))
        return kept

    def _is_again(self, skill: str, earlier: Clause, later: Clause) -> bool:
        def subjects(clause: Clause) -> set[str]:
            things = things_in(clause.text.lower())[:1] if self._catalogue.operator(skill).parameters else ()
            return set(clause.names or things)

        if self._is_listed or "again" in later.text.split():
            return True
        first, second = subjects(earlier), subjects(later)
        return bool(first and second and first.isdisjoint(second))

    def _worth(self, choice: dict[int, str]) -> float:
        chosen = self._distinct(choice)
        if not chosen or (len(chosen) > self._param("most_clauses") and not self._is_listed):
            return -math.inf
        profiles = [self._profile(skill) for _, skill in chosen]
        worth = sum(clause.candidates[skill] for clause, skill in chosen)
        worth -= sum(profile.price - 1 for profile in profiles)
        worth -= self._param("repeat_price") * (len(chosen) - len({skill for _, skill in chosen}))
        members = {each for profile in profiles for each in profile.members}
        worth -= _CONFLICT * sum(not profile.rivals.isdisjoint(members) for profile in profiles)
        taken = {type_ for profile in profiles for type_ in profile.takes}
        worth -= self._param("unused_price") * sum(not any(map(value.has_type, taken)) for value in self._named)
        return worth - self._param("gap_price") * self._arranged(chosen)[1]

    def _arranged(self, chosen: list[Chosen]) -> tuple[list[Chosen], int]:
        """Orders steps as the words do, but after what each waits for. Also counts the inputs that nothing fills."""
        waiting, ordered, there, unfilled = list(chosen), [], set(self._at_hand), 0

        def waits(skill: str) -> bool:
            profile, others = self._profile(skill), (other for _, other in waiting if other != skill)
            lacks = set() if self._is_listed else profile.takes - there
            return any(each in profile.members or lacks & self._profile(each).gives for each in others)

        while waiting:
            ordered.append(ready := next((each for each in waiting if not waits(each.skill)), waiting[0]))
            waiting.remove(ready)
            profile = self._profile(ready.skill)
            unfilled += len(profile.takes - there)
            there |= profile.gives | profile.takes
        return ordered, unfilled

    def _read_profile(self, skill: str) -> _Profile:
        catalogue, problem = self._catalogue, self._problem
        members = set(catalogue.with_prerequisites(skill))
        outputs = [kind for each in members for kind in catalogue.products.get(each, ())]
        stand_ins = set() if self._is_listed else set(catalogue.related("stands_in_for", skill)) - members
        return _Profile(
            takes={port.kind.type for port in problem.filler.open_inputs(catalogue.operator(skill), Clause())},
            gives={each.type for kind in outputs for each in (kind, *problem.fills(kind))},
            members=members,
            rivals={*catalogue.rivals(members), *stand_ins},
            price=1 if skill in problem.rules["converts"] else catalogue.price(skill),
        )
