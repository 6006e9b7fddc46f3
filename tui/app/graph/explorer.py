"""The graph pane: where the user is, how they came there, and how much is drawn."""

from collections import Counter
from dataclasses import replace
from operator import is_

from textual.message import Message

from skilllog.dsl import plural
from skilllog.engine.views import MapEdge
from skilllog.render import line, prose_mark

from ..state import State
from .canvas import TYPE_STYLES, Canvas, Hotspot
from .drawing import BOX_ROWS, draw_neighbourhood, draw_path
from .history import NavigationHistory
from .neighbourhood import LINK_TYPES, Group, Links, neighbourhood
from .widget import GraphView

DEEPEST = 4

_ROOM_FOR_TWO_STEPS = 130


class Explorer(GraphView):
    class Arrived(Message):
        """The focused skill, or what is known of it, has changed."""

    class Pointed(Message):
        """The cursor has moved."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.types = frozenset(LINK_TYPES)
        self._state, self._history = state, NavigationHistory()
        self._chosen_depth: int | None = None
        self._opened: set[Group] = set()
        self._path_goal = ""
        self._has_moved = False
        self._links = Links(state.snapshot.stated, ())
        self._links_from: tuple[object, ...] = ()

    @property
    def skill(self) -> str:
        return self._history.current

    @property
    def depth(self) -> int:
        return self._chosen_depth or (2 if self.room >= _ROOM_FOR_TWO_STEPS else 1)

    def update(self) -> None:
        skills = self._state.skills
        self._gather_links()
        self._history.keep_only(skills)
        # Mentions come later than edges, and in many libraries they are all that there is to see.
        is_isolated = not self._has_moved and not self._links.graph.edges_at(self.skill)
        if skills and (not self.skill or is_isolated):
            self._history = NavigationHistory()
            self._history.visit(self._best_start())
        self._draw(keep_cursor=True)
        self.post_message(self.Arrived())

    def visit(self, skill: str, *, preview: bool = False) -> None:
        if skill in self._state.skills:
            self._history.visit(skill, preview=preview)
            self._arrive()

    def start_at(self, skill: str) -> None:
        self._history = NavigationHistory()
        self.visit(skill)

    @property
    def can_go_back(self) -> bool:
        return bool(self._path_goal) or not self._history.is_at_start

    @property
    def edge(self) -> MapEdge | None:
        """The edge at the cursor as the map has it, with its basis and its sentence."""
        if not (self._state.map and self.cursor and (drawn := self.cursor.edge)):
            return None
        edges = (each for each in self._state.map.edges_at(drawn.source) if each.source == drawn.source)
        same_ends = sorted((e for e in edges if e.target == drawn.target), key=lambda each: each.type != drawn.type)
        return next(iter(same_ends), None)

    def back(self) -> None:
        if self._path_goal:
            self.leave_path()
            return
        left = self.skill
        self._history.back()
        self._arrive()
        self.move_to(next((spot for spot in self.canvas.spots if spot.skill == left), self.cursor))

    def forward(self) -> None:
        self._history.forward()
        self._arrive()

    def deepen(self, steps: int) -> None:
        self._chosen_depth = max(1, min(self.depth + steps, DEEPEST))
        self._draw(keep_cursor=True)

    def show_types(self, types: frozenset[str] | None) -> None:
        if types is not None:
            self.types = types
            self._gather_links()
            self._draw(keep_cursor=True)

    def show_path(self, goal: str | None) -> None:
        if not goal or goal == self.skill:
            return
        if chain := self._links.graph.path(self.skill, goal):
            self._path_goal = goal
            self._draw()
            if len(chain) == 1:  # the cursor's edge is quoted, and here it is the whole answer
                self.move_to(self.canvas.spots[-1])
            self.focus()
        else:
            ends = " and ".join(map(self._state.short_name, (self.skill, goal)))
            self._state.jobs.notify(f"No chain of the edges that are drawn joins {ends}.")

    def leave_path(self) -> None:
        if self._path_goal:
            self._path_goal = ""
            self._draw()

    def on_resize(self) -> None:
        self._draw(keep_cursor=True)

    def follow(self, spot: Hotspot) -> None:
        if spot.opens:
            self._opened.add(spot.opens)
            self._draw(keep_cursor=True)
        elif spot.skill in self._state.skills:
            self.visit(spot.skill)
        else:
            self._state.jobs.notify(f"A rule names {spot.skill}, but there is no such skill.")

    def describe(self, spot: Hotspot | None) -> None:
        self.post_message(self.Pointed())
        if spot and (edge := spot.edge):
            source, target = self._state.short_name(edge.source), self._state.short_name(edge.target)
            said = line(source, (f" {edge.type} ", TYPE_STYLES.get(edge.type, "")), target)
            if (edge.source, edge.target) in self._links.cyclic:
                said += line((" ↺ on a cycle", "red"))
            self.border_subtitle = said + line((f"{prose_mark(edge.is_from_prose)} · {edge.origin}", "dim"))
        elif spot and spot.opens:
            self.border_subtitle = "Enter draws them all"
        else:
            hidden = [type_ for type_ in LINK_TYPES if type_ not in self.types]
            self.border_subtitle = line(
                ("+ - ", "bold"),
                f"depth {self.depth} · ",
                ("t ", "bold"),
                f"hiding {', '.join(hidden)}" if hidden else "all types",
            )

    def _gather_links(self) -> None:
        """Joins the stated edges, which an edit changes at once, with what the last map has read in the texts."""
        snapshot, map_, skills = self._state.snapshot, self._state.map, self._state.skills
        if self._links_from and all(map(is_, self._links_from, (snapshot, map_, self.types))):
            return
        in_text = (
            e for e in (map_.links if map_ else ()) if e.basis.is_in_text and e.source in skills and e.target in skills
        )
        graph = replace(snapshot.stated, links=[*snapshot.stated.links, *in_text])
        self._links = Links(graph.without(set(LINK_TYPES) - self.types), snapshot.cyclic)
        self._links_from = snapshot, map_, self.types

    def _best_start(self) -> str:
        """The skill to show first: a good one has edges on both sides, and stated ones count most."""
        outward, inward = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
        for edge in self._links.graph.links:
            outward[edge.source, edge.basis.is_in_text] += 1
            (outward if edge.type in self._links.graph.symmetric else inward)[edge.target, edge.basis.is_in_text] += 1

        def score(skill: str) -> list[int]:
            return [min(inward[skill, read] + 1, 5) * min(outward[skill, read] + 1, 5) for read in (False, True)]

        return max(sorted(self._state.skills), key=score)

    def _arrive(self) -> None:
        self._opened, self._path_goal, self._has_moved = set(), "", True
        self._draw()
        self.post_message(self.Arrived())

    def _draw(self, *, keep_cursor: bool = False) -> None:
        name_of = self._state.short_name
        self.border_title = self._history.breadcrumb(self.room - 6, name_of) if self.skill else "Graph"
        if chain := self._links.graph.path(self.skill, self._path_goal) if self._path_goal else None:
            canvas = draw_path(self.skill, chain, name_of)
            self.border_title = line(
                f"Path to {name_of(self._path_goal)}: {plural(len(chain), 'step')}", (" · esc leaves", "dim")
            )
        elif self.skill:
            bands = neighbourhood(self._links, self.skill, self.depth, self._opened, self.size.height - BOX_ROWS)
            canvas = draw_neighbourhood(self.skill, bands, self.room, name_of)
            if len(canvas.spots) == 1:
                _remark(canvas, "No edges to draw. Press a to add one.")
        else:
            _remark(canvas := Canvas(), "There are no skills." if self._state.is_loaded else "Reading the library…")
        self.show(canvas, _nearest(canvas, self.cursor) if keep_cursor and self.cursor else None)


def _remark(canvas: Canvas, text: str) -> None:
    canvas.put(-len(text) // 2, canvas.height + 1, text, "dim")


def _nearest(canvas: Canvas, old: Hotspot) -> Hotspot | None:
    """The new place for the cursor: the same skill in the same column, or else whatever has taken its place."""
    column = (spot for spot in canvas.spots if spot.column == old.column)
    return min(column, key=lambda spot: (not old.skill or spot.skill != old.skill, abs(spot.y - old.y)), default=None)
