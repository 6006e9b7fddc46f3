"""Makes and wraps styled lines. No markup is read in a user's text, and no control gets through to the terminal."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.text import Span, Text

from skilllog.engine.printing import printable

Lines = Iterable[Text]
Item = TypeVar("Item")
# A line break shows as a picture, after which a line may end too.
_WORD = re.compile(r"[^ ␊]*␊* *")
_ID = re.compile(r"""[^\s,;()`"']*[^\s,;()`"'.:]""")
_PIECE = re.compile(r"[^/:_-]*[/:_-]* *")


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
    """A message in which each whole id is replaced by its short name, if it has one."""
    return _ID.sub(lambda word: names.get(word[0], word[0]), message)


def wrap(text: str, width: int, max_lines: int | None = None) -> list[str]:
    """Breaks between words, and a longer word after `/`, `:`, `_` or `-`. What is left out is marked with `…`."""
    if cell_len(text) <= width:
        return [text]
    lines = list(islice(_lines(text, max(width, 2)), max_lines and max_lines + 1))
    if max_lines and len(lines) > max_lines:
        last = lines[max_lines - 1]
        fitting = last if cell_len(last) < width else last.rpartition(" ")[0] or set_cell_size(last, width - 1)
        lines[max_lines - 1 :] = [f"{fitting}…"]
    return lines


def wrap_lines(lines: Iterable[Text], width: int) -> Iterator[Text]:
    """Wraps styled lines as `wrap` does, each under its own indent."""
    for line in lines:
        if line.cell_len <= width:
            yield line
            continue
        position = len(line) - len(line.plain.lstrip(" "))
        indent = " " * min(position, width // 2)
        for row in wrap(line.plain[position:], width - len(indent)):
            start = line.plain.index(row, position)
            position = start + len(row)
            yield Text(indent) + line[start:position]


def _lines(text: str, width: int) -> Iterator[str]:
    current, used = "", 0
    for piece in _pieces(text, width):
        if current and used + cell_len(piece.rstrip(" ")) > width:
            yield current.rstrip(" ")
            current, used = "", 0
        current, used = current + piece, used + cell_len(piece)
    yield current.rstrip(" ")


def _pieces(text: str, width: int) -> Iterator[str]:
    for word in (found[0] for found in _WORD.finditer(text) if found[0]):
        for piece in [word] if cell_len(word.rstrip(" ")) <= width else filter(None, _PIECE.findall(word)):
            bare = piece.rstrip(" ")
            *whole, last = chop_cells(bare, width) if cell_len(bare) > width else [bare]
            yield from (*whole, last + piece[len(bare) :])
