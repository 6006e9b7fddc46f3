import os
import subprocess
import sys

import pytest

from skilllog.engine.files import cache, forking
from skilllog.engine.files.forking import map_forked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="work is forked only on Linux")


def test_shares_are_done_in_other_processes_and_come_back_in_order():
    results = map_forked(lambda share: (share, os.getpid()), "abc")
    assert [share for share, _ in results] == ["a", "b", "c"]
    assert len({process for _, process in results}) == 3


def test_the_share_of_a_process_that_dies_is_done_here():
    parent = os.getpid()
    assert map_forked(lambda share: share if os.getpid() == parent else os._exit(1), "ab") == ["a", "b"]


def test_only_a_process_with_no_thread_but_its_progress_line_forks():
    script = """
import os, sys, threading
from skilllog.engine.files.forking import usable_cores
from skilllog.cli.output import ProgressLine
os.sched_getaffinity, sys.stderr.isatty = lambda _: {0, 1}, lambda: True
ProgressLine().update("Working", 0, None)
print(threading.active_count(), usable_cores())
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(usable_cores())
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == [
        "2",
        "2",
        "1",
    ]


def test_a_forked_map_gives_each_text_its_own_value(monkeypatch):
    monkeypatch.setattr(cache, "_CHARACTERS_PER_PROCESS", 1)
    monkeypatch.setattr(forking, "usable_cores", lambda: 3)
    texts = ["a", "bb", "cc", "d"]
    found = cache.cached_map("test", lambda text: f"{text} {os.getpid()}".encode(), texts)
    assert [found[text].split()[0].decode() for text in texts] == texts
    assert len({value.split()[1] for value in found.values()}) == 3
    assert cache.cached_map("test", lambda text: b"not cached", texts) == found


def test_processes_share_the_tickets():
    with forking.tickets(50) as take:
        assert sum(map_forked(lambda _: sum(iter(take, False)), "abc")) == 50
