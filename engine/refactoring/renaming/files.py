"""Finds every file that holds a name, and says which of them cannot be changed."""

import mmap
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from ...files.text_files import PARTIAL_FILE
from ...graph import SkillGraph
from ...repository import MAX_FILE_BYTES, SKIPPED_FOLDERS, Document, folder_of
from ..edits import barrier


class FoundFile(NamedTuple):
    """A file that holds the name. `source` is the document that it is or passes for, from which names are resolved.

    `barrier` says why the file cannot be changed. `data` is empty where it has no lines to point to.
    """

    root: Path
    path: str
    source: Document
    data: bytes
    barrier: str | None


class FileSearch:
    """One walk of the roots, with what git tracks above them. Each real file counts once, under its own path."""

    def __init__(self, graph: SkillGraph) -> None:
        self._graph, self._layout = graph, graph.layout
        self.links: list[tuple[Path, str]] = []
        self.unreadable: list[tuple[Path, str]] = []
        self.paths: dict[str, tuple[Path, str]] = {}
        for root in graph.roots:
            self._walk(root)
        for root, tree in self._layout.trees.items():
            for path in tree.files:
                if ".skilllog" not in path.split("/") and (file := tree.file(path)):
                    self.paths.setdefault(file.real_path, (root, file.path))
        # A skill's text may lie in a file of any name, behind a link.
        documents = sorted(self._layout.documents.values(), key=lambda each: not self._layout.copy_of(each))
        self._documents = {os.path.realpath(each.root / each.file): each for each in documents}

    def holding(self, words: Collection[str]) -> Iterator[FoundFile]:
        spellings = (word.encode(encoding) for word in words for encoding in ("utf-8", "utf-16-le"))
        pattern = re.compile(b"|".join(map(re.escape, spellings)), re.IGNORECASE)
        for real, (root, path) in self.paths.items():
            try:
                data = _read_if_it_holds(Path(real), pattern)
            except OSError:
                self.unreadable.append((root, path))
                continue
            if data is not None:
                document, tree = self._documents.get(real), self._layout.trees[root]
                reason = barrier(root / path, data, self._graph.roots) if data else "not_text"
                if not (reason or document) and self._layout.withheld(root / path):
                    reason = "ignored"
                elif not (reason or document) and tree.from_top(path) not in tree.paths:
                    reason = "excluded"
                yield FoundFile(root, path, document or self._as_document(root, path), data, reason)

    def _as_document(self, root: Path, path: str) -> Document:
        folder, components = folder_of(path), self._layout.components[root]
        if owner := self._graph.owner_of(root, path):
            return Document(path, "bundled", root, path, folder, owner.id, owner.path, owner.name, owner.plugin)
        plugin = components.packaging.around(components.tree.from_top(path))
        return Document(path, "bundled", root, path, folder, path, folder, plugin=plugin and plugin.name)

    def _walk(self, root: Path) -> None:
        def closed(fault: OSError) -> None:
            self.unreadable.append((root, Path(fault.filename).relative_to(top).as_posix()))

        top = root.resolve()
        for folder, folders, files in os.walk(top, onerror=closed):
            is_environment = "pyvenv.cfg" in files
            folders[:] = sorted(e for e in folders if e not in (*SKIPPED_FOLDERS, ".skilllog") and not is_environment)
            for file in (Path(folder, name) for name in (*sorted(files), *folders) if not PARTIAL_FILE.fullmatch(name)):
                if file.is_symlink():
                    self.links.append((root, file.relative_to(top).as_posix()))
                elif file.is_file() and file.name != ".git":
                    self.paths.setdefault(str(file), (root, file.relative_to(top).as_posix()))


def _read_if_it_holds(file: Path, pattern: re.Pattern[bytes]) -> bytes | None:
    """The file's bytes, or none of them where it is over the size limit."""
    if not file.is_file() or not (size := file.stat().st_size):
        return None
    with file.open("rb") as opened:
        if size <= MAX_FILE_BYTES:
            return data if pattern.search(data := opened.read()) else None
        with mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            return b"" if pattern.search(mapped) else None
