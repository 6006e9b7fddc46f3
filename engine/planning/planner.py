"""From a request to a plan: parse it, evaluate the rules once, and search. Only this module sees the session."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from skilllog.dsl import BadInput, Row

from .. import llm
from ..datalog import Change
from ..workspace import Session
from .catalogue import LIBRARY_RELATIONS, Catalogue, Rulebook
from .formatter import PlanFormatter
from .model import Gap, NoPlan, Plan, PlanningFailed, Request
from .partial_plan import PartialPlan
from .request.drafting import StepWriter
from .request.files import asked_for
from .request.matching import Matcher
from .request.parsing import Clause
from .request.problem import REQUEST_RELATIONS, PlanningProblem
from .request.vocabulary import Vocabulary
from .search.grounding import forbidden_helpers
from .search.selection import Backtracker
from .search.solver import Solver
from .validate.audit import doubts
from .validate.validators import ValidatorInserter, failed_checks

MAX_LISTED = 200
# Beyond this, the evaluator derives whole relations sooner than look-ups do.
_MAX_SKILLS_FOR_LOOKUP = 500


class Planner:
    """Plans requests over one library, keeping its indexes between them. Use it inside `session.current()`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._seen: Counter[str] = session.store.revisions.copy()
        rules = Rulebook({name: param.value for name, param in session.program.params.items()}, {})
        self._index(rules.with_rows(self._evaluate(LIBRARY_RELATIONS)))

    def plan(self, request: Request, client: llm.Client | None = None) -> Plan:
        """With a `client`, a language model writes the steps for a request that has words and lists none."""
        if not (request.task or request.steps or request.goal):
            raise BadInput("give a task, steps or a goal to plan for")
        if len(request.steps) > MAX_LISTED:
            raise BadInput(f"a request may list at most {MAX_LISTED} steps")
        self._refresh()
        client = client if request.task and not request.steps else None
        if not (request.steps or request.goal or client) and (goal := asked_for(request.task, self._catalogue.files)):
            return _built(self.problem(replace(request, goal=(str(goal),))), list)
        problem = PlanningProblem(self._vocabulary, request)
        matcher = Matcher(problem, lambda texts, most: self.session.index.fits(texts, most), is_broad=bool(client))
        problem.conclude(self._evaluate([*REQUEST_RELATIONS, *matcher.relations], problem.facts))
        if client:
            try:
                return StepWriter(problem, client).ask(lambda steps: _of_drafted(problem, steps))
            except llm.BadReply as fault:
                problem.notes.append(f"planned without the language model: {fault}")
        if matcher.is_for_tools:
            # This imports numpy, which a plan for a goal or for named steps does without.
            from .request.chains import chained_steps

            return _built(problem, lambda: chained_steps(problem, matcher.clauses))
        return _built(problem, matcher.matches)

    def problem(self, request: Request) -> PlanningProblem:
        """What a request has and wants, where no skill is to be found for its words."""
        self._refresh()
        problem = PlanningProblem(self._vocabulary, request)
        problem.conclude(self._evaluate(REQUEST_RELATIONS, problem.facts))
        return problem

    def alternatives(self, skill: str) -> list[str]:
        """The skills that may take the place of one that has failed. All such pairs would be too many to keep."""
        return [str(other) for _, other in self.session.rows("alt", skill, None)]

    def _evaluate(
        self, names: Collection[str], facts: Mapping[str, Iterable[Row]] | None = None
    ) -> dict[str, Collection[Row]]:
        """The rows of these relations, if the facts held too."""
        bundled = self.session.program.bundled
        if facts is None and len(self.session.graph.skills) > _MAX_SKILLS_FOR_LOOKUP:
            return {name: self.session.all_rows(name) for name in names}
        more = {bundled(name).id: Change(dict.fromkeys(rows, "the request")) for name, rows in (facts or {}).items()}
        return self.session.ask(lambda source: {name: source.rows(bundled(name), ()) for name in sorted(names)}, more)

    def _refresh(self) -> None:
        """Evaluates again what the log has changed since the last request."""
        program, revisions = self.session.program, self.session.store.revisions
        changed, self._seen = revisions - self._seen, revisions.copy()
        if stale := {program.relations[id_].name for id_ in program.downstream(changed)} & {*LIBRARY_RELATIONS}:
            self._index(self._catalogue.rules.with_rows(self._evaluate(stale)))

    def _index(self, rules: Rulebook) -> None:
        graph = self.session.graph
        self._catalogue = Catalogue(graph.skills, rules, lambda name: graph.resolver.resolve(name))
        self._vocabulary = Vocabulary(self._catalogue, lambda: self.session.index.embedder)


def _of_drafted(problem: PlanningProblem, steps: Sequence[Clause]) -> Plan:
    if not steps:
        return no_plan(problem, NoPlan(Gap("match", "the language model finds no skill for the request")))
    if not (plan := _built(problem, lambda: steps)).ok:
        raise ValueError("; ".join(gap.message for gap in plan.missing))
    return replace(plan, notes=("a language model wrote the steps that were asked for", *plan.notes))


def _built(problem: PlanningProblem, matches: Callable[[], Sequence[Clause]]) -> Plan:
    solver = Solver(problem, {})
    try:
        partial = build_validated(solver, Backtracker(solver, matches()).build)
    except PlanningFailed as fault:
        return no_plan(problem, fault)
    return PlanFormatter(problem, partial).plan(doubts(problem, partial))


def no_plan(problem: PlanningProblem, fault: PlanningFailed) -> Plan:
    is_bound = any(gap.kind == "bound" for gap in fault.gaps)
    return Plan(False, problem.request, (), fault.gaps, tuple(problem.notes), bound_hit=is_bound)


def build_validated(solver: Solver, build: Callable[[], PartialPlan], done: int = 0) -> PartialPlan:
    """Builds a plan and adds its validators, starting again without any skill that fails a declarative check."""
    while True:
        partial = ValidatorInserter(solver).inserted(built := build(), done)
        faults = [
            *failed_checks(solver.problem.rules, partial.nodes),
            *forbidden_helpers(solver.problem, built.nodes, done),
        ]
        failed = {gap.skills[0]: gap for gap in faults}
        if not failed:
            return partial
        if failed.keys() <= solver.banned.keys():
            raise NoPlan(*failed.values())
        solver.banned |= failed
