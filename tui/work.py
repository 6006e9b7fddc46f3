"""Runs work on a library off the main thread, one job at a time, so that it can be watched and cancelled."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from itertools import count
from queue import PriorityQueue
from typing import Any, Generic, TypeVar

from skilllog import Cancelled

Result = TypeVar("Result")

_INTERRUPT_SECONDS = 0.02
_CLOSING_SECONDS = 1.0


class Job(Generic[Result]):
    """Work with its progress. One in the `background` gives way to any other, and starts again afterwards."""

    def __init__(self, title: str, work: Callable[[], Result], *, background: bool = False) -> None:
        self.title, self.work, self.background = title, work, background
        self.future: Future[Result] = Future()
        self.future.set_running_or_notify_cancel()  # only the queue settles it
        self.progress: tuple[str, int, int | None] = (title, 0, None)
        self.started = time.monotonic()
        self.is_cancelled = self.is_preempted = False

    @property
    def must_stop(self) -> bool:
        return self.is_cancelled or self.is_preempted


_job_of_thread: ContextVar[Job[Any] | None] = ContextVar("job", default=None)


def report_progress(task: str, done: int, total: int | None) -> None:
    """The `progress` to open a library with. It updates the job, and can stop work such as embedding."""
    if job := _job_of_thread.get():
        job.progress = (job.title, 0, None) if done == total else (task, done, total)
        if done and done != total and job.must_stop:
            raise Cancelled


class JobQueue:
    """Runs jobs on one daemon thread, so that leaving never waits long. `interrupt` stops the question in progress."""

    def __init__(self, interrupt: Callable[[], None]) -> None:
        self.running: Job[Any] | None = None
        self._interrupt = interrupt
        self._waiting: PriorityQueue[tuple[bool, int, Job[Any] | None]] = PriorityQueue()
        self._order = count()
        self._changing = threading.RLock()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def submit(self, job: Job[Result]) -> Job[Result]:
        with self._changing:
            self._waiting.put((job.background, next(self._order), job))
            if (running := self.running) and running.background and not job.background and not running.is_preempted:
                running.is_preempted = True
                self._stop(running)
        return job

    def cancel(self, job: Job[Any]) -> None:
        """Stops a job. One that ends before it notices still gives its result: an edit is never cut in half."""
        if not (job.is_cancelled or job.future.done()):
            job.is_cancelled = True
            self._stop(job)

    def close(self) -> None:
        self._waiting.put((False, -1, None))
        if job := self.running:
            self.cancel(job)
        # A thread that is still in native code, if only to free a connection, aborts the process as Python ends.
        self._thread.join(_CLOSING_SECONDS)

    def _stop(self, job: Job[Any]) -> None:
        # An interrupt between two questions is lost, so it is repeated until the job ends.
        def insist() -> None:
            while True:
                with self._changing:
                    if self.running is not job or not job.must_stop:  # it may have started again since
                        return
                    self._interrupt()
                time.sleep(_INTERRUPT_SECONDS)

        threading.Thread(target=insist, daemon=True).start()

    def _serve(self) -> None:
        while job := self._waiting.get()[2]:
            try:
                job.future.set_result(self._run(job))
            except Exception as fault:
                if isinstance(fault, Cancelled) and job.is_preempted and not job.is_cancelled:
                    job.is_preempted = False
                    self.submit(job)
                else:
                    job.future.set_exception(fault)

    def _run(self, job: Job[Result]) -> Result:
        with self._changing:
            self.running = job
        _job_of_thread.set(job)
        try:
            if job.is_cancelled:
                raise Cancelled
            return job.work()
        finally:
            with self._changing:
                self.running = None
