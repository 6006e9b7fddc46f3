"""Statements as in the REPL, with the answers in a table."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable

from skilllog import Table
from skilllog.cli.commands import Reply
from skilllog.dsl import Value, as_text
from skilllog.engine.datalog import Step
from skilllog.render import line, paragraph, table_lines

from ...interpreter import split, starter_lines, starter_queries, with_values
from ..dialogs.dialog import ProofDialog
from ..dialogs.graphs import table_dialog
from ..state import State
from ..widgets.editor import Editor
from ..widgets.lines import TextPane
from .view import View

_RUNNING = "Running"
_ROWS_AT_A_TIME = 200
_MAX_CELL_WIDTH = 100


class QueryView(View):
    ABOUT = (
        "It takes all that the REPL does: queries, rules and commands. Enter runs, Tab completes, Ctrl-J starts a new"
        " line, and ↑ brings back earlier statements. Enter or a second click on a skill in the table opens it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "why", "Why", tooltip="Open the proof of the row"),
        Binding("g", "graph", "Graph", tooltip="Draw the rows as a graph"),
        Binding("escape", "switch", "Editor/results", tooltip="Move between the editor and the results"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._editor = Editor(lambda: state.snapshot.vocabulary, prompt=True)
        self._editor.border_title = "Query"
        self._editor.border_subtitle = "enter runs · tab completes · ↑ recalls · F1 leaves"
        self._grid: DataTable[Text] = DataTable(zebra_stripes=True)
        self._pane = TextPane()
        self._table: Table | None = None
        self._grid.display = False

    def compose(self) -> ComposeResult:
        yield from (self._editor, self._grid, self._pane, self._editor.menu)

    def renew(self) -> None:
        if not self._editor.earlier:
            self.state.jobs.start("Choosing examples", lambda: starter_queries(self.state.library), self._offer)

    @property
    def unsaved(self) -> str:
        return "the definitions that you typed" if self.state.scratchpad.user_rules.definitions else ""

    def on_editor_submitted(self) -> None:
        text, interpreter = self._editor.text.rstrip(), self.state.interpreter
        if not (statements := split(text)):
            return
        self._editor.earlier.append(text)
        interpreter.width = self.size.width - 5
        self.state.jobs.start(
            _RUNNING,
            lambda: [reply for step in interpreter.steps(statements) for reply in interpreter.run(step)],
            self._show,
            lambda problem: self._show([Reply(error=problem)]),
        )

    def on_mount(self) -> None:
        self.watch(self._grid, "scroll_y", self._add_rows, init=False)

    def on_data_table_cell_selected(self, event: DataTable.CellSelected) -> None:
        row, column = event.coordinate
        if self._table:
            self.open_part(self._table.rows[row][column])

    def action_why(self) -> None:
        if table := self._table:
            row = table.rows[self._grid.cursor_row] if table.rows and table.columns else ()
            self.prove(with_values(table.query, dict(zip(table.columns, row, strict=False))))

    def action_graph(self) -> None:
        if self._table and self._grid.display:
            self.ask(table_dialog(self.state.graph, self._table), self.open_part)

    def action_switch(self) -> None:
        results = self._grid if self._grid.display else self._pane
        (results if self._editor.has_focus else self._editor).focus()

    def _offer(self, starters: list[tuple[str, str]]) -> None:
        if not self._editor.earlier:
            self._editor.earlier = [query for query, _ in reversed(starters)]
            self._pane.show(starter_lines(starters, self._pane.room))

    def _show(self, replies: list[Reply]) -> None:
        last = replies[-1]
        self._table = last.table
        has_grid = bool(last.table and last.table.columns and last.table.rows and not any(r.error for r in replies))
        self._grid.display, self._pane.display = has_grid, not has_grid
        self._grid.clear(columns=True)
        self._grid.border_title = self._pane.border_title = line(last.note if last.table or last.lines else "")
        self._pane.border_subtitle = "esc, then w says why" if last.table else ""
        if last.table and has_grid:
            self._grid.add_columns(*map(line, last.table.columns))
            self._grid.border_subtitle = "enter opens a skill · w says why · g draws · esc edits"
            self._add_rows()
            self._grid.focus()
        else:
            self._pane.show(each for reply in replies for each in _lines(reply))
            if not any(reply.error or reply.table for reply in replies):
                self._editor.set_text("")
        if isinstance(last.data, Step):
            self.app.push_screen(ProofDialog(last.data, last.warnings))
        self.state.refresh()
        if self.state.interpreter.is_over:
            self.state.interpreter.is_over = False
            self.app.call_later(self.app.action_quit)

    def _add_rows(self, y: float = 0) -> None:
        """Adds rows once the table is scrolled to `y` near its end. A DataTable measures every row that it has."""
        start = self._grid.row_count
        if self._table and self._grid.columns and y >= start - _ROWS_AT_A_TIME // 2:
            self._grid.add_rows([map(self._cell, row) for row in self._table.rows[start : start + _ROWS_AT_A_TIME]])

    def _cell(self, value: Value) -> Text:
        cell = line((as_text(value)[: 2 * _MAX_CELL_WIDTH], "cyan" if self.state.part(value) else ""))
        cell.truncate(_MAX_CELL_WIDTH, overflow="ellipsis")
        cell.justify = "left" if isinstance(value, str) else "right"
        return cell


def _lines(reply: Reply) -> list[Text]:
    lines = [*(table_lines(reply.table) if reply.table else reply.lines)]
    if reply.table and reply.table.columns and not reply.table.rows:
        lines = [line("Nothing matches.")]
    lines += [each for warning in filter(None, reply.warnings) for each in paragraph(warning, "yellow")]
    if reply.error:
        lines += paragraph(reply.error, "red")
    return lines or [line(reply.note)]
