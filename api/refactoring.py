"""What a change to a library would do, and making it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import refactoring, workspace as ws

from .base import LibraryBase, PathLike


class Refactoring(LibraryBase):
    def impact(self, skill: str) -> refactoring.Impact:
        """What breaks, directly or through others, and what dangles if a skill or another part goes."""
        workspace = self._workspace
        with workspace.current():
            return refactoring.impact_of(workspace, workspace.graph.find_part(skill))

    def select(
        self, *skills: str | Iterable[str], budget: int | None = None, out: PathLike | None = None
    ) -> refactoring.Selection:
        """Chooses a set to install: the picks and all they need. Of two that clash the first wins; the other is named.

        `budget` is the most characters of names and descriptions, and `out` is a folder to copy the set to.
        """
        if budget is not None and budget < 0:
            raise BadInput("a budget cannot be negative")
        workspace = self._workspace
        written = [each for given in skills for each in ([given] if isinstance(given, str) else given)]
        with workspace.current():
            selection = refactoring.select(workspace, [workspace.graph.find(each).id for each in written], budget)
            return (
                refactoring.copy_selection(workspace, selection, Path(out)) if out and selection.skills else selection
            )

    def rename(self, old: str, new: str, *, write: bool = False) -> refactoring.Rewrite:
        """Changes a skill's name, its folder and the references to it. Files change only with `write`."""
        workspace = self._workspace
        with workspace.current():
            skill, renamed, rewrite = refactoring.plan_rename(workspace.graph, old, new)
            if not write:
                return rewrite
            workspace.store.require_writable()
            rewrite = refactoring.apply_rewrite(
                rewrite, before=lambda: ws.log_rename(workspace, skill, renamed.id, renamed.path)
            )
        self.reload()
        return rewrite

    def fix(self, *, only: Iterable[str] | None = None, write: bool = False) -> refactoring.Rewrite:
        """Mends the findings whose cure is certain, or those of the rules named. Files change only with `write`."""
        workspace = self._workspace
        invariants = ws.invariants_named(workspace.program, only)
        with workspace.current():
            rewrite = refactoring.plan_fixes(workspace, ws.check(workspace, invariants).findings)
            if not (write and rewrite.files):
                return rewrite
            rewrite = refactoring.apply_rewrite(rewrite)
        self.reload()
        return rewrite
