"""What a repository's .gitignore files leave out. That is only a cue, since people also ignore skills that they use."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .model import Skill
from .paths import lineage

_INSTALLED = re.compile(r"(?:(.*?)/)?\.[^/]++/skills/")


class IgnoreRules:
    """The .gitignore files of one tree, as their bytes by their folders."""

    def __init__(self, files: Mapping[str, bytes | OSError]) -> None:
        self._files = {folder: data for folder, data in files.items() if isinstance(data, bytes)}
        self._patterns, self.ignored_folder = cache(self._compile), cache(self._ignored_folder)

    def ignores(self, path: str) -> bool:
        return bool(self.ignored_folder(posixpath.dirname(path) or ".")) or self._matches(path, "")

    def _ignored_folder(self, folder: str) -> str | None:
        """The highest ignored folder at or above this one."""
        if folder == "." or not self._files:
            return None
        return self.ignored_folder(posixpath.dirname(folder) or ".") or (folder if self._matches(folder, "/") else None)

    def _matches(self, path: str, ending: str) -> bool:
        for folder in lineage(posixpath.dirname(path)):
            if folder in self._files:
                inner = path if folder == "." else path[len(folder) + 1 :]
                if (verdict := self._patterns(folder).check_file(inner + ending).include) is not None:
                    return bool(verdict)
        return False

    def _compile(self, folder: str) -> Any:
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec(list(compile_patterns(self._files[folder])))


def compile_patterns(content: bytes) -> Iterator[Any]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    for line in content.decode("utf-8-sig", "surrogateescape").splitlines():
        with suppress(ValueError, re.error):  # git passes over a pattern that it cannot read
            yield GitIgnoreSpecPattern(line)


def ignored_copies(skills: Sequence[Skill], rules: Mapping[Path, IgnoreRules]) -> set[tuple[Path, str]]:
    """The folders of worktrees and build copies: ignored, in no client's folder, and repeating other skills."""
    namesakes: dict[tuple[Path, str], list[Skill]] = defaultdict(list)
    for skill in skills:
        if skill.root in rules:
            namesakes[skill.root, skill.name].append(skill)
    if all(len(each) == 1 for each in namesakes.values()):
        return set()
    copies, groups = set(), defaultdict(list)
    for twins in namesakes.values():
        homes = [_ignored_home(skill.path, rules[skill.root]) for skill in twins]
        for skill, home in zip(twins, homes, strict=True):
            if home:
                groups[skill.root, home].append((skill.root, skill.path))
                if not all(homes):
                    copies.add((skill.root, skill.path))
    # Where most skills of an ignored folder are copies, so is the folder, with whatever is new in it.
    return copies | {home for home, group in groups.items() if 2 * len(copies.intersection(group)) >= len(group)}


def _ignored_home(path: str, rules: IgnoreRules) -> str | None:
    """The ignored folder that holds a skill, unless the skill is installed there for a client."""
    if (installed := _INSTALLED.match(path)) and not rules.ignored_folder(installed[1] or "."):
        return None
    if not (home := rules.ignored_folder(path)):
        return None
    # A client's own folder holds more than copies, so only the folder inside it counts.
    is_client = posixpath.basename(home).startswith(".") and home != path
    return f"{home}/{path[len(home) + 1 :].partition('/')[0]}" if is_client else home
