"""The log, newest first, and rollback."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from skilllog.engine.log import LogEntry
from skilllog.render import entry_lines, line, paragraph

from ..dialogs.edits import RollbackDialog
from ..state import State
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

    def __init__(self, state: State) -> None:
        super().__init__(state, self._draw)
        self._undone: set[int] = set()

    def update(self) -> None:
        entries, self._undone = self.state.snapshot.log[::-1], set()
        for entry in entries:
            if entry.undoes and entry.number not in self._undone:
                self._undone.add(entry.undoes)
        index = self.rows.index if len(entries) == len(self.rows.items) else 0
        self.rows.show(entries, index, _NO_ENTRIES)
        self.rows.border_title = f"Log: {len(entries):,}"
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        entry = self.rows.current
        self.detail.show([*entry_lines(entry), *paragraph(entry.trace or "", "dim", "    ")] if entry else ())

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if isinstance(entry := event.item, LogEntry):
            self.open_part(entry.source)

    def action_roll_back(self, whole_task: bool) -> None:
        if (entry := self.rows.current) and (entry.task or not whole_task):
            self.app.push_screen(RollbackDialog(self.state, entry, whole_task=whole_task))
        elif entry:
            self.notify("This entry belongs to no task; r rolls it back alone.")

    def _draw(self, entry: LogEntry) -> Text:
        is_undone = entry.number in self._undone
        return line(
            (f"{entry.number:>4}  ", "yellow"),
            (entry.summary, "dim" if is_undone else ""),
            (" (rolled back)" if is_undone else "", "italic"),
            (f"  {entry.reason[:200]}", "dim"),
        )
