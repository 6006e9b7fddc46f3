"""Runs the benchmarks of speed one after another, and prints their tables as Markdown.

    python benchmarks/all.py LIBRARY... [--real LIBRARY] [--repos LIBRARY...] [--peers FOLDER] [--runs N]

The libraries have contracts and grow in size. FOLDER is an environment with clingo, nemo-python and agnix. Without it,
they are installed into a temporary one.
"""

import argparse
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PEERS = ("clingo==5.8.3", "nemo-python==0.10.1", "agnix==0.59.3")


def benchmark(name: str, *arguments: str | Path) -> None:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--real", type=Path, metavar="LIBRARY", help="skills written in prose, to time `check` on")
    parser.add_argument("--repos", nargs="+", type=Path, metavar="LIBRARY", help="whole repositories, likewise")
    parser.add_argument("--peers", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", default="3", metavar="N", help="the turns of `check` and of the app")
    arguments = parser.parse_args()
    if len(libraries := arguments.libraries) < 2:
        parser.error("growth takes two libraries or more")
    with tempfile.TemporaryDirectory() as scratch:
        programs = (arguments.peers or Path(scratch)).absolute() / "bin"
        if not arguments.peers:
            venv.create(scratch, with_pip=True)
            subprocess.run([programs / "pip", "install", "--quiet", *PEERS], check=True)
        for real in filter(None, (arguments.repos, arguments.real and [arguments.real])):
            benchmark("check", *real, "--agnix", programs / "agnix", "--runs", arguments.runs)
        benchmark("engines", *libraries, "--peers", programs / "python")
        benchmark("scale", *libraries)
        benchmark("edits", *libraries[:2])
        benchmark("hook")
        benchmark("long_log")
        benchmark("planning")
        benchmark("terminal", *(arguments.repos or ())[:3], "2000", "20000", "--runs", arguments.runs)


if __name__ == "__main__":
    main()
