"""A laid-out drawing in box-drawing characters."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from rich.cells import cell_len
from rich.text import Text

from skilllog import SYMMETRIC_TYPES
from skilllog.engine import views
from skilllog.engine.views import MENTIONS, Arrow, Box, EdgeBasis, Layout, MapEdge, Point

from .text import line, some_of

EDGE_STYLES = {
    "depends_on": "cyan",
    "specializes": "magenta",
    "composes_with": "green",
    "similar_to": "yellow",
    "conflicts_with": "red",
    MENTIONS: "dim",
    EdgeBasis.FROM_PROSE: "italic",
}

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
# By the sum of the sides that a line leaves its cell on.
_LIGHT, _HEAVY = "────│┘└┴│┐┌┬│┤├┼", "━━━━┃┛┗┻┃┓┏┳┃┫┣╋"
_DASHED = {"─": "╌", "━": "╍"}
_MAX_NAMES = 6
_LINES, _PLANNED, _LIT = "dim", "green", "bold"


def edge_arrow(ends: Sequence[str], edge: MapEdge, *, is_turned: bool = False) -> Arrow:
    """An edge between a left and a right box. It `is_turned` where its source is the one on the right."""
    head = "✗" if edge.type == "conflicts_with" else "─" if edge.type in SYMMETRIC_TYPES else "◀" if is_turned else "▶"
    return Arrow(ends[0], ends[1], edge.type, EDGE_STYLES.get(edge.type, ""), edge.basis.is_in_text, head=head)


def link_lines(edges: Iterable[MapEdge], name_of: Callable[[str], str] = str) -> Iterator[Text]:
    """Each edge with how it is known and where, and below it the sentence that says so."""
    for edge in edges:
        source, target = ((name_of(end), "bold") for end in (edge.source, edge.target))
        known = ", ".join(filter(None, (edge.basis, edge.origin)))
        yield line(source, (f" {edge.type} ", EDGE_STYLES.get(edge.type, "")), target, (f"  {known}", "dim"))
        if edge.sentence:
            yield line((f"    {edge.sentence}", "italic"))


def drawing_row(
    layout: Layout, y: int, *, lit: Container[Arrow] = (), marked: Mapping[str, str] | None = None, left: int = 0
) -> Text:
    """One row, from the column `left` on. `lit` arrows stand out, and `marked` gives boxes a style by their keys."""
    sides: dict[int, dict[Arrow, int]] = defaultdict(lambda: defaultdict(int))
    heads = {}
    for arrow, route in layout.routes.items():
        for x, side in _crossed(route, y):
            sides[x][arrow] |= side
        x, row = route[0] if arrow.head == "◀" else route[-1]
        if row == y and arrow.head != "─":
            heads[x] = arrow.head
    cells = {x: _stroke(arrows, lit) for x, arrows in sides.items()}
    cells.update({x: (head, cells.get(x, ("", ""))[1]) for x, head in heads.items()})
    for x, _, text, _, item in (each for each in layout.texts.values() if each.y == y and each.text):
        cells[x] = text, (marked or {}).get(item.key, item.style) if isinstance(item, Box) else item.style
    parts: list[str | tuple[str, str]] = []
    for x, (text, style) in sorted(cells.items()):
        if x >= left:  # a text hides the line that it is on
            parts += [" " * (x - left), (text, style)]
            left = x + cell_len(text)
    return line(*parts)


def drawing_lines(layout: Layout, width: int | None) -> Iterator[Text]:
    """A whole drawing. One that is too wide comes in bands of layers, each starting with the last of the one before."""
    ends = [0] * (len(layout.starts) - 1)
    for each in layout.texts.values():
        ends[each.layer] = max(ends[each.layer], each.x + cell_len(each.text))
    first = 0
    while ends:
        left = layout.starts[first]
        fitting = sum(width is None or end - left <= width for end in ends)
        last = min(max(fitting - 1, first + 1), len(ends) - 1)
        if (first, last) != (0, len(ends) - 1):
            yield line((f"Layers {first + 1} to {last + 1} of {len(ends)}", "bold"))
        for y in range(layout.height):
            row = drawing_row(layout, y, left=left)
            row.truncate(ends[last] - left)
            row.rstrip()
            yield from [row] if row else ()
        if (first := last) == len(ends) - 1:
            return
        yield line()


def handoff_lines(flow: "views.Flow", skill: str, name_of: Callable[[str], str]) -> Iterator[Text]:
    """All that a skill takes and gives, drawn or not."""
    gives: dict[str, list[str]] = {made: [] for made in flow.outputs.get(skill, ())}
    needs, reads = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for each in (each for each in flow.handoffs if each.given):
        if skill in (each.producer, each.consumer) and each.is_mismatch:
            writer, reader = map(name_of, (each.producer, each.consumer))
            yield line((f"✗ {writer} writes {each.given}, but {reader} reads {each.taken_as}", "red"))
        elif each.consumer == skill:
            (needs if each.is_needed else reads)[each.given].append(name_of(each.producer))
        elif each.producer == skill:
            gives.setdefault(each.given, []).append(name_of(each.consumer))
    for verb, link, files in (("needs", "from", needs), ("makes", "for", gives), ("reads", "from", reads)):
        for file, skills in files.items():
            others = f" {link} {some_of(skills, _MAX_NAMES)}" if skills else ""
            yield line((f"{verb} ", "dim"), (file, "cyan"), others)


def _crossed(route: list[Point], y: int) -> Iterator[tuple[int, int]]:
    """The cells of a row that a route is in, with the sides on which it leaves them."""
    for (x1, y1), (x2, y2) in pairwise(route):
        if y1 == y2 == y:
            yield from ((x, _LEFT * (x > x1) | _RIGHT * (x < x2)) for x in range(x1, x2 + 1))
        elif min(y1, y2) <= y <= max(y1, y2):
            yield x1, _UP * (y > min(y1, y2)) | _DOWN * (y < max(y1, y2))


def _stroke(sides: Mapping[Arrow, int], lit: Container[Arrow]) -> tuple[str, str]:
    if set(sides.values()) == {_LEFT | _RIGHT, _UP | _DOWN}:  # lines that cross do not join
        sides = {arrow: side for arrow, side in sides.items() if side & _UP}
    joined, heavy = reduce(or_, sides.values()), [side for arrow, side in sides.items() if arrow.is_heavy]
    stroke = (_HEAVY if heavy and reduce(or_, heavy) == joined else _LIGHT)[joined]
    if all(arrow.is_dashed for arrow in sides):
        stroke = _DASHED.get(stroke, stroke)
    return stroke, _LIT if any(arrow in lit for arrow in sides) else _PLANNED if heavy else _LINES
