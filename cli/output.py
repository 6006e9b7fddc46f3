"""A command's streams: data goes to standard output, all else to standard error, and `--batch` reads the input."""

import json
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from skilllog import BadInput, to_json
from skilllog.engine.printing import printable

if TYPE_CHECKING:
    from skilllog.render import Lines


MAX_REQUEST_BYTES = 1_000_000
TOO_LARGE = f"the request is over the size limit of {MAX_REQUEST_BYTES:,} bytes"
_QUIET_SECONDS = 1.0
_FRAME_SECONDS = 0.1
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = "\r\x1b[K"


class ProgressLine:
    """A spinner on a terminal's standard error. It runs from the first `update` until `clear`, through silent work."""

    def __init__(self) -> None:
        self._text = ""
        self._is_silent = False
        self._running: tuple[threading.Thread, threading.Event] | None = None

    def update(self, task: str, done: int, total: int | None) -> None:
        self._text = "Working" if done == total else f"{task} {done:,}/{total:,}" if total else task
        if not self._running and not self._is_silent and sys.stderr.isatty():
            stop = threading.Event()
            # Its name tells the engine that it may still fork.
            self._running = threading.Thread(None, self._draw, "skilllog-progress", [stop], daemon=True), stop
            self._running[0].start()

    def silence(self) -> None:
        """Turns the line off for good, since nothing would clear it while a server is waiting."""
        self._is_silent = True
        self.clear()

    def clear(self) -> None:
        if running := self._running:
            self._running = None
            running[1].set()
            running[0].join()

    def _draw(self, stop: threading.Event) -> None:
        started, frame = time.monotonic(), 0
        if stop.wait(_QUIET_SECONDS):
            return
        while not stop.is_set():
            text = f"{_FRAMES[frame % len(_FRAMES)]} {printable(self._text)}  {time.monotonic() - started:.0f} s"
            print(_ERASE + text[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
            frame += 1
            stop.wait(_FRAME_SECONDS)
        print(_ERASE, end="", file=sys.stderr, flush=True)


PROGRESS = ProgressLine()


def show(lines: "Lines") -> None:
    PROGRESS.clear()
    if sys.stdout.isatty():
        from rich.console import Console

        if lines := list(lines):
            Console(soft_wrap=True).print(*lines, sep="\n")
    else:
        sys.stdout.writelines(f"{line.plain}\n" for line in lines)
    sys.stdout.flush()


def write(text: str) -> None:
    """Writes to standard output as is, so the text must be safe for a terminal already."""
    PROGRESS.clear()
    sys.stdout.write(text)
    sys.stdout.flush()


def tell(message: str | None) -> None:
    """Writes a message, if there is one, to standard error."""
    if message is not None:
        PROGRESS.clear()
        print(printable(message, keep="\n"), file=sys.stderr)


def read_input() -> str:
    """All of standard input, less any byte order mark and carriage returns."""
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInput("standard input is not UTF-8") from None


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def answer_batch(answer: Callable[[dict[str, Any]], object], empty: Mapping[str, object]) -> None:
    """Answers each request on standard input. A failed one gets `empty` and an `error`, so answers stay in step."""
    for line in _lines():
        try:
            result = answer(_request(line))
        except BadInput as fault:
            result = {**empty, "error": str(fault)}
        write(to_json(result) + "\n")


def _lines() -> Iterator[bytes]:
    """The lines of standard input that are not empty. Of one over the limit, only the start is kept."""
    while line := sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1):
        rest = line
        while len(rest) > MAX_REQUEST_BYTES and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1)
        if line.strip():
            yield line


def _request(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_REQUEST_BYTES:
        raise BadInput(TOO_LARGE)
    try:
        request = json.loads(line.decode("utf-8-sig"))
    except RecursionError:
        raise BadInput("the request is over the reader's nesting limit") from None
    except ValueError as fault:
        raise BadInput(f"the request is not JSON in UTF-8: {fault}") from None
    if not isinstance(request, dict):
        raise BadInput("a request is a JSON object")
    return request
