"""Under `skilllog serve`, standard output holds the protocol and nothing else."""

import json
import sys
from subprocess import PIPE, Popen

# As a library does when its import fails in the thread that loads the model: before serving starts, or after it ends.
NOISY_SERVER = """
import atexit, sys
from skilllog.cli import main
from skilllog.engine.search.matching import Matching

Matching.prepare = lambda matching: print("early noise", flush=True)
atexit.register(print, "late noise")
sys.argv[1:1] = ["serve", "-L"]
main()
"""


def test_what_a_library_prints_goes_to_standard_error(make_library):
    command = [sys.executable, "-c", NOISY_SERVER, make_library({"a": ""})]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as server:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        rest, errors = server.communicate(timeout=60)
    assert rest == ""
    assert "early noise" in errors and "late noise" in errors
