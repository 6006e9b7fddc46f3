"""Usage from plain JSON Lines and from agents' transcripts. The transcripts are made up, in the public formats."""

import json

import pytest

from skilllog import BadInput

SECRET = "my password is hunter2"
TIME = "2026-03-01T10:00:00.000Z"
RUNS = [{"task": "t1", "skill": "a", "ok": True}, {"task": "t2", "skill": "b", "ok": False, "trace": "boom"}]


@pytest.fixture
def library(shelf):
    return shelf.add("a").add("b").open()


@pytest.fixture
def write(tmp_path):
    def write(records, name="usage.jsonl"):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(records if isinstance(records, bytes) else lines(records).encode())
        return file

    return write


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def runs(library):
    return [(row["S"], row["O"], row["T"]) for row in library.query("run(S, O, T, E)")]


def claude(kind, uuid, content, session="s1"):
    message = {"role": kind, "content": content}
    return {"type": kind, "uuid": uuid, "parentUuid": None, "sessionId": session, "timestamp": TIME, "message": message}


def skill_call(call, skill, session="s1", **result):
    use = {"type": "tool_use", "id": call, "name": "Skill", "input": {"skill": skill, "args": SECRET}}
    answer = {"type": "tool_result", "tool_use_id": call, "content": f"Launching skill: {skill}", **result}
    return [claude("assistant", f"{call}-1", [use], session), claude("user", f"{call}-2", [answer], session)]


def gemini_message(id_, skill, status):
    call = {"id": f"call-{id_}", "name": "activate_skill", "args": {"name": skill}, "status": status, "timestamp": TIME}
    return {"id": id_, "timestamp": TIME, "type": "gemini", "content": SECRET, "toolCalls": [call]}


CLAUDE = [
    {"type": "summary", "summary": SECRET, "leafUuid": "u0"},
    claude("user", "u1", SECRET),
    *skill_call("toolu_1", "a"),
    *skill_call("toolu_2", "b", is_error=True),
    claude("user", "u2", f"<command-message>b</command-message>\n<command-name>/b</command-name>\n{SECRET}"),
    claude("user", "u3", "<command-name>/clear</command-name>"),
    claude("user", "u4", "What does <command-name>/a</command-name> mean?"),
]
GEMINI_HEADER = {"sessionId": "g1", "projectHash": "abc", "startTime": TIME}
GEMINI_MESSAGES = [
    {"id": "m0", "timestamp": TIME, "type": "user", "content": [{"text": SECRET}]},
    gemini_message("m1", "a", "executing"),
    gemini_message("m1", "a", "success"),
    gemini_message("m2", "b", "cancelled"),
]


def test_importing_twice_changes_nothing_and_a_longer_file_adds_its_new_lines(library, write):
    same = {"skill": "a", "ok": True}
    assert len(library.import_file(write([*RUNS, same, same])).entries) == 4
    assert library.import_file(write([*RUNS, same, same], "copy.jsonl")).entries == []
    assert len(library.import_file(write([*RUNS, same, same, same])).entries) == 1
    assert library.log()[1].trace == "boom"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + lines(RUNS).replace("\n", "\r\n\r\n").encode(),
        lines(RUNS).replace('"skill"', '"Skill"').replace("true", '"TRUE"').replace("false", "0").strip().encode(),
        json.dumps(RUNS, indent=2).encode(),
        json.dumps(RUNS).encode(),
    ],
)
def test_a_file_as_people_save_it(library, write, saved):
    library.import_file(write(saved))
    assert runs(library) == [("a", "ok", "t1"), ("b", "failed", "t2")]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"skill": "a", "ok": "maybe"}', ":3: `ok` must be"),
        (b'{"skill": "a", "success": true}', "not under `success`"),
        (b'{"skill": "a", "ok": true, "time": "1/2/2026"}', "ISO 8601"),
        (b'{"skil": "a", "ok": true}', "`skill` must be"),
        (b'{"skill": "a", "ok": true, "task": []}', "the task must be text"),
        (b'{"skill": "caf\xe9"}', "UTF-8"),
        (b'{"skill": "a"', ":3: the line is not a JSON object"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(library, write, bad, cause):
    with pytest.raises(BadInput, match=cause):
        library.import_file(write(lines(RUNS).encode() + bad))
    assert library.log() == []


def test_utf16_is_named(library, write):
    with pytest.raises(BadInput, match="UTF-8"):
        library.import_file(write(lines(RUNS).encode("utf-16")))


def test_runs_of_an_unknown_skill_wait_for_a_later_import(shelf, library, write):
    file = write([*RUNS, {"task": "t3", "skill": "c", "ok": True}])
    assert library.import_file(file).notes == ["there is no skill `c`, so 1 run left out"]
    assert [entry.source for entry in shelf.add("c").open().import_file(file).entries] == ["c"]


def test_claude_code_gives_invocations_and_no_prompt(shelf, library, write):
    result = library.import_file(write(lines(CLAUDE).encode() + b'{"type": "user", "mess'))
    assert runs(library) == [("a", "invoked", "s1"), ("b", "invoked", "s1")]
    assert (result.format, result.entries[0].time) == ("claude-code", "2026-03-01T10:00:00Z")
    assert len(result.notes) == 1 and "broken JSON" in result.notes[0]
    assert b"hunter2" not in (shelf.root / ".skilllog/log.sqlite").read_bytes()


def test_a_resumed_conversation_repeats_no_use(library, write, tmp_path):
    write(CLAUDE, "projects/one/s1.jsonl")
    write([*skill_call("toolu_1", "a", "s2"), *skill_call("toolu_3", "a", "s2")], "projects/one/s2.jsonl")
    write(b"{}", "projects/one/settings.json")
    assert len(library.import_file(tmp_path / "projects").entries) == 3
    assert library.import_file(tmp_path / "projects").entries == []


def test_gemini_cli_in_lines_and_as_one_object(shelf, library, write):
    later = [{"$set": {"summary": SECRET}}, {"$rewindTo": "m1"}]
    assert library.import_file(write([GEMINI_HEADER, *GEMINI_MESSAGES, *later])).format == "gemini-cli"
    whole = json.dumps({**GEMINI_HEADER, "messages": GEMINI_MESSAGES}, indent=2).encode()
    again = library.import_file(write(whole, "session-1.json"))
    assert (again.format, again.entries) == ("gemini-cli", [])
    assert runs(library) == [("a", "invoked", "g1")]
    assert b"hunter2" not in (shelf.root / ".skilllog/log.sqlite").read_bytes()


def test_invoked_is_not_succeeded(library, write):
    library.import_file(write(CLAUDE))
    found = library.health().of("a")
    assert (found.invoked, found.worked, found.utility, found.failure_rate) == (1, 0, None, None)


@pytest.mark.parametrize("id_", [None, ""])
def test_a_blank_id_or_time_is_as_good_as_none(library, write, id_):
    file = write([{"id": id_, "skill": "a", "ok": False, "time": id_, "timestamp": TIME}] * 3)
    assert [entry.time for entry in library.import_file(file).entries] == ["2026-03-01T10:00:00Z"] * 3
    assert library.import_file(file).entries == []


def test_keys_that_are_not_read_are_named(library, write):
    (note,) = library.import_file(write([*RUNS, {"skill": "a", "worked": False, "Date": TIME}])).notes
    assert "passed over `date`, `worked`; a run has" in note


def requests(library):
    return [(each.source, each.details.get("request")) for each in library.log()]


def test_runs_carry_their_requests_which_tell_them_apart(library, write):
    for request in ("one", "two", "two"):
        assert library.import_file(write([{"skill": "a", "ok": True, "Request": request}])).format == "runs"
    assert requests(library) == [("a", "one"), ("a", "two")]


def test_a_run_that_was_logged_without_its_request_is_not_logged_again(library, write):
    library.import_file(write(RUNS))
    assert library.import_file(write([run | {"request": "x"} for run in RUNS])).entries == []


def test_prompts_are_kept_when_asked_for(library, write, cli, shelf):
    records = [
        claude("user", "u1", [{"type": "text", "text": t} for t in ("<ide_opened_file>x</ide_opened_file>", "fix it")]),
        claude("user", "u2", "Base directory for this skill: /x") | {"isMeta": True},
        *skill_call("toolu_1", "a"),
        claude("user", "u3", "<command-name>/b</command-name>\n<command-args>ship it</command-args>"),
    ]
    assert cli("import", write(records), "--prompts", "-L", shelf.root).status == 0
    library.import_file(write([GEMINI_HEADER, *GEMINI_MESSAGES]), prompts=True)
    assert requests(library) == [("a", "fix it"), ("b", "ship it"), ("a", SECRET)]


def test_claude_code_names_a_skill_by_its_folder(shelf, write):
    for folder, name in {
        ".claude/skills/deploy": "release",
        ".claude/skills/ship": "deploy",
        ".agents/skills/deploy": "for-codex",
        "apps/web/.claude/skills/deploy": "web",
        "kit/skills/ship": "ship",
    }.items():
        shelf.write(f"{folder}/SKILL.md", f"---\nname: {name}\ndescription: Does {name}.\n---\n")
    shelf.write("kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    names = ("deploy", "ship", "apps/web:deploy", "kit:ship", "other:deploy")
    result = shelf.open().import_file(write([line for name in names for line in skill_call(name, name)]))
    assert [each.source for each in result.entries] == ["release", "deploy", "web", "kit:ship"]


def codex(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_turn(text):
    return [codex("turn_context", cwd="/work"), codex("event_msg", type="user_message", message=text)]


def codex_shell(call, name, output="Process exited with code 0", **arguments):
    return [
        codex("response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call),
        codex("response_item", type="function_call_output", call_id=call, output=output),
    ]


CODEX = [
    codex("session_meta", id="c1", cwd="/work"),
    *codex_turn(SECRET),
    codex(
        "response_item",
        type="message",
        role="user",
        content=[{"type": "input_text", "text": "<skill>\n<name>a</name>\n<path>C:\\x\\a\\SKILL.md</path>\n</skill>"}],
    ),
    *codex_turn("# Context from my IDE setup:\n\n## My request for Codex:\nsort it"),
    *codex_shell("c2", "exec_command", cmd="sed -n '1,200p' .agents/skills/b/SKILL.md"),
    *codex_shell("c3", "shell", command=["bash", "-lc", "cd .agents/skills/b && sed -n '200,400p' SKILL.md"]),
]


def test_codex_gives_named_and_read_skills_once_a_turn(shelf, library, write):
    result = library.import_file(write(CODEX))
    assert (result.format, runs(library)) == ("codex", [("a", "invoked", "c1"), ("b", "invoked", "c1")])
    assert b"hunter2" not in (shelf.root / ".skilllog/log.sqlite").read_bytes()
    assert library.import_file(write(CODEX)).entries == []


def test_codex_items_as_newer_versions_write_them(library, write):
    def item(type_, id_, **more):
        return codex("event_msg", type="item_completed", item={"type": type_, "id": id_, **more})

    def read(skill, exit_code):
        command, folder = ["/bin/bash", "-lc", "cat SKILL.md"], f"file:///my%20work/{skill}"
        return item("CommandExecution", f"exec-{skill}", command=command, cwd=folder, exit_code=exit_code)

    typed = item("UserMessage", "m1", content=[{"type": "text", "text": "sort it"}])
    library.import_file(write([CODEX[0], typed, read("a", 1), read("b", 0)]), prompts=True)
    assert (runs(library), requests(library)) == ([("b", "invoked", "c1")], [("b", "sort it")])


def test_codex_prompts(library, write):
    library.import_file(write(CODEX), prompts=True)
    assert requests(library) == [("a", SECRET), ("b", "sort it")]


@pytest.mark.parametrize(
    "call",
    [
        {"cmd": "cat a/SKILL.md", "output": "Process exited with code 1"},
        {"cmd": "cat a/SKILL.md", "output": json.dumps({"output": "", "metadata": {"exit_code": 1}})},
        {"cmd": "cat > a/SKILL.md <<EOF\ncat b/SKILL.md\nEOF"},
        {"cmd": "sed -i s/x/y/ a/SKILL.md"},
        {"cmd": "git add a/SKILL.md; cat notes.md"},
        {"cmd": "cat 'a/SKILL.md"},
        {"cmd": "cat elsewhere/SKILL.md"},
        {"cmd": 3},
    ],
)
def test_codex_commands_that_load_no_skill(library, write, call):
    result = library.import_file(write([CODEX[0], *codex_shell("c", "exec_command", **call)]))
    assert (result.entries, result.notes) == ([], [])
