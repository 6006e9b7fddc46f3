"""Holding a library to its invariants."""

from collections.abc import Iterable

from skilllog.dsl import BadInput, Invariant, did_you_mean
from skilllog.engine.workspace import Report, check

from .base import LibraryBase


class Checking(LibraryBase):
    def check(self, *, only: Iterable[str] | None = None) -> Report:
        """The findings of all invariants, or of those named. A library with no skill is an error."""
        workspace = self._workspace
        invariants = None if only is None else self._invariants([only] if isinstance(only, str) else only)
        with workspace.current():
            if not workspace.graph.skills:
                raise BadInput(self._why_empty())
            return check(workspace, invariants)

    def _invariants(self, names: Iterable[str]) -> list[Invariant]:
        invariants, wanted = self._workspace.program.invariants, set(names)
        known = {invariant.relation.name for invariant in invariants}
        for name in sorted(wanted - known):
            hint = did_you_mean(name, known) or "`skilllog rules` lists them"
            raise BadInput(f"there is no invariant `{name}`; {hint}")
        return [invariant for invariant in invariants if invariant.relation.name in wanted]

    def _why_empty(self) -> str:
        message = f"found no skill in {', '.join(map(str, self.roots))}: a skill is a folder with a SKILL.md"
        problems = self._workspace.graph.problems[:10]
        return "\n".join([message, *(f"{each.file}:{each.line}: {each.message}" for each in problems)])
