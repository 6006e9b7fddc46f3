"""Finds the folders whose config and log a root uses: its own, or the nearest above it in its git repository."""

import os
from functools import cached_property
from pathlib import Path

from ..log import DEFAULT_LOG
from ..repository import SKIPPED_FOLDERS
from ..repository.checkout import folders_above, top_level
from .config import Config, config_file, read_config


class Home:
    """Where the first root's config and log are, or would be started. All folders are real paths.

    Git is asked whether it ignores the root only once the answer matters, since that takes a process.
    """

    def __init__(self, roots: tuple[Path, ...]) -> None:
        self._roots, self.root = roots, roots[0].resolve()
        # Up to the nearest config, which ends the search for a log too.
        self.above: list[Path] = []
        self._file = config_file(roots[0])
        for folder in folders_above(self.root):
            # A run from a folder that would not read the root could make no sense of its entries.
            if self._file or not SKIPPED_FOLDERS.isdisjoint(self.root.relative_to(folder).parts):
                break
            self.above.append(folder)
            self._file = config_file(folder) if os.access(folder, os.R_OK) else None

    @cached_property
    def config(self) -> Config:
        if self._file is None or (self.above and not self._is_in_repository):
            return Config()
        config = read_config(self._file, self._roots)
        return Config() if config.excludes("") and self.above else config

    @cached_property
    def config_folder(self) -> Path:
        """The config's folder or, with no config, the top level. A baseline names skills as a run from there does."""
        if not self._is_shared:
            return self.root
        top = self.above[-1]
        # A repository of dotfiles holds all of a user's folders, and is no library.
        is_too_wide = Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(top)  # noqa: PTH111 - never raises
        return top if self._file or (os.path.lexists(top / ".git") and not is_too_wide) else self.root

    @cached_property
    def log_folder(self) -> Path:
        found = self._nearest_log()
        if found is None:
            return self.config_folder
        return found if found == self.root or self._is_shared else self.root

    def may_have_log(self) -> bool:
        return "log_folder" in vars(self) or self._nearest_log() is not None

    def _nearest_log(self) -> Path | None:
        return next((each for each in (self.root, *self.above) if os.path.lexists(each / DEFAULT_LOG)), None)

    @property
    def _is_shared(self) -> bool:
        """Whether the root uses what lies above it: neither git nor the config there leaves it out."""
        return bool(self.above) and self._is_in_repository and (not self._file or self.config.file is not None)

    @cached_property
    def _is_in_repository(self) -> bool:
        return top_level(self.root) is not None
