"""Fills an output folder so that a run which is stopped at any point never blocks the next."""

import json
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from skilllog.dsl import BadInput

from .text_files import STAGE_PREFIX

_FILES, _JOURNAL, _LOCK = "files", "moves.json", "lock"


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """Gives an empty folder, whose files move to `out` at the end. What `out` has already stays.

    The folder above the one given is free for scratch files.
    """
    with cleaning_up_on_sigterm(), _writing_to(out):
        is_new = not out.exists()
        out.mkdir(parents=True, exist_ok=True)
        scratch = Path(mkdtemp(prefix=STAGE_PREFIX, dir=out))
        try:
            with _lock(scratch):
                (scratch / _FILES).mkdir()
                yield scratch / _FILES
                _publish(scratch, out)
        finally:
            _discard(scratch, out)
            if is_new:
                with suppress(OSError):
                    out.rmdir()  # only if it is empty


def discard_unfinished(out: Path) -> None:
    """Removes all that killed runs left in `out`."""
    with _writing_to(out):
        for scratch in out.glob(f"{STAGE_PREFIX}*"):
            if scratch.is_dir() and not scratch.is_symlink():
                with _lock(scratch):
                    pass
                _discard(scratch, out)


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    """Turns the system's refusals into messages."""
    try:
        yield
    except TimeoutError:  # the lock is held
        raise BadInput(f"another run is writing to {out}, so nothing was written") from None
    except OSError as fault:
        raise BadInput(f"nothing was written to {out}: {fault.filename}: {fault.strerror}") from None


def _lock(scratch: Path) -> Any:
    """A lock that the system frees when its process dies."""
    from filelock import FileLock

    return FileLock(scratch / _LOCK, timeout=0)


def _publish(scratch: Path, out: Path) -> None:
    """Moves the files, after listing the moves so that they can be undone."""
    files = scratch / _FILES
    moves = {path: _fingerprint(files / path) for path in _new_paths(files, out, "")}
    (scratch / _JOURNAL).write_text(json.dumps(moves), encoding="utf-8")
    for path in moves:
        (files / path).rename(out / path)
    (scratch / _JOURNAL).unlink()


def _new_paths(files: Path, out: Path, prefix: str) -> Iterator[str]:
    for entry in sorted((files / prefix).iterdir()):
        there = out / prefix / entry.name
        if not os.path.lexists(there):
            yield prefix + entry.name
        elif entry.is_dir() and not entry.is_symlink():
            if there.is_symlink() or not there.is_dir():
                raise BadInput(f"{there} is in the way of a folder, so nothing was written")
            yield from _new_paths(files, out, f"{prefix}{entry.name}/")


def _discard(scratch: Path, out: Path) -> None:
    """Takes back the moves of a run that did not end, except what has been changed since."""
    try:
        moves = dict(json.loads((scratch / _JOURNAL).read_bytes()))
    except (OSError, ValueError, TypeError):
        moves = {}  # nothing moves until the list is whole
    for number, (path, fingerprint) in enumerate(moves.items()):
        moved = out / str(path)
        with suppress(OSError):
            if moved.parent.resolve().is_relative_to(out.resolve()) and _fingerprint(moved) == fingerprint:
                moved.rename(scratch / f"undone-{number}")
    shutil.rmtree(scratch, ignore_errors=True)


def _fingerprint(path: Path) -> list[int]:
    """The inode of a file or folder, and the number and the times of the files in it."""
    files = [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
    is_folder = path.is_dir() and not path.is_symlink()
    times = [each.lstat().st_mtime_ns for each in (files if is_folder else [path])]
    return [path.lstat().st_ino, len(times), sum(times)]


@contextmanager
def cleaning_up_on_sigterm() -> Iterator[None]:
    """Lets `finally` blocks run before SIGTERM, as from CI, ends the process. A program's own handler stays."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    received = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)
