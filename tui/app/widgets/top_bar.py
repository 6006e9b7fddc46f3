"""What surrounds every view: the row of views, what the app is working on, any problem with the files, and the keys."""

import time
from collections import Counter

from rich.style import Style
from rich.text import Text
from textual.containers import Container, Vertical
from textual.widgets import Footer, Static

from skilllog.render import SEVERITY_STYLES, line

from ..state import State
from ..views import VIEWS
from .finding_rows import SEVERITY_MARKS

_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_STATUS_COLUMNS = 16  # up to this width, the status comes before the views' titles


class Frame(Vertical):
    """`current` is the number of the view on the `stage`."""

    def __init__(self, state: State) -> None:
        self._state, self._bar, self._problem = state, Static(id="top"), Static(id="problem")
        self.stage, self.current = Container(id="stage"), 0
        super().__init__(self._bar, self._problem, self.stage, Footer())
        self._problem.display = self._bar.auto_links = False
        self._said, self._summary = Text(), Text()

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._tick)

    def update(self) -> None:
        problem, report = self._state.problems.get("files", "").partition("\n")[0], self._state.report
        self._problem.display = bool(problem)
        self._problem.update(line(("Not reloaded: ", "bold"), problem))
        counts = Counter[str](finding.severity for finding in report.findings) if report else Counter()
        marks = ((f" {mark} {counts[s]:,}", SEVERITY_STYLES[s]) for s, mark in SEVERITY_MARKS.items() if counts[s])
        self._summary = line(*marks)
        self._tick()

    def _tick(self) -> None:
        job, status, amount = self._state.jobs.queue.running, self._summary.copy(), ""
        if job and job.title and not job.future.done():
            task, done, total = ("Stopping", 0, None) if job.is_cancelled else job.progress
            seconds = time.monotonic() - job.started
            amount = f" {100 * done // total}%" if total else f" {seconds:.0f} s" if seconds >= 1 else ""
            status = line((_FRAMES[int(seconds / _FRAME_SECONDS) % len(_FRAMES)], "cyan"), f" {task}")
        tabs = self._tabs(self.size.width - 2 - min(status.cell_len + len(amount), _STATUS_COLUMNS))
        # On a narrow screen the task's name gives way to its progress.
        room = self.size.width - 1 - tabs.cell_len
        status.truncate(max(room - 1 - len(amount), 1), overflow="ellipsis")
        status.append(amount)
        if amount and self._state.is_loaded and status.cell_len + len("  ^c stops") <= room:
            status.append("  ^c stops", "dim")
        status.align("right", max(room, 0))
        if (said := tabs + status) != self._said:
            self._said = said
            self._bar.update(said, layout=False)

    def _tabs(self, room: int) -> Text:
        """The last views are shown by their numbers alone, where the titles do not fit."""
        gap, titles = "" if self.screen.has_class("-narrow") else " ", list(VIEWS)
        for number in reversed(range(len(titles))):
            if number != self.current and sum(len(f" 0{gap}{title}{gap}") for title in titles) > room:
                titles[number] = ""
        tabs = Text()
        for number, title in enumerate(titles):
            tab = line(" ", (f"{number}{gap}", "dim"), title + gap)
            tab.stylize(Style(reverse=number == self.current, meta={"@click": f"app.show_view({number})"}))
            tabs += tab
        return tabs
