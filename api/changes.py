"""Comparing a library with a git commit."""

from __future__ import annotations

from typing import Self

from skilllog.engine import changes

from .base import LibraryBase


class Changes(LibraryBase):
    def diff(self, ref: str) -> changes.Diff:
        """The parts and edges that have changed since a git commit, and what they reach."""
        return changes.diff_since(self._session, ref)

    def compared_with(self, ref: str) -> Self:
        """The library as its files are now, with the facts on what has changed since a git commit."""
        return type(self)(changes.compare(self._session, ref, lambda comparison: comparison.session))
