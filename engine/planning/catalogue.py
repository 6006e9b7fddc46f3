"""What the rules conclude about the library, as plain tables and as planning operators.

Planning reads these, and asks the rules nothing more. Each index goes from a type to skills, and so is linear in size.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from skilllog.dsl import BadInput, Row, Value

from ..repository import ANY_FORMAT, Contract, Skill, SlotDetail
from .terms import (
    Atom,
    Bindings,
    Kind,
    grouped,
    guess_name,
    hinted,
    key_of,
    name_words,
    parse_atom,
    placeholders,
    reached,
)

# No rule can make a step free, or the search could repeat it for ever.
MIN_PRICE = 0.01

# The relations that no request changes, by what they are about.
_RELATIONS = {
    "slots": "step_input step_output optional_input inferred_output input_default input_value input_choice credential",
    "state": "parameter default_value precondition adds removes",
    "types": "serves_as taken_type identifier_type literal_type takes_literal extension_type wiring_preference",
    "order": "prerequisite wanted_before conflicts_with stands_in_for made_file guessed_step caveat",
    "prices": "step_price helper_factor converts",
    "checks": "real_validator declarative_check check_sentence checks_type needs_check failure_mode",
    "safety": "effect unusable not_a_helper goal_may_ask_for audited exacting acts_on_its_input",
    "tools": "tool operation_of source_name resource name_filter word_weight",
    "verbs": "effect_verb verb_family setting_verb question_word",
    "values": "slot_cue content_word query_word number_word naming_word original_word own_word grammar_word",
    "words": "related_word idle_word generic_word filler_word joining_word scope_word container_word exception_word",
}
LIBRARY_RELATIONS = [name for names in _RELATIONS.values() for name in names.split()]
_STATE = ("precondition", "adds", "removes")

# Rows in order, by their first column and without it. The rules declare each column's type, so a reader may rely on it.
Table = Mapping[Any, list[tuple[Any, ...]]]


@dataclass(frozen=True)
class Rulebook:
    params: Mapping[str, Value]
    tables: Mapping[str, Table]

    def with_rows(self, relations: Mapping[str, Iterable[Row]]) -> "Rulebook":
        tables = {name: grouped((row[0], row[1:]) for row in sorted(rows)) for name, rows in relations.items()}
        return Rulebook(self.params, {**self.tables, **tables})

    def __getitem__(self, relation: str) -> Table:
        return self.tables[relation]

    def all(self, relation: str) -> Iterator[tuple[Any, ...]]:
        return ((key, *row) for key, rows in self[relation].items() for row in rows)

    def rows(self, relation: str, key: Value) -> list[tuple[Any, ...]]:
        return self[relation].get(key, [])

    def texts(self, relation: str, *start: Value) -> list[str]:
        """The next column of each row that starts with these values."""
        return [row[len(start) - 1] for row in self.rows(relation, start[0]) if row[: len(start) - 1] == start[1:]]

    def amount(self, relation: str, key: Value, default: float) -> float:
        """The same for a column of numbers, of which the highest counts."""
        return float(max(self.texts(relation, key), default=default))

    def number(self, param: str) -> float:
        value = self.params[param]
        if isinstance(value, str) or value < 0:
            raise BadInput(f"the param {param} must be a number, 0 or more")
        return value


class Port:
    """An input of a skill."""

    def __init__(self, rules: Rulebook, skill: str, kind: Kind, detail: SlotDetail) -> None:
        self.slot, self.kind, self.is_list = detail.slot, kind, detail.list
        self.json = detail.json or (kind.type if kind.type in ("integer", "number", "boolean") else "string")
        self.description = detail.description or ""
        self.choices = rules.texts("input_choice", skill, self.slot)
        self.default = min(rules.texts("input_default", skill, self.slot), default=None)
        self.fixed = min(rules.texts("input_value", skill, self.slot), default=None)
        self.is_required = self.slot not in rules.texts("optional_input", skill)
        self.is_credential = self.slot in rules.texts("credential", skill)
        self.is_identifier = kind.type in rules["identifier_type"]
        # The contract gives it no type, as for the fields of a tool.
        self.is_inferred = not detail.is_typed
        # Its type, such as `text`, says nothing of what a value means.
        self.is_plain = kind.type in rules["literal_type"]
        # It takes what to search for.
        self.is_query = self.is_plain and all(word in rules["query_word"] for word in name_words(self.slot))
        # The sorts of literal that it takes from a request's words.
        self.sorts = rules.texts("takes_literal", kind.type)
        # The request's own text is no enum's value, and no tool's `path`.
        self.takes_the_request = not (self.choices or self.is_credential) and (detail.is_typed or self.is_query)


class Output(NamedTuple):
    """`is_inferred` where it is a field of a tool's answer, or is only implied by the tool's name."""

    slot: str
    kind: Kind
    is_list: bool
    is_inferred: bool


class Operator:
    """What a skill takes and does. `inputs` are the required `ports`. `typed` is false where nothing says either."""

    def __init__(self, catalogue: "Catalogue", id_: str) -> None:
        rules, contract = catalogue.rules, catalogue.skills[id_].contract or Contract("", {})
        details = {(each.side, each.slot): each for each in contract.details}
        self.id, self.effect = id_, min(rules.texts("effect", id_), default="unknown")
        self.prerequisites = catalogue.related("prerequisite", id_)
        self.actions = [step.words for step in contract.operation or ()]

        # Rules may infer several types for one slot, and the first stands for it.
        kinds = grouped((slot, Kind(*kind)) for slot, *kind in rules.rows("step_input", id_))
        # Rows have no order, and a contract's has a meaning.
        slots = dict.fromkeys([*(slot.name for slot in contract.inputs or () if slot.name in kinds), *kinds])
        self.ports = [
            Port(rules, id_, kinds[slot][0], details.get(("inputs", slot), SlotDetail("inputs", slot, 0)))
            for slot in slots
        ]
        self.inputs = [port for port in self.ports if port.is_required]

        self.outputs: list[Output] = []
        for slot, *kind in rules.rows("step_output", id_):
            detail, is_inferred = details.get(("outputs", slot)), slot in rules.texts("inferred_output", id_)
            # An output that a tool's name only implies may have several values, unless the tool makes the thing.
            is_list = detail.list if detail else is_inferred and self.effect != "writing"
            self.outputs.append(Output(slot, Kind(*kind), is_list, is_inferred))

        self.requires, self.adds, self.removes = (catalogue.atoms(name, id_) for name in _STATE)
        state = [*self.requires, *self.adds, *self.removes]
        declared = map(str.lower, [*(entry.text for entry in contract.params or ()), *rules.texts("parameter", id_)])
        self.parameters = list(dict.fromkeys([*declared, *(name for atom in state for name in atom.parameters)]))
        self.defaults: dict[str, str] = {name.lower(): value for name, value in rules.rows("default_value", id_)}
        self.typed = bool(
            kinds or self.requires or self.adds or contract.inputs is not None or id_ in rules["made_file"]
        )
        # It turns one value into another, and needs and changes nothing else.
        self.is_simple = len(self.inputs) == len(self.outputs) == 1 and not (self.prerequisites or state)

    def state(self, bindings: Bindings) -> list[list[Atom]]:
        """What a call with these bindings requires, adds and removes."""
        return [[atom.bound(bindings) for atom in atoms] for atoms in (self.requires, self.adds, self.removes)]


class Catalogue:
    """`resolve` gives the ids that a skill's name or path may mean."""

    def __init__(self, skills: Mapping[str, Skill], rules: Rulebook, resolve: Callable[[str], Sequence[str]]) -> None:
        self.skills, self.rules, self._resolve = skills, rules, resolve
        self.operator = cache(lambda skill: Operator(self, skill))
        self.feeds = cache(self._inputs_fed_by)

        inputs, optional = list(self._slots("step_input")), set(rules.all("optional_input"))
        required = ((kind, skill) for skill, slot, kind in inputs if (skill, slot) not in optional)
        self.consumers = grouped(dict.fromkeys(required))
        self.products = grouped(dict.fromkeys((skill, kind) for skill, _, kind in self._slots("step_output")))
        self.producers = grouped((kind, skill) for skill, kinds in self.products.items() for kind in kinds)
        self.files = [kind for kind in {**self.producers, **self.consumers} if kind.is_path]
        # By type, the kinds that are given and those that are taken.
        self.formats = grouped((kind.type, kind) for kind in self.producers)
        self._taken = grouped((kind.type, kind) for kind in {kind for _, _, kind in inputs})
        self._served_by = grouped((other, type_) for type_, other in rules.all("serves_as"))

        self.dependents = grouped((other, skill) for skill in skills for other in self.related("prerequisite", skill))
        # How many kinds of input and prerequisites each skill waits for.
        waiting = [*self.consumers.values(), *self.dependents.values()]
        self.need_counts = Counter(skill for some in waiting for skill in some)
        self.sources = [each for each in {**self.products, **self.dependents} if each not in self.need_counts]

        self.adders = grouped((atom.predicate, (id_, atom)) for id_ in skills for atom in self.atoms("adds", id_))
        state = {atom for name in _STATE for skill in rules[name] for atom in self.atoms(name, skill)}
        self.predicates = {atom.predicate for atom in state}
        self.constants = sorted({arg for atom in state for arg in atom.args if not placeholders(arg)})

    def named(self, written: str) -> Sequence[str]:
        """The skills that have this id, name or path, or that make this call."""
        found = self._resolve(written) or self.rules.texts("operation_of", written)
        return found or (() if " " in written else self._by_own_name.get(key_of(written), ()))

    def why_not_one(self, written: str) -> str:
        if found := self.named(written):
            return f"`{written}` may mean {' or '.join(found)}"
        return hinted(
            f"there is no skill `{written}`", guess_name(written, [*self.rules["operation_of"], *self.skills])
        )

    def fits(self, have: Kind, want: Kind) -> bool:
        """Whether a value of one kind will do for an input, or a goal, of another."""
        is_of_type = have.type == want.type or have.type in self._served_by.get(want.type, ())
        return is_of_type and (have.format == want.format or ANY_FORMAT in (have.format, want.format))

    def fed_by(self, want: Kind) -> list[Kind]:
        """The kinds that skills give, and that will do for this one."""
        types = {want.type, *self._served_by.get(want.type, ())}
        return sorted(have for type_ in types for have in self.formats.get(type_, ()) if self.fits(have, want))

    def givers(self, want: Kind) -> list[str]:
        return list(dict.fromkeys(skill for kind in self.fed_by(want) for skill in self.producers[kind]))

    def price(self, skill: str) -> float:
        return max(MIN_PRICE, self.rules.amount("step_price", skill, 0))

    def atoms(self, relation: str, skill: str) -> list[Atom]:
        return [parse_atom(state) for (state,) in self.rules.rows(relation, skill)]

    def related(self, relation: str, skill: str) -> list[str]:
        """The other skills of the library that a relation pairs this one with."""
        return [each for (each,) in self.rules.rows(relation, skill) if each in self.skills and each != skill]

    def rivals(self, skills: Iterable[str]) -> dict[str, str]:
        """Each skill that conflicts with one of these, and with which."""
        return {rival: skill for skill in skills for rival in self.related("conflicts_with", skill)}

    def with_prerequisites(self, *skills: str) -> list[str]:
        return reached(skills, lambda skill: self.related("prerequisite", skill))

    @cached_property
    def adapters(self) -> set[str]:
        """The adapters that fit between any two steps."""
        return {each for each in self.rules["converts"] if each in self.skills and self.operator(each).is_simple}

    @cached_property
    def _by_own_name(self) -> dict[str, list[str]]:
        """The skills by their names in any style, less their source's: `getPetById` is vet-get-pet-by-id."""
        skills = self.skills.values()
        return grouped((key_of(each.name.removeprefix(f"{each.metadata('source')}-")), each.id) for each in skills)

    def _inputs_fed_by(self, have: Kind) -> list[Kind]:
        types = {have.type, *self.rules.texts("serves_as", have.type)}
        return sorted(want for type_ in types for want in self._taken.get(type_, ()) if self.fits(have, want))

    def _slots(self, relation: str) -> Iterator[tuple[str, str, Kind]]:
        rows = self.rules[relation]
        return ((skill, slot, Kind(*kind)) for skill in self.skills for slot, *kind in rows.get(skill, ()))
