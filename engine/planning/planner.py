"""From a request to a plan: match, choose, build, validate."""

from collections.abc import Callable, Mapping
from functools import cached_property

from skilllog.dsl import BadInput

from ..workspace import Workspace
from .catalogue import Catalogue
from .formatter import Telling, results_of
from .model import Gap, NoPlan, Plan, Request
from .partial_plan import Draft, Node
from .request.matching import Matcher
from .request.problem import Situation
from .search import gaps
from .search.backtracking import Attempts
from .search.best_first import OutOfEffort
from .search.builder import PlainAdapters
from .search.reachability import Needs
from .search.solver import Solver
from .validate.validators import Validation, failed_checks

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
        attempts = Attempts(solver, Matcher(solver.situation).questions())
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
