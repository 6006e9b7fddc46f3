"""The whole library as groups, from which Enter goes down to a part."""

from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from skilllog.engine import changes
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.views import MENTIONS, EdgeBasis, LibraryMap, MapGroup
from skilllog.render import line

from ..dialogs.dialog import AskDialog, TypesDialog
from ..state import State
from ..widgets.lines import Rows, TextPane, breadcrumb
from ..widgets.map_lines import Item, MapLines
from .view import View

_COMPARING = "Comparing"
_MIN_LISTED = 2
_MAX_NAME_LENGTH, _FINDINGS_WIDTH = 48, 18


class MapView(View):
    ABOUT = (
        "■ is a group and ● a part: Enter opens it. The list of what to look at first follows the group that is open."
        " Its numbers count the skills, agents and commands that need or name a part."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,backspace,left,b", "back", "Back", tooltip="Go up one level"),
        Binding("right", "focused.choose", show=False),
        Binding(
            "slash", "app.find_skill(False)", "Find", priority=True, tooltip="Find a skill by name and description"
        ),
        Binding("s", "app.find_skill(True)", show=False, priority=True, tooltip="Search for a task by meaning"),
        Binding("t", "filter", "Filter", tooltip="Choose the kinds of part and of edge that count"),
        Binding("p", "find_path", "Path", tooltip="Find the path between two parts"),
        Binding("d", "diff", "Diff", tooltip="Mark what has changed since a git commit"),
        Binding("o", "open", show=False, tooltip="Open the part's file"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rows: Rows[Item] = Rows(lambda item: self._lines.row(item, *self._widths), id="chart")
        self._first: Rows[tuple[str, Text]] = Rows(lambda row: row[1].copy(), id="first")
        self._about = TextPane(id="about")
        self._first.border_title = "Look at first"
        self._lines, self._widths = MapLines(LibraryMap(), {}, None), (0, 0)
        # The names of the groups that lead from the top to the one that is open.
        self._way: list[str] = []
        self._hidden: frozenset[str] = frozenset()
        self._diff: changes.Diff | None = None
        self._lists_changes = False
        self._compared: LibraryMap | None = None

    def compose(self) -> ComposeResult:
        yield self._rows
        yield self._first
        yield self._about

    def update(self) -> None:
        if self._diff and self._compared is not self.state.map:
            self._compare(self._diff.ref, opens=False)
        self._draw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_rows_moved(self) -> None:
        item, lines = self._rows.current, self._lines
        node = lines.map.nodes.get(item) if isinstance(item, str) else None
        about = item.grouped_by if isinstance(item, MapGroup) else node and node.file
        self._about.border_title = line((lines.name(item), "bold"), (f" · {about}", "dim")) if item and about else ""
        self._about.show(lines.about(item, self._rows.items, self._about.room) if item else ())

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if not isinstance(event.item, MapGroup):
            self.open_part(event.item[0] if isinstance(event.item, tuple) else event.item, from_map=True)
        elif event.item in self._rows.items:  # a second Enter may have been pressed on the level above
            self._way.append(event.item.name)
            self._draw(cursor="")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.state.map is not None

    def action_back(self) -> None:
        if self._rows.has_focus and self._lists_changes:
            self._lists_changes = False
            self._draw(cursor="")
        elif self._rows.has_focus and self._way:
            self._draw(cursor=self._way.pop())
        self._rows.focus()

    def action_filter(self) -> None:
        def apply(hidden: frozenset[str]) -> None:
            self._hidden = hidden
            self._draw()

        kinds = sorted({node.kind for node in self.state.map.nodes.values()}) if self.state.map else []
        bases = [basis for basis in EdgeBasis if basis != EdgeBasis.NAMED]  # which would hide what `MENTIONS` does
        self.ask(TypesDialog([*EDGE_TYPES, MENTIONS, *bases, *kinds], self._hidden), apply)

    def action_find_path(self) -> None:
        self.find_path(self._lines.map, self._part)

    def action_diff(self) -> None:
        if self._diff:
            self.state.jobs.drop(_COMPARING)
            self._diff, self._lists_changes = None, False
            self._draw()
        else:
            dialog = AskDialog("Changes since which commit?", "enter compares", "HEAD")
            self.ask(dialog, lambda ref: self._compare(ref, opens=True))

    def action_open(self) -> None:
        self.open_file_of(self._part)

    @property
    def _part(self) -> str | None:
        """The part at the cursor of the list that has the keyboard."""
        item = (self._first if self._first.has_focus else self._rows).current
        return item[0] if isinstance(item, tuple) else item if isinstance(item, str) else None

    def _compare(self, ref: str, *, opens: bool) -> None:
        def take(diff: "changes.Diff") -> None:
            self._diff = diff
            if opens and not (diff.parts or diff.edges):
                self.state.jobs.notify(f"No part has changed since {ref}.")
            elif opens:
                self._lists_changes = True
            self._draw(cursor="" if opens else None)

        self._compared = self.state.map
        self.state.jobs.start(_COMPARING, lambda: self.state.library.diff(ref), take, background=not opens)

    def _draw(self, cursor: str | None = None) -> None:
        """Draws the level that is open, with the cursor on the row of this name, or else where it is."""
        if self._rows.items and not self.size.width:  # it is hidden, and is drawn again once it has a size
            return
        if not (map_ := self.state.map):
            waiting = "Reading what the skills say of each other… 1 opens them now." if self.state.is_loaded else ""
            self._rows.show((), 0, self.state.problems.get("map", waiting or "Reading the library…"))
            return
        if cursor is None and self._rows.current:
            cursor = self._lines.name(self._rows.current)
        map_ = map_.without(self._hidden)
        lines = self._lines = MapLines(map_, self.state.findings_by_part, self._diff)
        groups = map_.groups_along(self._way)
        del self._way[len(groups) - 1 :]
        items: list[Item] = (
            [*lines.changed] if self._lists_changes else [*(groups[-1].groups or map_.ranked(groups[-1].members))]
        )
        names, members = list(map(lines.name, items)), [part for item in items for part in lines.members(item)]
        size_width = max((len(lines.size(item)) for item in items), default=0)
        room = max(self._rows.room - size_width - _FINDINGS_WIDTH, self._rows.room // 3)
        self._widths = min(max(map(cell_len, names), default=0), room, _MAX_NAME_LENGTH), size_width
        index = names.index(cursor) if cursor in names else 0
        self._rows.show(items, index, "Every part is hidden. t chooses what is shown.")

        titles = [each.name for each in groups]
        if self._diff and self._lists_changes:
            titles.append(f"since {self._diff.ref}")
        notes = [
            map_.size_of([part for part in members if part in map_.runnable] or members),
            f"hiding {', '.join(sorted(self._hidden))}" if self._hidden else "",
            f"since {self._diff.ref}, d clears" if self._diff else "",
            "esc goes up" if len(titles) > 1 else "enter opens",
        ]
        self._rows.border_title = breadcrumb(titles, self._rows.room - 2)
        self._rows.border_subtitle = line(" · ".join(filter(None, notes)))
        first = list(lines.first_looks(members, max(self._first.size.height // 3 - 1, _MIN_LISTED)))
        self._first.show(first, max(self._first.index, 1), "Nothing here has an error or a warning, or stands out.")
        self.on_rows_moved()
