"""From a request to a plan: match, choose, build, validate."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from skilllog.dsl import BadInput

from .. import llm
from ..workspace import Session
from .catalogue import STRUCTURE, Catalogue
from .formatter import PlanFormatter, results_of
from .model import Gap, NoPlan, Plan, Request
from .partial_plan import Node, PartialPlan
from .request.drafting import StepWriter
from .request.files import asked_for
from .request.matching import MatchedClause, Matcher
from .request.problem import PlanningProblem
from .request.vocabulary import Vocabulary
from .rulebook import Rulebook
from .search import gaps
from .search.backtracking import Backtracker
from .search.best_first import OutOfEffort
from .search.builder import PlainAdapters
from .search.grounding import forbidden_helpers
from .search.solver import Solver
from .validate.audit import doubts
from .validate.validators import ValidatorInserter, failed_checks

MAX_LISTED = 200


class Planner:
    """Plans requests over one library, keeping its indexes between them. Use it inside `session.current()`."""

    def __init__(self, session: Session) -> None:
        self.session, self._rules = session, Rulebook(session)
        self._index()

    def _index(self) -> None:
        self._catalogue = Catalogue(self.session.graph.skills, self._rules)
        self._vocabulary = Vocabulary(self._catalogue, lambda: self.session.index.embedder)

    def solver(self, request: Request) -> Solver:
        """Reads a request. What comes of it knows the catalogue, and nothing of the session."""
        if self._rules.refresh() & STRUCTURE:
            self._index()
        return Solver(PlanningProblem(self._catalogue, self._vocabulary, request), {})

    def plan(self, request: Request, client: llm.Client | None = None) -> Plan:
        """With a `client`, a language model writes the steps for a request that has words and lists none."""
        if not (request.task or request.steps or request.goal):
            raise BadInput("give a task, steps or a goal to plan for")
        if len(request.steps) > MAX_LISTED:
            raise BadInput(f"a request may list at most {MAX_LISTED} steps")
        solver = self.solver(request)
        matcher = Matcher(solver.problem, self.session)
        if client and request.task and not request.steps:
            try:
                return StepWriter(matcher, client).ask(lambda steps: self._of_drafted(request, steps))
            except llm.BadReply as fault:
                solver.problem.notes.append(f"planned without the language model: {fault}")
        is_words_alone = request.task and not (request.steps or request.goal)
        if is_words_alone and (goal := asked_for(request.task, self._catalogue.files)):
            return _built(self.solver(replace(request, goal=(str(goal),))), [])
        chained = None
        if is_words_alone and self._rules.table("tool"):
            # This imports numpy, which a plan for a goal or for named steps does without.
            from .request.tool_steps import ToolSteps

            try:
                chained = ToolSteps(matcher).steps()
            except NoPlan as fault:
                return no_plan(solver.problem, fault)
        return _built(solver, matcher.matches() if chained is None else chained)

    def _of_drafted(self, request: Request, steps: Sequence[MatchedClause]) -> Plan:
        solver = self.solver(request)
        if not steps:
            return no_plan(solver.problem, NoPlan(Gap("match", "the language model finds no skill for the request")))
        solver.problem.notes.append("a language model wrote the steps that were asked for")
        if not (plan := _built(solver, steps)).ok:
            raise ValueError("; ".join(gap.message for gap in plan.missing))
        return plan


def _built(solver: Solver, matches: Sequence[MatchedClause]) -> Plan:
    try:
        partial = build_validated(solver, Backtracker(solver, matches).build)
    except (NoPlan, OutOfEffort) as fault:
        return no_plan(solver.problem, fault)
    return PlanFormatter(solver.problem, partial).plan(doubts(solver.problem, partial))


def no_plan(problem: PlanningProblem, fault: NoPlan | OutOfEffort) -> Plan:
    missing = gaps.of(fault)
    return Plan(False, problem.request, (), missing, tuple(problem.notes), bound_hit=gaps.BOUND in missing)


def build_validated(solver: Solver, build: Callable[[], PartialPlan], done: int = 0) -> PartialPlan:
    """Builds a plan and adds its validators, starting again without any skill that fails a declarative check."""
    while True:
        nodes = _without_idle_adapters(solver.problem, build(), done)
        partial = ValidatorInserter(solver).inserted(nodes, done)
        faults = [*failed_checks(solver.catalogue, partial.nodes), *forbidden_helpers(solver.problem, nodes, done)]
        failed = {gap.skills[0]: gap for gap in faults}
        if not failed:
            return partial
        if failed.keys() <= solver.banned.keys():
            raise NoPlan(*failed.values())
        solver.banned |= failed


def _without_idle_adapters(problem: PlanningProblem, partial: PartialPlan, done: int) -> list[Node]:
    """Drops adapters whose output nothing uses, as when a newer value replaced the adapted one."""
    plain, kept = PlainAdapters(problem.catalogue), []
    used = {value.node for value in results_of(problem, partial)}
    prerequisites = {skill for node in partial.nodes for skill in node.operator.prerequisites}
    for node in reversed(partial.nodes[done:]):
        if node in used or node.role != "adapter" or node.skill in prerequisites or node.skill not in plain:
            kept.append(node)
            used.update(value.node for value in node.wires.values())
    return [*partial.nodes[:done], *reversed(kept)]
