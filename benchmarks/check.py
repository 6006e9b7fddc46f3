"""A check beside agnix, as a library grows, and with `--since`. Whole processes, taken in turns.

python benchmarks/check.py LIBRARY... --agnix PATH [--runs 7]
python benchmarks/check.py LIBRARY --copies 1 4 16
python benchmarks/check.py LIBRARY... --since [--runs 7]
"""

import argparse
import os
import shutil
import statistics
import subprocess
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
    """Copies are the hard case, as every name has twins. Each text gains a line, so the cache cannot help."""
    seconds([*SKILLLOG, "check", "-L", library], scratch / "warm")
    heading("Copies", "First check, s (ratio)", "MB (ratio)", "Repeated, s")
    grown, least = scratch / "library", None
    check = [*SKILLLOG, "check", "-L", grown]
    for count in sorted(counts):
        for copy in (grown / str(number) for number in range(count) if not (grown / str(number)).exists()):
            shutil.copytree(library, copy, symlinks=True)
            for file in (each for each in copy.rglob("*.md") if each.is_file() and not each.is_symlink()):
                file.write_bytes(file.read_bytes() + f"\nCopy {copy.name}.\n".encode())
        os.environ["SKILLLOG_CACHE_DIR"] = str(scratch / f"cache{count}")
        first, repeated = run(check), run(check)
        least = least or first
        time, memory = first.seconds / least.seconds, first.megabytes / least.megabytes
        row(
            count,
            f"{first.seconds:.2f} ({time:.1f})",
            f"{first.megabytes:.0f} ({memory:.1f})",
            f"{repeated.seconds:.2f}",
        )


def changed_copy(library: Path, scratch: Path) -> Path:
    """A repository with the library as its one commit, and one skill removed since."""
    copy = Path(tempfile.mkdtemp(dir=scratch), library.resolve().name)
    shutil.copytree(library, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    git = ["git", "-C", copy, "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    # The objects are packed, as a clone's are.
    for command in ("init", "add --all --force", "-c gc.auto=0 commit --message before", "gc"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    skills = sorted(copy.rglob("SKILL.md"))
    skills[len(skills) // 2].unlink()
    return copy


def beside_first_check(libraries: list[Path], runs: int, scratch: Path) -> None:
    def show(name: str, times: Sequence[float]) -> None:
        row(name, f"{times[0]:.2f}", *(f"{each:.2f} ({each / times[0]:.2f})" for each in times[1:]))

    heading("Library", "First check, s", "First `--since HEAD`, s (ratio)", "Repeated `--since HEAD`")
    measured = []
    for library in libraries:
        check = [*SKILLLOG, "check", "--format", "json", "-L", changed_copy(library, scratch)]
        since, turns = [*check, "--since", "HEAD"], []
        for _ in range(runs + 1):
            first, second = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
            turns.append([seconds(check, first), seconds(since, second), seconds(since, second)])
        measured.append([statistics.median(taken) for taken in zip(*turns[1:], strict=True)])
        show(library.name, measured[-1])
    if len(libraries) > 1:
        show("sum", [sum(times) for times in zip(*measured, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--agnix", type=Path, default=shutil.which("agnix"), help="the agnix program")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--copies", type=int, nargs="+", help="measure growth instead")
    parser.add_argument("--since", action="store_true", help="measure `--since HEAD` beside a first check instead")
    arguments = parser.parse_args()
    if not (arguments.agnix or arguments.copies or arguments.since):
        parser.error("install agnix from PyPI, and name it with --agnix")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.copies:
            growth(arguments.libraries[0], arguments.copies, Path(scratch))
        elif arguments.since:
            beside_first_check(arguments.libraries, arguments.runs, Path(scratch))
        else:
            beside_agnix(arguments.libraries, arguments.agnix, arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
