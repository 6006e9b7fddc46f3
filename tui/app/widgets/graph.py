"""Shows a drawing, with a cursor that the arrow keys and the mouse move."""

from collections.abc import Callable, Collection
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message

from skilllog.engine.views import Arrow, Drawing, Layout, Placed
from skilllog.render import drawing_row

from .lines import CURSOR_KEYS, LineView, Rows

# So much of a name's surroundings is scrolled into view with it.
_MARGIN = 24
_BLANK = Drawing()


class GraphView(LineView):
    """`cursor` is a box's key, and the `related` boxes stand out. Choosing a box posts `Rows.Chosen` with its part."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "follow", "Follow"),
        *CURSOR_KEYS,
        Binding("left,h", "cross(-1)", show=False),
        Binding("right,l", "cross(1)", show=False),
    ]

    class Moved(Message):
        """The cursor is on another box, or the drawing has changed."""

    def __init__(self, drawing: Drawing = _BLANK, lay_out: Callable[[Drawing, int], Layout] = Layout.fitted) -> None:
        super().__init__()
        self.cursor, self._hovered = "", ""
        self.related: Collection[str] = ()
        self._lay_out = lay_out
        self._drawing = drawing
        self._layout_shown = Layout(_BLANK)
        self._lit: Collection[Arrow] = ()

    @property
    def boxes(self) -> dict[str, Placed]:
        return self._layout_shown.boxes

    @property
    def part(self) -> str:
        """The part at the cursor."""
        return self.boxes[self.cursor].part if self.cursor in self.boxes else ""

    def key_of(self, part: str) -> str:
        return next((key for key, box in self.boxes.items() if part and box.part == part), "")

    def show(self, drawing: Drawing, start: str = "") -> None:
        """The cursor stays on its box or its part. If both are gone, it goes to `start` or to the first box."""
        part, self._drawing, self._layout_shown = self.part, drawing, self._lay_out(drawing, self.room)
        self.virtual_size = Size(self._layout_shown.width, self._layout_shown.height)
        keys = (self.cursor, self.key_of(part), start, *self.boxes)
        self.move_to(next((key for key in keys if key in self.boxes), ""))

    def move_to(self, key: str) -> None:
        self.cursor = key
        self._lit = {arrow for arrow in self._drawing.arrows if key in (arrow.source, arrow.target)}
        if box := self.boxes.get(key):
            around = Region(box.x, box.y, cell_len(box.text), 1).grow((1, _MARGIN, 1, _MARGIN))
            self.scroll_to_region(around, animate=False, immediate=True, force=True)
        self.refresh()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self.show(self._drawing)

    def line_at(self, y: int) -> Text:
        if y >= self._layout_shown.height:
            return super().line_at(y - self._layout_shown.height)
        marked = dict.fromkeys(self.related, "yellow") | {self._hovered: "underline"}
        marked[self.cursor] = "bold reverse" if self.has_focus else "bold"
        return drawing_row(self._layout_shown, y, lit=self._lit, marked=marked)

    def action_follow(self) -> None:
        if self.part:
            self.post_message(Rows.Chosen(self.part))

    def action_page(self, pages: int) -> None:
        self.action_step(pages * self.size.height)

    def action_step(self, steps: int) -> None:
        """Moves within the layer or, from a box that is alone in its own, on to the next."""
        if here := self.boxes.get(self.cursor):
            layer = [key for key, box in self.boxes.items() if box.layer == here.layer]
            keys = layer if len(layer) > 1 else list(self.boxes)
            self.move_to(keys[max(0, min(keys.index(self.cursor) + steps, len(keys) - 1))])

    def action_cross(self, sign: int) -> None:
        """Follows an arrow to the side, or where there is none goes to the nearest box there."""
        if here := self.boxes.get(self.cursor):
            linked = {end for arrow in self._lit for end in (arrow.source, arrow.target)}
            beyond = [
                (key not in linked, box.layer * sign, abs(box.y - here.y), key)
                for key, box in self.boxes.items()
                if (box.layer - here.layer) * sign > 0
            ]
            self.move_to(min(beyond)[-1] if beyond else self.cursor)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1 and (key := self._key_under(event)):
            self.move_to(key)
            self.action_follow()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if (key := self._key_under(event)) != self._hovered:
            self._hovered = key
            self.refresh()

    def _key_under(self, event: events.MouseEvent) -> str:
        if (offset := event.get_content_offset(self)) is None:
            return ""
        x, y = offset + self.scroll_offset
        return next((key for key, box in self.boxes.items() if box.y == y and 0 <= x - box.x < cell_len(box.text)), "")
