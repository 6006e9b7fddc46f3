"""Adds steps to a partial plan, with whatever they need before them."""

from collections.abc import Callable, Collection, Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..catalogue import Operator, Port
from ..model import NoPlan, Role
from ..partial_plan import Node, PartialPlan, Value
from ..request.filling import default_of
from ..request.parsing import Clause, things_in, with_it_as
from ..request.problem import PlanningProblem
from ..terms import Bindings, Kind
from .grounding import Delivered, Label, SkillCall, Subgoal
from .solver import Solver
from .wiring import by_preference, in_order_made

_MAX_WANTED_DEPTH = 50


@dataclass(frozen=True)
class StepSpec:
    """A step to add: one run of a skill. Its inputs come from `sources` wherever one is of the right type."""

    skill: str
    clause: Clause = field(default_factory=Clause)
    role: Role = "requested"
    bindings: Bindings = field(default_factory=dict)
    sources: tuple[Value, ...] = ()


def new_node(problem: PlanningProblem, call: SkillCall, wires: Mapping[Port, Value], role: Role) -> Node:
    operator, is_adapter = problem.catalogue.operator(call.skill), call.skill in problem.rules["converts"]
    node = Node(operator, call.bindings, wires, "adapter" if is_adapter and role == "support" else role)
    original = next(iter(wires.values())).root if is_adapter and len(wires) == 1 else None
    node.outputs = [
        Value(port.slot, port.kind, frozenset(problem.fills(port.kind)), "step", node, original, port)
        for port in operator.outputs
    ]
    return node


class PlanBuilder:
    """Extends a partial plan. It adds nothing that conflicts with `reserved`, the skills that the plan will have."""

    def __init__(self, solver: Solver, partial: PartialPlan, reserved: Iterable[str] = ()) -> None:
        self._solver, self._problem, self._catalogue = solver, solver.problem, solver.catalogue
        self.partial, self._reserved = partial, list(reserved)
        # The skills whose wanted steps are being added.
        self._waiting: list[str] = []

    def add(self, spec: StepSpec, grounds: Collection[str] = (), within: Container[str] | None = None) -> Node:
        """Adds a step and what it needs, assuming inputs only on these `grounds`. On NoPlan it has added nothing."""
        assumable = self._assumable(spec.skill, grounds)
        subgoal = Subgoal((), spec.skill, spec.bindings, self._words(spec.clause), assumable, spec.clause)
        if within is None:
            labels = self._solver.solve(self.partial, subgoal, self._reserved)
            labels = self._from_what_is_named(subgoal, labels) or labels
        elif not (labels := self._solver.solve_within(within, self.partial, subgoal, self._reserved)):
            raise NoPlan
        self._append_steps(labels, spec)
        return self.partial.nodes[-1]

    def reach_goal(self, grounds: Collection[str] = ()) -> None:
        facts: list[Hashable] = [*map(Delivered, self._problem.goal_kinds), *self._problem.goal_state]
        if facts:
            subgoal = Subgoal(facts, assumable=self._assumable("", grounds))
            self._append_steps(self._solver.solve(self.partial, subgoal, self._reserved), StepSpec(""))

    def _from_what_is_named(self, subgoal: Subgoal, labels: list[Label]) -> list[Label] | None:
        """A dearer way that uses what the step names: "chart the table at URL" must not assume a table."""
        named = [
            each for each in self.partial.values if each.name in subgoal.clause.names and each not in self.partial.used
        ]

        def takes_one(way: list[Label]) -> bool:
            operators = (self._catalogue.operator(label.skill) for label in way if isinstance(label, SkillCall))
            return any(port.kind in value.fills for each in operators for port in each.inputs for value in named)

        if not named or all(isinstance(label, SkillCall) for label in labels) or takes_one(labels):
            return None
        try:
            longer = self._solver.solve(self.partial, replace(subgoal, assumable=None), self._reserved)
        except NoPlan:
            return None
        return longer if takes_one(longer) else None

    def _words(self, clause: Clause) -> str:
        """The words that give a step its values. "It" is the first value of the step that was asked for before."""
        earlier = (node for node in reversed(self.partial.nodes) if node.asked and node.bindings)
        thing = next((node.bindings.get(node.operator.parameters[0]) for node in earlier), None)
        starts_with_a_thing = things_in(clause.written.lower().partition(" it")[0])
        written = with_it_as(clause.written, thing) if thing and not starts_with_a_thing else clause.written
        return clause._replace(written=written).with_continuations

    def _assumable(self, skill: str, grounds: Collection[str]) -> Callable[[Kind], float | None]:
        catalogue = self._catalogue
        asked = catalogue.with_prerequisites([skill]) if "unstated" in grounds else []
        own = {port.kind for each in asked for port in catalogue.operator(each).inputs}
        # To assume another format of what the request is about would hide that an adapter is missing.
        meant = {value.kind.type for value in self.partial.values if value.is_meant}

        def price(kind: Kind) -> float | None:
            # However long the way, a file comes from its maker.
            if kind.type in meant or (kind.is_path and kind in catalogue.producers):
                return None
            usable = [ground for ground in grounds if ground != "unstated" or kind in own]
            prices = (self._problem.assumption_price(kind.type, ground) for ground in usable)
            return min((each for each in prices if each is not None), default=None)

        return price

    def _append_steps(self, labels: list[Label], spec: StepSpec) -> None:
        self._reserved += [label.skill for label in labels if isinstance(label, SkillCall)]
        for label in labels:
            if isinstance(label, Kind):
                self.partial.assume(label)
                continue
            self._add_wanted(label.skill)
            operator, used = self._catalogue.operator(label.skill), self.partial.used
            literals = self._problem.filler.for_step(operator, spec.clause, used, as_helper=not label.answers)
            own = spec if label.answers else StepSpec(label.skill, role="support")
            node = new_node(self._problem, label, self._wires(operator, own, literals), own.role)
            node.clause = own.clause
            self.partial.append(node)

    def _add_wanted(self, skill: str) -> None:
        """Adds the steps that a skill wants before it, if they can run, remove no state and do not wait for it."""
        for wanted in self._catalogue.related("wanted_before", skill) if len(self._waiting) < _MAX_WANTED_DEPTH else ():
            if wanted in self.partial.ran or wanted in self._reserved:
                continue
            trial = PlanBuilder(self._solver, self.partial.copy(), self._reserved)
            trial._waiting = [*self._waiting, skill]
            try:
                trial.add(StepSpec(wanted, role="support"))
            except NoPlan:
                continue
            added = trial.partial.nodes[len(self.partial.nodes) :]
            if not any(node.operator.removes or node.skill in trial._waiting for node in added):
                for node in added:
                    self.partial.append(node)

    def _wires(self, operator: Operator, spec: StepSpec, wires: dict[Port, Value]) -> dict[Port, Value]:
        """Fills the slots that have no literal. No two get one value."""
        clause = spec.clause
        feeds = {slot: (number, output) for slot, number, output in clause.feeds}
        for port in operator.ports:
            if port not in wires and port.slot in feeds and (value := self._settled(port, *feeds[port.slot])):
                wires[port] = value
        for port in sorted(operator.ports, key=lambda each: not each.is_required):
            if port not in wires and port.is_required:
                wires[port] = self._required(operator, port, spec, wires)
            elif port not in wires and (value := self._optional(port, spec, wires) or default_of(port)):
                wires[port] = value
        wires = {port: wires[port] for port in operator.ports if port in wires}
        is_explicit = spec.sources or clause.references or clause.steps or feeds
        return wires if is_explicit else in_order_made(self.partial, wires)

    def _settled(self, port: Port, number: int | None, output: str) -> Value | None:
        if number is None:
            # One credential serves every call of its API.
            assumed = (each for each in self.partial.values if each.origin == "assumed" and each.kind == port.kind)
            shared = next(assumed, None) if port.is_credential and not port.is_plain else None
            return shared or self.partial.assume(port.kind)
        outputs = (each for node in self.partial.nodes if node.clause.number == number for each in node.outputs)
        return next((each for each in outputs if each.name == output and port.kind in each.fills), None)

    def _required(self, operator: Operator, port: Port, spec: StepSpec, wires: Mapping[Port, Value]) -> Value:
        values = by_preference(self._problem.rules, self.partial, port.kind, spec.clause, wires.values())
        taken = {value.root for value in wires.values()}
        meant = [source.root for source in spec.sources if source.root not in taken]
        values.sort(key=lambda value: meant.index(value.root) if value.root in meant else len(meant))
        usable = (self._as_input(value, port.kind, operator, meant, spec.clause.names) for value in values)
        chosen = next(filter(None, usable), None)
        if chosen and chosen.root in taken:
            chosen = self._made_by_same_steps(chosen, port.kind, taken)
        if chosen and chosen.origin == "ambient":
            spent = [*self.partial.used, *taken]
            if quote := self._problem.filler.spare_quote(self._problem.parsed.text, operator, port, spent):
                # The step's own words did not give it, so it may be for another step.
                quote.is_guess |= bool(spec.clause.text)
                return quote
            has_literal = any(value.literal is not None and value.kind == port.kind for value in wires.values())
            chosen = chosen if port.takes_the_request and not has_literal else None
        return chosen or self.partial.assume(port.kind)

    def _optional(self, port: Port, spec: StepSpec, wires: Mapping[Port, Value]) -> Value | None:
        """A value that is there for this step and that nothing has used. Bare text and numbers are never meant."""
        if port.is_plain or (not spec.sources and (spec.clause.feeds or spec.clause == Clause())):
            return None
        spent = {value.root for value in wires.values()}
        made = [value for value in spec.sources if value.root not in spent]
        given = [each for each in self.partial.values if each.is_meant and each not in {*self.partial.used, *spent}]
        # A field that an answer happens to have, such as an email, is not meant for the next call.
        given = [each for each in given if port.is_identifier or not each.is_inferred]
        return next((value for value in (*made, *given) if port.kind in value.fills), None)

    def _made_by_same_steps(self, first: Value, kind: Kind, taken: Collection[Value]) -> Value | None:
        """Makes a second value as the first was made: to join two URLs' tables, it fetches the other too."""
        skills = set()
        while first.node and first.node.wires and first.node.operator.is_simple:
            skills.add(first.node.skill)
            first = first.node.wires[first.node.operator.inputs[0]]
        spare = [each for each in self.partial.values if each.origin in ("given", "named") and each not in taken]
        made = (self._through(skills, each, kind) for each in spare if each not in self.partial.used)
        return next(filter(None, made), None) if skills else None

    def _as_input(
        self, value: Value, kind: Kind, user: Operator, meant: Collection[Value], names: Collection[str]
    ) -> Value | None:
        """The value itself, or what adapters make of it where it is the one that the step is about."""
        if kind in value.fills:
            return value
        node = value.node
        is_for_it = node.role == "requested" or node.skill in user.prerequisites if node else value.name in names
        if user.id in self._catalogue.adapters or not (is_for_it or value.root in meant):
            return None
        made = (each for each in self.partial.values if each.root is value.root and kind in each.fills)
        return next(made, None) or self._through(self._catalogue.adapters, value, kind)

    def _through(self, skills: Container[str], value: Value, kind: Kind) -> Value | None:
        """Appends a chain of these simple skills that turns the value into the kind, and gives the result, if any."""
        chain = self._solver.chain(skills, value, kind, [*self.partial.ran, *self._reserved])
        for call in chain:
            node = new_node(self._problem, call, {self._catalogue.operator(call.skill).inputs[0]: value}, "support")
            self.partial.append(node)
            value = node.outputs[0]
        return value if chain else None
