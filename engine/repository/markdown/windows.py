"""Cuts a long Markdown text into windows that can each be parsed alone.

The parser hands over all its events at once, at several hundred bytes each, so a whole file could cost 200 times its
size. A cut falls between the outermost blocks that are near, and a window starts with the lines that it stands under.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# Only punctuation and line ends make events, at most a few each.
MOST_MARKS = 20_000
_MOST_CHARACTERS = 2**20
_MARKS = r"\n!-/:-@\[-`{-~"
_MOST_OPENERS = 8
_LONGEST_OPENER = 2_000
_MOST_DEFINED_CHARACTERS = 2**16
_INLINE = frozenset({"Emphasis", "Strong", "Link", "Image", "TableCell"})
_OPENER_LINES = {"Item": 1, "CodeBlock": 1, "HtmlBlock": 1, "Table": 2}
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,999}+)\]:[ \t]*+\S.{0,2000}+$", re.MULTILINE)
_LABEL = re.compile(r"\[([^\[\]]{1,999}+)\]")


class Window(NamedTuple):
    """A stretch of a text, which starts at a `line` and `column` counted from 0.

    `opening` repeats the headings, list items, table head or fence above it. `definitions` are those of its links that
    lie elsewhere, each with its line.
    """

    start: int
    end: int
    line: int
    column: int
    lines: int
    opening: str
    definitions: tuple[tuple[str, int], ...]

    def text_in(self, text: str) -> str:
        return "".join((self.opening, text[self.start : self.end], *(f"\n\n{each}" for each, _ in self.definitions)))

    def place(self, line: int, column: int | None) -> tuple[int, int | None]:
        """Where a place in `text_in` is in the whole text. The line is -1 in the opening."""
        line -= self.opening.count("\n")
        if line < 0:
            return -1, None
        if line > self.lines and self.definitions:
            return self.definitions[min((line - self.lines - 1) // 2, len(self.definitions) - 1)][1], column
        return self.line + line, column if line or column is None else column + self.column


class _Block(NamedTuple):
    name: str
    start: int
    depth: int
    outer: "_Block | None"


class _Cut(NamedTuple):
    """A place to cut, as a byte offset, with the block that it is in and the lines of the titles above it."""

    offset: int
    inside: _Block | None
    titles: tuple[bytes, ...]


def is_long(text: str) -> bool:
    return len(text) > MOST_MARKS and _end_of_window(text, 0) < len(text)


def windows(text: str) -> Iterator[Window]:
    defined = _definitions(text)
    start, line, column, opening = 0, 0, 0, ""
    while start < len(text):
        end, next_opening = _end_of_window(text, start), ""
        if end < len(text):
            length, next_opening = _cut(opening, text[start:end])
            end = start + length
        own = text[start:end]
        lines, used = own.count("\n"), _used(text, defined, start, end)
        yield Window(start, end, line, column, lines, opening, used)
        column = len(own) - own.rfind("\n") - 1 + (0 if lines else column)
        start, line, opening = end, line + lines, next_opening


def events_of(text: str) -> Iterator[tuple[Any, int]]:
    """The parser's events for a text of any length, each with the byte offset at which it starts."""
    import pyromark

    base = 0
    for window in windows(text):
        skipped, size = len(window.opening.encode()), len(text[window.start : window.end].encode())
        events: Any = pyromark.events_with_range(window.text_in(text))
        yield from ((event, base + span["start"] - skipped) for event, span in events if span["start"] >= skipped)
        base += size


def _end_of_window(text: str, start: int) -> int:
    limit = min(start + _MOST_CHARACTERS, len(text))
    match = re.compile(rf"(?:[^{_MARKS}]*+[{_MARKS}]){{{MOST_MARKS}}}+").match(text, start, limit)
    return match.end() if match else limit


def _cut(opening: str, own: str) -> tuple[int, str]:
    """How much of a stretch to keep, and the next window's opening."""
    source, base = (opening + own).encode(), len(opening.encode())
    # What is near the end may read otherwise once the rest follows.
    low, high = (base + len(own[: len(own) * eighths // 8].encode()) for eighths in (2, 7))
    best = _Cut(high, None, ())
    depth = len(source)
    for cut in _cuts(source, low, high):
        if (cut.inside.depth if cut.inside else 0) <= depth:
            best, depth = cut, cut.inside.depth if cut.inside else 0
    openers: dict[int, bytes] = {}
    block = best.inside
    while block and len(openers) < _MOST_OPENERS:
        if count := _OPENER_LINES.get(block.name):
            first = source.rfind(b"\n", 0, block.start) + 1
            lines = source[first : min(first + _LONGEST_OPENER, best.offset)].split(b"\n")[:count]
            openers.setdefault(first, b"".join(line + b"\n" for line in lines))
        block = block.outer
    titles = (title[:_LONGEST_OPENER].rstrip() + b"\n\n" for title in best.titles)
    return len(source[base : best.offset].decode()), b"".join((*titles, *reversed(openers.values()))).decode(
        errors="ignore"
    )


def _cuts(source: bytes, low: int, high: int) -> Iterator[_Cut]:
    """The places between two offsets where a block, a line of one, or else a word starts."""
    import pyromark

    inside: _Block | None = None
    headings: dict[str, bytes] = {}
    lead: tuple[bytes, ...] = ()  # the paragraph that may introduce a list or a table
    events: Any = pyromark.events_with_range(source.decode(), options=pyromark.Options.ENABLE_TABLES)
    for event, span in events:
        kind, tag = (event, None) if type(event) is str else event.popitem()
        start, end = span["start"], span["end"]
        if start > high:
            return
        parts: tuple[Any, Any] = tag.popitem() if type(tag) is dict else (tag, None)
        name, details = parts
        if kind == "End":
            inside = inside and inside.outer
            if name == "Heading" and not inside:
                headings = {level: title for level, title in headings.items() if level < details}
                headings[details], lead = source[start:end], ()
            elif name == "Paragraph" and not inside:
                lead = (source[start:end],)
            continue
        if end > low:
            offset = start
            if kind == "Text":
                offset = source.rfind(b"\n", max(start, low), min(end, high)) + 1
                offset = offset or source.rfind(b" ", max(start, low), min(end, high)) + 1
                offset = offset or (high if start < low and high < end else 0)
            elif kind == "SoftBreak":
                offset = end
            elif kind != "Start" or name not in _INLINE:
                line_start = source.rfind(b"\n", low, start) + 1
                offset = line_start or start
            if low < offset <= high:
                yield _Cut(offset, inside, (*headings.values(), *lead))
        if kind == "Start":
            inside = _Block(name, start, inside.depth + 1 if inside else 1, inside)


def _definitions(text: str) -> dict[int, int]:
    """The offset of each link definition, by its label's hash."""
    found: dict[int, int] = {}
    for match in _DEFINITION.finditer(text) if "]:" in text else ():
        found.setdefault(_label_hash(match[1]), match.start())
    return found


def _used(text: str, defined: dict[int, int], start: int, end: int) -> tuple[tuple[str, int], ...]:
    """The definitions that a stretch uses from outside itself, with their lines."""
    labels = _LABEL.finditer(text, start, end) if defined else ()
    offsets = {defined.get(_label_hash(label[1]), start) for label in labels}
    used, line, counted, size = [], 0, 0, 0
    for offset in sorted(each for each in offsets if not start <= each < end):
        if (match := _DEFINITION.match(text, offset)) and (size := size + len(match[0])) <= _MOST_DEFINED_CHARACTERS:
            line, counted = line + text.count("\n", counted, offset), offset
            used.append((match[0], line))
    return tuple(used)


def _label_hash(label: str) -> int:
    return hash(" ".join(label.casefold().split()))
