"""Decides which symbolic links a walk may follow, so that a library cannot expose the user's other files."""

# pathlib would cost several times as much as the walk itself.
# ruff: noqa: PTH111, PTH118, PTH119, PTH120

import os
from collections.abc import Iterable, Iterator

from .paths import real_path


class LinkPolicy:
    """Knows the folders that count as the library's. All paths are on disk."""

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
