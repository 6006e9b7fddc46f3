"""Puts literal values in a step's slots: those of its contract, of `name=value`, and of the request's words."""

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import Any

from ...repository import ANY_FORMAT
from ...search import stems
from ..catalogue import Catalogue, Operator, Port, SlotInfo
from ..model import Gap
from ..partial_plan import FROM_CONTRACT, FROM_DEFAULT, Value
from ..terms import Kind, name_words, type_words
from .literals import Literal, Sort, identifiers_in, literals_in
from .parsing import Clause, extension_of, verb_of, words_of

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}

# How well a literal fits a slot. Only the order matters, and the nearer a cue is, the more it adds to `_CUED`.
_NO_FIT, _SPARE, _SEARCHED, _DESCRIBED, _CUED = 0.0, 0.5, 1.0, 1.5, 2.0
# Below a cue on either side of the literal: in "season 2", a slot `season` goes before `season_id`.
_IDENTIFIED = _CUED + 0.4


def key_of(name: str) -> str:
    """A name without its case and separators, so that `userId=7` reaches the slot `user_id`."""
    return re.sub(r"[\W_]", "", name.lower())


def converted(text: str, info: SlotInfo) -> Any:
    """The text as the slot's JSON type, or as its enum spells it. It is None where the text does not fit."""
    if info.choices:
        text = next((each for each in info.choices if each.lower() == text.lower()), "")
    if info.json == "boolean":
        return _BOOLEANS.get(text.lower())
    if info.json == "string":
        return text or None
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        fits = {"integer": (int,), "number": (int, float), "object": (dict,)}.get(info.json, ())
        if type(value) in fits and not (isinstance(value, float) and not math.isfinite(value)):
            return value
    return None


class SlotFiller:
    """Finds the literals for the steps of one request. `given` has each `name=value`, by the name's key."""

    def __init__(self, catalogue: Catalogue, given: Mapping[str, Sequence[str]], at_hand: Sequence[Value]) -> None:
        self._catalogue, self._rules, self._given = catalogue, catalogue.rules, given
        self._at_hand = {value.name: value for value in at_hand}
        self._found: dict[str, list[Literal]] = {}
        self._identifiers: dict[str, list[Literal]] = {}

    def literals(self, text: str) -> list[Literal]:
        if text not in self._found:
            self._found[text] = literals_in(text, self._number_words)
        return self._found[text]

    def identifiers(self, text: str) -> list[Literal]:
        if text not in self._identifiers:
            self._identifiers[text] = identifiers_in(text, self.literals(text))
        return self._identifiers[text]

    def spelt_out(self, text: str) -> list[Literal]:
        """The literals, and the identifiers that overlap none of them."""
        literals = self.literals(text)
        others = (
            each
            for each in self.identifiers(text)
            if not any(other.start < each.end and each.start < other.end for other in literals)
        )
        return [*literals, *others]

    def for_step(
        self, operator: Operator, clause: Clause | None, used: Collection[Value] = (), *, as_helper: bool = False
    ) -> dict[Port, Value]:
        """The slots that need no other step, defaults aside. A helper reads only its required ones."""
        filled: dict[Port, Value] = {}
        written = dict(clause.values if clause and not as_helper else ())
        spent = {value.name for value in used} if self._given else ()
        for port in operator.ports:
            info = operator.info(port.slot)
            if info.fixed is not None:
                filled[port] = self._value(port, info, [info.fixed], FROM_CONTRACT)
            elif port.slot in written:
                filled[port] = literal_value(port, written[port.slot])
            elif items := self._given_for(port, operator):
                items = items if info.is_list else sorted(items, key=lambda item: item in spent)[:1]
                filled[port] = self._value(
                    port, info, [text for item in items for text in _texts(item, info)], items[0]
                )
        if clause and clause.written:
            ports = [port for port in (operator.inputs if as_helper else operator.ports) if port not in filled]
            ports = [port for port in ports if not operator.info(port.slot).is_credential]
            filled |= self._from_words(operator, clause, ports)
        return filled

    def open_inputs(self, operator: Operator, clause: Clause | None, *, as_helper: bool = False) -> list[Port]:
        """The required inputs that a search must find a value for."""
        literals = self.for_step(operator, clause, as_helper=as_helper)
        left = {slot for slot, number, _ in clause.feeds if number is None} if clause and not as_helper else ()
        return [port for port in operator.inputs if port not in literals and port.slot not in left]

    def default(self, operator: Operator, port: Port) -> Value | None:
        info = operator.info(port.slot)
        if info.default is None or (info.is_list and info.default.startswith("[")):
            return None
        return self._value(port, info, [info.default], FROM_DEFAULT)

    def spare_quote(self, text: str, operator: Operator, port: Port, taken: Collection[Value]) -> Value | None:
        """The first quotation of the text that no slot has taken."""
        info, spent = operator.info(port.slot), [value.literal for value in taken]
        for quote in self.literals(text) if not (info.choices or info.is_credential) else ():
            if quote.sort == "quote" and quote.text not in spent and not self._is_a_skill(quote.text):
                value = literal_value(port, quote.text)
                value.is_guess = any(self._may_take(quote, each, operator) for each in operator.ports if each != port)
                return value
        return None

    def misfit(self, skill: str) -> Gap | None:
        """The gap where a value that the caller gave is not one that the skill's slot takes."""
        for port in (operator := self._catalogue.operator(skill)).ports if self._given else ():
            info = operator.info(port.slot)
            for item in self._given_for(port, operator):
                if info.fixed is None and any(converted(text, info) is None for text in _texts(item, info)):
                    return Gap("parameter", f"{skill} takes {info.expected} for `{port.slot}`, not `{item}`", (skill,))
        return None

    def fillable(self, text: str) -> Iterator[Kind]:
        """The kinds of input that a literal of this request might fill."""
        if self._given:
            for skill in self._rules.table("requires_slot"):
                ports = self._catalogue.ports("requires_slot", str(skill))
                yield from (port.kind for port in ports if key_of(port.slot) in self._given)
        if sorts := {each.sort for each in self.literals(text)}:
            rows = self._rules.table("literal_type").items()
            yield from (Kind(str(type_)) for type_, takes in rows if any(sort in sorts for (sort,) in takes))

    def is_cued(self, literal: Literal, port: Port, operator: Operator, clause: Clause) -> bool:
        """Whether a word beside the literal names the slot."""
        return self._fit(literal, port, operator, clause) > _CUED

    def is_new_value(self, literal: Literal, clause: Clause) -> bool:
        """Whether the clause sets something to the literal, which is then nothing to look up."""
        return literal.before[:1] in (("to",), ("as",)) and verb_of(clause.text) in self._rules.table("setting_verb")

    def takes_the_request(self, operator: Operator, port: Port) -> bool:
        """Whether the request's own text can stand in a slot. It is no enum's value, and no tool's `path`."""
        info = operator.info(port.slot)
        return not (info.choices or info.is_credential) and (not info.is_inferred or self.is_query(port))

    def is_plain(self, type_: str) -> bool:
        return type_ in self._rules.table("literal_type")

    def takes_literals(self, type_: str) -> bool:
        return type_ in self._rules.table("takes_literal")

    def is_identifier(self, port: Port) -> bool:
        return port.kind.type in self._rules.table("identifier_type")

    def is_entity(self, noun: str) -> bool:
        """Whether some skill takes the identifier of such a thing."""
        return not self._entities.isdisjoint(stems(noun))

    def is_query(self, port: Port) -> bool:
        return self.is_plain(port.kind.type) and all(
            word in self._rules.table("query_word") for word in name_words(port.slot)
        )

    def _given_for(self, port: Port, operator: Operator) -> list[str]:
        """The items that name a slot, or the type of an identifier that only it takes, less files of another format."""
        names = [f"{operator.id}.{port.slot}", port.slot]
        # `title=` reaches `data.title`, unless another slot is called that.
        last = port.slot.rpartition(".")[2]
        if self._given and sum(each.slot.rpartition(".")[2] == last for each in operator.ports) == 1:
            names.append(last)
        if self._given and self.is_identifier(port) and sum(each.kind == port.kind for each in operator.ports) == 1:
            names += [port.kind.type, port.kind.type.rpartition(".")[2]]
        items = next(filter(None, (self._given.get(key_of(name)) for name in names)), ())
        is_open = port.kind.format == ANY_FORMAT
        return [item for item in items if is_open or extension_of(item) in (None, port.kind.format)]

    def _value(self, port: Port, info: SlotInfo, texts: Sequence[str], name: str | None = None) -> Value:
        values = [text if (value := converted(text, info)) is None else value for text in texts]
        made = literal_value(port, values if info.is_list else values[0], name)
        made.original = self._at_hand.get(made.name)
        return made

    def _from_words(self, operator: Operator, clause: Clause, ports: list[Port]) -> dict[Port, Value]:
        """Gives each literal to the slot that its cue names, and the rest to required slots, in order."""
        text, filled = clause.with_continuations, dict[Port, Value]()
        literals = [each for each in self.literals(text) if not self._is_a_skill(each.text)]
        sources = self._rules.table("source_name")
        literals = [each for each in literals if each.sort != "name" or each.text.lower() not in sources]
        literals = [each for each in literals if each.text not in clause.spent]
        for port in ports:
            info = operator.info(port.slot)
            if chosen := [each for each in info.choices if self._says_choice(text, each, port, operator)]:
                filled[port] = self._value(port, info, chosen)
                literals = [each for each in literals if each.text.lower() not in map(str.lower, chosen)]
        literals += self.identifiers(text) if any(map(self.is_identifier, ports)) else ()
        pairs = sorted(
            (-fit, at, place)
            for at, literal in enumerate(literals)
            for place, port in enumerate(ports)
            if (fit := self._fit(literal, port, operator, clause))
        )
        spent = set()
        for rank, at, place in pairs:
            # By its place in the text, since one word may be both a number and an identifier.
            if literals[at].end not in spent and (port := ports[place]) not in filled:
                spent.add(literals[at].end)
                filled[port] = self._value(port, operator.info(port.slot), [literals[at].text])
                others = (each for each in ports if each not in filled)
                filled[port].is_guess = any(
                    ((rank, at, ports.index(each)) in pairs and (each in operator.inputs or port in operator.optional))
                    or (-rank in (_SPARE, _DESCRIBED) and self._may_take(literals[at], each, operator))
                    for each in others
                )
        return filled

    def _may_take(self, literal: Literal, port: Port, operator: Operator) -> bool:
        info = operator.info(port.slot)
        is_open = info.fixed is None and not info.is_credential
        return is_open and literal.sort in self._sorts(port.kind.type) and converted(literal.text, info) is not None

    def _says_choice(self, text: str, choice: str, port: Port, operator: Operator) -> bool:
        """An optional slot takes a choice from the words only if they name the slot too, or it has a default."""
        said, words = set(stems(text)), stems(" ".join(name_words(choice)))
        if verb_of(text) in self._rules.table("question_word"):
            said.difference_update(stems(verb_of(text)))
        is_open = port in operator.inputs or operator.info(port.slot).default is not None
        is_meant = is_open or not said.isdisjoint(stems(" ".join(name_words(port.slot))))
        return bool(words) and not choice.isdigit() and said.issuperset(words) and is_meant

    def _fit(self, literal: Literal, port: Port, operator: Operator, clause: Clause) -> float:
        """How well a literal fits a slot: best where a nearby word names the slot."""
        info, takes = operator.info(port.slot), self._sorts(port.kind.type)
        if converted(literal.text, info) is None:
            return _NO_FIT
        if literal.sort == "identifier":
            return _IDENTIFIED if self._identifies(literal, port, operator) else _NO_FIT
        is_new = self.is_new_value(literal, clause) and not self.is_identifier(port)
        if is_new and "read-only" in self._rules.texts("effect", operator.id):
            return _NO_FIT
        if literal.sort not in takes and not is_new:
            return _NO_FIT
        names = {port.slot.lower(), *stems(" ".join(name_words(port.slot)))}
        cued = set(name_words(port.slot))
        # "The genre of Jaws" does not make Jaws a genre, and "the second season" has its cue after it.
        before = takewhile(lambda word: word != "of" or literal.sort != "name", literal.before)
        around = [
            *[literal.after] * (literal.sort in ("number", "ordinal")),
            *(before if literal.sort != "ordinal" else ()),
        ]
        if is_new:
            around += words_of(clause.with_continuations[: literal.start])[::-1]
        for distance, word in enumerate(around):
            cues = (cue for (cue,) in self._rules.table("slot_cue").get(word, ()))
            if not names.isdisjoint([word, *stems(word)]) or not cued.isdisjoint(cues):
                return _CUED + (1 if is_new else 0) + 1 / (1 + distance)
        if literal.sort not in takes:
            return _NO_FIT
        is_object = literal.sort == "quote" and literal.before[:1] == (verb_of(clause.text),)
        if is_object and not cued.isdisjoint(map(str, self._rules.table("content_word"))):
            return _CUED
        if self.is_query(port) and literal.sort in ("quote", "name"):
            return _SEARCHED
        if port not in operator.inputs or literal.sort in ("name", "ordinal"):
            return _NO_FIT
        # In "translate it to 'French'", the text to translate is not the quotation.
        is_only_input = len(operator.inputs) == 1 and (
            clause.references or clause.steps or "it" in words_of(clause.text)
        )
        is_described = not set(stems(info.description)).isdisjoint(stems(" ".join(literal.before)))
        return _NO_FIT if is_only_input and literal.sort == "quote" else _DESCRIBED if is_described else _SPARE

    def _identifies(self, literal: Literal, port: Port, operator: Operator) -> bool:
        """Whether the noun before an identifier is the slot's entity or, with no noun, the skill needs no other."""
        if not literal.before or not self.is_identifier(port):
            return False
        noun = literal.before[0]
        if not set(stems(noun)).isdisjoint(entity_of(port.kind.type)):
            return True
        is_only = list(filter(self.is_identifier, operator.inputs)) == [port]
        return is_only and "" in literal.before and not self.is_entity(noun)

    def _sorts(self, type_: str) -> Collection[str]:
        return [str(sort) for (sort,) in self._rules.table("takes_literal").get(type_, ())]

    def _is_a_skill(self, text: str) -> bool:
        return "-".join(words_of(text)) in self._catalogue.skills

    @cached_property
    def _entities(self) -> set[str]:
        return {stem for type_ in self._rules.table("identifier_type") for stem in entity_of(str(type_))}

    @cached_property
    def _number_words(self) -> dict[str, tuple[str, Sort]]:
        rows = self._rules.table("number_word").items()
        return {str(word): (str(n), "ordinal" if sort == "ordinal" else "number") for word, ((n, sort), *_) in rows}


def _texts(item: str, info: SlotInfo) -> list[str]:
    """The value of a `name=value`. For a slot that takes a list, a JSON list gives each of its items."""
    text = item.partition("=")[2].strip()
    with suppress(ValueError, RecursionError):
        if info.is_list and isinstance(items := json.loads(text), list):
            return [each if isinstance(each, str) else json.dumps(each) for each in items]
    return [text]


def entity_of(identifier_type: str) -> list[str]:
    """The stem of the noun that an identifier is for, if it has one: "pet" for `vet.pet_id`."""
    return stems(" ".join(type_words(identifier_type)[-2:-1]))


def literal_value(port: Port, literal: Any, name: str | None = None) -> Value:
    name = name or json.dumps(literal, ensure_ascii=False)
    return Value(name, port.kind, frozenset([port.kind]), "literal", literal=literal)


def wrong_value(operator: Operator, port: Port, value: Any) -> Gap | None:
    """The gap for a literal, as JSON, that a slot does not take."""
    info = operator.info(port.slot)
    for item in value if info.is_list and isinstance(value, list) else [value]:
        text = item if isinstance(item, str) else json.dumps(item, default=str)
        if info.fixed is not None and text != info.fixed and item != converted(info.fixed, info):
            return Gap("parameter", f"`{port.slot}` of {operator.id} is always `{info.fixed}`", (operator.id,))
        if converted(text, info) is None and text not in (info.fixed, info.default):
            return Gap(
                "parameter", f"{operator.id} takes {info.expected} for `{port.slot}`, not `{text}`", (operator.id,)
            )
    return None
