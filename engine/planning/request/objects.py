"""Compares what a clause acts on with what a tool acts on, so that "delete the owner's email" deletes no owner."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from ...search import stems
from ..rulebook import Rulebook
from ..terms import name_words, type_words
from .literals import Literal, without
from .parsing import Clause, after_verb, words_of
from .vocabulary import Vocabulary


class DirectObject(NamedTuple):
    """`nouns` has the last noun of each alternative, and none for a pronoun. `rest` are the words after the phrase."""

    nouns: list[str]
    rest: list[str]


def direct_object(words: Sequence[str], rules: Rulebook) -> DirectObject:
    """The phrase that opens these words, which are those after a verb, less any names and numbers."""
    joints, fillers = rules["joining_word"], rules["filler_word"]
    # No noun precedes the joint in "unsubscribe from the list" or "all of the pets".
    words = list(words[1:] if words and words[0] in ("from", "that") else words)
    if (unfilled := list(dropwhile(lambda word: word in fillers, words)))[:1] == ["of"]:
        words = unfilled[1:]
    phrase = list(takewhile(lambda word: word not in joints, words))
    rest = words[len(phrase) :]
    said = [word for word in phrase if word not in fillers]
    if len(said) > 1 and said[-1].endswith("ed") and not said[-1].endswith("eed"):
        said.pop()  # "the pets owned by"
    alternatives = (each.split() for each in " ".join(said).split(" or "))
    return DirectObject([each[-1] for each in alternatives if each], rest)


def is_another_kind(vocabulary: Vocabulary, text: str, name: Literal, skill: str) -> bool:
    """Whether the words rule out that a name is of a thing which the skill finds.

    In "the pet Rex", Rex is no owner. In "the pets of Jane" and "Jane's pets", Jane is no pet.
    """
    outputs = vocabulary.catalogue.operator(skill).outputs
    kinds = {stem for port in outputs for stem in stems(" ".join(type_words(port.kind.type)))}
    before = [word for word in name.before if word not in vocabulary.catalogue.rules["naming_word"]]
    if before and vocabulary.is_entity(before[0]):
        return kinds.isdisjoint(stems(before[0]))
    owned = before[1:2] if before[:1] == ["of"] else []
    owned += words_of(text[name.end :])[1:2] if name.after == "s" else []
    return len({port.kind for port in outputs}) == 1 and not kinds.isdisjoint(stems(" ".join(owned)))


def acts_on(vocabulary: Vocabulary, clause: Clause, skill: str, fields: Sequence[str] | None = None) -> bool:
    """Whether the object of a clause's verb may be the skill's, or one of the `fields` that a write sets."""
    said = without(clause.written, vocabulary.spelt_out(clause.written))
    asked, own = direct_object(words_of(after_verb(said)), vocabulary.catalogue.rules), _objects(vocabulary, skill)
    if own and asked.nouns:
        return any(_is_one_of(vocabulary, noun, [*own, *(fields or ())]) for noun in asked.nouns)
    # In "remove it from the pet", whatever "it" is, it is not the pet.
    return fields is not None or set(stems(" ".join(own))).isdisjoint(stems(" ".join(asked.rest)))


def _objects(vocabulary: Vocabulary, skill: str) -> list[str]:
    """What a skill acts on, by its description, its name and the last fixed segment of its path."""
    about, rules = vocabulary.catalogue.skills[skill], vocabulary.catalogue.rules
    fields = {field.key: str(field.value) for field in about.fields}
    operation = fields.get("metadata.operation", about.name)
    if " /" in operation:
        name = name_words(next((each for each in operation.split("/")[:0:-1] if "{" not in each), ""))
    else:
        name = name_words(operation)
    heading = words_of(after_verb((about.description or "").partition(". ")[0]))
    phrases = (heading, [word for word in name if word not in rules["effect_verb"]])
    return [noun for words in phrases for noun in direct_object(words, rules).nouns]


def _is_one_of(vocabulary: Vocabulary, noun: str, nouns: list[str]) -> bool:
    """Whether the noun is one of these, or means the same and names no entity of its own."""
    if not set(stems(noun)).isdisjoint(stems(" ".join(nouns))):
        return True
    return not vocabulary.is_entity(noun) and bool(vocabulary.matched([noun], nouns))
