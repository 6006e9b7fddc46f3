"""Finds the values that a request spells out: quotations, names, numbers and identifiers, with their cues."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal as OneOf, NamedTuple

from skilllog.dsl import Row, Value

from ...search import stems
from .parsing import QUOTED, is_url, named_in, verb_of, words_of

Sort = OneOf["quote", "name", "number", "ordinal", "identifier"]

_CAPITALIZED = r"(?!I\b)[A-ZÀ-ÖØ-Þ][\w&-]*"
_NAME = re.compile(
    rf"(?<![\w'\u2019./@-]){_CAPITALIZED}"
    rf"(?::? (?:(?:of|the|and the|of the|de|van|von) )?{_CAPITALIZED}| \d{{1,2}}\b(?!\.\d))*"
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_NUMBER = re.compile(r"(?<![\w.-])(-?\d+(?:\.\d+)?)(st|nd|rd|th)?(?![\w-]|\.\w)")
_WORD = re.compile(r"[^\W\d_]+")
_STARTS_SENTENCE = re.compile(r"(?:^|[.!?:\n])\W*$")
_TOKEN = re.compile(r"(?<![\w./@:-])\w+(?:[.:-]\w+)*(?![\w/@])")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_LABEL = re.compile(r"(?:\b(?:(?:with|by) )?(?:the )?(?:id|number|no\.)\W*|\W*)$", re.IGNORECASE)
_NEXT_WORD = re.compile(r" ([^\W\d_]+)")
_DETERMINERS = ("the", "a", "an", "my", "our", "this", "that", "each", "every")
_MAX_LEAD_LENGTH = 80
_CUE_WORDS = 3
_MAX_CUE_LENGTH = 60
_MAX_ACRONYM_LENGTH = 3
_MAX_LITERALS = 50


class Literal(NamedTuple):
    """A value in the words. `before` are the words that lead up to it, nearest first, and `after` is the next one."""

    text: str
    sort: Sort
    start: int
    end: int
    before: tuple[str, ...] = ()
    after: str = ""

    def overlaps(self, other: "Literal") -> bool:
        return self.start < other.end and other.start < self.end


def literals_in(text: str, number_words: Mapping[Value, Sequence[Row]]) -> list[Literal]:
    """The literals in the order written, less files and URLs, which are at hand by their type."""
    found: list[Literal] = []
    for each in _candidates(text, number_words):
        if len(found) < _MAX_LITERALS and not any(map(each.overlaps, found)):
            found.append(each)
    found.sort(key=lambda each: each.start)
    named = named_in(text)
    starts = [0, *(each.end for each in found)]
    return [
        each._replace(
            before=tuple(words_of(text[max(start, each.start - _MAX_CUE_LENGTH) : each.start])[::-1][:_CUE_WORDS]),
            after=next(iter(words_of(text[each.end : each.end + _MAX_CUE_LENGTH])), ""),
        )
        for start, each in zip(starts, found, strict=False)
        if each.text and each.text not in named.files and not is_url(each.text)
    ]


def without(text: str, literals: Iterable[Literal]) -> str:
    for literal in sorted(literals, key=lambda each: -each.start):
        text = f"{text[: literal.start]} {text[literal.end :]}"
    return text


def _candidates(text: str, number_words: Mapping[Value, Sequence[Row]]) -> Iterator[Literal]:
    for found in QUOTED.finditer(text):
        marks = 3 if found[0].startswith("```") else 1
        yield Literal(found[0][marks:-marks].strip(), "quote", *found.span())
    for found in _EMAIL.finditer(text):
        yield Literal(found[0], "quote", *found.span())
    for found in _NAME.finditer(text):
        start, name = found.start(), found[0]
        if _STARTS_SENTENCE.search(text[max(0, start - _MAX_CUE_LENGTH) : start]):
            # The first word of a sentence has its capital whatever it is.
            if not (rest := _NAME.search(text, start + 1, found.end())):
                continue
            start, name = rest.start(), rest[0]
        is_acronym = name.isupper() and len(name) <= _MAX_ACRONYM_LENGTH
        if not is_acronym and not re.match(r"\.\w", text[found.end() : found.end() + 2]):
            yield Literal(name, "name", start, found.end())
    for found in _NUMBER.finditer(text):
        yield Literal(found[1], "ordinal" if found[2] else "number", *found.span())
    for found in _WORD.finditer(text):
        for digits, sort in number_words.get(found[0].lower(), ()):
            yield Literal(str(digits), "ordinal" if sort == "ordinal" else "number", *found.span())


def identifiers_in(text: str, literals: Sequence[Literal]) -> list[Literal]:
    """Each word with a digit in it, unless it is part of a longer literal.

    `before` has the noun that it identifies, or "" where it follows the verb. It is empty where the word may count or
    measure something, as in "the visit 3 days ago".
    """
    named, found = named_in(text), list[Literal]()
    for token in _TOKEN.finditer(text):
        word, around = token[0], [other for other in literals if other.start <= token.start() < other.end]
        is_resource = word in named.files or (not word.isdigit() and any(word in url for url in named.urls))
        is_id = any(map(str.isdigit, word)) and not _ORDINAL.fullmatch(word) and not is_resource
        if is_id and len(found) < _MAX_LITERALS and all(other.text == word for other in around):
            start, end = (around[0].start, around[0].end) if around else token.span()
            found.append(Literal(word, "identifier", start, end, _identified(text, start, end)))
    return found


def _identified(text: str, start: int, end: int) -> tuple[str, ...]:
    lead = text[max(0, start - _MAX_LEAD_LENGTH) : start]
    words = words_of(_LABEL.sub("", lead, count=1))
    if not words or lead.rstrip().endswith(","):
        return ()
    following = _NEXT_WORD.match(text, end)
    may_count = bool(following and stems(following[1]))
    if words[-1] == verb_of(lead):
        # The first word is a noun in "pet 7".
        return () if may_count else (words[-1], "")
    is_bare = not words[-1].endswith("s") and not any(word in _DETERMINERS for word in words[-2:-1])
    return () if may_count and not is_bare and text[start:end].isdigit() else (words[-1],)
