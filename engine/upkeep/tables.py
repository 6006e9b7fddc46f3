"""Whole bundled relations, in the shapes that upkeep reads them."""

from collections import defaultdict
from typing import Any

from ..workspace import Session


def rows(session: Session, name: str) -> list[Any]:
    return session.evaluator.rows(session.program.bundled(name))


def by_first(session: Session, name: str) -> dict[str, Any]:
    """A relation as a dict from its first column to its second."""
    return {row[0]: row[1] for row in rows(session, name)}


def grouped(session: Session, name: str) -> dict[str, list[Any]]:
    """A relation as a dict from its first column to the rest of each row."""
    found = defaultdict(list)
    for row in rows(session, name):
        found[row[0]].append(row[1:])
    return dict(found)


def number(session: Session, name: str) -> float | None:
    """The value of a relation with one column and at most one row."""
    return next((float(row[0]) for row in rows(session, name)), None)
