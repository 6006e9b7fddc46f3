"""The paths that a body names and the disk lacks."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from ..files import valid_unicode
from ..folders import ListingCache
from ..model import Guess, Skill, UnresolvedReference
from ..paths import lineage
from .body import CachedBody
from .mentions import has_extension, link_ending, link_path
from .model import Candidate, Context

_FILE_PATH = re.compile(r"(?:\.\.?/)*+[\w.-]++(?:/[\w.-]++)*+(?<=\w)")


class MissingFiles:
    def __init__(self, skill: Skill, body: CachedBody, folders: ListingCache) -> None:
        self._skill, self._body, self._folders = skill, body, folders
        self._folder = folders.real_path(skill.root, skill.path)

    def of_link(self, reference: Candidate) -> UnresolvedReference | None:
        path = link_path(reference.written)
        if self._folders.has(self._folder, path):
            return None
        return self._unresolved(reference.written, path, "link", self._body.context(reference), set())

    def of_text(self, reference: Candidate, neighbours: Iterable[Skill]) -> UnresolvedReference | None:
        """The missing file that prose names, if any. It may belong to `neighbours`, the skills in the same passage."""
        path = reference.written
        if not has_extension(path) or not _FILE_PATH.fullmatch(path):
            return None
        if "/" not in path:
            # A bare name is most often one of the user's files, so only another letter case tells.
            if not path.lower().endswith(".md") or self._folders.spelling(self._folder, path) in (None, path):
                return None
        elif self._folders.has(self._folder, path):
            return None
        cues = {"elsewhere"} if self._is_elsewhere(path, neighbours) else set()
        return self._unresolved(path, path, "text", self._body.context(reference), cues)

    def in_commands(self) -> Iterator[UnresolvedReference]:
        for path, form, is_own, context in self._body.commands:
            if not self._folders.has(self._folder, path):
                cues = {"own_folder"} if is_own else {"elsewhere"} if self._is_elsewhere(path, ()) else set()
                yield self._unresolved(path, path, form, context, cues)

    def _is_elsewhere(self, path: str, neighbours: Iterable[Skill]) -> bool:
        above = [] if path.startswith("../") else [(self._skill.root, each) for each in lineage(self._skill.path)][1:]
        others = [*((each.root, each.path) for each in neighbours), *above]
        return any(self._folders.has(self._folders.real_path(*folder), path) for folder in others)

    def _unresolved(self, written: str, path: str, form: str, context: Context, cues: set[str]) -> UnresolvedReference:
        line, column, found = context
        first, slash, _ = path.removeprefix("./").partition("/")
        if slash and first != ".." and self._folders.spelling(self._folder, first):
            cues.add("folder_exists")
        guess = self._guess(path)
        if guess and written.startswith(path):
            guess = guess._replace(name=valid_unicode(guess.name) + written.removeprefix(path))
        elif guess:  # the link has escapes such as %20
            guess = guess._replace(name=quote(guess.name, errors="surrogateescape") + link_ending(written))
        return UnresolvedReference(written, form, self._skill.body_line + line, column, found | cues, guess)

    def _guess(self, path: str) -> Guess | None:
        if spelling := self._folders.spelling(self._folder, path):
            return Guess(spelling, "case")
        if "\\" in path and (spelling := self._folders.spelling(self._folder, path.replace("\\", "/"))):
            return Guess(spelling, "backslash")
        if path.startswith("../"):
            depths = [f"../{path}", path.removeprefix("../")]
            found = [each for each in depths if self._folders.has(self._folder, each) and self._stays_in_root(each)]
            return Guess(found[0], "depth") if len(found) == 1 and found[0].strip("./") else None
        if posixpath.basename(path).lower() in ("skill.md", "readme.md"):
            return None
        found = self._folders.namesakes(self._folder, path)
        if len(found) != 1:
            return None
        is_plural = found[0].replace("s/", "/") == path.removeprefix("./").replace("s/", "/")
        return Guess(found[0], "plural" if is_plural else "moved")

    def _stays_in_root(self, path: str) -> bool:
        return posixpath.normpath(posixpath.join(self._skill.path, path)).partition("/")[0] != ".."
