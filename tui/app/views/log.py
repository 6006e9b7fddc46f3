"""The log, newest first, and rollback."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from skilllog import Library
from skilllog.engine.log import LogEntry
from skilllog.render import Lines, entry_lines, line, paragraph

from ..dialogs.edits import ChangeDialog
from ..widgets.lines import Rows
from .view import ListView

_NO_ENTRIES = (
    "Nothing is logged yet. Edges that you add (1, then a) come here, with agents' edits over MCP"
    " and the runs that `skilllog record` or `skilllog import` brings in."
)


class LogView(ListView[LogEntry]):
    ABOUT = "Every edit and run, newest first. A rollback is a new entry, and can be rolled back too."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "roll_back(False)", "Roll back", tooltip="Roll back the entry"),
        Binding("t", "roll_back(True)", "Roll back its task", tooltip="Roll back every edit of the entry's task"),
    ]

    _undone: set[int]

    def update(self) -> None:
        entries, self._undone = self.state.snapshot.log[::-1], set()
        for entry in entries:
            if entry.undoes and entry.number not in self._undone:
                self._undone.add(entry.undoes)
        self.show_rows(entries, self.rows.index if len(entries) == len(self.rows.items) else 0, _NO_ENTRIES)
        self.rows.border_title = f"Log: {len(entries):,}"

    def details(self, entry: LogEntry) -> Lines:
        return [*entry_lines(entry), *paragraph(entry.trace or "", "dim", "    ")]

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if isinstance(entry := event.item, LogEntry):
            self.open_part(entry.source)

    def action_roll_back(self, whole_task: bool) -> None:
        if (entry := self.rows.current) and (entry.task or not whole_task):
            task, number = (entry.task, None) if whole_task else (None, entry.number)
            heading = f"Roll back the task {task}" if task else f"Roll back entry {number}"
            self.app.push_screen(ChangeDialog(self.state, heading, partial(Library.rollback, task=task, entry=number)))
        elif entry:
            self.notify("This entry belongs to no task; r rolls it back alone.")

    def row(self, entry: LogEntry) -> Text:
        is_undone = entry.number in self._undone
        return line(
            (f"{entry.number:>4}  ", "yellow"),
            (entry.summary, "dim" if is_undone else ""),
            (" (rolled back)" if is_undone else "", "italic"),
            (f"  {entry.reason[:200]}", "dim"),
        )
