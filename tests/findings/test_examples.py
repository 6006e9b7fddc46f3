"""Builds each example of examples.txt twice, and finds its fault in only the bad library.

`## RULE OPTIONS` starts an example, with the options of its `check`. Under `--since`, the good library is the commit.
A line with `-` is only in the bad library, and one with `+` only in the good one. `@@ PATH` starts a file, or `---`
and `+++` one that only one of them has. A line with `$` is a command. docs/invariants.md shows these examples.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from skilllog import Library

REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "make_reference.py"))
EXAMPLES = REFERENCE["examples"]()


def paths_of(header):
    """Each path that `{a,b}` stands for, with the word that it has there."""
    if not (choice := re.search(r"\{(.*?)\}", header)):
        return [(header, "")]
    return [(header.replace(choice[0], word), word) for word in choice[1].split(",")]


def completed(path, text):
    """A skill's or an agent's text, with the front matter that the example leaves out."""
    is_skill = path.name.upper() == "SKILL.MD"
    if not (is_skill or path.parent.name == "agents") or text.lstrip("\ufeff").startswith("---"):
        return text
    name = path.parent.name if is_skill else path.stem
    keys, _, body = text.rpartition("---\n")
    defaults = [f"{key}: {name}\n" for key in ("name", "description") if f"{key}:" not in keys]
    return f"---\n{''.join(defaults)}{keys}---\n{body}"


def filled(text, name):
    text = re.sub(r"<(\d+) words>", lambda asked: " ".join(f"word{n}" for n in range(int(asked[1]))), text)
    return text.replace("<name>", name).replace("<byte order mark>", "\ufeff")


def build(lines, sign):
    """Writes one side of an example in the current folder."""
    files, commands, current = {}, [], []
    for line in lines:
        if header := re.fullmatch(r"(@@|---|\+\+\+) (\S+)", line):
            current = []
            if header[1][0] in ("@", sign):
                files[header[2]] = current
        elif line[0] in (" ", sign):
            (commands if line[1:].startswith("$ ") else current).append(line[1:])
    if not any(each.upper().endswith("SKILL.MD") for each in files):
        files["skills/spare/SKILL.md"] = []
    for header, own in files.items():
        for name, word in paths_of(header):
            path = Path(name).expanduser()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(completed(path, filled("".join(f"{each}\n" for each in own), word)), encoding="utf-8")
    for command in commands:
        shell(command.removeprefix("$ "))


def shell(command):
    subprocess.run(command, shell=True, check=True, capture_output=True)


@pytest.fixture
def rules_broken(cli, tmp_path, monkeypatch):
    """Builds one side of an example in a repository of its own, and gives the rules that `check` reports there."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "author")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "author@example.com")

    def rules_broken(options, lines, sign):
        folder = tmp_path / ("bad" if sign == "-" else "good")
        folder.mkdir()
        monkeypatch.chdir(folder)
        monkeypatch.setenv("HOME", f"{folder}-home")
        shell("git init")
        if "--since" in options:
            build(lines, "+")
            shell("git add . && git commit -m Before && git rm -r .")
        build(lines, sign)
        shell("git add ." if "--since" in options else "git add . && git commit --allow-empty -m Example")
        done = cli("check", *map(os.path.expanduser, options.split()), "--format", "json")
        assert done.status != 2, done.err
        return {each["rule"] for each in done.json["findings"]}

    return rules_broken


@pytest.mark.parametrize("rule", EXAMPLES)
def test_only_the_bad_example_has_the_finding(rules_broken, rule):
    assert rule in rules_broken(*EXAMPLES[rule], "-")
    assert rule not in rules_broken(*EXAMPLES[rule], "+")


def test_each_bundled_finding_has_an_example(tmp_path):
    assert set(EXAMPLES) == {each.name for each in Library.open(tmp_path).rules() if each.kind == "invariant"}
