"""A cached report follows all that a check reads besides the skills: git's state, run bits and other files."""

import os
import subprocess

import pytest

from skilllog import Library
from skilllog.engine.check import report_cache

FILES = {
    "a/SKILL.md": "---\nname: a\ndescription: Does a.\n---\nSee `bar-chart` for figures.\n",
    "README.md": "See [a](a/SKILL.md).",
    "run.sh": "",
    "skilllog.toml": 'rules = "t.skl"',
    "t.skl": """
        invariant runs(F) note if F = "run.sh" and executable(F) message "m".
        invariant is_tracked(F) note if F = "run.sh" and tracked(F) message "m".
    """,
}


def git(root, *arguments):
    settings = ("-c", "user.name=t", "-c", "user.email=t@example.org")
    subprocess.run(["git", "-C", root, *settings, *arguments], check=True, capture_output=True)


def rewrite_keeping_size_and_time(root):
    status = (root / "README.md").stat()
    (root / "README.md").write_text(FILES["README.md"].replace("a/SKILL", "b/SKILL"))
    os.utime(root / "README.md", ns=(status.st_atime_ns, status.st_mtime_ns))


CHANGES = {
    "a guide": rewrite_keeping_size_and_time,
    "a run bit": lambda root: (root / "run.sh").chmod(0o755),
    "the index": lambda root: git(root, "rm", "--cached", "run.sh"),
    "the history": lambda root: git(root, "commit", "--allow-empty", "-m", "Remove the chart"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(make_library, monkeypatch, tmp_path, change):
    monkeypatch.setattr(report_cache, "_TIMESTAMP_NANOSECONDS", 0)  # as if the files had been written long ago
    root = make_library({"bar-chart": ""}, FILES)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["rm", "-r", "bar-chart"]):
        git(root, *arguments)
    before, tasks = Library.open(root).check(), []
    assert Library.open(root, progress=lambda task, done, total: tasks.append(task)).check() == before and not tasks
    CHANGES[change](root)
    after = Library.open(root).check()
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path / "empty"))
    assert before != after == Library.open(root).check()
