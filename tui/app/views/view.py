"""What every view is."""

from typing import ClassVar

from textual.containers import Vertical
from textual.message import Message

from ..dialogs.proof import ProofDialog
from ..state import State


class ShowSkill(Message):
    """Post it to open a skill in the graph."""

    def __init__(self, skill: str) -> None:
        super().__init__()
        self.skill = skill


class View(Vertical):
    """It is mounted when it is first shown. Bindings that have a tooltip appear in the help and the palette."""

    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state

    def update(self) -> None:
        """Runs each time that the view is shown, and each time that the state changes while it is."""

    def enter(self) -> None:
        """Takes the keyboard, before the next key is routed."""
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.focusable))

    @property
    def unsaved(self) -> str:
        """What leaving the app would lose."""
        return ""

    def prove(self, fact: str) -> None:
        self.state.jobs.start(
            "Proving", lambda: self.state.library.why(fact), lambda proof: self.app.push_screen(ProofDialog(proof))
        )
