"""The same rules over the same CSV facts, in skilllog, clingo, Nemo and plain pyDatalog. Each run is a whole process.

    python benchmarks/engines.py LIBRARY... [--peers PYTHON]

The facts are taken from each library. PYTHON has `clingo` and `nemo-python` installed. Every engine must give the same
number of rows, and on the first library the same rows.
"""

import argparse
import csv
import json
import statistics
import sys
import tempfile
import zlib
from pathlib import Path

from measuring import SKILLLOG, Run, heading, row, run

from skilllog import Library

PROGRAMS = Path(__file__).with_suffix("")
# Each job's tables, and its answer's columns.
JOBS = {
    "comp": (["produces", "requires"], "A, B"),
    "red": (["produces", "requires"], "A, B"),
    "closure": (["depends_on"], "A, B"),
    "conflict": (["depends_on", "conflicts_with"], "S, A, B"),
    "cost": (["depends_on", "price"], "S, C"),
}
PEERS = {"clingo": "lp", "nemo": "rls", "pydatalog": "txt"}
PYDATALOG_SECONDS = 60


def write_facts(library: Library, folder: Path) -> None:
    ports, pairs = ("skill", "type", "format"), ("skill", "other")
    tables = {
        name: (header, library.table(f"{name}({', '.join(map(str.title, header))})").rows)
        for name, header in (("produces", ports), ("requires", ports), ("depends_on", pairs), ("conflicts_with", pairs))
    }
    tables["price"] = ("skill", "amount"), [(name, zlib.crc32(name.encode()) % 9 + 1) for name in library.skills]
    for name, (header, rows) in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([header, *rows])


def command(engine: str, job: str, folder: Path, peers: str, *, rows: bool) -> list[str]:
    tables, columns = JOBS[job]
    if engine != "skilllog":
        program, python = PROGRAMS / f"{job}.{PEERS[engine]}", sys.executable if engine == "pydatalog" else peers
        arity = str(len(columns.split()))
        return [python, str(PROGRAMS / "peer.py"), str(program), arity, "rows" if rows else "count", *tables]
    question = f"? answer({columns})." if rows else f"? N = sum(1 for answer({columns}))."
    (folder / "job.skl").write_text((PROGRAMS / f"{job}.skl").read_text() + question)
    return [*SKILLLOG, "run", "job.skl", "--format", "json"]


def answer_of(engine: str, done: Run) -> list[list[object]]:
    printed = json.loads(done.out)
    return sorted([list(each.values()) for each in printed[0]] if engine == "skilllog" else printed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--without", action="append", default=[], choices=PEERS)
    arguments = parser.parse_args()
    given_up = {(engine, job) for engine in arguments.without for job in JOBS}
    heading("Skills", "Job", "Rows", "skilllog, s", *(f"{peer} / skilllog" for peer in PEERS))
    for number, root in enumerate(arguments.libraries):
        with tempfile.TemporaryDirectory() as name, Library.open(root) as library:
            folder, size = Path(name), f"{len(library.skills):,}"
            write_facts(library, folder)
            ratios: dict[str, list[float]] = {peer: [] for peer in PEERS}
            for job in JOBS:
                seconds, count = time_job(job, folder, arguments, given_up, compare_rows=number == 0)
                for peer in seconds.keys() & PEERS:
                    ratios[peer].append(seconds[peer] / seconds["skilllog"])
                shown = (f"{ratios[peer][-1]:.1f}" if peer in seconds else "-" for peer in PEERS)
                row(size, job, f"{count:,}", f"{seconds['skilllog']:.2f}", *shown)
            means = (
                f"{statistics.geometric_mean(each):.1f}" if len(each) == len(JOBS) else "-" for each in ratios.values()
            )
            row(size, "geometric mean", "", "", *means)


def time_job(
    job: str, folder: Path, arguments: argparse.Namespace, given_up: set[tuple[str, str]], *, compare_rows: bool
) -> tuple[dict[str, float], int]:
    """Each engine's median, with the engines taking turns."""
    times: dict[str, list[float]] = {}
    answers: dict[bool, object] = {}
    for turn in range(arguments.repeats + compare_rows):
        rows = turn == arguments.repeats
        for engine in ("skilllog", *PEERS):
            if (engine, job) in given_up or (engine == "pydatalog" and 0 < turn < arguments.repeats):
                continue
            limit = PYDATALOG_SECONDS if engine == "pydatalog" else None
            if not (done := run(command(engine, job, folder, arguments.peers, rows=rows), folder, limit)):
                given_up.add((engine, job))
            elif answers.setdefault(rows, answer_of(engine, done)) != answer_of(engine, done):
                sys.exit(f"{engine} and skilllog disagree on {job}")
            elif not rows:
                times.setdefault(engine, []).append(done.seconds)
    return {engine: statistics.median(each) for engine, each in times.items()}, answers[False][0][0]


if __name__ == "__main__":
    main()
