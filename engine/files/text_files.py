"""Reads text files, and writes any file so that it is never left in part."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from skilllog.dsl import BadInput

STAGE_PREFIX = ".skilllog-partial-"  # an output that is not yet whole
PARTIAL_FILE = re.compile(r"\.skilllog-[0-9a-f]{12}\.tmp")

_MEBIBYTE = 2**20


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as fault:
        raise BadInput(f"{path} cannot be read: {fault.strerror}") from None


def read_text(path: Path, name: str, most_mebibytes: int) -> str:
    """Reads a UTF-8 file up to a size limit, or raises BadInput. `name` is what messages call the file."""
    try:
        if not path.is_file():
            raise BadInput(f"{name} is not a regular file" if path.exists() else f"there is no file {name}")
        if path.stat().st_size > most_mebibytes * _MEBIBYTE:
            raise BadInput(f"{name} is over the file size limit of {most_mebibytes} MiB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as fault:
        raise BadInput(f"{name} cannot be read: {fault.strerror}") from None
    except UnicodeDecodeError as fault:
        line = fault.object.count(b"\n", 0, fault.start) + 1
        raise BadInput(f"{name}:{line}: the file's encoding is not UTF-8; save it as UTF-8") from None
    if "\0" in text:
        raise BadInput(f"{name} holds a NUL byte, as UTF-16 and binary files do; save it as UTF-8 text")
    return text


def parse_fault(fault: Exception) -> str:
    """Why a reader of JSON, TOML or YAML gave up, on one line."""
    is_too_deep = isinstance(fault, RecursionError)
    return "it is over the reader's nesting limit" if is_too_deep else " ".join(str(fault).split())


def is_inside(path: Path, roots: Iterable[Path]) -> bool:
    """Whether a write to the path stays in the roots, wherever links lead."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(root.resolve()) for root in roots)


def as_saved(text: str, original: bytes) -> bytes:
    """Encodes a text of `\\n` lines with the line endings and the byte order mark of the file that it replaces."""
    mark = "\ufeff" if original.startswith("\ufeff".encode()) else ""
    return (mark + text).replace("\n", "\r\n" if b"\r\n" in original else "\n").encode("utf-8", "surrogateescape")


def require_writable(paths: Iterable[Path]) -> None:
    """Raises BadInput unless each path can be written to, or is not there yet."""
    for path in paths:
        if path.exists() and not os.access(path, os.W_OK):
            raise BadInput(f"{path} is read-only, so nothing was written")


def write_files(files: Mapping[Path, bytes]) -> None:
    """Writes files in order, with their folders, or none if one is read-only. It clears up after a killed run."""
    folders = dict.fromkeys(path.parent for path in files)
    require_writable([*files, *folders])
    for folder in folders:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            remove_partial_files(folder)
        except OSError as fault:
            raise BadInput(f"{folder} cannot be made: {fault.strerror}") from None
    for path, content in files.items():
        replace_file(path, content)


def remove_partial_files(folder: Path) -> None:
    for file in folder.glob(".skilllog-*.tmp"):
        if PARTIAL_FILE.fullmatch(file.name):
            file.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    """Writes a file atomically, keeping its permissions. A link at `path` is replaced, not followed."""
    with replacing(path) as partial:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a free name beside a path. What is made under it then takes the path's place in one step."""
    partial = path.with_name(f".skilllog-{os.urandom(6).hex()}.tmp")
    try:
        yield partial
        partial.replace(path)
    except OSError as fault:
        raise BadInput(f"{path} cannot be written: {fault.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def with_table(text: str, group: str, name: str, values: Mapping[str, object]) -> str:
    """TOML with the table `[group.name]` set to these values or, with none, taken out. All else stays as it is written.

    Raises ValueError where the text gives that table in another form.
    """
    import tomllib

    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    table = lines and f"\n[{group}.{name}]\n{lines}"
    ended = text if text.endswith("\n") or not text else f"{text}\n"
    changed, found = re.subn(rf"(?m)(?:^\n)?^\[{group}\.{name}\].*\n(?:[ \t]*\w.*\n)*", lambda _: table, ended)
    changed = changed if found else ended + table
    changed = changed if text.startswith("\n") else changed.lstrip("\n")
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(changed).get(group, {}).get(name, {}) == values:
            return changed
    raise ValueError(f"`{group}` is an inline table, or in another unusual form; write each entry as [{group}.NAME]")
