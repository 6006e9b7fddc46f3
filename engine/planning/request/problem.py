"""A request as facts for the rules, and then as a planning problem: what is at hand, and what may be assumed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from skilllog.dsl import BadInput, Row

from ..catalogue import Port
from ..model import Request, Role
from ..partial_plan import Node, Origin, PartialPlan, Value
from ..terms import Atom, Bindings, Kind, guess_kind, guess_name, hinted, key_of, parse_atom, parse_kind, split_call
from . import files
from .filling import SlotFiller
from .parsing import Clause, extension_of, is_url, named_in, owned_nouns
from .vocabulary import Vocabulary

MAX_CHARACTERS = 100_000
REQUEST_RELATIONS = ("at_hand", "assumption_price", "discount")

_ANY_TYPE = "*"
_BINDING = re.compile(r"([\w .:-]+)=(.*)", re.DOTALL)


class PlanningProblem:
    """What a request says, with `facts` for the rules. With their conclusions, it is all that the search knows."""

    def __init__(self, vocabulary: Vocabulary, request: Request) -> None:
        self.vocabulary, self.catalogue, self.request = vocabulary, vocabulary.catalogue, request
        self.rules = self.catalogue.rules
        self.facts: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.notes: list[str] = []
        # The clauses that ask for something and get no step.
        self.unanswered: list[str] = []
        self.values: list[Value] = []
        self.state: list[Atom] = []
        self.goal_state: list[Atom] = []
        self.goal_kinds: list[Kind] = []
        # How the caller wrote each thing that state speaks of.
        self.spelling: dict[str, str] = {}
        # Each `name=value`, by the name's key.
        self.given: dict[str, list[str]] = {}
        self.filler = SlotFiller(vocabulary, self.given, self.values)
        # The name of a skill is not data for it.
        in_words = [each for each in request.steps if not self.catalogue.named(each)]
        self.text = "\n".join([request.task, *in_words]).strip()
        self._read_words()
        for item in request.have:
            self._read_have(item)
        for item in request.goal:
            self._read_goal(item)
        self._found = self._find_files()
        # Each file and URL with a word for it, which stands for it when skills are matched.
        self.file_types: dict[str, str] = {
            name: min(self.rules.texts("extension_type", extension), default=name)
            for name, extension in self.facts["request_file"]
        } | {url: "url" for (url,) in self.facts["request_url"]}

    def conclude(self, relations: Mapping[str, Iterable[Row]]) -> None:
        """Takes what the rules make of the facts."""
        self.rules = self.rules.with_rows(relations)
        self.values += self._at_hand()
        # In the words, what looks like a file may be none, as "Node.js" is.
        self.notes += self.untyped_files(self.request.have)
        self.notes += self._typo_notes()

    def start(self) -> PartialPlan:
        return PartialPlan([*self.values], dict.fromkeys(self.state))

    def node(self, skill: str, bindings: Bindings, wires: Mapping[Port, Value], role: Role, clause: Clause) -> Node:
        """A step, with the values that it gives."""
        is_adapter = skill in self.rules["converts"]
        role = "adapter" if is_adapter and role == "support" else role
        node = Node(self.catalogue.operator(skill), bindings, wires, role, clause)
        original = next(iter(wires.values())).root if is_adapter and len(wires) == 1 else None
        for slot, kind, is_list, is_inferred in node.operator.outputs:
            node.outputs.append(Value(slot, kind, self.fills(kind), "step", node, original, is_list, is_inferred))
        return node

    def fills(self, *kinds: Kind) -> frozenset[Kind]:
        """The kinds of input, and of goal, for which one of these will do."""
        goals = (goal for kind in kinds for goal in self.goal_kinds if self.catalogue.fits(kind, goal))
        return frozenset(goals).union(*map(self.catalogue.feeds, kinds))

    def assumption_price(self, type_: str, ground: str) -> float | None:
        rows = [*self.rules.rows("assumption_price", type_), *self.rules.rows("assumption_price", _ANY_TYPE)]
        return next((price for each, price in rows if each == ground), None)

    def untyped_files(self, names: Iterable[str]) -> Iterator[str]:
        """A message for each of these that is a file of no known type."""
        for name in names:
            if name in self.file_types and name not in self.rules["at_hand"]:
                yield f"no type is known for `{name}`, so it is not at hand; extend `extension_type`, or give its type"

    def untaken(self, partial: PartialPlan) -> Iterator[tuple[str, bool]]:
        """A message for each file, URL and `name=value` that no step takes, and whether it seems to be misspelt."""
        nodes = partial.nodes
        for value in self.values if all(node.operator.typed for node in nodes) else ():
            is_wanted = value.origin == "given" and not value.fills.isdisjoint(self.goal_kinds)
            if value.name in self.file_types and value not in partial.used and not is_wanted:
                yield f"no step takes `{value.name}`", False
        taken = {key_of(value.name.partition("=")[0]) for value in partial.used}
        taken |= {key_of(name) for node in nodes for name in (*node.bindings, *(port.slot for port in node.wires))}
        slots = [port.slot for node in nodes for port in node.operator.ports]
        for key, items in self.given.items():
            if key not in taken and key not in map(key_of, self.catalogue.predicates):
                hint = guess_name(items[0].partition("=")[0].rpartition(".")[2], slots)
                yield from ((hinted(f"no step takes `{item}`", hint), bool(hint)) for item in items)

    @cached_property
    def open_kinds(self) -> list[Kind]:
        """The kinds of input that any step may assume, or that the request's literals may fill."""
        implied = {type_ for type_, ground, _ in self.rules.all("assumption_price") if ground == "implied"}
        assumed = [kind for kind in self.catalogue.consumers if implied & {kind.type, _ANY_TYPE}] if implied else []
        return [*assumed, *self.filler.fillable(self.text)]

    def _is_known_type(self, item: str) -> bool:
        type_ = item.lower().partition("/")[0].strip()
        return type_ in self.catalogue.formats or type_ in self.rules["taken_type"]

    def _read_words(self) -> None:
        if len(self.text) > MAX_CHARACTERS:
            raise BadInput(f"the request is over {MAX_CHARACTERS:,} characters; name a file in place of its text")
        if self.request.task or self.request.steps:
            named = named_in(self.text)
            self.facts["request_text"].append((self.text,))
            self.facts["request_url"] += [(url,) for url in named.urls]
            self.facts["request_file"] += named.files.items()
            self.facts["request_noun"] += [(noun,) for noun in owned_nouns(self.request.task or self.text)]
            self.facts["request_noun"] += [("url",)] if named.addresses else []

    def _read_have(self, item: str) -> None:
        typed = self.facts["request_type"]
        if is_url(item):
            self.facts["request_url"].append((item,))
        elif binding := _BINDING.fullmatch(item):
            if not binding[2].strip():
                raise BadInput(f"`{item}` gives no value")
            self.state.append(self._as_written(binding[1], [binding[2]]))
            self.given.setdefault(key_of(binding[1]), []).append(item)
            typed += [(item, *kind) for kind in self._kinds_called(binding[1])]
        elif (extension := extension_of(item)) and not self._is_known_type(item):
            self.facts["request_file"].append((item, extension))
            if kind := files.best_fit(item, self.catalogue.files):
                typed.append((item, *kind))
        elif "(" in item or ")" in item:
            self.state.append(self._atom(item))
        else:
            # A bare word may be a type or a state. Having one that no skill needs does no harm.
            for kind in self._kinds_called(item) or [parse_kind(item)]:
                repeats = sum(row[1:] == kind for row in typed)
                typed.append((f"{item} #{repeats + 1}" if repeats else item, *kind))
            self.state.append(parse_atom(item))

    def _read_goal(self, item: str) -> None:
        is_state = parse_atom(item).predicate in self.catalogue.predicates and not self._is_known_type(item)
        if is_state or "(" in item or ")" in item:
            self.goal_state.append(self._atom(item))
            return
        made = [kind for kind in self.catalogue.files if kind in self.catalogue.producers]
        if made and (extension_of(item) or "/" in item) and not self._is_known_type(item):
            kind = files.best_fit(item, made) or files.kind_of_path(item)
        else:
            kind, *others = self._kinds_called(item) or [parse_kind(item)]
            if others and not self._is_known_type(item):
                raise BadInput(f"the goal `{item}` may mean {' or '.join(f'`{each}`' for each in (kind, *others))}")
        self.goal_kinds.append(kind)

    def _kinds_called(self, name: str) -> list[Kind]:
        """The type of this name, and those that have it after their source's: `petId` names `vet.pet_id`."""
        types = (each for each in self.rules["taken_type"] if "." in each)
        imported = [Kind(type_) for type_ in types if key_of(type_.partition(".")[2]) == key_of(name)]
        return [parse_kind(name), *imported] if self._is_known_type(name) else imported

    def _find_files(self) -> set[str]:
        """Puts at hand the files that the words speak of or that the project has, and gives their names."""
        kinds, project = self.catalogue.files, self.request.project
        named = [(name, files.best_fit(name, kinds)) for name, _ in self.facts["request_file"]]
        found = [*named, *files.spoken_of(self.text, kinds), *(files.in_project(project, kinds) if project else ())]
        known = {row[1:] for row in self.facts["request_type"]}
        new = {kind: name for name, kind in reversed(found) if kind and kind not in known}
        self.facts["request_type"] += [(name, *kind) for kind, name in new.items()]
        return set(new.values())

    def _atom(self, item: str) -> Atom:
        predicate, args = split_call(item)
        if not all(args) or re.search(r"[(){}]", "".join([predicate, *args])):
            raise BadInput(f"`{item}` is not one state; write each by itself, as in `on(cup, table)`")
        return self._as_written(predicate, args)

    def _as_written(self, predicate: str, args: Sequence[str]) -> Atom:
        predicate, *args = (" ".join(each.split()) for each in (predicate, *args))
        for arg in args:
            self.spelling.setdefault(arg.lower(), arg)
        return Atom(predicate.lower(), tuple(arg.lower() for arg in args))

    def _at_hand(self) -> Iterator[Value]:
        typed = [name for name, *_ in self.facts["request_type"]]
        origins: dict[str, Origin] = dict.fromkeys(self.file_types, "named")
        origins |= dict.fromkeys([*self.request.have, *typed], "given")
        origins |= dict.fromkeys(self._found, "found")
        literals = {item: item.partition("=")[2].strip() for items in self.given.values() for item in items}
        for name in dict.fromkeys([*typed, *self.file_types, *self.rules["at_hand"]]):
            if kinds := [Kind(*row) for row in self.rules.rows("at_hand", name)]:
                origin = origins.get(name, "ambient")
                yield Value(name, kinds[0], self.fills(*kinds), origin, others=kinds[1:], literal=literals.get(name))

    def _typo_notes(self) -> Iterator[str]:
        """Notes for each `have` item that no contract speaks of, but that is nearly something that one does."""
        for item in self.request.have:
            name, predicates = parse_atom(item).predicate, self.catalogue.predicates
            if item in self.file_types or "=" in item or name in predicates or self._is_known_type(item):
                continue
            hint = guess_name(name, predicates)
            if "(" not in item and not any(value.name == item and value.fills for value in self.values):
                hint = guess_kind(parse_kind(item), self.catalogue.consumers) or hint
            if hint:
                yield f"no skill needs `{item}`; {hint}"
