"""What the user has opened, and where its config, its log and the top of its repository are."""

import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from skilllog.dsl import BadInput, Value

from ..datalog import Limits
from ..files.checkout import folders_above, top_level
from ..log import DEFAULT_LOG
from ..repository import SKIPPED_FOLDERS
from .config import Config, config_at, config_file, read_config

# What is being done, how much of it is done, and how much there is, if that is known.
Progress = Callable[[str, int, int | None], None]


@dataclass(frozen=True, kw_only=True)
class Options:
    """All that a user can choose when opening a library."""

    roots: tuple[Path, ...]
    rules: tuple[Path, ...] = ()
    params: Mapping[str, Value] = field(default_factory=dict)
    engine: str = "auto"
    limits: Limits = field(default_factory=Limits)
    store: str | None = None
    at: int | None = None
    actor: str | None = None
    model: str | None = None
    logs_uses: bool = True
    progress: Progress = lambda task, done, total: None


class Project:
    """The options, with the places that follow from them. `root` is the first root, and all folders are real paths.

    The config and the log are the first root's own, or the nearest above it in its git repository.

    Where a whole repository is opened for a user in a subfolder, `scope` has the roots that they named, by their paths
    from this one. It filters the names that they give, and paths are shown from the first.
    """

    def __init__(self, options: Options, config: Config | None = None) -> None:
        self.scope: dict[str, Path] = {}
        self.options = replace(options, roots=_existing(options.roots))
        self.roots = self.options.roots
        self.root = self.roots[0].resolve()
        self._repository_of = cache(top_level)
        # Up to the nearest config, which ends the search for a log too.
        self.above: list[Path] = []
        self._file = config_file(self.roots[0])
        for folder in _folders_that_read(self.root):
            if self._file:
                break
            self.above.append(folder)
            self._file = config_file(folder) if os.access(folder, os.R_OK) else None
        self.config = config or self._own_config

    @cached_property
    def config_folder(self) -> Path:
        """The config's folder or, with no config, the top level. A baseline's paths start there."""
        if not self._is_shared:
            return self.root
        top = self.above[-1]
        return top if self._file or (os.path.lexists(top / ".git") and not _holds_home(top)) else self.root

    @cached_property
    def log_folder(self) -> Path:
        """The folder that has the default log, or would get it."""
        found = next((each for each in (self.root, *self.above) if os.path.lexists(each / DEFAULT_LOG)), None)
        if found is None:
            return self.config_folder
        return found if found == self.root or self._is_shared else self.root

    @cached_property
    def tops(self) -> dict[Path, tuple[Path, Config]]:
        """For each root that is a part of a repository: the top level, from which ids are given, and its config."""
        found = {}
        for root in self.roots:
            real = root.resolve()
            top = self._repository_of(real)
            if not top or top not in _folders_that_read(real):
                continue
            if _holds_home(top) and top not in (self.config_folder, self.log_folder):
                continue
            config = Config()
            with suppress(BadInput):  # a run from there reports it
                config = config_at(top)
            if not config.excludes(f"{real.relative_to(top).as_posix()}/"):
                found[root] = top, config
        return found

    @property
    def top(self) -> Path:
        """The first root's top level, or that root where it stands alone."""
        return self.tops[self.roots[0]][0] if self.roots[0] in self.tops else self.root

    def at(self, folder: Path) -> "Project":
        """What a run from a folder above the first root opens. A root outside that folder is one of its roots too."""
        others = (root for root in self.roots if not root.resolve().is_relative_to(folder))
        project = Project(replace(self.options, roots=(folder, *others), at=None))
        inside = (root for root in self.roots if root.resolve().is_relative_to(folder))
        project.scope = {root.resolve().relative_to(folder).as_posix(): root for root in inside}
        return project

    def shown(self, path: str) -> str:
        """A path in the first root, from where the user stands."""
        here = next(iter(self.scope), None)
        return posixpath.relpath(f"/{path}", f"/{here}") if here and "//" not in path else path

    @cached_property
    def _own_config(self) -> Config:
        if self._file is None or (self.above and not self._repository_of(self.root)):
            return Config()
        config = read_config(self._file, self.roots)
        return Config() if config.excludes("") and self.above else config

    @property
    def _is_shared(self) -> bool:
        """Whether the root uses what lies above it: neither git nor the config there leaves it out."""
        is_excluded = self._file and self._own_config.file is None
        return bool(self.above and not is_excluded and self._repository_of(self.root))


def _folders_that_read(real: Path) -> list[Path]:
    """The folders above a root in its repository, nearest first, from which a run would find the root's skills."""
    return [folder for folder in folders_above(real) if SKIPPED_FOLDERS.isdisjoint(real.relative_to(folder).parts)]


def _holds_home(folder: Path) -> bool:
    """Whether it is a repository of dotfiles, which holds all of a user's folders and is no library."""
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder)  # noqa: PTH111 - never raises


def _existing(roots: Sequence[Path]) -> tuple[Path, ...]:
    distinct: dict[str, Path] = {}
    for root in (root.expanduser() for root in roots or [Path()]):
        if not os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises on an overlong name
            raise BadInput(f"{root} is not a folder" if os.path.lexists(root) else f"there is no folder {root}")
        distinct.setdefault(os.path.realpath(root), root)
    return tuple(distinct.values())
