"""Follows the paths that one document names, to a file or to the cues that say why there is none."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..repository import roles
from ..repository.components import Components
from ..repository.kinds import INSTRUCTIONS
from ..repository.model import Document, Entry, UnresolvedReference
from ..repository.paths import below, join, lineage
from ..repository.readers.hooks import Script, scripts_of
from .body import CachedBody
from .mentions import has_extension, link_path
from .model import Candidate, Context, FileReference
from .path_guesses import PathGuesser
from .variables import split_anchor

_FILE_PATH = re.compile(r"(?:\.\.?/)*+[\w.-]++(?:/[\w.-]++)*+(?<=\w)")
_PARTS_FOLDER = re.compile(r"(?:(.*)/)?(?:skills|agents|commands|hooks)/")
_HOOK_COMMAND = re.compile(r"hooks\..*\bcommand")
_PROJECT_FILES = ("skill.md", "readme.md", "changelog.md", "contributing.md", "security.md", *INSTRUCTIONS)
_NO_CUES: frozenset[str] = frozenset()


class PathResolver:
    """Collects a document's paths in `found` and `missing`. Its own paths start at the top of the tree."""

    def __init__(self, document: Document, body: CachedBody, components: Components, guesser: PathGuesser) -> None:
        self.found: list[FileReference] = []
        self.missing: list[UnresolvedReference] = []
        self._document, self._body, self._components, self._guesser = document, body, components, guesser
        self._tree = components.tree
        self._file, self._folder, self._home = map(self._tree.from_top, (document.file, document.path, document.home))

    def link(self, reference: Candidate) -> None:
        path = link_path(reference.written)
        if split_anchor(path)[0]:
            line, column, cues = self._body.context(reference)
            self._anchored(path, "link", (line, column, cues - {"placeholder"} if path.count("{") == 1 else cues))
        elif not self._reaches(self._bases[: 2 if self._document.kind == "skill" else 1], path, reference, "link"):
            is_above = self._document.kind != "skill" and self._holder(self._above, path)
            self._miss(
                reference.written, path, "link", self._body.context(reference), {"elsewhere"} if is_above else set()
            )

    def text(self, reference: Candidate, neighbours: Sequence[str]) -> None:
        """A path in prose. It may belong to `neighbours`, the folders of the skills that its passage names."""
        path = reference.written
        if self._document.kind == "instructions" and path[0] == "@":
            self._import(reference)
        if not has_extension(path) or not _FILE_PATH.fullmatch(path):
            return
        if "/" not in path:
            # A bare name is most often one of the user's files, so only another letter case tells.
            spelling = path.lower().endswith(".md") and self._guesser.spelling(self._folder, path)
            if spelling and spelling != path and path.lower() not in _PROJECT_FILES:
                self._miss(path, path, "text", self._body.context(reference), set())
        elif not self._reaches(self._bases, path, reference, "text"):
            if self._reaches([*(() if path[0] == "." else neighbours), *self._above], path, reference, "text"):
                return
            self._miss(path, path, "text", self._body.context(reference), set())

    def command(self, written: str, form: str, context: Context) -> None:
        if split_anchor(written)[0]:
            self._anchored(written, form, context)
        elif folder := self._holder([*self._bases, *self._above], written):
            self._hit(folder, written, written, form, self._document.body_line + context[0])
        else:
            self._miss(written, written, form, context, set())

    def configuration(self) -> None:
        """Follows what a manifest lists, and the scripts of hooks and servers."""
        components, form = self._components, "server" if self._document.kind == "servers" else "hook"
        for script in components.scripts.get(self._file, ()):
            self._script(script, form)
        for _, command, line in (each for each in self._document.fields if _HOOK_COMMAND.fullmatch(each.key)):
            for script in scripts_of(Entry(command, line)):
                self._script(script, "hook")
        for plugin in components.packaging.by_manifest.get(self._file, ()):
            source = plugin.entry.source
            if source and self._listed(plugin.base, *source):
                for _, written, line in plugin.entry.paths:
                    self._listed(plugin.folder, written, line)
                for script in plugin.entry.launches.scripts:
                    self._script(script, "hook", [plugin.folder])
        for written, line in components.packages.get(self._file, ()):
            if written.startswith(("./", "../")):
                self._listed(self._folder, written, line)

    def _listed(self, folder: str, written: str, line: int) -> bool:
        path = split_anchor(written)[1]
        if "*" in path or "://" in path:
            return True
        if is_there := self._tree.has(folder, path):
            self._hit(folder, path, written, "manifest", line)
        else:
            self._miss(written, path, "manifest", (line - 1, None, _NO_CUES), set(), folder)
        return is_there

    def _script(self, script: Script, form: str, plugin: list[str] | None = None) -> None:
        written, line = script.written, script.line
        anchor, path = split_anchor(written)
        start = "."
        if not anchor:
            anchor, start = split_anchor(f"{script.folder.replace('${/}', '/')}/")
        if "$" in path + start or start.startswith(("/", "~")):
            return
        # With no variable, a path starts where the client was started, which is known only for a project's own config.
        folders = (anchor == "plugin" and plugin) or self._anchor_folders(anchor or "project")
        folders = [join(each, start) for each in folders]
        if not anchor and self._document.kind == "skill":
            folders = [*folders, self._home] if self._tree.has(self._home, path) else folders
        if folder := self._holder(folders, path):
            self._hit(folder, path, written, f"direct {form}" if script.is_direct else form, line)
        elif folders:
            self._miss(written, path, form, (line - self._document.body_line, None, _NO_CUES), set(), folders[0])

    def _import(self, reference: Candidate) -> None:
        path = reference.written[1:]
        if path.endswith(".md") and not self._reaches([self._folder], path, reference, "import"):
            self._miss(reference.written, path, "import", self._body.context(reference), set())

    def _anchored(self, written: str, form: str, context: Context) -> None:
        anchor, path = split_anchor(written)
        folders = self._anchor_folders(anchor or "")
        if folder := self._holder(folders, path):
            self._hit(folder, path, written, form, self._document.body_line + context[0])
        elif folders:
            # What follows a skill's own variable is quoted alone, as baselines have it.
            shown, cue = (path, "own_folder") if anchor == "skill" else (written, f"{anchor}_folder")
            self._miss(shown, path, form, context, {cue}, folders[0])

    def _anchor_folders(self, anchor: str) -> list[str]:
        if anchor == "skill":
            return self._bases if self._document.owner in self._components.aliases else []
        if anchor == "project":
            client = roles.client_folder(self._file)
            if client and not client[1].endswith("-plugin"):
                return [client[0]]
            is_own = self._document.kind == "servers" and not self._components.packaging.around(self._file)
            return [self._folder] if is_own else []
        # A manifest is optional, and then the plugin is the folder above those of its parts.
        plugin, parts = self._components.packaging.around(self._file), _PARTS_FOLDER.match(self._file)
        return [*([plugin.folder] if plugin else []), (parts[1] or ".") if parts else self._home]

    @cached_property
    def _bases(self) -> list[str]:
        """The folders from which the document's own files are named."""
        return [self._folder, self._home]

    @cached_property
    def _above(self) -> list[str]:
        return list(dict.fromkeys([*lineage(self._folder), *lineage(self._home)]))

    def _holder(self, folders: Iterable[str], path: str) -> str | None:
        depth = path.count("../")
        # From a folder above, `../` would leave the tree.
        inside = (each for each in folders if each in self._bases or not depth or each.count("/") + 1 > depth)
        return next((folder for folder in inside if self._tree.has(folder, path)), None)

    def _reaches(self, folders: Iterable[str], path: str, reference: Candidate, form: str) -> bool:
        if folder := self._holder(folders, path):
            self._hit(folder, path, reference.written, form, self._document.body_line + self._body.line(reference))
        return bool(folder)

    def _hit(self, folder: str, path: str, written: str, form: str, line: int) -> None:
        self.found.append(FileReference(join(folder, path), written, form, line))

    def _miss(self, written: str, path: str, form: str, context: Context, cues: set[str], folder: str = "") -> None:
        line, column, found = context
        folders = [folder] if folder else self._bases
        cues.update(self._disk_cues(folders, path))
        guess = self._guesser.guess(folders[0], self._home, path, written, is_link=form == "link")
        place = self._document.body_line + line, column
        self.missing.append(UnresolvedReference(written, form, *place, found | cues, guess))

    def _disk_cues(self, folders: list[str], path: str) -> Iterator[str]:
        first, slash, _ = path.removeprefix("./").partition("/")
        if slash and first != ".." and any(self._guesser.spelling(folder, first) for folder in folders):
            yield "folder_exists"
        targets = [join(folder, path) for folder in folders]
        if any(below(each, "..") is None and self._tree.ignore_rules.ignores(each) for each in targets):
            yield "ignored"
        if posixpath.basename(path) == "SKILL.md":
            yield "skill_file"
