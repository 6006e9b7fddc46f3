import os
import subprocess
import sys

import pytest

from skilllog import Library
from skilllog.engine.files.cache import code_version

FILES = {
    "a/SKILL.md": "---\nname: a\ndescription: D.\n---\nSee [it](references/x.md) and [that](../../NOTES.md).\n",
    "a/references/other.md": "",
    "skilllog.toml": 'rules = "team.skl"',
    "team.skl": 'use "more.skl".\nparam $most = 1.\ninput owner(skill: Skill) from "owners.csv".\n'
    'invariant unowned(S) note if skill(S) and not owner(S) and $most = 1 message "m".',
    "more.skl": 'invariant linked(A, B) note if depends_on(A, B) message "m".',
    "owners.csv": "skill\nb\n",
}


def check(root, **options):
    """The report, and whether the skills were read for it."""
    tasks = []
    with Library.open(root, progress=lambda task, done, total: tasks.append(task), **options) as library:
        return library.check(), bool(tasks)


def rewrite_keeping_size_and_time(root):
    file = root / "a/SKILL.md"
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(b"x.md", b"y.md"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def log_an_edge(root):
    with Library.open(root) as library:
        library.edit_edge("add", "a", "depends_on", "b", reason="b makes the input of a")


def add_a_skill(root):
    (root / "c").mkdir()
    (root / "c/SKILL.md").write_text("")


def test_no_change_goes_unseen(make_library):
    root = make_library({"b": ""}, FILES)
    changes = [
        lambda root: (root / "a/references/x.md").touch(),
        lambda root: (root.parent / "NOTES.md").touch(),
        rewrite_keeping_size_and_time,
        add_a_skill,
        lambda root: (root / "b/contract.yaml").write_text("gaol: x"),
        lambda root: (root / "owners.csv").write_text("skill\na\n"),
        log_an_edge,
        lambda root: (root / "more.skl").write_text(""),
        lambda root: (root / "skilllog.toml").write_text('rules = "team.skl"\n[severity]\nunowned = "error"'),
    ]
    last, was_read = check(root)
    assert was_read
    for change in changes:
        assert check(root) == (last, False)
        change(root)
        report, _ = check(root)
        assert report != last
        last = report
    assert check(root, params={"most": 2})[0] != last


def test_another_version_checks_again(make_library, monkeypatch):
    root = make_library({"a": ""})
    check(root)
    monkeypatch.setattr(sys, "version", "another")
    code_version.cache_clear()
    assert check(root)[1]
    code_version.cache_clear()


def test_a_file_that_changes_during_a_check_leaves_nothing_stale(make_library):
    root = make_library({"a": ""})
    assert not Library.open(root, progress=lambda *step: make_library({"a": "depends-on: gone"})).check().findings
    assert check(root)[0].findings
    make_library({"a": ""})
    assert not check(root)[0].findings


@pytest.mark.parametrize("runs", [1, 2])
def test_check_loads_no_model_or_database_and_a_repeated_one_no_parser(example, runs):
    code = "import sys\nfrom skilllog.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    for _ in range(runs):
        loaded = subprocess.run([sys.executable, "-c", code, "check", "-L", example], capture_output=True, text=True)
    banned = {"onnxruntime", "tokenizers", "torch", "textual", "duckdb", "pydantic", "rich.text"}
    if runs > 1:
        banned |= {"lark", "igraph", "numpy", "yaml", "pyromark"}
        banned |= {"skilllog.engine.datalog.evaluator", "skilllog.engine.repository.identity"}
    assert "argparse" in loaded.stdout.split() and not banned & set(loaded.stdout.split())


def test_a_first_check_of_a_small_library_with_no_cycle_loads_no_numpy(make_library):
    code = "import sys\nfrom skilllog.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    root = make_library({"a": "depends-on: b", "b": ""})
    done = subprocess.run([sys.executable, "-c", code, "check", "-L", root], capture_output=True, text=True)
    assert done.returncode == 0 and {"yaml", "numpy"} & set(done.stdout.split()) == {"yaml"}
