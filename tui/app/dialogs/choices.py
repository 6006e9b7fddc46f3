"""Small dialogs that ask one thing."""

from collections.abc import Callable, Collection, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, SelectionList, Static

from skilllog.render import EDGE_STYLES, line

from ..widgets.lines import Rows
from .dialog import Dialog


class PickDialog(Dialog[str]):
    """Asks for one of the choices that `matching` gives for what is typed."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "step(-1)"), Binding("down", "step(1)")]

    def __init__(
        self, heading: str, matching: Callable[[str], Sequence[str]], name_of: Callable[[str], str] = str
    ) -> None:
        super().__init__(heading, "enter picks")
        self._matching = matching
        self._rows: Rows[str] = Rows(lambda choice: line(name_of(choice)))
        self._rows.can_focus = False

    def content(self) -> ComposeResult:
        yield Input(placeholder="type to filter", compact=True)
        yield self._rows

    def on_mount(self) -> None:
        self._rows.show(self._matching(""), empty="There is none.")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._rows.show(self._matching(event.value), empty="Nothing matches.")

    def action_step(self, steps: int) -> None:
        self._rows.action_step(steps)

    def on_input_submitted(self) -> None:
        self._rows.action_choose()

    def on_rows_chosen(self) -> None:
        self.dismiss(self._rows.current)


class AskDialog(Dialog[str]):
    def __init__(self, heading: str, hint: str, value: str = "") -> None:
        super().__init__(heading, hint)
        self._value = value

    def content(self) -> ComposeResult:
        yield Input(self._value, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip() or None)


class ConfirmDialog(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)"), Binding("n", "close")]

    def __init__(self, heading: str, question: str) -> None:
        super().__init__(heading, "y yes · n no")
        self._question = question

    def content(self) -> ComposeResult:
        yield Static(line(self._question))


class TypesDialog(Dialog[frozenset[str]]):
    """Asks which of the types to show, and answers with those to hide."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "apply", priority=True)]

    def __init__(self, types: Sequence[str], hidden: Collection[str]) -> None:
        super().__init__("What to show", "space toggles · enter applies")
        choices = ((line((type_, EDGE_STYLES.get(type_, ""))), type_, type_ not in hidden) for type_ in types)
        self._types, self._list = frozenset(types), SelectionList[str](*choices, compact=True)

    def content(self) -> ComposeResult:
        yield self._list

    def action_apply(self) -> None:
        self.dismiss(self._types.difference(self._list.selected))
