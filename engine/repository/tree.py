"""Every file that a root's references can lead to: its own, and what the git repository above it tracks."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from .contents import Contents
from .discovery import SKIPPED_FOLDERS
from .files import File, decode, valid_unicode
from .folders import ListingCache
from .ignoring import IgnoreRules
from .kinds import manifest_of, prompt_of
from .model import ParsedLibrary
from .paths import folder_of, join, lineage, nearest, real_path
from .secrecy import SECRET, Secrecy

NO_SUCH_FILE = "there is no such file"


class FileTree:
    """A root's files. Its paths start at `top`: the repository's top level, or the root where there is none."""

    def __init__(self, root: Path, reading: ParsedLibrary, folders: ListingCache, contents: Contents) -> None:
        self.root, self.folders, self.contents = root, folders, contents
        self._reading, self._real_root = reading, real_path(root)
        self.top = contents.top_level(self._real_root) or self._real_root
        self._prefix = Path(self._real_root).relative_to(self.top).as_posix()
        self._links = set(reading.links)
        self._names_in = cache(lambda folder: folders.names_in(self.on_disk(folder)))
        self.secrecy = Secrecy(self._real_root, reading.listings, contents)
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
        if path.startswith("../"):
            return join(self.top, path)
        return self.top if path == "." else f"{self.top.rstrip('/')}/{path}"

    def has(self, folder: str, path: str) -> bool:
        return self.folders.has(self.on_disk(folder), path)

    def holder(self, folders: Iterable[str], path: str) -> str | None:
        """The first of these folders that has a path. Most lack even its first step, which is quick to tell."""
        first = path.partition("/")[0]
        for folder in folders:
            if (first in self._names_in(folder) or first in ("", ".", "..")) and self.has(folder, path):
                return folder
        return None

    def file(self, path: str) -> File | None:
        """The file to read for a path. None if it is withheld, or a link that leads nowhere or out of the library."""
        real = self.on_disk(path)
        if self._may_be_linked(real):
            real = self.contents.real_path(real)
            homes = [self.top, *(self.contents.real_path(self.on_disk(e)) for e in self._outer_skills if e in path)]
            inner = next((real[len(home) :] for home in homes if real.startswith(f"{home}/")), None)
            if inner is None or not self.folders.has(*os.path.split(real)):
                return None
        return None if self._reason(path, real) else File(self.root, self.from_root(path), real)

    def withheld(self, path: str, *, is_folder: bool = False) -> str | None:
        """Why a file or folder may not be read out, or None where it may."""
        try:
            return self._withheld(path, is_folder=is_folder)
        finally:
            self.contents.release()

    def _withheld(self, path: str, *, is_folder: bool = False) -> str | None:
        real = self.on_disk(path)
        if self._may_be_linked(real):
            real = self.contents.real_path(real)
        if reason := self._reason(path, real, is_folder=is_folder):
            return reason
        # Such a config is still checked, since no finding quotes its keys.
        return SECRET if not is_folder and self.secrecy.holds_key(real) else None

    def text(self, path: str) -> str:
        """A file's text, with `\\n` for every line ending. Raises OSError with the reason why there is none."""
        if path not in self.paths:
            raise OSError(NO_SUCH_FILE)
        try:
            if (reason := self._withheld(path)) or not (file := self.file(path)):
                raise OSError(reason or "it is a link that leads nowhere, or out of the library")
            return decode(self.contents.read(file))
        finally:
            self.contents.release()

    def size(self, path: str) -> int | None:
        size = self.contents.probe("size", self.on_disk(path)) if path in self.paths else ""
        return int(size) if size else None

    def is_executable(self, path: str) -> bool:
        """Whether a file has the run bit. Windows has none, so there git's counts, and an untracked file has it."""
        if os.name == "nt":
            return self.contents.tracked_files(self.top).get(path, True)
        return self.contents.is_executable(self.on_disk(path))

    def _may_be_linked(self, on_disk: str) -> bool:
        return on_disk in self._links or posixpath.dirname(on_disk) not in self._reading.listings

    def _reason(self, path: str, real: str, *, is_folder: bool = False) -> str | None:
        """A link is withheld where either it or its target is."""
        folder = nearest(path, self._skill_files)
        main = path if _is_installed_alone(path) and folder in (None, ".") else folder and self._skill_files[folder]
        installed = main and self.on_disk(main)
        reason = self.secrecy.reason(self.on_disk(path), installed, is_folder=is_folder)
        if reason or real == self.on_disk(path):
            return reason
        # A link in the place of an agent must not make the file behind it count as one.
        is_alike = main != path or posixpath.splitext(real)[1] == posixpath.splitext(path)[1]
        installed = self.contents.real_path(installed) if installed and is_alike else None
        return self.secrecy.reason(real, installed, is_folder=is_folder)

    @cached_property
    def _skill_files(self) -> dict[str, str]:
        files = (self.from_top(skill.file) for skill in self._reading.skills if skill.root == self.root)
        return {folder_of(file): file for file in files}

    def link_target(self, path: str) -> str | None:
        """Where in the tree a linked file really lies."""
        link = self.on_disk(path)
        if link not in self._links or (real := self.contents.real_path(link)) == link:
            return None
        return Path(real).relative_to(self.top).as_posix() if real.startswith(f"{self.top}/") else None

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    @cached_property
    def paths(self) -> set[str]:
        return set(self.files)

    @cached_property
    def ignore_rules(self) -> IgnoreRules:
        files = {folder_of(path): self.on_disk(path) for path in self.named(".gitignore")}
        for file in files.values():
            self.contents.hash_of(file)
        return IgnoreRules.of({folder: self.contents.held(file) for folder, file in files.items()})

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

    def is_excluded(self, path: str) -> bool:
        """Whether the config leaves out a path from the root, or a folder above it."""
        return any(self._is_excluded(each) for each in lineage(path) if each != ".")

    def _is_excluded(self, path: str) -> bool:
        return bool(self._reading.excluded and self._reading.excluded(path, self.root))


def _is_installed_alone(path: str) -> bool:
    """Whether it is the main file of an agent, a command, a skill or a plugin."""
    if path.endswith(".json"):
        return bool(manifest_of(path, lambda folder: False))
    return path.endswith("/SKILL.md") or (path.endswith((".md", ".toml")) and bool(prompt_of(path)))
