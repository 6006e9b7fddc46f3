"""Builds an index in another thread, so that a server need not keep its client waiting for vectors."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from .embedder import Progress
from .index import Index

# How long after the start a search still waits. Enough to load a model and cached vectors.
PATIENCE_SECONDS = 5.0

# A second build, as after a reload, then finds the first one's vectors in the cache.
_one_at_a_time = threading.Lock()


class BackgroundIndex:
    def __init__(self, build: Callable[[Progress], Index]) -> None:
        self.status = "starting"
        self._future: Future[Index] = Future()
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        # No daemon, since onnxruntime can abort a process that ends under it. `_report` stops the thread instead.
        threading.Thread(target=self._run, args=(build,), name="skilllog-vectors").start()

    def is_ready(self) -> bool:
        return bool(wait([self._future], max(self._deadline - time.monotonic(), 0)).done)

    def result(self) -> Index:
        """Waits for the index, and raises what its build raised."""
        return self._future.result()

    def _run(self, build: Callable[[Progress], Index]) -> None:
        try:
            with _one_at_a_time:
                index = build(self._report)
                index.prepare()
            self._future.set_result(index)
        except BaseException as error:  # whoever asks for the result gets it
            self._future.set_exception(error)

    def _report(self, task: str, done: int, total: int | None) -> None:
        if not (self._future.done() or threading.main_thread().is_alive()):
            raise SystemExit
        self.status = f"{task}, {done / total:.0%}" if total else task
