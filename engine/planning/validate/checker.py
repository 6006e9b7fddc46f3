"""Follows a written plan step by step against the contracts, and lists all that would stop it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..catalogue import Operator, Port
from ..formatter import PlanFormatter
from ..model import Gap, NoPlan, Plan, PlanningFailed
from ..partial_plan import Node, Value
from ..planner import Planner, no_plan
from ..request.filling import default_of, literal_value, wrong_value
from ..request.parsing import Clause
from ..request.problem import PlanningProblem
from ..search import gaps
from ..search.binding import Binder
from ..search.builder import PlanBuilder
from ..search.solver import Solver
from ..terms import Atom, Bindings, Kind, guess_name, hinted, parse_kind, placeholders
from .validators import failed_checks
from .written_plan import WrittenPlan, WrittenStep, WrittenWire


def check_plan(planner: Planner, plan: WrittenPlan) -> Plan:
    problem = planner.problem(plan.request)
    try:
        checker = PlanChecker(problem, plan.steps)
    except PlanningFailed as fault:
        return no_plan(problem, fault)
    return PlanFormatter(problem, checker.partial).plan([*checker.missing, *plan.unsure])


class PlanChecker:
    """Simulates a written plan and lists its faults in `missing`. Raises NoPlan where it is not a plan at all."""

    def __init__(self, problem: PlanningProblem, steps: Sequence[WrittenStep]) -> None:
        self._solver, self._problem, self._catalogue = Solver(problem, {}), problem, problem.catalogue
        self.partial = problem.start()
        self.missing: list[Gap] = []
        if unreadable := list(self._unreadable(steps)):
            raise NoPlan(*dict.fromkeys(unreadable))
        for step in steps:
            self._check_step(step, self._catalogue.operator(self._catalogue.named(step.skill)[0]))
        self._find_validators(steps)
        self.missing += [*self._unmet_goals(), *failed_checks(problem.rules, self.partial.nodes)]

    def _unreadable(self, steps: Sequence[WrittenStep]) -> Iterator[Gap]:
        for number, step in enumerate(steps):
            if len(self._catalogue.named(step.skill)) != 1:
                yield Gap("wiring", f"step {number}: {self._catalogue.why_not_one(step.skill)}")
            for earlier in [*(step.after or ()), *(wire.step for wire in step.inputs)]:
                if earlier is not None and not 0 <= earlier < number:
                    yield Gap("wiring", f"step {number} is fed by step {earlier}, which is not before it")

    def _check_step(self, step: WrittenStep, operator: Operator) -> None:
        partial, skill = self.partial, operator.id
        rivals = self._catalogue.related("conflicts_with", skill)
        self.missing += filter(None, [self._solver.ban_reason(skill)])
        self.missing += [gaps.conflict(skill, rival) for rival in rivals if rival in partial.ran]
        self.missing += [
            Gap("prerequisite", f"{skill} depends on {each}, which does not run before it", (skill, each))
            for each in operator.prerequisites
            if each not in partial.ran
        ]
        wires = self._wires(step, operator)
        node = self._problem.node(skill, self._bindings(step, operator), wires, step.role, Clause(label=step.asked))
        self.missing += [self._no_state(atom, skill) for atom in node.requires if atom not in partial.state]
        partial.append(node)

    def _wires(self, step: WrittenStep, operator: Operator) -> dict[Port, Value]:
        """What the step says of a slot goes before the values of the contract and the caller."""
        written, slots = {wire.slot: wire for wire in step.inputs}, [port.slot for port in operator.ports]
        for slot in sorted(written.keys() - set(slots)):
            message = hinted(f"{operator.id} has no input `{slot}`", guess_name(slot, slots))
            self.missing.append(Gap("wiring", message, (operator.id,)))
        given, wires = self._problem.filler.for_step(operator, Clause(), self.partial.used), dict[Port, Value]()
        for port in operator.ports:
            wire, value = written.get(port.slot), given.get(port)
            if wire and wire.value is not None:
                self.missing += filter(None, [wrong_value(operator.id, port, wire.value)])
                value = literal_value(port, wire.value, wire.source)
            elif wire or (port.is_required and not value):
                value = self._source(step, operator.id, port, wire, [*given.values(), *wires.values()])
            if value := value or default_of(port):
                wires[port] = value
        return wires if written else self.partial.in_order_made(wires)

    def _source(
        self, step: WrittenStep, skill: str, port: Port, wire: WrittenWire | None, taken: list[Value]
    ) -> Value | None:
        partial = self.partial
        values = partial.by_preference(self._problem.rules, port.kind, Clause(), taken)
        if wire:
            node = None if wire.step is None else partial.nodes[wire.step]
            allowed = [value for value in values if value.node is node and value.name == wire.source]
            if node and wire.source not in (value.name for value in node.outputs):
                message = f"step {wire.step} ({node.skill}) has no output `{wire.source}`"
                self.missing.append(Gap("wiring", message, (skill,)))
                return None
        else:
            feeders = partial.nodes if step.after is None else [partial.nodes[number] for number in step.after]
            values = [value for value in values if value.origin != "ambient" or port.takes_the_request]
            allowed = [value for value in values if value.node is None or value.node in feeders]
        fitting = next((value for value in allowed if port.kind in value.fills), None)
        is_assumed = any(port.kind.type in (each, parse_kind(each).type) for each in step.assumed)
        if fitting and not (is_assumed and fitting in taken):
            return fitting
        if is_assumed:
            return partial.assume(port.kind)
        gap = self._no_input(port.kind, skill, allowed, values)
        self.missing.append(gaps.with_cure(gap, [port]))
        return None

    def _no_input(self, want: Kind, user: str | None, allowed: list[Value], earlier: list[Value]) -> Gap:
        if unwired := next((value for value in earlier if want in value.fills), None):
            source = f"step {self.partial.nodes.index(unwired.node)}" if unwired.node else f"`{unwired.name}`"
            return gaps.unmet("wiring", user, f"`{want}`", f"{source} would give it, but is not wired to it")
        if others := allowed or earlier:
            gap = gaps.no_adapter(others[0].kind, want, user)
            chain = PlanBuilder(self._solver, self.partial).chain(self._catalogue.adapters, others[0], want)
            names = ", then ".join(call.skill for call in chain)
            return replace(gap, message=f"{gap.message}: add {names}") if names else gap
        if producer := next((each for each in self._catalogue.givers(want) if each != user), None):
            need = f"`{want}`, which is not at hand and which no earlier step gives"
            return gaps.unmet("type", user, need, f"{producer} produces it")
        return gaps.no_type(self._catalogue, want, user)

    def _bindings(self, step: WrittenStep, operator: Operator) -> Bindings:
        """A step's bindings, with those that it leaves out filled in: by values under which it can run, if any."""
        given, state = {}, self.partial.state
        for name, value in step.bindings.items():
            self._problem.spelling.setdefault(value.lower(), value)
            if name.lower() in operator.parameters:
                given[name.lower()] = value.lower()
            else:
                self.missing.append(Gap("parameter", f"{operator.id} has no parameter `{name}`", (operator.id,)))
        ways = Binder(self._problem, state, self._solver.effort).completions(operator, given)
        ranked = ((sum(atom.bound(way) not in state for atom in operator.requires), price, way) for way, price in ways)
        return min(ranked, key=lambda each: each[:2], default=(0, 0, given))[2]

    def _no_state(self, atom: Atom, user: str | None) -> Gap:
        for number, node in reversed(list(enumerate(self.partial.nodes))):
            if atom in node.removes:
                gap = gaps.unmet("state", user, f"the state `{atom}`, which step {number} ({node.skill}) has removed")
                return replace(gap, skills=(*gap.skills, node.skill))
        for adder, added in self._catalogue.adders.get(atom.predicate, ()):
            if added.match(atom, {}) is not None or any(map(placeholders, atom.args)):
                return gaps.unmet("state", user, f"the state `{atom}`, which does not hold", f"{adder} adds it")
        return gaps.no_state(self._catalogue, atom, user)

    def _find_validators(self, steps: Sequence[WrittenStep]) -> None:
        nodes = self.partial.nodes
        for number, (step, node) in enumerate(zip(steps, nodes, strict=True)):
            for place in step.checked_by:
                if number < place < len(nodes) and self._checks(nodes[place], node, is_claimed=True):
                    nodes[place].subject = node
                else:
                    message = f"step {number} lists step {place} under `checked_by`, which does not check it"
                    self.missing.append(Gap("wiring", message))
        for number, node in enumerate(nodes):
            for later in nodes[number + 1 :]:
                if not later.subject and self._checks(later, node, is_claimed=False):
                    later.subject = node

    def _checks(self, later: Node, node: Node, *, is_claimed: bool) -> bool:
        """Whether a later step validates this one. The plan's claim counts only where no data shows it."""
        is_declared = later.skill in self._catalogue.related("real_validator", node.skill)
        if not (is_declared or later.skill in self._problem.rules["checks_type"]):
            return False
        if is_claimed:
            return later.reads(node) or not (later.wires and node.outputs)
        return later.role != "validator" and (later.reads(node) or (is_declared and not later.wires))

    def _unmet_goals(self) -> Iterator[Gap]:
        for kind in self._problem.goal_kinds:
            if not self.partial.delivers(kind):
                values = [each for each in self.partial.of_type(kind)[::-1] if each.origin in ("step", "given")]
                yield gaps.only_named(kind, self.partial.values) or self._no_input(kind, None, values, values)
        yield from (self._no_state(atom, None) for atom in self._problem.goal_state if atom not in self.partial.state)
