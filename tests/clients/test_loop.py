"""The whole loop with the real clients: connect, use skills, and find them in the log."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from skilllog import Library

TOP = Path(__file__).parents[2]
SECRET = "hunter2"
BREAKING = "description: Does d.\ndepends-on: nowhere"


@pytest.fixture
def repository(make_library, packages):
    def repository(folder):
        root = make_library({f"{folder}/{name}": "" for name in "abc"}, {"docs/notes.txt": ""})
        (root / "d").mkdir()  # a client asks before it edits its own folder
        (root / "d/SKILL.md").write_text("---\nname: d\ndescription: Does d.\n---\n")
        for command in (
            ["init"],
            ["add", "-A"],
            ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "first"],
        ):
            subprocess.run(["git", "-C", root, *command], check=True, capture_output=True)
        return root

    return repository


def assert_is_one_task(root, client):
    with Library.open(root) as library:
        entries = library.log()
    runs = [(each.source, each.details["outcome"]) for each in entries]
    assert runs == [("a", "invoked"), ("b", "invoked"), ("c", "invoked"), ("b", "failed")]
    assert len({each.task for each in entries}) == 1 and entries[0].task
    assert entries[0].actor == client
    assert not any(SECRET.encode() in file.read_bytes() for file in root.glob(".skilllog/**/*") if file.is_file())


def claude_script(root, server):
    edited = str(root / "d/SKILL.md")
    return [
        ("Skill", {"skill": "b"}),
        ("Skill", {"skill": "absent"}),
        ("Skill", {"skill": "b"}),
        (f"{server}__show", {"skill": "c"}),
        (f"{server}__record", {"skill": "b", "ok": False}),
        ("Read", {"file_path": edited}),
        ("Edit", {"file_path": edited, "old_string": "description: Does d.", "new_string": BREAKING}),
    ]


def run_claude(claude, root, server):
    options = "--output-format", "stream-json", "--verbose", "--allowedTools", f"Skill,Read,Edit,{server}"
    done = claude.run("--print", f"/a {SECRET}", *options, folder=root)
    assert done.returncode == 0, done.stderr
    start = next(each for each in map(json.loads, done.stdout.splitlines()) if each.get("subtype") == "init")
    assert set(re.findall(rf"{server}__(\w+)", claude.shown())) == {"search", "show", "record"}
    assert "nowhere" in claude.shown().partition("`skilllog check` finds")[2]
    assert_is_one_task(root, "claude-code")
    return start


def test_claude_code(claude, model, repository, cli):
    root = repository(".claude/skills")
    assert cli("connect", "claude-code", "--write", "-L", root).status == 0
    model.script = claude_script(root, "mcp__skilllog")
    assert "skilllog" in run_claude(claude, root, "mcp__skilllog")["skills"]


def test_claude_code_installs_this_repository_as_a_plugin(claude, model, repository):
    root, server = repository(".claude/skills"), "mcp__plugin_skilllog_skilllog"
    for command in (["validate", TOP], ["marketplace", "add", TOP], ["install", "skilllog@skilllog"]):
        done = claude.run("plugin", *command)
        assert done.returncode == 0, done.stdout + done.stderr
    model.script = claude_script(root, server)
    assert "skilllog:skilllog" in run_claude(claude, root, server)["skills"]


def run_codex(codex, root, *options):
    with (codex.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{root}"]\ntrust_level = "trusted"\n')
    done = codex.run("exec", "--sandbox", "danger-full-access", *options, f"$a {SECRET}", folder=root / "docs")
    assert done.returncode == 0, done.stderr


def codex_call(tool, argument):
    return f"text(await tools.{tool}({json.dumps(argument)}))"


def test_codex_from_a_subfolder(codex, model, repository, cli):
    root = repository(".agents/skills")
    assert cli("connect", "codex", "--write", "-L", root).status == 0
    patch = "*** Update File: ../d/SKILL.md\n@@\n description: Does d.\n+depends-on: nowhere"
    model.script = [
        codex_call("exec_command", {"cmd": "cat ../.agents/skills/b/SKILL.md"}),
        codex_call("exec_command", {"cmd": "cat ../.agents/skills/absent/SKILL.md"}),
        codex_call("mcp__skilllog__show", {"skill": "c"}),
        codex_call("mcp__skilllog__record", {"skill": "b", "ok": False}),
        codex_call("apply_patch", f"*** Begin Patch\n{patch}\n*** End Patch"),
    ]
    # A person approves the hooks once. And Codex waits for a server only where it is required.
    run_codex(codex, root, "--dangerously-bypass-hook-trust", "-c", "mcp_servers.skilllog.required=true")
    assert "skilllog/SKILL.md" in codex.shown()
    assert "nowhere" in codex.shown().partition("`skilllog check` finds")[2]
    assert_is_one_task(root, "codex")


def test_a_real_rollout_gives_every_use(codex, model, repository):
    root = repository(".agents/skills")
    model.script = [
        codex_call("exec_command", {"cmd": "sed -n 1,200p ../.agents/skills/b/SKILL.md"}),
        codex_call("exec_command", {"cmd": "cat SKILL.md", "workdir": str(root / ".agents/skills/c")}),
        codex_call("exec_command", {"cmd": "cat elsewhere/d/SKILL.md"}),
    ]
    run_codex(codex, root)
    with Library.open(root) as library:
        library.import_file(codex.home / ".codex/sessions", prompts=True)
        assert [(each.source, each.details["request"]) for each in library.log()] == [
            (s, f"$a {SECRET}") for s in "abc"
        ]
