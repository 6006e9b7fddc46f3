"""Starts work on the library as Textual workers. The work never touches a widget; its callbacks may."""

import asyncio
from collections.abc import Callable
from typing import Any

from textual.app import App
from textual.notifications import SeverityLevel

from skilllog import Cancelled, Refused
from skilllog.cli.commands.context import fault_text
from skilllog.engine.printing import printable

from ..work import Job, JobQueue, Result


class Jobs:
    def __init__(self, app: App[Any], queue: JobQueue) -> None:
        self._app, self.queue = app, queue
        self._latest: dict[str, Job[Any]] = {}

    def start(
        self,
        title: str,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Callable[[str], object] | None = None,
        *,
        background: bool = False,
    ) -> None:
        """Queues work, replacing any job of this title, whose callbacks then never run. `failed` gets the message."""
        self.drop(title)
        job = self._latest[title] = self.queue.submit(Job(title, work, background=background))
        self._app.run_worker(self._follow(job, done, failed), title)

    def drop(self, title: str) -> None:
        if job := self._latest.pop(title, None):
            self.queue.cancel(job)

    @property
    def is_busy(self) -> bool:
        return bool(self._latest)

    def cancel_running(self) -> None:
        if job := self.queue.running:
            self.queue.cancel(job)

    def notify(self, message: str, severity: SeverityLevel = "information") -> None:
        """Shows a passing message, in which nothing is read as markup."""
        self._app.notify(printable(message, keep="\n"), severity=severity, markup=False)

    async def _follow(
        self, job: Job[Result], done: Callable[[Result], object], failed: Callable[[str], object] | None
    ) -> None:
        fault: Exception | None = None
        try:
            result = await asyncio.wrap_future(job.future)
        except Exception as raised:
            fault = raised
        if self._latest.get(job.title) is not job or not self._app.is_running:
            return
        del self._latest[job.title]
        if fault is None:
            done(result)
        elif failed:
            failed(fault_text(fault))
        elif not isinstance(fault, Cancelled):
            self.notify(f"Refused: {fault}" if isinstance(fault, Refused) else fault_text(fault), "error")
