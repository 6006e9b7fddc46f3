"""Extracts from a body whatever is written the way that skills are named. Nothing here knows which skills exist."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from .model import Reference, ReferenceForm, Skill

_WORD = r"\w++(?:[-.]++\w++)*+"
_NAME = rf"[@/]?(?:\.\.?/)*+\.?{_WORD}(?:[:/]\.?{_WORD})*+/?"
_START = r"(?<![\w/.:@~$}>\\-])"

_CODE_NAME = re.compile(rf"{_NAME}$|/{_WORD}(?::{_WORD})?(?= )")
_QUALIFIED = re.compile(rf"{_START}(?=[@/]|[\w.-]++[:/][\w.])(?P<name>{_NAME})")
_CODE = re.compile(rf"`(?P<name>{_NAME})`")
_QUOTE = "[`\"'\u201c\u201d\u2018\u2019]"
_PHRASE = re.compile(
    rf"(?:\b[Tt]he\s++{_QUOTE}?|`(?={_NAME}`)|{_START}(?=\w++-\w))(?P<name>{_NAME}){_QUOTE}?\s++[Ss]kill\b(?!-)"
)
_RELATED_TITLE = r"(?:related|see also)\b"
_RELATED_HEADING = re.compile(rf"(?<![\w-]){_RELATED_TITLE}", re.IGNORECASE)
_RELATED_LABEL = re.compile(rf"\W{{0,4}}{_RELATED_TITLE}(?: skills?)?(?::\s*|$)", re.IGNORECASE)
# A name that stands alone at the head of an item, and is not the first word of a sentence.
_LISTED = re.compile(
    rf"[^\w`@/.]{{0,4}}`?(?P<name>{_NAME})(?:`|(?=\.?\s*+$|\s*+[:,(\u2013\u2014\u2192]|\s++(?:--?|and|or)\s))"
    r"(?P<more>\s*+,\s*+(?:and\s|or\s)?|\s++(?:and|or)\s)?"
)
_ABSOLUTE_URL = re.compile(r"[A-Za-z][\w+.-]*+:|[/#]|$")
_INLINE_TAGS = frozenset({"Emphasis", "Strong", "Strikethrough", "Link", "Image"})


def find_references(skill: Skill) -> list[Reference]:
    """In order of line. Code blocks, HTML and comments are not prose and give none."""
    import pyromark

    scanner = _Scanner(skill)
    options = pyromark.Options.ENABLE_TABLES
    for event, span in pyromark.events_with_range(skill.body, options=options):
        scanner.take(event, span["start"])
    return sorted(dict.fromkeys(scanner.references), key=lambda reference: reference.line)


class _Scanner:
    """Gathers the text of each block from Markdown events, since a phrase may run across emphasis and lines."""

    def __init__(self, skill: Skill) -> None:
        self.references: list[Reference] = []
        self._first_line = skill.body_line
        self._line_starts = [match.end() for match in re.finditer(b"\n", skill.body.encode())]
        self._pieces: list[str] = []
        self._piece_starts: list[int] = []
        self._piece_offsets: list[int] = []
        self._length = 0
        self._in_code_block = False
        self._heads_item = False
        self._related_level: str | None = None
        self._after_related_label = False

    def take(self, event: Any, offset: int) -> None:
        kind, content = _variant(event)
        if kind == "Text":
            if not self._in_code_block:
                self._add(content.replace("`", "'"), offset)
        elif kind == "Code":
            name = _CODE_NAME.match(content)
            self._add(f"`{name[0] if name else ''}`", offset)
        elif kind == "Start":
            self._start(*_variant(content), offset)
        elif kind == "End":
            self._end(*_variant(content))
        elif kind != "Html":
            self._add(" ", offset)

    def _start(self, tag: str, details: Any, offset: int) -> None:
        if tag == "Link" and details["link_type"] != "Email" and not _ABSOLUTE_URL.match(details["dest_url"]):
            self.references.append(Reference(details["dest_url"], "link", self._line(offset)))
        if tag not in _INLINE_TAGS:
            self._scan_block()
            self._in_code_block = tag == "CodeBlock"
            self._heads_item = tag in ("Item", "TableRow") or (self._heads_item and tag in ("Paragraph", "TableCell"))

    def _end(self, tag: str, details: Any) -> None:
        if tag in _INLINE_TAGS:
            return
        if tag == "Heading":
            self._after_related_label = False
            # Levels are "H1" to "H6". A deeper heading stays inside the section.
            if self._related_level is None or details <= self._related_level:
                is_related = details != "H1" and _RELATED_HEADING.search("".join(self._pieces))
                self._related_level = details if is_related else None
        elif tag == "Paragraph" and not self._heads_item:
            self._after_related_label = bool(_RELATED_LABEL.fullmatch("".join(self._pieces)))
        self._scan_block()
        self._in_code_block = self._heads_item = False

    def _add(self, text: str, offset: int) -> None:
        self._pieces.append(text)
        self._piece_starts.append(self._length)
        self._piece_offsets.append(offset)
        self._length += len(text)

    def _line(self, offset: int) -> int:
        return self._first_line + bisect_right(self._line_starts, offset)

    def _scan_block(self) -> None:
        if not self._pieces:
            return
        seen = set()
        for match, form in self._matches("".join(self._pieces)):
            start = match.start("name")
            if start not in seen:
                seen.add(start)
                line = self._line(self._piece_offsets[bisect_right(self._piece_starts, start) - 1])
                self.references.append(Reference(match["name"], form, line))
        self._pieces, self._piece_starts, self._piece_offsets, self._length = [], [], [], 0
        self._heads_item = False

    def _matches(self, text: str) -> Iterator[tuple[re.Match[str], ReferenceForm]]:
        """The forms that most surely mean a skill come first, and a name keeps the first that it gets."""
        if "kill" in text:
            yield from ((match, "phrase") for match in _PHRASE.finditer(text))
        if label := _RELATED_LABEL.match(text):
            yield from ((match, "related") for match in _listed_names(text, label.end()))
        elif self._heads_item and (self._related_level or self._after_related_label):
            yield from ((match, "related") for match in _listed_names(text, 0))
        if "/" in text or ":" in text or "@" in text:
            yield from ((match, _qualified_form(match["name"])) for match in _QUALIFIED.finditer(text))
        yield from ((match, "code") for match in _CODE.finditer(text))


def _variant(value: Any) -> tuple[str, Any]:
    """pyromark writes a variant as its name, or as a one-key dictionary where it has content."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _listed_names(text: str, position: int) -> Iterator[re.Match[str]]:
    while match := _LISTED.match(text, position):
        yield match
        if not match["more"]:
            return
        position = match.end()


def _qualified_form(name: str) -> ReferenceForm:
    if "/" in name[1:]:
        return "path"
    return "at" if name[0] == "@" else "slash" if name[0] == "/" else "plugin"
