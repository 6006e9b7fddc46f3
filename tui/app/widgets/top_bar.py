"""What surrounds every view: the row of views, what the app is working on, any problem with the files, and the keys."""

import time
from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.reactive import reactive
from textual.widgets import Footer, Static

from skilllog.render import SEVERITY_STYLES, line

from ..state import State
from ..views import VIEWS
from .skill_list import SEVERITY_MARKS

_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_STATUS_COLUMNS = 16  # up to this width, the status comes before the views' titles


class ViewTab(Static):
    is_short = reactive(False, layout=True)

    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self.number, self.title = number, title

    def render(self) -> Text:
        gap = "" if self.screen.has_class("-narrow") else " "
        return line((f"{self.number}{gap}", "dim"), "" if self.is_short else self.title)

    async def on_click(self) -> None:
        await self.run_action(f"app.show_view({self.number})")


class TopBar(Horizontal):
    def __init__(self, state: State, titles: Sequence[str]) -> None:
        super().__init__()
        self._state = state
        self._tabs = [ViewTab(number, title) for number, title in enumerate(titles)]
        self._status = Static(id="status")
        self._said, self._summary = Text(), Text()

    def compose(self) -> ComposeResult:
        yield from self._tabs
        yield self._status

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._tick)

    def mark(self, number: int) -> None:
        for tab in self._tabs:
            tab.set_class(tab.number == number, "-current")

    def update(self) -> None:
        severities: list[str] = (
            [finding.severity for finding in self._state.report.findings] if self._state.report else []
        )
        counts = ((severity, severities.count(severity)) for severity in SEVERITY_MARKS)
        self._summary = line(
            *((f"  {SEVERITY_MARKS[s]} {count:,}", SEVERITY_STYLES[s]) for s, count in counts if count)
        )
        self._tick()

    def _tick(self) -> None:
        job, said = self._state.jobs.queue.running, self._summary
        if job and job.title and not job.future.done():
            task, done, total = ("Stopping", 0, None) if job.is_cancelled else job.progress
            seconds = time.monotonic() - job.started
            amount = f" {100 * done // total}%" if total else f" {seconds:.0f} s" if seconds >= 1 else ""
            frame = _FRAMES[int(seconds / _FRAME_SECONDS) % len(_FRAMES)]
            said = line((frame, "cyan"), f" {task}")
            self._make_room(said.cell_len + len(amount))
            # On a narrow screen the task's name gives way to its progress.
            said.truncate(max(self._status.size.width - len(amount), 1), overflow="ellipsis")
            said.append(amount)
            if self._state.is_loaded and said.cell_len + len("  ^c stops") <= self._status.size.width:
                said.append("  ^c stops", "dim")
        else:
            self._make_room(said.cell_len)
        if said != self._said:
            self._said = said
            self._status.update(said, layout=False)

    def _make_room(self, columns: int) -> None:
        """Shows the last views by their numbers alone, where the status would not fit beside their titles."""
        around_title = len(" 0" if self.screen.has_class("-narrow") else " 0  ")
        taken = sum(around_title + len(tab.title) for tab in self._tabs) + self._status.styles.padding.right
        room = self.size.width - taken
        for tab in reversed(self._tabs):
            tab.is_short = room < min(columns, _STATUS_COLUMNS) and not tab.has_class("-current")
            room += len(tab.title) if tab.is_short else 0


class Frame(Vertical):
    def __init__(self, state: State) -> None:
        self._state, self._problem = state, Static(id="problem")
        self.top_bar, self.stage = TopBar(state, VIEWS), Container(id="stage")
        super().__init__(self.top_bar, self._problem, self.stage, Footer())
        self._problem.display = False

    def update(self) -> None:
        problem = self._state.problem.partition("\n")[0]
        self._problem.display = bool(problem)
        self._problem.update(line(("Not reloaded: ", "bold"), problem))
        self.top_bar.update()
