"""The frame that every dialog shares, and the two dialogs that only show something: help and a proof."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Tree

from skilllog.engine.datalog import Step
from skilllog.render import line, step_label

from ..widgets.lines import TextPane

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
