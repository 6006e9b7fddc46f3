"""Joins the views, the keys that work everywhere, and the work in the background."""

from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import Footer, Static

from skilllog import Library
from skilllog.render import line

from ..interpreter import Interpreter
from ..work import JobQueue
from .dialogs.choices import ConfirmDialog
from .dialogs.help import HelpDialog
from .jobs import Jobs
from .palette import SkillHits
from .state import State
from .views import VIEWS, PartsView, ShowSkill, SkillsView, View
from .watching import FilesChanged, FileWatch, WatchFailed
from .widgets.top_bar import TopBar

_MOST_ROWS = 100_000
_LOG_POLL_SECONDS = 2
_WIDE_FROM = 120


class SkilllogApp(App[str]):
    """The app, for a library opened with `report_progress`. If that cannot be read, the result says why."""

    TITLE = "skilllog"
    CSS_PATH = "app.tcss"
    COMMANDS = App.COMMANDS | {SkillHits}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE_FROM, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        # An editor keeps the digits for itself.
        *(Binding(f"{n},f{n}", f"show_view({n})", show=False, priority=True) for n in range(1, len(VIEWS) + 1)),
        Binding("ctrl+c", "stop", show=False, priority=True, tooltip="Stop the work in progress"),
        Binding("ctrl+r", "reload", show=False, tooltip="Read the files again"),
        Binding("ctrl+t", "toggle_dark", show=False, tooltip="Switch between light and dark"),
        Binding("question_mark", "help", "Help", tooltip="Show the keys"),
        Binding("q", "quit", "Quit", tooltip="Quit; in an editor, Ctrl-Q does"),
    ]

    def __init__(self, library: Library, *, watch_files: bool = True) -> None:
        super().__init__()
        interpreter = Interpreter(library, most_rows=_MOST_ROWS)
        self.state = State(interpreter, Jobs(self, JobQueue(interpreter.scratchpad.interrupt)), self._update)
        self._watches_files = watch_files
        self._file_watch: FileWatch | None = None
        self._skills = SkillsView(self.state)
        self._views: dict[type[View], View] = {SkillsView: self._skills}
        self.view: View = self._skills
        self._top_bar = TopBar(self.state, [view.TITLE for view in VIEWS])
        self._problem, self._stage = Static(id="problem"), Container(self.view, id="stage")

    def compose(self) -> ComposeResult:
        yield self._top_bar
        yield self._problem
        yield self._stage
        yield Footer()

    def on_mount(self) -> None:
        self._top_bar.mark(1)
        self._update()
        self.call_after_refresh(self._start)

    def on_unmount(self) -> None:
        if self._file_watch:
            self._file_watch.close()
        self.state.jobs.queue.close()

    def _start(self) -> None:
        """Loads the library and starts watching, after the first frame so as not to share the processor with it."""
        self.state.load(self.exit)
        self.set_interval(_LOG_POLL_SECONDS, self._notice_other_writers)
        if self._watches_files:
            self._file_watch = FileWatch(self.state.interpreter.scratchpad.opened, self)

    def _notice_other_writers(self) -> None:
        if not self.state.jobs.is_busy:
            self.state.refresh(quietly=True)

    def _update(self) -> None:
        problem = self.state.problem.partition("\n")[0]
        self._problem.display = bool(problem)
        self._problem.update(line(("Not reloaded: ", "bold"), problem))
        self._top_bar.update()
        self.view.update()
        if self.view is self._skills and self.state.is_loaded:
            self.refresh_bindings()
            if not self.state.skills and self.state.snapshot.parts and PartsView not in self._views:
                self.call_later(self.action_show_view, VIEWS.index(PartsView) + 1)

    def on_files_changed(self, _: FilesChanged) -> None:
        self.state.reload()

    def on_watch_failed(self, event: WatchFailed) -> None:
        self.state.jobs.notify(f"{event.reason}. Ctrl-R reloads.", "warning")

    async def on_show_skill(self, event: ShowSkill) -> None:
        is_other_part = event.skill in self.state.snapshot.parts
        await self.action_show_view(VIEWS.index(PartsView if is_other_part else SkillsView) + 1)
        if isinstance(self.view, PartsView):
            self.view.visit(event.skill)
        else:
            self._skills.explorer.visit(event.skill)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "stop":  # otherwise Ctrl-C copies
            return self.state.is_loaded and self.state.jobs.is_busy
        return action != "show_view" or not self.screen.is_modal

    async def action_show_view(self, number: int) -> None:
        kind, earlier = VIEWS[number - 1], self.view
        if kind not in self._views:
            self._views[kind] = kind(self.state)
            await self._stage.mount(self._views[kind])
        self.view = self._views[kind]
        earlier.display, self.view.display = False, True
        self._top_bar.mark(number)
        self.view.update()
        self.view.enter()

    def action_stop(self) -> None:
        self.state.jobs.cancel_running()

    def action_reload(self) -> None:
        self.state.reload()

    def action_help(self) -> None:
        everywhere = (
            f"1 to {len(VIEWS)} or F1 to F{len(VIEWS)} change the view, Tab the pane. Ctrl-P opens the palette."
        )
        views = sorted(VIEWS, key=lambda view: view is not type(self.view))
        first, *others = ((view.TITLE, view.ABOUT, view.BINDINGS) for view in views)
        self.push_screen(HelpDialog([first, ("Everywhere", everywhere, self.BINDINGS), *others]))

    async def action_quit(self) -> None:
        unsaved = " and ".join(filter(None, (view.unsaved for view in self._views.values())))
        if unsaved and not isinstance(self.screen, ConfirmDialog):
            dialog = ConfirmDialog("Not saved", f"Quit, and lose {unsaved}?")
            self.push_screen(dialog, lambda agreed: self.exit() if agreed else None)
        else:
            self.exit()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for number, view in enumerate(VIEWS, 1):
            yield SystemCommand(f"Go to {view.TITLE}", f"Key: {number}", partial(self.action_show_view, number))
        for owner in (self.view, self):
            for binding in owner.BINDINGS:
                if isinstance(binding, Binding) and binding.tooltip:
                    key = self.get_key_display(next(iter(Binding.make_bindings([binding]))))
                    yield SystemCommand(binding.tooltip, f"Key: {key}", partial(self.run_action, binding.action, owner))
        yield SystemCommand("Choose a theme", "", self.action_change_theme)
