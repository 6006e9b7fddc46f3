"""Widgets that draw only the lines in view, so that 20,000 cost no more than 20."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from skilllog.engine.views import shortened
from skilllog.render import line, wrap_lines

Item = TypeVar("Item")

CURSOR_KEYS = [
    Binding("up,k", "step(-1)", show=False),
    Binding("down,j", "step(1)", show=False),
    Binding("pageup", "page(-1)", show=False),
    Binding("pagedown", "page(1)", show=False),
    Binding("home", "step(-1000000000)", show=False),
    Binding("end", "step(1000000000)", show=False),
]
_SEPARATOR, _MAX_CRUMB_LENGTH = " > ", 32


class LineView(ScrollView, can_focus=True):
    """`empty` is said where there is nothing else to show."""

    ALLOW_MAXIMIZE = True
    empty = ""
    _style_and_width = (Style(), 0)

    @property
    def room(self) -> int:
        """The width, less a scroll bar whether or not there is one, so that its coming changes no layout."""
        return max(self.size.width - 1, 1)

    def line_at(self, y: int) -> Text:
        said = Text(self.empty, "dim").wrap(self.app.console, self.room)
        return said[y] if y < len(said) else Text()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Working these out takes longer than drawing a line, so it is done once for all.
        self._style_and_width = (self.rich_style, self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        (x, top), (style, width), console = self.scroll_offset, self._style_and_width, self.app.console
        text = self.line_at(top + y)
        if not text:
            return Strip.blank(width, style)
        strip = Strip(text.render(console)).apply_style(style + console.get_style(text.style))
        return strip.crop_extend(x, x + width, style)

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.refresh()


class TextPane(LineView):
    """Lines of text. A long one wraps under its own indent."""

    def __init__(self, lines: Iterable[Text] = (), *, id: str | None = None, can_focus: bool = True) -> None:
        super().__init__(id=id, can_focus=can_focus)
        self._lines = list(lines)
        self._wrapped: list[Text] = []
        self._wrapped_at = 0

    def show(self, lines: Iterable[Text], *, from_the_top: bool = True) -> None:
        self._lines = list(lines)
        self._wrap()
        if from_the_top:
            self.scroll_to(0, 0, animate=False, immediate=True)

    def line_at(self, y: int) -> Text:
        return self._wrapped[y] if y < len(self._wrapped) else Text()

    def on_resize(self) -> None:
        if self._wrapped_at != self.room:
            self._wrap()

    def _wrap(self) -> None:
        self._wrapped_at = self.room
        self._wrapped = list(wrap_lines(self._lines, self.room)) if self.size.width else []
        self.virtual_size = Size(self.room, len(self._wrapped))
        self.refresh()


class Rows(LineView, Generic[Item]):
    """A list with a cursor. `draw` gives an item's text, which has `lines` lines."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", show=False), *CURSOR_KEYS]

    class Moved(Message):
        """The user moved the cursor."""

    class Chosen(Message):
        """Enter, or a click on the row that the cursor was on. The cursor may have moved on when this arrives."""

        def __init__(self, item: object) -> None:
            super().__init__()
            self.item = item

    def __init__(
        self, draw: Callable[[Item], Text], *, lines: int = 1, id: str | None = None, can_focus: bool = True
    ) -> None:
        super().__init__(id=id, can_focus=can_focus)
        self.items: Sequence[Item] = ()
        self.index = 0
        self._draw, self._lines = draw, lines

    @property
    def current(self) -> Item | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[Item], index: int, empty: str = "") -> None:
        self.items, self.empty = items, empty
        self.point_at(index)

    def point_at(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        self.virtual_size = Size(0, len(self.items) * self._lines)
        self.scroll_to_region(
            Region(0, self.index * self._lines, 1, self._lines), animate=False, immediate=True, force=True
        )
        self.refresh()

    def line_at(self, y: int) -> Text:
        index, number = divmod(y, self._lines)
        if index >= len(self.items):
            return Text() if self.items else super().line_at(y)
        text = self._draw(self.items[index]).split(allow_blank=True)[number]
        text.truncate(self.scrollable_content_region.width, overflow="ellipsis", pad=True)
        if index == self.index:
            text.stylize(self.get_component_rich_style("rows--cursor"))
        return text

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Disables sideways scrolling, so that left and right are the view's to use."""
        return action not in ("scroll_left", "scroll_right")

    def action_step(self, steps: int) -> None:
        self.point_at(self.index + steps)
        self.post_message(self.Moved().set_sender(self))  # it would stop at a parent that called this

    def action_page(self, pages: int) -> None:
        self.action_step(pages * self.size.height // self._lines)

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen(self.current).set_sender(self))

    def on_resize(self) -> None:
        self.point_at(self.index)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := (offset.y + self.scroll_offset.y) // self._lines) < len(self.items):
            was_there = index == self.index
            self.action_step(index - self.index)
            if was_there:
                self.action_choose()


def breadcrumb(names: Sequence[str], width: int) -> Text:
    """The way to the last name, with as many of those before it as fit."""
    crumbs = line((shortened(names[-1], max(width, 8)), "bold"))
    for name in reversed(names[:-1]):
        longer = line((shortened(name, _MAX_CRUMB_LENGTH) + _SEPARATOR, "dim")) + crumbs
        if longer.cell_len > width - len(_SEPARATOR) - 1:
            return line((f"…{_SEPARATOR}", "dim")) + crumbs
        crumbs = longer
    return crumbs
