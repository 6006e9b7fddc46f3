"""The one walk over a Markdown text: its passages, headings, code and links, by their offsets in the text.

It departs from CommonMark where authors and models do. Text between tags such as `<instructions>` is Markdown like any
other, and a fence inside a fence of the same length is nested in it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

# Its start and end, its layout, the start of its list or table (or -1) and its column (or -1).
Passage = tuple[int, int, str, int, int]

_FENCE = re.compile(r"(```++)([^`\n]*+)$", re.MULTILINE)
_BEFORE_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?")
_OPENS_SAMPLE = re.compile(r"(?::\**+|\n)[ \t\r]*+\n[ \t]*+\Z")
_TEXT_BELOW = re.compile(r"\n[ \t]*+\S")
_TAG = re.compile(r"<(?!(?:pre|script|style|textarea)\b)/?[A-Za-z][\w-]*+(?=[\s>/])(?P<alone>>(?=\s*?\n(?!\t| {4})))?")
_DESTINATION = re.compile(r"\s*+(?:<([^>\n]*+)>|(\S++))")
_DEFINITION = re.compile(r"^[ >]*+\[([^\]\n^][^\]\n]{0,999}+)\]:\s*+(?:<([^>\n]*+)>|(\S++))", re.MULTILINE)
_MAX_INDENT = 80
_CODE_INDENT = 4


class Walk:
    """What one pass over the parser's events finds. Each list is in the order of the text."""

    def __init__(self, text: str) -> None:
        self.passages: list[Passage] = []
        # By the start of each list or table: the passage that leads into it (or -1), and its first one.
        self.groups: dict[int, tuple[int, int]] = {}
        self.headings: list[tuple[int, int]] = []  # the passage and the level
        self.blocks: list[tuple[str, int, int]] = []  # the language, and the span of the code
        self.codes: list[tuple[int, int]] = []  # with their backticks
        self.links: list[tuple[int, int, int, int]] = []  # the span of the destination, then that of the link
        self.comments: list[tuple[int, int]] = []
        # The parser counts bytes. With one byte for each character, its offsets are the text's own.
        self.masked = bytearray(text.encode("ascii", "replace"))
        self._text = text
        self._definitions: dict[str, tuple[int, int]] | None = None
        for start, end in _nested_fences(text):
            self.masked[start:end] = b"'" * (end - start)
        for tag in _TAG.finditer(text):
            if _starts_line(text, tag.start()):
                start, end = tag.span() if tag["alone"] else (tag.start(), tag.start() + 1)
                self.masked[start:end] = (b" " if tag["alone"] else b"?") * (end - start)
        self._read()

    def _read(self) -> None:
        events: Any = _parser().events_with_range(self.masked.decode(), merge_text=True)
        passages, codes = self.passages, self.codes
        lists: list[tuple[int, int, str]] = []  # those that may be open: the start, the end and the items' layout
        table = column = lead = -1
        opens_item = False
        # This loop sees every event of a library, so the common kinds are handled in place.
        for event, span in events:
            if "Text" in event or "End" in event or type(event) is str:
                continue
            start, end = span["start"], span["end"]
            if "Code" in event:
                codes.append((start, end))
            elif (tag := event.get("Start")) is None:
                if event.get("InlineHtml", "").startswith("<!--"):
                    self.comments.append((start, end))
            elif tag == "TableCell":
                column += 1
                passages.append((start, end, "row", table, column))
            elif tag == "Strong" or tag == "Emphasis":
                continue
            elif tag == "TableRow" or tag == "TableHead":
                column = -1
            elif "Link" in tag or "Image" in tag:
                self._link(tag.popitem()[1], start, end)
            else:
                while lists and lists[-1][1] <= start:
                    lists.pop()
                if tag == "Item":
                    passages.append((start, end, lists[-1][2], lists[-1][0], -1))
                elif tag == "Paragraph":
                    if not (opens_item and start < passages[-1][1]):
                        lead = lead if lists else len(passages)
                        passages.append((start, end, "paragraph", -1, -1))
                elif "Heading" in tag:
                    self.headings.append((len(passages), int(tag["Heading"]["level"][1])))
                    passages.append((start, end, "heading", -1, -1))
                    lead = -1
                elif "List" in tag:
                    self.groups[start] = lead, len(passages)
                    lists.append((start, end, "item" if tag["List"] is None else "step"))
                elif "Table" in tag:
                    table, self.groups[start] = start, (lead, len(passages))
                elif tag == "HtmlBlock":
                    self.comments.append((start, end))
                    passages.append((start, end, "comment", -1, -1))
                elif "CodeBlock" in tag:
                    self._block(tag["CodeBlock"], start, end)
                    if lists:  # the item's text may go on, with no event of its own
                        passages.append((end, lists[-1][1], "paragraph", -1, -1))
                opens_item = tag == "Item"

    def _block(self, kind: Any, start: int, end: int) -> None:
        self.passages.append((start, end, "block", -1, -1))
        if kind == "Indented":
            self.blocks.append(("", start, end))
            return
        first = self._text.find("\n", start, end) + 1 or end
        last = max(self._text.rfind("\n", start, end) + 1, first)
        is_closed = self._text[last:end].lstrip(" \t>").startswith(("```", "~~~"))
        words = self._text[start:first].lstrip(" `~").split()
        self.blocks.append((words[0].lower() if words else "", first, last if is_closed else end))

    def _link(self, link: dict[str, str], start: int, end: int) -> None:
        if link["link_type"] == "Inline":
            opening = self._text.rfind("](", start, end)
            if opening >= 0 and (found := _DESTINATION.match(self._text, opening + 2, end - 1)):
                self.links.append((*found.span(found.lastindex or 0), start, end))
        elif link["link_type"] == "Autolink":
            self.links.append((start + 1, end - 1, start, end))
        elif link["link_type"] != "Email":
            if self._definitions is None:
                defined = reversed(list(_DEFINITION.finditer(self._text)))
                self._definitions = {_label(each[1]): each.span(each.lastindex or 0) for each in defined}
            label = self._text[start:end].removesuffix("[]").rpartition("[")[2].removesuffix("]")
            if place := self._definitions.get(_label(label)):
                self.links.append((*place, start, end))


def marked_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line, and whether it is a "fence", the "code" between two, or other "text"."""
    walk, offset = Walk(text), 0
    blocks = zip((each for each in walk.passages if each[2] == "block"), walk.blocks, strict=True)
    fenced = [(whole[0], first, last, whole[1]) for whole, (_, first, last) in blocks if whole[0] < first][::-1]
    for line in text.split("\n"):
        while fenced and fenced[-1][3] <= offset:
            fenced.pop()
        start, first, last, _ = fenced[-1] if fenced else (len(text) + 1, 0, 0, 0)
        yield line, "text" if offset + len(line) < start else "code" if first <= offset < last else "fence"
        offset += len(line) + 1


@cache
def _parser() -> Any:
    from pyromark import Markdown, Options

    return Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES)


def _label(text: str) -> str:
    return " ".join(text.casefold().split())


def _starts_line(text: str, offset: int) -> bool:
    before = text[max(offset - _MAX_INDENT, 0) : offset].rpartition("\n")[2]
    return not before or bool(_BEFORE_FENCE.fullmatch(before))


def _nested_fences(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the fences that CommonMark would take for the end of a block, and that its author nested in it."""
    outer: re.Match[str] | None = None
    inner: list[tuple[int, int]] = []
    depth = 0
    for fence in _FENCE.finditer(text):
        start = fence.start()
        if start and text[start - 1] != "\n" and not _starts_line(text, start):
            continue
        if outer is None:
            outer, inner, depth = fence, [], 0
        elif len(fence[1]) < len(outer[1]) or _indent(text, start) >= _indent(text, outer.start()) + _CODE_INDENT:
            continue
        elif fence[2].strip() or (not depth and _opens_in_sample(text, fence, outer)):
            inner.append(fence.span(1))
            depth += 1
        elif depth:
            inner.append(fence.span(1))
            depth -= 1
        else:
            # Only a block that does end is read this way. One that does not has lost a fence.
            yield from inner
            outer = None


def _indent(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def _opens_in_sample(text: str, fence: re.Match[str], outer: re.Match[str]) -> bool:
    """Whether a bare fence in a sample of Markdown stands as an opening one does: apart, and right above its code."""
    return (
        outer[2].strip() in ("markdown", "md")
        and bool(_OPENS_SAMPLE.search(text, max(fence.start() - _MAX_INDENT, 0), fence.start()))
        and bool(_TEXT_BELOW.match(text, fence.end()))
    )
