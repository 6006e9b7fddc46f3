"""Cuts small examples out of a large set of facts, for a test of a query."""

from collections.abc import Iterator
from typing import NamedTuple

from skilllog.dsl import (
    Absent,
    Aggregate,
    Atom,
    Body,
    Query,
    Row,
    Rule,
    is_impossible,
    literals_of,
    schedule,
    variables_of,
)

from .evaluator import Evaluator
from .proofs.derivations import Derivations, Values, row_of

MAX_FACTS = 200
_MAX_TRIED = 20


class Example(NamedTuple):
    """Values of a query's variables, and the rows, by relation id, on which the verdict on them rests."""

    values: Values
    facts: list[tuple[str, Row]]


def examples_of(evaluator: Evaluator, query: Query) -> tuple[list[Example], list[Example]]:
    """Some answers, and some near misses, which fail one condition alone. The shortest come first.

    Other facts may follow from those of an example, so whoever uses one must try it.
    """
    with evaluator.question():
        finder = Derivations(evaluator)
        hits = [(rule, rule.clause.body) for rule in query.rules]
        misses = [(rule, body) for rule in query.rules for body in _near_misses(rule)]
        return _examples(finder, hits), _examples(finder, misses)


def _near_misses(rule: Rule) -> Iterator[Body]:
    for condition in reversed(rule.conditions):
        rest = literals_of(each for each in rule.conditions if each is not condition)
        known = variables_of(rest)
        if rest and not schedule(rest, ()).stuck and known >= set(rule.head):
            reads = frozenset(known & variables_of(condition.literals))
            yield (*rest, Absent((condition.literals,), reads, rule.span))
            return


def _examples(finder: Derivations, bodies: list[tuple[Rule, Body]]) -> list[Example]:
    found = [
        Example(values, list(dict.fromkeys(_support(finder, body, values))))
        for rule, body in bodies
        if not is_impossible(body)
        for values in finder.solutions(body, {}, rule.span, _MAX_TRIED)
    ]
    return sorted((each for each in found if len(each.facts) <= MAX_FACTS), key=lambda each: len(str(each.facts)))


def _support(finder: Derivations, body: Body, values: Values) -> Iterator[tuple[str, Row]]:
    """The rows that make a body hold: its atoms', an aggregate's members', and those that refute a negation."""
    for literal in body:
        if isinstance(literal, Atom):
            yield literal.relation, row_of(literal.args, values)
        elif isinstance(literal, Aggregate):
            yield from _of_branches(finder, literal, values, MAX_FACTS + 1)
        elif isinstance(literal, Absent):
            # A branch with an atom fails by itself where no row is stated.
            for branch in (each for each in literal.branches if not any(isinstance(part, Atom) for part in each)):
                for inner in (each for each in branch if isinstance(each, Absent | Aggregate)):
                    if inner.reads <= values.keys():
                        yield from _of_branches(
                            finder, inner, values, 1 if isinstance(inner, Absent) else MAX_FACTS + 1
                        )


def _of_branches(
    finder: Derivations, literal: Absent | Aggregate, values: Values, limit: int
) -> Iterator[tuple[str, Row]]:
    given = {variable: values[variable] for variable in literal.reads}
    for branch in literal.branches:
        for solution in finder.solutions(branch, given, literal.span, limit):
            yield from _support(finder, branch, solution)
