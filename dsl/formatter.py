"""Lays a rule file out. It changes only white space, and keeps the author's line breaks where it has no view."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lark import Token

from .parser import parse_file, parse_statements
from .source import Source

_INDENT = "    "
_OPENERS, _CLOSERS = ("(", "{", "["), (")", "}", "]")


class _Piece(NamedTuple):
    token: Token
    indent: int  # if it comes first on a line
    breaks: bool  # it must come first on a line
    joins: bool  # it must not
    spaced: bool


def format_rules(source: Source) -> str:
    parse_file(source)
    text, lines, position = source.text, [""], 0
    for piece in _file(parse_statements(source)):
        gap = text[position : piece.token.start_pos]
        position = piece.token.end_pos or 0
        if "#" in gap or piece.breaks or ("\n" in gap and not piece.joins) or not lines[-1]:
            closes_test = piece.breaks and piece.token == "}"
            _start_line(lines, gap, piece.indent + closes_test)
            lines[-1] = _INDENT * piece.indent + piece.token
        else:
            lines[-1] += " " * piece.spaced + piece.token
    _start_line(lines, text[position:], 0)
    laid_out = "\n".join(lines).strip("\n")
    return laid_out + "\n" if laid_out else ""


def _start_line(lines: list[str], gap: str, indent: int) -> None:
    """Carries over the comments and blank lines between two tokens, and opens an empty line."""
    trailing, *below = (line.lstrip("\ufeff").strip() for line in gap.split("\n"))
    if trailing:
        lines[-1] += f"  {trailing}" if lines[-1] else trailing
    for position, line in enumerate(below, 1):
        if line:
            lines.append(_INDENT * indent + line)
        elif lines[-1] and position < len(below):
            lines.append("")
    lines.append("")


def _file(statements: Iterable[Any]) -> Iterator[_Piece]:
    """The pieces of a whole file. Several short facts may share a line."""
    after_fact = False
    for tree in statements:
        is_fact = tree.data == "rule" and tree.children[2] is None
        yield from _statement(tree, 0, may_follow=after_fact and is_fact)
        after_fact = is_fact


def _statement(tree: Any, indent: int, may_follow: bool) -> Iterator[_Piece]:
    if tree.data == "test":
        keyword, name, opener, *statements, closer = tree.children
        yield _Piece(keyword, indent, breaks=True, joins=False, spaced=False)
        yield from (_Piece(token, indent + 1, breaks=False, joins=True, spaced=True) for token in (name, opener))
        for position, statement in enumerate(statements):
            yield from _statement(statement, indent + 1, may_follow=position > 0)
        yield _Piece(closer, indent, breaks=True, joins=False, spaced=False)
        return

    # An invariant's severity, message, help and place each start a line, and its conditions hang below the severity.
    is_invariant = tree.data == "invariant"
    clauses = [tree.children[i] for i in (2, 5, 7, 9) if tree.children[i]] if is_invariant else []
    starts = {next(_tokens(clause))[0].start_pos for clause in clauses}
    # For each open bracket, the indent of what is in it and of its end. `line` is that of the line being written.
    line, open_brackets = indent, [(indent + 1 + is_invariant, 0)]
    previous, after_sign, opens_block = None, False, False
    for token, parent in _tokens(tree):
        is_first_on_line = previous is not None and token.line != previous.line
        if opens_block and is_first_on_line:
            # A list or a choice whose bracket ends a line has its items one level in from that line.
            open_brackets[-1] = line + 1, line
        level = open_brackets.pop()[1] if token in _CLOSERS else open_brackets[-1][0]
        if previous is None:
            piece = _Piece(token, indent, breaks=not may_follow, joins=False, spaced=True)
        elif token.start_pos in starts:
            piece = _Piece(token, indent + 1, breaks=True, joins=False, spaced=True)
        else:
            is_call = token == "(" and parent not in ("group", "row")
            tight = is_call or token in (",", ".", ":", *_CLOSERS) or previous in _OPENERS or after_sign
            piece = _Piece(token, level, breaks=False, joins=is_call or token in (",", ".", ":"), spaced=not tight)
        yield piece
        if piece.breaks or (is_first_on_line and not piece.joins):
            line = piece.indent
        if token in _OPENERS:
            open_brackets.append((level + 1, level))
        previous, after_sign = token, token == "-" and parent == "minus"
        opens_block = token in _OPENERS and parent in ("list", "choice")


def _tokens(tree: Any, parent: str = "") -> Iterator[tuple[Token, str]]:
    if isinstance(tree, Token):
        yield tree, parent
    elif tree is not None:
        for child in tree.children:
            yield from _tokens(child, tree.data)
