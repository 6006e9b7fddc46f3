"""Whole bundled relations, in the shapes that upkeep reads them."""

from collections import defaultdict
from typing import Any

from ..workspace import Workspace


def rows(workspace: Workspace, name: str) -> list[Any]:
    return workspace.evaluator.rows(workspace.program.bundled(name))


def by_first(workspace: Workspace, name: str) -> dict[str, Any]:
    """A relation as a dict from its first column to its second."""
    return {row[0]: row[1] for row in rows(workspace, name)}


def grouped(workspace: Workspace, name: str) -> dict[str, list[Any]]:
    """A relation as a dict from its first column to the rest of each row."""
    found = defaultdict(list)
    for row in rows(workspace, name):
        found[row[0]].append(row[1:])
    return dict(found)


def number(workspace: Workspace, name: str) -> float | None:
    """The value of a relation with one column and at most one row."""
    return next((float(row[0]) for row in rows(workspace, name)), None)
