"""A body that is too long to parse at once. It answers as a `ParsedBody` does, with one window in memory at a time."""

import marshal
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Iterator

from ..repository.markdown.windows import Window, is_long, windows
from .model import Command, Context
from .parsed_body import ParsedBody

# Keeps each window's keys of passages and lists apart from the others'.
_KEYS_A_WINDOW = 2**24


def parse_body(text: str) -> "ParsedBody | LongBody":
    return LongBody(text) if is_long(text) else ParsedBody(text)


class LongBody:
    """Gives its candidates and commands compressed, since there may be a million and few of them matter."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._windows: list[Window] = []
        self._firsts: list[int] = []  # the number of each window's first candidate
        self._lines = array("l")
        self._last: tuple[int, ParsedBody] | None = None
        self._packed_candidates: list[bytes] = []
        self._packed_commands: list[bytes] = []
        for index, window in enumerate(windows(text)):
            self._windows.append(window)
            self._firsts.append(len(self._lines))
            self._packed_candidates.append(zlib.compress(marshal.dumps(list(self._candidates(index))), 1))
            self._packed_commands.append(zlib.compress(marshal.dumps(list(self._commands(index))), 1))

    def candidates(self) -> list[bytes]:
        return self._packed_candidates

    def commands(self) -> list[bytes]:
        return self._packed_commands

    def line(self, number: int) -> int:
        return self._lines[number]

    def context(self, number: int) -> Context:
        index = bisect_right(self._firsts, number) - 1
        line, column, cues = self._parsed(index).context(number - self._firsts[index])
        return *self._windows[index].place(line, column), cues

    def _candidates(self, index: int) -> Iterator[tuple[str, str, int, int, int]]:
        parsed, shift = self._parsed(index), index * _KEYS_A_WINDOW
        for written, form, passage, group, number in parsed.candidates():
            self._lines.append(line := self._windows[index].place(parsed.line(number), None)[0])
            if line >= 0:
                yield written, form, passage - shift, group + (shift if group >= 0 else -shift), len(self._lines) - 1

    def _commands(self, index: int) -> Iterator[Command]:
        for written, form, (line, column, cues) in self._parsed(index).commands():
            if (place := self._windows[index].place(line, column))[0] >= 0:
                yield written, form, (*place, cues)

    def _parsed(self, index: int) -> ParsedBody:
        if self._last is None or self._last[0] != index:
            self._last = None
            self._last = index, ParsedBody(self._windows[index].text_in(self._text))
        return self._last[1]
