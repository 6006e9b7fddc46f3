"""`skilllog check` and a query beside agnix, and a check's cost as a library grows. Whole processes, taken in turns.

python benchmarks/check.py LIBRARY... --agnix PATH [--runs 7]
python benchmarks/check.py LIBRARY --copies 1 4 16
"""

import argparse
import os
import shutil
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import SKILLLOG, heading, row, run


def seconds(command: list[str | Path], cache: Path) -> float:
    os.environ["SKILLLOG_CACHE_DIR"] = str(cache)
    return run(command).seconds


def medians(library: Path, agnix: Path, runs: int, scratch: Path) -> list[float]:
    """Of agnix, a first check, a repeated check and a repeated query."""
    check, query = [*SKILLLOG, "check", "-L", library], [*SKILLLOG, "query", "mentions(A, B)", "-L", library]
    turns = []
    for _ in range(runs + 1):
        cache = Path(tempfile.mkdtemp(dir=scratch))  # empty, as in CI
        turns.append([seconds(command, cache) for command in ([agnix, library], check, check, query)])
        shutil.rmtree(cache)
    # The first turn only warms the disk's cache and the bytecode.
    return [statistics.median(taken) for taken in zip(*turns[1:], strict=True)]


def beside_agnix(libraries: list[Path], agnix: Path, runs: int, scratch: Path) -> None:
    def show(name: str, times: Sequence[float]) -> None:
        row(name, f"{times[0]:.2f}", *(f"{each:.2f} ({each / times[0]:.2f})" for each in times[1:]))

    heading("Library", "agnix, s", "First check, s (ratio)", "Repeated check", "Repeated query")
    measured = []
    for library in libraries:
        measured.append(medians(library, agnix, runs, scratch))
        show(library.name, measured[-1])
    if len(libraries) > 1:
        show("sum", [sum(times) for times in zip(*measured, strict=True)])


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
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--agnix", type=Path, default=shutil.which("agnix"), help="the agnix program")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--copies", type=int, nargs="+", help="measure growth instead")
    arguments = parser.parse_args()
    if not (arguments.agnix or arguments.copies):
        parser.error("install agnix from PyPI, and name it with --agnix")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.copies:
            growth(arguments.libraries[0], arguments.copies, Path(scratch))
        else:
            beside_agnix(arguments.libraries, arguments.agnix, arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
