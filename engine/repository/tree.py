"""Every file that a root's references can lead to: its own, and what the git repository above it tracks."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from .contents import Contents
from .discovery import SKIPPED_FOLDERS
from .files import File, valid_unicode
from .folders import ListingCache
from .ignoring import IgnoreRules
from .model import Reading
from .paths import join, lineage


class FileTree:
    """A root's files. Its paths start at `top`: the repository's top level, or the root where there is none."""

    def __init__(self, root: Path, reading: Reading, folders: ListingCache, contents: Contents) -> None:
        self.root, self.folders, self.contents = root, folders, contents
        self._reading, self._real_root = reading, os.path.realpath(root)
        self.top = contents.top_level(self._real_root) or self._real_root
        self._prefix = Path(self._real_root).relative_to(self.top).as_posix()
        self._links = set(reading.links)
        self._outer_skills: list[str] = []
        self.files = list(self._own_files())
        if self._prefix != ".":
            tracked = (each for each in contents.tracked_files(self.top) if not self.is_in_root(each))
            self.files += [each for each in tracked if SKIPPED_FOLDERS.isdisjoint(each.split("/"))]

    def from_top(self, path: str) -> str:
        return path if self._prefix == "." else join(self._prefix, path)

    def from_root(self, path: str) -> str:
        """A path as output shows it. One outside the root starts with `../`."""
        return valid_unicode(path if self._prefix == "." else posixpath.relpath(f"/{path}", f"/{self._prefix}"))

    def is_in_root(self, path: str) -> bool:
        return self._prefix == "." or f"{path}/".startswith(f"{self._prefix}/")

    def on_disk(self, path: str) -> str:
        return self.top if path == "." else f"{self.top.rstrip('/')}/{path}"

    def has(self, folder: str, path: str) -> bool:
        return self.folders.has(self.on_disk(folder), path)

    def file(self, path: str) -> File | None:
        """The file to read for a path. None for a link that leads nowhere, out of the library or into `.git`."""
        real = self.on_disk(path)
        if real in self._links or posixpath.dirname(real) not in self._reading.listings:
            real = self.contents.real_path(real)
            homes = [self.top, *(self.contents.real_path(self.on_disk(e)) for e in self._outer_skills if e in path)]
            inner = next((real[len(home) :] for home in homes if real.startswith(home + os.sep)), None)
            if inner is None or ".git" in Path(inner).parts or not self.folders.has(*os.path.split(real)):
                return None
        return File(self.root, self.from_root(path), real)

    def link_target(self, path: str) -> str | None:
        """Where in the tree a linked file really lies."""
        link = self.on_disk(path)
        if link not in self._links or (real := self.contents.real_path(link)) == link:
            return None
        return Path(real).relative_to(self.top).as_posix() if real.startswith(self.top + os.sep) else None

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    @cached_property
    def paths(self) -> set[str]:
        return set(self.files)

    @cached_property
    def ignore_rules(self) -> IgnoreRules:
        files = {posixpath.dirname(path) or ".": self.file(path) for path in self.named(".gitignore")}
        for file in filter(None, files.values()):
            self.contents.hash_of(file.real_path)
        return IgnoreRules({folder: self.contents.held(file.real_path) for folder, file in files.items() if file})

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            found[path.rpartition("/")[2]].append(path)
        return found

    def _own_files(self) -> Iterator[str]:
        walked, left_out = self._reading.listings, self._reading.left_out
        # The walk knows a linked skill by where it really lies, and its files belong under the link.
        paths = (each.path for each in self._reading.skills if each.root == self.root)
        linked = {path for path in paths if self.on_disk(self.from_top(path)) not in walked}
        tops = [path for path in sorted(linked) if linked.isdisjoint(list(lineage(path))[1:])]
        self._outer_skills = list(map(self.from_top, tops))
        for top in (".", *tops):
            waiting = [top]
            for folder in waiting:
                real = self.on_disk(self.from_top(folder))
                for name, is_folder in (walked[real] if real in walked else self.folders.names_in(real)).items():
                    path = name if folder == "." else f"{folder}/{name}"
                    if name in SKIPPED_FOLDERS or (self.root, path) in left_out or self._is_excluded(path):
                        continue
                    if not is_folder:
                        yield self.from_top(path)
                    elif self._was_walked(f"{real}/{name}", is_linked=top != "."):
                        waiting.append(path)

    def _was_walked(self, folder: str, *, is_linked: bool) -> bool:
        return (self.contents.real_path(folder) if is_linked else folder) in self._reading.listings

    def _is_excluded(self, path: str) -> bool:
        return bool(self._reading.excluded and self._reading.excluded(path, self.root))
