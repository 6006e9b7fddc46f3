"""The whole library as groups, from which Enter goes down to a part."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal

from skilllog import Table
from skilllog.dsl import plural
from skilllog.engine.changes import Diff
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.views import MENTIONS, EdgeBasis, LibraryMap
from skilllog.render import line

from ..dialogs.choices import AskDialog, PickDialog, TypesDialog
from ..external_editor import open_in_editor
from ..map.about import about_lines
from ..map.chart import Chart, marks_legend
from ..map.scenes import Row, Scene, changes_of, diff_scene, group_scene, path_scene, size_of, table_scene
from ..state import State
from ..widgets.lines import Rows, TextPane
from ..widgets.skill_list import matching_skills
from .view import ShowSkill, View

_COMPARING = "Comparing"


@dataclass
class Level:
    """One step down from the top. Its scene is built anew when the map changes. `names` lead to its group."""

    title: str
    build: Callable[[LibraryMap], Scene | None]
    names: tuple[str, ...] = ()
    cursor: str = ""


class MapView(View):
    TITLE = "Map"
    ABOUT = (
        "■ is a group and ● a part: Enter opens it. The arcs on the left are the strongest links, and the lines on the"
        " right all those of the cursor's row, dashed where they come from the text. ✗ ! · count errors, warnings and"
        " notes. After a diff, Δ counts the changed parts and → those that they reach. A hub's two numbers are the"
        " skills, agents and commands that need it directly, and that name it. `skilllog impact` counts what breaks at"
        " any depth, and every part that names it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,backspace,left,b", "back", "Back", tooltip="Go up one level"),
        Binding("right", "down", show=False),
        Binding("slash", "find(False)", "Find", priority=True, tooltip="Find a skill by name and description"),
        Binding("s", "find(True)", show=False, priority=True, tooltip="Search for a task by meaning"),
        Binding("t", "filter", "Filter", tooltip="Choose the kinds of part and of edge to draw"),
        Binding("p", "find_path", "Path", tooltip="Find the path between two parts"),
        Binding("d", "diff", "Diff", tooltip="Mark what has changed since a git commit"),
        Binding("o", "open", show=False, tooltip="Open the part's file in $EDITOR"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chart, self._about = Chart(), TextPane(id="about")
        self._hubs: Rows[str] = Rows(self._draw_hub, id="hubs")
        self._orphans: Rows[str] = Rows(lambda part: line(self._name_of(part)), id="orphans")
        self._levels = [Level("", partial(group_scene, names=()))]
        self._hidden: frozenset[str] = frozenset()
        self._whole: LibraryMap | None = None
        self._map: LibraryMap | None = None
        self._diff: Diff | None = None

    def compose(self) -> ComposeResult:
        yield self._chart
        with Horizontal(id="below"):
            yield self._about
            yield Container(self._hubs, self._orphans, id="lists")

    def update(self) -> None:
        if self._whole is not self.state.map:
            self._whole = self.state.map
            self._apply_filter()
            if self._diff:
                self._compare(self._diff.ref, opens=False)
        self._draw()

    def show_table(self, table: Table) -> None:
        del self._levels[1:]
        self._push(Level(table.query, partial(table_scene, table=table)))

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_rows_moved(self) -> None:
        if self._map and (row := self._chart.current):
            self._levels[-1].cursor = row.key
            node = None if row.group else self._map.nodes.get(row.key)
            about = row.group.grouped_by if row.group else node.file if node else ""
            self._about.border_title = line((row.name, "bold"), (about and f" · {about}", "dim"))
            chart, findings = self._chart, self.state.findings_by_part
            self._about.show(about_lines(self._map, chart.scene, chart.index, findings, self._about.room))
        else:
            self._about.border_title = ""
            self._about.show(())

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        self._open(event.item)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.state.is_loaded if action == "find" else self._map is not None

    def action_down(self) -> None:
        self._open(self._chart.current)

    def action_back(self) -> None:
        if self._chart.has_focus and len(self._levels) > 1:
            self._levels.pop()
            self._draw()
        self._chart.focus()

    async def action_find(self, by_meaning: bool) -> None:
        await self.app.run_action(f"find_skill({by_meaning})")

    def action_filter(self) -> None:
        def apply(shown: frozenset[str] | None) -> None:
            if shown is not None:
                self._hidden = frozenset(choices) - shown
                self._apply_filter()
                self._draw()

        kinds = sorted({node.kind for node in self._whole.nodes.values()}) if self._whole else []
        bases = [basis for basis in EdgeBasis if basis != EdgeBasis.NAMED]  # which would hide what `MENTIONS` does
        choices = [*EDGE_TYPES, MENTIONS, *bases, *kinds]
        self.app.push_screen(TypesDialog(set(choices) - self._hidden, choices, "Edges and parts to draw"), apply)

    def action_find_path(self) -> None:
        def ask_goal(start: str | None) -> None:
            if start:
                dialog = PickDialog(f"Path from {self._name_of(start)} to…", self._matching, self.state.short_name)
                self.app.push_screen(dialog, partial(show, start))

        def show(start: str, goal: str | None) -> None:
            if self._map and goal and self._map.path(start, goal):
                self._push(Level(f"path to {self._name_of(goal)}", partial(path_scene, start=start, goal=goal)))
            elif goal and goal != start:
                ends = " and ".join(map(self._name_of, (start, goal)))
                self.state.jobs.notify(f"No chain of the edges that are drawn joins {ends}.")

        if part := self._part:
            ask_goal(part)
        else:
            self.app.push_screen(PickDialog("Path from…", self._matching, self.state.short_name), ask_goal)

    def action_diff(self) -> None:
        if self._diff:
            self.state.jobs.drop(_COMPARING)
            self._diff = None
            self._draw()
        else:
            dialog = AskDialog("Changes since which commit?", "enter compares", "HEAD")
            self.app.push_screen(dialog, lambda ref: self._compare(ref, opens=True) if ref else None)

    def action_open(self) -> None:
        if self._map and (part := self._part):
            node = self._map.nodes[part]
            open_in_editor(self.app, node.root / node.file, node.line)

    @property
    def _part(self) -> str | None:
        """The part at the cursor of the list that has the keyboard."""
        if listed := next((each for each in (self._hubs, self._orphans) if each.has_focus), None):
            return listed.current
        row = self._chart.current
        return row.key if row and row.members and not row.group else None

    def _open(self, item: object) -> None:
        if isinstance(item, Row) and item.group:
            names = (*self._levels[-1].names, item.key)
            if item in self._chart.scene.rows:  # a second Enter may have been pressed on the level above
                self._push(Level(item.name, partial(group_scene, names=names), names))
        elif self.state.has_part(part := item.key if isinstance(item, Row) else item):
            self.post_message(ShowSkill(str(part), from_map=True))

    def _push(self, level: Level) -> None:
        self._levels.append(level)
        self._hubs.index = self._orphans.index = 0
        self._draw()
        self._chart.focus()

    def _compare(self, ref: str, *, opens: bool) -> None:
        def take(diff: Diff) -> None:
            self._diff = diff
            if opens and (diff.parts or diff.edges):
                self._push(Level(f"since {ref}", lambda map_: diff_scene(map_, self._diff) if self._diff else None))
            elif opens:
                self.state.jobs.notify(f"No part has changed since {ref}.")
            self._draw()

        self.state.jobs.start(_COMPARING, lambda: self.state.library.diff(ref), take, background=not opens)

    def _apply_filter(self) -> None:
        self._map = self._whole.without(self._hidden) if self._whole and self._hidden else self._whole

    def _draw(self) -> None:
        if not (map_ := self._map):
            skills = plural(len(self.state.skills), "skill")
            waiting = f"Reading what {skills} say of each other… 1 opens them now." if self.state.is_loaded else ""
            self._chart.show((), empty=self.state.map_problem or waiting or "Reading the library…")
            return
        while (scene := self._levels[-1].build(map_)) is None:
            self._levels.pop()
        changes, members = changes_of(self._diff) if self._diff else {}, scene.members
        self._chart.show_scene(map_, scene, self._levels[-1].cursor, self.state.findings_by_part, changes)
        titles = [map_.top.name, *(level.title for level in self._levels[1:])]
        self._chart.show_title(titles)
        notes = [
            size_of(map_, members),
            f"hiding {', '.join(sorted(self._hidden))}" if self._hidden else "",
            f"since {self._diff.ref}, d clears" if self._diff else "",
            "esc goes up" if len(titles) > 1 else "enter opens",
        ]
        self._chart.border_subtitle = line(" · ".join(filter(None, notes)))
        self._hubs.show(map_.hubs(members), self._hubs.index, "No part here is needed, or named twice.")
        self._label_hubs()
        self._about.border_subtitle = marks_legend(members, self.state.findings_by_part)
        self._orphans.show(orphans := map_.orphans(members), self._orphans.index, "Each has a link.")
        self._orphans.border_title = plural(len(orphans), "orphan")
        self.on_rows_moved()

    def _label_hubs(self) -> None:
        title, counted = "Hubs: directly needed, named", "by skills, agents, commands"
        if len(f"{title} {counted}") <= self._hubs.room - 2:
            self._hubs.border_title = f"{title} {counted}"
            self._hubs.border_subtitle = "`skilllog impact` counts any depth and any part"
        else:
            self._hubs.border_title, self._hubs.border_subtitle = title, counted

    def _matching(self, text: str) -> list[str]:
        nodes = self._map.nodes if self._map else {}
        return sorted(matching_skills(nodes, text), key=lambda part: (nodes[part].is_copy, nodes[part].name != text))

    def _name_of(self, part: str) -> str:
        return self._map.nodes[part].name if self._map and part in self._map.nodes else part

    def _draw_hub(self, part: str) -> Text:
        needed, named = self._map.in_degree(part) if self._map else (0, 0)
        return line((f"{needed:>3,}", "cyan" if needed else "dim"), (f" {named:>3,} ", "dim"), self._name_of(part))
