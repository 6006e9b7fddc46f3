"""What the benchmarks share: running a whole process, and printing a Markdown table."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SKILLLOG = (sys.executable, "-m", "skilllog")

# An installed package has its bytecode, and a checkout must be allowed to write it.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    out: bytes


def run(command: Sequence[str | Path], folder: Path | None = None, limit: float | None = None) -> Run | None:
    """None where it ran past the limit. Findings and "no plan" are answers, so only a status above 1 is a failure."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=out, stderr=errors)
        timer = threading.Timer(limit or 0, process.kill)
        if limit:
            timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        timer.cancel()
        out.seek(0), errors.seek(0)
        if limit and seconds >= limit:
            return None
        printed = out.read()
        if process.returncode not in ((0, 1) if printed else (0,)):  # a traceback has status 1 too
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode(errors='replace')}")
        return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), printed)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
