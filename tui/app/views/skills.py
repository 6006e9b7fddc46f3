"""The graph around one skill, with the list of skills and what is known of that one."""

from collections import defaultdict
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from skilllog.engine.edits import ShownEdge
from skilllog.engine.log import LogEntry
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.views import EdgeBasis, MapEdge
from skilllog.render import line

from ..dialogs.dialog import TypesDialog
from ..dialogs.edits import EdgeDialog, accept_or_reject, declare_edge
from ..external_editor import open_file
from ..graph.explorer import Explorer, NavigationHistory
from ..graph.neighbourhood import LINK_TYPES
from ..state import State
from ..widgets.lines import TextPane
from ..widgets.skill_facts import SkillFacts, edge_lines
from ..widgets.skill_list import SkillList
from ..widgets.skill_text import SkillText
from .view import View


class SkillsView(View):
    ABOUT = (
        "What a skill needs or names is on its right, and what leads to it on its left. Arrow keys move, and"
        " Enter or a click follows an edge or opens a `+N more`. ↺ marks an edge on a cycle."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority they act before the next key is routed, so that what is typed ahead is text.
        Binding("slash", "find(False)", "Filter", priority=True, tooltip="Filter the list by name and description"),
        Binding("s", "find(True)", show=False, priority=True, tooltip="Search for a task by meaning"),
        Binding("b,backspace,alt+left", "travel(-1)", "Back", tooltip="Back to the skill before, and then to the map"),
        Binding("f,alt+right", "travel(1)", show=False, tooltip="Forward again"),
        Binding("plus,equals_sign", "deepen(1)", show=False, tooltip="Draw one step further"),
        Binding("minus", "deepen(-1)", show=False, tooltip="Draw one step less"),
        Binding("t", "choose_types", show=False, tooltip="Choose the edge types to draw"),
        Binding("p", "find_path", "Path", tooltip="Find the path to another skill or part"),
        Binding("c", "turn_details", show=False, tooltip="Show who names it, its files and findings, or its text"),
        Binding("z", "zoom", show=False, tooltip="Fill the screen with the pane, or bring the others back"),
        Binding("a", "add_edge", "Add", tooltip="Add an edge from this skill"),
        Binding("e", "edit_edge", show=False, tooltip="Remove or retype the edge at the cursor"),
        Binding("y", "accept(True)", show=False, tooltip="Accept the edge that is read from prose, in the log"),
        Binding("n", "accept(False)", show=False, tooltip="Reject the edge that is read from prose, in the log"),
        Binding("Y", "declare", show=False, tooltip="Declare the edge at the cursor in its source's front matter"),
        Binding("o", "open", show=False, tooltip="Open SKILL.md"),
        Binding("escape", "settle", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.explorer = Explorer(state)
        self._list, self._text, self._facts = SkillList(state), SkillText(), TextPane(id="facts")
        self._edge = Static(id="edge")
        self._history: dict[str, list[LogEntry]] = {}

    def compose(self) -> ComposeResult:
        yield self.explorer
        with Vertical(id="below"):
            yield self._edge
            yield Horizontal(self._list, self._text, self._facts, id="details")

    def renew(self) -> None:
        log, self._history = self.state.snapshot.log, defaultdict(list)
        for entry in log:
            about = entry
            while about.undoes:
                about = log[about.undoes - 1]
            for skill in filter(None, {about.source, about.target}):
                self._history[skill].append(entry)

    def update(self) -> None:
        self._list.update()
        self.explorer.update()

    def visit(self, part_id: str, *, from_map: bool = False) -> None:
        if from_map:
            self.explorer.history = NavigationHistory()
        self.explorer.visit(part_id)

    def on_explorer_arrived(self) -> None:
        if skill := self.state.skills.get(self.explorer.skill):
            findings, history = self.state.findings_by_part.get(skill.id, []), self._history.get(skill.id, [])
            facts = SkillFacts(skill, self.state.map, findings, history)
            self._list.point_at(skill.id)
            self._text.show_skill(skill)
            self._facts.border_title = facts.title
            self._text.border_subtitle = line(("c ", "bold"), facts.title) if self._is_narrow else ""
            self._facts.show(facts.lines((self._facts if self._facts.size.width else self._text).room))

    def on_graph_view_moved(self) -> None:
        edge, map_ = self.explorer.edge, self.state.map
        self._edge.display = bool(edge)
        if edge and map_:
            said, sentence = edge_lines(edge, map_)
            keys = line(("  y", "bold"), " accepts ", ("n", "bold"), " rejects") if self._prose_edge else Text()
            said.truncate(self.size.width - keys.cell_len - 2, overflow="ellipsis")
            self._edge.update(said + keys + Text("\n") + sentence)

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_explorer_arrived)

    def on_skill_list_picked(self, event: SkillList.Picked) -> None:
        self.explorer.visit(event.skill, preview=event.preview)
        if not event.preview:
            self.explorer.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.explorer.skill) and not isinstance(self.app.focused, Input)

    def action_find(self, by_meaning: bool) -> None:
        self.screen.minimize()
        self._list.start(by_meaning=by_meaning)

    async def action_travel(self, steps: int) -> None:
        if len(self.explorer.history.behind) + steps > 0:
            self.explorer.travel(steps)
        else:
            await self.show_map()

    def action_deepen(self, steps: int) -> None:
        self.explorer.deepen(steps)

    def action_choose_types(self) -> None:
        self.ask(TypesDialog(LINK_TYPES, self.explorer.hidden), self.explorer.hide)

    def action_find_path(self) -> None:
        if self.state.map:
            self.find_path(self.state.map.without(self.explorer.hidden), self.explorer.skill)
        else:
            self.notify("The links are still being read.")

    def action_turn_details(self) -> None:
        if self._is_narrow:
            was_reading = self._text.has_focus or self._facts.has_focus
            self.toggle_class("-facts")
            if was_reading:
                (self._facts if self.has_class("-facts") else self._text).focus()
        else:
            (self._text if self._facts.has_focus else self._facts).focus()

    def action_zoom(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        elif self.app.focused:
            self.screen.maximize(self.app.focused, container=False)

    async def action_settle(self) -> None:
        if self.explorer.has_focus:
            await self.action_travel(-1)
        else:
            self.explorer.focus()

    def action_accept(self, is_accepted: bool) -> None:
        if edge := self._prose_edge:
            accept_or_reject(self.state, edge, accept=is_accepted)
        else:
            self.notify("Move the cursor to a typed edge on a dashed line first.")

    def action_declare(self) -> None:
        if (edge := self.explorer.edge) and edge.basis in (EdgeBasis.FROM_PROSE, EdgeBasis.LOGGED):
            declare_edge(self.app, self.state, edge)
        else:
            self.notify("Move the cursor to an edge that is logged or read from prose first.")

    def action_add_edge(self) -> None:
        self.app.push_screen(EdgeDialog(self.state, "add", ShownEdge(self.explorer.skill, "depends_on", "", "")))

    def action_edit_edge(self) -> None:
        edge = self.explorer.edge
        if edge and edge.type in EDGE_TYPES:
            self.app.push_screen(EdgeDialog(self.state, "add" if edge.is_from_prose else "remove", edge))
        else:
            self.notify("Move the cursor to the end of a typed edge first, or press a to add one.")

    def action_open(self) -> None:
        skill = self.state.skills[self.explorer.skill]
        open_file(self.app, skill.root / skill.file, 1)

    @property
    def _prose_edge(self) -> MapEdge | None:
        edge = self.explorer.edge
        return edge if edge and edge.is_from_prose else None

    @property
    def _is_narrow(self) -> bool:
        return self.screen.has_class("-narrow")
