"""A plan under construction: its steps so far, and the data and state that they leave."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from .catalogue import Operator, Port
from .model import Role
from .request.parsing import Clause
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
    output: Port | None = None
    others: Sequence[Kind] = ()
    # The value itself, where the request or the contract spells it out.
    literal: Any = None
    # A literal from the words that another slot might have taken as well.
    is_guess: bool = False

    @property
    def root(self) -> Value:
        return self.original or self

    @property
    def is_list(self) -> bool:
        return self.output is not None and self.output.is_list

    @property
    def is_inferred(self) -> bool:
        """Whether it is a field of a tool's answer, or is only implied by the tool's name."""
        return self.output is not None and self.output.is_inferred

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
        return self.kind.type == type_ or any(kind.type == type_ for kind in self.others)


@dataclass(eq=False, slots=True)
class Node:
    """One step of a partial plan. `clause` has the words that asked for it, and `subject` the step that it checks."""

    operator: Operator
    bindings: Bindings
    wires: Mapping[Port, Value]
    role: Role
    clause: Clause = field(default_factory=Clause)
    subject: Node | None = None
    outputs: list[Value] = field(default_factory=list)

    @property
    def skill(self) -> str:
        return self.operator.id

    @property
    def asked(self) -> str | None:
        return None if self.role == "support" else self.clause.label or self.clause.written or None

    def ground(self, atoms: Iterable[Atom]) -> list[Atom]:
        return [atom.bound(self.bindings) for atom in atoms]


class PartialPlan:
    def __init__(self, values: Iterable[Value], state: Iterable[Atom]) -> None:
        self.nodes: list[Node] = []
        self.values = list(values)
        self.state = dict.fromkeys(state)
        self.ran: dict[str, Node] = {}
        self.used: set[Value] = set()
        self.fillable = {kind for value in self.values for kind in value.fills}

    def copy(self) -> PartialPlan:
        clone = PartialPlan((), self.state)
        clone.nodes, clone.values, clone.ran = [*self.nodes], [*self.values], dict(self.ran)
        clone.used, clone.fillable = set(self.used), set(self.fillable)
        return clone

    def results(self, goal: Iterable[Kind]) -> dict[Value, Kind]:
        """The newest value of each kind that a goal asks for, and of one step's the nearest."""
        steps = (node for node in reversed(self.nodes) if node.role != "validator")
        made = [value for node in steps for value in sorted(node.outputs, key=lambda each: remoteness(each.name))]
        found = ((next((value for value in made if kind in value.fills), None), kind) for kind in goal)
        return {value: kind for value, kind in found if value}

    def assume(self, kind: Kind) -> Value:
        number = sum(not value.node and value.name.partition(" #")[0] == str(kind) for value in self.values)
        value = Value(f"{kind} #{number + 1}" if number else str(kind), kind, frozenset([kind]), "assumed")
        self._offer(value)
        return value

    def append(self, node: Node) -> None:
        for value in node.wires.values():
            if value.origin == "assumed" and value not in self.values:
                self._offer(value)
            self.used.update((value, value.root))
        for atom in node.ground(node.operator.removes):
            self.state.pop(atom, None)
        self.state.update(dict.fromkeys(node.ground(node.operator.adds)))
        for value in node.outputs:
            self._offer(value)
        self.ran[node.skill] = node
        self.nodes.append(node)

    def _offer(self, value: Value) -> None:
        self.values.append(value)
        self.fillable |= value.fills
