"""Turns one file of a library into text, or into a problem."""

import os
import stat
from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .model import MAX_FILE_BYTES, Problem, ProblemKind, Report

# Without O_NONBLOCK, a file that became a pipe since it was listed would wait for a writer forever.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class File(NamedTuple):
    root: Path
    path: str
    real_path: str

    def reporter(self, problems: list[Problem]) -> Report:
        def report(kind: ProblemKind, line: int, message: str) -> None:
            problems.append(Problem(kind, self.root, self.path, line, message))

        return report


def valid_unicode(text: str) -> str:
    """Spells out the lone surrogates that file names and JSON escapes can hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


def read_text(file: File, read: Callable[[File], bytes], report: Report, *, report_mark: bool = False) -> str | None:
    """The file's text with `\\n` for every line ending, or `None` after reporting why there is none."""
    try:
        data = read(file)
        text = data.removeprefix(BOM_UTF8).decode()
    except OSError as error:
        report("unreadable", 1, f"the file cannot be read: {error.strerror or error}")
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        report("unreadable", line, f"the file's encoding is not UTF-8 (byte 0x{byte:02X}); save it as UTF-8")
        return None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        report("unreadable", line, "the file holds a NUL byte, as UTF-16 and binary files do; save it as UTF-8 text")
        return None
    if report_mark and data.startswith(BOM_UTF8):
        report("byte_order_mark", 1, "the file starts with a byte order mark, so some clients skip the skill")
    return _with_newlines(text)


def decode(data: bytes) -> str:
    """Any file as text. A byte that is not UTF-8 becomes U+FFFD, so that it does not hide the rest."""
    if b"\0" in data:
        raise OSError("it holds a NUL byte, as UTF-16 and binary files do")
    return _with_newlines(data.removeprefix(BOM_UTF8).decode(errors="replace"))


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_bytes(path: str) -> bytes:
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise OSError(f"it is over the file size limit of {MAX_FILE_BYTES // 2**20} MiB")
        data = os.read(descriptor, status.st_size)
        # A network file system may hand over less than was asked for.
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
            data += more
        return data
    finally:
        os.close(descriptor)
