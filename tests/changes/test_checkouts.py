"""Comparing in every state that a checkout can be in."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

REPOSITORY = Path(__file__).parents[2]
LOST = [("dangling_reference", "skills/report/SKILL.md")]


def refusal(cli, ref, *options):
    outcomes = [cli("check", f"--since={ref}", *options), cli("diff", *options, "--", ref)]
    assert [(each.status, each.out) for each in outcomes] == [(2, ""), (2, "")]
    assert outcomes[0].err == outcomes[1].err
    return outcomes[0].err


def test_staged_unstaged_and_untracked_files_count_and_stay_as_they_are(repo, since, monkeypatch, tmp_path):
    repo.git("rm", "-r", "skills/chart")
    repo.replace("skills/legacy/SKILL.md", "They", "See [more](lost.md). They")
    repo.skill("fresh", "See [this](nowhere.md).")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in repo.top.rglob("*")}

    before = state()
    assert since() == [("broken_link", "skills/fresh/SKILL.md"), ("broken_link", "skills/legacy/SKILL.md"), *LOST]
    assert state() == before and list(scratch.iterdir()) == []


def test_sigterm_leaves_no_copy_of_the_commit(repo, tmp_path):
    program = """
import os, signal, sys
from skilllog import Library
from skilllog.engine.changes import comparison
comparison.Pairing = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
Library.open(sys.argv[1]).diff("HEAD")
"""
    (scratch := tmp_path / "scratch").mkdir()
    done = subprocess.run([sys.executable, "-c", program, repo.top], env=os.environ | {"TMPDIR": str(scratch)})
    assert (done.returncode, list(scratch.iterdir())) == (-signal.SIGTERM, [])


def test_what_git_ignores_is_no_part_of_the_change(repo, since):
    repo.write(".gitignore", "local/\nbuilt.md\n")
    repo.skill("report", "Read [the output](built.md).")
    repo.commit()
    repo.skill("draft", "See [this](nowhere.md).", folder="local")
    repo.write("skills/report/built.md", "Built.")
    assert since() == []


def test_in_a_linked_worktree(repo, since):
    tree = repo.beside("tree")
    repo.git("worktree", "add", tree.top)
    tree.remove("skills/chart")
    assert (since("-L", tree.top), since()) == (LOST, [])


def test_from_a_subfolder(repo, since, monkeypatch):
    repo.write("docs/style.md", "Be brief.")
    repo.skill("memo", "Follow [the style](../../docs/style.md).")
    repo.commit()
    monkeypatch.chdir("skills")
    assert since() == []
    repo.remove("skills/chart")
    repo.remove("docs/style.md")
    assert [path for _, path in since()] == ["memo/SKILL.md", "report/SKILL.md"]


def test_with_several_roots_and_one_that_the_commit_lacks(repo, since):
    repo.skill("memo", "Use the `chart` skill and [this](nowhere.md).", folder="more")
    assert since("-L", "skills", "-L", "more") == [("broken_link", "memo/SKILL.md")]
    repo.commit()
    assert since("-L", "skills", "-L", "more") == []
    repo.remove("skills/chart")
    assert [path for _, path in since("-L", "skills", "-L", "more")] == ["report/SKILL.md", "memo/SKILL.md"]


def test_a_linked_skill_is_read_as_it_was(repo, since):
    (repo.top / "installed").mkdir()
    for name in ("report", "legacy"):
        (repo.top / "installed" / name).symlink_to(f"../skills/{name}")
    repo.commit()
    assert since("-L", "installed") == []
    repo.replace("skills/legacy/SKILL.md", "They", "See [more](lost.md). They")
    assert since("-L", "installed") == [("broken_link", "legacy/SKILL.md")]


def test_a_submodule_is_read_at_its_old_commit(repo, since):
    other = repo.clone("other")
    repo.remove("skills")
    repo.git("submodule", "add", other.top, "vendor")
    repo.commit()
    assert since() == []
    repo.remove("vendor/skills/chart")
    assert [path for _, path in since()] == ["vendor/skills/report/SKILL.md"]


def test_a_sparse_checkout_removes_nothing(repo, cli):
    repo.git("sparse-checkout", "set", "skills/report")
    assert cli("diff", "--format", "json").json["parts"] == []


def test_before_the_first_commit_all_is_new(empty, since):
    empty.skill("fresh", "See [this](nowhere.md).")
    assert since() == [("broken_link", "skills/fresh/SKILL.md")]


def test_three_dots_mean_where_the_branch_began(repo, since):
    repo.git("branch", "topic")
    repo.skill("legacy", "Mended.")
    repo.commit()
    repo.git("switch", "topic")
    assert since(ref="main") == [("broken_link", "skills/legacy/SKILL.md")]
    assert since(ref="main...") == since(ref="main...HEAD") == []


def test_inside_a_git_hook(repo, since, monkeypatch):
    repo.remove("skills/chart")
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.top / ".git/index"))
    index = (repo.top / ".git/index").read_bytes()
    assert since("-L", "skills") == [("dangling_reference", "report/SKILL.md")]
    assert (repo.top / ".git/index").read_bytes() == index


@pytest.mark.parametrize("ref", ["mian", "", "--output=x", "^HEAD", "HEAD~9", "HEAD:skills", "HEAD..main", "0" * 40])
def test_a_bad_ref_says_what_to_name(repo, cli, ref):
    assert "name a commit, a branch or a tag" in refusal(cli, ref)


def test_without_a_repository_or_without_git(repo, cli, make_library, monkeypatch, tmp_path):
    assert "git init" in refusal(cli, "HEAD", "-L", make_library({"a": ""}))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install it" in refusal(cli, "HEAD")


def test_a_shallow_clone_works_as_far_as_it_goes(repo, cli, since):
    repo.commit()
    clone = repo.clone("shallow", "--depth=1")
    assert since("-L", clone.top) == []
    assert "git fetch --unshallow" in refusal(cli, "HEAD^", "-L", clone.top)


def test_the_hooks_and_the_workflow_run_commands_that_work(repo, cli, monkeypatch):
    def statuses(commands):
        return [cli(*shlex.split(command.partition(">")[0])[1:]).status for command in commands]

    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert all("pre-commit" in hook["stages"] and "commit-msg" not in hook["stages"] for hook in hooks)
    assert statuses(hook["entry"] for hook in hooks) == [0, 0]
    repo.remove("skills/chart")
    assert statuses(hook["entry"] for hook in hooks) == [1, 0]
    repo.commit()
    steps = yaml.safe_load((REPOSITORY / "examples/ci/skills.yml").read_text())["jobs"]["check"]["steps"]
    monkeypatch.chdir(repo.clone("runner", f"--depth={steps[0]['with']['fetch-depth']}").top)
    assert statuses(step["run"] for step in steps if step.get("run", "").startswith("skilllog")) == [0, 1, 0]


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_part_that_is_removed_outside_the_root_is_lost_too(repo, since, cli, is_staged):
    repo.write("agents/proof-reader.md", "---\nname: proof-reader\ndescription: Reads.\n---\nRead it.")
    repo.write("docs/house/style.md", "Be brief.")
    repo.skill("memo", "Hand it to the `proof-reader` agent.")
    repo.skill("note", "Nothing goes out before proof-reader has seen it.")
    repo.skill("post", "Follow [the style](../../docs/house/style.md).")
    repo.commit()
    assert since("-L", "skills") == []
    repo.remove("agents")
    repo.remove("docs")
    if is_staged:
        repo.git("add", "--all")
    assert [path for _, path in since("-L", "skills")] == ["memo/SKILL.md", "note/SKILL.md", "post/SKILL.md"]
    assert "did you mean" not in cli("check", "-L", "skills").out
