"""The paths that a body names and the disk lacks."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from ..files import valid_unicode
from ..folders import Folders
from ..markdown.prose import Passage, Position, Prose
from ..model import Guess, Skill, UnresolvedReference
from ..paths import lineage
from .cues import Cues, is_placeholder
from .extraction import Reference
from .mentions import link_ending, link_path

_PATH = r"(?:\./)?\w[\w.-]*+(?:/[\w.-]++)*+\.?/?"
_OWN_FOLDER = r"(?:\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)\}?)/"
# A file that a command runs, or one below a variable that stands for the skill's folder.
_RUN = re.compile(
    rf"(?:(?P<own>{_OWN_FOLDER})|(?:^|(?<=[\s;&|(]))(?:python3?|bash|sh|node|Rscript|ruby|pwsh|uv run) ++)"
    rf"(?P<path>{_PATH})(?![^\s\"'`;)])"
)
_SHELLS = frozenset({"bash", "sh", "shell", "console", "zsh", "powershell"})
_FILE_PATH = re.compile(r"(?:\.\.?/)*+[\w.-]++(?:/[\w.-]++)*+(?<=\w)")
_EXTENSION = re.compile(r"\w\.[A-Za-z]\w{0,9}$")


class MissingFiles:
    def __init__(self, skill: Skill, prose: Prose, cues: Cues, folders: Folders) -> None:
        self._skill, self._prose, self._cues, self._folders = skill, prose, cues, folders
        self._folder = folder_of(skill)

    def of_link(self, reference: Reference) -> UnresolvedReference | None:
        path = link_path(reference.written)
        if self._folders.has(self._folder, path):
            return None
        return self._unresolved(reference, path, "link", set())

    def of_text(self, reference: Reference, neighbours: Iterable[Skill]) -> UnresolvedReference | None:
        """`neighbours` are the skills named in the same passage, whose file this may be."""
        path = reference.written
        if not _EXTENSION.search(path) or not _FILE_PATH.fullmatch(path):
            return None
        if "/" not in path:
            # A bare name is most often one of the user's files, so only another letter case tells.
            if not path.lower().endswith(".md") or self._folders.spelling(self._folder, path) in (None, path):
                return None
        elif self._folders.has(self._folder, path):
            return None
        cues = {"elsewhere"} if self._is_elsewhere(path, neighbours) else set()
        return self._unresolved(reference, path, "text", cues)

    def in_commands(self) -> Iterator[UnresolvedReference]:
        if not _runs_something(self._skill.body):
            return
        for passage in self._prose.passages:
            for code in passage.codes:
                for match in _RUN.finditer(code.content) if "/" in code.content else ():
                    if self._lacks(match):
                        yield self._inline_command(match, passage, passage.start_of(code.piece) + 1)
        for language, text, offset in self._prose.scripts:
            for match in _RUN.finditer(text) if language in _SHELLS and _runs_something(text) else ():
                if self._lacks(match):
                    line = self._prose.line_at(offset) + text.count("\n", 0, match.start())
                    cues = self._command_cues(match) | ({"placeholder"} if is_placeholder(match["path"]) else set())
                    yield self._placed(match["path"], match["path"], "block", Position(line, None), cues)

    def _lacks(self, command: re.Match[str]) -> bool:
        path = command["path"]
        is_file = bool(_EXTENSION.search(path)) and ("/" in path or bool(command["own"]))
        return is_file and not self._folders.has(self._folder, path)

    def _command_cues(self, command: re.Match[str]) -> set[str]:
        if command["own"]:
            return {"own_folder"}
        return {"elsewhere"} if self._is_elsewhere(command["path"], ()) else set()

    def _inline_command(self, command: re.Match[str], passage: Passage, code_start: int) -> UnresolvedReference:
        reference = Reference(command["path"], "path", passage, code_start + command.start("path"))
        return self._unresolved(reference, command["path"], "command", self._command_cues(command))

    def _is_elsewhere(self, path: str, neighbours: Iterable[Skill]) -> bool:
        root = self._skill.root.as_posix()
        above = [root if each == "." else f"{root}/{each}" for each in lineage(self._skill.path)][1:]
        others = [*map(folder_of, neighbours), *([] if path.startswith("../") else above)]
        return any(self._folders.has(folder, path) for folder in others)

    def _unresolved(self, reference: Reference, path: str, form: str, cues: set[str]) -> UnresolvedReference:
        position = reference.position(self._prose)
        return self._placed(reference.written, path, form, position, cues | self._cues.of(reference))

    def _placed(self, written: str, path: str, form: str, position: Position, cues: set[str]) -> UnresolvedReference:
        first, slash, _ = path.removeprefix("./").partition("/")
        if slash and first != ".." and self._folders.spelling(self._folder, first):
            cues.add("folder_exists")
        guess = self._guess(path)
        if guess and written.startswith(path):
            guess = guess._replace(name=valid_unicode(guess.name) + written.removeprefix(path))
        elif guess:  # the link has escapes such as %20
            guess = guess._replace(name=quote(guess.name, errors="surrogateescape") + link_ending(written))
        return UnresolvedReference(written, form, *position, frozenset(cues), guess)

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


def _runs_something(text: str) -> bool:
    return "scripts/" in text or "SKILL_" in text or "baseDir" in text


def folder_of(skill: Skill) -> str:
    return (skill.root / skill.path).as_posix()
