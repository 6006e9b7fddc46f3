"""What a search costs as the log grows, against the same search with the shortest log.

    python benchmarks/long_log.py [RUNS...]

Each task runs a skill after the two that it needs, each run has a request, and some tasks fail. A search reads
each skill's newest tasks and requests, so its cost rises until a log has that many, as 10,000 runs do here.
Matching goes by words alone, so that no model's time hides the log's. Times are the processor's.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

from measuring import heading, row

from skilllog import Library
from skilllog.engine.log import LogEntry, SQLiteLog

SKILLS = 40
ROUNDS = 15


def runs() -> Iterator[LogEntry]:
    chance, numbers = random.Random(1), count(1)
    for task in count():
        last = chance.randrange(SKILLS)
        for skill in (last // 4, last // 2, last):
            outcome = "failed" if skill == last and chance.random() < 0.3 else "ok"
            details = {"outcome": outcome, "request": f"some topic{skill} for client{chance.randrange(1000)}"}
            yield LogEntry(number=next(numbers), action="run", source=f"s{skill}", task=f"t{task}", details=details)


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def costs(root: Path, size: int) -> tuple[float, float, float]:
    """The seconds of a search, of one that follows a new run, and of opening the library for the first."""
    store = root / f"{size}.sqlite"
    with SQLiteLog(store).writing() as transaction:
        transaction.append(list(islice(runs(), size)))
    with Library.open(root, store=store, model="none") as library:
        opening = seconds(lambda: library.search("topic0"))
        plain, after_a_run = [], []
        for number in range(SKILLS - ROUNDS, SKILLS):
            request = f"do topic{number}"
            library.record(f"s{number}", ok=True, task=f"new{number}", request=request)
            after_a_run.append(seconds(lambda: library.search(request)))  # noqa: B023 - called at once
            plain.append(seconds(lambda: library.search(f"topic{number - ROUNDS}")))  # noqa: B023
    return statistics.median(plain), statistics.median(after_a_run), opening


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000], metavar="RUNS")
    sizes = sorted(set(parser.parse_args().sizes))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for number in range(SKILLS):
            (root / f"s{number}").mkdir()
            (root / f"s{number}/SKILL.md").write_text(f"---\nname: s{number}\ndescription: Does topic{number}.\n---\n")
        with Library.open(root, model="none") as library:
            library.search("topic0")  # so that the shortest log does not pay for the imports
        measured = [costs(root, size) for size in sizes]
    heading("Runs", "A search", "A search after a new run", "Opening, with the first search")
    for size, figures in zip(sizes, measured, strict=True):
        pairs = zip(figures, measured[0], strict=True)
        row(f"{size:,}", *(f"{own / shortest:.2f} ({1000 * own:,.1f} ms)" for own, shortest in pairs))


if __name__ == "__main__":
    main()
