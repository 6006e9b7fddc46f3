import os
import subprocess
import sys

import pytest

from skilllog.engine.references import scanner
from skilllog.engine.repository import forking
from skilllog.engine.repository.forking import map_forked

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
from skilllog.engine.repository import usable_cores
from skilllog.render import ProgressLine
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


def test_a_forked_scan_finds_and_depends_on_the_same(scanner_of, monkeypatch):
    files = {f"s{n}/SKILL.md": f"Use the `s{n + 1}` skill and [it](x{n}/y.md)." for n in range(6)}
    alone, forked = (scanner_of(files)[0] for _ in range(2))
    skills = alone.layout.skills
    expected = list(map(alone.of, skills))
    monkeypatch.setattr(scanner, "_CHARACTERS_PER_PROCESS", 1)
    monkeypatch.setattr(forking, "usable_cores", lambda: 3)
    forked.scan_all()
    assert forked.layout.folders.listed == alone.layout.folders.listed
    assert list(map(forked.of, skills)) == expected
