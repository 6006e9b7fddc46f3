"""How soon the terminal app answers, as a user sees it: from outside, through a pseudo-terminal.

python benchmarks/terminal.py [SIZE_OR_LIBRARY]... [--runs 3] [--moves 40]

The default, 2,000 skills, takes a minute or two. A larger size is run once, since 20,000 takes several minutes.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pexpect
from measuring import SKILLLOG, heading, row, run

ROWS, COLUMNS = 50, 160
PATIENCE_SECONDS = 300
DEFAULT_SIZE = 2000
ARROWS = {"down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D"}
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Reading the library")

Empty().run()
"""


def write_library(root: Path, size: int) -> None:
    """Each skill depends on up to three of the fifty before it, and 300 depend on the first."""
    chance = random.Random(size)
    body = "## Steps\n\n" + "1. Read the **input**, check it, and write `output.csv`.\n" * 40
    for number in range(size):
        needs = {chance.randrange(max(0, number - 50), number) for _ in range(3 if number else 0)}
        needs |= {0} if 0 < number <= 300 else set()
        edges = ", ".join(f"skill-{each}" for each in sorted(needs))
        folder = root / f"group-{number // 1000}" / f"skill-{number}"
        folder.mkdir(parents=True)
        front = f"name: skill-{number}\ndescription: Does job {number}.\ndepends-on: [{edges}]"
        (folder / "SKILL.md").write_text(f"---\n{front}\n---\n# Job {number}\n\n{body}", encoding="utf-8")


def start(root: Path | None) -> tuple[pexpect.spawn, float]:
    """The app or, with no root, an empty Textual one, and the seconds from starting Python to its first frame."""
    environment = os.environ | {"TERM": "xterm-256color", "SKILLLOG_MODEL": "none"}
    arguments = ["-m", "skilllog", "tui", "-L", str(root)] if root else ["-c", EMPTY_APP]
    started = time.perf_counter()
    app = pexpect.spawn(
        sys.executable, arguments, env=environment, dimensions=(ROWS, COLUMNS), timeout=PATIENCE_SECONDS
    )
    app.delaybeforesend = app.delayafterread = None
    app.expect_exact("Reading the library")
    return app, time.perf_counter() - started


def wait_for_quiet(app: pexpect.spawn, seconds: float) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    with suppress(pexpect.TIMEOUT):
        while app.read_nonblocking(1 << 20, seconds):
            if time.monotonic() > deadline:
                sys.exit(f"the app was still drawing after {PATIENCE_SECONDS} s")
    app.expect([pexpect.TIMEOUT, rb"(?s).+"], timeout=0)


def move(app: pexpect.spawn, chance: random.Random) -> float | None:
    """Milliseconds from Enter on a neighbour until the foot of its graph is drawn. None where the keys found none."""
    app.send(ARROWS[chance.choice(["left", "right"])] + ARROWS["down"] * chance.randrange(2))
    if app.expect_exact([".md:", "Enter draws them all", pexpect.TIMEOUT], timeout=0.5):
        return None
    wait_for_quiet(app, 0.1)
    started = time.perf_counter()
    app.send("\r")
    has_moved = app.expect_exact(["all types", pexpect.TIMEOUT], timeout=2) == 0
    elapsed = 1000 * (time.perf_counter() - started)
    wait_for_quiet(app, 0.2)
    return elapsed if has_moved else None


def empty_cache(scratch: Path) -> None:
    os.environ["SKILLLOG_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)


def measure(name: str, root: Path, runs: int, most_moves: int, scratch: Path) -> None:
    """The first map and the first check take turns, and each starts with an empty cache."""
    turns = []
    for turn in range(1, runs + 1):
        print(f"{name}: run {turn} of {runs}", file=sys.stderr)
        app, empty_frame = start(None)
        app.close(force=True)
        empty_cache(scratch)
        check = run([*SKILLLOG, "check", "-L", root]).seconds
        empty_cache(scratch)
        app, frame = start(root)
        shown = time.perf_counter()
        app.expect_exact("enter opens")
        turns.append((empty_frame, frame, check, frame + time.perf_counter() - shown))
        if turn < runs:
            app.close(force=True)
    wait_for_quiet(app, 3)  # the spinner turns until the first check has ended
    app.send("1")
    wait_for_quiet(app, 1)
    chance = random.Random(0)
    moves = sorted(filter(None, (move(app, chance) for _ in range(most_moves))))
    app.close(force=True)
    empty_frame, frame, check, first_map = map(statistics.median, zip(*turns, strict=True))
    row(
        name,
        f"{frame:.2f} s ({frame / empty_frame:.2f})",
        f"{check:.2f} s",
        f"{first_map:.2f} s ({first_map / check:.2f})",
        *([f"{statistics.median(moves):.0f} ms", f"{moves[len(moves) * 95 // 100]:.0f} ms"] if moves else "--"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", default=[str(DEFAULT_SIZE)], help="a folder, or a size to generate")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--moves", type=int, default=40)
    arguments = parser.parse_args()
    firsts = "First frame (ratio to an empty Textual app)", "First check", "First map (ratio to the check)"
    heading("Library", *firsts, "Move to a neighbour, median", "95th percentile")
    for library in arguments.libraries:
        with tempfile.TemporaryDirectory() as folder:
            scratch, root, name = Path(folder), Path(library), Path(library).name
            runs = 1 if library.isdigit() and int(library) > DEFAULT_SIZE else arguments.runs
            if library.isdigit():
                root, name = scratch / "library", f"{int(library):,} generated"
                write_library(root, int(library))
            # This only warms the bytecode and the disk's cache, where a generated library is already.
            empty_cache(scratch)
            run([*SKILLLOG, "check", "-L", root / "group-0" / "skill-0" if library.isdigit() else root])
            measure(name, root, runs, arguments.moves, scratch)


if __name__ == "__main__":
    main()
