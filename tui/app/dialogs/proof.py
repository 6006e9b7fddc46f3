"""A proof, as a tree that folds."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Tree

from skilllog.engine.datalog import Step
from skilllog.render import line, step_label

from ..widgets.lines import TextPane
from .dialog import Dialog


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
