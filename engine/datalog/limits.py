"""Stops a rule that takes too long or too much, and lets another thread cancel one."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from skilllog.dsl import BadInput

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Limits:
    """`seconds` is for one relation, or one group that recurses together. `rows` is for an answer that is listed."""

    seconds: float = 20
    megabytes: int = 1400
    rows: int = 2_000_000

    @property
    def too_slow(self) -> str:
        return f"it ran for more than {self.seconds:g} seconds (--time-limit raises that)"

    @property
    def too_large(self) -> str:
        return f"it needs more than {self.megabytes:,} MB (--memory-limit raises that)"


class LimitExceeded(BadInput):
    """A rule was stopped. The message names the rule and the limit."""


class Cancelled(Exception):
    """`cancel` was called while a question was being answered."""


class Stopped(Exception):
    """A back end gave up, for the reason given. The driver knows which rule to blame."""


class Watchdog:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.on_stop: Callable[[], None] = lambda: None
        self._verdict: Exception | None = None
        self._deadline: float | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Spans one question, however many relations it takes."""
        self._verdict = self._deadline = None
        finished = threading.Event()
        poller = threading.Thread(target=self._poll, args=[finished], daemon=True)
        poller.start()
        try:
            yield
        finally:
            finished.set()
            poller.join()  # or its last interrupt could hit the next question

    @contextmanager
    def timing(self) -> Iterator[None]:
        self._deadline = time.monotonic() + self.limits.seconds
        try:
            self.check()
            yield
            self.check()  # or the next relation would get the blame
        finally:
            self._deadline = None

    def check(self) -> None:
        if self._verdict:
            raise self._verdict

    def cancel(self) -> None:
        self._verdict = Cancelled()

    def _poll(self, finished: threading.Event) -> None:
        if finished.wait(_POLL_SECONDS):
            return
        import psutil

        process = psutil.Process()
        baseline = process.memory_info().rss
        while not finished.wait(_POLL_SECONDS):
            deadline = self._deadline
            if deadline is None:
                continue
            if time.monotonic() > deadline:
                self._verdict = self._verdict or Stopped(self.limits.too_slow)
            elif process.memory_info().rss - baseline > self.limits.megabytes * 1_000_000:
                self._verdict = self._verdict or Stopped(self.limits.too_large)
            # An interrupt between two statements is lost, so it is repeated until the question ends.
            if self._verdict:
                self.on_stop()
