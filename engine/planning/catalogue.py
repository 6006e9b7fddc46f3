"""The library as planning operators, with indexes that go from a type to skills and so stay linear in size."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ..repository import ANY_FORMAT, Skill, SlotDetail
from .rulebook import Rulebook
from .terms import Atom, Kind, grouped, guess_name, key_of, name_words, parse_atom, placeholders

# No rule can make a step free, or the search could repeat it for ever.
MIN_PRICE = 0.01


@dataclass(eq=False, slots=True)
class Port:
    """An input or an output. `is_inferred` where the contract gives it no type, as for the fields of a tool."""

    slot: str
    kind: Kind
    is_list: bool
    is_inferred: bool
    # The rest is for inputs only.
    is_required: bool = False
    is_credential: bool = False
    is_identifier: bool = False
    # Its type, such as `text`, says nothing of what a value means.
    is_plain: bool = False
    # It takes what to search for.
    is_query: bool = False
    # The sorts of literal that it takes from a request's words.
    sorts: Sequence[str] = ()
    json: str = "string"
    description: str = ""
    default: str | None = None
    fixed: str | None = None
    choices: Sequence[str] = ()

    @property
    def takes_the_request(self) -> bool:
        """Whether the request's own text can stand in it. That is no enum's value, and no tool's `path`."""
        return not (self.choices or self.is_credential) and (not self.is_inferred or self.is_query)


@dataclass(frozen=True, slots=True)
class Operator:
    """What a skill takes and does. `inputs` are the required `ports`. `typed` is false where nothing says either."""

    id: str
    effect: str
    ports: Sequence[Port]
    inputs: Sequence[Port]
    outputs: Sequence[Port]
    parameters: Sequence[str]
    defaults: Mapping[str, str]
    requires: Sequence[Atom]
    adds: Sequence[Atom]
    removes: Sequence[Atom]
    prerequisites: Sequence[str]
    actions: Sequence[tuple[str, ...]]
    typed: bool

    @property
    def is_simple(self) -> bool:
        """Whether it turns one value into another, and needs and changes nothing else."""
        is_free = not (self.prerequisites or self.requires or self.adds or self.removes)
        return is_free and len(self.inputs) == len(self.outputs) == 1


class Catalogue:
    """`resolve` gives the ids that a skill's name or path may mean."""

    def __init__(self, skills: Mapping[str, Skill], rules: Rulebook, resolve: Callable[[str], Sequence[str]]) -> None:
        self.skills, self.rules, self._resolve = skills, rules, resolve
        self.operator, self.feeds = cache(self._read_operator), cache(self._inputs_fed_by)
        inputs, optional = list(self._slots("step_input")), set(rules.all("optional_input"))
        self.products = grouped(dict.fromkeys((skill, kind) for skill, _, kind in self._slots("step_output")))
        self.producers = grouped((kind, skill) for skill, kinds in self.products.items() for kind in kinds)
        self.consumers = grouped(
            dict.fromkeys((kind, id_) for id_, slot, kind in inputs if (id_, slot) not in optional)
        )
        self.dependents = grouped((other, skill) for skill in skills for other in self.related("prerequisite", skill))
        # How many kinds of input and prerequisites each skill waits for.
        self.need_counts = Counter(
            each for some in (*self.consumers.values(), *self.dependents.values()) for each in some
        )
        self.sources = [each for each in {**self.products, **self.dependents} if not self.need_counts[each]]
        self.formats = grouped((kind.type, kind) for kind in self.producers)
        self._taken = grouped((kind.type, kind) for kind in {kind for _, _, kind in inputs})
        self._served_by = grouped((other, type_) for type_, other in rules.all("serves_as"))
        self.files = [kind for kind in {**self.producers, **self.consumers} if kind.is_path]
        self.adders = grouped((atom.predicate, (id_, atom)) for id_ in skills for atom in self._atoms("adds", id_))
        names = ("precondition", "adds", "removes")
        state = {atom for name in names for skill in rules[name] for atom in self._atoms(name, str(skill))}
        self.predicates = {atom.predicate for atom in state}
        self.constants = sorted({arg for atom in state for arg in atom.args if not placeholders(arg)})

    def named(self, written: str) -> Sequence[str]:
        """The skills that have this id, name or path, or that make this call."""
        found = self._resolve(written) or self.rules.texts("operation_of", written)
        return found or (() if " " in written else self._by_own_name.get(key_of(written), ()))

    def why_not_one(self, written: str) -> str:
        if found := self.named(written):
            return f"`{written}` may mean {' or '.join(found)}"
        hint = guess_name(written, [*map(str, self.rules["operation_of"]), *self.skills])
        return f"there is no skill `{written}`" + (f"; {hint}" if hint else "")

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

    def related(self, relation: str, skill: str) -> list[str]:
        """The other skills of the library that a relation pairs this one with."""
        return [each for each in self.rules.texts(relation, skill) if each in self.skills and each != skill]

    def with_prerequisites(self, skills: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(skills))
        seen = set(found)
        for skill in found:
            new = [each for each in self.related("prerequisite", skill) if each not in seen]
            seen.update(new)
            found += new
        return found

    @cached_property
    def adapters(self) -> set[str]:
        """The adapters that fit between any two steps."""
        return {each for each in self.skills if each in self.rules["converts"] and self.operator(each).is_simple}

    @cached_property
    def _by_own_name(self) -> dict[str, list[str]]:
        """The skills by their names in any style, less their source's: `getPetById` is vet-get-pet-by-id."""
        names = []
        for skill in self.skills.values():
            source = next((each.value for each in skill.fields if each.key == "metadata.source"), "")
            names.append((key_of(skill.name.removeprefix(f"{source}-")), skill.id))
        return grouped(names)

    def _inputs_fed_by(self, have: Kind) -> list[Kind]:
        types = {have.type, *self.rules.texts("serves_as", have.type)}
        return sorted(want for type_ in types for want in self._taken.get(type_, ()) if self.fits(have, want))

    def _slots(self, relation: str) -> Iterator[tuple[str, str, Kind]]:
        rows = self.rules[relation]
        return ((skill, slot, Kind(*kind)) for skill in self.skills for slot, *kind in rows.get(skill, ()))

    def _atoms(self, relation: str, skill: str) -> list[Atom]:
        return list(map(parse_atom, self.rules.texts(relation, skill)))

    def _read_operator(self, skill: str) -> Operator:
        rules, contract = self.rules, self.skills[skill].contract
        details = {(each.side, each.slot): each for each in (contract.details if contract else ())}
        effect = next(iter(rules.texts("effect", skill)), "unknown")
        kinds = grouped((str(slot), Kind(*map(str, kind))) for slot, *kind in rules.rows("step_input", skill))
        # Rows have no order, and a contract's has a meaning.
        slots = [slot.name for slot in contract.inputs or ()] if contract else []
        written = [entry.text.lower() for entry in contract.params or ()] if contract else []
        ports = [
            # Rules may infer several types for one slot, and the first stands for it.
            self._input(skill, kinds[slot][0], details.get(("inputs", slot)) or SlotDetail("inputs", slot, 0))
            for slot in dict.fromkeys([*slots, *kinds])
            if slot in kinds
        ]
        outputs = []
        for slot, *kind in (map(str, row) for row in rules.rows("step_output", skill)):
            detail, is_inferred = details.get(("outputs", slot)), slot in rules.texts("inferred_output", skill)
            # An output that a tool's name only implies may have several values, unless the tool makes the thing.
            is_list = detail.list if detail else is_inferred and effect != "writing"
            outputs.append(Port(slot, Kind(*kind), is_list, is_inferred))
        requires, adds, removes = (self._atoms(name, skill) for name in ("precondition", "adds", "removes"))
        used = [name for atom in (*requires, *adds, *removes) for name in atom.parameters]
        declares_inputs = contract is not None and contract.inputs is not None
        return Operator(
            id=skill,
            effect=effect,
            ports=ports,
            inputs=[port for port in ports if port.is_required],
            outputs=outputs,
            parameters=list(dict.fromkeys([*written, *map(str.lower, rules.texts("parameter", skill)), *used])),
            defaults={str(name).lower(): str(value) for name, value in rules.rows("default_value", skill)},
            requires=requires,
            adds=adds,
            removes=removes,
            prerequisites=self.related("prerequisite", skill),
            actions=[step.words for step in contract.operation or ()] if contract else [],
            typed=bool(ports or requires or adds or declares_inputs or skill in rules["made_file"]),
        )

    def _input(self, skill: str, kind: Kind, detail: SlotDetail) -> Port:
        def stated(relation: str) -> list[str]:
            return [str(value) for slot, value in rules.rows(relation, skill) if slot == detail.slot]

        rules, is_plain = self.rules, kind.type in self.rules["literal_type"]
        return Port(
            detail.slot,
            kind,
            is_list=detail.list,
            is_inferred=not detail.is_typed,
            is_required=detail.slot not in rules.texts("optional_input", skill),
            is_credential=detail.slot in rules.texts("credential", skill),
            is_identifier=kind.type in rules["identifier_type"],
            is_plain=is_plain,
            is_query=is_plain and all(word in rules["query_word"] for word in name_words(detail.slot)),
            sorts=rules.texts("takes_literal", kind.type),
            json=detail.json or (kind.type if kind.type in ("integer", "number", "boolean") else "string"),
            description=detail.description or "",
            default=next(iter(stated("input_default")), None),
            fixed=next(iter(stated("input_value")), None),
            choices=stated("input_choice"),
        )
