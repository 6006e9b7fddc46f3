"""The base class of the views."""

from typing import ClassVar

from textual.containers import Vertical
from textual.message import Message

from skilllog import Table

from ..dialogs.dialog import ProofDialog
from ..state import State


class ShowSkill(Message):
    """A request to open a skill in the graph, or any other part in its view."""

    def __init__(self, skill: str, *, from_map: bool = False) -> None:
        super().__init__()
        self.skill, self.from_map = skill, from_map


class ShowTable(Message):
    """A request to draw a query's rows on the map."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table


class View(Vertical):
    """One tab of the app, mounted when first shown. Bindings with a tooltip appear in the help and the palette."""

    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state

    def update(self) -> None:
        """Redraws from the state. It runs whenever the view is shown, and whenever the state changes while it is."""

    def enter(self) -> None:
        """Takes the keyboard, before the next key is routed."""
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.focusable))

    def visit(self, part_id: str, *, from_map: bool = False) -> None:
        """Shows one part, in a view that can. Going back from one that was opened `from_map` leads there."""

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
