"""Exact household plans from the clean library, from one with the six debts, and from that one maintained.

    python benchmarks/upkeep_household.py TASKS [--sizes 200 2000] [--sample N]

TASKS has an ALFRED task a line: {"task_type", "pddl_params", "plan"}. Copies of the skills fill the library up.
"""

import argparse
import json
import random
import runpy
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from measuring import heading, row
from upkeep_debts import SEEDS, variants, wilson, write_degraded

from skilllog import Library

HOUSEHOLD = Path(__file__).parent.parent / "examples" / "household"

answer = runpy.run_path(str(HOUSEHOLD / "solve.py"))["answer"]


def comparable(plan: list[list[str]]) -> list[list[str]]:
    """Where the agent walks to depends on the scene."""
    return [step[:1] if step[0] == "GotoLocation" else step for step in plan]


def exact_share(library: Library, tasks: list[dict[str, Any]]) -> float:
    goals = [json.dumps({key: task[key] for key in ("task_type", "pddl_params")}, sort_keys=True) for task in tasks]
    plans = {goal: comparable(answer(library, goal)["plan"]) for goal in set(goals)}
    return statistics.mean(plans[goal] == comparable(task["plan"]) for goal, task in zip(goals, tasks, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--sample", type=int, default=50, help="tasks for the unmaintained library, which plans slowly")
    arguments = parser.parse_args()
    tasks = list(map(json.loads, arguments.tasks.read_text(encoding="utf-8").splitlines()))
    sample = random.Random(0).sample(tasks, min(arguments.sample, len(tasks)))
    clean = Library.open(HOUSEHOLD / "skills", model="none")
    heading("Skills", "Library", "Skills left", "Tasks", "Exact plans", "By seed")
    for some in (tasks, sample):
        row(len(clean.skills), "clean", len(clean.skills), len(some), wilson(exact_share(clean, some), len(some)), "")
    for size in arguments.sizes:
        found = defaultdict(list)
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as scratch:
                write_degraded(list(clean.skills.values()), size, seed, Path(scratch))
                for name, library in variants(Path(scratch)):
                    for some in (sample,) if name == "unmaintained" else (sample, tasks):
                        found[name, len(some)].append((len(library.skills), exact_share(library, some)))
        for (name, count), results in found.items():
            left, shares = zip(*results, strict=True)
            by_seed = ", ".join(f"{100 * share:.1f}" for share in shares)
            row(size, name, round(statistics.mean(left)), count, wilson(statistics.mean(shares), count), by_seed)


if __name__ == "__main__":
    main()
