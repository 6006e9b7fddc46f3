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

from measuring import heading, row

from skilllog import BadInput, Library, Refused
from skilllog.engine.repository import EDGE_TYPES

WARM_UP = 20


def timed_edits(library: Library, seed: int) -> Iterator[tuple[float, bool]]:
    """Each edit's seconds, and whether it was accepted."""
    chance, skills = random.Random(seed), sorted(library.skills)
    stated = [tuple(map(str, edge)) for edge in library.table("stated_edge(A, Type, B)").rows]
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
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        libraries = [
            Library.open(root, store=Path(folder, f"{n}.sqlite")) for n, root in enumerate(arguments.libraries)
        ]
        runs = [timed_edits(library, arguments.seed) for library in libraries]
        # In turns, so that both sizes meet the same machine.
        rounds = [[next(run) for run in runs] for _ in range(WARM_UP + arguments.edits)][WARM_UP:]
    figures = []
    heading("Skills", "Refused", "Median ms", "Mean ms", "95th percentile ms", "95th / median")
    for library, edits in zip(libraries, zip(*rounds, strict=True), strict=True):
        times = [1000 * seconds for seconds, _ in edits]
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        figures.append((median, statistics.mean(times), slow))
        refused = sum(not accepted for _, accepted in edits)
        row(f"{len(library.skills):,}", refused, *(f"{each:.1f}" for each in figures[-1]), f"{slow / median:.1f}x")
    row("large / small", "", *(f"{large / small:.2f}x" for small, large in zip(*figures, strict=True)), "")


if __name__ == "__main__":
    main()
