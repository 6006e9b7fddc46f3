"""One line on standard error that says what is taking long. It shows only on a terminal."""

import shutil
import sys
import threading
import time

from skilllog.engine.printing import printable

_QUIET_SECONDS = 1.0
_FRAME_SECONDS = 0.1
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = "\r\x1b[K"


class ProgressLine:
    """A spinner that runs from the first `update` until `clear`, so it also covers work that reports nothing."""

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
