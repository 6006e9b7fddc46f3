"""Search quality and speed as a library grows, and what edges learnt from some tasks do for others.

    python benchmarks/search.py LIBRARY TASKS [--yardstick PYTHON]

TASKS has a JSON object a line: {"query": "...", "gold": [["folder/of/a/needed/skill", "an/accepted/copy"], ...]}.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from measuring import heading, row

from skilllog import BadInput, Library, Refused
from skilllog.engine.repository import Inventory, Repository, Skill, discover
from skilllog.engine.search import DEFAULT_MODEL, Embedder, Index, open_embedder

SIZES = (200, 500, 1000)
SHORT_QUERIES = ("extract tables from a pdf", "review a pull request", "plot a time series", "deploy to kubernetes")


class Task(NamedTuple):
    query: str
    gold: list[list[str]]


def read_tasks(file: Path) -> list[Task]:
    rows = map(json.loads, filter(str.strip, file.read_text(encoding="utf-8").splitlines()))
    return [Task(row["query"], row["gold"]) for row in rows]


def percent(outcomes: Sequence[bool]) -> str:
    return f"{100 * statistics.mean(outcomes):.1f}"


def quality(index: Index, tasks: Sequence[Task]) -> list[str]:
    """The tasks with a needed skill first, with one in the top 5, and with all of them in the top 10."""
    outcomes = []
    for task in tasks:
        paths = [match.path for match in index.search(task.query, 10)]
        found = [[not set(copies).isdisjoint(paths[:top]) for copies in task.gold] for top in (1, 5, 10)]
        outcomes.append((any(found[0]), any(found[1]), all(found[2])))
    return [percent(column) for column in zip(*outcomes, strict=True)]


def median_seconds(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The jobs take turns, so that other load on the machine falls on all alike. A first round fills the caches."""
    taken: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, times in zip(jobs, taken, strict=True):
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return [statistics.median(times[1:]) for times in taken]


def warm_speed(
    search: Callable[[str], object], embedder: Embedder, queries: Sequence[str] = SHORT_QUERIES, rounds: int = 30
) -> str:
    """The queries take turns, so that none finds its vector kept from the search before."""
    jobs = [job for query in queries for job in (partial(search, query), partial(embedder.embed, [query]))]
    seconds = median_seconds(jobs, rounds)
    return f"{sum(seconds[::2]) / sum(seconds[1::2]):.2f} ({1000 * statistics.mean(seconds[::2]):.1f} ms)"


def growth(skills: Sequence[Skill], tasks: Sequence[Task], embedder: Embedder) -> None:
    """Each library holds the needed skills and the one before it, and is filled up at random."""
    needed = {path for task in tasks for copies in task.gold for path in copies}
    ordered = sorted(random.Random(0).sample(skills, len(skills)), key=lambda skill: skill.path not in needed)
    heading("Skills", "First", "Top 5", "All in top 10", "By words alone", "Short query / embedding it")
    for size in [*(size for size in SIZES if len(needed) <= size < len(skills)), len(skills)]:
        kept = {skill.id for skill in ordered[:size]}
        some = [skill for skill in skills if skill.id in kept]
        index = Index(some, embedder)
        by_words = " / ".join(quality(Index(some, None), tasks))
        row(size, *quality(index, tasks), by_words, warm_speed(index.search, embedder))


def answers(library: Library, tasks: Sequence[Task]) -> list[tuple[bool, int, int]]:
    """For each task: whether all its needs are met, how many only by a neighbour, and how many neighbours came."""
    outcomes = []
    for task in tasks:
        found = library.search(task.query)
        matches, neighbors = {each.path for each in found.matches}, {each.path for each in found.neighbors}
        missed = [copies for copies in task.gold if matches.isdisjoint(copies)]
        met = sum(not neighbors.isdisjoint(copies) for copies in missed)
        outcomes.append((met == len(missed), met, len(neighbors)))
    return outcomes


def learning(root: Path, skills: Sequence[Skill], tasks: Sequence[Task]) -> None:
    """Each half of the tasks in turn teaches an empty log that the skills of one task compose with each other."""
    ids = {skill.path: skill.id for skill in skills}
    before, others, own = [], [], []
    for teaching, held_out in ((tasks[::2], tasks[1::2]), (tasks[1::2], tasks[::2])):
        with (
            tempfile.TemporaryDirectory() as scratch,
            Library.open(root, store=Path(scratch, "log.sqlite"), model=DEFAULT_MODEL) as library,
        ):
            before += answers(library, held_out)
            for number, task in enumerate(teaching):
                for a, b in combinations([ids[copies[0]] for copies in task.gold], 2):
                    with suppress(Refused):
                        library.edit_edge("add", a, "composes_with", b, reason="used together", task=str(number))
            others += answers(library, held_out)
            own += answers(library, teaching)
    heading("Edges learnt from", "All in the answer", "Needed skills found as neighbours", "Neighbours a task")
    for name, outcomes in (("No task", before), ("The other half", others), ("The task's own half", own)):
        complete, met, shown = zip(*outcomes, strict=True)
        row(name, percent(complete), sum(met), f"{statistics.mean(shown):.1f}")


def whole_search(root: Path, tasks: Sequence[Task], embedder: Embedder) -> None:
    with Library.open(root, model=DEFAULT_MODEL) as library:
        heading("Request", "A search with its bundle, neighbours and conflicts / embedding the request")
        row("A few words", warm_speed(library.search, embedder))
        for words in (20, 60):
            openings = [" ".join(task.query.split()[:words]) for task in tasks]
            row(f"A task's first {words} words", warm_speed(library.search, embedder, openings, rounds=3))


def cold_speed(library: Path, yardstick: str) -> None:
    commands = [
        [sys.executable, "-m", "skilllog", "search", SHORT_QUERIES[0], "-L", str(library)],
        [yardstick, "-c", "import sentence_transformers"],
    ]
    jobs = [partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL) for command in commands]
    search, importing = median_seconds(jobs, 5)
    heading("Cold search", "Importing sentence-transformers", "Ratio")
    row(f"{search:.2f} s", f"{importing:.2f} s", f"{search / importing:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("tasks", type=Path)
    parser.add_argument(
        "--yardstick", metavar="PYTHON", help="a Python with sentence-transformers, to time a cold start"
    )
    arguments = parser.parse_args()
    try:
        tasks, embedder = read_tasks(arguments.tasks), open_embedder()
    except (BadInput, OSError, ValueError, KeyError) as error:
        parser.error(str(error))
    roots = [arguments.library]
    skills = Repository(roots, Inventory(discover(roots))).reading.skills
    if not (skills and tasks):
        parser.error("there must be at least one skill and one task")
    if absent := {path for task in tasks for copies in task.gold for path in copies} - {each.path for each in skills}:
        parser.error(f"a task needs {min(absent)}, which the library lacks")
    growth(skills, tasks, embedder)
    learning(arguments.library, skills, tasks)
    whole_search(arguments.library, tasks, embedder)
    if arguments.yardstick:
        cold_speed(arguments.library, arguments.yardstick)


if __name__ == "__main__":
    main()
