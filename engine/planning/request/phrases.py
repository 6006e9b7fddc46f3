"""Reads what an order acts on: "the email" in "delete the email of the owner"."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from ..rulebook import Rulebook


class DirectObject(NamedTuple):
    """`nouns` has the last noun of each alternative, and none for a pronoun. `rest` are the words after the phrase."""

    nouns: list[str]
    rest: list[str]


def direct_object(words: Sequence[str], rules: Rulebook) -> DirectObject:
    """The phrase that opens these words, which are those after a verb, less any names and numbers."""
    joints, fillers = rules.table("joining_word"), rules.table("filler_word")
    # No noun precedes the joint in "unsubscribe from the list" or "all of the pets".
    words = list(words[1:] if words and words[0] in ("from", "that") else words)
    if (unfilled := list(dropwhile(lambda word: word in fillers, words)))[:1] == ["of"]:
        words = unfilled[1:]
    phrase = list(takewhile(lambda word: word not in joints, words))
    rest = words[len(phrase) :]
    said = [word for word in phrase if word not in fillers]
    if rest and len(said) > 1 and said[-1].endswith("ed") and not said[-1].endswith("eed"):
        said.pop()  # "the pets owned by"
    alternatives = (each.split() for each in " ".join(said).split(" or "))
    return DirectObject([each[-1] for each in alternatives if each], rest)
