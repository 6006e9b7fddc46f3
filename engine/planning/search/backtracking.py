"""Builds a plan from the best choice of skills, and backtracks: where one cannot be built, it chooses without it."""

from collections.abc import Sequence

from ..model import Gap, NoPlan
from ..partial_plan import PartialPlan
from ..request.matching import MatchedClause
from ..request.parsing import Clause, mentions
from ..request.selection import Chosen, SkillSelector
from .builder import PlanBuilder, StepSpec
from .solver import Solver


class Backtracker:
    def __init__(self, solver: Solver, matches: Sequence[MatchedClause]) -> None:
        self._solver, self._problem, self._matches = solver, solver.problem, matches
        request = solver.problem.request
        # With a goal and no list of steps, the goal says what is needed and the words only suggest.
        self._optional = bool(request.goal) and not any(match.listed for match in matches)
        self._grounds = ("implied",) if self._optional else ("implied", "unstated")
        self._ruled_out: dict[tuple[int, str], Sequence[Gap]] = {}

    def build(self) -> PartialPlan:
        while True:
            matches = [self._narrowed(number) for number in range(len(self._matches))]
            chosen = SkillSelector(self._problem, matches).best() if matches else []
            if not self._optional:
                self._refuse_unanswered(matches, chosen)
            if (partial := self._try_build(chosen)) is not None:
                self._note_left_out(partial)
                return partial

    def _try_build(self, chosen: list[Chosen]) -> PartialPlan | None:
        """Builds the chosen skills into a plan, or rules something more out and gives None."""
        problem = self._problem
        partial = problem.start()
        reserved = problem.catalogue.with_prerequisites(each.skill for each in chosen)
        builder = PlanBuilder(self._solver, partial, reserved)
        for number, skill, clause in chosen:
            try:
                builder.add(StepSpec(skill, clause, "support" if clause.is_support else "requested"), self._grounds)
            except NoPlan as fault:
                if not self._ban_helper(fault, partial, reserved):
                    self._ruled_out[number, skill] = fault.gaps
                return None
        try:
            builder.reach_goal(("implied",))
        except NoPlan as fault:
            if self._ban_helper(fault, partial, reserved):
                return None
            if not (self._optional and chosen):
                raise
            self._ruled_out |= {(each.position, each.skill): fault.gaps for each in chosen}
            return None
        return partial

    def _ban_helper(self, fault: NoPlan, partial: PartialPlan, reserved: Sequence[str]) -> bool:
        """Bans a skill that the planner added for an earlier step, if it is in conflict. Says whether it did."""
        for gap in fault.gaps:
            for skill in gap.skills if gap.kind == "conflict" else ():
                if skill in partial.ran and skill not in reserved and skill not in self._solver.banned:
                    self._solver.banned[skill] = gap
                    return True
        return False

    def _against(self, number: int, skill: str) -> Sequence[Gap]:
        ban_reason = self._solver.ban_reason(skill)
        return [ban_reason] if ban_reason else self._ruled_out.get((number, skill), ())

    def _narrowed(self, number: int) -> MatchedClause:
        match = self._matches[number]
        ruled_out = [skill for skill in match.candidates if self._against(number, skill)]
        return match.without(ruled_out, self._problem.rules)

    def _refuse_unanswered(self, narrowed: Sequence[MatchedClause], chosen: list[Chosen]) -> None:
        missing: list[Gap] = []
        for number, match in enumerate(self._matches):
            if match.candidates and not narrowed[number].candidates:
                missing += self._against(number, next(iter(match.candidates)))
            elif match.listed and not match.candidates:
                missing.append(Gap("match", f'no skill matches the step "{match.clause.written}"'))
        if missing or not chosen:
            raise NoPlan(*dict.fromkeys(missing or [Gap("match", "no skill matches the request")]))

    def _note_left_out(self, partial: PartialPlan) -> None:
        notes, unanswered = self._problem.notes, list[Clause]()
        for number, match in enumerate(self._matches):
            best = next(iter(match.candidates), None)
            if best and best not in partial.ran and (reason := self._reason_against(number, best, partial)):
                notes.append(f'{best} matches "{match.clause.written}" best, but is left out: {reason}')
            elif partial.ran.keys().isdisjoint(match.candidates):
                unanswered.append(match.clause)
            unanswered += match.clause.continuations
        left = [clause.written for clause in unanswered if not _is_accounted_for(clause, partial)]
        self._problem.unanswered = list(dict.fromkeys([*self._problem.unanswered, *([] if self._optional else left)]))

    def _reason_against(self, number: int, skill: str, partial: PartialPlan) -> str | None:
        if against := self._against(number, skill):
            return against[0].message
        catalogue = self._problem.catalogue
        rivals = (
            rival
            for each in catalogue.with_prerequisites([skill])
            for rival in catalogue.related("conflicts_with", each)
        )
        return next((f"it would bring a conflict with {rival}" for rival in rivals if rival in partial.ran), None)


def _is_accounted_for(clause: Clause, partial: PartialPlan) -> bool:
    """Whether a clause needs no step: it names a file, gives a value, or is a lone word ("by name and date")."""
    continued = (node for node in partial.nodes if clause in node.clause.continuations)
    values = (value for node in continued for value in node.bindings.values())
    return len(clause.text.split()) < 2 or any(mentions(clause.written, value) for value in values)
