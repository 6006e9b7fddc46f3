"""Reads each file once, and records all that was seen, so that a cached result can be checked against the disk."""

import os
import pickle
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from ..files.cache import cached_map
from ..files.git import author_names, exclude_files, run_git, top_level, tracked_files
from .files import File, read_bytes, read_text
from .model import Problem, ProblemKind, Report
from .paths import real_path

# What was asked, and of which path.
Probe = tuple[str, str]
Content = TypeVar("Content")
Stamp = tuple[int, int, int, int]
Faults = list[tuple[ProblemKind, int, str]]


class Contents:
    """Access to files by their real paths. `known` are bytes that were read already."""

    def __init__(self, known: Mapping[str, bytes | OSError] | None = None) -> None:
        self.seen: dict[Probe, str] = {}
        self._bytes = dict(known or {})
        self._tracked: dict[str, dict[str, bool]] = {}

    def read(self, file: File) -> bytes:
        """The bytes that were hashed. Raises what reading them did."""
        self.hash_of(file.real_path)
        if isinstance(content := self.held(file.real_path), OSError):
            raise content
        return content

    def held(self, path: str) -> bytes | OSError:
        if path not in self._bytes:
            try:
                self._bytes[path] = read_bytes(path)
            except OSError as error:
                self._bytes[path] = error
        return self._bytes[path]

    def release(self) -> None:
        """Lets go of the bytes, once they are parsed."""
        self._bytes.clear()

    def hash_of(self, path: str) -> str:
        return self.probe("hash", path)

    def real_path(self, path: str) -> str:
        return self.probe("target", path)

    def exists(self, path: str) -> bool:
        return bool(self.probe("exists", path))

    def authors(self, top: str) -> list[str]:
        return self.probe("authors", top).split()

    def git_excludes(self, folder: str) -> list[str]:
        """Whether git ignores letter case there ("" for no), then its other files of patterns, the strongest first."""
        return self.probe("excludes", folder).split("\0")

    def is_executable(self, path: str) -> bool:
        return bool(self.probe("run bit", path))

    def top_level(self, root: str) -> str:
        """The git repository above a root, or "" where there is none."""
        return self.probe("top", root)

    def tracked_files(self, top: str) -> Mapping[str, bool]:
        if top not in self._tracked:  # though another process may have seen them
            self.seen.setdefault(("tracked", top), self._tracking(top))
        return self._tracked[top]

    def probe(self, question: str, path: str) -> str:
        if (question, path) not in self.seen:
            self.seen[question, path] = _ANSWERS[question](self, path)
        return self.seen[question, path]

    def _hash(self, path: str) -> str:
        content = self.held(path)
        return repr(content) if isinstance(content, OSError) else sha256(content).hexdigest()

    def _tracking(self, top: str) -> str:
        self._tracked[top] = tracked_files(Path(top))
        return sha256(ascii(self._tracked[top]).encode()).hexdigest()


def stamp_of(path: str | Path, before: int | None = None) -> Stamp | None:
    """What tells that a file is unchanged without reading it, as git does. None unless it is older than `before`."""
    try:
        status = os.stat(path)  # noqa: PTH116 - pathlib would triple the cost
    except (OSError, ValueError):
        return None
    times = status.st_mtime_ns, status.st_ctime_ns
    return (status.st_ino, status.st_size, *times) if before is None or max(times) < before else None


def _size(path: str) -> str:
    try:
        return str(os.lstat(path).st_size)
    except (OSError, ValueError):
        return ""


def _run_bit(path: str) -> str:
    try:
        return "x" if os.stat(path).st_mode & 0o111 else ""  # noqa: PTH116
    except (OSError, ValueError):
        return ""


_ANSWERS: dict[str, Callable[[Contents, str], str]] = {
    "hash": Contents._hash,
    "target": lambda _, path: real_path(path),
    "exists": lambda _, path: "yes" if os.path.lexists(path) else "",
    "excludes": lambda _, folder: "\0".join(exclude_files(Path(folder))),
    "size": lambda _, path: _size(path),
    "authors": lambda _, top: " ".join(author_names(Path(top))),
    "run bit": lambda _, path: _run_bit(path),
    "top": lambda _, root: top.as_posix() if (top := top_level(Path(root))) else "",
    "tracked": Contents._tracking,
    "head": lambda _, top: run_git(Path(top), "rev-parse", "--is-shallow-repository", "--verify", "-q", "HEAD").text,
}


def read_files(
    reader: Callable[[str, Report], Content],
    files: Iterable[File],
    contents: Contents,
    problems: list[Problem],
    *,
    report_mark: bool = False,
) -> dict[File, tuple[str, Content]]:
    """The text of each file that has one, and what the reader makes of it, which is cached under the text's hash."""
    texts = {}
    for file in files:
        if (text := read_text(file, contents.read, file.reporter(problems), report_mark=report_mark)) is not None:
            texts[file] = text
    parsed = cached_map(reader.__name__, lambda text: pickle.dumps(_with_faults(reader, text)), texts.values())
    found = {}
    for file, text in texts.items():
        content, faults = pickle.loads(parsed[text])
        problems += [Problem(kind, file.root, file.path, line, message) for kind, line, message in faults]
        found[file] = text, content
    return found


def _with_faults(reader: Callable[[str, Report], Any], text: str) -> tuple[Any, Faults]:
    faults: Faults = []
    return reader(text, lambda *fault: faults.append(fault)), faults
