"""Time and memory as a library grows, and how soon a running server answers after a change.

    python benchmarks/scale.py LIBRARY... [--only check health maintain plan server]

Commands run as whole processes, with an empty cache and no embedding model. Growth is per tenfold of skills,
from the library before. What is changed for the server is put back afterwards.
"""

import argparse
import math
import multiprocessing
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import SKILLLOG, Run, heading, row, run

from skilllog import Library
from skilllog.dsl import as_literal

COMMANDS = ("check", "health", "maintain", "plan")
CHANGES = 5


def arguments_of(command: str, library: Library) -> list[str]:
    """A plan is asked for what the last skill with a contract makes, from what that takes."""
    if command != "plan":
        return [command]
    contract = next(each.contract for each in reversed(list(library.skills.values())) if each.contract)
    have = [word for slot in contract.inputs or () for word in ("--have", f"{slot.type}/{slot.format}")]
    return [command, *have, "--goal", contract.outputs[0].type]


def warm(root: Path) -> None:
    """Or the disk would be timed, and only for the libraries that the system's cache has let go."""
    for file in filter(Path.is_file, root.rglob("*")):
        file.read_bytes()


def run_apart(command: list[str | Path]) -> Run:
    """Linux starts a child's peak memory at its parent's, and this process has held whole libraries."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(run, command).result()


def commands(roots: list[Path], chosen: list[str]) -> None:
    heading("Command", "Skills", "Seconds", "Growth", "MB", "Growth")
    asked = []
    for root in roots:
        with Library.open(root) as library:
            asked.append((root, len(library.skills), {command: arguments_of(command, library) for command in chosen}))
    for command in chosen:
        before = None
        for root, size, arguments in asked:
            with tempfile.TemporaryDirectory() as cache:
                os.environ["SKILLLOG_CACHE_DIR"] = cache
                warm(root)
                done = run_apart([*SKILLLOG, *arguments[command], "-L", root, "--model", "none", "--format", "json"])
            now = size, done.seconds, done.megabytes
            growth = [
                f"{(now[i] / before[i]) ** (1 / math.log10(size / before[0])):.1f}" if before else "" for i in (1, 2)
            ]
            row(command, f"{size:,}", f"{done.seconds:.1f}", growth[0], f"{done.megabytes:,.0f}", growth[1])
            before = now


def server(roots: list[Path]) -> None:
    heading("Question", "Skills", "Full load, s", "After an edit, s (ratio)", "After a new skill", "After its removal")
    for root in roots:
        for question in (search, query):
            question(Library.open(root, model="none"), "")  # fills the caches that a restart would find
            start, library = time.perf_counter(), Library.open(root, model="none")
            question(library, "")
            full = time.perf_counter() - start
            library.follow_files()
            turns = [after_changes(library, question, f"okapi{n}") for n in range(CHANGES)]
            after = (f"{each:.3f} ({each / full:.3f})" for each in map(statistics.median, zip(*turns, strict=True)))
            row(question.__name__, f"{len(library.skills):,}", f"{full:.2f}", *after)


def search(library: Library, word: str) -> bool:
    return bool(library.search(word or "anything").matches)


def query(library: Library, word: str) -> bool:
    skill = as_literal(next(reversed(library.skills)))
    library.query(f"needs({skill}, X)")
    return bool(library.query(f"body({skill}, Text) and contains(Text, {as_literal(word)})"))


def after_changes(library: Library, question: Callable[[Library, str], bool], word: str) -> list[float]:
    """The seconds to an answer after a word is added to the last skill, after a skill comes, and after it goes."""

    def until(is_seen: Callable[[], bool]) -> float:
        start = time.perf_counter()
        while library.refresh() or not is_seen():
            pass
        return time.perf_counter() - start

    skill = library.skills[next(reversed(library.skills))]
    file, added = skill.root / skill.file, skill.root / f"{skill.path}-{word}"
    original = file.read_bytes()
    try:
        file.write_bytes(original + f"\n{word}\n".encode())
        times = [until(lambda: question(library, word))]
        added.mkdir()
        (added / "SKILL.md").write_text(f"---\nname: {added.name}\ndescription: New.\n---\nnew{word}\n")
        times.append(until(lambda: question(library, f"new{word}")))
        shutil.rmtree(added)
        return [*times, until(lambda: not question(library, f"new{word}"))]
    finally:
        file.write_bytes(original)
        shutil.rmtree(added, ignore_errors=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*COMMANDS, "server"], default=[*COMMANDS, "server"])
    arguments = parser.parse_args()
    if "server" in arguments.only:
        server(arguments.libraries)
    if chosen := [command for command in COMMANDS if command in arguments.only]:
        commands(arguments.libraries, chosen)


if __name__ == "__main__":
    main()
