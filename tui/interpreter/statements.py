"""Tells commands, queries and definitions apart, finds where each ends, and colours them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Literal, NamedTuple

from rich.text import Text

from skilllog.dsl import SEVERITIES, Value, as_literal, filled_text, unquote
from skilllog.engine.printing import printable

from .commands import COMMANDS
from .tokens import CONNECTIVES, OPENERS, Token, code_of, depth_change, tokens_of

_FIRST_WORD = re.compile(r"[:.\\]?([a-z][a-z-]*)(?=\s|$|\.\s*$)")
_WANTS_MORE = {"and", "or", "not", "in", "for", "subset", "?", ",", "=", "<", ">", "+", "-", "*", "/"}
_GOES_ON = re.compile(r"\s*(?:if|and|or)\b|\s+\S")
_STYLES = {"comment": "italic", "string": "green", "number": "yellow", "param": "yellow", "variable": "cyan"}
_KEYWORD = "bold magenta"
_KEYWORDS = {*OPENERS, *CONNECTIVES, *SEVERITIES}


class Statement(NamedTuple):
    """One statement, which `is_ended` where no further line could belong to it. A definition keeps its comment."""

    kind: Literal["command", "query", "definition"]
    text: str
    is_ended: bool


def command_in(line: str) -> tuple[str, str] | None:
    """The command that a line starts with, and the rest of the line."""
    line = line.strip()
    found = _FIRST_WORD.match(line)
    if not found or found[1] not in COMMANDS:
        return None
    rest = line[found.end() :].strip()
    if found[1] == "test" and rest.startswith('"'):
        return None
    return found[1], "" if rest == "." else rest


def split(text: str) -> list[Statement]:
    statements, code, position, start = [], code_of(text), 0, 0
    while position < len(code):
        first = code[position]
        end = text.find("\n", first.start) % (len(text) + 1)
        if command_in(text[first.start : end]):
            statements.append(Statement("command", text[first.start : end].strip(), True))
        else:
            tokens, is_ended = _statement_at(code, position, text)
            end = tokens[-1].end
            if _is_definition(tokens):
                statements.append(
                    Statement("definition", _comment_above(text, start, first) + text[first.start : end], is_ended)
                )
            else:
                statements.append(Statement("query", text[first.start : end], is_ended))
        while position < len(code) and code[position].start < end:
            position += 1
        start = end
    return statements


def is_complete(text: str) -> bool:
    """Whether Enter should run the text. After an empty line it always does, so that nobody is ever stuck."""
    statements = split(text)
    if not statements:
        return not text.strip() or _ends_in_empty_line(text)
    last = statements[-1]
    return last.is_ended or _ends_in_empty_line(text) or (last.kind == "query" and not _is_open(code_of(last.text)))


def read_statements(lines: Iterable[str]) -> Iterator[Statement]:
    """Each statement as soon as it is certain to be whole: at its dot, or else when the next one starts."""
    pending = ""
    for line in lines:
        pending += line
        if statements := split(pending):
            last = statements[-1]
            yield from statements if last.is_ended else statements[:-1]
            pending = "" if last.is_ended else pending[pending.rindex(last.text) :]
    yield from split(pending)


def with_values(query: str, values: Mapping[str, Value]) -> str:
    """The query with one row filled in, which is what to ask `why` of."""
    for token in reversed(code_of(query)):
        if token.kind == "variable" and token.text in values:
            query = query[: token.start] + as_literal(values[token.text]) + query[token.end :]
        elif token.kind == "string" and (text := filled_text(unquote(token.text), values)) is not None:
            query = query[: token.start] + as_literal(text) + query[token.end :]
    return query


def _statement_at(code: list[Token], position: int, text: str) -> tuple[list[Token], bool]:
    is_test = code[position].text == "test"
    depth = 0
    for index in range(position, len(code)):
        token = code[index]
        if index > position and "\n" in text[code[index - 1].end : token.start]:
            line = text[text.rfind("\n", 0, token.start) + 1 : text.find("\n", token.start) % (len(text) + 1)]
            if not (is_test and depth) and _starts_anew(code[position:index], line):
                return code[position:index], True
        depth += depth_change(token)
        is_last_word = (
            token.text == "." and (depth <= 0 or not is_test) and not text[token.end : token.end + 1].isupper()
        )
        if is_last_word or (is_test and token.text == "}" and depth <= 0):
            return code[position : index + 1], True
    return code[position:], False


def _starts_anew(before: list[Token], line: str) -> bool:
    """Whether a line starts a statement, though the one before has no dot. One typo then costs one statement."""
    if _GOES_ON.match(line) or line.startswith((")", "}", "]", "{", ".")):
        return False
    if before[0].text == "invariant" and re.match(r'(error|warning|note|message|at)\b|help\s+"', line):
        return False
    return bool(command_in(line)) or line.startswith("?") or before[-1].text not in {*_WANTS_MORE, "if", "(", "{", "["}


def _is_definition(tokens: list[Token]) -> bool:
    words = [token.text for token in tokens]
    # An `if` inside parentheses belongs to a choice.
    depths = accumulate(map(depth_change, tokens))
    outermost = [word for word, depth in zip(words, depths, strict=True) if depth <= 0 or "first" not in words]
    if words[0] == "?":
        return False
    if (words[0] in OPENERS and words[1:2] != ["("]) or "if" in outermost or ":-" in words:
        return True
    # A fact is one call with a dot and no variable. Anything else that has no `if` can only be a question.
    is_call = tokens[0].kind == "name" and words[1:2] == ["("] and words[-2:] == [")", "."]
    return is_call and not any(token.kind == "variable" or token.text in CONNECTIVES for token in tokens)


def _is_open(tokens: list[Token]) -> bool:
    return sum(map(depth_change, tokens)) > 0 or tokens[-1].text in _WANTS_MORE


def _ends_in_empty_line(text: str) -> bool:
    return "\n" in text and not text.rpartition("\n")[2].strip()


def _comment_above(text: str, start: int, first: Token) -> str:
    found = re.search(r"(?:^[ \t]*#.*\n)+\Z", text[: first.start][max(start - 1, 0) :], re.MULTILINE)
    return found[0] if found else ""


def highlighted(line: str, *, commands: bool = True) -> Text:
    """A line with its parts coloured. No token spans two lines."""
    text, start = Text(printable(line, keep="\t")), 0
    if commands and not line[:1].isspace() and (command := command_in(line)):
        start = line.index(command[0]) + len(command[0])
        text.stylize(_KEYWORD, 0, start)
        if command[0] != "why":
            return text
    for token in tokens_of(line):
        is_keyword = token.text in _KEYWORDS and (token.text in CONNECTIVES or not line.startswith("(", token.end))
        if token.start >= start and (style := _KEYWORD if is_keyword else _STYLES.get(token.kind)):
            text.stylize(style, token.start, token.end)
    return text
