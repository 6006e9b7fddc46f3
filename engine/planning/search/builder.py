"""Adds steps to a draft, with whatever they need before them."""

from collections.abc import Callable, Collection, Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..catalogue import Catalogue, Operator, Port
from ..model import NoPlan, Role
from ..partial_plan import Draft, Node, Value
from ..request.parsing import Part, things_in, with_it_as
from ..request.problem import Situation
from ..terms import Bindings, Kind
from .grounding import Aim, Delivered, Label, Move
from .solver import Solver
from .wiring import by_preference, in_order_made


@dataclass(frozen=True)
class Want:
    """One run of a skill. Its inputs are taken from `sources` wherever one is of the right type."""

    skill: str
    part: Part | None = None
    role: Role = "requested"
    bindings: Bindings = field(default_factory=dict)
    sources: tuple[Value, ...] = ()


class PlainAdapters:
    """The adapters that can go between any two steps, since they need and change nothing else."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def __contains__(self, skill: object) -> bool:
        return _is_plain(self._catalogue.operator(str(skill))) and self._catalogue.is_adapter(str(skill))


def _is_plain(each: Operator) -> bool:
    is_free = not (each.prerequisites or each.requires or each.adds or each.removes)
    return is_free and len(each.inputs) == len(each.outputs) == 1


def new_node(situation: Situation, move: Move, wires: Mapping[Port, Value], role: Role) -> Node:
    operator = situation.catalogue.operator(move.skill)
    is_adapter = situation.catalogue.is_adapter(move.skill)
    node = Node(operator, move.bindings, wires, "adapter" if is_adapter and role == "support" else role)
    original = next(iter(wires.values())).root if is_adapter and len(wires) == 1 else None
    node.outputs = [
        Value(slot, kind, frozenset(situation.fills(kind)), "step", node, original) for slot, kind in operator.outputs
    ]
    return node


class Builder:
    """`reserved` are the skills that the plan will have, so that nothing which conflicts with them is added."""

    def __init__(self, solver: Solver, draft: Draft, reserved: Iterable[str] = ()) -> None:
        self._solver, self._situation, self._catalogue = solver, solver.situation, solver.catalogue
        self._adapters = PlainAdapters(self._catalogue)
        self.draft, self._reserved = draft, list(reserved)

    def add(self, want: Want, grounds: Collection[str] = (), within: Container[str] | None = None) -> Node:
        """`grounds` are those on which an input may be assumed. Raises NoPlan, and then has added nothing."""
        aim = Aim((), want.skill, want.bindings, self._words(want.part), self._assumable(want.skill, grounds))
        if within is None:
            labels = self._solver.solve(self.draft, aim, self._reserved)
            labels = self._from_what_is_named(want, aim, labels) or labels
        elif not (labels := self._solver.solve_within(within, self.draft, aim, self._reserved) or []):
            raise NoPlan
        self._follow(labels, want, grounds)
        return self.draft.nodes[-1]

    def reach_goal(self, grounds: Collection[str] = ()) -> None:
        situation = self._situation
        facts: list[Hashable] = [*map(Delivered, situation.goal_kinds), *situation.goal_state]
        if facts:
            assumable = self._assumable(None, grounds) if grounds and situation.implied_kinds else None
            self._follow(self._solver.solve(self.draft, Aim(facts, assumable=assumable), self._reserved))

    def _from_what_is_named(self, want: Want, aim: Aim, labels: list[Label]) -> list[Label] | None:
        """In "chart the table at URL", the table is to be made from the URL, though assuming one costs less."""
        names = want.part.names if want.part else ()
        named = [value for value in self.draft.values if value.name in names and value not in self.draft.used]

        def takes_one(way: list[Label]) -> bool:
            operators = (self._catalogue.operator(label.skill) for label in way if isinstance(label, Move))
            return any(port.kind in value.fills for each in operators for port in each.inputs for value in named)

        if not named or all(isinstance(label, Move) for label in labels) or takes_one(labels):
            return None
        try:
            longer = self._solver.solve(self.draft, replace(aim, assumable=None), self._reserved)
        except NoPlan:
            return None
        return longer if takes_one(longer) else None

    def _words(self, part: Part | None) -> str:
        """The words that give a step its values. "It" is the first value of the step that was asked for before."""
        if part is None:
            return ""
        earlier = (node for node in reversed(self.draft.nodes) if node.part and node.bindings)
        thing = next((node.bindings.get(node.operator.parameters[0]) for node in earlier), None)
        starts_with_a_thing = things_in(part.written.lower().partition(" it")[0])
        written = with_it_as(part.written, thing) if thing and not starts_with_a_thing else part.written
        return part._replace(written=written).with_sequels

    def _assumable(self, skill: str | None, grounds: Collection[str]) -> Callable[[Kind], float | None]:
        catalogue = self._catalogue
        asked = catalogue.with_prerequisites([skill]) if skill and "unstated" in grounds else []
        own = {port.kind for each in asked for port in catalogue.operator(each).inputs}
        # To assume another format of what the request is about would hide that an adapter is missing.
        meant = {value.kind.type for value in self.draft.values if _is_meant(value)}

        def price(kind: Kind) -> float | None:
            usable = [ground for ground in grounds if ground != "unstated" or kind in own]
            prices = (self._situation.assumption_price(kind.type, ground) for ground in usable)
            return None if kind.type in meant else min((each for each in prices if each is not None), default=None)

        return price

    def _follow(self, labels: list[Label], want: Want | None = None, grounds: Collection[str] = ()) -> None:
        self._reserved += [label.skill for label in labels if isinstance(label, Move)]
        for label in labels:
            if isinstance(label, Kind):
                self.draft.assume(label)
                continue
            answered = want if label.answers else None
            wires = self._wires(self._catalogue.operator(label.skill), answered, grounds)
            node = new_node(self._situation, label, wires, answered.role if answered else "support")
            node.part = answered.part if answered else None
            self.draft.append(node)

    def _wires(self, operator: Operator, want: Want | None, grounds: Collection[str]) -> dict[Port, Value]:
        wires: dict[Port, Value] = {}
        for port in operator.inputs:
            values = by_preference(self.draft, port.kind, want.part if want else None, wires.values())
            taken = {value.root for value in wires.values()}
            meant = [source.root for source in want.sources if source.root not in taken] if want else []
            names = want.part.names if want and want.part else ()
            values.sort(key=lambda value: meant.index(value.root) if value.root in meant else len(meant))
            chosen = next(filter(None, (self._as_input(value, port.kind, operator, meant, names) for value in values)))
            if chosen.root in taken:
                chosen = self._made_likewise(chosen, port.kind, taken) or chosen
            is_implied = (
                "implied" in grounds and self._situation.assumption_price(port.kind.type, "implied") is not None
            )
            # Two slots seldom mean one value, where the request speaks of more than it names.
            wires[port] = self.draft.assume(port.kind) if chosen.root in taken and is_implied else chosen
        is_told = want and (want.sources or (want.part and (want.part.references or want.part.steps)))
        return wires if is_told else in_order_made(self.draft, wires)

    def _made_likewise(self, first: Value, kind: Kind, taken: Collection[Value]) -> Value | None:
        """To join two URLs' tables, the steps that made the first table run again on the other URL."""
        skills = set()
        while first.node and first.node.wires and _is_plain(first.node.operator):
            skills.add(first.node.skill)
            (first,) = first.node.wires.values()
        spare = [each for each in self.draft.values if each.origin in ("given", "named") and each not in taken]
        made = (self._through(skills, each, kind) for each in spare if each not in self.draft.used)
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
        made = (each for each in self.draft.values if each.root is value.root and kind in each.fills)
        return next(made, None) or self._through(self._adapters, value, kind)

    def _through(self, skills: Container[str], value: Value, kind: Kind) -> Value | None:
        """What a chain of these skills, which are plain, makes of the value."""
        company = [*self.draft.ran, *self._reserved]
        chain = self._solver.solve_within(skills, Draft([value], ()), Aim([kind]), company)
        for move in chain or ():
            assert isinstance(move, Move)
            node = new_node(self._situation, move, {self._catalogue.operator(move.skill).inputs[0]: value}, "support")
            self.draft.append(node)
            value = node.outputs[0]
        return value if chain else None


def _is_meant(value: Value) -> bool:
    """The caller gave it, named it or asked for it."""
    return value.node.role == "requested" if value.node else value.origin in ("given", "named")
