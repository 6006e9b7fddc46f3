"""Adds steps to a partial plan, with whatever they need before them, and wires their inputs."""

from collections.abc import Callable, Collection, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from ..catalogue import Operator, Port
from ..model import NoPlan
from ..partial_plan import Node, PartialPlan, Value
from ..request.filling import default_of
from ..request.parsing import Clause, things_in, with_it_as
from ..terms import Kind
from .grounding import Delivered, SkillCall, Subgoal
from .solver import Solver

_MAX_WANTED_DEPTH = 50


class PlanBuilder:
    """Extends a partial plan. It adds nothing that conflicts with `reserved`, the skills that the plan will have."""

    def __init__(self, solver: Solver, partial: PartialPlan, reserved: Iterable[str] = ()) -> None:
        self._solver, self._problem, self._catalogue = solver, solver.problem, solver.catalogue
        self.partial, self._reserved = partial, list(reserved)
        # The skills whose wanted steps are being added.
        self._waiting: list[str] = []

    def add(self, step: Subgoal, grounds: Collection[str] = (), within: Container[str] | None = None) -> Node:
        """Adds a step and what it needs, assuming inputs only on these `grounds`. On NoPlan it has added nothing."""
        step = replace(step, words=self._words(step.clause))
        assuming = replace(step, assumable=self._assumable(step.skill, grounds))
        way = self._solver.solve(self.partial, assuming, self._reserved, within)
        if any(isinstance(label, Kind) for label in way) and not self._takes_what_is_named(step.clause, way):
            # "Chart the table at URL" must not assume a table, though that is cheaper.
            with suppress(NoPlan):
                longer = self._solver.solve(self.partial, step, self._reserved)
                way = longer if self._takes_what_is_named(step.clause, longer) else way
        self._append_steps(way, step)
        return self.partial.nodes[-1]

    def reach_goal(self, grounds: Collection[str] = ()) -> None:
        if facts := [*map(Delivered, self._problem.goal_kinds), *self._problem.goal_state]:
            goal = Subgoal(facts=facts, assumable=self._assumable("", grounds))
            self._append_steps(self._solver.solve(self.partial, goal, self._reserved), goal)

    def chain(self, skills: Container[str], value: Value, kind: Kind) -> list[SkillCall]:
        """The calls of these skills that turn one value into the kind; empty where there are none."""
        planned = [*self.partial.ran, *self._reserved]
        try:
            way = self._solver.solve(PartialPlan([value]), Subgoal(facts=[kind]), planned, skills)
        except NoPlan:
            return []
        return [label for label in way if isinstance(label, SkillCall)]

    def _takes_what_is_named(self, clause: Clause, way: list[SkillCall | Kind]) -> bool:
        """Whether a way takes one of the unused files and URLs that a clause names, if there are any."""
        named = [each for each in self.partial.values if each.name in clause.names and each not in self.partial.used]
        operators = (self._catalogue.operator(label.skill) for label in way if isinstance(label, SkillCall))
        return not named or any(
            port.kind in value.fills for each in operators for port in each.inputs for value in named
        )

    def _words(self, clause: Clause) -> str:
        """The words that give a step its values. "It" is the first value of the step that was asked for before."""
        earlier = (node for node in reversed(self.partial.nodes) if node.asked and node.bindings)
        thing = next((node.bindings.get(node.operator.parameters[0]) for node in earlier), None)
        starts_with_a_thing = things_in(clause.written.lower().partition(" it")[0])
        written = with_it_as(clause.written, thing) if thing and not starts_with_a_thing else clause.written
        return clause._replace(written=written).with_continuations

    def _assumable(self, skill: str, grounds: Collection[str]) -> Callable[[Kind], float | None]:
        catalogue = self._catalogue
        asked = catalogue.with_prerequisites(skill) if "unstated" in grounds else []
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

    def _append_steps(self, way: list[SkillCall | Kind], asked: Subgoal) -> None:
        self._reserved += [label.skill for label in way if isinstance(label, SkillCall)]
        for label in way:
            if isinstance(label, Kind):
                self.partial.assume(label)
                continue
            self._add_wanted(label.skill)
            operator, used = self._catalogue.operator(label.skill), self.partial.used
            literals = self._problem.filler.for_step(operator, asked.clause, used, as_helper=not label.answers)
            step = asked if label.answers else Subgoal(label.skill, role="support")
            wires = self._wires(operator, step, literals)
            self.partial.append(self._problem.node(label.skill, label.bindings, wires, step.role, step.clause))

    def _add_wanted(self, skill: str) -> None:
        """Adds the steps that a skill wants before it, if they can run, remove no state and do not wait for it."""
        for wanted in self._catalogue.related("wanted_before", skill) if len(self._waiting) < _MAX_WANTED_DEPTH else ():
            if wanted in self.partial.ran or wanted in self._reserved:
                continue
            trial = PlanBuilder(self._solver, self.partial.copy(), self._reserved)
            trial._waiting = [*self._waiting, skill]
            with suppress(NoPlan):
                trial.add(Subgoal(wanted, role="support"))
                added = trial.partial.nodes[len(self.partial.nodes) :]
                if not any(node.removes or node.skill in trial._waiting for node in added):
                    self.partial = trial.partial

    def _wires(self, operator: Operator, step: Subgoal, wires: dict[Port, Value]) -> dict[Port, Value]:
        """Fills the slots that have no literal. No two get one value."""
        clause = step.clause
        for port in operator.ports:
            if port not in wires and port.slot in clause.feeds and (value := self._settled(port, clause)):
                wires[port] = value
        for port in sorted(operator.ports, key=lambda each: not each.is_required):
            if port not in wires and port.is_required:
                wires[port] = self._required(operator, port, step, wires)
            elif port not in wires and (value := self._optional(port, step, wires) or default_of(port)):
                wires[port] = value
        wires = {port: wires[port] for port in operator.ports if port in wires}
        is_explicit = step.sources or clause.references or clause.steps or clause.feeds
        return wires if is_explicit else self.partial.in_order_made(wires)

    def _settled(self, port: Port, clause: Clause) -> Value | None:
        if (feed := clause.feeds[port.slot]) is None:
            # One credential serves every call of its API.
            is_shared = port.is_credential and not port.is_plain
            shared = (each for each in self.partial.assumed if is_shared and each.kind == port.kind)
            return next(shared, None) or self.partial.assume(port.kind)
        values = (each for each in self.partial.values if each.node and (each.node.clause.number, each.name) == feed)
        return next((each for each in values if port.kind in each.fills), None)

    def _required(self, operator: Operator, port: Port, step: Subgoal, wires: Mapping[Port, Value]) -> Value:
        values = self.partial.by_preference(self._problem.rules, port.kind, step.clause, wires.values())
        taken = {value.root for value in wires.values()}
        meant = [source.root for source in step.sources if source.root not in taken]
        values.sort(key=lambda value: meant.index(value.root) if value.root in meant else len(meant))
        usable = (self._as_input(value, port.kind, operator, meant, step.clause.names) for value in values)
        chosen = next(filter(None, usable), None)
        if chosen and chosen.root in taken:
            chosen = self._made_by_same_steps(chosen, port.kind, taken)
        if chosen and chosen.origin == "ambient":
            spent = [*self.partial.used, *taken]
            if quote := self._problem.filler.spare_quote(self._problem.text, operator, port, spent):
                # The step's own words did not give it, so it may be for another step.
                quote.is_guess |= bool(step.clause.text)
                return quote
            has_literal = any(value.literal is not None and value.kind == port.kind for value in wires.values())
            chosen = chosen if port.takes_the_request and not has_literal else None
        return chosen or self.partial.assume(port.kind)

    def _optional(self, port: Port, step: Subgoal, wires: Mapping[Port, Value]) -> Value | None:
        """A value that is there for this step and that nothing has used. Bare text and numbers are never meant."""
        if port.is_plain or (not step.sources and (step.clause.feeds or step.clause == Clause())):
            return None
        spent = {value.root for value in wires.values()}
        made = [value for value in step.sources if value.root not in spent]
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
        spare = [each for each in self._problem.values if each.is_meant and each not in {*taken, *self.partial.used}]
        return next(filter(None, (self._through(skills, each, kind) for each in spare)), None) if skills else None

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
        for call in (chain := self.chain(skills, value, kind)):
            wires = {self._catalogue.operator(call.skill).inputs[0]: value}
            self.partial.append(node := self._problem.node(call.skill, call.bindings, wires, "support", Clause()))
            value = node.outputs[0]
        return value if chain else None
