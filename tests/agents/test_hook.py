import json
import subprocess
import sys

import pytest

from skilllog import Library

CLIENTS = ["claude-code", "codex"]


@pytest.fixture
def root(make_library, monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "SKILLLOG_KEEP_PROMPTS", "SKILLLOG_KEEP_REQUESTS"):
        monkeypatch.delenv(name, raising=False)
    return make_library({"skills/a": "", "skills/b": "", "other/c": ""})


def event_of(root, name="PostToolUse", task="t1", **more):
    return json.dumps({"hook_event_name": name, "session_id": "s", "prompt_id": task, "cwd": str(root), **more})


@pytest.fixture
def hook(cli, root):
    def hook(client="claude-code", folder=root, **event):
        done = cli("hook", client, stdin=event_of(folder, **event))
        assert (done.status, done.err) == (0, "")
        return done.out and done.json["hookSpecificOutput"]

    return hook


def skill(name):
    return {"tool_name": "Skill", "tool_input": {"skill": name}}


def runs(root, **options):
    return [(each.source, each.task) for each in Library.open(root, **options).log()]


def commit(root):
    for command in (["init"], ["add", "-A"], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "first"]):
        subprocess.run(["git", "-C", root, *command], check=True, capture_output=True)


def stored(root):
    return b"".join(file.read_bytes() for file in root.glob(".skilllog/**/*") if file.is_file())


def test_uses_are_logged_in_order_and_once_a_task(hook, root):
    for name, task in [("b", "t1"), ("elsewhere", "t1"), ("a", "t1"), ("b", "t1"), ("b", "t2")]:
        assert hook(task=task, **skill(name)) == ""
    assert runs(root) == [("b", "t1"), ("a", "t1"), ("b", "t2")]
    hook(task="t2", tool_name="mcp__skilllog__show", tool_input={"skill": "skills/b"})
    assert len(runs(root)) == 3
    assert not list((root / ".skilllog/uses").iterdir())


def test_codex_names_and_reads_skills(hook, root):
    hook("codex", name="UserPromptSubmit", prompt="Use $b, in $HOME, with pa$a.")
    for command in ("cat skills/a/SKILL.md", "cat gone/c/SKILL.md", "echo x >> other/c/SKILL.md"):
        hook("codex", tool_name="Bash", tool_input={"command": command})
    assert runs(root) == [("b", "t1"), ("a", "t1")]


def test_a_subfolder_loses_no_use_and_git_sees_none(hook, root):
    commit(root)
    hook(folder=root / "other", **skill("a"))
    assert subprocess.check_output(["git", "-C", root, "status", "--porcelain"]) == b""
    Library.open(root / "other")
    assert runs(root) == [("a", "t1")]


def test_another_store_takes_no_use(hook, root, tmp_path):
    hook(**skill("a"))
    assert runs(root, store=tmp_path / "other.sqlite") == []
    assert runs(root) == [("a", "t1")]


def test_a_running_server_takes_uses_in(hook, root):
    library = Library.open(root)
    hook(**skill("a"))
    library.refresh()
    assert [each.summary for each in library.log()] == ["run of a: invoked"]


@pytest.mark.parametrize("is_asked", [False, True])
def test_a_prompt_is_kept_only_when_asked_for(hook, root, monkeypatch, is_asked):
    if is_asked:
        monkeypatch.setenv("SKILLLOG_KEEP_PROMPTS", "1")
    hook(name="UserPromptSubmit", prompt="sort hunter2")
    hook(**skill("a"))
    hook(task="t2", **skill("b"))
    assert (b"hunter2" in stored(root)) == is_asked
    requests = [each.details.get("request") for each in Library.open(root).log()]
    assert requests == ["sort hunter2" if is_asked else None, None]


def test_an_outcome_gets_the_task_and_no_other_tool_is_touched(hook):
    given = {"name": "PreToolUse", "tool_input": {"skill": "a", "ok": True}}
    assert hook(tool_name="mcp__skilllog__record", **given)["updatedInput"] == {"skill": "a", "ok": True, "task": "t1"}
    assert hook(tool_name="mcp__not_skilllog__record", **given) == ""


def test_no_call_is_approved_for_the_user(hook):
    given = {"name": "PreToolUse", "tool_name": "mcp__skilllog__record", "tool_input": {"skill": "a", "ok": True}}
    assert "permissionDecision" not in hook(**given)
    assert hook("codex", **given) == ""


@pytest.mark.parametrize("client", CLIENTS)
def test_a_transcript_adds_only_what_no_hook_has_logged(hook, root, tmp_path, client):
    def turn(task):
        if client == "codex":
            named = {"role": "user", "content": [{"text": "<skill><name>a</name>"}]}
            return [
                {"type": "turn_context", "payload": {"turn_id": task}},
                {"type": "event_msg", "payload": {"type": "user_message", "message": "$a"}},
                {"type": "response_item", "payload": named, "timestamp": f"2026-01-0{task[1]}T00:00:00Z"},
            ]
        call = {"type": "tool_use", "id": task, "name": "Skill", "input": {"skill": "a"}}
        return [
            {"type": "user", "promptId": task, "message": {"content": "Go."}},
            {"type": "assistant", "message": {"content": [call]}},
        ]

    hook(client, task="t2", tool_name="mcp__skilllog__show", tool_input={"skill": "a"})
    (file := tmp_path / "session.jsonl").write_text("\n".join(map(json.dumps, turn("t1") + turn("t2"))))
    Library.open(root).import_file(file)
    assert runs(root) == [("a", "t2"), ("a", None)]


@pytest.mark.parametrize("has_git", [False, True])
def test_what_an_edit_broke_is_told_once(hook, root, has_git):
    def edit(path, needed):
        file = root / path / "SKILL.md"
        file.write_text(file.read_text().replace("description", f"depends-on: {needed}\ndescription"))
        return {"tool_name": "Edit", "tool_input": {"file_path": str(file)}}

    edit("other/c", "long-gone")
    if has_git:
        commit(root)
    event = edit("skills/a", "nowhere")
    told = hook(**event)["additionalContext"]
    assert "skills/a/SKILL.md:3" in told and "nowhere" in told and "long-gone" not in told
    assert hook(**event) == ""


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("text", [b"", b"[]", b"\xff\xfe{", b'{"hook_event_name": 1}', b"[" * 100_000])
def test_bad_input_never_fails_the_client(cli, client, text):
    done = cli("hook", client, stdin=text)
    assert (done.status, done.out) == (0, "") and "Traceback" not in done.err


def test_a_broken_config_or_use_never_fails_anything(cli, hook, root):
    hook(**skill("a"))
    (root / ".skilllog/uses/0.json").write_text("{")
    assert runs(root) == [("a", "t1")]
    (root / "skilllog.toml").write_text("[")
    edit = event_of(root, tool_name="Write", tool_input={"file_path": "skills/a/SKILL.md"})
    done = cli("hook", "claude-code", stdin=edit)
    assert (done.status, done.out) == (0, "") and "not TOML" in done.err


def test_nothing_is_written_or_deleted_behind_a_link(cli, root, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "mine.json").write_text("{}")
    (root / ".skilllog").mkdir()
    (root / ".skilllog/uses").symlink_to(outside)
    assert cli("hook", "claude-code", stdin=event_of(root, **skill("a"))).status == 0
    assert runs(root) == []
    assert [each.name for each in outside.iterdir()] == ["mine.json"]


def test_recording_loads_no_library(root):
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from skilllog.cli import main; main()"
    command = [sys.executable, "-c", program, "hook", "claude-code"]
    loaded = subprocess.check_output(command, input=event_of(root, **skill("a")), text=True).split()
    assert not {"skilllog.dsl", "skilllog.cli.app", "lazy_loader", "sqlite3", "dataclasses"} & set(loaded)
    assert runs(root) == [("a", "t1")]
