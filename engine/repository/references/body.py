"""What one body says, whatever library it is in, so that it can be cached under the hash of its text."""

import marshal
from functools import cached_property
from typing import TYPE_CHECKING

from .model import Candidate, Command, Context

if TYPE_CHECKING:
    from .parsed_body import ParsedBody


class CachedBody:
    """A body's candidates and commands. Most candidates never matter, so details are found on request, then kept.

    The text is parsed only for what `saved` lacks.
    """

    def __init__(self, text: str, saved: bytes | None = None) -> None:
        self._text = text
        self.candidates: list[tuple[str, str, int, int, int]]  # as plain tuples, which load several times as fast
        self._lines: dict[int, int]
        self._contexts: dict[int, Context]
        self.commands: list[Command]
        self.candidates, self.commands, self._lines, self._contexts = (
            marshal.loads(saved) if saved else (self._parsed.candidates(), self._parsed.commands(), {}, {})
        )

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
        return marshal.dumps((self.candidates, self.commands, self._lines, self._contexts)) if is_new else None

    @cached_property
    def _parsed(self) -> "ParsedBody":
        from .parsed_body import ParsedBody

        return ParsedBody(self._text)
