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

DEEPEST_NESTING = 64
_GRAMMAR = Path(__file__).with_name("grammar.lark")
_TABLES = _GRAMMAR.with_suffix(".pickle")

# After a fault, reading goes on at the next line that is not indented.
_STATEMENT_START = re.compile(r"^[a-zA-Z?]", re.MULTILINE)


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
    """Turns lark's trees into syntax nodes, with one method for each rule of the grammar."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def build(self, tree: Any, depth: int = 0) -> Any:
        if tree is None or isinstance(tree, Token):
            return tree
        if depth > DEEPEST_NESTING:
            while not isinstance(tree, Token):
                tree = tree.children[0]
            message = f"this is nested more than {DEEPEST_NESTING} levels deep"
            raise RuleError([Diagnostic("limit", message, self._span(tree), "name a part of it in a rule of its own")])
        children = [self.build(child, depth + 1) for child in tree.children]
        present = [child for child in children if child is not None]
        span = Span(self._source, self._span(present[0]).start, self._span(present[-1]).end)
        make: Callable[..., syntax.Node] = getattr(self, f"_{tree.data}")
        return make(span, *children)

    def _span(self, child: Any) -> Span:
        if isinstance(child, syntax.Node):
            return child.span
        return Span(self._source, child.start_pos, child.end_pos)

    def _leaf(self, child: Any) -> Any:
        """The node for a name or a string that the grammar keeps as a token."""
        if not isinstance(child, Token):
            return child
        return (self._string if child.type == "STRING" else self._name)(self._span(child), child)

    def _use(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Use(span, self._leaf(parts[1]))

    def _export(self, span: Span, _: Token, *parts: Token) -> syntax.Node:
        names = (self._param_ref(self._span(each), each) if each[0] == "$" else self._leaf(each) for each in parts[::2])
        return syntax.Export(span, tuple(names))

    def _param(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Param(span, parts[1][1:], parts[3])

    def _enumeration(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Enumeration(span, syntax.Variable(self._span(parts[1]), str(parts[1])), parts[3])

    def _relation(self, span: Span, kind: Token, name: Token, *rest: Any) -> syntax.Node:
        columns = tuple(part for part in rest if isinstance(part, syntax.Column))
        return syntax.Declaration(span, str(kind), self._leaf(name), columns, self._leaf(rest[-2]))

    def _column(self, span: Span, name: Token, _: Token, keep: Token | None, kind: Token) -> syntax.Node:
        return syntax.Column(span, str(name), self._leaf(keep), syntax.Variable(self._span(kind), str(kind)))

    def _rule(self, span: Span, modifier: Token | None, head: syntax.Call, *rest: Any) -> syntax.Node:
        return syntax.Rule(span, self._leaf(modifier), head, rest[1])

    def _invariant(self, span: Span, *parts: Any) -> syntax.Node:
        _, head, severity, _, body, _, message, _, advice, place, _ = parts
        return syntax.Invariant(span, head, self._leaf(severity), body, self._leaf(message), self._leaf(advice), place)

    def _place(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Place(span, _nodes(parts))

    def _test(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Test(span, unquote(parts[1]), _nodes(parts))

    def _query(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Query(span, parts[1])

    _expect = _bare_query = _query

    def _any(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Or(span, _nodes(parts))

    def _all(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.And(span, _nodes(parts))

    def _negation(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Not(span, _nodes(parts))

    def _group(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Group(span, _nodes(parts))

    def _compare(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Comparison(span, _nodes(parts), str(parts[1]))

    def _membership(self, span: Span, *parts: Any) -> syntax.Node:
        membership = syntax.Membership(span, _nodes(parts))
        return syntax.Not(span, (membership,)) if parts[1] else membership

    def _list(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.List(span, _nodes(parts))

    def _row(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.TableRow(span, _nodes(parts))

    def _choice(self, span: Span, name: Token, *parts: Any) -> syntax.Node:
        return syntax.Choice(span, _nodes(parts), str(name))

    def _arm(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Arm(span, _nodes(parts))

    def _arithmetic(self, span: Span, *parts: Any) -> syntax.Node:
        return syntax.Arithmetic(span, _nodes(parts), str(parts[1]))

    def _minus(self, span: Span, _: Token, operand: syntax.Node) -> syntax.Node:
        if isinstance(operand, syntax.Constant) and isinstance(operand.value, float):
            return syntax.Constant(span, 0.0 - operand.value)
        return syntax.Arithmetic(span, (operand,), "-")

    def _call(self, span: Span, name: Token, *parts: Any) -> syntax.Node:
        return syntax.Call(span, _nodes(parts), str(name))

    def _aggregate(self, span: Span, name: Token, *parts: Any) -> syntax.Node:
        term, body = _nodes(parts)
        return syntax.Comprehension(span, str(name), (term,), body)

    def _set(self, span: Span, *parts: Any) -> syntax.Node:
        *terms, body = _nodes(parts)
        return syntax.Comprehension(span, None, tuple(terms), body)

    def _var(self, span: Span, token: Token) -> syntax.Node:
        return syntax.Variable(span, str(token))

    def _wildcard(self, span: Span, _: Token) -> syntax.Node:
        return syntax.Wildcard(span)

    def _param_ref(self, span: Span, token: Token) -> syntax.Node:
        return syntax.ParamRef(span, token[1:])

    def _name(self, span: Span, token: Token) -> syntax.Node:
        return syntax.Word(span, str(token))

    def _string(self, span: Span, token: Token) -> syntax.Node:
        return syntax.Constant(span, unquote(token))

    def _number(self, span: Span, token: Token) -> syntax.Node:
        if (number := parse_number(token)) is None:
            hint = f"{EXACT_RANGE}; put a longer id in quotes"
            raise RuleError([Diagnostic("limit", "this number is too large", span, hint)])
        return syntax.Constant(span, number)


def _nodes(parts: tuple[Any, ...]) -> tuple[syntax.Node, ...]:
    return tuple(part for part in parts if isinstance(part, syntax.Node))
