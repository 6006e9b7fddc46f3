"""Shows a scene, one row to a line."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil

from rich.cells import cell_len
from rich.text import Text
from textual.content import Content

from skilllog import Finding
from skilllog.engine.views import LibraryMap
from skilllog.render import SEVERITY_STYLES, line

from ..graph.canvas import shortened
from ..graph.history import breadcrumb
from ..widgets.lines import Rows
from ..widgets.skill_list import SEVERITY_MARKS
from .arcs import Arcs
from .scenes import Row, Scene

CHANGE_STYLES = {"added": "green", "removed": "red", "reached": "cyan"}

_LINK_WIDTH, _SHORTEST_NAME, _LONGEST_NAME = 19, 16, 44
_WIDE_FROM = 110
_MAX_HUBS = 3


class Chart(Rows[Row]):
    def __init__(self) -> None:
        super().__init__(lambda row: self._line(self._positions[row.key]), id="chart")
        self.scene = Scene()
        self._positions: dict[str, int] = {}
        self._map: LibraryMap | None = None
        self._marks: list[Text] = []
        self._lay_out()

    def show_scene(
        self,
        map_: LibraryMap,
        scene: Scene,
        cursor: str,
        findings: Mapping[str, Sequence[Finding]],
        changes: Mapping[str, str],
    ) -> None:
        self._map, self.scene = map_, scene
        self._positions = {row.key: n for n, row in enumerate(scene.rows)}
        self._marks = [_change_marks(row, changes) + finding_marks(row.members, findings) for row in scene.rows]
        self._lay_out()
        self.show(scene.rows, self._positions.get(cursor, 0), "There is nothing to draw. t chooses what is hidden.")

    def show_title(self, names: Sequence[str]) -> None:
        """Puts the way here in the top border, and after it the headings of the groups' sizes and findings."""
        room = self.room - 2
        sizes_at = self._arcs.width + self._name_width + _LINK_WIDTH + 2  # a title starts one cell after a row
        headings = []
        if any(row.group for row in self.scene.rows):
            headings.append((sizes_at, "parts"))
            if self._marks_width:
                headings.append((sizes_at + self._bar_width + 7, "findings"))
        crumbs = breadcrumb(names, min(sizes_at - 2, room) if headings else room)
        title = Content.from_rich_text(crumbs).stylize_before("$foreground")
        for column, heading in headings:
            if column + 1 + len(heading) <= room:
                rule = "─" * (column - title.cell_length - 1)
                title = Content.assemble(title, f" {rule} ", (heading, "$foreground"))
        self.border_title = title

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        rows, is_wide = self.scene.rows, self.room >= _WIDE_FROM
        self._arcs = Arcs(self.scene, 9 if is_wide else 4)
        self._hubs: dict[str, str] = {}
        self._largest = max(
            (len(row.members) for row in rows if row.group and row.group.grouped_by != "kind"), default=0
        )
        self._bar_width = 16 if is_wide else 5
        self._marks_width = max((marks.cell_len for marks in self._marks), default=0)
        size_width = self._bar_width + 7 if any(row.group for row in rows) else 8
        spare = self.room - self._arcs.width - 3 - _LINK_WIDTH - size_width - self._marks_width
        longest = max((cell_len(row.name) for row in rows), default=0)
        self._name_width = min(longest, _LONGEST_NAME, max(spare, _SHORTEST_NAME))

    def _line(self, index: int) -> Text:
        row = self.scene.rows[index]
        node = self._map.nodes.get(row.key) if self._map and not row.group else None
        name = line((shortened(row.name, self._name_width), "bold" if row.group else ""))
        text = self._arcs.left(index, self.index) + line("■ " if row.group else "● " if node else "○ ")
        text += _cell(name, self._name_width + 1) + _cell(self._arcs.right(index, self.index), _LINK_WIDTH)
        if row.group:
            bar = (
                "▇" * ceil(self._bar_width * len(row.members) / self._largest) if row.group.grouped_by != "kind" else ""
            )
            text += line(f"{len(row.members):>6,} ", (bar.ljust(self._bar_width), "blue"))
        else:
            text += _cell(line((node.kind if node else "", "dim")), 8)
        text += _cell(self._marks[index], self._marks_width)
        about = self._hubs_of(row) if row.group else " ".join(node.description[:200].split()) if node else ""
        return text + line((f"  {about}", "dim")) if self.room - text.cell_len > _SHORTEST_NAME else text

    def _hubs_of(self, row: Row) -> str:
        if self._map and row.key not in self._hubs:
            hubs = self._map.hubs(row.members)[:_MAX_HUBS]
            self._hubs[row.key] = ", ".join(self._map.nodes[hub].name for hub in hubs)
        return self._hubs[row.key]


def finding_marks(parts: Sequence[str], findings: Mapping[str, Sequence[Finding]]) -> Text:
    counts = Counter[str](finding.severity for part in parts for finding in findings.get(part, ()))
    return line(*((f" {mark}{counts[s]:,}", SEVERITY_STYLES[s]) for s, mark in SEVERITY_MARKS.items() if counts[s]))


def marks_legend(parts: Sequence[str], findings: Mapping[str, Sequence[Finding]]) -> Text:
    """What the marks mean that these parts have."""
    present = {finding.severity for part in parts for finding in findings.get(part, ())}
    return Text("  ").join(
        line((mark, SEVERITY_STYLES[s]), f" {s}s") for s, mark in SEVERITY_MARKS.items() if s in present
    )


def _change_marks(row: Row, changes: Mapping[str, str]) -> Text:
    if not row.group:
        change = changes.get(row.key, "")
        return line((change and f" {change}", CHANGE_STYLES.get(change, "magenta")))
    counts = Counter(changes[part] for part in row.members if part in changes)
    reached = counts.pop("reached", 0)
    marks = (("Δ", counts.total(), "bold magenta"), ("→", reached, CHANGE_STYLES["reached"]))
    return line(*((f" {mark}{count:,}", style) for mark, count, style in marks if count))


def _cell(text: Text, width: int) -> Text:
    cell = text.copy()
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell
