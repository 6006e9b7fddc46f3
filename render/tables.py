"""The answers to a query, in columns or as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from rich.cells import cell_len
from rich.text import Text

from skilllog import Table
from skilllog.dsl import Value, as_text
from skilllog.engine.printing import printable

from .text import line, wrap

_GAP = "  "
_MIN_WIDTH = 12
_MAX_WORD_LENGTH = 60
_MAX_LINES = 6
_MAX_PADDING_WIDTH = 60
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def table_lines(table: Table, width: int | None = None, max_lines: int | None = None) -> Iterator[Text]:
    """A table in columns. With `width`, long cells wrap so that a row fits, on at most `max_lines` lines."""
    if not table.columns:
        yield line(("true", "green") if table.rows else ("false", "red"))
    else:
        yield from chain.from_iterable(table_rows(table, width, max_lines))


def table_rows(table: Table, width: int | None, max_lines: int | None = None) -> Iterator[list[Text]]:
    """The lines of the header, then those of each row."""
    return _rows(table.columns, [list(map(as_text, row)) for row in table.rows], width, max_lines)


def columns(header: Sequence[str], rows: Sequence[Sequence[str]], width: int | None = None) -> Iterator[Text]:
    return chain.from_iterable(_rows(header, rows, width, None))


def as_csv(table: Table) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([table.columns, *(map(_escape_formula, row) for row in table.rows)])
    return out.getvalue()


def _escape_formula(value: Value) -> Value:
    """Escapes a CSV cell with an apostrophe where it starts like a formula, which a spreadsheet would run."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip(" ").startswith(_FORMULA_STARTS) + printable(value, keep="\n\t")


def _rows(
    header: Sequence[str], rows: Sequence[Sequence[str]], width: int | None, max_lines: int | None
) -> Iterator[list[Text]]:
    cells = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    if not width:
        widths = [min(each, _MAX_PADDING_WIDTH) for each in widths]
        yield from ([_joined(row, widths, is_header=not number)] for number, row in enumerate(cells))
        return
    # One row is what was asked for, so it is shown whole.
    max_lines = max_lines or (_MAX_LINES if len(rows) > 1 else None)
    room = width - len(_GAP) * (len(widths) - 1)
    if sum(min(each, _MIN_WIDTH) for each in widths) > room:
        yield from _records(cells, width, max_lines)
        return
    if sum(widths) > room:
        words = [max(map(_longest_word, column)) for column in zip(*cells, strict=True)]
        least = [min(each, max(word, _MIN_WIDTH), _MAX_WORD_LENGTH) for each, word in zip(widths, words, strict=True)]
        widths = _shared(_shared([0] * len(widths), least, room), widths, room)
    for number, row in enumerate(cells):
        wrapped = (wrap(cell, each, max_lines) for cell, each in zip(row, widths, strict=True))
        yield [_joined(parts, widths, is_header=not number) for parts in zip_longest(*wrapped, fillvalue="")]


def _records(cells: list[list[str]], width: int, max_lines: int | None) -> Iterator[list[Text]]:
    """Rows with a line for each column, where the columns do not fit side by side. There is no header."""
    header, *rows = cells
    indent = min(max(map(cell_len, header)), width // 3)
    yield []
    for number, row in enumerate(rows):
        lines = [line()] if number else []
        for name, cell in zip(header, row, strict=True):
            parts = zip_longest(wrap(name, indent), wrap(cell, width - indent - len(_GAP), max_lines), fillvalue="")
            lines += [line((_padded(left, indent), "bold"), _GAP, right) for left, right in parts]
        yield lines


def _longest_word(cell: str) -> int:
    """The width of a cell that is one word, such as an id or a path, which is easier to read and copy unbroken."""
    return 0 if " " in cell else cell_len(cell)


def _shared(widths: list[int], wanted: list[int], room: int) -> list[int]:
    """Widens columns toward what they want: those that want little get it, and the others share what is left."""
    left, shared = room - sum(widths), widths.copy()
    for done, column in enumerate(sorted(range(len(widths)), key=lambda each: wanted[each] - widths[each])):
        more = min(wanted[column] - widths[column], left // (len(widths) - done))
        shared[column] += more
        left -= more
    return shared


def _joined(cells: Sequence[str], widths: list[int], *, is_header: bool) -> Text:
    return Text(_GAP.join(map(_padded, cells, widths)).rstrip(" "), "bold" if is_header else "")


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
