"""What was most likely meant by a path that leads nowhere."""

import posixpath
import re
from collections.abc import Container
from functools import cache
from itertools import islice
from urllib.parse import quote

from ..repository.files import valid_unicode
from ..repository.paths import below, join, lineage
from ..repository.tree import FileTree
from .guesses import Guess, is_typo
from .resolver import link_ending

_CLIMB = re.compile(r"^(?:\.\./)++")
_MAX_NAMESAKES = 2000


class PathGuesser:
    """Guesses within one tree. `copies` are the paths that are never what was meant."""

    def __init__(self, tree: FileTree, copies: Container[str]) -> None:
        self._tree, self._copies = tree, copies
        self._misspelt = cache(self._misspelt_name)  # a text names one file again and again
        self._by_ending: dict[str, dict[str, list[str]]] = {}

    def spelling(self, folder: str, path: str) -> str | None:
        return self._tree.folders.spelling(self._tree.on_disk(folder), path)

    def guess(self, folder: str, home: str, path: str, written: str, *, is_link: bool, now: str | None) -> Guess | None:
        """What to write in the place of `written`, which holds the path. `now` is where git says its file went."""
        guess = self._respelt(folder, path)
        if now and not guess:
            slash = "/" if path.endswith("/") else ""
            guess = Guess(_relative(now, folder) + slash, "renamed")
        guess = (
            guess
            or (self._from_above(folder, path) if is_link else None)
            or self._namesake(folder, home, path, is_link)
        )
        if guess and guess.typo_kind in ("renamed", "moved", "relocated") and is_link:
            guess = guess._replace(move=_move(join(folder, path), join(folder, guess.name)))
        if guess and path in written:
            return guess._replace(name=written.replace(path, valid_unicode(guess.name), 1))
        # A link may have escapes such as %20.
        return guess and guess._replace(name=quote(guess.name, errors="surrogateescape") + link_ending(written))

    def _namesake(self, folder: str, home: str, path: str, is_link: bool) -> Guess | None:
        own, other = self._in_home(folder, home, path), self._relocated(folder, path, is_link=is_link)
        # Many skills have a `references/errors.md`, so another's is no guess for a link to one's own.
        if other and is_link and path.count("/") == 1 and path[0] != "." and not below(join(folder, other.name), home):
            other = None
        # Three steps that agree say more than one name does.
        return (other or own if path.count("/") > 1 else own or other) or self._misspelt(folder, path)

    def _respelt(self, folder: str, path: str) -> Guess | None:
        if spelling := self.spelling(folder, path):
            return Guess(spelling, "case")
        if "\\" in path and (spelling := self.spelling(folder, path.replace("\\", "/"))):
            return Guess(spelling, "backslash")
        if path.startswith("../") and (rest := _CLIMB.sub("", path)):
            depths = ["../" * count + rest for count in range(folder.count("/") + 2)]
            found = [e for e in depths if self._tree.has(folder, e) and below(join(folder, e), "..") is None]
            return Guess(found[0], "depth") if len(found) == 1 and found[0].strip("./") else None
        return None

    def _from_above(self, folder: str, path: str) -> Guess | None:
        """The way to a file that a link would reach from one folder above its own."""
        starts = (each for each in lineage(folder) if self._tree.has(each, path))
        found = [] if path.startswith("../") else [join(each, path) for each in starts]
        return Guess(_relative(found[0], folder), "start") if len(found) == 1 else None

    def _misspelt_name(self, folder: str, path: str) -> Guess | None:
        """The one file in the path's folder whose name is a typo away."""
        inner, slash, name = path.rpartition("/")
        stem, extension = posixpath.splitext(name)
        if not extension or not self._tree.has(folder, inner or ".") or below(join(folder, inner), "..") is not None:
            return None
        names = islice(self._tree.folders.names_in(self._tree.on_disk(join(folder, inner))), _MAX_NAMESAKES)
        found = [each for each in names if each.endswith(extension) and is_typo(stem, each.removesuffix(extension))]
        return Guess(inner + slash + found[0], "spelling") if len(found) == 1 else None

    def _in_home(self, folder: str, home: str, path: str) -> Guess | None:
        if posixpath.basename(path).lower() in ("skill.md", "readme.md") or path.startswith("../"):
            return None
        namesakes = self._tree.named(posixpath.basename(path))[:_MAX_NAMESAKES]
        found = [each for each in namesakes if below(each, home)]
        if len(found) != 1:
            return None
        meant = _relative(found[0], folder)
        is_plural = meant.replace("s/", "/") == path.removeprefix("./").replace("s/", "/")
        return Guess(meant, "plural" if is_plural else "moved")

    def _relocated(self, folder: str, path: str, *, is_link: bool) -> Guess | None:
        """The one file whose path has all the same steps, and others between or before them."""
        steps = [step for step in path.split("/") if step not in ("", ".", "..")]
        found = [each for each in self._in_like_folder(path) if each not in self._copies and _holds(each, steps)]
        if len(found) != 1:
            return None
        if is_link or path.startswith("../"):
            return Guess(_relative(found[0], folder), "relocated")
        # Text keeps the folder that it starts from, where that can be told.
        start = next((each for each in lineage(folder) if below(found[0], join(each, steps[0])) is not None), None)
        if start and len(steps) > 2:
            return Guess(below(found[0], start) or "", "relocated")
        return Guess(_relative(found[0], folder), "other_folder")

    def _in_like_folder(self, path: str) -> list[str]:
        """The files with the path's name, in a folder with the name of the path's."""
        folder, _, name = path.rpartition("/")
        if name not in self._by_ending:
            index: dict[str, list[str]] = {}
            for each in self._tree.named(name):
                index.setdefault(posixpath.basename(posixpath.dirname(each)), []).append(each)
            self._by_ending[name] = index
        return self._by_ending[name].get(posixpath.basename(folder), [])[:_MAX_NAMESAKES] if folder else []


def _move(sought: str, found: str) -> tuple[str, str]:
    """Two paths, less the steps that they end in together."""
    old, new = sought.split("/"), found.split("/")
    shared = len(posixpath.commonprefix([old[::-1], new[::-1]]))
    return "/".join(old[: len(old) - shared]) or ".", "/".join(new[: len(new) - shared]) or "."


def _holds(path: str, steps: list[str]) -> bool:
    rest = iter(path.split("/"))
    return all(step in rest for step in steps)


def _relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")
