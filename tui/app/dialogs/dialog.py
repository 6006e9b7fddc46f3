"""The frame that every dialog shares."""

from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from skilllog.render import line

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """A modal frame that gives an answer. Escape, or a click outside it, closes it with none."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Close")]

    def __init__(self, heading: str, hint: str = "") -> None:
        super().__init__()
        self.frame = Vertical(classes="frame")
        self.frame.border_title = line(heading)
        self.frame.border_subtitle = line(" · ".join(filter(None, (hint, "esc closes"))))

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.content()

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def action_close(self) -> None:
        self.dismiss(None)

    def on_click(self, event: events.Click) -> None:
        if not self.frame.region.contains(event.screen_x, event.screen_y):
            self.action_close()
