"""Changes to files that touch no other byte: planned in memory, shown as a diff, and written whole."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import BadInput

from ..files.text_files import partial_file, read_file, remove_partial_files, require_writable, write_files

BYTE_ORDER_MARK = "\ufeff"

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


class Edit(NamedTuple):
    """One replacement in a file. Lines count from 1 and columns from 0, in characters, after any byte order mark."""

    line: int
    column: int
    old: str
    new: str


@dataclass(frozen=True)
class FileChange:
    """One file's planned change. A new file has no `before`, and one that is removed no `after`."""

    root: Path
    path: str
    diff: str
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)

    def require_unchanged(self) -> None:
        file = self.root / self.path
        if (read_file(file) if os.path.lexists(file) else None) != self.before:
            raise changed_meanwhile(self.path)


@dataclass(frozen=True)
class Move:
    """A folder and its new path, or a symbolic link and its new target."""

    root: Path
    path: str
    target: str

    def applied_to(self, root: Path, path: str) -> str:
        is_moved = root == self.root and f"{path}/".startswith(f"{self.path}/")
        return self.target + path.removeprefix(self.path) if is_moved else path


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
    left_once_moved: tuple[Leftover, ...] = field(default=(), repr=False)

    def leaving(self, places: Sequence[Leftover], once_moved: Sequence[Leftover] = ()) -> "Rewrite":
        shown = tuple(dict.fromkeys(map(str, places)))
        return replace(self, leftovers=shown, left_alone=tuple(places), left_once_moved=tuple(once_moved))

    def as_written(self) -> "Rewrite":
        return replace(self.leaving(self.left_once_moved) if self.left_once_moved else self, written=True)


def is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def split_lines(data: bytes) -> list[str]:
    """Decodes a file into lines with their endings. Only CR and LF end a line, as for the reader of skills."""
    return _LINE.findall(data.decode("utf-8", "surrogateescape").removeprefix(BYTE_ORDER_MARK))


def changed_meanwhile(path: str) -> BadInput:
    return BadInput(f"{path} has changed since it was read, so nothing was written; try again")


def edited(data: bytes, edits: Iterable[Edit], path: str) -> bytes:
    lines = split_lines(data)
    start = (len(lines) + 1, 0)
    for line, column, old, new in sorted(set(edits), reverse=True):
        if (line, column + len(old)) > start and line <= len(lines):
            continue  # the same words were read in two ways, and are changed already
        if line > len(lines) or not lines[line - 1].startswith(old, column):
            raise changed_meanwhile(path)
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
        change.require_unchanged()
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
            _move(move)
        for link in rewrite.links:
            _relink(link.root / link.path, link.target)
        if rewrite.move:
            _move(rewrite.move)
    except OSError as fault:
        raise BadInput(f"{fault.filename} cannot be moved: {fault.strerror}; the same command ends the work") from None
    return rewrite.as_written()


def _move(move: Move) -> None:
    (move.root / move.path).rename(move.root / move.target)


def _relink(link: Path, target: str) -> None:
    remove_partial_files(link.parent)
    partial = partial_file(link)
    try:
        partial.symlink_to(target, target_is_directory=not link.suffix)
        partial.replace(link)
    finally:
        partial.unlink(missing_ok=True)
