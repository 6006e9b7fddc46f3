"""What one body says, whatever library it is in, so that it can be cached under the hash of its text."""

import marshal
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .model import Candidate, Command, Context

if TYPE_CHECKING:
    from .long_body import LongBody
    from .parsed_body import ParsedBody


class CachedBody:
    """A body's candidates and commands. Most candidates never matter, so details are found on request, then kept.

    The text is parsed only for what `saved` lacks.
    """

    def __init__(self, text: str, saved: bytes | None = None) -> None:
        self._text = text
        self._candidates: list[Any]
        self._commands: list[Any]
        self._lines: dict[int, int]
        self._contexts: dict[int, Context]
        self._candidates, self._commands, self._lines, self._contexts = (
            marshal.loads(saved) if saved else (self._parsed.candidates(), self._parsed.commands(), {}, {})
        )

    @property
    def candidates(self) -> Iterator[tuple[str, str, int, int, int]]:
        """As plain tuples, which load several times as fast."""
        return _unpacked(self._candidates)

    @property
    def commands(self) -> Iterator[Command]:
        return _unpacked(self._commands)

    def line(self, candidate: Candidate) -> int:
        if candidate.number not in self._lines:
            self._lines[candidate.number] = self._parsed.line(candidate.number)
        return self._lines[candidate.number]

    def context(self, candidate: Candidate) -> Context:
        if candidate.number not in self._contexts:
            self._contexts[candidate.number] = self._parsed.context(candidate.number)
        return self._contexts[candidate.number]

    def to_save(self) -> bytes | None:
        """The bytes to cache, or None where nothing was added to what was saved."""
        is_new = "_parsed" in vars(self)
        return marshal.dumps((self._candidates, self._commands, self._lines, self._contexts)) if is_new else None

    @cached_property
    def _parsed(self) -> "ParsedBody | LongBody":
        from .long_body import parse_body

        return parse_body(self._text)


def _unpacked(items: list[Any]) -> Iterator[Any]:
    """A long body's items come compressed, a window's at a time."""
    if items and isinstance(items[0], bytes):
        return (each for packed in items for each in marshal.loads(zlib.decompress(packed)))
    return iter(items)
