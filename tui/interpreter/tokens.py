"""Cuts text into words. Unlike the compiler it accepts anything, since it sees text that is half typed."""

import re
from typing import NamedTuple

OPENERS = ("input", "relation", "action", "param", "type", "use", "export", "invariant", "test", "extend", "replace")
CONNECTIVES = ("if", "and", "or", "not", "in", "for", "from", "subset", "message", "help", "at", "expect")

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    | (?P<string>"(?:\\.|[^"\\\n])*"?)
    | (?P<number>[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)
    | (?P<variable>[A-Z_]\w*)
    | (?P<param>\$\w*)
    | (?P<name>[a-z]\w*)
    | (?P<mark>:-|[^\s\ufeff])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def tokens_of(text: str) -> list[Token]:
    return [Token(found.lastgroup or "mark", found[0], *found.span()) for found in _TOKEN.finditer(text)]


def code_of(text: str) -> list[Token]:
    return [token for token in tokens_of(text) if token.kind != "comment"]


def depth_change(token: Token) -> int:
    return (token.text in ("(", "{", "[")) - (token.text in (")", "}", "]"))
