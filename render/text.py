"""Makes and wraps styled lines. No markup is read in a user's text, and no control gets through to the terminal."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from rich import get_console
from rich.cells import cell_len, set_cell_size
from rich.text import Span, Text

from skilllog.engine.printing import printable

Lines = Iterable[Text]
Item = TypeVar("Item")
_QUOTE_OR_ID = re.compile(r"""`[^`]*`|[^\s,;()`"']*[^\s,;()`"'.:]""")


def prose_mark(from_prose: bool) -> str:
    """What follows anything that rests on an edge read from prose."""
    return " (read from prose)" if from_prose else ""


def line(*parts: str | tuple[str, str]) -> Text:
    """A printable line from parts, each of which is text, or text and its style."""
    plain, spans = "", []
    for part in parts:
        text, style = (part, None) if isinstance(part, str) else part
        if text and style:
            spans.append(Span(len(plain), len(plain) + len(text), style))
        plain += text
    return Text(printable(plain), spans=spans)


def paragraph(text: str, style: str = "", indent: str = "") -> Iterator[Text]:
    """Text that keeps its own line breaks."""
    for each in text.replace("\r\n", "\n").rstrip("\n").split("\n"):
        yield line((indent + each.expandtabs(4), style))


def heading(title: str) -> Iterator[Text]:
    yield line()
    yield line((title, "bold"))


def section_lines(sections: Mapping[str, Lines]) -> Iterator[Text]:
    """Each section that has any lines, under its title."""
    for title, lines in sections.items():
        if lines := list(lines):
            yield from (*heading(title), *lines)


def first_of(items: Sequence[Item], most: int, draw: Callable[[Item], Lines], indent: str = "") -> Iterator[Text]:
    """The lines of the first items, and how many more there are."""
    for item in items[:most]:
        yield from draw(item)
    if len(items) > most:
        yield line((f"{indent}and {len(items) - most:,} more", "dim"))


def some_of(names: Sequence[str], most: int = 30) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def with_short_names(message: str, names: Mapping[str, str]) -> str:
    """A message with each whole id replaced by its short name. What is in backticks stays, as it is to be written."""
    return _QUOTE_OR_ID.sub(lambda word: names.get(word[0], word[0]), message)


def wrap(text: str, width: int, max_lines: int | None = None) -> list[str]:
    """The lines of a text, broken between words. What is left out is marked with `…`."""
    if cell_len(text) <= width:
        return [text]
    needed = text[: 2 * width * (max_lines + 1)] if max_lines else text
    lines = [each.plain for each in wrap_lines([Text(needed)], width)]
    if max_lines and len(lines) > max_lines:
        last = lines[max_lines - 1]
        fitting = last if cell_len(last) < width else last.rpartition(" ")[0] or set_cell_size(last, width - 1)
        lines[max_lines - 1 :] = [f"{fitting}…"]
    return lines


def wrap_lines(lines: Iterable[Text], width: int) -> Iterator[Text]:
    """Wraps styled lines, each under its own indent."""
    for each in lines:
        if each.cell_len <= width:
            yield each
            continue
        start = len(each) - len(each.plain.lstrip(" "))
        indent = " " * min(start, width // 2)
        for row in each[start:].wrap(get_console(), max(width - len(indent), 2)):
            row.rstrip()
            yield Text(indent) + row
