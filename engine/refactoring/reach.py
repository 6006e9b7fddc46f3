"""The files that a file names, and which files may be copied. Paths here are absolute, and written with `/`."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ..graph import SkillGraph
from ..references import is_markdown
from ..repository import NOT_BUNDLED, FileTree, below, lineage, real_path
from ..repository.paths import nearest
from .written_paths import WrittenPath, implied_endings, written_paths

LEAVES_LIBRARY = "a link that leaves the library"

_LICENCE = re.compile(
    r"(?:(?:un)?licen[cs]es?|copying|copyright|notices?|third[-_]party[-_](?:notices|licen[cs]es))"
    r"(?:[-_.](?!.*\.(?:py|sh|[cm]?[jt]sx?)$).*)?",
    re.IGNORECASE,
)


class Reached(NamedTuple):
    """A file or folder that a text names: the written path and the `ending` that it implies lead there from `base`.

    `is_near` says that the base is the file's own folder or its skill's, and not some folder above.
    """

    target: str
    base: str
    ending: str
    is_near: bool
    written: WrittenPath


class SourceFiles:
    """The files of a library's roots, and those that the git repository above a root tracks."""

    def __init__(self, graph: SkillGraph) -> None:
        self._layout = graph.layout
        self.skills = {self.path(each.root, each.path) for each in graph.on_disk.values()}
        self._real_folders = {real_path(each) for each in (*map(str, graph.roots), *self.skills)}
        self._exists = cache(os.path.exists)

    def path(self, root: Path, path: str) -> str:
        tree = self._layout.trees[root]
        return posixpath.normpath(tree.on_disk(tree.from_top(path)))

    def from_top(self, path: str) -> str:
        """A path from the top of its repository."""
        inner = below(path, self._tree(path).top)
        return path.lstrip("/") if inner is None else inner or "."

    def shown(self, path: str) -> str:
        return posixpath.relpath(path, self.path(self._tree(path).root, "."))

    def skill_at(self, path: str) -> str | None:
        """The folder of the nearest skill that is or holds a path."""
        return nearest(path, self.skills)

    def above(self, folder: str) -> list[str]:
        """The folder, and each above it in its repository."""
        top = self._tree(folder).top
        return [each for each in lineage(folder) if below(each, top) is not None] or [folder]

    def refusal(self, path: str) -> str | None:
        """Why a file or folder that is named may not be copied."""
        real = real_path(path)
        if self._real_folders.isdisjoint(lineage(real)) and not self._is_tracked(real):
            return LEAVES_LIBRARY if real != path else "which lies outside the library"
        if any(not NOT_BUNDLED.isdisjoint(self.from_top(each).split("/")) for each in (path, real)):
            return "which a tool keeps for itself"
        return f"since {reason}" if (reason := self._layout.withheld(path)) else None

    def files_in(self, folder: str) -> Iterator[str]:
        """The files below a folder that may be copied, less those of the skills inside it."""
        for name, is_folder in self._layout.folders.names_in(folder).items():
            path = f"{folder}/{name}"
            if path not in self.skills and not self.refusal(path):
                yield from self.files_in(path) if is_folder else [path] if Path(path).is_file() else ()

    def licences_in(self, folder: str) -> list[str]:
        named = [f"{folder}/{name}" for name in self._layout.folders.names_in(folder) if _LICENCE.fullmatch(name)]
        files = [each for each in named if Path(each).is_file() and not self.refusal(each)]
        return files + [file for each in named if each.endswith("/LICENSES") for file in self.files_in(each)]

    def named_by(self, file: str, text: str) -> Iterator[Reached]:
        """What the text of a file names. A linked file's paths start where it really lies."""
        folder, real = posixpath.dirname(file), posixpath.dirname(real_path(file))
        home = self.skill_at(folder) or folder
        own, above = list(dict.fromkeys([real, folder, home])), self.above(folder)
        searched: list[str] = []  # the folders that a script names, which it may import from
        for written in written_paths(text, file):
            path, form = written.path, written.form
            if path.startswith("/"):
                continue
            if form == "plugin":
                bases = self._plugin_folders(folder) or above
            elif form == "skill":
                bases = [home]
            elif path.startswith("../") or form == "link":
                bases = own
            elif form == "import":
                bases = [*own, *searched, *above]
            elif "/" in path.rstrip("/") or form == "joined":
                bases = [*own, *above]
            else:
                bases = [] if is_markdown(file) else own
            for base, ending in product(bases, implied_endings(written, file)):
                if not self._exists(target := posixpath.normpath(f"{base}/{path}{ending}")):
                    continue
                if Path(target).is_dir():
                    # `docs/plans` alone is most often a folder of the user's project.
                    is_explicit = path.startswith(("./", "../")) and base in own
                    if form == "plain" and not is_explicit and not self.skill_at(target):
                        break
                    searched.append(target)
                yield Reached(target, base, ending, base in own and form != "plugin", written)
                break

    def _plugin_folders(self, folder: str) -> list[str]:
        tree = self._tree(folder)
        plugin = self._layout.components[tree.root].packaging.around(self.from_top(folder))
        return [tree.on_disk(plugin.folder)] if plugin else []

    def _tree(self, path: str) -> FileTree:
        """That of the root that holds a path, or else of its repository, or else the first."""

        def nearness(tree: FileTree) -> tuple[bool, bool]:
            inner = below(path, tree.top)
            return inner is not None, inner is not None and tree.is_in_root(inner or ".")

        return max(self._layout.trees.values(), key=nearness)

    def _is_tracked(self, path: str) -> bool:
        tree = self._tree(path)
        if (inner := below(path, tree.top)) is None:
            return False
        return inner in tree.paths or (Path(path).is_dir() and any(below(each, inner or ".") for each in tree.files))
