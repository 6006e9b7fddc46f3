"""Checking a library against its invariants."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import check as checks, workspace as ws

from .base import LibraryBase, PathLike


class Checking(LibraryBase):
    def check(
        self, *, only: Iterable[str] | None = None, baseline: PathLike | None = None, since: str | None = None
    ) -> checks.Report:
        """The findings of all invariants, or of those named. A library with no skill is an error.

        Findings in the baseline file, by default the one that skilllog.toml names, are counted and not listed.
        With `since`, a git commit, so are those that the commit has too.
        """
        invariants = None if only is None else checks.invariants_named(self._session.program, only)
        path = self._baseline(baseline)
        if since is not None:
            from skilllog.engine import changes

            report = changes.check_since(self._session, since, invariants)
            # Old findings are left out, so the report cannot tell which entries are mended.
            return checks.without_baseline(self._session, report, path, count_mended=False) if path else report
        report = checks.cached_check(self._session, invariants)
        return checks.without_baseline(self._session, report, path, invariants) if path else report

    def update_baseline(self, baseline: PathLike | None = None) -> checks.Report:
        """Writes every current finding to the baseline, and returns them."""
        path = self._baseline(baseline)
        if path is None:
            raise BadInput(f"name the baseline's file, with --baseline or as `baseline` in {ws.CONFIG_NAME}")
        report = checks.cached_check(self._session)
        checks.write_baseline(self._session, report, path)
        return report

    def _baseline(self, given: PathLike | None) -> Path | None:
        return self._session.config.baseline if given is None else Path(given)
