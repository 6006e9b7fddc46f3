"""Through a real pseudo-terminal."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

UP = "\x1b[A"
# The line editor turns bracketed paste on when it takes the keyboard.
READY = "\x1b[?2004h"
INHERITED = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "PYTHON", "XDG_", "SKILLLOG_")


def spawn(*arguments):
    # LINES, COLUMNS, NO_COLOR and the like would override the terminal that the test sets up.
    environment = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
    environment |= {"TERM": "xterm-256color", "PROMPT_TOOLKIT_NO_CPR": "1", "PYTHONUTF8": "1"}
    command = ["-m", "skilllog", *map(str, arguments)]
    # A shell starts a background job with Ctrl-C ignored, and children inherit that.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"encoding": "utf-8", "dimensions": (12, 80), "timeout": 60, "preexec_fn": heed_interrupts}
    return pexpect.spawn(sys.executable, command, env=environment, **options)


def say(child, keys, *expected):
    child.expect_exact(READY)
    child.send(keys)
    for text in expected:
        child.expect_exact(text)


def status_of(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_the_repl(make_library):
    root = make_library({"report": "depends-on: chart", "chart": ""} | {f"s{n:02}": "" for n in range(12)})
    child = spawn("-L", root)
    child.expect_exact("14 skills in")
    say(child, f"{UP}\r", "chart", "1 row in")

    say(child, "top(S) if needs(S, _)\r", "...")
    child.send("and not needs(_, S).\r")
    child.expect_exact("defined top")
    assert "+top(S) if" in (Path(os.environ["XDG_STATE_HOME"]) / "skilllog/history").read_text()

    say(child, "show rep\t", "ort")
    child.send("\r")
    child.expect_exact("Does report.")

    say(child, "skill(S)\r", "s04", "14 rows in", "7 more rows")
    assert "s05" not in child.before
    say(child, "\r", "s05", "s11")

    say(child, "top(S\r\r", "error")
    say(child, "half typed\x03")
    say(child, "n(0). n(Y) if n(X) and Y = X + 1.\r", "defined n")
    say(child, "n(X)\r", "Working")
    child.sendintr()
    child.expect_exact("cancelled")

    make_library({"late": "depends-on: report"})
    say(child, "reload\r", "read 15 skills")
    say(child, "top(S)\r", "late", "1 row in")
    say(child, "\x04", "3 definitions not saved")
    assert status_of(child) == 0


def test_the_app_starts_and_leaves(make_library, tmp_path):
    child = spawn("tui", "-L", make_library({"report": "depends-on: chart", "chart": ""}))
    child.expect_exact("depends_on")
    child.send("q")
    assert status_of(child) == 0

    child = spawn("tui", "-L", make_library({}, root="empty"))
    child.expect_exact("error: found no skill")
    assert status_of(child) == 2

    child = spawn("tui", "-L", tmp_path / "missing")
    child.expect_exact("error: there is no folder")
    assert status_of(child) == 2
