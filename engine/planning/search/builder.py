"""Adds steps to a partial plan, with whatever they need before them."""

from collections.abc import Callable, Collection, Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..catalogue import Catalogue, Operator, Port
from ..model import NoPlan, Role
from ..partial_plan import Node, PartialPlan, Value
from ..request.parsing import Clause, things_in, with_it_as
from ..request.problem import PlanningProblem
from ..terms import Bindings, Kind
from .grounding import Delivered, Label, SkillCall, Subgoal
from .solver import Solver
from .wiring import by_preference, in_order_made

_DEEPEST_WANTED = 50


@dataclass(frozen=True)
class StepSpec:
    """A step to add: one run of a skill. Its inputs come from `sources` wherever one is of the right type."""

    skill: str
    clause: Clause | None = None
    role: Role = "requested"
    bindings: Bindings = field(default_factory=dict)
    sources: tuple[Value, ...] = ()


class PlainAdapters:
    """The set of adapters that fit between any two steps, as they need and change nothing else, plus `also`."""

    def __init__(self, catalogue: Catalogue, also: Collection[str] = ()) -> None:
        self._catalogue, self._also = catalogue, also

    def __contains__(self, skill: object) -> bool:
        id_ = str(skill)
        return id_ in self._also or (_is_plain(self._catalogue.operator(id_)) and self._catalogue.is_adapter(id_))


def _is_plain(each: Operator) -> bool:
    is_free = not (each.prerequisites or each.requires or each.adds or each.removes)
    return is_free and len(each.inputs) == len(each.outputs) == 1


def new_node(problem: PlanningProblem, call: SkillCall, wires: Mapping[Port, Value], role: Role) -> Node:
    operator = problem.catalogue.operator(call.skill)
    is_adapter = problem.catalogue.is_adapter(call.skill)
    node = Node(operator, call.bindings, wires, "adapter" if is_adapter and role == "support" else role)
    original = next(iter(wires.values())).root if is_adapter and len(wires) == 1 else None
    node.outputs = [
        Value(slot, kind, frozenset(problem.fills(kind)), "step", node, original) for slot, kind in operator.outputs
    ]
    return node


class PlanBuilder:
    """Extends a partial plan. It adds nothing that conflicts with `reserved`, the skills that the plan will have."""

    def __init__(self, solver: Solver, partial: PartialPlan, reserved: Iterable[str] = ()) -> None:
        self._solver, self._problem, self._catalogue = solver, solver.problem, solver.catalogue
        self._adapters = PlainAdapters(self._catalogue)
        self.partial, self._reserved = partial, list(reserved)
        # The skills whose wanted steps are being added.
        self._waiting: list[str] = []

    def add(self, spec: StepSpec, grounds: Collection[str] = (), within: Container[str] | None = None) -> Node:
        """Adds a step and what it needs, assuming inputs only on these `grounds`. On NoPlan it has added nothing."""
        assumable = self._assumable(spec.skill, grounds)
        subgoal = Subgoal((), spec.skill, spec.bindings, self._words(spec.clause), assumable, spec.clause)
        if within is None:
            labels = self._solver.solve(self.partial, subgoal, self._reserved)
            labels = self._from_what_is_named(spec, subgoal, labels) or labels
        elif not (labels := self._solver.solve_within(within, self.partial, subgoal, self._reserved) or []):
            raise NoPlan
        self._append_steps(labels, spec)
        return self.partial.nodes[-1]

    def reach_goal(self, grounds: Collection[str] = ()) -> None:
        problem = self._problem
        facts: list[Hashable] = [*map(Delivered, problem.goal_kinds), *problem.goal_state]
        if facts:
            assumable = self._assumable(None, grounds) if grounds and problem.implied_kinds else None
            self._append_steps(self._solver.solve(self.partial, Subgoal(facts, assumable=assumable), self._reserved))

    def _from_what_is_named(self, spec: StepSpec, subgoal: Subgoal, labels: list[Label]) -> list[Label] | None:
        """A dearer way that uses what the step names: "chart the table at URL" must not assume a table."""
        names = spec.clause.names if spec.clause else ()
        named = [value for value in self.partial.values if value.name in names and value not in self.partial.used]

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

    def _words(self, clause: Clause | None) -> str:
        """The words that give a step its values. "It" is the first value of the step that was asked for before."""
        if clause is None:
            return ""
        earlier = (node for node in reversed(self.partial.nodes) if node.clause and node.bindings)
        thing = next((node.bindings.get(node.operator.parameters[0]) for node in earlier), None)
        starts_with_a_thing = things_in(clause.written.lower().partition(" it")[0])
        written = with_it_as(clause.written, thing) if thing and not starts_with_a_thing else clause.written
        return clause._replace(written=written).with_continuations

    def _assumable(self, skill: str | None, grounds: Collection[str]) -> Callable[[Kind], float | None]:
        catalogue = self._catalogue
        asked = catalogue.with_prerequisites([skill]) if skill and "unstated" in grounds else []
        own = {port.kind for each in asked for port in catalogue.operator(each).inputs}
        # To assume another format of what the request is about would hide that an adapter is missing.
        meant = {value.kind.type for value in self.partial.values if _is_meant(value)}

        def price(kind: Kind) -> float | None:
            if kind.is_path and kind in catalogue.producers:
                return None  # however long the way, a file comes from its maker
            usable = [ground for ground in grounds if ground != "unstated" or kind in own]
            prices = (self._problem.assumption_price(kind.type, ground) for ground in usable)
            return None if kind.type in meant else min((each for each in prices if each is not None), default=None)

        return price

    def _append_steps(self, labels: list[Label], spec: StepSpec | None = None) -> None:
        self._reserved += [label.skill for label in labels if isinstance(label, SkillCall)]
        for label in labels:
            if isinstance(label, Kind):
                self.partial.assume(label)
                continue
            self._add_wanted(label.skill)
            answered = spec if label.answers else None
            wires = self._wires(self._catalogue.operator(label.skill), spec, is_asked=label.answers)
            node = new_node(self._problem, label, wires, answered.role if answered else "support")
            node.clause = answered.clause if answered else None
            self.partial.append(node)

    def _add_wanted(self, skill: str) -> None:
        """Adds the steps that a skill wants before it, if they can run, remove no state and do not wait for it."""
        for wanted in self._catalogue.wanted_before(skill) if len(self._waiting) < _DEEPEST_WANTED else ():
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

    def _wires(self, operator: Operator, served: StepSpec | None, *, is_asked: bool) -> dict[Port, Value]:
        """Fills the slots of the step that `served` asks for, or of a helper for it. No two get one value."""
        spec, filler = served if is_asked else None, self._problem.filler
        wires = filler.for_step(operator, served.clause if served else None, self.partial.used, as_helper=not is_asked)
        feeds = {slot: (number, output) for slot, number, output in spec.clause.feeds} if spec and spec.clause else {}
        for port in operator.ports:
            if port not in wires and port.slot in feeds and (value := self._settled(operator, port, *feeds[port.slot])):
                wires[port] = value
        for port in operator.inputs:
            if port not in wires:
                wires[port] = self._required(operator, port, spec, wires)
        for port in operator.optional:
            if port not in wires and (value := self._optional(port, spec, wires) or filler.default(operator, port)):
                wires[port] = value
        wires = {port: wires[port] for port in operator.ports if port in wires}
        is_explicit = spec and (
            spec.sources or (spec.clause and (spec.clause.references or spec.clause.steps or feeds))
        )
        return wires if is_explicit else in_order_made(self.partial, wires)

    def _settled(self, operator: Operator, port: Port, number: int | None, output: str) -> Value | None:
        if number is None:
            # One credential serves every call of its API.
            is_shared = operator.info(port.slot).is_credential and not self._problem.filler.is_plain(port.kind.type)
            assumed = (each for each in self.partial.values if each.origin == "assumed" and each.kind == port.kind)
            return next(assumed if is_shared else iter(()), None) or self.partial.assume(port.kind)
        nodes = (node for node in self.partial.nodes if node.clause and node.clause.number == number)
        return next(
            (each for node in nodes for each in node.outputs if each.name == output and port.kind in each.fills), None
        )

    def _required(self, operator: Operator, port: Port, spec: StepSpec | None, wires: Mapping[Port, Value]) -> Value:
        clause, filler = spec.clause if spec else None, self._problem.filler
        values = by_preference(self._catalogue.rules, self.partial, port.kind, clause, wires.values())
        taken = {value.root for value in wires.values()}
        meant = [source.root for source in spec.sources if source.root not in taken] if spec else []
        names = clause.names if clause else ()
        values.sort(key=lambda value: meant.index(value.root) if value.root in meant else len(meant))
        chosen = next(
            filter(None, (self._as_input(value, port.kind, operator, meant, names) for value in values)), None
        )
        if chosen and chosen.root in taken:
            chosen = self._made_by_same_steps(chosen, port.kind, taken)
        if chosen and chosen.origin == "ambient":
            if quote := filler.spare_quote(self._problem.text, operator, port, [*self.partial.used, *taken]):
                # The step's own words did not give it, so it may be for another step.
                quote.is_guess |= bool(clause and clause.text)
                return quote
            has_literal = any(value.literal is not None and value.kind == port.kind for value in wires.values())
            chosen = chosen if filler.takes_the_request(operator, port) and not has_literal else None
        return chosen or self.partial.assume(port.kind)

    def _optional(self, port: Port, spec: StepSpec | None, wires: Mapping[Port, Value]) -> Value | None:
        """A value that is there for this step and that nothing has used. Bare text and numbers are never meant."""
        if (
            not spec
            or (spec.clause and spec.clause.feeds and not spec.sources)
            or self._problem.filler.is_plain(port.kind.type)
        ):
            return None
        spent = {value.root for value in wires.values()}
        made = [value for value in spec.sources if value.root not in spent]
        given = [each for each in self.partial.values if _is_meant(each) and each not in {*self.partial.used, *spent}]
        if not self._problem.filler.is_identifier(port):
            # A field that an answer happens to have, such as an email, is not meant for the next call.
            given = [
                each for each in given if not (each.node and self._catalogue.is_inferred(each.node.skill, each.name))
            ]
        return next((value for value in (*made, *given) if port.kind in value.fills), None)

    def _made_by_same_steps(self, first: Value, kind: Kind, taken: Collection[Value]) -> Value | None:
        """Makes a second value as the first was made: to join two URLs' tables, it fetches the other too."""
        skills = set()
        while first.node and first.node.wires and _is_plain(first.node.operator):
            skills.add(first.node.skill)
            (first,) = first.node.wires.values()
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
        if user.id in self._adapters or not (is_for_it or value.root in meant):
            return None
        made = (each for each in self.partial.values if each.root is value.root and kind in each.fills)
        return next(made, None) or self._through(self._adapters, value, kind)

    def _through(self, skills: Container[str], value: Value, kind: Kind) -> Value | None:
        """Appends a chain of these plain skills that turns the value into the kind, and gives the result, if any."""
        chain = self._solver.chain(skills, value, kind, [*self.partial.ran, *self._reserved])
        for call in chain:
            node = new_node(self._problem, call, {self._catalogue.operator(call.skill).inputs[0]: value}, "support")
            self.partial.append(node)
            value = node.outputs[0]
        return value if chain else None


def _is_meant(value: Value) -> bool:
    """Whether the caller gave the value, named it or asked for it."""
    return value.node.role == "requested" if value.node else value.origin in ("given", "named")
