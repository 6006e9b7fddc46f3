"""Changes to files that touch no other byte: planned in memory, shown as a diff, and written whole."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import BadInput

from ..files.text_files import is_inside, read_file, remove_partial_files, replacing, require_writable, write_files

BYTE_ORDER_MARK = "\ufeff"

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
# Why a place is left alone. A rule may give a reason of its own, in words.
REASONS = {
    "doubtful": "the word may not mean the skill",
    "source": "it is in a program or its data, where the word may not mean the skill",
    "other_skill": "it means another skill of the same name",
    "other_part": "it may mean an agent, a command or a plugin of the same name",
    "other_file": "it names a file or folder that keeps its name",
    "file_name": "the file is named as the skill was",
    "address": "it is in a web address",
    "history": "the file is a record of the past",
    "generated": "the file is generated; change its source and generate it again",
    "generator": "what generates the file was not changed with it",
    "fixture": "the file is a test's data",
    "ignored": "git ignores the file, or it may hold secrets",
    "excluded": "the file is no part of the library",
    "outside": "the file lies outside the roots, or behind a link that leaves the library",
    "not_text": "the file is not UTF-8 text, or is over the size limit",
    "unplaced": "the value is not written as it is read",
    "unreadable": "it cannot be read, so it was not searched",
}


class Edit(NamedTuple):
    """One replacement in a file. Lines count from 1 and columns from 0, in characters, after any byte order mark."""

    line: int
    column: int
    old: str
    new: str

    def covers(self, line: int, column: int) -> bool:
        return line == self.line and 0 <= column - self.column < len(self.old)


@dataclass(frozen=True)
class FileChange:
    """One file's planned change. A new file has no `before`, and one that is removed no `after`."""

    root: Path
    path: str
    diff: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)


@dataclass(frozen=True)
class Move:
    """A folder and its new path, or a symbolic link and its new target."""

    root: Path
    path: str
    target: str


@dataclass(frozen=True)
class Leftover:
    """A place that a change leaves alone. `reason` is a short code, and `line` is None for a whole file."""

    path: str
    line: int | None
    reason: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True)
class Rewrite:
    """A planned change to a library. `leftovers` are places that may need it too, and that someone must judge.

    `left_alone` gives those with their reasons, and `other_moves` are those of a renamed skill's copies and links.
    """

    files: tuple[FileChange, ...] = ()
    move: Move | None = None
    links: tuple[Move, ...] = ()
    leftovers: tuple[str, ...] = ()
    written: bool = False
    other_moves: tuple[Move, ...] = ()
    left_alone: tuple[Leftover, ...] = ()

    def leaving(self, places: Iterable[tuple[str, int | None, str]]) -> "Rewrite":
        """The same, with these paths and lines left alone for their reasons."""
        ordered = sorted(set(places), key=lambda each: (each[0], each[1] or 0, each[2]))
        left = tuple(Leftover(path, line, reason, REASONS.get(reason, reason)) for path, line, reason in ordered)
        return replace(self, leftovers=tuple(dict.fromkeys(map(str, left))), left_alone=left)


def after_moves(root: Path, path: str, moves: Iterable[Move]) -> str:
    for move in moves:
        if root == move.root and f"{path}/".startswith(f"{move.path}/"):
            path = move.target + path.removeprefix(move.path)
    return path


def barrier(file: Path, data: bytes, roots: Iterable[Path]) -> str | None:
    """The reason why no command may change a file with these bytes."""
    return "not_text" if not is_text(data) else None if is_inside(file, roots) else "outside"


def is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def split_lines(data: bytes) -> list[str]:
    """Decodes a file into lines with their endings. Only CR and LF end a line, as for the reader of skills."""
    return _LINE.findall(data.decode("utf-8", "surrogateescape").removeprefix(BYTE_ORDER_MARK))


def as_read(data: bytes) -> str:
    """The text as the reader of skills sees it."""
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").replace("\r", "\n")


def _changed_meanwhile(path: str) -> BadInput:
    return BadInput(f"{path} has changed since it was read, so nothing was written; try again")


def edited(data: bytes, edits: Iterable[Edit], path: str) -> bytes:
    lines = split_lines(data)
    start = (len(lines) + 1, 0)
    for line, column, old, new in sorted(set(edits), reverse=True):
        if (line, column + len(old)) > start and line <= len(lines):
            continue  # the same words were read in two ways, and are changed already
        if line > len(lines) or not lines[line - 1].startswith(old, column):
            raise _changed_meanwhile(path)
        lines[line - 1] = lines[line - 1][:column] + new + lines[line - 1][column + len(old) :]
        start = line, column
    mark = BYTE_ORDER_MARK if data.startswith(BYTE_ORDER_MARK.encode()) else ""
    return (mark + "".join(lines)).encode("utf-8", "surrogateescape")


def changed_file(root: Path, path: str, before: bytes | None, after: bytes | None) -> FileChange:
    """The change from one content to another. A new file has no `before`, and a removed one no `after`."""
    old, new = (_LINE.findall(data.decode("utf-8", "surrogateescape")) for data in (before or b"", after or b""))
    names = "/dev/null" if before is None else f"a/{path}", "/dev/null" if after is None else f"b/{path}"
    lines = unified_diff(old, new, *names, n=1)
    diff = "".join(each if each.endswith("\n") else f"{each}\n\\ No newline at end of file\n" for each in lines)
    return FileChange(root, path, diff, before, after)


def apply_rewrite(rewrite: Rewrite, before: Callable[[], None] = lambda: None) -> Rewrite:
    """Writes the changes, calling `before` after all checks. The folder moves last, so a rerun ends one cut short."""
    for change in rewrite.files:
        if (read_file(file) if os.path.lexists(file := change.root / change.path) else None) != change.before:
            raise _changed_meanwhile(change.path)
    files = {(each.root / each.path).resolve(): each.after for each in rewrite.files if each.after is not None}
    moved = [each.root / each.path for each in (*rewrite.other_moves, *rewrite.links, rewrite.move) if each]
    require_writable([*files, *(each.parent for each in (*files, *moved))])
    before()
    write_files(files)
    try:
        for change in (each for each in rewrite.files if each.after is None):
            (change.root / change.path).unlink()
            for folder in Path(change.path).parents[:-1]:
                with suppress(OSError):
                    (change.root / folder).rmdir()  # only if it is empty
        for move in rewrite.other_moves:
            (move.root / move.path).rename(move.root / move.target)
        for link in rewrite.links:
            remove_partial_files((link.root / link.path).parent)
            with replacing(link.root / link.path) as partial:
                partial.symlink_to(link.target, target_is_directory=not Path(link.path).suffix)
        if last := rewrite.move:
            (last.root / last.path).rename(last.root / last.target)
    except OSError as fault:
        raise BadInput(f"{fault.filename} cannot be moved: {fault.strerror}; the same command ends the work") from None
    return replace(rewrite, written=True)
