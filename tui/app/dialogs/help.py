"""The keys, read from the bindings themselves."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from skilllog.render import line

from ..widgets.lines import TextPane
from .dialog import Dialog

Section = tuple[str, str, Sequence[BindingType]]


class HelpDialog(Dialog[None]):
    """Shows help in sections: a title, a sentence or two, and the bindings that have a tooltip."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "close")]

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("Help", "↑ ↓ scroll")
        self._sections, self._pane = sections, TextPane()

    def content(self) -> ComposeResult:
        yield self._pane

    def on_mount(self) -> None:
        self._pane.show(self._lines())

    def _lines(self) -> Iterator[Text]:
        for title, about, bindings in self._sections:
            yield line((title, "bold"))
            yield line("  ", about)
            for binding in bindings:
                if isinstance(binding, Binding) and binding.tooltip:
                    key = self.app.get_key_display(next(iter(Binding.make_bindings([binding]))))
                    yield line((f"  {key:>6}  ", "bold cyan"), binding.tooltip)
            yield line()
