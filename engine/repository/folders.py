"""Which files are on disk, by their exact names, in any letter case, and which links to follow."""

# pathlib would cost several times as much as the walk itself.
# ruff: noqa: PTH111, PTH118, PTH119, PTH120

import os
from collections.abc import Iterable, Iterator, Mapping

from .paths import real_path

# By each folder's path: its names, and whether each is a folder and no link.
Listings = Mapping[str, Mapping[str, bool]]

_MAX_STEPS = 64


def list_folder(folder: str) -> dict[str, bool]:
    """Each name, and whether it is a folder and no link. What cannot be listed is empty."""
    try:
        with os.scandir(folder) as entries:
            return dict(sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries))
    except (OSError, ValueError):
        return {}


class ListingCache:
    """Looks up paths, listing only the folders that the walk did not. `listed` is all that its answers depended on."""

    def __init__(self, walked: Listings) -> None:
        self._walked = walked
        self.listed: dict[str, Mapping[str, bool]] = {}
        self._by_folded: dict[str, dict[str, list[str]]] = {}

    def names_in(self, folder: str) -> Mapping[str, bool]:
        if folder not in self.listed:
            self.listed[folder] = self._walked[folder] if folder in self._walked else list_folder(folder)
        return self.listed[folder]

    def take(self, listed: Listings) -> None:
        """Adds what another process has listed."""
        for folder, names in listed.items():
            if (own := self.listed.setdefault(folder, names)) != names:
                # It changed in between. No folder holds an empty name, so nothing cached from this run is used.
                self.listed[folder] = {**own, "": False}

    def has(self, folder: str, path: str) -> bool:
        first = path.partition("/")[0]
        # Most paths that are asked about fail at their first step.
        return (first in ("", ".", "..") or first in self.names_in(folder)) and self.spelling(folder, path) == path

    def spelling(self, folder: str, path: str) -> str | None:
        """The path in the letter case that it has on disk, if it is there in any."""
        steps = path.split("/")
        if len(steps) > _MAX_STEPS:
            return None
        for number, step in enumerate(steps):
            if step not in ("", ".", "..") and step not in self.names_in(folder):
                fitting = self._folded(folder).get(step.casefold(), [])
                if len(fitting) != 1:
                    return None
                steps[number] = fitting[0]
            if step not in ("", "."):
                folder = self._parent(folder) if step == ".." else f"{folder}/{steps[number]}"
        return "/".join(steps)

    def _parent(self, folder: str) -> str:
        """The folder above, under one name: every skill's `..` is one folder, which must not be listed for each."""
        return os.path.dirname(folder) if folder in self._walked else real_path(f"{folder}/..")

    def _folded(self, folder: str) -> Mapping[str, list[str]]:
        if folder not in self._by_folded:
            names = self._by_folded[folder] = {}
            for name in self.names_in(folder):
                names.setdefault(name.casefold(), []).append(name)
        return self._by_folded[folder]


class LinkPolicy:
    """Decides which links a walk may follow, so that a library cannot expose the user's other files."""

    def __init__(self, real_roots: Iterable[str]) -> None:
        self._real_roots = set(real_roots)
        self._followed: set[str] = set()
        home = real_path(os.path.expanduser("~"))
        self._too_wide = {home, *(parent for path in (home, *self._real_roots) for parent in _parents(path))}

    def admit(self, folder: str) -> None:
        """Notes a linked folder outside the roots, within which links may be followed too."""
        self._followed.add(folder)

    def is_too_wide(self, folder: str) -> bool:
        """Whether it is the home folder, or lies above that or a root."""
        return folder in self._too_wide

    def stays_inside(self, link: str, target: str) -> bool:
        """Whether the link leads into a root, or stays within the linked folder that it lies in."""
        for folder in (target, *_parents(target)):
            if folder in self._real_roots or (folder in self._followed and link.startswith(f"{folder}/")):
                return True
            # A checkout's own settings, which can hold a token, are the user's and not the library's.
            if os.path.basename(folder) == ".git":
                break
        return False


def holds_skill_file(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in ("SKILL.md", "skill.md", "Skill.md", "SKILL.MD"))


def is_made_of_skills(folder: str) -> bool:
    return os.path.basename(folder) == "skills" or holds_skill_file(folder)


def _parents(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)
