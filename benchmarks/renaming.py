"""Renames the most-named skills of whole repositories, and counts what that breaks or leaves untold.

    python benchmarks/renaming.py REPOSITORY... [--keep FOLDER]

Each repository is copied and committed to git first. A row is good where its last two counts are 0: the findings that
`check --since HEAD` reports, and the lines where `git grep` finds the old name though `rename` did not list them.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import SKILLLOG, heading, row, run

SKILLS_RENAMED = 3


def skilllog(root: Path, *arguments: str) -> Any:
    done = run([*SKILLLOG, *arguments, "--format", "json"], root)
    assert done
    return json.loads(done.out)


def git(root: Path, *arguments: str) -> str:
    command = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", *arguments]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace", check=False)
    # Status 1 is a search that finds nothing.
    return done.stdout if done.returncode <= 1 else sys.exit(done.stderr)


def commit(root: Path) -> None:
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Before a rename")


def most_named(root: Path) -> list[tuple[str, str]]:
    """The folders and names of the skills that most lines refer to."""
    rows = skilllog(root, "query", "refers(_, S, File, Line) and path(S, Folder) and name(S, Name)")
    counts = Counter((each["Folder"], each["Name"]) for each in rows)
    return sorted(counts, key=lambda each: (-counts[each], each))[:SKILLS_RENAMED]


def lines_with(root: Path, name: str) -> set[str]:
    pattern = f"(^|[^0-9A-Za-z_-]){re.escape(name).replace(chr(92) + '-', '-')}($|[^0-9A-Za-z_-])"
    found = git(root, "grep", "--untracked", "--no-exclude-standard", "-I", "-n", "-z", "-E", "-e", pattern)
    return {":".join(line.split("\0")[:2]) for line in found.split("\n") if line}


def measure(root: Path) -> bool:
    git(root, "init", "--quiet")
    is_good = True
    for number, (folder, name) in enumerate(most_named(root), 1):
        commit(root)
        before = lines_with(root, name)
        rewrite = skilllog(root, "rename", folder, f"renamed-skill-{number}", "--write")
        after = lines_with(root, name)
        untold = sorted(after - set(rewrite["leftovers"]))
        findings = skilllog(root, "check", "--since", "HEAD")["findings"]
        reasons = Counter(each["reason"] for each in rewrite["left_alone"]).most_common()
        left = ", ".join(f"{reason} {count}" for reason, count in reasons)
        row(root.name, name, len(before), len(before) - len(after), left, len(findings), len(untold))
        for fault in (*untold, *(f"{each['path']}:{each['line']}: {each['message']}" for each in findings)):
            print(fault, file=sys.stderr)
        is_good &= not (untold or findings)
    return is_good


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the copies here, and leave them to be read")
    arguments = parser.parse_args()
    heading("Repository", "Skill", "Lines with the name", "Cleared", "Left, by reason", "New findings", "Not listed")
    with tempfile.TemporaryDirectory() as scratch:
        results = []
        for repository in arguments.repositories:
            copy = (arguments.keep or Path(scratch)) / repository.resolve().name
            shutil.copytree(repository, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            results.append(measure(copy))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
