"""A stranger's repository runs no program, and writes nothing outside the scratch folder."""

import subprocess
import tempfile
from contextlib import suppress

import pytest

SETTINGS = (
    *("core.fsmonitor", "core.pager", "core.editor", "core.askPass", "core.sshCommand", "core.alternateRefsCommand"),
    *("filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.x.command", "diff.external", "merge.x.driver"),
    *("gpg.program", "credential.helper", "uploadpack.packObjectsHook", "pager.ls-tree", "pager.cat-file"),
)
HOOKS = ("post-checkout", "post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman")


@pytest.fixture
def program(tmp_path):
    """A script that leaves the file `ran` beside itself."""
    script = tmp_path / "program"
    script.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\nexit 1\n")
    script.chmod(0o755)
    return script


def has_run(program):
    return program.with_name("ran").exists()


def plain_git_runs(program, repository, *arguments):
    """Shows that the repository is set up as the test means it to be."""
    with suppress(subprocess.CalledProcessError):
        repository.git(*arguments)
    return has_run(program)


def configure(repository, program):
    folder = repository.top / repository.git("rev-parse", "--git-dir")
    for key in SETTINGS:
        repository.git("config", "--file", folder / "included", key, program)
    (folder / "hooks").mkdir(exist_ok=True)
    for name in HOOKS:
        (folder / "hooks" / name).symlink_to(program)
    repository.write(".gitattributes", "* filter=x diff=x merge=x\n")
    repository.git("config", "include.path", "included")


@pytest.mark.parametrize("root", [".", "skills"])
@pytest.mark.parametrize("more", ["filter.x.process", "alias.ls-tree", "core.gitProxy"])
def test_config_attributes_filters_and_hooks(repo, cli, since, program, root, more):
    repo.write(".gitattributes", "* filter=x diff=x merge=x\n")
    repo.commit()
    repo.remove("skills/chart")
    repo.replace("skills/legacy/SKILL.md", "Read", "Scan")  # of the same size, so git would have to read it
    repo.git("config", more, f"{'!' * more.startswith('alias')}{program}")
    configure(repo, program)
    assert len(since("-L", root)) == len(since("-L", root, ref="main...")) == 1
    assert cli("diff", "-L", root).status == 0
    assert not has_run(program)
    assert plain_git_runs(program, repo, "status")


def test_the_config_of_a_submodule(repo, since, program):
    repo.git("submodule", "add", repo.clone("other").top, "vendor")
    repo.commit()
    inner = repo.beside("repository/vendor")
    configure(inner, program)
    assert since() == []
    assert not has_run(program)
    assert plain_git_runs(program, inner, "status")


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
@pytest.mark.parametrize("way", ["uploadpack", "ext"])
def test_a_partial_clone_fetches_nothing(repo, cli, program, lacking, way):
    repo.remove("skills/chart")
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("partial", f"--filter={lacking}")
    clone.git("config", "protocol.ext.allow", "always")
    clone.git("config", *{"ext": ("remote.origin.url", f"ext::{program}")}.get(way, (f"remote.origin.{way}", program)))
    for ref, cure in (("HEAD^", "git diff --stat"), ("1" * 40, "git fetch")):
        outcome = cli("check", "--since", ref, "-L", clone.top)
        assert outcome.status == 2 and cure in outcome.err
    assert not has_run(program)
    assert plain_git_runs(program, clone, "diff", "--stat", "HEAD^")


@pytest.mark.parametrize("root", [".", "skills"])
def test_a_commit_with_paths_that_git_would_not_check_out(repo, since, program, tmp_path, monkeypatch, root):
    def stored(kind, content):
        return repo.git("hash-object", "-w", "--literally", "--stdin", "-t", kind, given=content)

    def tree(*entries):
        return stored("tree", b"".join(f"{mode} {name}\0".encode() + bytes.fromhex(id_) for mode, name, id_ in entries))

    (outside := tmp_path / "outside").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    config = stored("blob", f"[core]\nfsmonitor = {program}\n".encode())
    upwards = inner = tree(("100644", "config", config), ("100644", "written.md", config))
    for _ in range(5):
        upwards = tree(("40000", "..", upwards))
    top = tree(
        *(("40000", name, inner) for name in (".git", ".GIT", str(outside))),
        ("120000", "link", stored("blob", bytes(outside))),
        ("40000", "link", inner),
        ("40000", "skills", repo.git("rev-parse", "HEAD:skills")),
        ("40000", "up", tree(("40000", "..", upwards))),
    )
    assert since("-L", root, ref=repo.git("commit-tree", "-m", "crafted", top)) == []
    assert not has_run(program) and list(tmp_path.rglob("written.md")) == []
