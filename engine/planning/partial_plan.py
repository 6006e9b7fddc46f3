"""A plan under construction: its steps so far, the data and state that they leave, and which value an input means."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from skilllog.dsl import BadInput

from .catalogue import Operator, Port, Rulebook
from .model import Role
from .request.parsing import Clause, roots_of
from .terms import Atom, Bindings, Kind, remoteness

# "given" by the caller, "named" in the words, or "ambient" like the words themselves. A "literal" is for one slot.
# A file is "found" in the project, or the words say that it is there.
Origin = Literal["given", "named", "found", "ambient", "literal", "assumed", "step"]
# The names of the literals that the request did not give.
FROM_CONTRACT, FROM_DEFAULT = "the contract", "the default"


@dataclass(eq=False, slots=True)
class Value:
    """One piece of data. `fills` are the kinds of input for which it will do, and `others` more names for its kind."""

    name: str
    kind: Kind
    fills: frozenset[Kind]
    origin: Origin
    node: Node | None = None
    # The value that adapters made this one from.
    original: Value | None = None
    # As for the output that gave it.
    is_list: bool = False
    is_inferred: bool = False
    others: Sequence[Kind] = ()
    # The value itself, where the request or the contract spells it out.
    literal: Any = None
    # A literal from the words that another slot might have taken as well.
    is_guess: bool = False

    @property
    def root(self) -> Value:
        return self.original or self

    @property
    def is_meant(self) -> bool:
        """Whether the caller gave the value, named it or asked for it."""
        return self.node.role == "requested" if self.node else self.origin in ("given", "named")

    @property
    def is_specific(self) -> bool:
        """Whether it comes from the request or from a step, and so is not the same in every call."""
        return self.name not in (FROM_CONTRACT, FROM_DEFAULT)

    @property
    def texts(self) -> list[str]:
        """What the request spelt out for it, in lower case."""
        items = self.literal if isinstance(self.literal, list) else [self.literal]
        return [str(item).lower() for item in items if item is not None and self.is_specific]

    def has_type(self, type_: str) -> bool:
        return any(kind.type == type_ for kind in (self.kind, *self.others))


class Node:
    """One step of a partial plan. `clause` has the words that asked for it, and `subject` the step that it checks."""

    def __init__(
        self, operator: Operator, bindings: Bindings, wires: Mapping[Port, Value], role: Role, clause: Clause
    ) -> None:
        self.skill, self.operator, self.bindings, self.wires = operator.id, operator, bindings, wires
        self.role, self.clause = role, clause
        self.asked = None if role == "support" else clause.label or clause.written or None
        self.requires, self.adds, self.removes = operator.state(bindings)
        self.outputs: list[Value] = []
        self.subject: Node | None = None

    @property
    def sources(self) -> list[Node]:
        return [value.node for value in self.wires.values() if value.node]

    def reads(self, other: Node) -> bool:
        """Whether it takes another's output, directly or through adapters."""
        return any(each is other or (each.role == "adapter" and each.reads(other)) for each in self.sources)


@dataclass
class PartialPlan:
    values: list[Value]
    # A set that keeps its order.
    state: dict[Atom, None] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    ran: dict[str, Node] = field(default_factory=dict)
    used: set[Value] = field(default_factory=set)

    def copy(self) -> PartialPlan:
        return PartialPlan([*self.values], dict(self.state), [*self.nodes], dict(self.ran), set(self.used))

    @property
    def fillable(self) -> set[Kind]:
        return {kind for value in self.values for kind in value.fills}

    @property
    def assumed(self) -> list[Value]:
        return [value for value in self.values if value.origin == "assumed"]

    def delivers(self, goal: Kind) -> bool:
        """Whether a goal's kind has been made or given. The request's own text and files never count."""
        return any(goal in value.fills and value.origin in ("step", "given") for value in self.values)

    def results(self, goal: Iterable[Kind]) -> dict[Value, Kind]:
        """The newest value of each kind that a goal asks for, and of one step's the nearest."""
        steps = (node for node in reversed(self.nodes) if node.role != "validator")
        made = [value for node in steps for value in sorted(node.outputs, key=lambda each: remoteness(each.name))]
        found = ((next((value for value in made if kind in value.fills), None), kind) for kind in goal)
        return {value: kind for value, kind in found if value}

    def assume(self, kind: Kind) -> Value:
        number = sum(not value.node and value.name.partition(" #")[0] == str(kind) for value in self.values)
        self.values.append(Value(f"{kind} #{number + 1}" if number else str(kind), kind, frozenset([kind]), "assumed"))
        return self.values[-1]

    def append(self, node: Node) -> None:
        for value in node.wires.values():
            if value.origin == "assumed" and value not in self.values:
                self.values.append(value)
            self.used.update((value, value.root))
        for atom in node.removes:
            self.state.pop(atom, None)
        self.state.update(dict.fromkeys(node.adds))
        self.values += node.outputs
        self.ran[node.skill] = node
        self.nodes.append(node)

    def of_type(self, kind: Kind) -> list[Value]:
        """The values that will do for a kind, or would in another format."""
        return [value for value in self.values if kind in value.fills or value.has_type(kind.type)]

    def by_preference(self, rules: Rulebook, kind: Kind, clause: Clause, taken: Collection[Value]) -> list[Value]:
        """Those values, ranked by `wiring_preference`. `taken` fill the step's other slots."""
        places = {each: place for some in (self.values, self.nodes) for place, each in enumerate(some)}
        references = roots_of(" ".join(clause.references))
        means_original = not references.isdisjoint(roots_of(" ".join(rules["original_word"])))
        is_second = any(value.has_type(kind.type) for value in taken)
        order = sorted(rules["wiring_preference"], key=lambda trait: -rules.amount("wiring_preference", trait, 0))

        def rank(value: Value) -> list[int]:
            root, node = value.root, value.root.node
            is_unused, is_specific = root not in self.used, root.origin != "ambient"
            if node:
                is_named = node.clause.number in clause.steps
                is_meant = not references.isdisjoint(roots_of(f"{node.skill} {node.clause.text}"))
            else:
                is_named = is_unused and root.name in clause.names
                is_meant = is_unused and is_specific and means_original
            traits = {
                "distinct": all(each.root is not root for each in taken),
                "named": is_named,
                "referred_to": is_meant,
                "spare": is_second and is_unused and is_specific,
                "result": node is not None,
                "at_hand": node is None and is_specific,
                "unused_at_hand": node is None and is_unused,
                "newest": places[node] if node else -places[root],
                "same_format": kind in value.fills,
            }
            if unknown := [trait for trait in order if trait not in traits]:
                raise BadInput(f"wiring_preference has no trait `{unknown[0]}`; there are {', '.join(traits)}")
            nearness = -remoteness(value.name) if value.is_inferred else 0
            return [*(traits[trait] for trait in order), nearness, places[value]]

        return sorted(self.of_type(kind), key=rank, reverse=True)

    def in_order_made(self, wires: Mapping[Port, Value]) -> dict[Port, Value]:
        """Reorders the results wired to slots of one kind, so that the first slot takes the earliest of them."""
        ordered = dict(wires)
        for kind in {port.kind for port in wires}:
            ports = [port for port, value in wires.items() if port.kind == kind and value.root.node]
            values = sorted(map(wires.__getitem__, ports), key=lambda value: self.values.index(value.root))
            ordered |= zip(ports, values, strict=True)
        return ordered
