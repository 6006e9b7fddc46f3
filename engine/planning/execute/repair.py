"""Goes on after a step has failed: with another way to the same goal, or by asking for the skill to be mended."""

import functools
from collections.abc import Collection, Iterator
from dataclasses import replace

from skilllog.dsl import BadInput

from ..catalogue import Operator
from ..formatter import PlanFormatter
from ..model import Gap, PlanningFailed, Repair, RepairRequest
from ..partial_plan import Node, PartialPlan
from ..planner import Planner, build_validated
from ..request.filling import wrong_value
from ..search import gaps
from ..search.builder import PlanBuilder
from ..search.grounding import Subgoal
from ..search.solver import Solver
from ..validate.audit import doubts
from ..validate.checker import PlanChecker
from ..validate.written_plan import WrittenPlan

_MAX_ALTERNATIVES_TRIED = 20
_MAX_REASONS = 5


class PlanRepairer:
    """Replans after a failed step, taken to have done nothing. If a validator fails, the step it checks is blamed."""

    def __init__(self, planner: Planner, plan: WrittenPlan, failed: int, done: Collection[int] | None) -> None:
        if not plan.steps:
            raise BadInput("the plan has no steps")
        if not isinstance(done, Collection | None):
            raise BadInput("`done` must be a list of step numbers")
        for number in (failed, *(done or ())):
            if type(number) is not int or not 0 <= number < len(plan.steps):
                raise BadInput(f"the plan has no step {number}; its steps are 0 to {len(plan.steps) - 1}")
        if plan.unsure:
            raise BadInput(f"the plan is a draft: {plan.unsure[0].message}")
        self._problem, self._plan = planner.problem(plan.request), plan
        try:
            self._partial = PlanChecker(self._problem, plan.steps).partial
        except PlanningFailed as fault:
            raise BadInput(f"the plan cannot be read: {fault}") from None
        self._node = self._partial.nodes[failed].subject or self._partial.nodes[failed]
        self._number = self._partial.nodes.index(self._node)
        self._steps = PlanFormatter(self._problem, self._partial).plan().steps
        self._done = self._still_valid(failed, range(failed) if done is None else done)
        self.skill = self._node.skill
        self._alternatives = planner.alternatives(self.skill)

    def repair_step(self, trace: str) -> Repair:
        failed = tuple(dict.fromkeys([*self._plan.failed, self.skill]))
        banned = {skill: gaps.unusable(skill, ["it has failed in this task"]) for skill in failed}
        catalogue, reasons = self._problem.catalogue, list[Gap]()
        others = sorted(self._alternatives, key=lambda each: (each in banned, catalogue.price(each), each))
        for other in others[:_MAX_ALTERNATIVES_TRIED]:
            solver = Solver(self._problem, banned)
            try:
                partial = build_validated(solver, functools.partial(self._rebuilt, solver, other), len(self._done))
            except PlanningFailed as fault:
                reasons += [_against(other, gap, failed) for gap in fault.gaps]
                continue
            if unsure := doubts(self._problem, partial, len(self._done)):
                reasons += unsure
                continue
            plan = replace(PlanFormatter(self._problem, partial).plan(), done=len(self._done), failed=failed)
            return Repair(self.skill, other, plan, kept={old: new for new, old in enumerate(self._done)})
        reasons = reasons or [Gap("match", f"no other skill has the goal of {self.skill}", (self.skill,))]
        request = RepairRequest(
            skill=self.skill,
            step=self._number,
            trace=trace,
            bindings=self._steps[self._number].bindings,
            failure_modes=tuple(catalogue.rules.texts("failure_mode", self.skill)),
            reasons=tuple(dict.fromkeys(reasons))[:_MAX_REASONS],
        )
        return Repair(self.skill, request=request)

    def _still_valid(self, failed: int, done: Collection[int]) -> list[int]:
        """The steps that are done, less those that rest on the one at fault."""
        if failed in done:
            raise BadInput(f"step {failed} cannot be both done and failed")
        invalid, valid = {self._number}, []
        for number in sorted(set(done)):
            after = self._steps[number].after
            if undone := [each for each in after if each not in done]:
                raise BadInput(f"step {number} cannot be done, since step {undone[0]}, which feeds it, is not")
            if number in invalid or not invalid.isdisjoint(after):
                invalid.add(number)
            else:
                valid.append(number)
        return valid

    def _rebuilt(self, solver: Solver, other: str) -> PartialPlan:
        """The plan with another skill in place. Requested steps stay, wired as they were; the rest is found anew."""
        nodes, partial = self._partial.nodes, self._problem.start()
        partial.values += self._partial.assumed
        now = {nodes[number]: nodes[number] for number in self._done}
        for node in now:
            partial.append(node)
        rest = [node for node in nodes if node not in now and (node is self._node or node.role == "requested")]
        skills = [other if node.skill == self.skill else node.skill for node in rest]
        builder = PlanBuilder(solver, partial, solver.catalogue.with_prerequisites(*skills))
        for node, skill in zip(rest, skills, strict=True):
            now[node] = builder.add(self._spec(node, skill, now))
        builder.reach_goal()
        return builder.partial

    def _spec(self, node: Node, skill: str, now: dict[Node, Node]) -> Subgoal:
        operator = self._problem.catalogue.operator(skill)
        roots = [value.root for value in node.wires.values() if value.root.origin != "literal"]
        sources = [
            each
            for root in roots
            for each in ([root] if root.node is None else now[root.node].outputs if root.node in now else [])
            if each.kind.type == root.kind.type
        ]
        bindings = {name: value for name, value in node.bindings.items() if name in operator.parameters}
        values = dict(self._literals(node, operator))
        return Subgoal(skill, node.clause._replace(values=values), node.role, bindings, sources)

    def _literals(self, node: Node, operator: Operator) -> Iterator[tuple[str, object]]:
        """The step's literals for the skill in its place: by the slot's name, else for a required slot of the type."""
        left = {port: value.literal for port, value in node.wires.items() if value.texts}
        slots = {port.slot for port in operator.ports}
        for port in operator.ports:
            named = [old for old in left if old.slot == port.slot]
            typed = [old for old in left if old.kind == port.kind and old.slot not in slots and port.is_required]
            if (old := next(iter(named + typed), None)) and not wrong_value(operator.id, port, left[old]):
                yield port.slot, left.pop(old)


def _against(other: str, gap: Gap, failed: Collection[str]) -> Gap:
    if gap.kind == "unusable" and gap.skills[0] in failed and other not in failed:
        message = f"with {other} in its place, the plan still needs {gap.skills[0]}, which has failed"
        return replace(gap, message=message)
    return gap
