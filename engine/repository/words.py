"""Splits bodies and descriptions into words."""

import re
from collections.abc import Iterator

from .model import Skill

_BATCH_CHARACTERS = 2**16
_SPACE = re.compile(r"[ \t\n]")
# Scripts that are written without spaces give a word for each character.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]++[+#]*+")
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][^\W_]*+[+#]*+")
_STEM = 5
_FILLER = frozenset(
    "a also an and any are as asks at be by can do does for from has have if in into is it its need needs of on or "  # noqa: SIM905
    "should skill such that the their them these this to use used user users uses using via want wants when whenever "
    "which will with you your".split()
)


def batches(text: str) -> Iterator[str]:
    """The text in pieces that no word crosses, since a list of all its words costs 20 times the text."""
    start = 0
    while space := _SPACE.search(text, start + _BATCH_CHARACTERS):
        yield text[start : space.start()]
        start = space.start()
    yield text[start:]


def word_count(text: str) -> int:
    return sum(len(batch.split()) for batch in batches(text))


def single_spaced(text: str) -> str:
    return " ".join(filter(None, (" ".join(batch.split()) for batch in batches(text))))


def distinct_words(text: str | None) -> list[str]:
    """A description's words in lower case, in the order of their first use."""
    return list(dict.fromkeys(_WORD.findall((text or "").lower())))


def trigger_words(text: str | None) -> list[str]:
    """Those of them by which an agent could choose a skill."""
    return [word for word in distinct_words(text) if word not in _FILLER]


def distinguishing_words(skill: Skill, other: Skill) -> Iterator[tuple[str, str]]:
    """The words that only the first description has, where they echo its "name" or are "capitalised" as names are."""
    description = skill.description or ""
    others = set(trigger_words(other.description))
    own = [word for word in trigger_words(description) if word not in others]
    # Siblings often name each other further on, to say when to use the other.
    opening = _opening_words(skill) - _opening_words(other)
    stems, other_name = {word[:_STEM] for word in (*own, *opening)}, trigger_words(other.name)
    yield from (
        (word, "name") for word in trigger_words(skill.name) if word[:_STEM] in stems and word not in other_name
    )
    capitalised = {word.lower() for word in _CAPITALISED.findall(description)}
    yield from ((word, "capitalised") for word in own if word in capitalised)


def _opening_words(skill: Skill) -> set[str]:
    return set(trigger_words((skill.description or "").partition(". ")[0]))
