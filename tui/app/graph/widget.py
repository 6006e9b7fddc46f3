"""Shows a canvas, with a cursor that the arrow keys and the mouse move."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size

from ..widgets.lines import LineView
from .canvas import Canvas, Hotspot


class GraphView(LineView):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "follow", "Follow"),
        Binding("up,k", "climb(-1)", show=False),
        Binding("down,j", "climb(1)", show=False),
        Binding("pageup", "climb(-10)", show=False),
        Binding("pagedown", "climb(10)", show=False),
        Binding("home", "climb(-1000000)", show=False),
        Binding("end", "climb(1000000)", show=False),
        Binding("left,h", "cross(-1)", show=False),
        Binding("right,l", "cross(1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.cursor: Hotspot | None = None
        self._hovered: Hotspot | None = None
        self._origin = 0

    def show(self, canvas: Canvas, cursor: Hotspot | None = None) -> None:
        """Shows a canvas with its focus in the middle, unless one side needs the room."""
        self.canvas, self._hovered, width = canvas, None, self.room
        self._origin = max(min(width // 2, width - canvas.right), -canvas.left)
        self.virtual_size = Size(self._origin + canvas.right, canvas.height)
        x = self._origin - width // 2 if self.virtual_size.width > width else 0
        self.scroll_to(x, None if cursor else 0, animate=False, immediate=True, force=True)
        self.move_to(cursor or next(iter(canvas.spots), None))

    def follow(self, spot: Hotspot) -> None:
        raise NotImplementedError

    def describe(self, spot: Hotspot | None) -> None:
        """Says what the cursor is on."""
        raise NotImplementedError

    def line_at(self, y: int) -> Text:
        marked = {self._hovered: "underline"} if self._hovered else {}
        if self.cursor and self.has_focus:
            marked[self.cursor] = "bold reverse"
        return self.canvas.row(y, self._origin, marked)

    def action_follow(self) -> None:
        if self.cursor:
            self.follow(self.cursor)

    def action_climb(self, steps: int) -> None:
        if not (cursor := self.cursor):
            return
        focus = self.canvas.spots[0]
        wanted = cursor.column
        if cursor is focus and len(self.canvas.spots) > 1:
            wanted = min(self.canvas.spots[1:], key=lambda spot: (abs(spot.column), spot.y, -spot.column)).column
        column = [spot for spot in self.canvas.spots if spot.column == wanted or spot is focus]
        column.sort(key=lambda spot: spot.y)
        self.move_to(column[max(0, min(column.index(cursor) + steps, len(column) - 1))])

    def action_cross(self, sign: int) -> None:
        if cursor := self.cursor:
            beyond = [spot for spot in self.canvas.spots if (spot.column - cursor.column) * sign > 0]
            self.move_to(
                min(beyond, key=lambda s: (s.column == 0, s.column * sign, abs(s.y - cursor.y)), default=cursor)
            )

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1 and (spot := self._spot_under(event)):
            self.move_to(spot)
            self.action_follow()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if (spot := self._spot_under(event)) is not self._hovered:
            self._hovered = spot
            self.refresh()

    def _spot_under(self, event: events.MouseEvent) -> Hotspot | None:
        if (offset := event.get_content_offset(self)) is None:
            return None
        x, y = offset + self.scroll_offset
        return next((s for s in self.canvas.spots if s.y == y and 0 <= x - self._origin - s.x < s.width), None)

    def move_to(self, spot: Hotspot | None) -> None:
        self.cursor = spot
        if spot:
            around = Region(self._origin + spot.x, max(spot.y - 1, 0), spot.width, 3)
            self.scroll_to_region(around, animate=False, immediate=True, force=True)
        self.refresh()
        self.describe(spot)
