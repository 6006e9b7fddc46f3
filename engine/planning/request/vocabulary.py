"""The words by which a tool is known, and how well they account for the words of a request."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import dropwhile, filterfalse, takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...search import stems
from ..catalogue import Catalogue
from ..terms import name_words, type_words
from .literals import Literal, identifiers_in, literals_in, without
from .parsing import Clause, after_verb, words_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ...search import Embedder

Scores: TypeAlias = "NDArray[np.float64]"

_DESCRIPTION_WORDS = 24
_HEADING_WORDS = 5
_MAX_FIELD_WORDS = 80
_MAX_STEMS_KEPT = 50_000


def entity_of(identifier_type: str) -> list[str]:
    """The stem of the noun that an identifier is for, if it has one: "pet" for `vet.pet_id`."""
    return stems(" ".join(type_words(identifier_type)[-2:-1]))


def share_a_stem(words: Iterable[str], others: Iterable[str]) -> bool:
    return not set(stems(" ".join(words))).isdisjoint(stems(" ".join(others)))


class ToolWords(NamedTuple):
    """`weights` has every word of a tool, and `own` all but those of its answer.

    `title` are those that set it apart, and that a request for it would say. `actions` are those by which an
    order may ask for it: its verbs, and the words of its `name` that name no entity. `objects` are what it
    acts on.
    """

    weights: Mapping[str, float]
    own: Mapping[str, float]
    title: tuple[str, ...]
    verbs: tuple[str, ...]
    name: tuple[str, ...]
    actions: tuple[str, ...]
    objects: tuple[str, ...]


class Vocabulary:
    """Compares words by stem, by `related_word` and, with a model, by meaning. It lasts as long as its catalogue."""

    def __init__(self, catalogue: Catalogue, embedder: Callable[[], Embedder | None]) -> None:
        self.catalogue, self._rules, self._embedder = catalogue, catalogue.rules, embedder
        self.of = cache(self._read)
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._stem = lru_cache(_MAX_STEMS_KEPT)(lambda word: "".join(stems(word)))
        self._entities = {stem for type_ in self._rules["identifier_type"] for stem in entity_of(type_)}
        self.literals = lru_cache(partial(literals_in, number_words=self._rules["number_word"]))
        self.identifiers = lru_cache(lambda text: identifiers_in(text, self.literals(text)))

    def spelt_out(self, text: str) -> list[Literal]:
        """The literals, and the identifiers that overlap none of them."""
        literals = self.literals(text)
        return [*literals, *(each for each in self.identifiers(text) if not any(map(each.overlaps, literals)))]

    def names(self, text: str) -> list[Literal]:
        """The names and quotations of a text, less the name of an API itself."""
        found = (each for each in self.literals(text) if each.text.lower() not in self._rules["source_name"])
        names = (each for each in found if each.sort in ("quote", "name"))
        return [each for each in names if each.sort == "quote" or words_of(each.text)[0] not in self._rules["own_word"]]

    def is_entity(self, noun: str) -> bool:
        """Whether some skill takes the identifier of such a thing."""
        return not self._entities.isdisjoint(stems(noun))

    def asked(self, words: Iterable[str]) -> list[str]:
        """The words of a request that say what is wanted, each once."""
        return self._content(words, self._rules["related_word"])

    def similarity(self, asked: Sequence[str], known: Sequence[str]) -> Scores:
        """From 0 to 1, for each pair of an asked and a known word."""
        import numpy as np  # a plan for a goal or for named steps does without it

        found = np.zeros((len(asked), len(known)))
        if asked and known and (embedder := self._embedder()):
            if new := [word for word in dict.fromkeys([*asked, *known]) if word not in self._vectors]:
                self._vectors |= zip(new, embedder.embed(new), strict=True)
            rows, columns = (np.array([self._vectors[word] for word in words]) for words in (asked, known))
            least, same, share = map(self._rules.number, ("unrelated_cosine", "synonym_cosine", "synonym_share"))
            found = np.clip((rows @ columns.T - least) / max(same - least, 1e-6), 0, 1) * share
        known_stems = np.array([self._stem(word) or word for word in known], str)
        for row, word in enumerate(asked):
            found[row, [not (self._stem(word) and self._stem(other)) for other in known]] = 0
            for other, weight in self._rules["related_word"].get(word, ()):
                is_other = known_stems == (self._stem(other) or other)
                found[row, is_other] = np.maximum(found[row, is_other], weight)
            found[row, known_stems == (self._stem(word) or word)] = 1
        return found

    def matched(self, asked: Sequence[str], known: Sequence[str]) -> set[str]:
        """Those of the asked words that mean one of the known ones."""
        best = self.similarity(asked, list(dict.fromkeys(known))).max(1, initial=0)
        least = self._rules.number("least_word_similarity")
        return {word for word, similarity in zip(asked, best, strict=True) if similarity >= least}

    def ordered(self, verbs: Sequence[str], skill: str) -> bool:
        """Whether one of the verbs asks for a skill. By meaning "enable" is near "disable", so a synonym must be of
        the same family."""
        actions, families = self.of(skill).actions, self._rules["verb_family"]
        own = {self._stem(word) or word for word in actions}
        for verb in verbs:
            related = self._rules.texts("related_word", verb)
            kin = [word for word in actions if word in families and families[word] == families.get(verb)]
            if any((self._stem(word) or word) in own for word in (verb, *related)) or self.matched([verb], kin):
                return True
        return False

    def acts_on(self, clause: Clause, skill: str, fields: Sequence[str] | None = None) -> bool:
        """Whether the object of a clause's verb may be the skill's, or one of the `fields` that a write sets.

        So "delete the owner's email" deletes no owner.
        """
        said, own = without(clause.written, self.spelt_out(clause.written)), self.of(skill).objects
        nouns, rest = self._direct_object(words_of(after_verb(said)))
        if not (own and nouns):
            # In "remove it from the pet", whatever "it" is, it is not the pet.
            return fields is not None or not share_a_stem(own, rest)
        known = [*own, *(fields or ())]
        # A noun that names an entity means that, and no synonym.
        return share_a_stem(nouns, known) or bool(self.matched([*filterfalse(self.is_entity, nouns)], known))

    def is_another_kind(self, text: str, name: Literal, skill: str) -> bool:
        """Whether the words rule out that a name is of a thing which the skill finds.

        In "the pet Rex", Rex is no owner. In "the pets of Jane" and "Jane's pets", Jane is no pet.
        """
        given = {port.kind for port in self.catalogue.operator(skill).outputs}
        kinds = [word for kind in given for word in type_words(kind.type)]
        before = [word for word in name.before if word not in self._rules["naming_word"]]
        if before and self.is_entity(before[0]):
            return not share_a_stem(kinds, before[:1])
        owned = before[1:2] if before[:1] == ["of"] else []
        owned += words_of(text[name.end :])[1:2] if name.after == "s" else []
        return len(given) == 1 and share_a_stem(kinds, owned)

    def _direct_object(self, words: list[str]) -> tuple[list[str], list[str]]:
        """Of the phrase that opens these words, the last noun of each alternative, and the words after it."""
        joints, fillers = self._rules["joining_word"], self._rules["filler_word"]
        # No noun precedes the joint in "unsubscribe from the list" or "all of the pets".
        words = words[1:] if words and words[0] in ("from", "that") else words
        if (unfilled := list(dropwhile(lambda word: word in fillers, words)))[:1] == ["of"]:
            words = unfilled[1:]
        phrase = list(takewhile(lambda word: word not in joints, words))
        said = [word for word in phrase if word not in fillers]
        if len(said) > 1 and said[-1].endswith("ed") and not said[-1].endswith("eed"):
            said.pop()  # "the pets owned by"
        alternatives = (each.split() for each in " ".join(said).split(" or "))
        return [each[-1] for each in alternatives if each], words[len(phrase) :]

    def _content(self, words: Iterable[str], kept: Container[object]) -> list[str]:
        idle = self._rules["idle_word"]
        found = (word for word in words if word in kept or (word not in idle and word.isalpha() and self._stem(word)))
        return list({self._stem(word) or word: word for word in found}.values())

    def _read(self, skill: str) -> ToolWords:
        about, operator = self.catalogue.skills[skill], self.catalogue.operator(skill)
        heading, _, rest = (about.description or "").partition(". ")
        operation, source = about.metadata("operation"), name_words(about.metadata("source"))
        name = [word for word in name_words(operation or about.name) if word not in source]
        name = name[1:] if " /" in operation else name
        outputs = [each for each in about.contract.details if each.side == "outputs"] if about.contract else []
        top = [name_words(each.slot) for each in outputs if "." not in each.slot]
        given = [text for each in outputs if each.slot.count(".") == 1 for text in (each.slot, *each.beside)]
        taken = [text for port in operator.ports for text in (port.slot, *port.choices)]
        required = [text for port in operator.inputs for text in port.choices]
        answers = [word for port in operator.outputs for word in type_words(port.kind.type)]
        places = {
            "title": [*name, *name_words(heading)[:_DESCRIPTION_WORDS]],
            "description": name_words(rest.partition(". ")[0])[:_DESCRIPTION_WORDS],
            "output": [words[0] for words in top if len(words) == 1][:_MAX_FIELD_WORDS],
            "output part": [word for words in top for word in words][:_MAX_FIELD_WORDS],
            "nested output": list(dict.fromkeys(name_words(" ".join(given))))[:_MAX_FIELD_WORDS],
            "input": list(dict.fromkeys(name_words(" ".join(taken))))[:_MAX_FIELD_WORDS],
            "choice": name_words(" ".join(required))[:_MAX_FIELD_WORDS],
            "type": [*(word for port in operator.inputs for word in type_words(port.kind.type)), *answers],
        }
        places = {place: [word for word in words if word not in source] for place, words in places.items()}
        results = set(map(self._stem, answers))
        asked = {
            place: [word for word in places[place] if place == "title" or self._stem(word) not in results]
            for place in ("title", "description", "choice", "input")
        }
        entities = {self._stem(word) for word in places["type"]}
        # Of a path, only the last fixed segment says what the call does.
        segments = [each for each in operation.split("/")[1:] if "{" not in each]
        own = [*name_words(segments[-1]), *name_words(heading)[:_HEADING_WORDS]] if segments else name
        title = (word for word in self._content(own, ()) if self._stem(word) not in entities and self._stem(word))
        # A path that ends in a plural names what is changed, not how.
        verbs = (*name_words(heading.partition(" ")[0]), *(word for word in own[:1] if not word.endswith("s")))
        called = name_words("".join(segments[-1:]) if " /" in operation else operation or about.name)
        phrases = words_of(after_verb(heading)), [word for word in called if word not in self._rules["effect_verb"]]
        return ToolWords(
            self._weighed(places),
            self._weighed(asked),
            tuple(word for word in title if word not in self._rules["generic_word"]),
            verbs,
            tuple(self._content(name, ())),
            (*verbs, *(word for word in name_words(about.name) if self._stem(word) not in entities)),
            tuple(noun for words in phrases for noun in self._direct_object(words)[0]),
        )

    def _weighed(self, places: Mapping[str, Sequence[str]]) -> dict[str, float]:
        weights: dict[str, float] = {}
        pointed_to = {other for _, other, _ in self._rules.all("related_word")}
        for place, weight in self._rules.all("word_weight"):
            for word in self._content(places.get(place, ()), pointed_to):
                weights[word] = max(weights.get(word, 0), weight)
        return weights
