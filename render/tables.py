"""The answers to a query, in columns or as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from skilllog import Table, Value, as_text, printable

from .text import line

_GAP = "  "
_NARROWEST = 12
_WIDEST_PADDING = 60
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def table_lines(table: Table, width: int | None = None) -> Iterator[Text]:
    """A table in columns. With `width`, long cells are cut so that a row fits."""
    if not table.columns:
        yield line(("true", "green") if table.rows else ("false", "red"))
    else:
        yield from columns(table.columns, [list(map(as_text, row)) for row in table.rows], width)


def columns(header: Sequence[str], rows: Sequence[Sequence[str]], width: int | None = None) -> Iterator[Text]:
    cells = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    widths = _fitted(widths, width) if width else [min(each, _WIDEST_PADDING) for each in widths]
    for number, row in enumerate(cells):
        text = _GAP.join(_cell(cell, each, cut=bool(width)) for cell, each in zip(row, widths, strict=True))
        yield Text(text.rstrip(" "), "" if number else "bold")


def as_csv(table: Table) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([table.columns, *(map(_escape_formula, row) for row in table.rows)])
    return out.getvalue()


def _escape_formula(value: Value) -> Value:
    """Escapes a CSV cell with an apostrophe where it starts like a formula, which a spreadsheet would run."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip(" ").startswith(_FORMULA_STARTS) + printable(value, keep="\n\t")


def _fitted(widths: list[int], width: int) -> list[int]:
    """Fits columns to a width: narrow ones keep theirs, and the wide ones share what is left."""
    room, fitted = width - len(_GAP) * (len(widths) - 1), widths.copy()
    for done, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        fitted[column] = min(widths[column], max(room // (len(widths) - done), _NARROWEST))
        room -= fitted[column]
    return fitted


def _cell(text: str, width: int, *, cut: bool) -> str:
    length = cell_len(text)
    return set_cell_size(text, width - 1) + "…" if cut and length > width else text + " " * (width - length)
