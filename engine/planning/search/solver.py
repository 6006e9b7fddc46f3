"""Finds the skill calls that take a partial plan to a subgoal, with no two skills in conflict."""

import functools
import heapq
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import count

from ..model import Gap, NoPlan
from ..partial_plan import PartialPlan, Value
from ..request.parsing import Clause
from ..request.problem import PlanningProblem
from ..terms import Kind
from . import gaps
from .best_first import Action, Effort, Search
from .grounding import Delivered, Grounding, Label, SkillCall, Subgoal
from .reachability import Reachability

# The first pass takes in about this many skills. It widens only if they hold no plan.
_FIRST_PASS_SKILLS = 200
_DIAGNOSIS_ACTIONS = 60

Refusal = Callable[[str], Gap | None]


class Solver:
    """Runs the searches of one request. `banned` gives the reason against each skill that it may not use."""

    def __init__(self, problem: PlanningProblem, banned: Mapping[str, Gap]) -> None:
        self.problem, self.catalogue, self.banned = problem, problem.catalogue, dict(banned)
        self.effort = Effort(self.catalogue.rules.number("search_effort"))
        self._polish = self.catalogue.rules.number("polish_effort")

    def solve(self, partial: PartialPlan, subgoal: Subgoal, reserved: Iterable[str] = ()) -> list[Label]:
        """A cheap way to the subgoal that suits `reserved`, the skills that the plan will have later. Raises NoPlan."""
        refusal, clashes = self._refusal([*partial.ran, *reserved]), list[Gap]()
        for grounding in self._widening(partial, subgoal, refusal):
            if (labels := self._without_conflicts(grounding, subgoal, clashes)) is not None:
                return labels
        raise NoPlan(*(list(dict.fromkeys(clashes))[:3] or self._diagnose(partial, subgoal, refusal)))

    def solve_within(
        self, skills: Container[str], partial: PartialPlan, subgoal: Subgoal, reserved: Iterable[str]
    ) -> list[Label]:
        refusal = self._refusal([*partial.ran, *reserved])
        grounding = Grounding(self.problem, partial, subgoal, refusal, self.effort, skills)
        return self._without_conflicts(grounding, subgoal, []) or []

    def chain(self, skills: Container[str], value: Value, kind: Kind, planned: Iterable[str]) -> list[SkillCall]:
        """The calls of these skills that turn one value into the kind; empty where there are none."""
        labels = self.solve_within(skills, PartialPlan([value], ()), Subgoal([kind]), planned)
        return [label for label in labels if isinstance(label, SkillCall)]

    def ban_reason(self, skill: str) -> Gap | None:
        if skill in self.banned:
            return self.banned[skill]
        reasons = self.problem.rules.texts("unusable", skill)
        return gaps.unusable(skill, reasons) if reasons else self.problem.filler.misfit(skill)

    def _refusal(self, planned: Iterable[str]) -> Refusal:
        rivals = {rival: skill for skill in planned for rival in self.catalogue.related("conflicts_with", skill)}
        return lambda skill: gaps.conflict(skill, rivals[skill]) if skill in rivals else self.ban_reason(skill)

    def _widening(self, partial: PartialPlan, subgoal: Subgoal, refusal: Refusal) -> Iterator[Grounding]:
        """Grounds ever larger parts of the library. The last holds every skill that could help."""
        ground = functools.partial(Grounding, self.problem, partial, subgoal, refusal, self.effort)
        if subgoal.skill and self._is_ready(subgoal.skill, subgoal.clause, partial):
            yield ground({subgoal.skill})
        reach = self._reach(partial, subgoal)
        if not subgoal.skill and all(isinstance(fact, Delivered) for fact in subgoal.facts):
            reach.grow([self.catalogue.fed_by(kind) for kind in self.problem.goal_kinds], _FIRST_PASS_SKILLS)
            if not reach.finished:
                yield ground(reach)
        reach.grow()
        if subgoal.skill:
            yield (first := ground(reach, limit=_FIRST_PASS_SKILLS))
            if not first.unexplored:
                return
        yield ground(reach)

    def _is_ready(self, skill: str, clause: Clause, partial: PartialPlan) -> bool:
        operator = self.catalogue.operator(skill)
        is_fed = partial.fillable.issuperset(port.kind for port in self.problem.filler.open_inputs(operator, clause))
        return is_fed and not operator.requires and all(each in partial.ran for each in operator.prerequisites)

    def _without_conflicts(self, grounding: Grounding, subgoal: Subgoal, clashes: list[Gap]) -> list[Label] | None:
        """Searches for a plan free of conflicts: where the best has one, it retries without each of the two skills."""
        order, tried = count(), set[frozenset[str]]()
        waiting: list[tuple[float, int, frozenset[str], list[Action[Label]]]] = []

        def try_without(skills: frozenset[str]) -> None:
            if skills not in tried:
                tried.add(skills)
                actions = [action for action in grounding.actions if _skill_of(action) not in skills]
                found = Search(actions, grounding.start, subgoal.goal).cheapest(self.effort, self._polish)
                if found is not None:
                    heapq.heappush(waiting, (sum(action.cost for action in found), next(order), skills, found))

        try_without(frozenset())
        while waiting:
            _, _, without, plan = heapq.heappop(waiting)
            skills = dict.fromkeys(filter(None, map(_skill_of, plan)))
            pair = next(
                ((a, b) for a in skills for b in self.catalogue.related("conflicts_with", a) if b in skills), None
            )
            if pair is None:
                return [action.label for action in plan]
            clashes.append(gaps.conflict(*pair))
            for skill in pair:
                try_without(without | {skill})
        return None

    def _diagnose(self, partial: PartialPlan, subgoal: Subgoal, refusal: Refusal) -> list[Gap]:
        reach = self._reach(partial, subgoal)
        reach.grow()
        grounding = Grounding(
            self.problem, partial, subgoal, refusal, self.effort, limit=_DIAGNOSIS_ACTIONS, lacking=reach.lacking
        )
        return gaps.GapFinder(self.problem, grounding, reach, partial).gaps(subgoal.goal)

    def _reach(self, partial: PartialPlan, subgoal: Subgoal) -> Reachability:
        """Sets up reachability. A requested skill and its prerequisites count as run, as inputs may be assumed."""
        asked = self.catalogue.with_prerequisites([subgoal.skill]) if subgoal.skill else []
        fillable = [*partial.fillable, *self.problem.open_kinds]
        return Reachability(self.catalogue, fillable, [*partial.ran, *asked])


def _skill_of(action: Action[Label]) -> str | None:
    return action.label.skill if isinstance(action.label, SkillCall) else None
