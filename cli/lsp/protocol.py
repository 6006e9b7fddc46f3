"""Translates to the protocol's types: positions in an open file as the editor counts them, and skilllog's results."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from skilllog import Source
from skilllog.dsl import Severity, Span
from skilllog.engine.printing import printable
from skilllog.engine.views import Target

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
START = types.Range(types.Position(0, 0), types.Position(0, 0))

# What is offered at an offset. It holds a copy of the names, so that it answers while the library is busy.
Completer = Callable[["Buffer", int], list[types.CompletionItem]]


class Buffer:
    """One version of an open file. Offsets are into `text`, whose lines all end in `\\n`.

    pygls's own documents also end a line at a form feed or U+2028, which editors do not.
    """

    def __init__(self, path: Path, sent: str, codec: PositionCodec, version: int | None = None) -> None:
        self.path, self.sent, self.codec, self.version = path, sent, codec, version
        self.text = re.sub(r"\r\n?", "\n", sent)

    @property
    def is_rules(self) -> bool:
        return self.path.suffix.lower() == ".skl"

    @cached_property
    def source(self) -> Source:
        return Source(self.path.name, self.text, self.path)

    def line(self, number: int) -> Span:
        """A line, counted from 1, or the last where there are fewer."""
        number = min(max(number, 1), len(self.source.line_starts))
        start = self.source.line_starts[number - 1]
        return Span(self.source, start, start + len(self.source.line_text(number)))

    def line_at(self, offset: int) -> Span:
        return self.line(Span(self.source, offset, offset).line)

    def offset(self, position: types.Position) -> int:
        line, units = self.line(position.line + 1), 0
        if position.line >= len(self.source.line_starts):
            return line.end
        for offset, character in enumerate(line.text, line.start):
            if units >= position.character:
                return offset
            units += self.codec.client_num_units(character)
        return line.end

    def range(self, start: int, end: int) -> types.Range:
        return self.range_of(Span(self.source, start, end))

    def text_range(self, number: int) -> types.Range:
        """The range of a line, less its indent."""
        line = self.line(number)
        return self.range(line.end - len(line.text.lstrip()), line.end)

    def range_of(self, span: Span) -> types.Range:
        """The range of a span in this or any other source."""

        def position(offset: int) -> types.Position:
            point = Span(span.source, offset, offset)
            before = span.source.text[offset - point.column + 1 : offset]
            return types.Position(point.line - 1, self.codec.client_num_units(before))

        return types.Range(position(span.start), position(span.end))

    def replaced_by(self, text: str) -> list[types.TextEdit]:
        """The edits that give this text, with the line endings and the byte order mark that the file has."""
        text = f"\ufeff{text}" if self.text.startswith("\ufeff") else text
        if text == self.text:
            return []
        return [
            types.TextEdit(self.range(0, len(self.text)), text.replace("\n", "\r\n" if "\r\n" in self.sent else "\n"))
        ]


def diagnostic(where: types.Range, severity: Severity, code: str, *lines: str) -> types.Diagnostic:
    message = printable("\n".join(filter(None, lines)), keep="\n")
    return types.Diagnostic(range=where, message=message, severity=_SEVERITIES[severity], code=code, source="skilllog")


def location(file: Path, where: types.Range) -> types.Location:
    return types.Location(file.absolute().as_uri(), where)


def location_of(target: Target) -> types.Location:
    start = types.Position(target.line - 1, 0)
    return location(target.file, types.Range(start, start))


def hover(where: types.Range, blocks: Iterable[str]) -> types.Hover | None:
    text = "\n\n".join(filter(None, blocks))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), where) if text else None


def fenced(text: str, language: str = "text") -> str:
    """Text as a Markdown code block that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text, keep=chr(10))}\n{fence}"


def escaped(text: str) -> str:
    """Text as one Markdown paragraph with no link, image or HTML. Code in single backticks stays code."""
    pieces = re.split(r"((?<![`\\])`[^`]+`(?!`))", printable(" ".join(text.split())))
    return "".join(each if n % 2 else re.sub(r"([\\`*_\[\]<>#~&])", r"\\\1", each) for n, each in enumerate(pieces))


def about(target: Target) -> str:
    """What a hover says of a part."""
    part = target.part
    return f"{fenced(f'{part.kind} {part.id}')}\n\n{escaped(part.description or '')}".strip() if part else ""
