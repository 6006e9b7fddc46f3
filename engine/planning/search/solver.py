"""Finds the skill calls that take a partial plan to a subgoal, with no two skills in conflict."""

import functools
import heapq
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count

from ..model import Gap, NoPlan
from ..partial_plan import PartialPlan
from ..request.problem import PlanningProblem
from ..terms import Kind
from . import gaps
from .best_first import Action, Effort, Search
from .grounding import Grounding, Reachability, SkillCall, Subgoal

# The first pass takes in about this many skills. It widens only if they hold no plan.
_FIRST_PASS_SKILLS = 200
_DIAGNOSIS_ACTIONS = 60
_MAX_CLASHES = 3


class Solver:
    """Runs the searches of one request. `banned` gives the reason against each skill that it may not use."""

    def __init__(self, problem: PlanningProblem, banned: Mapping[str, Gap]) -> None:
        self.problem, self.catalogue, self.banned = problem, problem.catalogue, dict(banned)
        self.effort = Effort(problem.rules.number("search_effort"))

    def solve(
        self, partial: PartialPlan, subgoal: Subgoal, reserved: Iterable[str], within: Container[str] | None = None
    ) -> list[SkillCall | Kind]:
        """A cheap way to the subgoal that suits `reserved`, the skills that the plan will have later.

        A kind stands for assuming it. NoPlan says what is missing, unless the search was only `within` some skills.
        """
        rivals, clashes = self.catalogue.rivals([*partial.ran, *reserved]), list[Gap]()

        def refusal(skill: str) -> Gap | None:
            return gaps.conflict(skill, rivals[skill]) if skill in rivals else self.ban_reason(skill)

        ground = functools.partial(Grounding, self.problem, partial, refusal, self.effort)
        for grounding in self._widening(partial, subgoal, ground) if within is None else [ground(subgoal, within)]:
            if (actions := self._without_conflicts(grounding, clashes)) is not None:
                return [action.label for action in actions]
        if clashes or within is not None:
            raise NoPlan(*list(dict.fromkeys(clashes))[:_MAX_CLASHES])
        (reach := Reachability(self.problem, partial, subgoal)).grow()
        grounding = ground(subgoal, limit=_DIAGNOSIS_ACTIONS, lacking=reach.lacking)
        raise NoPlan(*gaps.GapFinder(self.problem, partial, grounding, reach).gaps())

    def ban_reason(self, skill: str) -> Gap | None:
        reasons = self.problem.rules.texts("unusable", skill)
        return self.banned.get(skill) or (
            gaps.unusable(skill, reasons) if reasons else self.problem.filler.misfit(skill)
        )

    def _widening(
        self, partial: PartialPlan, subgoal: Subgoal, ground: Callable[..., Grounding]
    ) -> Iterator[Grounding]:
        """Grounds ever larger parts of the library. The last holds every skill that could help."""
        if subgoal.skill and not self.catalogue.operator(subgoal.skill).requires:
            yield ground(replace(subgoal, assumable=lambda _: None), {subgoal.skill})
        reach = Reachability(self.problem, partial, subgoal)
        if not (subgoal.skill or self.problem.goal_state):
            reach.grow([self.catalogue.fed_by(kind) for kind in self.problem.goal_kinds], _FIRST_PASS_SKILLS)
            if reach.ready:
                yield ground(subgoal, reach)
        reach.grow()
        if subgoal.skill:
            yield (first := ground(subgoal, reach, limit=_FIRST_PASS_SKILLS))
            if not first.unexplored:
                return
        yield ground(subgoal, reach)

    def _without_conflicts(self, grounding: Grounding, clashes: list[Gap]) -> list[Action] | None:
        """Searches for a plan free of conflicts: where the best has one, it retries without each of the two skills."""
        order, tried, polish = count(), set[frozenset[str]](), self.problem.rules.number("polish_effort")
        waiting: list[tuple[float, int, frozenset[str], list[Action]]] = []

        def try_without(skills: frozenset[str]) -> None:
            if skills not in tried:
                tried.add(skills)
                actions = [action for action in grounding.actions if _skill_of(action) not in skills]
                found = Search(actions, grounding.start, grounding.goal).cheapest(self.effort, polish)
                if found is not None:
                    heapq.heappush(waiting, (sum(action.cost for action in found), next(order), skills, found))

        try_without(frozenset())
        while waiting:
            _, _, without, plan = heapq.heappop(waiting)
            skills = dict.fromkeys(map(_skill_of, plan))
            pair = next((each for each in self.catalogue.rivals(skills).items() if each[0] in skills), None)
            if pair is None:
                return plan
            clashes.append(gaps.conflict(*pair))
            for skill in reversed(pair):
                try_without(without | {skill})
        return None


def _skill_of(action: Action) -> str:
    return action.label.skill if isinstance(action.label, SkillCall) else ""
