"""What a repository once had and has no more, by git's history."""

import marshal
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import BadInput

from ..files.cache import Cache, code_version, content_key
from ..files.git import Checkout
from ..repository import roles
from ..repository.paths import below, folder_of, join, lineage, nearest
from ..repository.tree import FileTree

_MAX_MOVES = 8
_PROMPT_FOLDERS = ("agents", "commands")
_PART_FILE = re.compile(r"/(?:SKILL|skill)\.md$|(?:agents|commands)/(?:[^/]++/)?[^/]+\.md$")


class Removal(NamedTuple):
    """A file or folder that is gone. `commit` is empty where its removal is not committed yet."""

    path: str
    commit: str


class GitHistory:
    """The removals on the way to the commit that is checked out. There are none where there is no git."""

    def __init__(self, tree: FileTree) -> None:
        self._tree, self._checkout = tree, Checkout(Path(tree.top))

    def of_path(self, path: str) -> Removal | None:
        commit = self._removed.get(path, self._folders.get(path))
        return None if commit is None or self._tree.has(".", path) else Removal(path, commit)

    def of_path_from(self, folders: list[str], path: str) -> Removal | None:
        """What a path led to from the first folder from which it led anywhere."""
        if path.rstrip("/").rpartition("/")[2] not in self._last_steps:
            return None
        return next(filter(None, (self.of_path(join(each, path)) for each in folders)), None)

    def of_name(self, name: str, *, is_invoked: bool) -> Removal | None:
        """The last skill or agent of this name, or for `/name` the last command too. `a:b` may be `b` or `a-b`."""
        head, _, last = name.rpartition(":")
        names = (name, last, f"{head}-{last}") if head else (name,)
        keys = (*names, *(f"/{each}" for each in names if is_invoked))
        return next(filter(None, (self.of_path(path) for key in keys for path in self._parts.get(key, ()))), None)

    def successor(self, path: str) -> str | None:
        """Where a removed file or folder is today, by the moves that git records."""
        for _ in range(_MAX_MOVES):
            if (moved := nearest(path, self._moves)) is None:
                return None
            path = join(self._moves[moved], below(path, moved) or ".")
            if self._tree.has(".", path):
                return path
        return None

    def widest(self, removal: Removal) -> Removal:
        """The outermost folder that went with a file, or else the file."""
        gone = [each for each in lineage(removal.path) if self.of_path(each) == (each, removal.commit)]
        return Removal(gone[-1], removal.commit)

    def texts_before(self, wanted: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """By a removal's commit and a file: the file's text just before it, if it was there."""
        names = {f"{commit}^:{file}" if commit else f"HEAD:{file}": (commit, file) for commit, file in wanted}
        return {names[name]: data.decode(errors="replace") for name, data in self._checkout.read(names)}

    @property
    def exists(self) -> bool:
        return bool(self._head)

    @property
    def is_shallow(self) -> bool:
        return self._head.startswith("true")

    @cached_property
    def _head(self) -> str:
        """Whether the clone is shallow, and its commit, on a line each."""
        is_repository = self._tree.has(".", ".git")
        answer = self._tree.contents.probe("head", self._tree.top) if is_repository else ""
        return answer if "\n" in answer else ""  # before the first commit, there is no second line

    @cached_property
    def _log(self) -> tuple[set[str], dict[str, str], dict[str, str]]:
        """HEAD's files, the commit that deleted each other path, and the new place of each that was moved."""
        if not self._head:
            return set(), {}, {}
        cache, key = Cache("history"), content_key(code_version(), self._head)
        try:
            data = cache.get(key)
            if data is None:
                tracked = {each.path for each in self._checkout.entries("HEAD")}
                cache.put(key, data := marshal.dumps((tracked, *self._checkout.deletions())))
        except BadInput:  # history is optional evidence, so a damaged repository gives none
            return set(), {}, {}
        tracked, deleted, moved = marshal.loads(data)
        return tracked, deleted, moved

    @cached_property
    def _moves(self) -> dict[str, str]:
        """The moves of files, and those of their folders, which took along the files that changed on the way."""
        moves = dict(self._log[2])
        for old, new in self._log[2].items():
            while "/" in old and posixpath.basename(old) == posixpath.basename(new):
                old, new = folder_of(old), folder_of(new)
                if old not in moves and not self._tree.has(".", old):
                    moves[old] = new
        return moves

    @cached_property
    def _removed(self) -> dict[str, str]:
        """The commit that removed each path, the latest first. Before them are HEAD's own that the disk lacks."""
        tracked, deleted, _ = self._log
        on_disk = self._tree.paths
        lacking = [each for each in tracked if each not in on_disk and not os.path.lexists(self._tree.on_disk(each))]
        lacking = sorted(each for each in lacking if each not in self._checkout.left_out)
        return dict.fromkeys(lacking, "") | {path: commit for path, commit in deleted.items() if path not in tracked}

    @cached_property
    def _folders(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for path, commit in self._removed.items():
            for folder in lineage(folder_of(path)):
                if folder in found:
                    break
                found[folder] = commit
        return found

    @cached_property
    def _last_steps(self) -> set[str]:
        return {path.rpartition("/")[2] for path in (*self._removed, *self._folders)}

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._removed:
            folder, name = posixpath.split(path)
            if not _PART_FILE.search(path) or roles.precedence(path) >= roles.SET_ASIDE:
                continue
            if name.upper() == "SKILL.MD":
                for count in (1, 2):
                    found["/".join(folder.split("/")[-count:])].append(path)
            elif holder := next((e for e in lineage(folder) if posixpath.basename(e) in _PROMPT_FOLDERS), None):
                steps = (below(path, holder) or "").removesuffix(".md").split("/")
                sign = "/" if holder.endswith("commands") else ""
                for each in {steps[-1], ":".join(steps)} if len(steps) <= 2 else ():
                    found[sign + each].append(path)
        return found
