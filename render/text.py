"""The one way from a user's text to a terminal: no markup is read in it, and no control gets through."""

from collections.abc import Iterable, Iterator, Sequence

from rich.text import Span, Text

from skilllog.engine.printing import printable

Lines = Iterable[Text]


def prose_mark(from_prose: bool) -> str:
    """What follows anything that rests on an edge read from prose."""
    return " (read from prose)" if from_prose else ""


def line(*parts: str | tuple[str, str]) -> Text:
    """A printable line from parts, each of which is text, or text and its style."""
    plain, spans = "", []
    for part in parts:
        text, style = (part, None) if isinstance(part, str) else part
        if text and style:
            spans.append(Span(len(plain), len(plain) + len(text), style))
        plain += text
    return Text(printable(plain), spans=spans)


def paragraph(text: str, style: str = "", indent: str = "") -> Iterator[Text]:
    """Text that keeps its own line breaks."""
    for each in text.replace("\r\n", "\n").rstrip("\n").split("\n"):
        yield line((indent + each.expandtabs(4), style))


def heading(title: str) -> Iterator[Text]:
    yield line()
    yield line((title, "bold"))


def some_of(names: Sequence[str], most: int = 30) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
