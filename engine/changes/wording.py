"""Finds known names in a document's plain text, and says what the words around each show."""

import re
from collections.abc import Collection, Iterator

from ..repository import Document

# A name that is no piece of a longer name, of a path or of an address.
_BEFORE, _AFTER = re.compile(r"(?<![\w/.:@$=#-])(?:[/@]|\./)?\Z"), re.compile(r"(?![\w/@=-]|[.:]\w)")
_FENCE = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t>]*+\1|\Z)", re.MULTILINE | re.DOTALL)
_CONTEXT = 80
_MARK = r"[`*\"']*+"
_POINTS = re.compile(rf"\b(?:see|use|invoke) {_MARK}$", re.IGNORECASE)
_ENDS = re.compile(rf"{_MARK}(?:[.,;)]|\s*+$| instead\b)")
_KIND = re.compile(rf"{_MARK} (?:skill|(?:sub-?)?agent|command)\b")
_ARTICLE = re.compile(r"\b(?:an?|the|your|our|any|each|every|this|of) $", re.IGNORECASE)
_NOUN = re.compile(r" (?!(?:and|or|for|to|in|is|with|when|if|instead|first)\b)[a-z]")
_PAST = re.compile(r"\b(?:formerly|previously|renamed|replace[sd]|supersede[sd]|removed|retired|was called)\b", re.I)


def occurrences(document: Document, names: Collection[str]) -> Iterator[tuple[str, int, frozenset[str]]]:
    """Each place where the front matter's values or the body have one of the names, with its line and its cues."""
    if not names:
        return
    texts = [(value, line, key) for key, value, line in document.fields if key != "name"]
    for text, first_line, key in (*texts, (document.body, document.body_line, "")):
        present = [name for name in names if name in text]
        blocks = [found.span() for found in _FENCE.finditer(text)] if present else []
        for name in present:
            for found in re.finditer(re.escape(name), text):
                start, end = found.span()
                before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
                if _BEFORE.search(before) and _AFTER.match(text, end):
                    cues = _cues(before, name, text[end : end + _CONTEXT].partition("\n")[0])
                    cues |= {"block"} if any(first <= start < last for first, last in blocks) else set()
                    cues |= {"tag"} if key.endswith(("tags", "keywords", "category", "triggers")) else set()
                    yield name, first_line + (0 if key else text.count("\n", 0, start)), frozenset(cues)


def cues_at(line: str, written: str) -> frozenset[str]:
    before, _, after = line.partition(written)
    return frozenset(_cues(before[-_CONTEXT:], written, after[:_CONTEXT]))


def _cues(before: str, name: str, after: str) -> set[str]:
    is_called = bool(_KIND.match(after))
    shown = {
        "compound": re.search(r"\w[-_:]\w", name),
        "pointed": _POINTS.search(before) and _ENDS.match(after),
        "called": is_called and re.search(rf"(?:\b[Tt]he |`){_MARK}$", before),
        "invoked": before.endswith("`/"),
        "adjective": not is_called and _ARTICLE.search(before) and _NOUN.match(after),
        "past": _PAST.search(f"{before} {after}"),
    }
    return {cue for cue, is_shown in shown.items() if is_shown}
