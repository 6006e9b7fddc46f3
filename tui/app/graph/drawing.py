"""Draws the focus as a box, with a trunk down each side for its needs, and one in the middle for all else.

                 ╭───────╮
      NEEDED BY  │ chart │  NEEDS
                 ╰─┬───┬─╯
report ─depends_on▶┘   └─depends_on─▶ palette
"""

from collections.abc import Callable, Sequence
from itertools import accumulate

from rich.cells import cell_len

from skilllog import SYMMETRIC_TYPES
from skilllog.engine.views import MENTIONS, EdgeBasis, MapEdge, other_end
from skilllog.render import prose_mark

from .canvas import TYPE_STYLES, Canvas, Hotspot, shortened
from .neighbourhood import Band, Branch, rows_of

BOX_ROWS = 3
CYCLE_MARK = "↺"

_TRUNK = 2
_LONGEST_NAME, _SHORTEST_NAME = 48, 14
_AROUND_LABEL = 5  # a joint, a stroke on each side, an arrow and a space
_AFTER_NAME = 2
_MIRRORED = str.maketrans("├└▶◀", "┤┘◀▶")
_LINES, _TITLES, _BOX = "dim", "bold dim", "bold"


def draw_neighbourhood(focus: str, bands: Sequence[Band], width: int, name_of: Callable[[str], str]) -> Canvas:
    canvas = Canvas()
    sides = [
        (_Side(canvas, -1, left.branches, name_of), _Side(canvas, 1, right.branches, name_of)) for left, right in bands
    ]
    name = shortened(name_of(focus), _LONGEST_NAME)
    walls = (min(-(cell_len(name) // 2) - 2, -_TRUNK - 2), max((cell_len(name) + 1) // 2 + 1, _TRUNK + 2))
    _fit(sides, width, walls[1] + 3)
    lower = [(band, pair) for band, pair in zip(bands[1:], sides[1:], strict=True) if any(side.rows for side in pair)]
    left, right = sides[0]
    _box(canvas, focus, name, walls, {-_TRUNK: bool(left.rows), 0: bool(lower), _TRUNK: bool(right.rows)})
    for tree, side, wall in zip(bands[0], sides[0], walls, strict=True):
        side.title(tree.title, 1, abs(wall) + 1)
        side.draw(BOX_ROWS, hangs=True)
    y, trunk_from = BOX_ROWS + max(left.rows, right.rows), BOX_ROWS
    for number, (band, (left, right)) in enumerate(lower, 1):
        for row in range(trunk_from, y + 1):
            canvas.put(0, row, "│", _LINES)
        canvas.put(-1, y + 1, _fork(left, right, is_last=number == len(lower)), _LINES)
        for tree, side in zip(band, (left, right), strict=True):
            side.title(tree.title, y, 2)
            side.draw(y + 1, hangs=False)
        trunk_from, y = y + 2, y + 1 + max(left.rows, right.rows)
    return canvas


def draw_path(start: str, chain: Sequence[MapEdge], name_of: Callable[[str], str]) -> Canvas:
    """Draws a path from top to bottom, with each arrow pointing as its edge does."""
    canvas, skill = Canvas(), start
    for step, edge in enumerate([None, *chain]):
        if edge:
            arrow = "│" if edge.type in SYMMETRIC_TYPES else "▼" if edge.source == skill else "▲"
            label = shortened(edge.type, _LONGEST_NAME) + prose_mark(edge.is_from_prose)
            canvas.put(-10, 2 * step - 1, f"{arrow} {label}", TYPE_STYLES.get(edge.type, ""))
            skill = other_end(edge, skill)
        name = shortened(name_of(skill), 2 * _LONGEST_NAME)
        canvas.put(-10, 2 * step, "●", _LINES)
        canvas.put(-8, 2 * step, name, "bold" if step in (0, len(chain)) else "")
        canvas.spots.append(Hotspot(-8, 2 * step, cell_len(name), 0, skill, edge))
    return canvas


def _box(canvas: Canvas, focus: str, name: str, walls: tuple[int, int], trunks: dict[int, bool]) -> None:
    width, (left, right) = cell_len(name), walls
    floor = "".join("┬" if trunks.get(x) else "─" for x in range(left + 1, right))
    canvas.put(left, 0, f"╭{'─' * len(floor)}╮", _BOX)
    canvas.put(left, 1, "│", _BOX)
    canvas.put(-(width // 2), 1, name, "bold")
    canvas.put(right, 1, "│", _BOX)
    canvas.put(left, 2, f"╰{floor}╯", _BOX)
    canvas.spots.append(Hotspot(-(width // 2), 1, width, 0, focus))


def _fork(left: "_Side", right: "_Side", *, is_last: bool) -> str:
    """Where the middle trunk branches to the sides that have rows."""
    if left.rows and right.rows:
        return "─┴─" if is_last else "─┼─"
    if left.rows:
        return "─┘ " if is_last else "─┤ "
    return " └─" if is_last else " ├─"


def _fit(sides: Sequence[tuple["_Side", "_Side"]], width: int, least_half: int) -> None:
    """Shortens names until both sides fit. Beyond the shortest, the view scrolls."""
    lengths = range(_LONGEST_NAME, _SHORTEST_NAME - 1, -1)
    for most in lengths:
        halves = [max(least_half, *(pair[end].fit(most) for pair in sides)) for end in (0, 1)]
        if sum(halves) + 1 <= width:
            break
    for pair in sides:  # a shallow tree beside a deep one has room to spare
        for side, half in zip(pair, halves, strict=True):
            side.fit(next(most for most in lengths if side.fit(most) <= half))


class _Side:
    """One tree. It is laid out as on the right, by offsets from its trunk, and mirrored for the left."""

    def __init__(self, canvas: Canvas, sign: int, branches: list[Branch], name_of: Callable[[str], str]) -> None:
        self.rows, self._name_of = rows_of(branches), name_of
        self._canvas, self._sign, self._branches = canvas, sign, branches
        self._labels: list[int] = []
        self._names: list[int] = []
        level = branches
        while level:
            self._labels.append(max(len(branch.group.type) for branch in level))
            self._names.append(max(cell_len(self._name(branch, _LONGEST_NAME)) for branch in level))
            level = [below for branch in level for below in branch.branches]
        self._most, self._starts = _LONGEST_NAME, [0]

    def fit(self, most: int) -> int:
        """Takes the longest that a name may be, and gives the width that the tree then needs."""
        widths = zip(self._labels, self._names, strict=True)
        steps = (label + _AROUND_LABEL + min(name, most) + _AFTER_NAME for label, name in widths)
        self._most, self._starts = most, [0, *accumulate(steps)]
        return _TRUNK + self._starts[-1] - _AFTER_NAME

    def title(self, title: str, y: int, offset: int) -> None:
        if self.rows:
            self._put(offset, y, title, _TITLES)

    def draw(self, y: int, *, hangs: bool) -> None:
        self._draw(self._branches, 0, y, hangs)

    def _draw(self, branches: list[Branch], level: int, y: int, hangs: bool = False) -> None:
        """Draws branches and all below them. The trunk `hangs` from above, or else is joined from the side."""
        start = self._starts[level]
        for number, branch in enumerate(branches, 1):
            is_last, rows = number == len(branches), rows_of(branch.branches) or 1
            joint, last_joint = ("┬", "─") if number == 1 and not hangs else ("├", "└")
            self._stroke(start, y, last_joint if is_last else joint, _LINES)
            for row in () if is_last else range(y + 1, y + rows):
                self._put(start, row, "│", _LINES)
            end = self._node(branch, level, y, self._edge(branch, level, y))
            if branch.branches:
                self._stroke(end + 1, y, "─" * (self._starts[level + 1] - end - 1), _LINES)
                self._draw(branch.branches, level + 1, y)
            y += rows

    def _edge(self, branch: Branch, level: int, y: int) -> int:
        _, direction, type_ = branch.group
        is_read = bool(branch.edge and branch.edge.is_from_prose)
        stroke = "╌" if is_read or type_ == MENTIONS else "═" if type_ == "conflicts_with" else "─"
        tip = "✗" if type_ == "conflicts_with" else stroke if type_ in SYMMETRIC_TYPES else "▶"
        padding = stroke * (self._labels[level] - len(type_))
        near, far = (f"◀{stroke}", padding + stroke) if direction == "in" else (stroke, padding + stroke + tip)
        offset, style = self._starts[level] + 1, TYPE_STYLES[type_]
        self._stroke(offset, y, near, style)
        self._put(offset + len(near), y, type_, f"{style} {TYPE_STYLES[EdgeBasis.FROM_PROSE]}" if is_read else style)
        self._stroke(offset + len(near) + len(type_), y, far, style)
        return offset + len(near + type_ + far) + 1

    def _node(self, branch: Branch, level: int, y: int, offset: int) -> int:
        name = self._name(branch, self._most)
        x = self._put(offset, y, name, "italic" if branch.more else "red" if branch.is_cyclic else "")
        opens = branch.group if branch.more else None
        self._canvas.spots.append(
            Hotspot(x, y, cell_len(name), self._sign * (level + 1), branch.skill, branch.edge, opens)
        )
        return offset + cell_len(name)

    def _stroke(self, offset: int, y: int, strokes: str, style: str) -> None:
        self._put(offset, y, strokes if self._sign > 0 else strokes[::-1].translate(_MIRRORED), style)

    def _put(self, offset: int, y: int, text: str, style: str) -> int:
        x = _TRUNK + offset if self._sign > 0 else 1 - _TRUNK - offset - cell_len(text)
        self._canvas.put(x, y, text, style)
        return x

    def _name(self, branch: Branch, most: int) -> str:
        if branch.more:
            return f"+{branch.more:,} more"
        name = self._name_of(branch.skill)
        return f"{shortened(name, most - 2)} {CYCLE_MARK}" if branch.is_cyclic else shortened(name, most)
