"""Finds where the front matter of a Markdown file starts and ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A capitalised phrase such as `Use when:` is prose, and so is a URL.
KEY = re.compile(
    r"""(?P<quote>["']?)(?P<key>[a-z][\w.-]{0,99}(?: [\w.-]{1,99}){1,3}|\w[\w.-]{0,99})(?P=quote)"""
    r"""[ \t]{0,99}[:\uff1a](?!//)\s*"""
)
_OPENING = re.compile(r"---[ \t]*(?:\n|\Z)")
_CLOSING = re.compile(r"^(?:---|\.\.\.(?!\s*+^---[ \t]*$))[ \t]*$\n?", re.MULTILINE)
_ODD_OPENING = re.compile(r"^[ \t\ufeff\u200b]*+(?:-{3,}+|[\u2013\u2014]++-*+)[^\S\n]*+(?:yaml|#.*)?\n", re.MULTILINE)
_OWN_KEY = re.compile(r"^[ \t]*+(?:name|description)[ \t]*+:", re.MULTILINE | re.IGNORECASE)
_LINE = re.compile(r"^.*", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BREAK = re.compile(r"\n(?:[ \t]*+|#.*+)\n")
_LOWER_CASE_KEY = re.compile(r"^[a-z][\w-]*+:(?!//)", re.MULTILINE)
# Beyond a title or a licence notice, what looks like front matter is more likely an example of it.
_MAX_PREAMBLE_CHARACTERS = 4096
_MAX_PREAMBLE_LINES = 3


class Span(NamedTuple):
    """Offsets into the file's text, and what is wrong with the fences, if anything."""

    start: int
    end: int
    body_start: int
    fault: str | None = None


def split_front_matter(text: str) -> tuple[str, str, str, str]:
    """The opening line, the YAML, the closing line and the body, as they are saved. Unless fenced, all is body."""
    start = int(text.startswith("\ufeff"))
    # Each line gets the ending that the patterns know, and keeps its length.
    plain = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
    if not ((opening := _OPENING.match(plain, start)) and (closing := _CLOSING.search(plain, opening.end()))):
        return "", "", "", text
    return (
        text[: opening.end()],
        text[opening.end() : closing.start()],
        text[slice(*closing.span())],
        text[closing.end() :],
    )


def find_front_matter(text: str) -> Span | None:
    """What the author meant for front matter, even where its fences are missing or out of place."""
    if opening := _OPENING.match(text):
        return _close(text, opening.end(), None)
    if _OWN_KEY.match(text):
        return _close(text, 0, "the front matter has no opening `---`")
    opening = _ODD_OPENING.search(text, 0, _MAX_PREAMBLE_CHARACTERS)
    if opening is None:
        return None
    preamble = [line for line in _COMMENT.sub("", text[: opening.start()]).split("\n") if line.strip()]
    prose = [line for line in preamble if not line.startswith("#")]
    if len(prose) > _MAX_PREAMBLE_LINES or any(line.lstrip().startswith(("```", "~~~")) for line in preamble[1:]):
        return None
    span = _close(text, opening.end(), "the first line of the file is not the `---` that opens the front matter")
    return span if _OWN_KEY.search(text, span.start, span.end) else None


def end_before_prose(text: str, span: Span) -> Span:
    """Ends front matter that is not YAML before any prose, since its closing `---` may be a rule in the body."""
    last_key = span.start
    for key in _LOWER_CASE_KEY.finditer(text, span.start, span.end):
        last_key = key.start()
    gap = _BREAK.search(text, last_key, span.end)
    lines = _lines(text, gap.end(), span.end) if gap else ()
    has_prose = any(line[:1].strip() and not line.startswith(("#", "- ")) and not KEY.match(line) for line in lines)
    return _unclosed(text, span.start) if has_prose else span


def _lines(text: str, start: int, end: int) -> Iterator[str]:
    """Yields lines one at a time, since front matter that is not closed may run into a body of millions."""
    return (match[0] for match in _LINE.finditer(text, start, end))


def _close(text: str, start: int, fault: str | None) -> Span:
    closing = _CLOSING.search(text, start)
    if closing is None:
        return _unclosed(text, start)
    if closing[0].startswith("."):
        fault = fault or "the front matter is closed by `...` and not by `---`"
    return Span(start, closing.start(), closing.end(), fault)


def _unclosed(text: str, start: int) -> Span:
    """The span of front matter that is not closed: as far as its lines look like keys and their values."""
    end = position = start
    after_break = False
    for line in _lines(text, start, len(text)):
        position = min(position + len(line) + 1, len(text))
        if not line.strip() or line.startswith("#"):
            after_break = True
            continue
        is_key = _LOWER_CASE_KEY.match(line) if after_break and end > start else KEY.match(line)
        is_value = line[0] in " \t" or (line.startswith("- ") and not after_break)
        if not (is_key or is_value) or line.strip() == "---":
            break
        end, after_break = position, False
    return Span(start, end, end, "the front matter is not closed by a `---` line of its own")
