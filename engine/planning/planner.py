"""From a request to a plan: match, choose, build, validate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from skilllog.dsl import BadInput

from ..workspace import Workspace
from . import gaps
from .builder import Builder, PlainAdapters, Want
from .catalogue import Catalogue
from .draft import Draft, Node
from .matching import Question, questions_of
from .model import Gap, NoPlan, Plan, Request
from .reach import Needs
from .search import OutOfEffort
from .selection import Selection
from .situation import Situation
from .solver import Solver
from .telling import Telling, results_of
from .validation import Validation, failed_checks

MOST_LISTED = 200


class Planner:
    """Keeps its indexes between requests. Use it only inside `workspace.current()`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._catalogue = Catalogue(workspace)

    def solver(self, request: Request) -> Solver:
        if (fresh := self._catalogue.refreshed()) is not self._catalogue:
            self._catalogue = fresh
            vars(self).pop("_needs", None)
        return self.solver_for(Situation(self._catalogue, request), {})

    def solver_for(self, situation: Situation, banned: Mapping[str, Gap]) -> Solver:
        return Solver(situation, lambda: self._needs, banned)

    def plan(self, request: Request) -> Plan:
        if not (request.task or request.steps or request.goal):
            raise BadInput("give a task, steps or a goal to plan for")
        if len(request.steps) > MOST_LISTED:
            raise BadInput(f"a request may list at most {MOST_LISTED} steps")
        solver = self.solver(request)
        attempts = _Attempts(solver, questions_of(solver.situation))
        try:
            return Telling(solver.situation, checked(solver, attempts.draft)).plan()
        except (NoPlan, OutOfEffort) as fault:
            return no_plan(solver.situation, fault)

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self._catalogue)


def no_plan(situation: Situation, fault: NoPlan | OutOfEffort) -> Plan:
    missing = fault.gaps if isinstance(fault, NoPlan) else (gaps.BOUND,)
    return Plan(False, situation.request, (), missing, tuple(situation.notes), bound_hit=gaps.BOUND in missing)


def checked(solver: Solver, build: Callable[[], Draft], done: int = 0) -> Draft:
    """Builds a draft, again without any skill that fails a declarative check, and adds validators."""
    while True:
        nodes = _without_idle_adapters(solver.situation, build(), done)
        draft = Validation(solver).inserted(nodes, done)
        failed = {gap.skills[0]: gap for gap in failed_checks(solver.catalogue, draft.nodes)}
        if not failed:
            return draft
        if failed.keys() <= solver.banned.keys():
            raise NoPlan(*failed.values())
        solver.banned |= failed


def _without_idle_adapters(situation: Situation, draft: Draft, done: int) -> list[Node]:
    """The search may have adapted a value that a newer one then replaced."""
    plain, kept = PlainAdapters(situation.catalogue), []
    used = {value.node for value in results_of(situation, draft)}
    prerequisites = {skill for node in draft.nodes for skill in node.operator.prerequisites}
    for node in reversed(draft.nodes[done:]):
        if node in used or node.role != "adapter" or node.skill in prerequisites or node.skill not in plain:
            kept.append(node)
            used.update(value.node for value in node.wires.values())
    return [*draft.nodes[:done], *reversed(kept)]


class _Attempts:
    """Builds the best choice of skills. Where one cannot be built, it chooses again without it."""

    def __init__(self, solver: Solver, questions: Sequence[Question]) -> None:
        self._solver, self._situation, self._questions = solver, solver.situation, questions
        request = solver.situation.request
        # With a goal and no list of steps, the goal says what is needed and the words only suggest.
        self._optional = bool(request.goal and not request.steps)
        self._grounds = ("implied",) if self._optional else ("implied", "unstated")
        self._ruled_out: dict[tuple[int, str], Sequence[Gap]] = {}

    def draft(self) -> Draft:
        while True:
            questions = [self._narrowed(question) for question in self._questions]
            chosen = Selection(self._situation, questions).best() if questions else []
            origins = {id(narrowed): each for narrowed, each in zip(questions, self._questions, strict=True)}
            self._refuse_unanswered(questions, [question for question, _ in chosen])
            if (draft := self._built([(origins[id(question)], skill) for question, skill in chosen])) is not None:
                self._note_left_out(questions, chosen, draft)
                return draft

    def _built(self, chosen: list[tuple[Question, str]]) -> Draft | None:
        situation = self._situation
        draft = Draft(situation.values, situation.state)
        reserved = situation.catalogue.with_prerequisites(skill for _, skill in chosen)
        builder = Builder(self._solver, draft, reserved)
        for question, skill in chosen:
            try:
                builder.add(Want(skill, question.part), self._grounds)
            except NoPlan as fault:
                if not self._ban_helper(fault, draft, reserved):
                    self._ruled_out[id(question), skill] = fault.gaps
                return None
        try:
            builder.reach_goal(("implied",))
        except NoPlan as fault:
            if self._ban_helper(fault, draft, reserved):
                return None
            if not (self._optional and chosen):
                raise
            self._ruled_out |= {(id(question), skill): fault.gaps for question, skill in chosen}
            return None
        return draft

    def _ban_helper(self, fault: NoPlan, draft: Draft, reserved: Sequence[str]) -> bool:
        """A skill that the planner itself added for an earlier step may be all that is in the way."""
        for gap in fault.gaps:
            for skill in gap.skills if gap.kind == "conflict" else ():
                if skill in draft.ran and skill not in reserved and skill not in self._solver.banned:
                    self._solver.banned[skill] = gap
                    return True
        return False

    def _against(self, question: Question, skill: str) -> Sequence[Gap]:
        objection = self._solver.objection(skill)
        return [objection] if objection else self._ruled_out.get((id(question), skill), ())

    def _narrowed(self, question: Question) -> Question:
        left = {skill: worth for skill, worth in question.candidates.items() if not self._against(question, skill)}
        return replace(question, candidates=left)

    def _refuse_unanswered(self, questions: Sequence[Question], answered: Sequence[Question]) -> None:
        if self._optional or (self._situation.request.goal and not questions):
            return
        missing: list[Gap] = []
        for question, narrowed in zip(self._questions, questions, strict=True):
            if question.candidates and not narrowed.candidates:
                missing += self._against(question, next(iter(question.candidates)))
            elif question.listed and not question.candidates:
                missing.append(Gap("match", f'no skill matches the step "{question.part.written}"'))
        if missing or not answered:
            raise NoPlan(*dict.fromkeys(missing or [Gap("match", "no skill matches the request")]))

    def _note_left_out(self, questions: Sequence[Question], chosen: list[tuple[Question, str]], draft: Draft) -> None:
        catalogue, answered = self._situation.catalogue, {id(question) for question, _ in chosen}
        for question in questions:
            if question.candidates and id(question) not in answered:
                best = next(iter(question.candidates))
                foes = (foe for each in catalogue.with_prerequisites([best]) for foe in catalogue.conflicts(each))
                if foe := next(filter(draft.ran.__contains__, foes), None):
                    note = f'{best} matches "{question.part.written}", but is left out for a conflict with {foe}'
                    self._situation.notes.append(note)
