"""The base class of the views."""

from typing import ClassVar

from textual.containers import Vertical
from textual.message import Message

from skilllog.engine.views import LibraryMap

from ..dialogs.choices import PickDialog
from ..dialogs.dialog import ProofDialog
from ..state import State
from ..widgets.skill_list import matching_skills


class ShowSkill(Message):
    """A request to open a skill in the graph, or any other part in its view."""

    def __init__(self, skill: str, *, from_map: bool = False) -> None:
        super().__init__()
        self.skill, self.from_map = skill, from_map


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

    def open_part(self, part: object, *, from_map: bool = False) -> None:
        """Goes to a skill or another part, if this is one."""
        if self.state.has_part(part):
            self.post_message(ShowSkill(str(part), from_map=from_map))

    def find_path(self, map_: LibraryMap, start: str | None) -> None:
        """Asks for the goal, and for the start if none is given, and shows how the two are linked."""
        from ..dialogs.graphs import path_dialog

        def matching(text: str) -> list[str]:
            found = matching_skills(map_.nodes, text)
            return sorted(found, key=lambda part: (map_.nodes[part].is_copy, map_.nodes[part].name != text))

        def take(part: str | None) -> None:
            if part and not start:
                self.find_path(map_, part)
            elif part and start and (chain := map_.path(start, part)):
                self.app.push_screen(path_dialog(map_, start, chain), self.open_part)
            elif part and start and part != start:
                self.state.jobs.notify(f"No chain of the edges shown joins {name_of(start)} and {name_of(part)}.")

        name_of = self.state.short_name
        heading = f"Path from {name_of(start)} to…" if start else "Path from…"
        self.app.push_screen(PickDialog(heading, matching, name_of), take)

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
