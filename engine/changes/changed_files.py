"""The facts on the files of a change: which differ from the commit, and what they said there."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..facts import Input, PerFile
from ..facts.inputs import Lines
from ..facts.text_facts import Files, content_inputs
from ..files.git import EXECUTABLE, LINK, Checkout, TreeEntry
from ..graph import SkillGraph
from ..references import scan
from ..repository import MAX_FILE_BYTES, SKIPPED_FOLDERS, FileTree, is_data_file, real_path, type_and_format
from ..repository.files import decode
from .commit_files import trees_of

_LARGE_FILE_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"


class OldFiles(Files):
    """A commit's files. `commits` has the repository and the commit of each root that git keeps."""

    def __init__(self, graph: SkillGraph, commits: Mapping[Path, tuple[Checkout, str | None]]) -> None:
        super().__init__(graph)
        self._commits = commits

    def all(self) -> Iterator[str]:
        return (file for file in self._entries if FileTree.is_in_root(*self.locate(file)))

    def text(self, file: str) -> str:
        if file not in self._entries or FileTree.withheld(*self.locate(file)):
            return ""
        checkout, entry = self._entries[file]
        if entry.mode == LINK or checkout.sizes([entry.object]).get(entry.object, 0) > MAX_FILE_BYTES:
            return ""
        with suppress(OSError):
            return decode(dict(checkout.blobs([entry.object]))[entry.object])
        return ""

    def paths(self, file: str) -> Lines:
        named = (each for each in scan(self.text(file)).paths if is_data_file(each.written))
        return [((each.written, *type_and_format(each.written)), each.line) for each in named]

    def change(self, file: str) -> Lines:
        tree, path = self.locate(file)
        place = tree.on_disk(path)
        if file not in self._entries:
            # What lies behind a link to a folder is in no commit.
            folder = place.rpartition("/")[0]
            is_new = tree.root in self._commits and path in tree.paths and real_path(folder) == folder
            return [(("added",), 1)] if is_new else []
        if not os.path.lexists(place) or (Path(place).is_dir() and not Path(place).is_symlink()):
            return [(("removed",), 1)]
        entry = self._entries[file][1]
        has_same_mode = entry.mode == LINK or (entry.mode == EXECUTABLE) == tree.is_executable(path)
        return [] if has_same_mode and entry.object in _object_ids(Path(place), entry) else [(("edited",), 1)]

    @cached_property
    def _entries(self) -> dict[str, tuple[Checkout, TreeEntry]]:
        found = {}
        for root, (outer, commit) in self._commits.items():
            tree = self._graph.layout.trees[root]
            for checkout, entries in trees_of(outer, commit, "") if commit else ():
                for entry in entries:
                    path = tree.from_root(entry.path)
                    if SKIPPED_FOLDERS.isdisjoint(path.split("/")) and not tree.is_excluded(path):
                        found[self._graph.file_fact(root, path)] = checkout, entry
        return found


class _EitherSide(Files):
    def __init__(self, graph: SkillGraph, old: OldFiles) -> None:
        super().__init__(graph)
        self._old = old

    def all(self) -> Iterator[str]:
        return iter(dict.fromkeys([*super().all(), *self._old.all()]))


def changed_file_inputs(graph: SkillGraph, commits: Mapping[Path, tuple[Checkout, str | None]]) -> dict[str, Input]:
    old = OldFiles(graph, commits)
    contents = content_inputs(old)
    return {
        "changed_file": PerFile(_EitherSide(graph, old), "changed_file", old.change),
        "old_line": contents["line"],
        "old_path": PerFile(old, "old_path", old.paths),
        "old_setting": contents["setting"],
    }


def _object_ids(file: Path, entry: TreeEntry) -> Iterator[str]:
    """The ids that git may have stored a file under. Asking git would run the filters that a repository names."""

    def id_of(content: bytes) -> str:
        algorithm = "sha1" if len(entry.object) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()

    with suppress(OSError):
        if file.is_symlink():
            yield id_of(os.fsencode(os.readlink(file)))  # noqa: PTH115 - a Path would tidy the text
        elif file.is_file():
            content = file.read_bytes()
            yield id_of(content)
            yield id_of(content.replace(b"\r\n", b"\n"))
            yield id_of(_LARGE_FILE_POINTER.format(hashlib.sha256(content).hexdigest(), len(content)).encode())
