"""Finds the identifiers that a request spells out, as in "pet 7" and "host web1"."""

import re
from collections.abc import Iterator, Sequence

from ...search import stems
from .literals import Literal
from .parsing import named_in, verb_of, words_of

_TOKEN = re.compile(r"(?<![\w./@:-])\w+(?:[.:-]\w+)*(?![\w/@])")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_LABEL = re.compile(r"(?:\b(?:(?:with|by) )?(?:the )?(?:id|number|no\.)\W*|\W*)$", re.IGNORECASE)
_NEXT_WORD = re.compile(r" ([^\W\d_]+)")
_DETERMINERS = ("the", "a", "an", "my", "our", "this", "that", "each", "every")
_LONGEST_LEAD = 80
_MOST_IDENTIFIERS = 50


def identifiers_in(text: str, literals: Sequence[Literal]) -> list[Literal]:
    """Each word with a digit in it, unless it is part of a longer literal.

    `before` has the noun that it identifies, or "" where it follows the verb. It is empty where the word may count or
    measure something, as in "the visit 3 days ago".
    """
    found: list[Literal] = []
    for each in _tokens(text):
        around = [other for other in literals if other.start <= each.start < other.end]
        if all(other.text == each.text for other in around):
            start, end = (around[0].start, around[0].end) if around else (each.start, each.end)
            found.append(Literal(each.text, "identifier", start, end, _identified(text, start, end)))
        if len(found) == _MOST_IDENTIFIERS:
            break
    return found


def _tokens(text: str) -> Iterator[Literal]:
    named = named_in(text)
    for found in _TOKEN.finditer(text):
        is_resource = found[0] in named.files or any(found[0] in url for url in named.urls if not found[0].isdigit())
        if any(map(str.isdigit, found[0])) and not _ORDINAL.fullmatch(found[0]) and not is_resource:
            yield Literal(found[0], "identifier", *found.span())


def _identified(text: str, start: int, end: int) -> tuple[str, ...]:
    lead = text[max(0, start - _LONGEST_LEAD) : start]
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
