"""The base classes of the views, and the ways to open a part in one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, Generic

from rich.text import Text
from textual.app import ComposeResult
from textual.command import Hit, Hits, Provider
from textual.containers import Vertical

from skilllog.engine.datalog import Step
from skilllog.engine.printing import printable
from skilllog.engine.repository import Part
from skilllog.engine.views import LibraryMap
from skilllog.render import Lines, line

from ..dialogs.dialog import Answer, Dialog, ProofDialog
from ..external_editor import open_file
from ..state import ShownLibrary, State
from ..widgets.lines import Item, Rows, TextPane
from ..widgets.part_list import PartList, matching_parts

_MAX_HITS = 15
# Below any command that matches well.
_HIT_SCORE = 0.5


class PartHits(Provider):
    """Offers, in the command palette, the skills and other parts whose names fit what is typed."""

    async def search(self, query: str) -> Hits:
        state: State = self.app.state  # type: ignore[attr-defined]
        parts = state.map.nodes if state.map else state.skills
        for rank, part in enumerate(matching_parts(parts, query, state.graph.copies)[:_MAX_HITS], 1):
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
        if self.state.part(part):
            self.app.call_later(self.app.run_action, f"show_part({part!r}, {from_map})")

    def open_file_of(self, part_id: str | None) -> None:
        if part := self.state.part(part_id):
            open_file(self.app, part.root / part.file, part.line if isinstance(part, Part) else 1)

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
        self.ask(Dialog[str](heading, "enter picks", PartList(self.state, "part", map_.nodes), classes="list"), take)

    @property
    def unsaved(self) -> str:
        """What leaving the app would lose."""
        return ""

    def prove(self, fact: str) -> None:
        work = partial(self.proof_of, fact)
        self.state.jobs.start("Proving", work, lambda proof: self.app.push_screen(ProofDialog(proof)))

    def proof_of(self, fact: str) -> Step:
        return self.state.library.why(fact)


class ListView(View, Generic[Item]):
    """A list, above a pane that tells of the item at the cursor. An item's row has `LINES` lines."""

    LINES = 1

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows, self._detail = Rows(self.row, lines=self.LINES), TextPane(id="detail")

    def row(self, item: Item) -> Text:
        raise NotImplementedError

    def details(self, item: Item) -> Lines:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.rows, self._detail)

    def show_rows(self, items: Sequence[Item], index: int, empty: str) -> None:
        self.rows.show(items, index, empty)
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        self._detail.show(self.details(item) if (item := self.rows.current) else ())
