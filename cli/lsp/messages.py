"""skilllog's results as the protocol's types."""

import re
from pathlib import Path

from lsprotocol import types

from skilllog.dsl import Severity
from skilllog.engine.printing import printable
from skilllog.engine.views import Target

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
START = types.Range(types.Position(0, 0), types.Position(0, 0))


def diagnostic(where: types.Range, severity: Severity, code: str, *lines: str) -> types.Diagnostic:
    message = printable("\n".join(filter(None, lines)), keep="\n")
    return types.Diagnostic(range=where, message=message, severity=_SEVERITIES[severity], code=code, source="skilllog")


def location(file: Path, where: types.Range) -> types.Location:
    return types.Location(file.absolute().as_uri(), where)


def location_of(target: Target) -> types.Location:
    start = types.Position(target.line - 1, 0)
    return location(target.file, types.Range(start, start))


def hover(where: types.Range, *blocks: str) -> types.Hover:
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(filter(None, blocks))), where)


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
