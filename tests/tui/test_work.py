import threading
from contextlib import closing

import pytest

from skilllog import Cancelled
from skilllog.tui.work import Job, JobQueue, report_progress


def test_background_work_gives_way_and_starts_again():
    started, interrupted, order = threading.Event(), threading.Event(), []

    def slow():
        started.set()
        if not order:
            interrupted.wait()
            raise Cancelled
        order.append("slow")

    with closing(JobQueue(interrupted.set)) as queue:
        behind = queue.submit(Job("", slow, background=True))
        started.wait()
        queue.submit(Job("", lambda: order.append("quick")))
        behind.future.result(30)
    assert order == ["quick", "slow"]


def test_work_that_only_reports_progress_can_be_cancelled():
    started = threading.Event()

    def endless():
        while True:
            report_progress("Embedding", 1, 2)
            started.set()

    with closing(JobQueue(lambda: None)) as queue:
        job = queue.submit(Job("", endless))
        started.wait()
        queue.cancel(job)
        with pytest.raises(Cancelled):
            job.future.result(30)
    assert job.progress == ("Embedding", 1, 2)


def test_work_that_gave_way_is_left_alone_when_it_starts_again():
    started, interrupted, runs = threading.Event(), threading.Event(), []

    def slow():
        runs.append("slow")
        if len(runs) == 1:
            started.set()
            interrupted.wait()
            raise Cancelled
        interrupted.clear()
        return interrupted.wait(0.2)

    with closing(JobQueue(interrupted.set)) as queue:
        behind = queue.submit(Job("", slow, background=True))
        started.wait()
        queue.submit(Job("", lambda: None))
        was_interrupted_again = behind.future.result(30)
    assert not was_interrupted_again


def test_no_thread_outlives_its_queue():
    with closing(JobQueue(lambda: None)) as queue:
        thread = queue.submit(Job("", threading.current_thread)).future.result(30)
    assert not thread.is_alive()
