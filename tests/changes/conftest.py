import os
import shutil
import subprocess

import pytest


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """The packs are compiled once, and git reads none of the user's settings."""
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


class Repository:
    def __init__(self, top):
        self.top = top

    def git(self, *arguments, given=None):
        settings = ("user.name=t", "user.email=t@example.org", "protocol.file.allow=always", "init.defaultBranch=main")
        command = ["git", *(word for each in settings for word in ("-c", each)), *map(str, arguments)]
        return (
            subprocess.run(command, cwd=self.top, input=given, capture_output=True, check=True).stdout.decode().strip()
        )

    def write(self, path, text):
        (self.top / path).parent.mkdir(parents=True, exist_ok=True)
        (self.top / path).write_bytes(text.encode())

    def skill(self, name, body="", extra="", folder="skills"):
        self.write(f"{folder}/{name}/SKILL.md", f"---\nname: {name}\ndescription: Does {name}.\n{extra}\n---\n{body}\n")

    def replace(self, path, old, new):
        text = (self.top / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def remove(self, path):
        (shutil.rmtree if (self.top / path).is_dir() else os.unlink)(self.top / path)

    def rename(self, old, new):
        (self.top / "skills" / old).rename(self.top / "skills" / new)
        self.replace(f"skills/{new}/SKILL.md", f"name: {old}", f"name: {new}")

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "change")

    def beside(self, name):
        return Repository(self.top.parent / name)

    def clone(self, name, *options):
        self.git("clone", *options, self.top.as_uri(), self.top.parent / name)
        return self.beside(name)


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """A repository with no commit, as the current folder."""
    repository = Repository(tmp_path / "repository")
    repository.top.mkdir()
    repository.git("init")
    monkeypatch.chdir(repository.top)
    return repository


@pytest.fixture
def repo(empty):
    """One commit, in which `report` names `chart`, and `legacy` has a broken link."""
    empty.skill("chart", "Draw the axes first.\nThen add one mark for each row.\nLabel both axes with their units.")
    empty.skill("report", "For figures, use the `chart` skill.")
    empty.skill("legacy", "Read [the notes](gone.md) before anything else.\nThey explain every old flag.")
    empty.commit()
    return empty


@pytest.fixture
def since(cli):
    """The rule and the path of each new warning and error."""

    def since(*options, ref="HEAD"):
        outcome = cli("check", "--since", ref, "--format", "json", *options)
        assert outcome.status in (0, 1), outcome.err
        return [(each["rule"], each["path"]) for each in outcome.json["findings"] if each["severity"] != "note"]

    return since
