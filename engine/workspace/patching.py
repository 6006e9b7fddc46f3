"""Takes a few changed files into an open library, without reading the others again."""

import re
from collections.abc import Collection
from pathlib import Path

from .workspace import Workspace

_MOST_FILES = 200
# Names that the rules, the config or the plugins come from.
_CONFIGURATION_NAME = re.compile(
    r"\.claude-plugin.*|\.gitignore|(plugin|marketplace)\.json|.*\.(skl|[ct]sv|toml)", re.IGNORECASE
)


def patch(workspace: Workspace, changed: Collection[Path]) -> Workspace | None:
    """The workspace after the change, which is another where skills came or went. None where all must be read again."""
    if len(changed) > _MOST_FILES or "parsed" not in vars(workspace) or any(_is_config(workspace, e) for e in changed):
        return None
    with workspace.current():
        if not (parsed := workspace.parsed.updated(changed)):
            return None
        if not workspace.store.replace_skills(parsed.reading):
            return workspace.with_files(parsed)
        workspace.use_files(parsed)
    return workspace


def _is_config(workspace: Workspace, path: Path) -> bool:
    read = workspace.files.read
    return bool(_CONFIGURATION_NAME.fullmatch(path.name)) or any(
        each.is_relative_to(path) or path.is_relative_to(each) for each in read
    )
