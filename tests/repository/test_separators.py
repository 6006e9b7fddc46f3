"""Paths on a system that separates folders with a backslash, as far as another system can pretend to be one."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from skilllog import Library
from skilllog.engine.exchange.tools import mcp_tools
from skilllog.engine.repository import tree

HOOKS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/bin/stop.sh"}]}]}}'
FILES = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/agents/helper.md": "---\nname: helper\ndescription: Helps.\n---\nSee [the list](../list.md).",
    "kit/hooks/hooks.json": HOOKS,
    "kit/bin/stop.sh": "#!/bin/sh\n",
    "kit/skills/a/references/guide.md": "See [more](more.md).",
    "kit/skills/a/mine.txt": "private",
    ".gitignore": "mine.txt",
}


def either(function):
    return lambda path, *more, **options: function(os.fspath(path).replace("\\", "/"), *more, **options)


def backslashed(function):
    return lambda *paths: either(function)(*paths).replace("/", "\\")


def pretend(monkeypatch):
    """Gives the readers an `os` that takes both separators, and answers with backslashes."""
    path = SimpleNamespace(**vars(os.path))
    for name in ("realpath", "join", "expanduser", "relpath"):
        setattr(path, name, backslashed(getattr(os.path, name)))
    for name in ("isdir", "lexists"):
        setattr(path, name, either(getattr(os.path, name)))
    calls = {name: either(getattr(os, name)) for name in ("scandir", "stat", "lstat", "open")}
    windows = SimpleNamespace(**vars(os) | calls | {"sep": "\\", "path": path})
    for name, module in list(sys.modules.items()):
        if name.startswith("skilllog.engine.repository.") and getattr(module, "os", None) is os:
            monkeypatch.setattr(module, "os", windows)


def seen(root):
    with Library.open(root) as library:
        rows = [library.query(each) for each in ("document(F, K)", "line(F, 1, _)")]
        return rows, [(each.path, each.message) for each in library.check().findings]


@pytest.mark.parametrize("below", [".", "kit/skills"])
def test_the_same_files_are_read_with_either_separator(make_library, tmp_path, monkeypatch, below):
    root = make_library({"kit/skills/a": ""}, FILES)
    (root / "kit/skills/a/alias.md").symlink_to("references/guide.md")
    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", "-C", root, *command], check=True)
    expected = seen(root / below)
    assert "references/guide.md" in repr(expected) and "mine.txt" not in repr(expected)
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    pretend(monkeypatch)
    assert seen(root / below) == expected


def test_where_there_is_no_run_bit_gits_counts(make_library, monkeypatch):
    root = make_library({"a": ""}, {"run.sh": "", "plain.sh": ""})
    for command in (["init", "--quiet"], ["add", "."], ["update-index", "--chmod=+x", "run.sh"]):
        subprocess.run(["git", "-C", root, *command], check=True)
    monkeypatch.setattr(tree, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with Library.open(root) as library:
        assert library.query("executable(F)") == [{"F": "run.sh"}]


def test_a_servers_command_keeps_its_backslashes(monkeypatch):
    assert mcp_tools.split_command(r"node my\ server.js") == ["node", "my server.js"]
    monkeypatch.setattr(mcp_tools, "os", SimpleNamespace(sep="\\"))
    words = mcp_tools.split_command(r'C:\bin\node.exe "C:\My Tools\server.js" --dir="C:\x\" #1')
    assert words == [r"C:\bin\node.exe", r"C:\My Tools\server.js", "--dir=C:\\x\\", "#1"]
