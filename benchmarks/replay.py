"""Replays real commits through `check --since`, and lists each one that it would have blocked, for a reader to judge.

A commit is blocked by a new warning or error. Each repository is cloned first, so none is written to.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from measuring import SKILLLOG, heading, row


def git(folder: Path, *arguments: str | Path) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def new_faults(clone: Path) -> list[str]:
    """What the commit that is checked out brings. A commit that cannot be checked is blocked too."""
    command = [*SKILLLOG, "check", "--since", "HEAD^", "--format", "json"]
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True, check=False)
    if not done.stdout:
        return [done.stderr.strip()]
    findings = (each for each in json.loads(done.stdout)["findings"] if each["severity"] != "note")
    return [f"{each['path']}:{each['line']}: {each['message']} [{each['rule']}]" for each in findings]


def replay(repository: Path, count: int, skip: int) -> tuple[int, int]:
    """Counts the commits that were replayed, and those that were blocked. Only those that change Markdown are taken."""
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, repository.name)
        git(repository, "clone", "--quiet", "--shared", "--no-checkout", ".", clone)
        newest = ("--first-parent", "--min-parents=1", f"--max-count={count}", f"--skip={skip}")
        commits, blocked = git(clone, "rev-list", "--reverse", *newest, "HEAD", "--", "*.md").split(), 0
        for commit in commits:
            git(clone, "checkout", "--quiet", "--force", commit)
            if faults := new_faults(clone):
                blocked += 1
                print(f"{repository.name} {git(clone, 'log', '-1', '--format=%h %s').strip()}")
                print(*(f"    {each}" for each in faults), sep="\n", flush=True)
    return len(commits), blocked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+", help="git repositories of skills, with their history")
    parser.add_argument("--commits", type=int, default=25, help="how many of each repository's commits to replay")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to pass over")
    arguments = parser.parse_args()
    counts = {each.name: replay(each.resolve(), arguments.commits, arguments.skip) for each in arguments.repositories}
    heading("Repository", "Commits", "Blocked")
    for name, figures in counts.items():
        row(name, *figures)
    row("All", *map(sum, zip(*counts.values(), strict=True)))


if __name__ == "__main__":
    main()
