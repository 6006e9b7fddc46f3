"""Follows the links and paths that one document names, to a file or to nothing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from ..repository import roles
from ..repository.components import Components
from ..repository.model import Document, Entry
from ..repository.paths import join, lineage
from ..repository.readers.hooks import Script, scripts_of
from .resolver import link_path, split_anchor
from .scanning import Mention

_FILE_PATH = re.compile(r"@?(?:\.\.?/)*+[\w.-]++(?:/[\w.-]++)*+(?<=\w)")
_EXTENSION = re.compile(r"\.(?<=\w\.)[A-Za-z]\w{0,9}$")
_PARTS_FOLDER = re.compile(r"(?:(.*)/)?(?:skills|agents|commands|hooks)/")
_HOOK_COMMAND = re.compile(r"hooks\..*\bcommand")
_SCRIPT = re.compile(r"(?:\./)?scripts/\w[\w-]*+")
# A path may be a file of a skill that is named this many lines above it, as in the lead-in of a list.
_LINES_ABOVE = 12


@lru_cache(maxsize=2**15)
def is_file_path(written: str) -> bool:
    """Whether a mention names one file, with no placeholder but a client's variable at its start."""
    path = split_anchor(written)[1]
    return bool(_EXTENSION.search(path) and _FILE_PATH.fullmatch(path))


def is_script(mention: Mention) -> bool:
    """Whether a mention is of a bundled script, which need have no extension."""
    return mention.markup == "code" and bool(_SCRIPT.fullmatch(mention.written))


class PathResolver:
    """Collects a document's paths in `found` and `missing`. Its own paths start at the top of the tree.

    The `target` of a missing one is where it should have been. `neighbours` are, by line, the folders of the
    skills that are named there.
    """

    def __init__(self, document: Document, components: Components, neighbours: Mapping[int, Sequence[str]]) -> None:
        self.found: list[Mention] = []
        self.missing: list[Mention] = []
        self._document, self._components, self._neighbours = document, components, neighbours
        self._tree = components.tree
        self._file, self._folder, self._home = map(self._tree.from_top, (document.file, document.path, document.home))
        self._bases = list(dict.fromkeys([self._folder, self._home]))  # from which its own files are named

    def follow(self, mention: Mention) -> None:
        anchor, path = split_anchor(link_path(mention.written) if mention.form == "link" else mention.written)
        if anchor:
            self._settle(mention, self._anchor_folders(anchor), path)
        elif mention.form == "link":
            if not path:
                self.found.append(mention.leading_to(self._file))
            elif path[0] == "/":
                self._settle(mention, ["."], path.lstrip("/"))
            else:
                self._settle(mention, self._bases if self._document.kind == "skill" else [self._folder], path)
        elif path[0] == "@":
            if self._document.kind == "instructions" and not mention.markup and path.endswith(".md"):
                mention.form = "import"
                self._settle(mention, [self._folder], path[1:])
            elif folder := self._holder(self._above, path[1:]):
                self.found.append(mention.leading_to(join(folder, path[1:])))
        elif "/" not in path:
            self._settle(mention, self._bases, path)
        else:
            lines = range(mention.line, mention.line - _LINES_ABOVE, -1) if self._neighbours and path[0] != "." else ()
            named = [folder for line in lines if line in self._neighbours for folder in self._neighbours[line]]
            self._settle(mention, [*self._bases, *named, *self._above], path)

    def is_folder(self, mention: Mention) -> bool:
        """Whether what has the shape of `category/skill` is a folder or a file that is there."""
        return mention.form == "path" and bool(self._holder(self._above, mention.written))

    def follow_configuration(self) -> None:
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
        return "*" in path or "://" in path or self._settle(Mention.in_field(written, "manifest", line), [folder], path)

    def _script(self, script: Script, form: str, plugin: list[str] | None = None) -> None:
        anchor, path = split_anchor(script.written)
        start = "."
        if not anchor:
            anchor, start = split_anchor(f"{script.folder.replace('${/}', '/')}/")
        if "$" in path + start or start.startswith(("/", "~")):
            return
        # With no variable, a path starts where the client was started, which is known only for a project's own config.
        folders = (anchor == "plugin" and plugin) or self._anchor_folders(anchor or "project")
        folders = [join(each, start) for each in folders]
        if not anchor and self._document.kind == "skill" and self._tree.has(self._home, path):
            folders.append(self._home)
        if self._settle(Mention.in_field(script.written, form, script.line), folders, path) and script.is_direct:
            self.found[-1].form = f"direct {form}"

    def _anchor_folders(self, anchor: str) -> list[str]:
        if anchor == "skill":
            return self._bases[::-1] if self._document.owner in self._components.aliases else []
        if anchor == "project":
            client = roles.client_folder(self._file)
            if client and not client[1].endswith("-plugin"):
                return [client[0]]
            is_own = self._document.kind == "servers" and not self._components.packaging.around(self._file)
            return [self._folder] if is_own else []
        # A manifest is optional, and then the plugin is the folder above those of its parts.
        plugin, parts = self._components.packaging.around(self._file), _PARTS_FOLDER.match(self._file)
        if self._document.kind in ("guide", "instructions") and not plugin:
            return []
        return [*([plugin.folder] if plugin else []), (parts[1] or ".") if parts else self._home]

    @cached_property
    def _above(self) -> list[str]:
        return list(dict.fromkeys([*lineage(self._folder), *lineage(self._home)]))

    def _holder(self, folders: Iterable[str], path: str) -> str | None:
        if depth := path.count("../"):  # from a folder above, that would leave the tree
            folders = [
                each for each in folders if each in self._bases or (each != "." and each.count("/") + 1 >= depth)
            ]
        return self._tree.holder(folders, path)

    def _settle(self, mention: Mention, folders: list[str], path: str) -> bool:
        """Looks for a path from each folder in turn. With no folder to start from, nothing can be said of it."""
        if folder := self._holder(folders, path):
            self.found.append(mention.leading_to(join(folder, path)))
        elif folders:
            self.missing.append(mention.leading_to(join(folders[0], path)))
        return bool(folder)
