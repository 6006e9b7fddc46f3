"""Draws a scene's links beside its rows: the strongest as arcs on the left, and all of the cursor's on the right.

╭───● charts  ───┐
│ ╭─● tables  ◀─▶┤ 12 links
╰─┴─● web     ◀──┘ 3 links
"""

from collections import Counter, defaultdict

from rich.text import Text

from skilllog.dsl import plural
from skilllog.render import line

from ..graph.canvas import TYPE_STYLES
from .scenes import Link, Scene

_MAX_TRIED = 300
_LINES, _AT_CURSOR = "dim", "cyan"


class Arcs:
    def __init__(self, scene: Scene, most_lanes: int) -> None:
        self._at: dict[int, dict[int, list[Link]]] = defaultdict(lambda: defaultdict(list))
        weights = Counter[tuple[int, int]]()
        for link in sorted(scene.links, key=lambda link: -link.weight):
            if link.source != link.target:
                self._at[link.source][link.target].append(link)
                self._at[link.target][link.source].append(link)
                weights[min(link[:2]), max(link[:2])] += link.weight
        # The first lane is the one next to the rows.
        self._lanes: list[list[tuple[int, int]]] = []
        for top, bottom in sorted(weights, key=lambda arc: (-weights[arc], arc[1] - arc[0]))[:_MAX_TRIED]:
            free = (lane for lane in self._lanes if all(bottom < start or end < top for start, end in lane))
            if lane := next(free, None):
                lane.append((top, bottom))
            elif len(self._lanes) < most_lanes:
                self._lanes.append([(top, bottom)])
        self._lanes.sort(key=lambda lane: max(bottom - top for top, bottom in lane))

    @property
    def width(self) -> int:
        return 2 * len(self._lanes)

    def left(self, row: int, cursor: int) -> Text:
        cells: list[tuple[str, str]] = []
        across = ""  # the style of the stroke that runs to the row, once an arc has ended
        for lane in reversed(self._lanes):
            arc = next((arc for arc in lane if arc[0] <= row <= arc[1]), None)
            style = _AT_CURSOR if arc and cursor in arc else _LINES
            if arc and row in arc:
                top, bottom = ("┬", "┴") if across else ("╭", "╰")
                cells.append((bottom if row == arc[1] else top, style))
                across = _AT_CURSOR if _AT_CURSOR in (across, style) else _LINES
            else:
                cells.append(("│", style) if arc else ("─" if across else " ", across))
            cells.append(("─" if across else " ", across))
        return line(*cells)

    def right(self, row: int, cursor: int) -> Text:
        """The row's link to the cursor's row, with an arrow towards the one that it leads to."""
        linked = self._at.get(cursor, {})
        top, bottom = min([cursor, *linked]), max([cursor, *linked])
        if top == bottom or not top <= row <= bottom:
            return Text()
        joint = ("┐" if row == top else "┘" if row == bottom else "┤", _AT_CURSOR)
        if not (links := linked.get(row)):
            return line(("───", _AT_CURSOR), joint) if row == cursor else line(("   │", _AT_CURSOR))
        first, stroke = links[0], "╌" if links[0].is_dashed else "─"
        sources = {link.source for link in links if link.label == first.label and not link.is_mutual}
        arrow = ("◀" if cursor in sources else stroke) + stroke + ("▶" if row in sources else stroke)
        count = sum(link.weight for link in links)
        label = first.label or plural(count, "link")
        style = TYPE_STYLES.get(first.label, _AT_CURSOR)
        return line((arrow, style), joint, (f" {label}", style))
