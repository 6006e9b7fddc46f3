"""The line editor: completion, highlighting, several lines and history."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from ..interpreter import Vocabulary, complete, highlighted, is_complete

PROMPT = "skilllog> "
INDENT = "    "

_STYLE = Style.from_dict({"prompt": "bold", "continuation": "ansibrightblack"})


class Prompt(Completer):
    def __init__(self, starters: Sequence[str]) -> None:
        self.vocabulary = Vocabulary()
        self._session: PromptSession[str] = PromptSession(
            PROMPT,
            multiline=True,
            prompt_continuation=lambda width, *_: [("class:continuation", "... ".rjust(width))],
            completer=self,
            complete_while_typing=False,
            lexer=_Colours(),
            history=_History(user_state_path("skilllog") / "history", starters),
            key_bindings=_keys(),
            style=_STYLE,
        )

    def read(self) -> str:
        return self._session.prompt()

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        for each in complete(document.text_before_cursor, document.text_after_cursor, self.vocabulary):
            yield Completion(each.text, -each.replaces, each.label, each.about)


class _History(FileHistory):
    """The prompt's history, with each entry written as it is made. A file that cannot be kept is ignored."""

    def __init__(self, file: Path, starters: Sequence[str]) -> None:
        super().__init__(file)
        self._file, self._starters = file, starters

    def load_history_strings(self) -> Iterable[str]:
        earlier: list[str] = []
        with suppress(OSError):
            earlier = list(super().load_history_strings())
        return [*self._starters, *earlier]

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch(mode=0o600)
            super().store_string(string)


class _Colours(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def fragments(number: int) -> StyleAndTextTuples:
            line, position, parts = document.lines[number], 0, StyleAndTextTuples()
            for start, end, style in highlighted(line).spans:
                words = (word if word in ("bold", "italic") else f"ansi{word}" for word in str(style).split())
                parts += [("", line[position:start]), (" ".join(words), line[start:end])]
                position = end
            return [*parts, ("", line[position:])]

        return fragments


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def run_or_go_on(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_complete(buffer.text):
            buffer.validate_and_handle()
        else:
            new_line(event)

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        buffer.insert_text("\n" if buffer.document.current_line.startswith("#") else f"\n{INDENT}")

    return keys
