"""Reads an input's rows from CSV. The declared column names find the header, and with it the separator."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, islice
from operator import itemgetter

from skilllog.dsl import EXACT_RANGE, BadInput, Column, Row, Value, is_too_large, parse_number, plural

from .row_set import Columns

_SEPARATORS = ",;\t|"
_LAST_HEADER_LINE = 50
_RECORDS_PER_BATCH = 500
_TOTAL = re.compile(r"(Grand [Tt]otal|Totals?|TOTALS?|Sum):?")


class CsvTable(Columns):
    def __init__(self, columns: Sequence[Sequence[Value]], lines: Sequence[int]) -> None:
        super().__init__(columns)
        self._lines = lines

    @cached_property
    def lines(self) -> dict[Row, int]:
        """Each row once, with the line on which it first stands."""
        first: dict[Row, int] = {}
        for row, line in zip(self, self._lines, strict=True):
            first.setdefault(row, line)
        return first


def read_table(name: str, text: str, columns: Sequence[Column]) -> CsvTable:
    text = text.lstrip("\ufeff")
    wanted = [_key(column.name) for column in columns]
    separator, header_line, header = _find_header(name, text, columns)
    for column, key in zip(columns, wanted, strict=True):
        if header.count(key) > 1:
            raise BadInput(f"{name}:{header_line}: two columns are called `{column.name}`")
    positions = [header.index(key) for key in wanted]
    lines: list[int] = []
    cells: list[list[str]] = [[] for _ in columns]
    last: list[str] = []
    for starts, records in _batches(name, text, separator, header_line):
        if not _are_plain(records, header):
            places = (f"{name}:{line}" for line in starts)
            kept = [_is_data(*each, header, max(positions), separator) for each in zip(records, places, strict=True)]
            starts, records = list(compress(starts, kept)), list(compress(records, kept))
        for position, found in zip(positions, cells, strict=True):
            found += map(str.strip, map(itemgetter(position), records))
        lines += starts
        last = records[-1] if records else last
    values = [_column(found, column, separator, name, lines) for found, column in zip(cells, columns, strict=True)]
    if len(lines) > 1 and _is_total([cell.strip() for cell in last]):
        raise BadInput(f"{name}:{lines[-1]}: this row looks like a total; delete it, or move it up if it is data")
    return CsvTable(values, lines)


def _are_plain(records: Sequence[list[str]], header: Sequence[str]) -> bool:
    """Whether the records need no check one by one: all have the header's width, and none is blank or repeats it."""
    if set(map(len, records)) != {len(header)}:
        return False
    firsts = "\n".join(map(itemgetter(0), records)).lower()
    blank_or_heading = r"\n[^\S\n]*(?:" + r"[\s_-]+".join(map(re.escape, header[0].split("_"))) + r"\s*)?\n"
    return not re.search(blank_or_heading, f"\n{firsts}\n")


def _is_data(record: Sequence[str], place: str, header: Sequence[str], last_needed: int, separator: str) -> bool:
    cells = list(map(str.strip, record))
    if not any(cells):
        return False
    # Files that were joined repeat their header. In a single column that could as well be a value.
    if list(map(_key, cells)) == header:
        if len(header) == 1:
            raise BadInput(f"{place}: this row repeats the header; if it is a value, add a second column")
        return False
    if len(cells) <= last_needed or any(cells[len(header) :]):
        advice = f"; put a value that holds `{separator}` in double quotes" if len(cells) > len(header) else ""
        raise BadInput(f"{place}: this row has {plural(len(cells), 'cell')}, and the header has {len(header)}{advice}")
    return True


def _column(cells: list[str], column: Column, separator: str, name: str, lines: Sequence[int]) -> Sequence[Value]:
    if (column.type == "Text" and not column.enumeration) or (column.type == "Skill" and all(cells)):
        return list(map(sys.intern, cells))  # a join then compares addresses, and a repeated name is held once
    first_lines = dict(zip(reversed(cells), reversed(lines), strict=True))
    values = {cell: _value(cell, column, separator, f"{name}:{first_lines[cell]}") for cell in dict.fromkeys(cells)}
    return list(map(values.__getitem__, cells))


def _is_total(cells: Sequence[str]) -> bool:
    label, *rest = filter(None, cells)
    return bool(rest and _TOTAL.fullmatch(label)) and all(parse_number(cell) is not None for cell in rest)


def _find_header(name: str, text: str, columns: Sequence[Column]) -> tuple[str, int, list[str]]:
    wanted = {_key(column.name) for column in columns}
    nearest: tuple[int, set[str]] = 0, wanted
    for number, line in zip(range(1, _LAST_HEADER_LINE + 1), io.StringIO(text, newline=""), strict=False):
        for separator in _SEPARATORS:
            try:
                header = [_key(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            except csv.Error:
                continue
            if wanted <= set(header):
                return separator, number, header
            nearest = min(nearest, (number, wanted - set(header)), key=lambda near: len(near[1]))
    if nearest[0]:
        missing = " or ".join(f"`{column.name}`" for column in columns if _key(column.name) in nearest[1])
        raise BadInput(f"{name}:{nearest[0]}: the header has no column {missing}; add it, or change the declaration")
    names = ", ".join(f"`{column.name}`" for column in columns)
    raise BadInput(f"{name}: found no header row that names the columns {names}; add one, or change the declaration")


def _batches(name: str, text: str, separator: str, header_line: int) -> Iterator[tuple[list[int], list[list[str]]]]:
    """The line on which each record below the header starts, and its cells."""
    stream = io.StringIO(text.replace("\r\n", "\n"), newline="")
    for _ in range(header_line):
        next(stream)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        start, records = header_line + reader.line_num + 1, list[list[str]]()
        try:
            records += islice(reader, _RECORDS_PER_BATCH)
        except csv.Error as fault:
            line = _starts(start, records)[-1]
            raise BadInput(f"{name}:{line}: this row is not CSV ({fault}); check its quotes") from None
        if not records:
            return
        lines = list(range(start, header_line + reader.line_num + 1))
        yield (lines if len(lines) == len(records) else _starts(start, records)[:-1]), records


def _starts(first: int, records: Sequence[list[str]]) -> list[int]:
    """The line on which each record starts, and then the one after the last. A quoted cell may hold line ends."""
    heights = (1 + sum(cell.count("\n") + cell.count("\r") for cell in record) for record in records)
    return list(accumulate(heights, initial=first))


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().lower())


def _value(cell: str, column: Column, separator: str, place: str) -> Value:
    # A spreadsheet saves merged cells so: the first has the value, and the others are empty.
    if column.type == "Skill" and not cell:
        raise BadInput(f"{place}: `{column.name}` takes a skill, not an empty cell; fill it in, or delete the row")
    if (declared := column.enumeration) and cell not in declared.values:
        raise BadInput(f'{place}: "{cell}" in `{column.name}` is no `{declared.name}`; {declared.hint(cell)}')
    if column.type != "Number":
        return cell
    # Spreadsheets that separate with `;` write a thousand as 1.000.
    if separator == ";" and re.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}", cell):
        advice = f"write {cell.replace('.', '')} or {cell}0"
        raise BadInput(f'{place}: "{cell}" in `{column.name}` could be a decimal or thousands; {advice}')
    if is_too_large(cell):
        raise BadInput(f"{place}: {cell} in `{column.name}` is too large; {EXACT_RANGE}, so declare an id as Text")
    if (number := parse_number(cell)) is None:
        found = f'"{cell}"' if cell else "an empty cell"
        raise BadInput(
            f"{place}: `{column.name}` takes a number, not {found}; write it like 1234.5, or declare it Text"
        )
    return number
