"""What the user has opened, and where its config, its log and the top of its repository are."""

import copy
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from skilllog.dsl import BadInput, Value

from ..datalog import Limits
from ..files.git import folders_above, top_level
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
        self.options = replace(options, roots=_existing(options.roots))
        self.roots = self.options.roots
        self.root = self.roots[0].resolve()
        self.scope: dict[str, Path] = {}
        self._repository_of = cache(top_level)
        # `above` are the folders that were searched, up to the nearest config, which ends the search for a log too.
        file, self.above = (None, []) if config else self._nearest_config()
        self.config = config or (read_config(file, self.roots) if file else Config())
        shared = [self.root, *self.above]
        if self.above and self.config.excludes(""):
            self.config, shared = Config(), [self.root]
        is_top = file or (os.path.lexists(shared[-1] / ".git") and not _holds_home(shared[-1]))
        # The config's folder or, with no config, the top level. A baseline's paths start there.
        self.config_folder = shared[-1] if is_top else self.root
        # The folder that has the default log, or would get it.
        self.log_folder = next((each for each in shared if os.path.lexists(each / DEFAULT_LOG)), self.config_folder)

    def with_options(self, options: Options) -> "Project":
        """The same places and config, under options that have the same roots."""
        other = copy.copy(self)
        other.options = options
        return other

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

    def _nearest_config(self) -> tuple[Path | None, list[Path]]:
        file, searched = config_file(self.roots[0]), []
        for folder in _folders_that_read(self.root):
            if file or not self._repository_of(self.root):
                break
            searched.append(folder)
            file = config_file(folder) if os.access(folder, os.R_OK) else None
        return file, searched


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
