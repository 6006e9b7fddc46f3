"""Text to syntax tree."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Token, UnexpectedInput
from lark.utils import TextSlice

from . import syntax
from .diagnostics import MAX_DIAGNOSTICS, Diagnostic, RuleError
from .source import Source, Span
from .syntax_errors import explain_syntax_error
from .values import EXACT_RANGE, parse_number, unquote

MAX_NESTING = 64
_GRAMMAR = Path(__file__).with_name("grammar.lark")
_TABLES = _GRAMMAR.with_suffix(".pickle")

# After a fault, reading goes on at the next line that is not indented.
_STATEMENT_START = re.compile(r"^[a-zA-Z?]", re.MULTILINE)


# The rules of the grammar whose nodes hold just their operands.
_PLAIN = {
    "any": syntax.Or,
    "all": syntax.And,
    "negation": syntax.Not,
    "group": syntax.Group,
    "list": syntax.List,
    "row": syntax.TableRow,
    "arm": syntax.Arm,
    "place": syntax.Place,
}
# Those whose nodes also hold their first token, which is a name or an operator.
_NAMED = {"call": syntax.Call, "choice": syntax.Choice, "compare": syntax.Comparison, "arithmetic": syntax.Arithmetic}


@cache
def _parser() -> Lark:
    with suppress(OSError), _TABLES.open("rb") as saved:
        if saved.readline() == _tables_version():
            loaded: Lark = Lark.load(saved)
            return loaded
    return _built_parser()


def _built_parser() -> Lark:
    grammar = _GRAMMAR.read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["start", "bare_query"], keep_all_tokens=True)


def save_parser_tables(folder: Path) -> None:
    """Builds the parser ahead of time, for a package whose `dsl` is this folder."""
    with (folder / _TABLES.name).open("wb") as file:
        file.write(_tables_version())
        _built_parser().save(file)


def _tables_version() -> bytes:
    return f"{lark.__version__} {sha256(_GRAMMAR.read_bytes()).hexdigest()}\n".encode()


def parse_file(source: Source) -> tuple[syntax.Node, ...]:
    statements = tuple(_Builder(source).build(tree) for tree in parse_statements(source))
    _refuse_methods(statements)
    return statements


def parse_query(source: Source) -> syntax.Query:
    _require_unicode(source)
    try:
        tree = _parser().parse(source.text, start="bare_query")
    except UnexpectedInput as fault:
        raise RuleError([explain_syntax_error(source, fault, 0)]) from None
    query: syntax.Query = _Builder(source).build(tree)
    return query


def parse_statements(source: Source) -> list[Any]:
    """lark's tree for each statement, with every token in it."""
    _require_unicode(source)
    faults: list[Diagnostic] = []
    start = 0
    while len(faults) < MAX_DIAGNOSTICS:
        try:
            tree = _parser().parse(TextSlice(source.text, start, len(source.text)), start="start")
        except UnexpectedInput as fault:
            faults.append(explain_syntax_error(source, fault, start))
            if not (resume := _STATEMENT_START.search(source.text, max(faults[-1].span.end, start + 1))):
                break
            start = resume.start()
        else:
            if not faults:
                return list(tree.children)
            break
    raise RuleError(faults)


def _refuse_methods(statements: Sequence[syntax.Node]) -> None:
    """Refuses `Y = X.lower().`, which would otherwise be the end of one rule, and a fact."""
    for before, after in pairwise(statements):
        if before.span.end == after.span.start and (name := re.search(r"\b([A-Z]\w*)\.\Z", before.span.text[-99:])):
            hint = f"a function is called as in `lower({name[1]})`; between two statements, put a space"
            raise RuleError([Diagnostic("syntax", f"{name[1]} has no methods or fields", after.span, hint)])
    for statement in statements:
        if isinstance(statement, syntax.Test):
            _refuse_methods(statement.statements)


def _require_unicode(source: Source) -> None:
    # A command line in another encoding arrives with lone surrogates.
    if stray := re.search("[\ud800-\udfff]", source.text):
        readable = Source(source.name, source.text.encode(errors="replace").decode())
        raise RuleError([Diagnostic("syntax", "this is not UTF-8 text", Span(readable, *stray.span()))])


class _Builder:
    """Turns lark's trees into syntax nodes, by a table or a method for each rule of the grammar."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def build(self, tree: Any, depth: int = 0) -> Any:
        if tree is None or isinstance(tree, Token):
            return tree
        if depth > MAX_NESTING:
            while not isinstance(tree, Token):
                tree = tree.children[0]
            message = f"this is nested more than {MAX_NESTING} levels deep"
            raise RuleError([Diagnostic("limit", message, self._span(tree), "name a part of it in a rule of its own")])
        children = [self.build(child, depth + 1) for child in tree.children]
        present = [child for child in children if child is not None]
        span = Span(self._source, self._span(present[0]).start, self._span(present[-1]).end)
        if tree.data in _PLAIN:
            return _PLAIN[tree.data](span, _nodes(children))
        if tree.data in _NAMED:
            return _NAMED[tree.data](span, _nodes(children), next(str(e) for e in children if isinstance(e, Token)))
        if tree.data in ("var", "name", "string", "param_ref"):
            return self._leaf(children[0])
        make: Callable[..., syntax.Node] = getattr(self, f"_{tree.data}")
        return make(span, *children)

    def _span(self, child: Any) -> Span:
        if isinstance(child, syntax.Node):
            return child.span
        return Span(self._source, child.start_pos, child.end_pos)

    def _leaf(self, child: Any) -> Any:
        """The node for a name, a variable, a param or a text."""
        if not isinstance(child, Token):
            return child
        span = self._span(child)
        if child.type == "STRING":
            return syntax.Constant(span, unquote(child))
        kind = {"VAR": syntax.Variable, "PARAM": syntax.ParamRef}.get(child.type, syntax.Word)
        return kind(span, str(child).removeprefix("$"))

    def _use(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Use(span, self._leaf(parts[1]))

    def _export(self, span: Span, _: Token, *parts: Token) -> syntax.Node:
        return syntax.Export(span, tuple(map(self._leaf, parts[::2])))

    def _param(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Param(span, parts[1][1:], parts[3])

    def _enumeration(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Enumeration(span, self._leaf(parts[1]), parts[3])

    def _relation(self, span: Span, kind: Token, name: Token, *rest: Any) -> syntax.Node:
        columns = tuple(part for part in rest if isinstance(part, syntax.Column))
        return syntax.Declaration(span, str(kind), self._leaf(name), columns, self._leaf(rest[-2]))

    def _column(self, span: Span, name: Token, _: Token, keep: Token | None, kind: Token) -> syntax.Node:
        return syntax.Column(span, str(name), self._leaf(keep), self._leaf(kind))

    def _rule(self, span: Span, modifier: Token | None, head: syntax.Call, *rest: Any) -> syntax.Node:
        return syntax.Rule(span, self._leaf(modifier), head, rest[1])

    def _invariant(self, span: Span, *parts: Any) -> syntax.Node:
        _, head, severity, _, body, _, message, _, advice, place, _ = parts
        return syntax.Invariant(span, head, self._leaf(severity), body, self._leaf(message), self._leaf(advice), place)

    def _test(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Test(span, unquote(parts[1]), _nodes(parts))

    def _query(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Query(span, parts[1])

    _expect = _bare_query = _query

    def _membership(self, span: Span, *parts: Any) -> syntax.Node:
        membership = syntax.Membership(span, _nodes(parts))
        return syntax.Not(span, (membership,)) if parts[1] else membership

    def _minus(self, span: Span, _: Token, operand: syntax.Node) -> syntax.Node:
        if isinstance(operand, syntax.Constant) and isinstance(operand.value, float):
            return syntax.Constant(span, 0.0 - operand.value)
        return syntax.Arithmetic(span, (operand,), "-")

    def _aggregate(self, span: Span, opener: Token, *parts: Any) -> syntax.Node:
        *terms, body = _nodes(parts)
        return syntax.Comprehension(span, None if opener == "{" else str(opener), tuple(terms), body)

    _set = _aggregate

    def _wildcard(self, span: Span, _: Token) -> syntax.Node:
        return syntax.Wildcard(span)

    def _number(self, span: Span, token: Token) -> syntax.Node:
        if (number := parse_number(token)) is None:
            hint = f"{EXACT_RANGE}; put a longer id in quotes"
            raise RuleError([Diagnostic("limit", "this number is too large", span, hint)])
        return syntax.Constant(span, number)


def _nodes(parts: Sequence[Any]) -> tuple[syntax.Node, ...]:
    return tuple(part for part in parts if isinstance(part, syntax.Node))
