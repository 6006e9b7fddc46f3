"""Says which entries of a baseline stand for a finding, and which are mended."""

import os
import re

from skilllog.dsl import as_literal, unquote

from ..workspace.outer import OuterLibrary
from .findings import Finding, Report

_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')


class Entries:
    """The entries of a baseline that is about the roots alone."""

    def spellings(self, finding: Finding) -> list[str]:
        """The entries that hide a finding. The first is the one to write."""
        return [_entry(finding)]

    def mended(self, accepted: set[str], report: Report) -> set[str]:
        return accepted.difference(*map(self.spellings, report.findings))


class OuterEntries(Entries):
    """The entries of a baseline that the roots share with a library above them, in that library's ids and paths."""

    def __init__(self, outer: OuterLibrary) -> None:
        self._outer = outer

    def spellings(self, finding: Finding) -> list[str]:
        own = _entry(finding)
        shared = _TEXT.sub(lambda text: as_literal(self._outer_value(unquote(text[0]), finding)), own)
        # A baseline may also be in the roots' own terms, unless the entry means something else from above.
        return [shared] if own == shared or self._is_inside(own) is False else [shared, own]

    def mended(self, accepted: set[str], report: Report) -> set[str]:
        # Imported any earlier, the module could hide the folder's lazy export of the same name.
        from .cached_check import cached_check

        outer = self._outer
        unmatched = super().mended(accepted, report)
        # An entry about a skill that is gone does not say where that was.
        unplaced = bool(unmatched) and all(outer.ids.values())
        ours = {each for each in unmatched if (unplaced if (inside := self._is_inside(each)) is None else inside)}
        # Some findings about the roots show only beside the rest of the library.
        return ours - set(map(_entry, cached_check(outer.open()).findings)) if ours else ours

    def _outer_value(self, value: str, finding: Finding) -> str:
        if value in finding.skills:
            return self._outer.outer_id(value)
        # A file in a later root is `root//path`.
        if finding.path and value in (finding.path, f"{finding.root.as_posix()}//{finding.path}"):
            is_below = finding.root.resolve().is_relative_to(self._outer.folder)
            return self._outer.outer_path(finding.path, finding.root) if is_below else value
        return value

    def _is_inside(self, entry: str) -> bool | None:
        """Whether the first skill or file that an entry names is in the roots. None where it names neither."""
        outer = self._outer
        for value in filter(None, map(unquote, _TEXT.findall(entry))):
            if value in outer.ids:
                return outer.ids[value] is not None
            if outer.inner_path(value) is not None:
                return True
            if os.path.lexists(outer.folder / value):
                return False
        return None


def _entry(finding: Finding) -> str:
    """A finding's key in the baseline. It holds no line, so an edit above a finding does not make it new."""
    return finding.fact or f"{finding.rule}({finding.message})"
