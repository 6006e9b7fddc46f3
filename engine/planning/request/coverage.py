"""Scores how much of a clause each call accounts for: its words, and the names and quotations in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..catalogue import Operator, Output, Port
from ..terms import name_words, type_words
from .filling import CUED
from .literals import Literal, without
from .parsing import Clause, verb_of, words_of
from .problem import PlanningProblem
from .vocabulary import Scores

_MAX_WORDS = 40
_MAX_NAMES = 4
# The share of a word, or the similarity of two, where they have one stem.
_SAME_WORD = 1
_PLAIN_STEP_PRICE = 1


class Call(NamedTuple):
    """One way to call a skill for a clause. `covers` has a share for each of the clause's words and values."""

    skill: str
    covers: Scores
    price: float
    # The slot that takes what to search for, with that text.
    query: tuple[str, str] | None
    filled: frozenset[Port]
    # The place in `covers` of the name that it searches for.
    name: int | None = None


class Coverage:
    """`fits` gives the skills to weigh, each with its score for the clause as a whole."""

    def __init__(self, problem: PlanningProblem, clause: Clause, fits: Mapping[str, float]) -> None:
        vocabulary = problem.vocabulary
        self._problem, self._vocabulary, self._clause, self._fits = problem, vocabulary, clause, fits
        self._rules, self._param = problem.rules, problem.rules.number
        self.names = vocabulary.names(clause.written)[:_MAX_NAMES]
        # The names of things that exist already, and so may be looked up.
        self.existing = [each for each in self.names if not problem.filler.is_new_value(each, clause)]
        self.words = vocabulary.asked(words_of(without(clause.written, self.names)))[:_MAX_WORDS]
        tools = map(vocabulary.of, fits)
        known = list(dict.fromkeys(word for tool in tools for word in (*tool.weights, *tool.own)))
        self._columns = {word: column for column, word in enumerate(known)}
        taken = {port.kind.type for skill in fits for port in problem.catalogue.operator(skill).inputs}
        kinds = {word for type_ in taken if type_ not in self._rules["takes_literal"] for word in type_words(type_)}
        self._is_entity = vocabulary.similarity(self.words, sorted(kinds)).max(1, initial=0) == _SAME_WORD
        self._similarity = self._like(known)
        self._by_words = {skill: self._covered(vocabulary.of(skill).weights) for skill in fits}
        table = np.array(list(self._by_words.values()))
        # A word that most of the skills share tells little between them.
        rarity = 1 - self._param("common_word_discount") * table.mean(0)
        self._numbers = [each for each in vocabulary.literals(clause.written) if each.sort in ("number", "ordinal")]
        literals = [self._param("name_worth")] * len(self.names) + [self._param("number_worth")] * len(self._numbers)
        self._identifiers = [each for each in vocabulary.identifiers(clause.written) if each.before]
        literals += [self._param("identifier_worth")] * len(self._identifiers)
        self.weights: Scores = np.concatenate([rarity, literals])

    def of_output(self, port: Output, name: int | None) -> Scores:
        """What an output covers where it is handed on. `name` is the place of a name that the call searched for."""
        kind = type_words(port.kind.type)
        by_words = self._like([*name_words(port.slot), *kind]).max(1, initial=0)
        found = np.concatenate([by_words, np.zeros(len(self.weights) - len(self.words))])
        if name is not None:
            found[name] = self._name_share(self.names[name - len(self.words)], kind)
        return found

    def calls(self, skill: str, is_last: bool) -> Iterator[Call]:
        """One call or, for a skill that searches, one for each name that it might look up.

        Only the last call of a chain answers with all its fields.
        """
        filler, operator = self._problem.filler, self._problem.catalogue.operator(skill)
        filled = filler.for_step(operator, self._clause)
        query = next((port for port in operator.inputs if port.is_query), None)
        given = filler.for_step(operator, Clause())
        if query in given:
            query = None
        slots = {str(value.literal): port for port, value in reversed(filled.items()) if port != query}
        shares = [self._slot_share(name, slots.get(name.text), operator) for name in self.names]
        by_words = self._by_words[skill] if is_last else self._covered(self._vocabulary.of(skill).own)
        # A choice that fills a slot accounts for its word, and for the slot's name in the tool's.
        chosen = [port for port, value in filled.items() if port.choices and value.texts]
        if choices := [word for port in chosen for text in filled[port].texts for word in name_words(text)]:
            by_words = np.maximum(by_words, self._like(choices).max(1, initial=0) == _SAME_WORD)
        required = [value.name for port, value in filled.items() if port.is_required]
        keys = {text for port, value in filled.items() if port.is_identifier for text in value.texts}
        numbers = [number.text in required for number in self._numbers]
        covers = np.concatenate([by_words, shares, numbers, [each.text.lower() in keys for each in self._identifiers]])
        if (price := self._price(skill, is_last, name_words(" ".join(port.slot for port in chosen)))) is None:
            return
        if is_last and any(port.is_identifier for port in given):
            price -= self._param("given_identifier_worth")
        call = Call(skill, covers, price, None, frozenset(filled))
        if query is None:
            yield call
            yield from self._filtered(call, operator, is_last)
            return
        yield from (self._searching(call, query, name, is_last) for name in self.existing if not self._is_own(name))
        if not self.names:
            yield call._replace(filled=call.filled | {query}, price=price + self._param("missing_key_price"))

    def _slot_share(self, name: Literal, port: Port | None, operator: Operator) -> float:
        """What a name counts for in the slot that takes it: in full where a word beside it names the slot."""
        if port is None:
            return 0
        return 1 if self._problem.filler.fit(name, port, operator, self._clause) > CUED else self._param("uncued_share")

    def _price(self, skill: str, is_last: bool, implied: Sequence[str]) -> float | None:
        """What a call costs, or None where it changes something and the clause has nothing like its verb."""
        catalogue, words = self._problem.catalogue, self._vocabulary.of(skill)
        title = [self._columns[word] for word in words.title if word in self._columns and word not in implied]
        unsaid = 1 - self._similarity[:, title].max(0, initial=0)
        mean_and_least = float((unsaid.mean() + unsaid.min()) / 2) if title else 0
        price = self._param("call_price") + self._param("unsaid_price") * mean_and_least
        is_no_helper = skill in self._rules["not_a_helper"]
        if is_no_helper or skill in self._rules["acts_on_its_input"]:
            said = float(self._vocabulary.similarity(self.words, words.verbs).max(initial=0))
            ordered = float(self._vocabulary.similarity([verb_of(self._clause.written)], words.verbs).max(initial=0))
            # Any other word than the clause's verb must be the tool's own. Of an unknown effect, only an order will do.
            is_named = is_no_helper and max(said, 1 - unsaid.min(initial=1)) >= self._param("least_mention_similarity")
            if ordered < self._param("least_write_similarity") and not is_named:
                return None
        price += catalogue.price(skill) - _PLAIN_STEP_PRICE - self._param("fit_worth") * self._fits[skill]
        return price if is_last else max(price, 0)

    def _searching(self, call: Call, port: Port, name: Literal, is_last: bool) -> Call:
        at, covers = len(self.words) + self.names.index(name), call.covers.copy()
        covers[at] = self._name_share(name, self._vocabulary.of(call.skill).own) if is_last else 0
        filled = call.filled | {port}
        return call._replace(covers=covers, query=(port.slot, name.text), filled=filled, name=at)

    def _filtered(self, call: Call, operator: Operator, is_last: bool) -> Iterator[Call]:
        """For a list that may be narrowed by name, a call for each name that may be of one of its items."""
        slots = self._rules.texts("name_filter", operator.id)
        port = next((each for each in operator.ports if each.slot in slots and each not in call.filled), None)
        for name in self.existing:
            if port and not self._vocabulary.is_another_kind(self._clause.written, name, operator.id):
                yield self._searching(call, port, name, is_last)

    def _like(self, known: Sequence[str]) -> Scores:
        """The similarity of the clause's words to these. A word that names an entity means that, and no synonym."""
        found = self._vocabulary.similarity(self.words, known)
        found[self._is_entity[:, None] & (found < _SAME_WORD)] = 0
        return found

    def _is_own(self, name: Literal) -> bool:
        """Whether the thing is the asker's, and so is listed among theirs, not searched for."""
        return not self._rules["own_word"].keys().isdisjoint([*name.before[:1], *words_of(name.text)[:1]])

    def _covered(self, weights: Mapping[str, float]) -> Scores:
        columns = [self._columns[word] for word in weights]
        found: Scores = (self._similarity[:, columns] * list(weights.values())).max(1, initial=0)
        return found

    def _name_share(self, name: Literal, kind: Iterable[str]) -> float:
        """How surely a search finds a name as this kind of thing, by a word beside it."""
        before = [word for word in name.before if word not in self._rules["naming_word"]]
        beside = self._vocabulary.similarity([*before[:1], name.after], list(kind)).max(initial=0)
        return float(1 - self._param("name_kind_share") * (1 - beside))
