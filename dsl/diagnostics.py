"""What is wrong with a program, as data that each front end can draw in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from .source import Span

MAX_DIAGNOSTICS = 20
# A hint searches all known names, so a huge broken file is not read to its end.
_MAX_ERRORS_SOUGHT = 500
_EXCERPT_WIDTH = 120

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
Code = Literal["syntax", "name", "arity", "type", "safety", "stratification", "file", "limit", "usage"]


class BadInput(Exception):
    """Something that the user gave cannot be used. The message says what, and is fit to show."""


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    message: str
    span: Span
    hint: str = ""
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        span = self.span
        text, column = span.source.line_text(span.line).replace("\t", " "), span.column - 1
        skipped = max(0, column - _EXCERPT_WIDTH + 40) if len(text) > _EXCERPT_WIDTH else 0
        text, column = text[skipped : skipped + _EXCERPT_WIDTH], column - skipped
        carets = "^" * max(1, min(span.end - span.start, len(text) - column))
        lines = [
            f"{span.location}:{span.column}: {self.severity}: {self.message}",
            f"    {text}",
            f"    {' ' * column}{carets}",
        ]
        lines += [f"    hint: {self.hint}"] if self.hint else []
        # A terminal would obey an escape.
        return "\n".join("".join(each if each.isprintable() else "\ufffd" for each in line) for line in lines)


class RuleError(BadInput):
    """A program or a query that does not compile."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(map(str, self.diagnostics)))


class Diagnostics:
    """Collects faults, so that one run shows several."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}
        self._errors = 0

    def error(self, code: Code, message: str, span: Span, hint: str = "") -> None:
        self._found[Diagnostic(code, message, span, hint)] = None
        self._errors += 1
        if self._errors > _MAX_ERRORS_SOUGHT:
            self.raise_errors()

    def warn(self, code: Code, message: str, span: Span, hint: str = "") -> None:
        self._found[Diagnostic(code, message, span, hint, "warning")] = None

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self._of("warning")

    def raise_errors(self) -> None:
        if errors := self._of("error"):
            raise RuleError(errors[:MAX_DIAGNOSTICS])

    def _of(self, severity: str) -> tuple[Diagnostic, ...]:
        found = (diagnostic for diagnostic in self._found if diagnostic.severity == severity)
        return tuple(sorted(found, key=lambda diagnostic: (diagnostic.span.source.name, diagnostic.span.start)))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the closest known word, or nothing."""
    from difflib import get_close_matches

    by_folded = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_folded, n=1, cutoff=0.7)
    return f"did you mean `{by_folded[close[0]]}`?" if close else ""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
