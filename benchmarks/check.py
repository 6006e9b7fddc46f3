"""`skilllog check` beside agnix on one library, and its cost as a library grows. Whole processes, taken in turns.

python benchmarks/check.py LIBRARY --agnix PATH [--runs 7]
python benchmarks/check.py LIBRARY --copies 1 4 16
"""

import argparse
import os
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from measuring import SKILLLOG, heading, row, run


def seconds(command: list[str | Path], cache: Path) -> float:
    os.environ["SKILLLOG_CACHE_DIR"] = str(cache)
    return run(command).seconds


def beside_agnix(library: Path, agnix: Path, runs: int, scratch: Path) -> None:
    check = [*SKILLLOG, "check", "-L", library]
    commands = {"agnix": [agnix, library], "first check": check, "repeated check": check}
    times = defaultdict(list)
    for turn in range(runs + 1):
        for name, command in commands.items():
            # Each turn starts with an empty cache, so its first check compiles the rules too.
            times[name].append(seconds(command, scratch / f"cache{turn}"))
    # The first turn only warms the disk's cache and the bytecode.
    medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
    heading("Run", "Seconds", "Ratio to agnix")
    for name, median in medians.items():
        row(name, f"{median:.2f}", f"{median / medians['agnix']:.2f}")


def growth(library: Path, counts: list[int], scratch: Path) -> None:
    """Copies are the hard case: every name, body and description has that many twins."""
    seconds([*SKILLLOG, "check", "-L", library], scratch / "warm")
    heading("Copies", "First, s", "Repeated, s", "First for each copy, as a ratio")
    grown, least = scratch / "library", None
    for count in sorted(counts):
        for number in range(count):
            if not (grown / str(number)).exists():
                shutil.copytree(library, grown / str(number), symlinks=True)
        first, repeated = (seconds([*SKILLLOG, "check", "-L", grown], scratch / f"cache{count}") for _ in range(2))
        least = least or first / count
        row(count, f"{first:.2f}", f"{repeated:.2f}", f"{first / count / least:.2f}")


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
