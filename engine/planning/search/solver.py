"""Finds the moves that take a draft to an aim, with no two skills in conflict."""

import heapq
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial
from itertools import count

from ..model import Gap, NoPlan
from ..partial_plan import Draft
from ..request.problem import Situation
from . import gaps
from .best_first import Action, Effort, Search
from .grounding import Aim, Delivered, Grounding, Label, Move
from .reachability import Needs, Reach

# The first look takes in about this many skills. It widens only if they hold no plan.
_FIRST_LOOK = 200
_LOOK_FOR_GAPS = 60

Refusal = Callable[[str], Gap | None]


class Solver:
    """`banned` gives the reason against each skill that this request may not use."""

    def __init__(self, situation: Situation, needs: Callable[[], Needs], banned: Mapping[str, Gap]) -> None:
        self.situation, self.catalogue, self._needs = situation, situation.catalogue, needs
        self.banned = dict(banned)
        self.effort = Effort(self.catalogue.rules.number("search_effort"))
        self._polish = self.catalogue.rules.number("polish_effort")

    def solve(self, draft: Draft, aim: Aim, reserved: Iterable[str] = ()) -> list[Label]:
        """`reserved` are skills that the plan will have later. Raises NoPlan."""
        refusal, clashes = self._refusal([*draft.ran, *reserved]), list[Gap]()
        for grounding in self._widening(draft, aim, refusal):
            if (moves := self._without_conflicts(grounding, aim, clashes)) is not None:
                return moves
        raise NoPlan(*(list(dict.fromkeys(clashes))[:3] or self._diagnose(draft, aim, refusal)))

    def solve_within(
        self, skills: Container[str], draft: Draft, aim: Aim, reserved: Iterable[str]
    ) -> list[Label] | None:
        refusal = self._refusal([*draft.ran, *reserved])
        return self._without_conflicts(Grounding(self.situation, draft, aim, refusal, self.effort, skills), aim, [])

    def objection(self, skill: str) -> Gap | None:
        if skill in self.banned:
            return self.banned[skill]
        reasons = self.catalogue.objections(skill)
        return gaps.unusable(skill, reasons) if reasons else None

    def _refusal(self, company: Iterable[str]) -> Refusal:
        foes = {foe: skill for skill in company for foe in self.catalogue.conflicts(skill)}
        return lambda skill: gaps.conflict(skill, foes[skill]) if skill in foes else self.objection(skill)

    def _widening(self, draft: Draft, aim: Aim, refusal: Refusal) -> Iterator[Grounding]:
        """Ever larger parts of the library. The last holds every skill that could help."""
        ground = partial(Grounding, self.situation, draft, aim, refusal, self.effort)
        if aim.skill and self._is_ready(aim.skill, draft):
            yield ground({aim.skill})
        reach = self._reach(draft, aim)
        if not aim.skill and all(isinstance(fact, Delivered) for fact in aim.facts):
            reach.grow([self.situation.filled_by(kind) for kind in self.situation.goal_kinds], _FIRST_LOOK)
            if not reach.finished:
                yield ground(reach)
        reach.grow()
        if aim.skill:
            yield (first := ground(reach, limit=_FIRST_LOOK))
            if not first.unexplored:
                return
        yield ground(reach)

    def _is_ready(self, skill: str, draft: Draft) -> bool:
        operator = self.catalogue.operator(skill)
        is_fed = draft.fillable.issuperset(port.kind for port in operator.inputs)
        return is_fed and not operator.requires and all(each in draft.ran for each in operator.prerequisites)

    def _without_conflicts(self, grounding: Grounding, aim: Aim, clashes: list[Gap]) -> list[Label] | None:
        """Plans as if there were no conflicts. Where the plan has one, it tries again without either skill."""
        order, tried = count(), set[frozenset[str]]()
        waiting: list[tuple[float, int, frozenset[str], list[Action[Label]]]] = []

        def try_without(skills: frozenset[str]) -> None:
            if skills not in tried:
                tried.add(skills)
                actions = [action for action in grounding.actions if _skill_of(action) not in skills]
                found = Search(actions, grounding.start, aim.goal).cheapest(self.effort, self._polish)
                if found is not None:
                    heapq.heappush(waiting, (sum(action.cost for action in found), next(order), skills, found))

        try_without(frozenset())
        while waiting:
            _, _, without, plan = heapq.heappop(waiting)
            skills = dict.fromkeys(filter(None, map(_skill_of, plan)))
            pair = next(((a, b) for a in skills for b in self.catalogue.conflicts(a) if b in skills), None)
            if pair is None:
                return [action.label for action in plan]
            clashes.append(gaps.conflict(*pair))
            for skill in pair:
                try_without(without | {skill})
        return None

    def _diagnose(self, draft: Draft, aim: Aim, refusal: Refusal) -> list[Gap]:
        reach = self._reach(draft, aim)
        reach.grow()
        grounding = Grounding(
            self.situation, draft, aim, refusal, self.effort, limit=_LOOK_FOR_GAPS, lacking=reach.lacking
        )
        return gaps.Diagnosis(self.situation, grounding, reach, draft).gaps(aim.goal)

    def _reach(self, draft: Draft, aim: Aim) -> Reach:
        """A skill that was asked for counts as run, with its prerequisites, since their inputs may be assumed."""
        implied = self.situation.implied_kinds if aim.assumable else []
        asked = self.catalogue.with_prerequisites([aim.skill]) if aim.skill else []
        return Reach(self.catalogue, self._needs(), [*draft.fillable, *implied], [*draft.ran, *asked])


def _skill_of(action: Action[Label]) -> str | None:
    return action.label.skill if isinstance(action.label, Move) else None
