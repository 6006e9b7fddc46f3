"""What a change to a library would do, and making it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import check as checks, edits, refactoring

from .base import LibraryBase, PathLike


class Refactoring(LibraryBase):
    def impact(self, skill: str) -> refactoring.Impact:
        """What breaks, directly or through others, and what dangles if a skill or another part goes."""
        session = self._session
        with session.current():
            return refactoring.impact_of(session, session.graph.find_part(skill))

    def losses(self) -> list[refactoring.Loss]:
        """The skills that others need or name, ranked by how much breaks without each."""
        with self._session.current():
            return refactoring.ranked_losses(self._session)

    def select(
        self, *skills: str | Iterable[str], budget: int | None = None, out: PathLike | None = None
    ) -> refactoring.Selection:
        """Chooses a set to install: the picks and all they need. Of two that clash the first wins; the other is named.

        `budget` is the most characters of names and descriptions, and `out` is a folder to copy the set to.
        """
        if budget is not None and budget < 0:
            raise BadInput("a budget cannot be negative")
        session = self._session
        written = [each for given in skills for each in ([given] if isinstance(given, str) else given)]
        with session.current():
            selection = refactoring.select(session, [session.graph.find(each).id for each in written], budget)
            return refactoring.copy_selection(session, selection, Path(out)) if out and selection.skills else selection

    def rename(self, old: str, new: str, *, write: bool = False) -> refactoring.Rewrite:
        """Changes a skill's name and folder, its copies' too, and every reference. Files change only with `write`."""
        session = self._session
        with session.current():
            renamed, rewrite = refactoring.plan_rename(session, old, new)
            if not write:
                return rewrite
            session.store.require_writable()

            def log_renames() -> None:
                for skill, later in renamed:
                    edits.log_rename(session, skill, later.id, later.path)

            rewrite = refactoring.apply_rewrite(rewrite, before=log_renames)
        self.reload()
        return rewrite

    def adopt(
        self,
        *skills: str | Iterable[str],
        types: str | Iterable[str] = (),
        origin: str | None = None,
        edges: Iterable[str | Sequence[str]] = (),
        write: bool = False,
    ) -> refactoring.Adoption:
        """Declares in front matter the edges that prose or the log gives. Files change only with `write`.

        `origin` is "prose" or "log". `edges` are single ones, each as (source, type, target) or as those three words.
        """
        session = self._session
        written = [each for given in skills for each in ([given] if isinstance(given, str) else given)]
        with session.current():
            choice = refactoring.Choice.of(session.graph, written, types, origin, edges)
            adoption = refactoring.plan_adoption(session, choice)
            if not (write and adoption.files):
                return adoption
            session.store.require_writable()
            refactoring.apply_rewrite(refactoring.Rewrite(adoption.files))
        self.reload()
        return replace(adoption, written=True)

    def fix(self, *, only: Iterable[str] | None = None, write: bool = False) -> refactoring.Rewrite:
        """Mends the findings whose cure is certain, or those of the rules named. Files change only with `write`."""
        session = self._session
        invariants = checks.invariants_named(session.program, only)
        with session.current():
            rewrite = refactoring.plan_fixes(session, checks.check(session, invariants).findings)
            if not (write and rewrite.files):
                return rewrite
            rewrite = refactoring.apply_rewrite(rewrite)
        self.reload()
        return rewrite
