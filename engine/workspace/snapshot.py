"""A project's files as they are at one time: found and hashed first, and parsed only when a question needs them."""

from __future__ import annotations

import copy
import posixpath
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from .. import repository
from ..files.git import run_git
from ..repository import Inventory, discover, lineage
from ..repository.model import Excluded
from .config import Config
from .project import Project

# The files on which ids depend.
_ID_FILES = (":(icase,glob)**/skill.md", ":(glob)**/.claude-plugin", ":(glob)**/.claude-plugin/*")


class Snapshot:
    """The skills of the roots, with the ids that they have from the top of their repository.

    `excluded` stands in for the config's patterns. `is_committed` marks a copy of a commit, where git cannot be asked.
    """

    def __init__(self, project: Project, excluded: Excluded | None = None, *, is_committed: bool = False) -> None:
        self._project, self.is_committed = project, is_committed
        self._excluded = excluded or (project.config.excludes if project.config.exclude else None)
        self._parsed: repository.Repository | None = None

    @cached_property
    def inventory(self) -> Inventory:
        """The files' bytes, from when they are read until they are parsed."""
        return Inventory(discover(self._project.roots, self._excluded), is_committed=self.is_committed)

    def digest(self) -> str:
        """A hash of all that the skills and their ids depend on. Ask before they are parsed."""
        return " ".join(each.digest for each in (self.inventory, *self._top_inventories.values()))

    def forget(self) -> None:
        """Lets go of the bytes. Unless they have been parsed, the next question starts from the disk."""
        for cached in ("inventory", "_top_inventories"):
            vars(self).pop(cached, None)

    @property
    def is_parsed(self) -> bool:
        return self._parsed is not None

    @property
    def reading(self) -> repository.ParsedLibrary:
        """The skills as their files have them."""
        if self._parsed is None:
            progress = self._project.options.progress
            progress("Reading skills", 0, None)
            self._parsed = repository.Repository(self._project.roots, self.inventory, self.surroundings)
            self.forget()
            progress("Reading skills", len(self._parsed.reading.skills), len(self._parsed.reading.skills))
        return self._parsed.reading

    @cached_property
    def surroundings(self) -> dict[Path, repository.Surroundings]:
        """The skills of the repository around each root that lies in one."""
        inventories = self._top_inventories.items()
        read = {top: repository.Repository([top], inventory).as_surroundings() for top, inventory in inventories}
        return {root: read[top] for root, (top, _) in self._project.tops.items()}

    def updated(self, changed: Collection[Path]) -> Snapshot | None:
        """The snapshot after a change to these real paths, or None where all must be read again."""
        if not (parsed := self._parsed and self._parsed.updated(changed)):
            return None
        other = copy.copy(self)
        other._parsed = parsed
        return other

    @cached_property
    def _top_inventories(self) -> dict[Path, Inventory]:
        configs = dict(self._project.tops.values())
        return {top: Inventory(discover([top], _without_skills(top, each))) for top, each in configs.items()}


def _without_skills(top: Path, config: Config) -> Excluded:
    """Spares a walk from the top the rest of a large repository.

    Git says where the skills are. Installed ones are often ignored, so hidden folders and `skills` are searched too.
    """
    listed = run_git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *_ID_FILES).names
    wanted = {each for file in listed for each in lineage(file)}

    def is_excluded(path: str, root: Path) -> bool:
        folder, name = posixpath.split(path)
        is_likely = name.startswith(".") or name.lower() in ("skill.md", "skills") or f"/{folder}".endswith("/skills")
        return not (is_likely or path in wanted) or config.excludes(path)

    return is_excluded
