"""The skills, with the keys that change their edges."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from skilllog.engine.edits import ShownEdge
from skilllog.engine.refactoring import Adoption
from skilllog.engine.repository import EDGE_TYPES, Skill
from skilllog.engine.views import EdgeBasis, LibraryMap

from ..dialogs.dialog import ConfirmDialog
from ..dialogs.edits import EdgeDialog
from .explorer import ExplorerView


class SkillsView(ExplorerView):
    ABOUT = (
        "What a skill needs or names is on its right, and what leads to it on its left. Arrow keys move, and"
        " Enter or a click follows an edge or opens a `+N more`. ↺ marks an edge on a cycle."
    )
    NOUN = "skill"
    NO_PARTS = "There is no folder with a SKILL.md here. 8 lists the agents, commands and other parts."
    NO_EDGES = "No skill names this one, and it names none. A `depends-on` in front matter adds an edge, and so does a."
    BINDINGS: ClassVar[list[BindingType]] = [
        *ExplorerView.BINDINGS,
        Binding("s", "find(True)", show=False, priority=True, tooltip="Search for a task by meaning"),
        Binding("a", "add_edge", "Add", tooltip="Add an edge from this skill"),
        Binding("e", "edit_edge", show=False, tooltip="Remove or retype the edge at the cursor"),
        Binding("y", "judge('add', 'accepted')", show=False, tooltip="Accept the edge that is read from prose"),
        Binding("n", "judge('remove', 'rejected')", show=False, tooltip="Reject the edge that is read from prose"),
        Binding("Y", "declare", show=False, tooltip="Declare the edge at the cursor in its source's front matter"),
    ]

    def contents(self) -> tuple[Mapping[str, Skill] | None, LibraryMap]:
        return self.state.skills if self.state.is_loaded else None, self.state.graph

    def is_drawn(self, part: str) -> bool:
        return part not in self.state.snapshot.parts

    def action_add_edge(self) -> None:
        self.app.push_screen(EdgeDialog(self.state, "add", ShownEdge(self.near.centre, "depends_on", "", "")))

    def action_edit_edge(self) -> None:
        if (edge := self.near.edge) and edge.type in EDGE_TYPES:
            self.app.push_screen(EdgeDialog(self.state, "add" if edge.is_from_prose else "remove", edge))
        else:
            self.notify("Move the cursor to the end of a typed edge first, or press a to add one.")

    def action_judge(self, action: str, verdict: str) -> None:
        """Logs a reading as added or as removed. The log keeps either, and can roll it back."""
        if (edge := self.near.edge) and edge.is_from_prose:
            edit = (action, edge.source, edge.type, edge.target)
            reason = f"{verdict} as read from {edge.origin}"
            title, state = f"Logging {' '.join(edit)}", self.state
            state.jobs.start(title, lambda: state.library.edit_edge(*edit, reason=reason), state.tell_of_edit)
        else:
            self.notify("Move the cursor to a typed edge on a dashed line first.")

    def action_declare(self) -> None:
        def adopt(edge: ShownEdge) -> Adoption:
            return self.state.library.adopt(edges=[(edge.source, edge.type, edge.target)], write=True)

        if (edge := self.near.edge) and edge.basis in (EdgeBasis.FROM_PROSE, EdgeBasis.LOGGED):
            question = f"Write `{edge.type}: {edge.target}` in the file of {edge.source}?"
            start = partial(self.state.jobs.start, "Declaring", partial(adopt, edge), self._take_adoption)
            self.ask(ConfirmDialog("Declare the edge", question), lambda _: start())
        else:
            self.notify("Move the cursor to an edge that is logged or read from prose first.")

    def _take_adoption(self, adoption: Adoption) -> None:
        if adoption.written:
            self.state.reload()
        else:
            reasons = "; ".join(each.message or "" for each in (*adoption.refused, *adoption.skipped))
            self.state.jobs.notify(f"Not declared: {reasons or 'a file has it already'}", "warning")
