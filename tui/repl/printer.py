"""Writes replies: data to standard output, a page at a time on a terminal, and all else to standard error."""

import sys
from collections import deque

from rich.console import Console
from rich.text import Text

from skilllog import to_json
from skilllog.cli.commands import Reply
from skilllog.cli.output import show, write
from skilllog.dsl import plural
from skilllog.render import as_csv, paragraph, table_lines, table_rows, wrap

_ROWS_AROUND_A_PAGE = 4


class Printer:
    """Prints replies in pages. The next waits for Enter at the ordinary prompt, so there is no pager to get out of."""

    def __init__(self, *, pages: bool) -> None:
        self._pages = pages
        self._out, self._err = Console(soft_wrap=True), Console(soft_wrap=True, stderr=True)
        self._header: list[Text] = []
        self._waiting: deque[list[Text]] = deque()  # rows, each with its lines
        self._unit = "line"
        self._note = ""

    @property
    def has_pages(self) -> bool:
        return bool(self._waiting)

    def reply(self, reply: Reply, form: str, width: int | None) -> None:
        self.drop_pages()
        table, data = reply.table, reply.table.dicts() if reply.table and form == "json" else reply.data
        if form == "json" and data is not None:
            write(to_json(data, indent=2 if sys.stdout.isatty() else None) + "\n")
        elif table and table.columns and form == "csv":
            write(as_csv(table))
        elif table and table.columns:
            self._header, *rows = table_rows(table, width)
            self._waiting, self._unit = deque(rows), "row"
            self._header = self._header if rows or not self._pages else []
        else:
            self._waiting, self._unit = deque([each] for each in (table_lines(table) if table else reply.lines)), "line"
        for warning in filter(None, reply.warnings):
            self._tell(warning, "yellow")
        self._note = reply.note
        self.turn_page(to_the_end=not self._pages)
        if reply.error:
            self._tell(reply.error, "red")

    def turn_page(self, *, to_the_end: bool) -> None:
        page, room = [*self._header], max(self._out.height - _ROWS_AROUND_A_PAGE, 2) - len(self._header)
        while self._waiting:
            room -= (
                0 if to_the_end else sum((each.cell_len - 1) // self._out.width + 1 or 1 for each in self._waiting[0])
            )
            if room < 0 and len(page) > len(self._header):
                break
            page += self._waiting.popleft()
        show(page)
        left = plural(len(self._waiting), f"more {self._unit}")
        more = f"Enter or `all` for {left}" if self._waiting else ""
        if note := "; ".join(filter(None, (self._note, more))):
            self.note(note)

    def drop_pages(self) -> None:
        self._header, self._waiting = [], deque()

    def note(self, note: str) -> None:
        self._tell(note, "dim")

    def _tell(self, message: str, style: str) -> None:
        first, *rest = paragraph(message)
        # Later lines quote rules with a caret below, so they stay as they are.
        head = wrap(first.plain, self._err.width) if self._pages else [first.plain]
        self._err.print(Text("\n").join([*(Text(each, style) for each in head), *rest]))
