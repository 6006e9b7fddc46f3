"""Turning a query into a rule that `check` enforces."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from skilllog.dsl import SEVERITIES, BadInput, Source
from skilllog.engine import check as checks, workspace as ws

from .base import LibraryBase, PathLike

_DEFAULT_FILE = "team.skl"


class Enforcing(LibraryBase):
    def as_invariant(self, query: str, name: str, *, severity: str = "error", message: str | None = None) -> str:
        """Rule text: an invariant whose violations are the query's answers, and tests made from some of them."""
        if severity not in SEVERITIES:
            raise BadInput(f"there is no severity `{severity}`; write one of {', '.join(SEVERITIES)}")
        return checks.invariant_text(self._session, query, name, severity, message)

    @property
    def main_rule_file(self) -> Path:
        """Where a new rule goes: the config's first rule file, or team.skl in its first folder or beside it."""
        first = self.config_folder / next(iter(self._session.config.rules), _DEFAULT_FILE).replace("\\", "/")
        return first / _DEFAULT_FILE if first.is_dir() else first

    def is_configured(self, file: PathLike) -> bool:
        """Whether the config, as it is on disk now, loads a rule file."""
        real = Path(file).resolve()
        return any(each.path and each.path.resolve() == real for each in self._configured().rules.sources)

    def compiles_under_config(self, file: PathLike, text: str) -> bool:
        """Whether a rule file with this text compiles with the config's rules alone, as `check` would have it."""
        try:
            return bool(self._configured(Source(Path(file).as_posix(), text, Path(file))).rules)
        except BadInput:
            return False

    def add_to_config(self, file: PathLike) -> Path:
        """Makes the config load a rule file, and gives the config. Raises, with what to do, where it cannot."""
        real, folder, existing = Path(file).resolve(), self.config_folder.resolve(), self._configured().config.file
        # A new config would hide a log that is in use from above.
        if not real.is_relative_to(folder) or (not existing and self.files_above):
            raise BadInput(f"for `skilllog check` to enforce it, give --rules {file}")
        config, written = existing or self.config_folder / ws.CONFIG_NAME, real.relative_to(folder).as_posix()
        if not ws.add_to_config(config, written):
            raise BadInput(f'for `skilllog check` to enforce it, add "{written}" to `rules` in {config}')
        return config

    def _configured(self, *sources: Source) -> ws.Session:
        return ws.Session(replace(self._session.options, rules=()), sources)
