"""What the Skills and Parts views share: the graph around one part, above a list, its text and what is known of it."""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from skilllog.engine.repository import Part, Skill
from skilllog.engine.views import CYCLE_MARK, LibraryMap
from skilllog.render import line, link_lines

from ..dialogs.dialog import TypesDialog
from ..state import State
from ..widgets.lines import Rows, TextPane, breadcrumb
from ..widgets.neighbourhood import LINK_TYPES, Neighbourhood
from ..widgets.part_details import PartText, part_facts
from ..widgets.part_list import PartList
from .view import View

# With more edges than this on one side, a part is no better to start from.
_ENOUGH_EDGES = 4


class ExplorerView(View):
    """`NOUN` is what the list holds. `NO_PARTS` and `NO_EDGES` say what would fill an empty list and an empty graph."""

    NOUN: ClassVar[str]
    NO_PARTS: ClassVar[str]
    NO_EDGES: ClassVar[str]
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority they act before the next key is routed, so that what is typed ahead is text.
        Binding("slash", "find(False)", "Filter", priority=True, tooltip="Filter the list by name and description"),
        Binding("b,backspace,alt+left", "travel(-1)", "Back", tooltip="Back to the one before, and then to the map"),
        Binding("f,alt+right", "travel(1)", show=False, tooltip="Forward again"),
        Binding("plus,equals_sign", "deepen(1)", show=False, tooltip="Draw one step further"),
        Binding("minus", "deepen(-1)", show=False, tooltip="Draw one step less"),
        Binding("t", "choose_types", show=False, tooltip="Choose the edge types to draw"),
        Binding("p", "find_path", "Path", tooltip="Find the path to another skill or part"),
        Binding("c", "turn_details", show=False, tooltip="Show who names it, its files and findings, or its text"),
        Binding("z", "zoom", show=False, tooltip="Fill the screen with the pane, or bring the others back"),
        Binding("o", "open", show=False, tooltip="Open its file"),
        Binding("escape", "settle", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.near, self._edge = Neighbourhood(state, self.is_drawn), Static(id="edge")
        self._list = PartList(state, self.NOUN)
        self._text = PartText()
        self._facts = TextPane(id="facts")
        # The way that the user has come, of which `_settled` parts are no mere preview, and what `b` has left of it.
        self._trail: list[str] = []
        self._ahead: list[str] = []
        self._settled, self._has_moved = 0, False
        self._hidden: frozenset[str] = frozenset()
        self._graph: LibraryMap | None = None

    def contents(self) -> tuple[Mapping[str, Skill | Part] | None, LibraryMap]:
        """The parts to list, once they are known, and the graph to draw."""
        raise NotImplementedError

    def is_drawn(self, part: str) -> bool:
        return True

    def compose(self) -> ComposeResult:
        yield self.near
        yield Vertical(self._edge, Horizontal(self._list, self._text, self._facts, id="details"), id="below")

    def update(self) -> None:
        if self._graph is not self.state.graph:
            parts, graph = self.contents()
            self._graph, self.near.graph = self.state.graph, graph.without(self._hidden)
            self.near.empty = "Reading the library…" if parts is None else self.NO_PARTS
            self._list.show(parts or {})
            self._trail, self._ahead = (list(filter(self.state.part, each)) for each in (self._trail, self._ahead))
            # Mentions come later than edges, and in many libraries they are all that there is to see.
            if parts and not (self._trail and (self._has_moved or self._hidden or self.near.edges_at(self._trail[0]))):
                self._trail, self._settled = [max(sorted(parts), key=self._merit_as_start)], 1
        self._arrive()

    def visit(self, part_id: str, *, from_map: bool = False, preview: bool = False) -> None:
        """One `preview` replaces another, so that scrolling through the list leaves one step in the trail."""
        kept = [] if from_map else self._trail[: self._settled if preview else None]
        self._trail, self._ahead = kept if kept[-1:] == [part_id] else [*kept, part_id], []
        self._settled, self._has_moved = len(kept if preview else self._trail), True
        self._arrive()

    def on_rows_moved(self) -> None:
        if part := self._list.current:
            self.visit(part, preview=True)

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if self.state.part(event.item):
            self.visit(str(event.item))
            self.near.focus()
        else:
            self.state.jobs.notify(f"A rule names {event.item}, but there is no such skill.")

    def on_graph_view_moved(self) -> None:
        near, hidden = self.near, ", ".join(filter(self._hidden.__contains__, LINK_TYPES))
        self._edge.display = bool(edge := near.edge)
        if edge:
            self._edge.update(Text("\n").join(link_lines([edge], self.state.short_name)))
            keys = "y accepts · n rejects" if edge.is_from_prose and self.NOUN == "skill" else ""
            near.border_subtitle = line((f"{CYCLE_MARK} on a cycle", "red") if near.is_cyclic(edge) else keys)
        elif near.cursor and not near.part:
            near.border_subtitle = "Enter draws them all"
        else:
            types = f"hiding {hidden}" if hidden else "all types"
            near.border_subtitle = line(("+ - ", "bold"), f"depth {near.depth} · ", ("t ", "bold"), types)

    def on_resize(self) -> None:
        self.call_after_refresh(self._arrive)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "settle" or (bool(self._trail) and not isinstance(self.app.focused, Input))

    def action_find(self, by_meaning: bool) -> None:
        self.screen.minimize()
        self._list.start(by_meaning=by_meaning)

    async def action_travel(self, steps: int) -> None:
        """Goes back or forward, with the cursor on the part that was left."""
        if (kept := len(self._trail) + steps) <= 0:
            await self.app.run_action("show_view(0)")
            return
        left, parts = self.near.centre, [*self._trail, *self._ahead]
        self._trail = parts[:kept]
        self._ahead = parts[kept:]
        self._settled = kept
        self._arrive()
        self.near.move_to(self.near.key_of(left) or self.near.cursor)

    async def action_settle(self) -> None:
        if self.near.has_focus:
            await self.action_travel(-1)
        else:
            self.near.focus()

    def action_deepen(self, steps: int) -> None:
        self.near.deepen(steps)

    def action_choose_types(self) -> None:
        def hide(types: frozenset[str]) -> None:
            self._hidden, self._graph = types, None
            self.update()

        self.ask(TypesDialog(LINK_TYPES, self._hidden), hide)

    def action_find_path(self) -> None:
        if self.state.map:
            self.find_path(self.near.graph, self.near.centre)
        else:
            self.notify("The links are still being read.")

    def action_turn_details(self) -> None:
        """A narrow screen has room for the text or the facts, and a wide one shows both."""
        wants_facts = not self.has_class("-facts") if self._is_narrow else not self._facts.has_focus
        was_reading = self._text.has_focus or self._facts.has_focus
        self.set_class(wants_facts, "-facts")
        if was_reading or not self._is_narrow:
            (self._facts if wants_facts else self._text).focus()

    def action_zoom(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        elif self.app.focused:
            self.screen.maximize(self.app.focused, container=False)

    def action_open(self) -> None:
        self.open_file_of(self.near.centre)

    @property
    def _is_narrow(self) -> bool:
        return self.screen.has_class("-narrow")

    def _merit_as_start(self, part: str) -> int:
        """A good part to show first has edges on both sides."""
        inward = [
            edge.target == part and edge.type not in self.near.graph.symmetric for edge in self.near.edges_at(part)
        ]
        return (min(inward.count(True), _ENOUGH_EDGES) + 1) * (min(inward.count(False), _ENOUGH_EDGES) + 1)

    def _arrive(self) -> None:
        """Shows the last part of the trail in every pane."""
        state, near = self.state, self.near
        part = state.part(self._trail[-1]) if self._trail else None
        near.draw_around(part.id if part else "")
        if part:
            near.empty = "" if self._hidden or near.edges_at(part.id) else f"\n{self.NO_EDGES}"
            near.border_title = breadcrumb(list(map(state.short_name, self._trail)), near.room - 6)
            self._list.point_at(part.id)
            self._text.show_part(part, text.body if (text := state.text_of(part.id)) else "")
            title, facts = part_facts(state, part, (self._facts if self._facts.size.width else self._text).room)
            self._facts.border_title = title
            self._text.border_subtitle = line(("c ", "bold"), title) if self._is_narrow else ""
            self._facts.show(facts)
