"""Finds the phrases that more than one skill quotes where it says when to use it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .model import Field, Skill
from .words import SENTENCE_END

_KEYS = ("description", "when_to_use")
# It starts with one set of marks, which the search skips to. A mark that follows a word is an apostrophe or an inch.
_QUOTE = re.compile(
    r"""["'\u201c\u2018\u300c](?<![0-9A-Za-z].)(?!\s)(?:"""
    r"""(?<=["\u201c])[^"\u201c\u201d]{1,120}+["\u201d]"""
    r"""|(?<=['\u2018])(?:[^'\u2018\u2019]{1,120}+(?:(?<=\w)['\u2019](?=[A-Za-z]))?+){1,4}+['\u2019](?![A-Za-z])"""
    r"""|(?<=\u300c)[^\u300d]{1,120}+\u300d)"""
)
_PUNCTUATION = " ,.;:!?\u2026\u3001\u3002\uff01\uff0c\uff1f"
_BLANK = '""'
_MAX_CONTEXT = 300


class Quote(NamedTuple):
    """A phrase in lower case. `before` and `after` are the rest of its sentence, with other quotes emptied."""

    skill: Skill
    field: Field
    phrase: str
    before: str
    after: str


def find_shared_quotes(skills: Iterable[Skill]) -> Iterator[Quote]:
    places: dict[str, list[tuple[Skill, Field, int]]] = defaultdict(list)
    for skill in skills:
        for field in skill.fields:
            if field.key in _KEYS and _may_quote(field.value):
                for number, quote in enumerate(_QUOTE.findall(field.value)):
                    places[_phrase(quote)].append((skill, field, number))
    emptied = cache(_emptied)
    for phrase, found in places.items():
        # A skill's places are together, so the first and the last tell whether there are two skills.
        for skill, field, number in found if phrase and found[0][0] is not found[-1][0] else ():
            text, starts = emptied(field.value)
            start, end = starts[number], starts[number] + len(_BLANK)
            before = SENTENCE_END.split(text[max(start - _MAX_CONTEXT, 0) : start])[-1]
            after = SENTENCE_END.split(text[end : end + _MAX_CONTEXT], maxsplit=1)[0]
            yield Quote(skill, field, phrase, " ".join(before.split()), " ".join(after.split()))


def _may_quote(text: str) -> bool:
    return '"' in text or "'" in text or not text.isascii()


def _phrase(quote: str) -> str:
    return " ".join(quote[1:-1].casefold().replace("\u2019", "'").split()).strip(_PUNCTUATION)


def _emptied(text: str) -> tuple[str, list[int]]:
    """The text with each quote emptied, and where each then starts. A full stop inside a quote moves out of it."""
    pieces, starts, length, position = [], [], 0, 0
    for quote in _QUOTE.finditer(text):
        starts.append(length + quote.start() - position)
        pieces.append(text[position : quote.start()] + _BLANK + ("." if quote[0][-2] in ".!?" else ""))
        length, position = length + len(pieces[-1]), quote.end()
    return "".join([*pieces, text[position:]]), starts
