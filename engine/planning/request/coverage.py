"""Scores how much of a clause each call accounts for: its words, and the names and quotations in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..catalogue import Port
from ..terms import name_words
from .literals import Literal
from .parsing import Part, verb_of, words_of
from .problem import PlanningProblem
from .vocabulary import Scores, Vocabulary, type_words

_MOST_WORDS = 40
_MOST_NAMES = 4
_UNKNOWN_BELOW = 0.5
_UNACCOUNTED_BELOW = 0.2


class Call(NamedTuple):
    """One way to call a skill for a clause. `covers` has a share for each of the clause's words, names and numbers."""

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

    def __init__(self, problem: PlanningProblem, vocabulary: Vocabulary, part: Part, fits: Mapping[str, float]) -> None:
        self._problem, self._vocabulary, self._part, self._fits = problem, vocabulary, part, fits
        self._param = problem.catalogue.rules.number
        self.names = names_in(problem, part)
        said, own = words_of(without(part.written, self.names)), problem.catalogue.rules.table("own_word")
        self.words = vocabulary.asked(said)[:_MOST_WORDS]
        self._owned = [each for at, word in enumerate(said) if word in own for each in said[at + 1 : at + 3]]
        known = list(
            dict.fromkeys(word for skill in fits for word in (*vocabulary.of(skill).weights, *vocabulary.of(skill).own))
        )
        self._columns = {word: column for column, word in enumerate(known)}
        taken = {port.kind.type for skill in fits for port in problem.catalogue.operator(skill).inputs}
        kinds = {word for type_ in taken if not problem.filler.takes_literals(type_) for word in type_words(type_)}
        self._is_entity = vocabulary.likeness(self.words, sorted(kinds)).max(1, initial=0) == 1
        self._likeness = self._like(known)
        self._by_words = {skill: self._covered(vocabulary.of(skill).weights) for skill in fits}
        table = np.array(list(self._by_words.values()))
        self._unknown = table.max(0) < _UNKNOWN_BELOW
        # A word that most of the skills share tells little between them.
        rarity = 1 - self._param("common_word_discount") * table.mean(0)
        self._numbers = [each for each in problem.filler.literals(part.written) if each.sort in ("number", "ordinal")]
        literals = [self._param("name_worth")] * len(self.names) + [self._param("number_worth")] * len(self._numbers)
        self.weights: Scores = np.concatenate([rarity, literals])

    def of_output(self, skill: str, port: Port, name: int | None) -> Scores:
        """What an output covers where it is handed on. `name` is the place of a name that the call searched for."""
        kind = type_words(port.kind.type)
        by_words = self._like([*name_words(port.slot), *kind]).max(1, initial=0)
        found = np.concatenate([by_words * self._param("field_share"), np.zeros(len(self.weights) - len(self.words))])
        if name is not None:
            found[name] = self._name_share(self.names[name - len(self.words)], skill, kind)
            if self._vocabulary.likeness(self._owned, kind).max(initial=0) == 1:
                found[name] *= self._param("owned_name_share")
        return found

    def calls(self, skill: str, is_last: bool) -> Iterator[Call]:
        """One call or, for a skill that searches, one for each name that it might look up.

        Only the last call of a chain answers with all its fields.
        """
        filler, operator = self._problem.filler, self._problem.catalogue.operator(skill)
        filled = filler.for_step(operator, self._part)
        query = next((port for port in operator.inputs if filler.is_query(port)), None)
        if query and query in filler.for_step(operator, None):
            query = None
        slots = [
            next((port for port, value in filled.items() if port != query and value.literal == name.text), None)
            for name in self.names
        ]
        shares = [
            0 if not port else 1 if filler.is_cued(name, port, operator, self._part) else self._param("uncued_share")
            for name, port in zip(self.names, slots, strict=True)
        ]
        by_words = self._by_words[skill] if is_last else self._covered(self._vocabulary.of(skill).own)
        required = [value.name for port, value in filled.items() if port in operator.inputs]
        covers = np.concatenate([by_words, shares, [number.text in required for number in self._numbers]])
        title = [self._columns[word] for word in self._vocabulary.of(skill).title if word in self._columns]
        unsaid = 1 - self._likeness[:, title].max(0, initial=0)
        price = self._param("call_price") + self._param("unsaid_price") * float(
            (unsaid.mean() + unsaid.min()) / 2 if title else 0
        )
        if self._problem.catalogue.rules.about("not_a_helper", skill):
            verbs = self._vocabulary.likeness(self.words, self._vocabulary.of(skill).verbs)
            if max(verbs.max(initial=0), 1 - unsaid.min(initial=1)) < self._param("least_write_likeness"):
                return
            price += self._param("unsaid_verb_price") * (1 - float(verbs.max(initial=0)))
            ordered = self._vocabulary.likeness([verb_of(self._part.written)], self._vocabulary.of(skill).verbs)
            price -= self._param("own_verb_worth") * float(ordered.max(initial=0)) * is_last
        price += self._problem.catalogue.price(skill) - 1 - self._param("fit_worth") * self._fits[skill]
        price = price if is_last else max(price, self._param("least_call_price"))
        call = Call(skill, covers, price, None, frozenset(filled))
        if query is None:
            yield call
            return
        call = call._replace(filled=call.filled | {query})
        for at, name in enumerate(self.names, len(self.words)):
            if self._is_own(name):
                continue
            found = covers.copy()
            found[at] = self._name_share(name, skill, self._vocabulary.of(skill).own) if is_last else 0
            yield call._replace(covers=found, query=(query.slot, name.text), name=at)
        if not self.names:
            yield self._nameless(call, query)

    def has_object(self, covers: Scores) -> bool:
        """Whether these shares account for what the clause's verb acts on: a name, or a word that is no grammar."""
        shares = zip(self.words, covers, strict=False)
        things = [share for word, share in shares if not self._is_grammar(word)]
        return max([*things, *covers[len(self.words) :]], default=1) >= _UNKNOWN_BELOW

    def is_left(self, word: str, share: float) -> bool:
        """Whether a word says something that a chain, which covers this share of it, does not."""
        return share < _UNACCOUNTED_BELOW and not self._is_grammar(word)

    def _is_grammar(self, word: str) -> bool:
        table = self._problem.catalogue.rules.table
        is_listed = any(word in table(name) for name in ("related_word", "naming_word", "number_word"))
        return is_listed or word == verb_of(self._part.written)

    def _nameless(self, call: Call, query: Port) -> Call:
        """With no capitals or quotes to go by, a search is for the last run of words that no tool knows."""
        end = max(np.flatnonzero(self._unknown), default=-1) + 1
        start = max(np.flatnonzero(~self._unknown[:end]), default=-1) + 1
        start += start == 0 and self.words[:1] == [verb_of(self._part.written)]
        if start >= end:
            return call._replace(price=call.price + self._param("missing_key_price"))
        covers = call.covers.copy()
        covers[start:end] = self._param("unknown_word_share")
        price = call.price + self._param("nameless_price") * (end < len(self.words))
        return call._replace(covers=covers, price=price, query=(query.slot, " ".join(self.words[start:end])))

    def _like(self, known: Sequence[str]) -> Scores:
        """The likeness of the clause's words to these. A word that names an entity means that, and no synonym."""
        found = self._vocabulary.likeness(self.words, known)
        found[self._is_entity[:, None] & (found < 1)] = 0
        return found

    def _is_own(self, name: Literal) -> bool:
        """Whether the thing is the asker's, and so is listed among theirs, not searched for."""
        return (
            not self._problem.catalogue.rules.table("own_word")
            .keys()
            .isdisjoint([*name.before[:1], *words_of(name.text)[:1]])
        )

    def _covered(self, weights: Mapping[str, float]) -> Scores:
        columns = [self._columns[word] for word in weights]
        found: Scores = (self._likeness[:, columns] * list(weights.values())).max(1, initial=0)
        return found

    def _name_share(self, name: Literal, skill: str, kind: Iterable[str]) -> float:
        """How surely a search finds a name as this kind of thing: by a word beside it, or by the name itself."""
        before = [word for word in name.before if word not in self._problem.catalogue.rules.table("naming_word")]
        beside = self._vocabulary.likeness([*before[:1], name.after], list(kind)).max(initial=0)
        share = self._param("name_kind_share")
        return float(
            1
            - share
            + share * (beside + self._param("name_meaning_worth") * self._vocabulary.closeness(name.text, skill))
        )


def names_in(problem: PlanningProblem, part: Part) -> list[Literal]:
    """The names and quotations of a clause, less the name of an API itself."""
    sources = problem.catalogue.rules.table("source_name")
    literals = (each for each in problem.filler.literals(part.written) if each.sort in ("name", "quote"))
    own = problem.catalogue.rules.table("own_word")
    literals = (each for each in literals if each.sort == "quote" or words_of(each.text)[0] not in own)
    return [each for each in literals if each.text.lower() not in sources][:_MOST_NAMES]


def without(text: str, literals: Sequence[Literal]) -> str:
    for literal in reversed(literals):
        text = f"{text[: literal.start]} {text[literal.end :]}"
    return text
