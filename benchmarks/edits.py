"""What an edit costs in a warm process, at two sizes of library.

    python benchmarks/edits.py SMALL LARGE

Edits are random, of every type and action, under the bundled invariants, and go to a log in a temporary folder.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from skilllog import EDGE_TYPES, BadInput, Library, Refused

WARM_UP = 20


def timed_edits(library: Library, seed: int) -> Iterator[tuple[float, bool]]:
    """Each edit's seconds, and whether it was accepted."""
    chance, skills = random.Random(seed), sorted(library.skills)
    stated = [tuple(map(str, row)) for row in library.table("stated_edge(A, Type, B)").rows]
    while True:
        action = chance.choice(["add", "add", "add", "remove", "retype", "reverse"])
        source, type_, target = chance.choice(stated)
        to = chance.choice(EDGE_TYPES) if action == "retype" else None
        if action == "add":
            source, type_, target = chance.choice(skills), chance.choice(EDGE_TYPES), chance.choice(skills)
        elif action == "reverse":  # closes a cycle, so that refusals and their proofs are timed too
            action, source, target = "add", target, source
        start, accepted = time.perf_counter(), False
        try:
            with suppress(Refused):
                accepted = library.edit_edge(action, source, type_, target, to=to, reason="benchmark").accepted
        except BadInput:
            continue
        yield time.perf_counter() - start, accepted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs=2, type=Path)
    parser.add_argument("--edits", type=int, default=300)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        libraries = [
            Library.open(root, store=Path(folder, f"{n}.sqlite")) for n, root in enumerate(arguments.libraries)
        ]
        runs = [timed_edits(library, seed=1) for library in libraries]
        # In turns, so that both sizes meet the same machine.
        rounds = [[next(run) for run in runs] for _ in range(WARM_UP + arguments.edits)][WARM_UP:]
    figures = []
    print("skills   refused median ms   mean ms   95th ms")
    for library, edits in zip(libraries, zip(*rounds, strict=True), strict=True):
        times = [1000 * seconds for seconds, _ in edits]
        figures.append((statistics.median(times), statistics.mean(times), statistics.quantiles(times, n=20)[-1]))
        refused = sum(not accepted for _, accepted in edits)
        print(f"{len(library.skills):<8,} {refused:>7}", *(f"{each:>9.1f}" for each in figures[-1]))
    ratios = [large / small for small, large in zip(*figures, strict=True)]
    print("large / small   ", *(f"{each:>9.2f}" for each in ratios))


if __name__ == "__main__":
    main()
