import json
import shutil
import tomllib
from unittest import mock

import pytest

from skilllog import Library
from skilllog.cli.clients import connect

CLIENTS = ["claude-code", "codex"]
HOOKS = {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "echo é"}]}], "Stop": []}
OWN = {
    ".claude/settings.json": json.dumps({"hooks": HOOKS, "model": "x"}, indent=4, ensure_ascii=False) + "\n",
    ".mcp.json": json.dumps({"mcpServers": {"other": {"command": "other"}}}, indent="\t"),
    ".codex/hooks.json": json.dumps({"hooks": HOOKS}, indent=2, ensure_ascii=False) + "\n",
    ".codex/config.toml": '# Ours.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other" # why\n',
}


def tree(root):
    return {each.relative_to(root).as_posix(): each.is_file() and each.read_bytes() for each in root.rglob("*")}


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("saved", [None, str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_it_shows_a_diff_writes_once_and_is_undone(cli, make_library, client, saved):
    root = make_library({"a": ""}, saved and {path: saved(text) for path, text in OWN.items()})
    before = tree(root)
    assert f"skilllog hook {client}" in cli("connect", client, "-L", root).out
    assert tree(root) == before
    assert "changed 3 files" in cli("connect", client, "--write", "-L", root).err
    connected = tree(root)
    assert "nothing to change" in cli("connect", client, "--write", "-L", root).err
    assert tree(root) == connected
    cli("connect", client, "--undo", "--write", "-L", root)
    assert tree(root) == before


def test_existing_settings_stay(cli, make_library):
    root = make_library({"a": ""}, OWN)
    for client in CLIENTS:
        cli("connect", client, "--write", "-L", root)
    settings = json.loads((root / ".claude/settings.json").read_text())
    assert (settings["model"], settings["hooks"]["PostToolUse"][0]) == ("x", HOOKS["PostToolUse"][0])
    assert len(settings["hooks"]["PostToolUse"]) == 2
    assert list(json.loads((root / ".mcp.json").read_text())["mcpServers"]) == ["other", "skilllog"]
    config = (root / ".codex/config.toml").read_text()
    assert config.startswith(OWN[".codex/config.toml"])
    assert "--routing-only" in tomllib.loads(config)["mcp_servers"]["skilllog"]["args"]


def test_what_it_writes_draws_no_finding_even_in_a_catalogued_folder(cli, make_library):
    names = [f"skill-{each}" for each in "abcdefghijkl"]
    catalogue = "".join(f"- [{name}](skills/{name}/SKILL.md)\n" for name in names)
    root = make_library({f"skills/{name}": "" for name in names}, {"README.md": catalogue, ".agents/notes.txt": ""})
    (root / ".agents/skills").symlink_to("../skills")
    for client in CLIENTS:
        cli("connect", client, "--write", "-L", root)
    assert [each.message for each in Library.open(root).check().findings if each.severity != "note"] == []


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {"skilllog": {"command": "mine"}}}'),
        ("claude-code", ".claude/skills/skilllog/SKILL.md", "Mine."),
        ("codex", ".codex/config.toml", '[mcp_servers.skilllog]\ncommand = "mine"\n'),
    ],
)
def test_the_users_own_server_or_skill_stays(cli, make_library, client, path, text):
    root = make_library({"a": ""}, {path: text})
    for undo in ([], ["--undo"]):
        assert f"{path} has a `skilllog` of its own" in cli("connect", client, "--write", *undo, "-L", root).err
        assert (root / path).read_text() == text


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        *[
            ("claude-code", ".claude/settings.json", text)
            for text in ("{ // why\n}", "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": 1}}', '{"a": 1, "a": 2}')
        ],
        ("claude-code", ".claude/settings.json", "{}".encode("utf-16")),
        ("codex", ".codex/config.toml", "mcp_servers = {}\n"),
        ("codex", ".codex/config.toml", "["),
    ],
)
def test_settings_that_cannot_be_merged_stop_it_all(cli, make_library, client, path, text):
    root = make_library({"a": ""}, {path: text})
    before, done = tree(root), cli("connect", client, "--write", "-L", root)
    assert (done.status, tree(root)) == (2, before) and path in done.err


@pytest.mark.parametrize("is_changed", [False, True])
def test_the_skill_of_an_older_release_is_updated_unless_it_was_changed(cli, make_library, tmp_path, is_changed):
    root, older = make_library({"a": ""}), shutil.copytree(connect._PLUGIN, tmp_path / "older")
    (older / "skills/skilllog/SKILL.md").write_text("Old advice.\n")
    with mock.patch.object(connect, "_PLUGIN", older):
        cli("connect", "codex", "--write", "-L", root)
    skill = root / ".agents/skills/skilllog/SKILL.md"
    skill.write_text("Mine. " * is_changed + skill.read_text())
    cli("connect", "codex", "--write", "-L", root)
    assert ("Old advice." in skill.read_text()) == is_changed
    assert ("Using the skill graph" in skill.read_text()) != is_changed


def test_an_inline_table_is_named_as_the_cause(cli, make_library):
    root = make_library({"a": ""}, {".codex/config.toml": 'mcp_servers = {other = {command = "other"}}\n'})
    assert "inline table" in cli("connect", "codex", "-L", root).err


def test_it_writes_at_the_top_and_never_outside(cli, make_library, tmp_path):
    root = make_library({"skills/a": ""}, {".git/HEAD": ""})
    cli("connect", "claude-code", "--write", "-L", root / "skills")
    assert (root / ".mcp.json").is_file()
    (tmp_path / "outside").mkdir()
    (root / ".codex").symlink_to(tmp_path / "outside")
    assert "leaves the repository" in cli("connect", "codex", "--write", "-L", root).err
    assert tree(tmp_path / "outside") == {}
