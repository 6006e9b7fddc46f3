"""Rule text, and positions in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .notations import today


@dataclass(frozen=True, eq=False)
class Source:
    """Rule text. `name` is what messages call it, `path` is its file if it has one, and `pack` marks a bundled pack."""

    name: str
    text: str
    path: Path | None = None
    pack: str | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    @cached_property
    def test_source(self) -> "Source":
        """The source that holds this one's tests. A pack keeps them beside it, so that only `test` reads them."""
        if self.pack and self.path and (file := self.path.with_suffix(".test.skl")).exists():
            name = self.name.removesuffix(".skl") + ".test.skl"
            return Source(name, file.read_text(encoding="utf-8"), file, self.pack)
        return self

    @property
    def fingerprint(self) -> str:
        """All that its meaning depends on, for the key of a cache: its text, and the date if it reads that."""
        return self.text + (today() if not self.pack and re.search(r"today\s*\(", self.text) else "")

    def line_text(self, line: int) -> str:
        start = self.line_starts[line - 1]
        end = self.line_starts[line] if line < len(self.line_starts) else len(self.text)
        return self.text[start:end].rstrip("\r\n")


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def location(self) -> Location:
        return Location(self.source.name, self.line)

    def part(self, text: str) -> "Span":
        """The first place in it that has this text."""
        start = self.start + max(self.text.find(text), 0)
        return Span(self.source, start, start + len(text))

    @property
    def comment_above(self) -> str:
        """The comment lines directly above, as one paragraph: a definition's documentation."""
        if self.source.line_text(self.line)[: self.column - 1].strip():
            return ""
        lines = []
        for line in range(self.line - 1, 0, -1):
            text = self.source.line_text(line).strip()
            if not text.startswith("#"):
                break
            lines.append(text.lstrip("#").strip())
        return " ".join(reversed(lines))
