"""Ctrl-C ends a command quietly, whenever it comes."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from skilllog import Library

AT_IMPORT = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
module = sys.argv.pop(1)
sys.addaudithook(lambda event, args: event == "import" and args[0] == module and signal.raise_signal(signal.SIGINT))
from skilllog.cli import main
main()
"""
# Interrupts the command once it waits in a statement.
AT_LOCK = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def hook(frame, event, function):
    if event == "c_call" and function.__name__ == "execute" and frame.f_locals.get("sql", "").startswith(statement):
        sys.setprofile(None)
        import threading, os
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
statement = sys.argv.pop(1)
sys.addaudithook(lambda event, args: event == "sqlite3.connect" and sys.setprofile(hook))
from skilllog.cli import main
main()
"""


def run(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=90, check=False)


@pytest.mark.parametrize("module", ["lazy_loader", "argparse", "yaml"])
def test_while_starting(make_library, module):
    done = run(AT_IMPORT, module, "check", "-L", make_library({"a": "tags: [x]"}))
    assert (done.returncode, done.stderr.strip()) == (128 + signal.SIGINT, "")


@pytest.mark.parametrize(
    ("lock", "waits_at"), [("EXCLUSIVE", "SELECT"), ("IMMEDIATE", "BEGIN IMMEDIATE"), ("", "COMMIT")]
)
def test_while_the_log_is_locked(make_library, lock, waits_at):
    library = Library.open(root := make_library({"a": ""}))
    library.record("a", ok=True)
    with closing(sqlite3.connect(root / ".skilllog/log.sqlite", isolation_level=None)) as database:
        database.execute(f"BEGIN {lock}")
        database.execute("SELECT * FROM entries").fetchall()
        done = run(AT_LOCK, waits_at, "record", "a", "--ok", "-L", root)
    assert (done.returncode, done.stderr.strip()) == (128 + signal.SIGINT, "")
    assert len(library.log()) == 1
