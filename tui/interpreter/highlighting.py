"""Colours for rule text. They are the terminal's own, so they suit a light one and a dark one."""

from collections.abc import Iterator

from rich.text import Text

from skilllog.dsl import SEVERITIES
from skilllog.engine.printing import printable

from .statements import command_in
from .tokens import CONNECTIVES, OPENERS, tokens_of

_STYLES = {"comment": "italic", "string": "green", "number": "yellow", "param": "yellow", "variable": "cyan"}
_KEYWORD = "bold magenta"
_KEYWORDS = {*OPENERS, *CONNECTIVES, *SEVERITIES}


def highlights(line: str, *, commands: bool = True) -> Iterator[tuple[int, int, str]]:
    """The start, end and style of each coloured part of a line. No token spans two lines."""
    start = 0
    if commands and not line[:1].isspace() and (command := command_in(line)):
        start = line.index(command[0]) + len(command[0])
        yield 0, start, _KEYWORD
        if command[0] != "why":
            return
    for token in tokens_of(line):
        is_keyword = token.text in _KEYWORDS and (token.text in CONNECTIVES or not line.startswith("(", token.end))
        if token.start >= start and (style := _KEYWORD if is_keyword else _STYLES.get(token.kind)):
            yield token.start, token.end, style


def highlighted(line: str, *, commands: bool = True) -> Text:
    text = Text(printable(line, keep="\t"))
    for start, end, style in highlights(line, commands=commands):
        text.stylize(style, start, end)
    return text
