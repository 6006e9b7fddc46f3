"""Reads configuration files, and writes any file so that it is never left in part."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from skilllog.dsl import BadInput

_MEBIBYTE = 2**20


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
    return (
        "it is over the reader's nesting limit" if isinstance(fault, RecursionError) else " ".join(str(fault).split())
    )


def replace_file(path: Path, content: bytes) -> None:
    """Writes a file atomically, keeping its permissions. A link at `path` is replaced, not followed."""
    partial = path.with_name(f".skilllog-{os.urandom(6).hex()}.tmp")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as fault:
        raise BadInput(f"{path} cannot be written: {fault.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
