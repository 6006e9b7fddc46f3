"""`skilllog check` beside agnix on one library, and its cost as a library grows. Whole processes, taken in turns.

python benchmarks/check.py LIBRARY --agnix PATH [--runs 7]
python benchmarks/check.py LIBRARY --copies 1 4 16
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

SKILLLOG = Path(sys.executable).with_name("skilllog")
TARGETS = {"first check": 4, "repeated check": 1}


def timed(command: list[str | Path], scratch: Path, cache: str) -> tuple[float, float]:
    """Wall and CPU seconds. Python keeps its bytecode, as it does after an install."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"SKILLLOG_CACHE_DIR": str(scratch / cache), "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    wall, after = time.perf_counter() - start, os.times()
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode(errors="replace"))
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def beside_agnix(library: Path, agnix: Path, runs: int, scratch: Path) -> None:
    check = [SKILLLOG, "check", "-L", library]
    commands = {"agnix": [agnix, library], "first check": check, "repeated check": check}
    times = defaultdict(list)
    for run in range(runs + 1):
        for name, command in commands.items():
            # Each run starts with an empty cache, so its first check compiles the rules too.
            times[name].append(timed(command, scratch, f"cache{run}"))
    # The first round only warms the disk's cache and the bytecode.
    medians = {
        name: [statistics.median(each) for each in zip(*taken[1:], strict=True)] for name, taken in times.items()
    }
    print(f"{'':16}{'wall s':>8}{'CPU s':>8}{'wall / agnix':>14}{'target':>8}")
    for name, (wall, cpu) in medians.items():
        print(f"{name:16}{wall:8.2f}{cpu:8.2f}{wall / medians['agnix'][0]:14.2f}{TARGETS.get(name, ''):>8}")


def growth(library: Path, counts: list[int], scratch: Path) -> None:
    """Copies are the hard case: every name, body and description has that many twins."""
    timed([SKILLLOG, "check", "-L", library], scratch, "warm")
    print(f"{'copies':>8}{'first s':>10}{'repeated s':>12}{'first / copy':>14}")
    grown, least = scratch / "library", None
    for count in sorted(counts):
        for number in range(count):
            if not (grown / str(number)).exists():
                shutil.copytree(library, grown / str(number), symlinks=True)
        first, repeated = (timed([SKILLLOG, "check", "-L", grown], scratch, f"cache{count}")[0] for _ in range(2))
        least = least or first / count
        print(f"{count:8}{first:10.2f}{repeated:12.2f}{first / count / least:13.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--agnix", type=Path, default=shutil.which("agnix"), help="the agnix program")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--copies", type=int, nargs="+", help="measure growth instead")
    arguments = parser.parse_args()
    if not (arguments.agnix or arguments.copies):
        parser.error("install agnix from PyPI, and name it with --agnix")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.copies:
            growth(arguments.library, arguments.copies, Path(scratch))
        else:
            beside_agnix(arguments.library, arguments.agnix, arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
