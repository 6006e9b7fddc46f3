"""The frame that every dialog shares, and the small dialogs that show or ask one thing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, SelectionList, Static, Tree

from skilllog.engine.datalog import Step
from skilllog.render import EDGE_STYLES, line, step_label

from ..widgets.lines import Rows, TextPane

Answer = TypeVar("Answer")


Section = tuple[str, str, Sequence[BindingType]]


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


class ProofDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("w,q", "close")]

    def __init__(self, proof: Step, hints: Sequence[str] = ()) -> None:
        super().__init__("Why it holds" if proof.holds else "Why it does not hold", "enter folds")
        self._tree: Tree[Step] = Tree(step_label(proof), proof)
        self._tree.guide_depth = 2
        self._step, self._hints = TextPane(id="step"), [line((hint, "yellow")) for hint in hints]
        waiting = [(self._tree.root.expand(), proof)]
        for node, step in waiting:
            for below in step.because:
                waiting.append(
                    (node.add(step_label(below), below, expand=True, allow_expand=bool(below.because)), below)
                )

    def content(self) -> ComposeResult:
        yield self._tree
        yield self._step

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[Step]) -> None:
        """Shows the line under the cursor in full, since a deep one runs off the edge."""
        if event.node.data:
            self._step.show([*self._hints, step_label(event.node.data)])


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
