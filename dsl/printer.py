"""Writes conditions with their values filled in, and programs as the Datalog that they lower to."""

import re
from collections.abc import Iterable, Iterator, Mapping

from . import syntax
from .clauses import Absent, Aggregate, Apply, Atom, Body, Check, Clause, Compute, Literal, OneOf, Term, Var
from .functions import ARITHMETIC, COMPARISONS
from .program import Program, Relation, possible
from .values import Value, as_literal, as_text

_MAX_SHOWN_LENGTH = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a terminal would obey an escape
_SPACING = re.compile(r'("(?:\\.|[^"\\])*")|(,)(?:\s|#[^\n]*)*|(?:\s|#[^\n]*)+')


def shown(value: Value) -> str:
    """A value as a proof shows it: cut short, since a whole description would bury the argument."""
    is_long = isinstance(value, str) and len(value) > _MAX_SHOWN_LENGTH
    return printable(as_literal(f"{str(value)[: _MAX_SHOWN_LENGTH - 1]}…" if is_long else value))


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def fact_text(name: str, row: Iterable[Value]) -> str:
    return f"{name}({', '.join(map(shown, row))})"


def one_line(text: str) -> str:
    """Rule text without its comments and line breaks."""
    return _SPACING.sub(lambda match: match[1] or (", " if match[2] else " "), text).strip()


def filled_in(node: syntax.Node, values: Mapping[str, Value]) -> str:
    """The author's text, with each variable or `$param` that has a value replaced by it."""
    text, position, pieces = node.span.source.text, node.span.start, []
    for part in node.walk():
        if (value := _value_of(part, values)) is not None:
            pieces += [text[position : part.span.start], shown(value)]
            position = part.span.end
    written = one_line("".join([*pieces, text[position : node.span.end]]))
    if not isinstance(node, syntax.PassedOver):
        return written
    return f"not ({written})" if isinstance(node.operands[0], syntax.And | syntax.Or | syntax.Not) else f"not {written}"


def _value_of(node: syntax.Node, values: Mapping[str, Value]) -> Value | None:
    if isinstance(node, syntax.Constant) and isinstance(node.value, str):
        return filled_text(node.value, values)
    return values.get(node.span.text) if isinstance(node, syntax.Variable | syntax.ParamRef) else None


def filled_text(text: str, values: Mapping[str, Value]) -> str | None:
    """The text with these values filled in, or None where it names none of them."""

    def filling(found: re.Match[str]) -> str:
        return as_text(values.get(name, found[0])) if (name := found[0][1:-1]) else found[0][0]

    names_one = any(piece[1:-1] in values for piece in syntax.PLACEHOLDER.findall(text))
    return syntax.PLACEHOLDER.sub(filling, text) if names_one else None


def as_datalog(program: Program, relations: Iterable[Relation]) -> str:
    lines = []
    for relation in relations:
        lines += [
            "",
            f"% {relation.span.location}",
            f".decl {relation.signature.replace(relation.name, relation.id, 1)}",
        ]
        if relation.kind == "input":
            lines.append(f".input {relation.id} {relation.table.text if relation.table else ''}".rstrip())
        if relation.algorithm:
            lines.append(f".algorithm {relation.id} = {relation.algorithm.name}({relation.algorithm.graph})")
        lines += [f"{relation.id}({_terms(row)})." for row in relation.facts]
        lines += _clauses(relation.id, relation.clauses)
    for query in program.queries:
        lines += ["", f"% {query.span.location}", *_clauses("?", possible(query.rules))]
    return "\n".join(lines[1:]) + "\n"


def _clauses(name: str, clauses: Iterable[Clause]) -> Iterator[str]:
    return (f"{name}({_terms(clause.head)}) :- {_body(clause.body) or 'true'}." for clause in clauses)


def _body(body: Body) -> str:
    return ", ".join(map(_literal, body))


def _literal(literal: Literal) -> str:
    match literal:
        case Atom():
            return f"{literal.relation}({_terms(literal.args)})"
        case Check() if literal.function in COMPARISONS:
            return f" {literal.function} ".join(map(_term, literal.args))
        case Check():
            return f"{literal.function}({_terms(literal.args)})"
        case Compute(value=OneOf(values=values)):
            return f"{_term(literal.target)} in [{_terms(sorted(values))}]"
        case Compute():
            return f"{_term(literal.target)} = {_term(literal.value)}"
        case Absent(branches=[[Atom() as atom]]):
            return f"!{_literal(atom)}"
        case Absent():
            return f"!({'; '.join(map(_body, literal.branches))})"
        case Aggregate():
            branches = "; ".join(map(_body, literal.branches))
            return f"{_term(literal.target)} = {literal.function} {_term(literal.term)} : {{ {branches} }}"


def _terms(terms: Iterable[Term | Apply]) -> str:
    return ", ".join(map(_term, terms))


def _term(term: Term | Apply) -> str:
    if isinstance(term, Apply):
        if term.function in ARITHMETIC:
            return f"({f' {term.function} '.join(map(_term, term.args))})"
        return f"{term.function}({_terms(term.args)})"
    if not isinstance(term, Var):
        return as_literal(term)
    if term.is_intermediate:
        return f"_V{term.name[1:]}"
    return "_" if not term.is_named else f"{term.name}_{term.scope}" if term.scope else term.name
