"""Puts literal values in a step's slots: those of its contract, of `name=value`, and of the request's words."""

import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from ...repository import ANY_FORMAT
from ...search import stems
from ..catalogue import Operator, Port
from ..model import Gap
from ..partial_plan import FROM_CONTRACT, FROM_DEFAULT, Value
from ..terms import Kind, key_of, name_words
from .literals import Literal
from .parsing import Clause, extension_of, verb_of, words_of
from .vocabulary import Vocabulary, entity_of

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}

# How well a literal fits a slot. Only the order matters, and the nearer a cue is, the more it adds to `CUED`.
_NO_FIT, _SPARE, _SEARCHED, _DESCRIBED, CUED = 0.0, 0.5, 1.0, 1.5, 2.0
# Below a cue on either side of the literal: in "season 2", a slot `season` goes before `season_id`.
_IDENTIFIED = CUED + 0.4
# Above any cue for a new value: "rename the tag 'a' to 'b'" does not make b the tag.
_LABELLED = CUED + 3


def converted(text: str, port: Port) -> Any:
    """The text as the slot's JSON type, or as its enum spells it. It is None where the text does not fit."""
    if port.choices:
        text = next((each for each in port.choices if each.lower() == text.lower()), "")
    if port.json == "boolean":
        return _BOOLEANS.get(text.lower())
    if port.json == "string":
        return text or None
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        fits = {"integer": (int,), "number": (int, float), "object": (dict,)}.get(port.json, ())
        if type(value) in fits and not (isinstance(value, float) and not math.isfinite(value)):
            return value
    return None


def typed(items: Sequence[Any], port: Port) -> Any:
    """The items as the slot's list, or the first as its one value. One that does not fit stays as it is."""
    values = [item if (value := converted(str(item), port)) is None else value for item in items]
    return values if port.is_list else values[0]


def literal_value(port: Port, literal: Any, name: str | None = None) -> Value:
    name = name or json.dumps(literal, ensure_ascii=False)
    return Value(name, port.kind, frozenset([port.kind]), "literal", literal=literal)


def default_of(port: Port) -> Value | None:
    if port.default is None or (port.is_list and port.default.startswith("[")):
        return None
    return literal_value(port, typed([port.default], port), FROM_DEFAULT)


def wrong_value(skill: str, port: Port, value: Any, written: str = "") -> Gap | None:
    """The gap for a literal, as JSON, that a slot does not take. `written` is how the caller gave it."""
    for item in value if port.is_list and isinstance(value, list) else [value]:
        text = item if isinstance(item, str) else json.dumps(item, default=str)
        if port.fixed is not None and text != port.fixed and item != converted(port.fixed, port):
            return Gap("parameter", f"`{port.slot}` of {skill} is always `{port.fixed}`", (skill,))
        if converted(text, port) is None and text not in (port.fixed, port.default):
            expected = f"one of {', '.join(port.choices)}" if port.choices else f"a JSON {port.json}"
            return Gap("parameter", f"{skill} takes {expected} for `{port.slot}`, not `{written or text}`", (skill,))
    return None


class SlotFiller:
    """Finds the literals for the steps of one request. `given` has each `name=value`, by the name's key."""

    def __init__(self, vocabulary: Vocabulary, given: Mapping[str, Sequence[str]], at_hand: Sequence[Value]) -> None:
        self._vocabulary, self._catalogue, self._rules = vocabulary, vocabulary.catalogue, vocabulary.catalogue.rules
        self._given, self._at_hand = given, at_hand

    def for_step(
        self, operator: Operator, clause: Clause, used: Collection[Value] = (), *, as_helper: bool = False
    ) -> dict[Port, Value]:
        """The slots that need no other step, defaults aside. A helper reads only its required ones."""
        filled: dict[Port, Value] = {}
        written = {} if as_helper else clause.values
        for port in operator.ports:
            if port.fixed is not None:
                filled[port] = literal_value(port, typed([port.fixed], port), FROM_CONTRACT)
            elif port.slot in written:
                filled[port] = literal_value(port, written[port.slot])
            elif items := self._given_for(port, operator):
                spent = {value.name for value in used}
                items = items if port.is_list else sorted(items, key=spent.__contains__)[:1]
                texts = [text for item in items for text in _texts(item, port)]
                filled[port] = literal_value(port, typed(texts, port), items[0])
                filled[port].original = next((each for each in self._at_hand if each.name == items[0]), None)
        if clause.written:
            ports = operator.inputs if as_helper else operator.ports
            ports = [port for port in ports if port not in filled and not port.is_credential]
            # Steps that the caller named share the words, and each value in those is for one of them.
            taken = [text for value in (*used, *filled.values()) for text in value.texts] if clause.picked else []
            filled |= self._from_words(operator, clause, ports, {*taken, *map(str.lower, clause.spent)})
        return filled

    def open_inputs(self, operator: Operator, clause: Clause, *, as_helper: bool = False) -> list[Port]:
        """The required inputs that a search must find a value for."""
        literals = self.for_step(operator, clause, as_helper=as_helper)
        left = () if as_helper else {slot for slot, feed in clause.feeds.items() if feed is None}
        return [port for port in operator.inputs if port not in literals and port.slot not in left]

    def spare_quote(self, text: str, operator: Operator, port: Port, taken: Collection[Value]) -> Value | None:
        """The first quotation of the text that no slot has taken."""
        spent = [value.literal for value in taken]
        for quote in self._literals(text) if not (port.choices or port.is_credential) else ():
            if quote.sort == "quote" and quote.text not in spent:
                value = literal_value(port, quote.text)
                value.is_guess = any(_may_take(each, quote) for each in operator.ports if each != port)
                return value
        return None

    def misfit(self, skill: str) -> Gap | None:
        """The gap where a value that the caller gave is not one that the skill's slot takes."""
        for port in (operator := self._catalogue.operator(skill)).ports if self._given else ():
            for item in self._given_for(port, operator) if port.fixed is None else ():
                texts = _texts(item, port)
                if gap := wrong_value(skill, port, texts if port.is_list else texts[0], item):
                    return gap
        return None

    def fillable(self, text: str) -> Iterator[Kind]:
        """The kinds of input that a literal of this request might fill."""
        names = {key_of(items[0].partition("=")[0].rpartition(".")[2]) for items in self._given.values()}
        slots = self._rules.all("step_input") if names else ()
        yield from (Kind(*kind) for _, slot, *kind in slots if key_of(slot.rpartition(".")[2]) in names)
        sorts = {each.sort for each in self._vocabulary.literals(text)}
        yield from (Kind(type_) for type_, sort in self._rules.all("literal_type") if sort in sorts)

    def is_new_value(self, literal: Literal, clause: Clause) -> bool:
        """Whether the clause sets something to the literal, which is then nothing to look up."""
        return literal.before[:1] in (("to",), ("as",)) and verb_of(clause.text) in self._rules["setting_verb"]

    def fit(self, literal: Literal, port: Port, operator: Operator, clause: Clause) -> float:
        """How well a literal fits a slot: best where a nearby word names the slot."""
        if converted(literal.text, port) is None:
            return _NO_FIT
        if literal.sort == "identifier":
            return _IDENTIFIED if self._identifies(literal, port, operator) else _NO_FIT
        is_new = self.is_new_value(literal, clause) and not port.is_identifier
        if (operator.effect == "read-only") if is_new else (literal.sort not in port.sorts):
            return _NO_FIT
        words = set(name_words(port.slot))
        names = {port.slot.lower(), *stems(" ".join(words))}
        # "The genre of Jaws" does not make Jaws a genre, and "the second season" has its cue after it.
        around = [literal.after] if literal.sort in ("number", "ordinal") else []
        if literal.sort != "ordinal":
            around += takewhile(lambda word: word != "of" or literal.sort != "name", literal.before)
        if is_new:
            around += words_of(clause.with_continuations[: literal.start])[::-1]
        elif around and not names.isdisjoint([around[0], *stems(around[0])]):
            return _LABELLED
        for distance, word in enumerate(around):
            if names.intersection([word, *stems(word)]) or words.intersection(self._rules.texts("slot_cue", word)):
                return CUED + (1 if is_new else 0) + 1 / (1 + distance)
        if literal.sort not in port.sorts:
            return _NO_FIT
        is_object = literal.sort == "quote" and literal.before[:1] == (verb_of(clause.text),)
        if is_object and not words.isdisjoint(self._rules["content_word"]):
            return CUED
        if port.is_query and literal.sort in ("quote", "name"):
            return _SEARCHED
        if not port.is_required or literal.sort in ("name", "ordinal"):
            return _NO_FIT
        # In "translate it to 'French'", the text to translate is not the quotation.
        points_back = clause.references or clause.steps or "it" in words_of(clause.text)
        if literal.sort == "quote" and len(operator.inputs) == 1 and points_back:
            return _NO_FIT
        return _SPARE if set(stems(port.description)).isdisjoint(stems(" ".join(literal.before))) else _DESCRIBED

    def _given_for(self, port: Port, operator: Operator) -> list[str]:
        """The items that name a slot, or the type of an identifier that only it takes, less files of another format."""
        if not self._given:
            return []
        # `title=` reaches `data.title`, unless another slot is called that.
        last = port.slot.rpartition(".")[2]
        is_unique = sum(each.slot.rpartition(".")[2] == last for each in operator.ports) == 1
        slots = [port.slot, last] if is_unique else [port.slot]
        names = [*(f"{operator.id}.{slot}" for slot in slots), *slots]
        if port.is_identifier and sum(each.kind == port.kind for each in operator.ports) == 1:
            names += [port.kind.type, port.kind.type.rpartition(".")[2]]
        items = next(filter(None, (self._given.get(key_of(name)) for name in names)), ())
        is_open = port.kind.format == ANY_FORMAT
        return [item for item in items if is_open or extension_of(item) in (None, port.kind.format)]

    def _literals(self, text: str) -> list[Literal]:
        """The literals that are data, and not the name of a skill or of an API."""
        literals = self._vocabulary.literals(text)
        found = (each for each in literals if "-".join(words_of(each.text)) not in self._catalogue.skills)
        return [each for each in found if each.sort != "name" or each.text.lower() not in self._rules["source_name"]]

    def _from_words(self, operator: Operator, clause: Clause, ports: list[Port], spent: set[str]) -> dict[Port, Value]:
        """Gives each literal to the slot that its cue names, and the rest to required slots, in order."""
        text, filled = clause.with_continuations, dict[Port, Value]()
        for port in ports:
            if chosen := [each for each in port.choices if self._says_choice(text, each, port)]:
                filled[port] = literal_value(port, typed(chosen, port))
                spent.update(map(str.lower, chosen))
        literals = [each for each in self._literals(text) if each.text.lower() not in spent]
        literals += self._vocabulary.identifiers(text) if any(port.is_identifier for port in ports) else ()
        pairs = sorted(
            (-fit, at, place)
            for at, literal in enumerate(literals)
            for place, port in enumerate(ports)
            if (fit := self.fit(literal, port, operator, clause))
        )
        # By its place in the text, since one word may be both a number and an identifier.
        ends = set()
        for rank, at, place in pairs:
            if literals[at].end not in ends and (port := ports[place]) not in filled:
                ends.add(literals[at].end)
                filled[port] = literal_value(port, typed([literals[at].text], port))
                filled[port].is_guess = any(
                    ((rank, at, ports.index(each)) in pairs and (each.is_required or not port.is_required))
                    or (-rank in (_SPARE, _DESCRIBED) and _may_take(each, literals[at]))
                    for each in ports
                    if each not in filled
                )
        return filled

    def _says_choice(self, text: str, choice: str, port: Port) -> bool:
        """An optional slot takes a choice from the words only if they name the slot too, or it has a default."""
        said, words = set(stems(text)), stems(" ".join(name_words(choice)))
        if verb_of(text) in self._rules["question_word"]:
            said.difference_update(stems(verb_of(text)))
        is_named = not said.isdisjoint(stems(" ".join(name_words(port.slot))))
        is_meant = port.is_required or port.default is not None or is_named
        return bool(words) and not choice.isdigit() and said.issuperset(words) and is_meant

    def _identifies(self, literal: Literal, port: Port, operator: Operator) -> bool:
        """Whether the noun before an identifier is the slot's entity or, with no noun, the skill needs no other."""
        if not literal.before or not port.is_identifier:
            return False
        noun = literal.before[0]
        if not set(stems(noun)).isdisjoint(entity_of(port.kind.type)):
            return True
        is_only = [each for each in operator.inputs if each.is_identifier] == [port]
        return is_only and "" in literal.before and not self._vocabulary.is_entity(noun)


def _may_take(port: Port, literal: Literal) -> bool:
    is_open = port.fixed is None and not port.is_credential
    return is_open and literal.sort in port.sorts and converted(literal.text, port) is not None


def _texts(item: str, port: Port) -> list[str]:
    """The value of a `name=value`. For a slot that takes a list, a JSON list gives each of its items."""
    text = item.partition("=")[2].strip()
    with suppress(ValueError, RecursionError):
        if port.is_list and isinstance(items := json.loads(text), list):
            return [each if isinstance(each, str) else json.dumps(each) for each in items]
    return [text]
