"""The frame that every dialog shares, and the small dialogs that show or ask one thing."""

from collections.abc import Collection, Iterable, Sequence
from typing import ClassVar, TypeVar, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, SelectionList, Static, Tree

from skilllog.engine.datalog import Step
from skilllog.render import EDGE_STYLES, line, step_label

from ..widgets.lines import Rows, TextPane

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """A modal frame, whose answer is the item that is chosen in it. Escape, or a click outside it, gives none."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self, heading: str, hint: str, *content: Widget, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._frame = Vertical(*content, classes="frame")
        self._frame.border_title = line(heading)
        self._frame.border_subtitle = line(f"{hint} · esc closes")

    def compose(self) -> ComposeResult:
        yield self._frame

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        self.dismiss(cast(Answer, event.item))

    def on_click(self, event: events.Click) -> None:
        if not self._frame.region.contains(event.screen_x, event.screen_y):
            self.dismiss()


class TextDialog(Dialog[None]):
    """Lines to read. The keys that open one close it again."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,w,q", "dismiss")]

    def __init__(self, heading: str, lines: Iterable[Text]) -> None:
        super().__init__(heading, "↑ ↓ scroll", TextPane(lines))


class ProofDialog(Dialog[None]):
    """A proof as a tree that folds. The step at the cursor is shown in full, since a deep one runs off the edge."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("w,q", "dismiss")]

    def __init__(self, proof: Step, hints: Iterable[str | None] = ()) -> None:
        tree = Tree[Step](step_label(proof), proof)
        tree.guide_depth = 2
        waiting = [(tree.root.expand(), proof)]
        for node, step in waiting:
            for below in step.because:
                branch = node.add(step_label(below), below, expand=True, allow_expand=bool(below.because))
                waiting.append((branch, below))
        self._step = TextPane(id="step")
        self._hints = [line((hint, "yellow")) for hint in hints if hint]
        super().__init__("Why it holds" if proof.holds else "Why it does not hold", "enter folds", tree, self._step)

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[Step]) -> None:
        if event.node.data:
            self._step.show([*self._hints, step_label(event.node.data)])


class AskDialog(Dialog[str]):
    def __init__(self, heading: str, hint: str, value: str) -> None:
        super().__init__(heading, hint, Input(value, compact=True), classes="small")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip() or None)


class ConfirmDialog(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)"), Binding("n", "dismiss")]

    def __init__(self, heading: str, question: str) -> None:
        super().__init__(heading, "y yes · n no", Static(line(question)), classes="small")


class TypesDialog(Dialog[frozenset[str]]):
    """Asks which of the types to show, and answers with those to hide."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "apply", priority=True)]

    def __init__(self, types: Sequence[str], hidden: Collection[str]) -> None:
        choices = ((line((type_, EDGE_STYLES.get(type_, ""))), type_, type_ not in hidden) for type_ in types)
        self._types, self._list = frozenset(types), SelectionList[str](*choices, compact=True)
        super().__init__("What to show", "space toggles · enter applies", self._list, classes="small")

    def action_apply(self) -> None:
        self.dismiss(self._types.difference(self._list.selected))
