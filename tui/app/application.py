"""Joins the views, the keys that work everywhere, and the work in the background.

The first frame needs only Textual, so all else is imported and mounted after it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.widgets import Static

from .views import VIEWS, view_class

if TYPE_CHECKING:
    from textual.command import Provider
    from textual.screen import Screen

    from skilllog import Library
    from skilllog.engine.views import LibraryMap

    from .state import State
    from .views.view import View
    from .widgets.top_bar import Frame

_MAX_ROWS = 100_000
_LOG_POLL_SECONDS = _CLOSING_SECONDS = 2
# For so long, the first map has the cores to itself.
_MAP_FIRST_SECONDS = 1.5
_WIDE_FROM = 120
_STYLES = Path(__file__).with_name("app.tcss")


def _part_hits() -> type[Provider]:
    from .views.view import PartHits

    return PartHits


class SkilllogApp(App[str]):
    """The app, for a library opened with `report_progress`, or a function that opens one after the first frame.

    `first_map` waits for a map that is being made elsewhere. If the library cannot be read, the result says why.
    """

    TITLE = "skilllog"
    ABOUT = "0 to 9 change the view, and so do F1 to F10. Tab changes the pane, and Ctrl-P opens the palette."
    COMMANDS = App.COMMANDS | {_part_hits}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE_FROM, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        # An editor keeps the digits for itself.
        *(Binding(f"{n},f{n or len(VIEWS)}", f"show_view({n})", show=False, priority=True) for n in range(len(VIEWS))),
        Binding("ctrl+c", "stop", show=False, priority=True, tooltip="Stop the work in progress"),
        Binding("ctrl+r", "reload", show=False, tooltip="Read the files again"),
        Binding("ctrl+t", "toggle_dark", show=False, tooltip="Switch between light and dark"),
        Binding("question_mark", "help", "Help", tooltip="Show the keys"),
        Binding("q", "quit", "Quit", tooltip="Quit; in an editor, Ctrl-Q does"),
    ]

    def __init__(
        self,
        library: Library | Callable[[], Library],
        *,
        watch_files: bool = True,
        first_map: Callable[[], LibraryMap | None] | None = None,
    ) -> None:
        super().__init__()
        self._library, self._watches_files, self._first_map = library, watch_files, first_map
        self._stop_watching = threading.Event()
        self._watcher = threading.Thread(target=self._watch_files, daemon=True)  # it never ends, so it is no worker
        self._frame: Frame | None = None
        self._views: dict[str, View] = {}
        self._shown = VIEWS[0]
        self._has_started_loading = False

    @cached_property
    def state(self) -> State:
        from ..interpreter import Interpreter
        from ..work import JobQueue
        from .jobs import Jobs
        from .state import State

        interpreter = Interpreter(self._library() if callable(self._library) else self._library, max_rows=_MAX_ROWS)
        return State(interpreter, Jobs(self, JobQueue(interpreter.scratchpad.interrupt)), self._update)

    @property
    def view(self) -> View:
        return self._views[self._shown]

    def compose(self) -> ComposeResult:
        yield Static(" Reading the library…", id="splash")

    def on_mount(self) -> None:
        self.call_after_refresh(self._start)

    def on_unmount(self) -> None:
        self._stop_watching.set()
        if self._watcher.is_alive():
            self._watcher.join(_CLOSING_SECONDS)
        if self._frame:
            self.state.jobs.queue.close()

    async def _start(self) -> Frame | None:
        """Mounts the frame, loads the library and starts watching, unless a key that was typed ahead has done so."""
        if not self._frame:
            from skilllog import BadInput

            from .widgets.top_bar import Frame

            try:
                state = self.state
            except BadInput as fault:
                self.exit(str(fault))
                return None
            self.stylesheet.read(_STYLES)
            self.refresh_css(animate=False)
            self._frame = Frame(state)
            with self.batch_update():
                await self.screen_stack[0].query("#splash").remove()
                await self.screen_stack[0].mount(self._frame)
                await self.action_show_view(0)
            if self._first_map:
                state.expects_map = True
                threading.Thread(target=self._wait_for_map, args=[self._first_map], daemon=True).start()
                self.set_timer(_MAP_FIRST_SECONDS, self._load)
            else:
                self._load()
        return self._frame

    def _wait_for_map(self, wait: Callable[[], LibraryMap | None]) -> None:
        """Has a thread of its own, which holds up neither the jobs nor leaving."""
        self.call_later(self.state.take_first_map, wait())
        self.call_later(self.call_after_refresh, self._load)

    def _load(self) -> None:
        if not self._has_started_loading:
            self._has_started_loading = True
            self.state.load(self.exit)
            self.set_interval(_LOG_POLL_SECONDS, self._notice_other_writers)
            if self._watches_files:
                self._watcher.start()

    def _watch_files(self) -> None:
        from skilllog import BadInput, operations

        library = self.state.scratchpad.opened
        try:
            for paths in operations.wait_for_changes(lambda: library.session, self._stop_watching):
                self.call_later(self.state.reload, paths)
        except BadInput as fault:
            self.call_later(self.state.jobs.notify, f"{fault}. Ctrl-R reloads.", "warning")

    def _notice_other_writers(self) -> None:
        if not self.state.jobs.is_busy:
            self.state.refresh(quietly=True)

    def _update(self) -> None:
        if self._frame:
            self._frame.update()
            self.view.catch_up()
            self.refresh_bindings()

    async def action_show_part(self, part: str, from_map: bool = False) -> None:
        await self.action_show_view(VIEWS.index("Parts" if part in self.state.snapshot.parts else "Skills"))
        self.view.visit(part, from_map=from_map)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "stop":  # otherwise Ctrl-C copies
            return bool(self._frame) and self.state.is_loaded and self.state.jobs.is_busy
        return action != "show_view" or not self.screen.is_modal

    async def action_show_view(self, number: int) -> None:
        frame, title = await self._start(), VIEWS[number]
        if not frame:
            return
        if title not in self._views:
            self._views[title] = view_class(title)(self.state)
            await frame.stage.mount(self._views[title])
        self._shown = title
        self.screen_stack[0].minimize()
        if number:
            self._load()
        for view in self._views.values():
            view.display = view is self.view
        frame.current = number
        self._update()
        self.view.enter()

    async def action_find_skill(self, by_meaning: bool) -> None:
        if not self.state.is_loaded:
            return
        await self.action_show_view(VIEWS.index("Skills" if self.state.skills else "Parts"))
        await self.run_action(f"find({by_meaning and bool(self.state.skills)})", self.view)

    def action_stop(self) -> None:
        self.state.jobs.cancel_running()

    async def action_reload(self) -> None:
        if await self._start():
            self.state.reload()

    async def action_help(self) -> None:
        from skilllog.render import line

        from .dialogs.dialog import TextDialog

        await self._start()
        first, *others = sorted(VIEWS, key=lambda title: title != self._shown)
        lines = []
        for title in (first, "Everywhere", *others):
            owner = view_class(title) if title in VIEWS else self
            keys = (line((f"  {key:>6}  ", "bold cyan"), each.tooltip) for key, each in self._keys(owner.BINDINGS))
            lines += [line((title, "bold")), line("  ", owner.ABOUT), *keys, line()]
        self.push_screen(TextDialog("Help", lines))

    async def action_quit(self) -> None:
        from .dialogs.dialog import ConfirmDialog

        unsaved = " and ".join(filter(None, (view.unsaved for view in self._views.values())))
        if unsaved and not isinstance(self.screen, ConfirmDialog):
            dialog = ConfirmDialog("Not saved", f"Quit, and lose {unsaved}?")
            self.push_screen(dialog, lambda agreed: self.exit() if agreed else None)
        else:
            self.exit()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for number, title in enumerate(VIEWS):
            yield SystemCommand(f"Go to {title}", f"Key: {number}", partial(self.action_show_view, number))
        for owner in (self.view, self) if self._views else ():
            for key, each in self._keys(owner.BINDINGS):
                yield SystemCommand(each.tooltip, f"Key: {key}", partial(self.run_action, each.action, owner))
        yield SystemCommand("Choose a theme", "", self.action_change_theme)

    def _keys(self, bindings: Iterable[BindingType]) -> Iterable[tuple[str, Binding]]:
        """The bindings that have a tooltip, each with its first key as it is shown."""
        told = (each for each in bindings if isinstance(each, Binding) and each.tooltip)
        return ((self.get_key_display(each.with_key(each.key.partition(",")[0])), each) for each in told)
