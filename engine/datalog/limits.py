"""How rules are run: on which back end, and within which limits. Another thread can cancel a rule."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic, process_time, thread_time
from typing import Any, Literal, get_args

from skilllog import dsl
from skilllog.dsl import BadInput, Value

Engine = Literal["auto", "memory", "duckdb", "pydatalog"]
ENGINES: tuple[Engine, ...] = get_args(Engine)
BACKENDS = ENGINES[1:]


def known_engine(written: str) -> str:
    if written.lower() not in ENGINES:
        raise BadInput(f"there is no engine `{written}`; there are {', '.join(ENGINES)}")
    return written.lower()


_POLL_SECONDS = 0.05
# Most questions end sooner than this, and are spared the import that measures memory.
_UNMEASURED_SECONDS = 0.25
_WORK_BETWEEN_CHECKS = 5_000
# A search may read all of its text, and this much of it takes about as long as visiting a row.
_CHARACTERS_PER_ROW = 1_000


@dataclass(frozen=True)
class Limits:
    """`seconds` of processor time are for one relation, or a group that recurses together. `rows` is for an answer."""

    seconds: float = 20
    megabytes: int = 1400
    rows: int = 2_000_000

    @property
    def too_slow(self) -> str:
        return f"it ran for more than {self.seconds:g} seconds of processor time (--time-limit raises that)"

    @property
    def too_large(self) -> str:
        return f"it needs more than {self.megabytes:,} MB (--memory-limit raises that)"


class LimitExceeded(BadInput):
    """A rule was stopped. The message names the rule and the limit."""


class Cancelled(Exception):
    """`cancel` was called while a question was being answered."""


class Stopped(Exception):
    """A back end gave up, for the reason given. The driver knows which rule to blame."""


class TooMuchWork(Exception):
    """The question has used up its budget, and is better left to a way of answering that suits large ones."""


class Watchdog:
    """Holds a question to its limits. It needs no thread: whatever works for long calls `check` now and then.

    The wall clock only says when to look. What counts is processor time, so that a busy machine changes no result.
    `budget` is the most work that a question may do in Python, in rows visited.
    """

    def __init__(self, limits: Limits, budget: float = math.inf) -> None:
        self.limits, self.budget = limits, budget
        self.work = self._next_check = 0.0
        self.skips_inexact = False  # while set, a number that would be rounded gives no row
        self._is_cancelled = False
        self._clock: Callable[[], float] = thread_time
        self._deadline = self._next_poll = math.inf
        self._measured_from = math.inf
        self._baseline: int | None = None

    def start_question(self) -> None:
        self.work = self._next_check = 0
        self._is_cancelled, self._baseline = False, None
        self._measured_from = process_time() + _UNMEASURED_SECONDS

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Spans the work on one relation."""
        self._deadline, self._next_poll = self._clock() + self.limits.seconds, monotonic() + _POLL_SECONDS
        try:
            self.check()
            yield
            self.check()  # or the next relation would get the blame
        finally:
            self._deadline = self._next_poll = math.inf

    @contextmanager
    def on_other_threads(self) -> Iterator[None]:
        """Spans work that a back end does on threads of its own, whose time only the process's clock has."""
        self._change_clock(process_time)
        try:
            yield
        finally:
            self._change_clock(thread_time)

    def _change_clock(self, clock: Callable[[], float]) -> None:
        self._deadline, self._clock = self._deadline - self._clock() + clock(), clock

    def check(self) -> None:
        """Raises Cancelled or Stopped where the work must end."""
        if self._is_cancelled:
            raise Cancelled
        if (now := monotonic()) >= self._next_poll:
            if self._clock() > self._deadline:
                raise Stopped(self.limits.too_slow)
            if process_time() > self._measured_from:
                used = _resident_bytes()
                self._baseline = self._baseline or used
                if used - self._baseline > self.limits.megabytes * 1_000_000:
                    raise Stopped(self.limits.too_large)
            self._next_poll = now + _POLL_SECONDS

    def spend(self, work: float) -> None:
        self.work += work
        self.check()
        if self.work > self.budget:
            raise TooMuchWork
        self._next_check = min(self.work + _WORK_BETWEEN_CHECKS, self.budget)

    def meter(self, rows: Collection[Any]) -> Collection[Any]:
        """Counts the rows that a loop is about to visit, and gives them back."""
        self.work = work = self.work + len(rows) + 1
        if work > self._next_check:
            self.spend(0)
        return rows

    def call(self, function: Callable[..., Any], *args: object) -> Any:
        """Calls one of the language's functions. One call can build or search a long text, so it checks the limits."""
        self.check()
        try:
            return function(*args)
        except dsl.Inexact:
            if self.skips_inexact:
                return None
            raise

    def collect(self, search: Callable[..., Iterable[Value | None]], *texts: Value, counts: bool = False) -> set[Value]:
        """The distinct values of a many-valued function. Where its work `counts`, each search is charged for."""
        cost, found = counts * (1 + sum(len(str(text)) for text in texts) // _CHARACTERS_PER_ROW), set()
        self.spend(cost)
        for value in search(*texts):
            self.spend(cost)
            if value is not None:
                found.add(value)
        return found

    def cancel(self) -> None:
        self._is_cancelled = True


def _resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss
