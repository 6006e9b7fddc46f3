"""The graph pane: where the user is, how they came there, and how much is drawn."""

from collections import Counter
from collections.abc import Container
from dataclasses import replace

from textual.message import Message

from skilllog.engine.views import CYCLE_MARK, Drawing, Layout, MapEdge, other_end
from skilllog.render import EDGE_STYLES, line, prose_mark

from ..state import State
from ..widgets.lines import breadcrumb
from .neighbourhood import FOCUS, LINK_TYPES, Neighbourhood
from .widget import GraphView

_MAX_DEPTH = 4
_ROOM_FOR_TWO_STEPS = 130
_NO_EDGES = "\nNo skill names this one, and it names none. A `depends-on` in front matter adds an edge, and so does a."
_NO_SKILLS = "There is no folder with a SKILL.md here. 8 lists the agents, commands and other parts."


class NavigationHistory:
    """The skills visited, for back, forward and the breadcrumb."""

    def __init__(self) -> None:
        self.behind: list[str] = []
        self._ahead: list[str] = []
        self._is_preview = False

    @property
    def current(self) -> str:
        return self.behind[-1] if self.behind else ""

    def visit(self, skill: str, *, preview: bool = False) -> None:
        """Records a visit. One `preview` replaces another, so that scrolling through the list leaves one entry."""
        if skill != self.current:
            if preview and self._is_preview:
                self.behind.pop()
            if skill != self.current:
                self.behind.append(skill)
            self._ahead, self._is_preview = [], preview
        if not preview:
            self._is_preview = False

    def travel(self, steps: int) -> None:
        skills, kept = [*self.behind, *self._ahead], max(len(self.behind) + steps, 1)
        self.behind, self._ahead, self._is_preview = skills[:kept], skills[kept:], False

    def keep_only(self, skills: Container[str]) -> None:
        self.behind = [skill for skill in self.behind if skill in skills]
        self._ahead = [skill for skill in self._ahead if skill in skills]


class Explorer(GraphView):
    class Arrived(Message):
        """The focused skill, or what is known of it, has changed."""

    def __init__(self, state: State) -> None:
        super().__init__(Layout.squeezed)
        self.hidden: frozenset[str] = frozenset()
        self.history, self._state, self._graph = NavigationHistory(), state, state.snapshot.stated
        self._chosen_depth: int | None = None
        self._opened: set[str] = set()
        self._edges: dict[str, MapEdge] = {}
        self._has_moved = False

    @property
    def skill(self) -> str:
        return self.history.current

    @property
    def depth(self) -> int:
        return self._chosen_depth or (2 if self.room >= _ROOM_FOR_TWO_STEPS else 1)

    @property
    def edge(self) -> MapEdge | None:
        """The edge at the cursor. The map's copy of a stated one has the sentence too."""
        if (drawn := self._edges.get(self.cursor)) and self._state.map:
            same = (e for e in self._state.map.edges_at(drawn.source) if replace(e, sentence="") == drawn)
            return next(same, drawn)
        return drawn

    def update(self) -> None:
        """Joins the stated edges, which an edit changes at once, with what the last map has read in the texts."""
        stated, map_, skills = self._state.snapshot.stated, self._state.map, self._state.skills
        links = map_.links if map_ else ()
        in_text = (e for e in links if e.basis.is_in_text and e.source in skills and e.target in skills)
        self._graph = replace(stated, links=[*stated.links, *in_text]).without(self.hidden)
        self.history.keep_only(skills)
        # Mentions come later than edges, and in many libraries they are all that there is to see.
        if skills and (not self.skill or not (self._has_moved or self.hidden or self._graph.edges_at(self.skill))):
            self.history = NavigationHistory()
            self.history.visit(self._best_start())
        self._draw(self.cursor)
        self.post_message(self.Arrived())

    def visit(self, skill: str, *, preview: bool = False) -> None:
        if skill in self._state.skills:
            self.history.visit(skill, preview=preview)
            self._arrive()

    def travel(self, steps: int) -> None:
        """Goes back or forward, with the cursor on the skill that was left."""
        left = self.skill
        self.history.travel(steps)
        self._arrive()
        self.move_to(next((key for key, box in self.boxes.items() if box.part == left), FOCUS))

    def hide(self, types: frozenset[str]) -> None:
        self.hidden = types
        self.update()

    def deepen(self, steps: int) -> None:
        self._chosen_depth = max(1, min(self.depth + steps, _MAX_DEPTH))
        self._draw(self.cursor)

    def on_resize(self) -> None:
        self._draw(self.cursor)

    def action_follow(self) -> None:
        box = self.boxes.get(self.cursor)
        if box and not box.part:
            self._opened.add(self.cursor)
            self._draw(self.cursor)
            self.move_to(next(key for key, each in self.boxes.items() if (each.layer, each.y) >= (box.layer, box.y)))
        elif box and box.part in self._state.skills:
            self.visit(box.part)
        elif box:
            self._state.jobs.notify(f"A rule names {box.part}, but there is no such skill.")

    def on_graph_view_moved(self) -> None:
        if edge := self.edge:
            source, target = map(self._state.short_name, (edge.source, edge.target))
            is_cyclic = (edge.source, edge.target) in self._state.snapshot.cyclic
            self.border_subtitle = line(
                source,
                (f" {edge.type} ", EDGE_STYLES.get(edge.type, "")),
                target,
                (f" {CYCLE_MARK} on a cycle" if is_cyclic else "", "red"),
                (f"{prose_mark(edge.is_from_prose)} · {edge.origin}", "dim"),
            )
        elif self.cursor not in ("", FOCUS):
            self.border_subtitle = "Enter draws them all"
        else:
            types = f"hiding {', '.join(filter(self.hidden.__contains__, LINK_TYPES))}" if self.hidden else "all types"
            self.border_subtitle = line(("+ - ", "bold"), f"depth {self.depth} · ", ("t ", "bold"), types)

    def _best_start(self) -> str:
        """The skill to show first: a good one has edges on both sides, and stated ones count most."""
        outward, inward = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
        for edge in self._graph.links:
            outward[edge.source, edge.basis.is_in_text] += 1
            (outward if edge.type in self._graph.symmetric else inward)[edge.target, edge.basis.is_in_text] += 1

        def score(skill: str) -> list[int]:
            return [min(inward[skill, read] + 1, 5) * min(outward[skill, read] + 1, 5) for read in (False, True)]

        return max(sorted(self._state.skills), key=score)

    def _arrive(self) -> None:
        self._opened, self._has_moved = set(), True
        self._draw(FOCUS)
        self.post_message(self.Arrived())

    def _draw(self, cursor: str) -> None:
        if not self.skill:
            self.show(Drawing(), empty=_NO_SKILLS if self._state.is_loaded else "Reading the library…")
            return
        near = Neighbourhood(self._state, self._graph, self.skill, self.depth, self._opened, self.size.height)
        self._edges = near.edges
        self.border_title = breadcrumb(list(map(self._state.short_name, self.history.behind)), self.room - 6)
        # A box's key has the type of its edge, which an edit may change.
        was = self.boxes.get(cursor)
        same = (key for key, edge in near.edges.items() if was and was.part == other_end(edge, self.skill))
        if cursor != FOCUS and not any(cursor in (arrow.source, arrow.target) for arrow in near.drawing.arrows):
            cursor = next(same, FOCUS)
        self.show(near.drawing, cursor, "" if near.edges or self.hidden else _NO_EDGES)
