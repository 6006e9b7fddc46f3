"""Turning a query into a rule that `check` enforces."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from skilllog.dsl import SEVERITIES, BadInput
from skilllog.engine import workspace as ws

from .base import LibraryBase, PathLike

_DEFAULT_FILE = "team.skl"


class Enforcing(LibraryBase):
    def as_invariant(self, query: str, name: str, *, severity: str = "error", message: str | None = None) -> str:
        """Rule text: an invariant whose violations are the query's answers, and tests made from some of them."""
        if severity not in SEVERITIES:
            raise BadInput(f"there is no severity `{severity}`; write one of {', '.join(SEVERITIES)}")
        return ws.invariant_text(self._workspace, query, name, severity, message)

    @property
    def main_rule_file(self) -> Path:
        """Where a new rule goes: the config's first rule file, or team.skl in its first folder or beside it."""
        first = self.config_folder / next(iter(self._workspace.config.rules), _DEFAULT_FILE).replace("\\", "/")
        return first / _DEFAULT_FILE if first.is_dir() else first

    def configure_rule_file(self, file: PathLike) -> Path | None:
        """Makes the config load a rule file, and gives the config if it was changed. Raises where it cannot."""
        fresh = ws.Workspace(replace(self._workspace.options, rules=()))
        real, folder = Path(file).resolve(), self.config_folder.resolve()
        if any(each.path and each.path.resolve() == real for each in fresh.rules.sources):
            return None
        config = fresh.config.file or self.config_folder / ws.CONFIG_NAME
        # A new config would hide a log that is in use from above.
        if real.is_relative_to(folder) and (fresh.config.file or not self.files_above):
            if ws.add_to_config(config, written := real.relative_to(folder).as_posix()):
                return config
            raise BadInput(f'for `skilllog check` to enforce it, add "{written}" to `rules` in {config}')
        raise BadInput(f"for `skilllog check` to enforce it, give --rules {file}")
