"""The library as planning operators, with indexes that go from a type to skills and so stay linear in size."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..workspace import Workspace
from .rulebook import Rulebook
from .terms import Atom, Kind, grouped, parse_atom, placeholders

# What the operators and the indexes are made from.
STRUCTURE = frozenset(
    {"requires_slot", "produces_slot", "parameter", "default_value", "precondition", "adds", "removes"}
    | {"prerequisite", "feeds"}
)
# No rule can make a step free, or the search could repeat it for ever.
LEAST_PRICE = 0.01


class Port(NamedTuple):
    slot: str
    kind: Kind


@dataclass(frozen=True, slots=True)
class Operator:
    """What a skill takes and does. `typed` is false where its contract does not say what it takes."""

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


class Catalogue:
    def __init__(self, workspace: Workspace, rules: Rulebook | None = None) -> None:
        self.workspace, self.skills = workspace, workspace.graph.skills
        self.rules = rules or Rulebook(workspace)
        self._operators: dict[str, Operator] = {}

    def refreshed(self) -> "Catalogue":
        """An up-to-date catalogue: this one, unless the log has changed what it was made from."""
        return Catalogue(self.workspace, self.rules) if self.rules.refresh() & STRUCTURE else self

    def operator(self, skill: str) -> Operator:
        if skill not in self._operators:
            self._operators[skill] = self._read(skill)
        return self._operators[skill]

    def price(self, skill: str) -> float:
        return max([LEAST_PRICE, *(float(row[0]) for row in self.rules.about("step_price", skill))])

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
        return self._by_kind("produces_slot")

    @cached_property
    def consumers(self) -> Mapping[Kind, list[str]]:
        return self._by_kind("requires_slot")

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

    def _by_kind(self, relation: str) -> dict[Kind, list[str]]:
        kinds = ((id_, dict.fromkeys(port.kind for port in self.ports(relation, id_))) for id_ in self.skills)
        return grouped((kind, skill) for skill, own in kinds for kind in own)

    def _atoms(self, relation: str, skill: str) -> tuple[Atom, ...]:
        return tuple(parse_atom(str(text)) for (text,) in self.rules.table(relation).get(skill, ()))

    def _read(self, skill: str) -> Operator:
        contract = self.skills[skill].contract
        inputs, outputs = self.ports("requires_slot", skill), self.ports("produces_slot", skill)
        requires, adds, removes = (self._atoms(name, skill) for name in ("precondition", "adds", "removes"))
        # Rows have no order, and a contract's has a meaning.
        written = [entry.text.lower() for entry in contract.params or ()] if contract else []
        slots = [slot.name for slot in contract.inputs or ()] if contract else []
        inputs.sort(key=lambda port: slots.index(port.slot) if port.slot in slots else len(slots))
        declared = [str(name).lower() for (name,) in self.rules.table("parameter").get(skill, ())]
        used = [name for atom in (*requires, *adds, *removes) for name in atom.parameters]
        defaults = self.rules.about("default_value", skill) if declared else []
        return Operator(
            id=skill,
            inputs=tuple(inputs),
            outputs=tuple(outputs),
            parameters=tuple(dict.fromkeys([*written, *declared, *used])),
            defaults={str(name).lower(): str(value) for name, value in defaults},
            requires=requires,
            adds=adds,
            removes=removes,
            prerequisites=self.prerequisites(skill),
            actions=tuple(step.words for step in contract.operation or ()) if contract else (),
            typed=bool(inputs or requires or adds or (contract and contract.inputs is not None)),
        )
