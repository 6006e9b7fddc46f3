"""An editor for rule text, with highlighting and a menu of completions."""

from collections.abc import Callable

from rich.text import Text
from textual import events, on
from textual.geometry import Offset
from textual.message import Message
from textual.widgets import TextArea

from skilllog.render import line

from ...interpreter import Candidate, Vocabulary, complete, highlighted, is_complete
from .lines import Rows

_INDENT = "    "
_LABEL_WIDTH = 32


class Editor(TextArea):
    """The view composes its `menu` beside it.

    As a `prompt` it takes commands too: Enter runs what is complete, and the arrows bring back the `earlier` texts.
    """

    class Submitted(Message):
        pass

    def __init__(self, vocabulary: Callable[[], Vocabulary], text: str = "", *, prompt: bool = False) -> None:
        self._vocabulary, self._is_prompt = vocabulary, prompt
        super().__init__(text, compact=True, show_line_numbers=not prompt, highlight_cursor_line=False)
        self.menu: Rows[Candidate] = Rows(_draw_candidate, id="menu", can_focus=False)
        self.menu.display = False
        self.cursor_blink = False
        self.earlier: list[str] = []
        self._recalled, self._unsent = 0, ""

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
        self.menu.display = False

    async def _on_key(self, event: events.Key) -> None:
        if (self.menu.display and self._use_menu(event.key)) or self._handle(event.key):
            event.stop()
            event.prevent_default()
        elif event.is_printable:
            await super()._on_key(event)
            self._offer(unasked=True)

    def _use_menu(self, key: str) -> bool:
        """Whether the key was the open menu's. Enter takes an offer only once the arrows have left the first."""
        if key in ("up", "down"):
            self.menu.point_at((self.menu.index + (1 if key == "down" else -1)) % len(self.menu.items))
            return True
        self._close_menu()
        if key == "backspace":
            self.action_delete_left()
            self._offer(unasked=True)
        elif key == "tab" or (key == "enter" and self.menu.index):
            chosen, (row, column) = self.menu.items[self.menu.index], self.cursor_location
            self.replace(chosen.text, (row, column - chosen.replaces), (row, column), maintain_selection_offset=False)
        else:
            return key == "escape"
        return True

    def _handle(self, key: str) -> bool:
        if key in ("ctrl+space", "ctrl+@"):
            self._offer(unasked=False)
        elif key == "enter" and self._is_prompt and is_complete(self.text):
            self._recalled = 0
            self.post_message(self.Submitted())
        elif key in ("enter", "ctrl+j", "shift+enter"):
            written = self.document.get_line(self.cursor_location[0])[: self.cursor_location[1]].strip()
            goes_on = written and not written.startswith("#") and not written.endswith((".", "}"))
            self.replace(f"\n{_INDENT}" if goes_on else "\n", *self.selection, maintain_selection_offset=False)
        elif self._is_prompt and key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._recall(1)
        elif self._is_prompt and key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(-1)
        else:
            return False
        return True

    def _recall(self, steps_back: int) -> None:
        self._unsent = self._unsent if self._recalled else self.text
        texts = list(dict.fromkeys([self._unsent, *reversed(self.earlier)]))
        self._recalled = max(0, min(self._recalled + steps_back, len(texts) - 1))
        self.set_text(texts[self._recalled])

    def _offer(self, *, unasked: bool) -> None:
        before = self.get_text_range((0, 0), self.cursor_location)
        after = self.get_text_range(self.cursor_location, self.document.end)
        found = complete(before, after, self._vocabulary(), commands=self._is_prompt)
        if unasked:
            is_started = before.endswith('"')
            found = [
                each for each in found if (each.replaces or is_started) and not before.endswith(each.text.rstrip())
            ]
        self.menu.display = bool(found)
        if found:
            self.menu.absolute_offset = self.cursor_screen_offset + Offset(-found[0].replaces - 1, 1)
            self.menu.show(found, 0)


def _draw_candidate(candidate: Candidate) -> Text:
    return line(candidate.label.ljust(_LABEL_WIDTH), (f"  {candidate.about}", "dim"))
