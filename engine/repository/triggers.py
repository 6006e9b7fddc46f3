"""Compares descriptions by the words that an agent could choose a skill by."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .likeness import find_alike
from .model import Skill

# Scripts that are written without spaces give a word for each character.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]++[+#]*+")
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][^\W_]*+[+#]*+")
_STEM = 5
_FILLER = frozenset(
    "a also an and any are as asks at be by can do does for from has have if in into is it its need needs of on or "  # noqa: SIM905
    "should skill such that the their them these this to use used user users uses using via want wants when whenever "
    "which will with you your".split()
)


class Overlap(NamedTuple):
    skill: Skill
    other: Skill
    likeness: float
    shared: list[str]


def trigger_words(text: str) -> list[str]:
    """A text's distinct words, less filler, in the order of their first use."""
    return [word for word in dict.fromkeys(_WORD.findall(text.lower())) if word not in _FILLER]


def find_overlaps(skills: Sequence[Skill], least: float) -> Iterator[Overlap]:
    texts = [" ".join(trigger_words(skill.description or "")) for skill in skills]
    for later, earlier, likeness in find_alike(texts, run=1, least=least):
        others = set(texts[earlier].split())
        shared = [word for word in texts[later].split() if word in others]
        yield Overlap(skills[later], skills[earlier], likeness, shared)


def distinguishing_words(skill: Skill, other: Skill) -> Iterator[tuple[str, str]]:
    """The words that only the first description has, where they echo its "name" or are "capitalised" as names are."""
    description = skill.description or ""
    others = set(trigger_words(other.description or ""))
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
