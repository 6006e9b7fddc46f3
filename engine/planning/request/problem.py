"""A request as a planning problem: what is at hand, what holds, what is wanted, and what may be assumed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from skilllog.dsl import BadInput, Pattern, Row

from ..catalogue import Catalogue
from ..model import Request
from ..partial_plan import PartialPlan, Value
from ..rulebook import AssumedFacts
from ..terms import Atom, Kind, grouped, guess_kind, guess_name, parse_atom, parse_kind, split_call
from . import files
from .filling import SlotFiller, key_of
from .parsing import extension_of, is_url, named_in, owned_nouns
from .vocabulary import Vocabulary

ANY_TYPE = "*"
MAX_CHARACTERS = 100_000

_BINDING = re.compile(r"([\w .-]+)=(.*)", re.DOTALL)


def no_type_for(file: str) -> str:
    return f"no type is known for `{file}`, so it is not at hand; extend `extension_type`, or give its type"


class PlanningProblem:
    def __init__(self, catalogue: Catalogue, vocabulary: Vocabulary, request: Request) -> None:
        self.catalogue, self.vocabulary, self.request = catalogue, vocabulary, request
        self.state: list[Atom] = []
        self.goal_state: list[Atom] = []
        self.goal_kinds: list[Kind] = []
        # How the caller wrote each thing that state speaks of.
        self.spelling: dict[str, str] = {}
        self.discounts: dict[str, float] = {}
        self.notes: list[str] = []
        # The clauses that ask for something and get no step.
        self.unanswered: list[str] = []
        self._facts: dict[str, list[Row]] = defaultdict(list)
        self._feeds: dict[Kind, list[Kind]] = defaultdict(list)
        # Each `name=value`, by the name's key.
        self.given: dict[str, list[str]] = defaultdict(list)
        self.text = "\n".join([request.task, *request.steps]).strip()
        self._read_words()
        for item in request.have:
            self._read_have(item)
        for item in request.goal:
            self._read_goal(item)
        self._found = self._find_files()
        at_hand, prices = self.ask([("at_hand", ()), ("assumption_price", ())])
        self._prices = {(type_, ground): float(price) for type_, ground, price in sorted(prices, reverse=True)}
        self.values = self._values(at_hand)
        self.filler = SlotFiller(catalogue, dict(self.given), self.values)
        self.files_and_urls = [str(row[0]) for row in (*self._facts["request_file"], *self._facts["request_url"])]
        typed = {value.name for value in self.values}
        self.untyped_files = [name for name in self.files_and_urls if name not in typed]
        # In the words, what looks like a file may be none, as "Node.js" is.
        self.notes += [no_type_for(name) for name in self.untyped_files if name in request.have]
        self.notes += self._typo_notes()

    def ask(self, questions: Sequence[tuple[str, Pattern]], more: AssumedFacts | None = None) -> list[Collection[Row]]:
        return self.catalogue.rules.supposing({**self._facts, **(more or {})}, questions)

    def fills(self, kind: Kind) -> list[Kind]:
        """The kinds of input, and of goal, for which this kind will do."""
        return [*self.catalogue.feeds.get(kind, ()), *self._feeds.get(kind, ())]

    def filled_by(self, wanted: Kind) -> list[Kind]:
        extra = [kind for kind, filled in self._feeds.items() if wanted in filled]
        return list(dict.fromkeys([*self.catalogue.fed_by.get(wanted, ()), *extra]))

    def assumption_price(self, type_: str, ground: str) -> float | None:
        return self._prices.get((type_, ground), self._prices.get((ANY_TYPE, ground)))

    def untaken(self, partial: PartialPlan) -> Iterator[str]:
        """The files, URLs and `name=value` items of the request that no step of a plan takes."""
        nodes = partial.nodes
        for value in self.values if all(node.operator.typed for node in nodes) else ():
            is_wanted = value.origin == "given" and not value.fills.isdisjoint(self.goal_kinds)
            if value.name in self.files_and_urls and value not in partial.used and not is_wanted:
                yield value.name
        taken = {key_of(value.name.partition("=")[0]) for value in partial.used}
        taken |= {key_of(name) for node in nodes for name in (*node.bindings, *(port.slot for port in node.wires))}
        for key, items in self.given.items():
            if key not in taken and key not in map(key_of, self.catalogue.predicates):
                yield from items

    @cached_property
    def implied_kinds(self) -> list[Kind]:
        """The kinds of input that any step may assume."""
        types = [type_ for type_, ground in self._prices if ground == "implied"]
        if ANY_TYPE in types:
            return list(self.catalogue.consumers)
        formats = self.catalogue.rules.texts
        return [Kind(str(type_), format_) for type_ in types for format_ in formats("taken_kind", type_)]

    @cached_property
    def literal_kinds(self) -> set[Kind]:
        """The kinds of input that the request's literals may fill."""
        return set(self.filler.fillable(self.text))

    def _read_words(self) -> None:
        request, facts, text = self.request, self._facts, self.text
        if len(text) > MAX_CHARACTERS:
            raise BadInput(f"the request is over {MAX_CHARACTERS:,} characters; name a file in place of its text")
        if text:
            named = named_in(text)
            facts["request_text"].append((text,))
            facts["request_url"] += [(url,) for url in named.urls]
            facts["request_file"] += named.files.items()
            nouns = [*owned_nouns(request.task or text), *["url"] * bool(named.addresses)]
            facts["request_noun"] += [(noun,) for noun in nouns]

    def _read_have(self, item: str) -> None:
        if is_url(item):
            self._facts["request_url"].append((item,))
        elif binding := _BINDING.fullmatch(item):
            if not binding[2].strip():
                raise BadInput(f"`{item}` gives no value")
            self.state.append(self._as_written(binding[1], [binding[2]]))
            self.given[key_of(binding[1])].append(item)
            if self._is_known_type(binding[1]):
                self._facts["request_type"].append((item, *parse_kind(binding[1])))
            self._facts["request_type"] += [(item, *Kind(type_)) for type_ in self._imported_types(binding[1])]
        elif (extension := extension_of(item)) and not self._is_known_type(item):
            self._facts["request_file"].append((item, extension))
            if kind := files.best_fit(item, self.catalogue.files):
                self._facts["request_type"].append((item, *kind))
        elif "(" in item or ")" in item:
            self.state.append(self._atom(item))
        else:
            # A bare word may be a type or a state. Having one that no skill needs does no harm.
            repeats = sum(row[1:] == parse_kind(item) for row in self._facts["request_type"])
            self._facts["request_type"].append((f"{item} #{repeats + 1}" if repeats else item, *parse_kind(item)))
            self.state.append(parse_atom(item))

    def _find_files(self) -> set[str]:
        """Puts at hand the files that the words speak of or that the project has, and gives their names."""
        kinds, project = self.catalogue.files, self.request.project
        named = [(str(name), files.best_fit(str(name), kinds)) for name, _ in self._facts["request_file"]]
        found = [*named, *files.spoken_of(self.text, kinds), *(files.in_project(project, kinds) if project else ())]
        known = {row[1:] for row in self._facts["request_type"]}
        new = {kind: name for name, kind in reversed(found) if kind and kind not in known}
        self._facts["request_type"] += [(name, *kind) for kind, name in new.items()]
        return set(new.values())

    def _typo_notes(self) -> Iterator[str]:
        """Notes for each `have` item that no contract speaks of, but that is nearly something that one does."""
        catalogue = self.catalogue
        for item in self.request.have:
            name = parse_atom(item).predicate
            if item in self.files_and_urls or "=" in item or name in catalogue.predicates or self._is_known_type(item):
                continue
            hint = guess_name(name, catalogue.predicates)
            if "(" not in item and not self.fills(kind := parse_kind(item)):
                hint = guess_kind(kind, catalogue.consumers) or hint
            if hint:
                yield f"no skill needs `{item}`; {hint}"

    def _read_goal(self, item: str) -> None:
        is_state = parse_atom(item).predicate in self.catalogue.predicates and not self._is_known_type(item)
        if is_state or "(" in item or ")" in item:
            self.goal_state.append(self._atom(item))
            return
        made = [kind for kind in self.catalogue.files if kind in self.catalogue.producers]
        is_path = made and (extension_of(item) or ("/" in item and not self._is_known_type(item)))
        kind = (files.best_fit(item, made) or files.kind_of_path(item)) if is_path else parse_kind(item)
        self.goal_kinds.append(kind)
        self._facts["request_goal"].append(kind)

    def _is_known_type(self, item: str) -> bool:
        type_ = item.lower().partition("/")[0].strip()
        return type_ in self.catalogue.formats or bool(self.catalogue.rules.about("taken_type", type_))

    def _imported_types(self, name: str) -> list[str]:
        """The types that have this name after their source's: `petId` names `vet.pet_id`."""
        types = map(str, self.catalogue.rules.table("taken_type"))
        return sorted(type_ for type_ in types if "." in type_ and key_of(type_.partition(".")[2]) == key_of(name))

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

    def _values(self, at_hand: Collection[Row]) -> list[Value]:
        kinds = grouped((str(name), Kind(str(type_), str(format_))) for name, type_, format_ in sorted(at_hand))
        questions: list[tuple[str, Pattern]] = [
            *(("feeds", (*kind, None, None)) for kind in {kind for each in kinds.values() for kind in each}),
            *(("feeds", (None, None, *kind)) for kind in self.goal_kinds),
        ]
        for row in sorted({row for rows in self.ask(questions) for row in rows}):
            self._feeds[Kind(str(row[0]), str(row[1]))].append(Kind(str(row[2]), str(row[3])))
        facts = self._facts
        names = [str(row[0]) for relation in ("request_type", "request_file", "request_url") for row in facts[relation]]
        given = {*self.request.have, *(row[0] for row in facts["request_type"])}
        return [
            Value(
                name,
                kinds[name][0],
                frozenset(wanted for kind in kinds[name] for wanted in self.fills(kind)),
                "found"
                if name in self._found
                else "given"
                if name in given
                else "named"
                if name in names
                else "ambient",
                others=tuple(kinds[name][1:]),
                literal=name.partition("=")[2].strip() if name in given and _BINDING.fullmatch(name) else None,
            )
            for name in dict.fromkeys([*names, *kinds])
            if name in kinds
        ]
