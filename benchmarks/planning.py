"""Times warm plans on libraries of two sizes, taking turns, so that the ratio holds on a busy machine too.

    python benchmarks/planning.py [--sizes 2000 20000] [--model none] [--libraries SMALL LARGE]

Types follow a Zipf law, formats clash, and most skills have prerequisites. No request is timed twice.
Most of a first run goes to embedding the descriptions, for the last two rows. Later runs find the vectors in the cache.
"""

import argparse
import itertools
import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from skilllog import Library
from skilllog.engine.repository import Skill

REQUESTS = 60
WARM_UP = 10


def write_library(root: Path, size: int) -> Path:
    rng = random.Random(7)
    weights = list(itertools.accumulate(rank**-0.6 for rank in range(1, size // 2 + 1)))

    def ports(most: int) -> dict[str, str]:
        types = rng.choices(range(len(weights)), cum_weights=weights, k=rng.randint(1, most))
        return {f"t{each}": f"t{each}/{rng.choices(['json', 'csv', 'xml'], [8, 1, 1])[0]}" for each in types}

    for number in range(size):
        inputs, outputs, layer, team = ports(3), ports(2), number % 6, number // 120 * 120
        below = range(team + layer - 1, min(team + 120, size), 6) if layer else ()
        prerequisites = sorted({f"s{rng.choice(below)}" for _ in range(rng.randint(2, 5))}) if below else []
        front = {
            "name": f"s{number}",
            "description": f"Job {number}: turn {' and '.join(inputs)} into {' and '.join(outputs)}.",
            "depends-on": prerequisites,
            "conflicts-with": [f"s{number - 6}"] * (number % 50 == 49),
        }
        contract = {"inputs": inputs, "outputs": outputs, "validators": ["it is not empty"] * bool(number % 4)}
        folder = root / f"group{number // 1000}" / f"s{number}"
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\n{as_yaml(front)}---\n")
        (folder / "contract.yaml").write_text(as_yaml(contract))
    return root


def as_yaml(data: dict[str, Any]) -> str:
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in data.items())


def kinds(skill: Skill, side: str) -> list[str]:
    return [f"{slot.type}/{slot.format}" for slot in getattr(skill.contract, side)]


def requests_for(library: Library) -> dict[str, list[dict[str, Any]]]:
    rng, skills = random.Random(1), list(library.skills.values())
    free = [skill for skill in skills if not any(edge.type == "depends_on" for edge in skill.edges)]
    takers = defaultdict(list)
    for skill in free:
        for kind in kinds(skill, "inputs"):
            takers[kind].append(skill)

    def chain() -> dict[str, Any]:
        """Three skills that feed each other, with what else they take."""
        while True:
            walk = [rng.choice(free)]
            while len(walk) < 3 and (onward := takers[rng.choice(kinds(walk[-1], "outputs"))]):
                walk.append(rng.choice(onward))
            made = {kind for skill in walk for kind in kinds(skill, "outputs")}
            if len({skill.id for skill in walk}) == 3 and made.isdisjoint(kinds(walk[0], "inputs")):
                have = {kind for skill in walk for kind in kinds(skill, "inputs")} - made
                return {"have": sorted(have), "goal": kinds(walk[-1], "outputs")[:1]}

    makers = {
        "a goal three steps away": chain,
        "a goal at random": lambda: {
            "have": kinds(rng.choice(skills), "inputs"),
            "goal": kinds(rng.choice(skills), "outputs")[:1],
        },
        "words": lambda: {"task": f"Please do job {rng.choice(skills).name[1:]}"},
        "three steps in words": lambda: {"steps": [skill.description for skill in rng.sample(free, 3)]},
    }
    return {name: [make() for _ in range(WARM_UP + REQUESTS)] for name, make in makers.items()}


def measure(roots: list[Path], model: str | None) -> None:
    libraries = [Library.open(root, model=model) for root in roots]
    requests = list(map(requests_for, libraries))
    print(f"| Request | {' | '.join(f'{len(each.skills):,} skills' for each in libraries)} | Ratio of medians |")
    print("|---" * (len(libraries) + 2) + "|")
    for name in requests[0]:
        times: list[list[float]] = [[] for _ in libraries]
        plans: list[list[int]] = [[] for _ in libraries]
        for number in range(WARM_UP + REQUESTS):
            for place, library in enumerate(libraries):
                started = time.perf_counter()
                plan = library.plan(**requests[place][name][number])
                if number >= WARM_UP:
                    times[place].append(1000 * (time.perf_counter() - started))
                    plans[place] += [len(plan.steps)] * plan.ok
        medians = list(map(statistics.median, times))
        cells = [
            f"{median:.1f} ms, p90 {statistics.quantiles(each, n=10)[-1]:.0f}; "
            f"{len(found)} plans of {statistics.mean(found or [0]):.0f} steps"
            for median, each, found in zip(medians, times, plans, strict=True)
        ]
        print(f"| {name} | {' | '.join(cells)} | {medians[-1] / medians[0]:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--libraries", type=Path, nargs="+", help="libraries of the same shape, already written")
    parser.add_argument("--model", help="`none` for words alone")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        roots = arguments.libraries or [write_library(Path(folder, str(size)), size) for size in arguments.sizes]
        measure(roots, arguments.model)


if __name__ == "__main__":
    main()
