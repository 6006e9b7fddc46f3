"""An editor for rule text, with highlighting and a menu of completions."""

from collections.abc import Callable

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Offset
from textual.message import Message
from textual.widgets import Static, TextArea

from skilllog.render import line

from ...interpreter import Candidate, Vocabulary, complete, highlighted, is_complete

_MENU_ROWS = 6
_INDENT = "    "


class Editor(Container):
    """A text area with a completion menu. As a `prompt` it takes commands too, and Enter runs what is complete."""

    def __init__(self, vocabulary: Callable[[], Vocabulary], text: str = "", *, prompt: bool = False) -> None:
        super().__init__()
        self._menu = Menu()
        self.area = RuleArea(text, vocabulary, self._menu, prompt)

    def compose(self) -> ComposeResult:
        yield self.area
        yield self._menu


class Menu(Static):
    def __init__(self) -> None:
        super().__init__()
        self.candidates: list[Candidate] = []
        self.index, self.was_navigated = 0, False
        self.display = False

    def offer(self, candidates: list[Candidate], at: Offset = Offset()) -> None:  # noqa: B008 - a tuple
        self.candidates, self.index, self.was_navigated = candidates, 0, False
        self.display = bool(candidates)
        if candidates:
            self.absolute_offset = at + Offset(-candidates[0].replaces - 1, 1)
            self._draw()

    def step(self, steps: int) -> None:
        self.index, self.was_navigated = (self.index + steps) % len(self.candidates), True
        self._draw()

    def _draw(self) -> None:
        first = max(0, self.index - _MENU_ROWS + 1)
        shown = self.candidates[first : first + _MENU_ROWS]
        widest = max(len(each.label) for each in shown)
        rows = [line(each.label.ljust(widest), (each.about and f"  {each.about}", "dim")) for each in shown]
        for row in rows:
            row.truncate(min(self.screen.size.width - 4, 90), overflow="ellipsis")
        rows[self.index - first].stylize("bold reverse", 0, widest)
        self.update(Text("\n").join(rows))


class RuleArea(TextArea):
    class Submitted(Message):
        pass

    class Recalled(Message):
        """A request for an earlier or later statement: up on the first line, or down on the last."""

        def __init__(self, steps: int) -> None:
            super().__init__()
            self.steps = steps

    def __init__(self, text: str, vocabulary: Callable[[], Vocabulary], menu: Menu, prompt: bool) -> None:
        self._vocabulary, self._menu, self._is_prompt = vocabulary, menu, prompt
        super().__init__(text, compact=True, show_line_numbers=not prompt, highlight_cursor_line=False)
        self.cursor_blink = False

    def set_text(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end if self._is_prompt else (0, 0))

    def get_line(self, line_index: int) -> Text:
        text = highlighted(self.document.get_line(line_index), commands=self._is_prompt)
        text.end, text.no_wrap = "", True
        return text

    @on(events.Blur)
    @on(events.MouseDown)
    def _close_menu(self) -> None:
        self._menu.offer([])

    async def _on_key(self, event: events.Key) -> None:
        menu, was_open = self._menu, bool(self._menu.candidates)
        if (was_open and self._navigate_menu(event.key)) or self._handle(event.key):
            event.stop()
            event.prevent_default()
        elif event.is_printable:
            await super()._on_key(event)
            self._offer(unasked=True)
        elif was_open and event.key == "backspace":
            event.stop()
            event.prevent_default()
            self.action_delete_left()
            self._offer(unasked=True)
        else:
            menu.offer([])

    def _navigate_menu(self, key: str) -> bool:
        menu = self._menu
        if key in ("up", "down"):
            menu.step(1 if key == "down" else -1)
            return True
        accepts = key == "tab" or (key == "enter" and menu.was_navigated)
        if accepts:
            chosen, (row, column) = menu.candidates[menu.index], self.cursor_location
            self.replace(chosen.text, (row, column - chosen.replaces), (row, column), maintain_selection_offset=False)
        if accepts or key in ("escape", "enter"):
            menu.offer([])
        return accepts or key == "escape"

    def _handle(self, key: str) -> bool:
        if key == "ctrl+space" or key == "ctrl+@":
            self._offer(unasked=False)
        elif key == "enter" and self._is_prompt and is_complete(self.text):
            self.post_message(self.Submitted())
        elif key in ("enter", "ctrl+j", "shift+enter"):
            written = self.document.get_line(self.cursor_location[0])[: self.cursor_location[1]].strip()
            goes_on = written and not written.startswith("#") and not written.endswith((".", "}"))
            self.replace(f"\n{_INDENT}" if goes_on else "\n", *self.selection, maintain_selection_offset=False)
        elif self._is_prompt and key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.post_message(self.Recalled(-1))
        elif self._is_prompt and key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.post_message(self.Recalled(1))
        else:
            return False
        return True

    def _offer(self, *, unasked: bool) -> None:
        before = self.get_text_range((0, 0), self.cursor_location)
        after = self.get_text_range(self.cursor_location, self.document.end)
        found = complete(before, after, self._vocabulary(), commands=self._is_prompt)
        if unasked:
            is_started = before.endswith('"')
            found = [
                each for each in found if (each.replaces or is_started) and not before.endswith(each.text.rstrip())
            ]
        self._menu.offer(found, self.cursor_screen_offset)
