"""Text placed on a grid, with the spots that the cursor can rest on."""

from collections import defaultdict
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from skilllog.engine.printing import printable
from skilllog.engine.views import MENTIONS, EdgeBasis, MapEdge

from .neighbourhood import Group

TYPE_STYLES = {
    "depends_on": "cyan",
    "specializes": "magenta",
    "composes_with": "green",
    "similar_to": "yellow",
    "conflicts_with": "red",
    MENTIONS: "dim",
    EdgeBasis.FROM_PROSE: "italic",
}


@dataclass(frozen=True)
class Hotspot:
    """A place for the cursor. `column` counts steps from the focus, negative on its left; `opens` is a cut group."""

    x: int
    y: int
    width: int
    column: int
    skill: str = ""
    edge: MapEdge | None = None
    opens: Group | None = None


class Canvas:
    """A grid of text pieces that never overlap. x is 0 in the middle of the focus."""

    def __init__(self) -> None:
        self.spots: list[Hotspot] = []
        self.left = self.right = self.height = 0
        self._rows: dict[int, list[tuple[int, str, str]]] = defaultdict(list)

    def put(self, x: int, y: int, text: str, style: str = "") -> None:
        self._rows[y].append((x, text, style))
        self.left, self.right = min(self.left, x), max(self.right, x + cell_len(text))
        self.height = max(self.height, y + 1)

    def row(self, y: int, origin: int, marked: dict[Hotspot, str]) -> Text:
        """Renders one row. `origin` is the screen column of x = 0, and `marked` gives spots a style of their own."""
        restyled = {spot.x: style for spot, style in marked.items() if spot.y == y}
        row, position = Text(), -origin
        for x, text, style in sorted(self._rows.get(y, ())):
            row.append(" " * (x - position))
            row.append(text, restyled.get(x, style))
            position = x + cell_len(text)
        return row


def shortened(name: str, most: int) -> str:
    """Shortens a name in the middle, since ids that share a start differ at the end."""
    name = printable(name)
    if cell_len(name) <= most:
        return name
    tail = set_cell_size(name[::-1], (most - 1) // 2)[::-1]
    return f"{set_cell_size(name, most - 1 - cell_len(tail))}…{tail}"
