"""The rows of invariants, with their messages."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skilllog.dsl import Invariant, Row, possible

from .evaluator import Evaluator


class Violation(NamedTuple):
    invariant: Invariant
    args: Row
    message: str
    help: str
    file: str | None
    line: int | None


def violations_of(evaluator: Evaluator, invariant: Invariant) -> Iterator[Violation]:
    return from_details(invariant, evaluator.select(possible(invariant.details.rules), narrow=False))


def from_details(invariant: Invariant, rows: Iterable[Row]) -> Iterator[Violation]:
    """One violation for each distinct set of arguments, worded from its first row."""
    arity, seen = invariant.relation.arity, set()
    for row in rows:
        if row[:arity] not in seen:
            seen.add(row[:arity])
            place = row[arity : arity + invariant.place_size]
            file, line = str(place[0]) if place else None, int(place[1]) if len(place) > 1 else None
            message, advice = invariant.fill(invariant.message, row), invariant.fill(invariant.help, row)
            yield Violation(invariant, row[:arity], message, advice, file, line)
