"""The base classes of the views, and the ways to open a part in one."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, Generic

from rich.text import Text
from textual.app import ComposeResult
from textual.command import Hit, Hits, Provider
from textual.containers import Vertical

from skilllog.engine.printing import printable
from skilllog.engine.views import LibraryMap
from skilllog.render import line

from ..dialogs.dialog import Answer, Dialog, PickDialog, ProofDialog
from ..state import ShownLibrary, State
from ..widgets.lines import Item, Rows, TextPane
from ..widgets.skill_list import matching_skills

_MAX_HITS = 15
# Below any command that matches well.
_HIT_SCORE = 0.5


class PartHits(Provider):
    """Offers, in the command palette, the skills and other parts whose names fit what is typed."""

    async def search(self, query: str) -> Hits:
        state: State = self.app.state  # type: ignore[attr-defined]
        parts = state.map.nodes if state.map else state.skills
        for rank, part in enumerate(matching_skills(parts, query)[:_MAX_HITS], 1):
            kind = state.snapshot.parts[part].kind if part in state.snapshot.parts else "skill"
            go = partial(self.app.run_action, f"show_part({part!r})")
            yield Hit(_HIT_SCORE / rank, line((f"{kind.capitalize()} ", "dim"), part), go, printable(part))


class View(Vertical):
    """One tab of the app, mounted when first shown. Bindings with a tooltip appear in the help and the palette."""

    ABOUT: ClassVar[str]

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._renewed_for: ShownLibrary | None = None

    def catch_up(self) -> None:
        """Runs whenever the view is shown, and whenever the state changes while it is."""
        if self.state.is_loaded and self._renewed_for is not self.state.snapshot:
            self._renewed_for = self.state.snapshot
            self.renew()
        self.update()

    def renew(self) -> None:
        """Starts the view's own work on the library, once for each snapshot."""

    def update(self) -> None:
        """Redraws from the state."""

    def enter(self) -> None:
        """Takes the keyboard, before the next key is routed."""
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.focusable))

    def visit(self, part_id: str, *, from_map: bool = False) -> None:
        """Shows one part, in a view that can. Going back from one that was opened `from_map` leads there."""

    def open_part(self, part: object, *, from_map: bool = False) -> None:
        """Goes to a skill or another part, if this is one."""
        if self.state.has_part(part):
            self.app.call_later(self.app.run_action, f"show_part({part!r}, {from_map})")

    def ask(self, dialog: Dialog[Answer], then: Callable[[Answer], object]) -> None:
        """Opens a dialog, and goes on only if it is answered."""

        def take(answer: Answer | None) -> None:
            if answer is not None:
                then(answer)

        self.app.push_screen(dialog, take)

    def find_path(self, map_: LibraryMap, start: str | None) -> None:
        """Asks for the goal, and for the start if none is given, and shows how the two are linked."""
        from ..dialogs.graphs import path_dialog

        def take(part: str) -> None:
            if not start:
                self.find_path(map_, part)
            elif chain := map_.path(start, part):
                self.ask(path_dialog(map_, start, chain), self.open_part)
            elif part != start:
                self.state.jobs.notify(f"No chain of the edges shown joins {name_of(start)} and {name_of(part)}.")

        name_of = self.state.short_name
        heading = f"Path from {name_of(start)} to…" if start else "Path from…"
        self.ask(PickDialog(heading, partial(matching_skills, map_.nodes), name_of), take)

    async def show_map(self) -> None:
        await self.app.run_action("show_view(0)")

    @property
    def unsaved(self) -> str:
        """What leaving the app would lose."""
        return ""

    def prove(self, fact: str) -> None:
        self.state.jobs.start(
            "Proving", lambda: self.state.library.why(fact), lambda proof: self.app.push_screen(ProofDialog(proof))
        )


class ListView(View, Generic[Item]):
    """A list, above a pane that tells of the item at the cursor."""

    def __init__(self, state: State, draw: Callable[[Item], Text], lines: int = 1) -> None:
        super().__init__(state)
        self.rows, self.detail = Rows(draw, lines=lines), TextPane(id="detail")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.detail
