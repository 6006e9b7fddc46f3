"""Decides whether a number that would be rounded is one that a rule needs.

A back end may calculate before it filters, and so meet such a number on a row that the rule excludes. It counts only
where all the conditions that do not depend on it hold, so that no back end and no order of joins changes the outcome.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from skilllog.dsl import (
    AGGREGATORS,
    Absent,
    Aggregate,
    Body,
    Clause,
    Compute,
    Row,
    Value,
    evaluate,
    inputs_of,
    many_valued_in,
    schedule,
)


def raise_if_needed(clauses: Iterable[Clause], select: Callable[[Clause], list[Row]]) -> None:
    """Does each calculation on just the values that reach it. `select` must skip the rows that it cannot calculate."""
    for clause in clauses:
        _check(clause.body, (), select)


def _check(body: Body, outer: Body, select: Callable[[Clause], list[Row]]) -> None:
    for position, literal in enumerate(body):
        if not isinstance(literal, Compute | Absent | Aggregate) or many_valued_in([literal]):
            continue
        others, bound, _ = schedule((*outer, *body[:position], *body[position + 1 :]))
        reads = tuple(inputs_of(literal))
        if not bound.issuperset(reads):
            continue
        if isinstance(literal, Compute):
            for row in select(Clause(reads, tuple(others), literal.span)):
                evaluate(literal.value, dict(zip(reads, row, strict=True)))
            continue
        for branch in literal.branches:
            _check(branch, tuple(others), select)
        if isinstance(literal, Aggregate) and AGGREGATORS[literal.function].takes == "number":
            members: dict[Row, dict[object, Value]] = defaultdict(dict)
            for branch in literal.branches:
                within = Clause((), (*others, *branch), literal.span)
                per = tuple(each for each in literal.per if each in schedule(within.body).bound)
                for row in select(replace(within, head=(*reads, literal.term, *per))):
                    members[row[: len(reads)]][per, row] = row[len(reads)]
            for values in members.values():
                AGGREGATORS[literal.function].apply(list(values.values()))
