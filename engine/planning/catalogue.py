"""The library as planning operators, with indexes that go from a type to skills and so stay linear in size."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..repository import Skill, SlotDetail
from .rulebook import Rulebook
from .terms import Atom, Kind, grouped, parse_atom, placeholders

# What the operators and the indexes are made from.
STRUCTURE = frozenset(
    {"step_input", "step_output", "parameter", "default_value", "precondition", "adds", "removes"}
    | {"prerequisite", "feeds", "optional_input", "input_default", "input_value", "input_choice", "credential"}
)
# No rule can make a step free, or the search could repeat it for ever.
LEAST_PRICE = 0.01


class Port(NamedTuple):
    slot: str
    kind: Kind


class SlotInfo(NamedTuple):
    """What an input says beyond its type. `is_inferred` where the contract gives no type."""

    json: str = "string"
    description: str = ""
    default: str | None = None
    fixed: str | None = None
    choices: tuple[str, ...] = ()
    is_list: bool = False
    is_inferred: bool = False
    is_credential: bool = False

    @property
    def expected(self) -> str:
        return f"one of {', '.join(self.choices)}" if self.choices else f"a JSON {self.json}"


@dataclass(frozen=True, slots=True)
class Operator:
    """What a skill takes and does. `inputs` are required. `typed` is false where no contract says what it takes."""

    id: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    parameters: tuple[str, ...]
    defaults: Mapping[str, str]
    requires: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    removes: tuple[Atom, ...]
    prerequisites: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    typed: bool
    optional: tuple[Port, ...]
    details: Mapping[str, SlotInfo]

    @property
    def ports(self) -> tuple[Port, ...]:
        return (*self.inputs, *self.optional)

    def info(self, slot: str) -> SlotInfo:
        return self.details.get(slot, SlotInfo())


class Catalogue:
    def __init__(self, skills: Mapping[str, Skill], rules: Rulebook) -> None:
        self.skills, self.rules = skills, rules
        self._operators: dict[str, Operator] = {}

    def operator(self, skill: str) -> Operator:
        if skill not in self._operators:
            self._operators[skill] = self._read(skill)
        return self._operators[skill]

    def price(self, skill: str) -> float:
        return max([LEAST_PRICE, *(float(row[0]) for row in self.rules.about("step_price", skill))])

    def effect(self, skill: str) -> str:
        return next(iter(self.rules.texts("effect", skill)), "unknown")

    def unusable_reasons(self, skill: str) -> list[str]:
        return self.rules.texts("unusable", skill)

    def validators(self, skill: str) -> list[str]:
        """The validators in a skill's contract that can fail. No skill validates itself."""
        return [each for each in self.rules.texts("real_validator", skill) if each != skill]

    def conflicts(self, skill: str) -> list[str]:
        return [str(other) for (other,) in self.rules.table("conflicts_with").get(skill, ()) if other != skill]

    def is_adapter(self, skill: str) -> bool:
        return bool(self.rules.about("converts", skill))

    def prerequisites(self, skill: str) -> tuple[str, ...]:
        return tuple(str(row[0]) for row in self.rules.table("prerequisite").get(skill, ()) if row[0] in self.skills)

    def wanted_before(self, skill: str) -> list[str]:
        return [str(row[0]) for row in self.rules.table("wanted_before").get(skill, ()) if row[0] in self.skills]

    def with_prerequisites(self, skills: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(skills))
        seen = set(found)
        for skill in found:
            new = [each for each in self.prerequisites(skill) if each not in seen]
            seen.update(new)
            found += new
        return found

    def ports(self, relation: str, skill: str) -> list[Port]:
        rows = self.rules.table(relation).get(skill, ())
        return [Port(str(slot), Kind(str(type_), str(format_))) for slot, type_, format_ in rows]

    def required_ports(self, skill: str) -> list[Port]:
        optional = self.rules.table("optional_input").get(skill, ())
        return [port for port in self.ports("step_input", skill) if (port.slot,) not in optional]

    def output_details(self, skill: str) -> dict[str, SlotDetail]:
        return self._details(skill, "outputs")

    def is_inferred(self, skill: str, output: str) -> bool:
        """Whether an output is a field of a tool's answer, or is only implied by the tool's name."""
        return any(slot == output for slot, _ in self.rules.table("inferred_output").get(skill, ()))

    def gives_many(self, skill: str, output: str) -> bool:
        """Whether an output may have several values. One that is only implied may, unless the tool makes the thing."""
        if detail := self.output_details(skill).get(output):
            return detail.list
        return self.is_inferred(skill, output) and self.effect(skill) != "writing"

    @cached_property
    def feeds(self) -> Mapping[Kind, list[Kind]]:
        """For each kind that a skill gives, the kinds of input that it fills."""
        rows = ((type_, *row) for type_, rows in self.rules.table("feeds").items() for row in rows)
        return grouped((Kind(*map(str, row[:2])), Kind(*map(str, row[2:]))) for row in rows)

    @cached_property
    def fed_by(self) -> Mapping[Kind, list[Kind]]:
        return grouped((each, kind) for kind, wanted in self.feeds.items() for each in wanted)

    @cached_property
    def producers(self) -> Mapping[Kind, list[str]]:
        return self._by_kind(lambda skill: self.ports("step_output", skill))

    @cached_property
    def consumers(self) -> Mapping[Kind, list[str]]:
        return self._by_kind(self.required_ports)

    @cached_property
    def products(self) -> Mapping[str, list[Kind]]:
        return grouped((skill, kind) for kind, skills in self.producers.items() for skill in skills)

    @cached_property
    def dependents(self) -> Mapping[str, list[str]]:
        return grouped((prerequisite, skill) for skill in self.skills for prerequisite in self.prerequisites(skill))

    @cached_property
    def need_counts(self) -> Counter[str]:
        """How many kinds of input and prerequisites each skill waits for."""
        return Counter(skill for skills in (*self.consumers.values(), *self.dependents.values()) for skill in skills)

    @cached_property
    def sources(self) -> list[str]:
        """The skills that need nothing, and that give something or have dependents."""
        return [skill for skill in {**self.products, **self.dependents} if not self.need_counts[skill]]

    @cached_property
    def formats(self) -> Mapping[str, list[Kind]]:
        """The kinds in which skills give each type."""
        return grouped((kind.type, kind) for kind in self.producers)

    @cached_property
    def files(self) -> list[Kind]:
        """The kinds that are paths: first those that some skill makes, then those that are only needed."""
        return [kind for kind in {**self.producers, **self.consumers} if kind.is_path]

    @cached_property
    def adders(self) -> Mapping[str, list[tuple[str, Atom]]]:
        """By predicate, the skills that add such state."""
        return grouped((atom.predicate, (skill, atom)) for skill in self.skills for atom in self._atoms("adds", skill))

    @cached_property
    def constants(self) -> list[str]:
        """The things that contracts name in their state."""
        return sorted({arg for atom in self._state for arg in atom.args if not placeholders(arg)})

    @cached_property
    def predicates(self) -> set[str]:
        return {atom.predicate for atom in self._state}

    @cached_property
    def _state(self) -> set[Atom]:
        names = ("precondition", "adds", "removes")
        return {atom for name in names for skill in self.rules.table(name) for atom in self._atoms(name, str(skill))}

    def _by_kind(self, ports: Callable[[str], list[Port]]) -> dict[Kind, list[str]]:
        kinds = ((id_, dict.fromkeys(port.kind for port in ports(id_))) for id_ in self.skills)
        return grouped((kind, skill) for skill, own in kinds for kind in own)

    def _atoms(self, relation: str, skill: str) -> tuple[Atom, ...]:
        return tuple(parse_atom(str(text)) for (text,) in self.rules.table(relation).get(skill, ()))

    def _details(self, skill: str, side: str) -> dict[str, SlotDetail]:
        contract = self.skills[skill].contract
        details = contract.details if contract else ()
        return {each.slot: each for each in details if each.side == side}

    def _info(self, skill: str, port: Port, detail: SlotDetail | None) -> SlotInfo:
        def stated(relation: str) -> list[str]:
            return [str(value) for slot, value in self.rules.table(relation).get(skill, ()) if slot == port.slot]

        detail = detail or SlotDetail("inputs", port.slot, 0)
        return SlotInfo(
            json=detail.json or (port.kind.type if port.kind.type in ("integer", "number", "boolean") else "string"),
            description=detail.description or "",
            default=next(iter(stated("input_default")), None),
            fixed=next(iter(stated("input_value")), None),
            choices=tuple(stated("input_choice")),
            is_list=detail.list,
            is_inferred=not detail.is_typed,
            is_credential=(port.slot,) in self.rules.table("credential").get(skill, ()),
        )

    def _read(self, skill: str) -> Operator:
        contract = self.skills[skill].contract
        inputs, outputs = self.ports("step_input", skill), self.ports("step_output", skill)
        requires, adds, removes = (self._atoms(name, skill) for name in ("precondition", "adds", "removes"))
        # Rows have no order, and a contract's has a meaning.
        written = [entry.text.lower() for entry in contract.params or ()] if contract else []
        slots = [slot.name for slot in contract.inputs or ()] if contract else []
        inputs.sort(key=lambda port: slots.index(port.slot) if port.slot in slots else len(slots))
        declared = [str(name).lower() for (name,) in self.rules.table("parameter").get(skill, ())]
        used = [name for atom in (*requires, *adds, *removes) for name in atom.parameters]
        defaults = self.rules.about("default_value", skill) if declared else []
        required, details = self.required_ports(skill), self._details(skill, "inputs")
        # Rules may infer several types for one slot, and the first stands for it.
        inputs = [ports[0] for ports in grouped((port.slot, port) for port in inputs).values()]
        return Operator(
            id=skill,
            inputs=tuple(port for port in inputs if port in required),
            optional=tuple(port for port in inputs if port not in required),
            details={port.slot: self._info(skill, port, details.get(port.slot)) for port in inputs},
            outputs=tuple(outputs),
            parameters=tuple(dict.fromkeys([*written, *declared, *used])),
            defaults={str(name).lower(): str(value) for name, value in defaults},
            requires=requires,
            adds=adds,
            removes=removes,
            prerequisites=self.prerequisites(skill),
            actions=tuple(step.words for step in contract.operation or ()) if contract else (),
            typed=bool(
                inputs
                or self.rules.table("made_file").get(skill)
                or requires
                or adds
                or (contract and contract.inputs is not None)
            ),
        )
