"""Git's patterns of files to ignore, applied without git, and the copies of skills that lie in ignored folders."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from .model import Skill
from .paths import lineage

# What a pattern does not match letter for letter.
_SPECIAL = re.compile(r"\[.*|[*?!\\/\s]")
_INSTALLED = re.compile(r"(?:(.*?)/)?\.[^/]++/skills/")


class IgnoreFile:
    """One file of patterns. They are matched against what follows `prefix` in a path, where a folder ends in `/`."""

    def __init__(self, prefix: str, content: bytes, *, ignores_case: bool = False) -> None:
        self._prefix, self._content, self._ignores_case = prefix, content, ignores_case

    def naming(self, path: str) -> Iterator[Any]:
        """The patterns that match the path itself, the last first. pathspec's also match all below a folder."""
        inner = self._inner(path)
        for pattern in [_pattern(line) for text, line in self._lines if text in inner]:
            if pattern is None or not (ends := [match.end() for match in pattern.regex.finditer(inner)]):
                continue
            is_for_contents = pattern.pattern.rstrip().endswith("/**")
            if ends[0] < len(inner) if is_for_contents else len(inner) in ends:
                yield pattern

    def covers(self, pattern: Any, path: str) -> bool:
        return path.startswith(self._prefix) and bool(pattern.regex.search(self._inner(path)))

    def _inner(self, path: str) -> str:
        inner = path[len(self._prefix) :]
        return inner.lower() if self._ignores_case else inner

    @cached_property
    def _lines(self) -> list[tuple[str, str]]:
        """Each line, the last first, with text that all its matches hold. So most are never compiled."""
        text = self._content.decode("utf-8-sig", "surrogateescape")
        lines = reversed((text.lower() if self._ignores_case else text).splitlines())
        return [(max(_SPECIAL.split(line), key=len), line) for line in lines if line.strip() and line[0] != "#"]


@lru_cache(maxsize=4096)
def _pattern(line: str) -> Any:
    """None for a line that git passes over."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    with suppress(ValueError, re.error):
        return pattern if (pattern := GitIgnoreSpecPattern(line)).regex else None
    return None


class IgnoreRules:
    """What is ignored in a tree. `files_for` gives the files of patterns that hold in a folder, the strongest first."""

    def __init__(self, files_for: Callable[[str], Sequence[IgnoreFile]]) -> None:
        self._files_for = cache(files_for)
        self._highest = cache(self._highest_ignored)

    @classmethod
    def of(cls, files: Mapping[str, bytes | OSError]) -> "IgnoreRules":
        """By .gitignore files alone, given by their folders, so that a finding is the same on every machine."""
        read = {
            folder: IgnoreFile("" if folder == "." else f"{folder}/", content)
            for folder, content in files.items()
            if isinstance(content, bytes)
        }
        return cls(lambda folder: [read[each] for each in lineage(folder) if each in read])

    def ignores(self, path: str, spared: str = "") -> bool:
        """Whether a file, or a folder that ends in `/`, is ignored. What ignores `spared` too does not count."""
        return bool(self._highest(path, spared))

    def ignored_folder(self, folder: str) -> str | None:
        """The highest ignored folder at or above this one."""
        return None if folder == "." else self._highest(f"{folder}/", "")

    def _highest_ignored(self, path: str, spared: str) -> str | None:
        folder = path.rstrip("/").rpartition("/")[0]
        if spared.startswith(path) or not (files := self._files_for(folder)):
            return None
        if folder and (above := self._highest(f"{folder}/", spared)):
            return above
        for file in files:
            for pattern in file.naming(path):
                if not pattern.include:
                    return None
                if not (spared and file.covers(pattern, spared)):
                    return path.rstrip("/")
        return None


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
