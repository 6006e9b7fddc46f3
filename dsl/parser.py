"""Text to syntax tree."""

import re
from collections.abc import Sequence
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
    "export": syntax.Export,
}
_NAMES = {"NAME": syntax.Word, "VAR": syntax.Variable, "PARAM": syntax.ParamRef}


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
    statements = tuple(_built(tree, source) for tree in parse_statements(source))
    _refuse_methods(statements)
    return statements


def parse_query(source: Source) -> syntax.Query:
    _require_unicode(source)
    try:
        tree = _parser().parse(source.text, start="bare_query")
    except UnexpectedInput as fault:
        raise RuleError([explain_syntax_error(source, fault, 0)]) from None
    query: syntax.Query = _built(tree, source)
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


def _built(tree: Any, source: Source, depth: int = 0) -> Any:
    """The node for one of lark's trees. A keyword or a sign stays a token, and a part that is left out stays None."""
    if tree is None or isinstance(tree, Token):
        return tree and _leaf(tree, _span(tree, source))
    if depth >= MAX_NESTING:
        while not isinstance(tree, Token):
            tree = tree.children[0]
        message = f"this is nested more than {MAX_NESTING} levels deep"
        hint = "name a part of it in a rule of its own"
        raise RuleError([Diagnostic("limit", message, _span(tree, source), hint)])
    children = [_built(child, source, depth + 1) for child in tree.children]
    present = [child for child in children if child is not None]
    span = Span(source, _span(present[0], source).start, _span(present[-1], source).end)
    signs = [str(child) for child in present if isinstance(child, Token)]
    return _node(tree.data, span, signs, [child for child in children if not isinstance(child, Token)])


def _span(child: Any, source: Source) -> Span:
    return child.span if isinstance(child, syntax.Node) else Span(source, child.start_pos, child.end_pos)


def _leaf(token: Token, span: Span) -> syntax.Node | Token:
    if token.type in _NAMES:
        return _NAMES[token.type](span, str(token).removeprefix("$"))
    if token.type == "STRING":
        return syntax.Constant(span, unquote(token))
    if token.type != "NUMBER":
        return syntax.Wildcard(span) if token == "_" else token
    if (number := parse_number(token)) is None:
        hint = f"{EXACT_RANGE}; put a longer id in quotes"
        raise RuleError([Diagnostic("limit", "this number is too large", span, hint)])
    return syntax.Constant(span, number)


def _node(rule: str, span: Span, signs: Sequence[str], parts: Sequence[Any]) -> syntax.Node:
    """The node for a rule of the grammar. `signs` are its keywords and operators, and `parts` are the rest."""
    nodes = tuple(filter(None, parts))
    match rule, parts:
        case "call" | "choice", [name, *operands]:
            return (syntax.Call if rule == "call" else syntax.Choice)(span, tuple(operands), name.name)
        case "compare", _:
            return syntax.Comparison(span, nodes, signs[0])
        case "minus", [syntax.Constant(value=float(number))]:
            return syntax.Constant(span, 0.0 - number)
        case "arithmetic" | "minus", _:
            return syntax.Arithmetic(span, nodes, signs[0])
        case "membership", _:
            membership = syntax.Membership(span, nodes)
            return syntax.Not(span, (membership,)) if "not" in signs else membership
        case "aggregate", [function, term, body]:
            return syntax.Comprehension(span, function.name, (term,), body)
        case "set", [*terms, body]:
            return syntax.Comprehension(span, None, tuple(terms), body)
        case "use", [target]:
            return syntax.Use(span, target)
        case "param", [name, value]:
            return syntax.Param(span, name.name, value)
        case "enumeration", [name, values]:
            return syntax.Enumeration(span, name, values)
        case "relation", [name, *columns, origin]:
            return syntax.Declaration(span, signs[0], name, tuple(filter(None, columns)), origin)
        case "column", [name, keep, type_]:
            return syntax.Column(span, name.name, keep, type_)
        case "rule", [modifier, head, *_, body]:
            return syntax.Rule(span, modifier, head, body)
        case "invariant", [head, severity, body, message, *_, advice, place]:
            return syntax.Invariant(span, head, severity, body, message, advice, place)
        case "test", [name, *statements]:
            return syntax.Test(span, name.value, tuple(statements))
        case "query" | "bare_query" | "expect", _:
            return syntax.Query(span, nodes[0])
    return _PLAIN[rule](span, nodes)
