"""Follows a written plan step by step against the contracts, and lists all that would stop it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skilllog.dsl import BadInput

from ...graph import SkillGraph
from ..catalogue import Operator, Port
from ..formatter import PlanFormatter
from ..model import Gap, NoPlan, Plan
from ..partial_plan import Node, PartialPlan, Value
from ..planner import Planner, no_plan
from ..request.filling import literal_value, wrong_value
from ..request.parsing import Clause
from ..search import gaps
from ..search.best_first import OutOfEffort
from ..search.binding import Binder
from ..search.builder import PlainAdapters, new_node
from ..search.grounding import SkillCall
from ..search.solver import Solver
from ..search.wiring import by_preference, in_order_made
from ..terms import Atom, Bindings, Kind, parse_kind, placeholders
from .validators import failed_checks, reads
from .written_plan import WrittenPlan, WrittenStep


def check_plan(planner: Planner, plan: WrittenPlan) -> Plan:
    solver = planner.solver(plan.request)
    try:
        return PlanChecker(solver, plan.steps, planner.session.graph).plan(plan.unsure)
    except (NoPlan, OutOfEffort) as fault:
        return no_plan(solver.problem, fault)


class PlanChecker:
    """Simulates a written plan and lists its faults in `missing`. Raises NoPlan where it is not a plan at all."""

    def __init__(self, solver: Solver, steps: Sequence[WrittenStep], graph: SkillGraph) -> None:
        self._solver, self._problem, self._catalogue = solver, solver.problem, solver.catalogue
        self.partial = PartialPlan(self._problem.values, self._problem.state)
        self.missing: list[Gap] = []
        for step, skill in zip(steps, self._skills(steps, graph), strict=True):
            self._check_step(step, self._catalogue.operator(skill))
        self._find_validators(steps)
        self.missing += [*self._unmet_goals(), *failed_checks(self._catalogue, self.partial.nodes)]

    def plan(self, unsure: Sequence[Gap]) -> Plan:
        return PlanFormatter(self._problem, self.partial).plan([*self.missing, *unsure])

    def _skills(self, steps: Sequence[WrittenStep], graph: SkillGraph) -> list[str]:
        skills, faults = [], []
        for number, step in enumerate(steps):
            try:
                skills.append(graph.find(step.skill).id)
            except BadInput as fault:
                faults.append(Gap("wiring", f"step {number}: {fault}"))
            for earlier in [*(step.after or ()), *(source for source, _ in step.sources.values())]:
                if earlier is not None and not 0 <= earlier < number:
                    faults.append(Gap("wiring", f"step {number} is fed by step {earlier}, which is not before it"))
        if faults:
            raise NoPlan(*dict.fromkeys(faults))
        return skills

    def _check_step(self, step: WrittenStep, operator: Operator) -> None:
        partial, skill = self.partial, operator.id
        self.missing += filter(None, [self._solver.ban_reason(skill)])
        self.missing += [gaps.conflict(skill, id_) for id_ in self._catalogue.conflicts(skill) if id_ in partial.ran]
        self.missing += [
            Gap("prerequisite", f"{skill} depends on {each}, which does not run before it", (skill, each))
            for each in operator.prerequisites
            if each not in partial.ran
        ]
        self.missing += [
            Gap("wiring", f"{skill} has no input `{slot}`", (skill,))
            for slot in sorted(step.sources.keys() - {port.slot for port in operator.ports})
        ]
        wires = self._literals(step, operator)
        for port in operator.ports:
            if port not in wires and (port in operator.inputs or port.slot in step.sources):
                value = self._source(step, skill, port, list(wires.values()))
            else:
                value = wires.get(port) or self._problem.filler.default(operator, port)
            if value:
                wires[port] = value
        wires = {port: wires[port] for port in operator.ports if port in wires}
        wires = wires if step.sources else in_order_made(partial, wires)
        node = new_node(self._problem, SkillCall(skill, self._bindings(step, operator)), wires, step.role)
        node.clause = Clause(step.asked, "") if step.asked else None
        self.missing += [
            self._no_state(atom, skill) for atom in node.ground(operator.requires) if atom not in partial.state
        ]
        partial.append(node)

    def _literals(self, step: WrittenStep, operator: Operator) -> dict[Port, Value]:
        """The values that the step spells out, and for its other slots those of the contract and the caller."""
        given = self._problem.filler.for_step(operator, None, self.partial.used)
        wires = {port: value for port, value in given.items() if port.slot not in step.sources}
        for port in operator.ports:
            if port.slot in step.literals:
                value = step.literals[port.slot]
                self.missing += filter(None, [wrong_value(operator, port, value)])
                wires[port] = literal_value(port, value, step.sources[port.slot][1])
        return wires

    def _source(self, step: WrittenStep, skill: str, port: Port, taken: list[Value]) -> Value | None:
        partial = self.partial
        values = by_preference(self._catalogue.rules, partial, port.kind, None, taken)
        if port.slot in step.sources:
            number, name = step.sources[port.slot]
            node = None if number is None else partial.nodes[number]
            allowed = [value for value in values if value.node is node and value.name == name]
            if node and name not in (value.name for value in node.outputs):
                self.missing.append(Gap("wiring", f"step {number} ({node.skill}) has no output `{name}`", (skill,)))
                return None
        else:
            feeders = partial.nodes if step.after is None else [partial.nodes[number] for number in step.after]
            allowed = [value for value in values if value.node is None or value.node in feeders]
        fitting = next((value for value in allowed if port.kind in value.fills), None)
        is_assumed = port.kind.type in step.assumed or port.kind.type in {
            parse_kind(each).type for each in step.assumed
        }
        if fitting and not (is_assumed and fitting in taken):
            return fitting
        if is_assumed:
            return partial.assume(port.kind)
        self.missing.append(self._no_input(port.kind, skill, allowed, values))
        return None

    def _no_input(self, want: Kind, user: str | None, allowed: list[Value], earlier: list[Value]) -> Gap:
        if unwired := next((value for value in earlier if want in value.fills), None):
            source = f"step {self.partial.nodes.index(unwired.node)}" if unwired.node else f"`{unwired.name}`"
            return gaps.unmet("wiring", user, f"`{want}`", f"{source} would give it, but is not wired to it")
        if others := allowed or earlier:
            gap, adapters = gaps.no_adapter(others[0].kind, want, user), PlainAdapters(self._catalogue)
            chain = self._solver.chain(adapters, others[0], want, self.partial.ran)
            names = ", then ".join(call.skill for call in chain)
            return replace(gap, message=f"{gap.message}: add {names}") if names else gap
        producers = (each for kind in self._problem.filled_by(want) for each in self._catalogue.producers.get(kind, ()))
        if producer := next((each for each in producers if each != user), None):
            need = f"`{want}`, which is not at hand and which no earlier step gives"
            return gaps.unmet("type", user, need, f"{producer} produces it")
        return gaps.no_type(self._catalogue, want, user)

    def _bindings(self, step: WrittenStep, operator: Operator) -> Bindings:
        """A step's bindings, with those that it leaves out filled in: by values under which it can run, if any."""
        for name in sorted(step.bindings.keys() - operator.parameters):
            self.missing.append(Gap("parameter", f"{operator.id} has no parameter `{name}`", (operator.id,)))
        for value in step.bindings.values():
            self._problem.spelling.setdefault(value.lower(), value)
        given = {name: value.lower() for name, value in step.bindings.items() if name in operator.parameters}
        state = self.partial.state
        ways = Binder(self._problem, state, self._solver.effort).completions(operator, given)
        ranked = ((sum(atom.bound(way) not in state for atom in operator.requires), price, way) for way, price in ways)
        return min(ranked, key=lambda each: each[:2], default=(0, 0, given))[2]

    def _no_state(self, atom: Atom, user: str | None) -> Gap:
        for number, node in reversed(list(enumerate(self.partial.nodes))):
            if atom in node.ground(node.operator.removes):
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
        is_declared = later.skill in self._catalogue.validators(node.skill)
        if not (is_declared or later.skill in self._catalogue.rules.table("checks_type")):
            return False
        if is_claimed:
            return reads(later, node) or not (later.wires and node.outputs)
        return later.role != "validator" and (reads(later, node) or (is_declared and not later.wires))

    def _unmet_goals(self) -> Iterator[Gap]:
        for kind in self._problem.goal_kinds:
            ranked = by_preference(self._catalogue.rules, self.partial, kind, None, ())
            values = [each for each in ranked if each.origin in ("step", "given")]
            if not any(kind in value.fills for value in values):
                yield gaps.only_named(kind, self.partial.values) or self._no_input(kind, None, values, values)
        yield from (self._no_state(atom, None) for atom in self._problem.goal_state if atom not in self.partial.state)
