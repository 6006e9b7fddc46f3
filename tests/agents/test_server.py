"""`skilllog serve`, through the SDK's own client."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import anyio.from_thread
import pytest
from mcp import Client, StdioServerParameters

from skilllog import Library
from skilllog.cli.server import build_server

CHAIN = {"zebra": "depends-on: b", "b": "conflicts-with: c", "c": ""}
EDGE = {"action": "add", "source": "b", "type": "depends_on", "target": "zebra"}


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def __call__(self, tool, meta=None, /, **arguments):
        result = self._portal.call(lambda: self._client.call_tool(tool, arguments, meta=meta))
        if result.is_error:
            return result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content


@contextmanager
def connected(server):
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(portal, client)


def process(*arguments):
    command = ["-m", "skilllog", "serve", *map(str, arguments)]
    return StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))


def eventually(ask, wanted):
    """A notification takes a moment to arrive from the system."""
    return any(wanted(ask()) for _ in range(500))


def test_an_agent_searches_edits_and_rolls_back(make_library):
    root = make_library({**CHAIN, "d": ""})
    with connected(process("-L", root)) as agent:
        found = agent("search", query="zebra", depth=1)
        assert (found["matches"][0]["id"], found["neighbors"][0]["via"]) == ("zebra", ["zebra depends_on b"])
        assert agent("show", skill="b")["edges"] == ["zebra depends_on b", "b conflicts_with c"]
        assert not agent("propose_edge", **EDGE)["accepted"]
        refused = agent("edit_edge", **EDGE, reason="r")
        assert not refused["accepted"] and "zebra/SKILL.md:4" in refused["violations"][0]["proof"]
        assert agent("edit_edge", **{**EDGE, "target": "d"}, reason="r", task="t1")["accepted"]
        assert agent("query", query='needs("zebra", X)') == {"rows": [{"X": "b"}, {"X": "d"}], "count": 2}
        assert "log entry 1: r" in agent("why", fact='needs("zebra", "d")')["proof"]
        assert "no argument 'task_id'" in agent("rollback", task_id="t1", reason="no")
        assert agent("rollback", task="t1", reason="no")["accepted"]
        assert agent("why", fact='needs("zebra", "d")')["holds"] is False
        assert agent("record", skill="b", ok=False, trace="boom")["entry"]["did"] == "run of b: failed"
        assert "did you mean `needs`" in agent("query", query="need(A, B)")
        assert "depends_on" in agent("edit_edge", **{**EDGE, "type": "loves"}, reason="r")
    log = Library.open(root).log()
    assert [entry.action for entry in log] == ["add", "rollback", "run"] and all(entry.actor for entry in log)


def test_it_notices_changed_files_and_other_writers(make_library):
    root = make_library(CHAIN)
    with connected(process("-L", root)) as agent:
        assert agent("query", query="skill(S)")["count"] == 3
        make_library({"new/okapi": ""})
        assert eventually(lambda: agent("search", query="okapi"), lambda found: found["matches"])
        Library.open(root).edit_edge("add", "okapi", "depends_on", "c", reason="r")
        assert agent("why", fact='needs("okapi", "c")')["holds"]
        make_library({}, {"skilllog.toml": "rules = ["})
        assert eventually(lambda: agent("query", query="skill(S)"), lambda answer: "not TOML" in answer)
        make_library({}, {"skilllog.toml": ""})
        assert eventually(lambda: agent("query", query="skill(S)"), lambda answer: "rows" in answer)


def test_read_only_offers_nothing_that_writes(make_library):
    root = make_library(CHAIN)
    with connected(process("-L", root, "--read-only")) as agent:
        tools = agent.tools()
        assert tools.keys() >= {"search", "show", "query", "why", "propose_edge", "suggest"}
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        assert "edit_edge" in agent("edit_edge", **{**EDGE, "source": "c", "type": "similar_to"}, reason="r")
    assert not (root / ".skilllog").exists()


def test_read_only_leaves_the_hooks_uses_waiting(make_library):
    root = make_library(CHAIN, {".skilllog/uses/1.json": '{"skill": "b", "task": "t", "client": "codex"}'})
    with connected(process("-L", root, "--read-only")) as agent:
        assert agent("query", query="run(S, _, _, _)")["rows"] == []
    assert [each.name for each in (root / ".skilllog").iterdir()] == ["uses"]
    assert [each.source for each in Library.open(root).log()] == ["b"]


def test_an_outcome_from_codex_gets_its_turn(make_library):
    with connected(build_server(Library.open(make_library(CHAIN)))) as agent:
        for about, task in [({"turn_id": "t1"}, "t1"), ({"turn_id": [1]}, "own"), ("t1", "own")]:
            meta = {"x-codex-turn-metadata": about}
            assert agent("record", meta, skill="b", ok=True, task="own")["entry"]["task"] == task


def test_a_connected_agent_hears_of_a_repair_and_mends_the_file(make_library):
    library = Library.open(root := make_library({"a": ""}))
    with connected(build_server(library, routing_only=True)) as agent:
        answers = [agent("record", skill="a", ok=False, trace="no --fast").get("open_repair") for _ in range(6)]
        assert (answers[0], answers[-1]) == (None, {"traces": ["no --fast"]})
    (root / "a/SKILL.md").write_text((root / "a/SKILL.md").read_text() + "Leave out --fast.\n")
    assert [each for each in Library.open(root).maintain().open if each.action == "repair"] == []


def test_answers_are_short(make_library):
    long = {"long/SKILL.md": f"---\nname: long\ndescription: {'word ' * 5000}\n---\n{'text ' * 5000}"}
    root = make_library({f"s{number}": "depends-on: long" for number in range(200)}, long)
    with connected(build_server(Library.open(root))) as agent:
        rows = agent("query", query="description(S, D)")
        assert (len(rows["rows"]), rows["count"]) == (50, 201)
        for answer in (rows, agent("search", query="word"), agent("suggest"), agent("why", fact="description(S, D)")):
            assert len(json.dumps(answer)) < 4000
        pages, offset = [], 0
        while offset is not None:
            pages.append(agent("show", skill="long", offset=offset))
            offset = pages[-1].get("next_offset")
        assert "".join(page["body"] for page in pages) == "text " * 5000 and len(pages) == 3


def test_no_tool_takes_a_path_and_each_is_described(example):
    with connected(build_server(Library.open(example))) as agent:
        for tool in agent.tools().values():
            assert tool.description
            assert not {"path", "file", "folder", "out", "library", "context"} & tool.input_schema["properties"].keys()


@pytest.mark.parametrize("tool", ["search", "show", "query", "why", "record", "propose_edge", "edit_edge", "rollback"])
def test_the_shipped_skill_teaches_the_tools(example, tool):
    library = Library.open(example.parents[1] / "cli/clients/plugin/skills")
    assert f"`{tool}`" in library.skill("skilllog").body
    assert not library.check().fails_on("warning")


def test_what_is_read_from_prose_is_marked(make_library):
    text = "---\nname: zebra\ndescription: Stripes.\n---\nRequires `b`.\n"
    with connected(build_server(Library.open(make_library({"b": ""}, {"zebra/SKILL.md": text})))) as agent:
        assert [each["from_prose"] for each in agent("search", query="zebra stripes", depth=1)["neighbors"]] == [True]
        assert agent("show", skill="zebra")["prose_edges"] == ["zebra depends_on b"]
        assert agent("suggest")["suggestions"][0].items() >= {"type": "depends_on", "from_prose": True}.items()


def test_neighbours_come_on_request_and_a_poor_match_is_only_named(example):
    with connected(build_server(Library.open(example))) as agent:
        assert agent("search", query="draw a bar chart").keys() == {"fits", "bundle", "matches", "conflicts"}
        poor = agent("search", query="who won the bar quiz in Leeds last winter")
    assert (poor["fits"], poor["bundle"], poor["matches"], poor["nearest"][0]) == (False, [], [], "draw-chart")


def test_a_mistyped_name_gets_a_hint(make_library):
    root = make_library(CHAIN, {".claude-plugin/plugin.json": '{"name": "kit"}'})
    with connected(build_server(Library.open(root))) as agent:
        answers = agent("query", query='mentions("kit:zebr", X)'), agent("why", fact='needs("kit:zebr", "b")')
    assert [each["hints"] for each in answers] == [["no skill has the id `kit:zebr`; did you mean `kit:zebra`?"]] * 2


def test_a_repository_with_only_agents_is_served(make_library):
    agent_file = "---\nname: {}\ndescription: Works.\n---\n{}\n".format
    files = {"agents/lead.md": agent_file("lead", "Ask the `clerk` agent."), "agents/clerk.md": agent_file("clerk", "")}
    with connected(process("-L", make_library({}, files))) as agent:
        named = ["agents/lead.md names agents/clerk.md at agents/lead.md:5"]
        shown = agent("show", skill="lead")
        assert (shown["kind"], shown["refers_to"], shown["body"]) == ("agent", named, "Ask the `clerk` agent.\n")
        assert agent("impact", skill="clerk")["named_by"] == named
        assert "did you mean `clerk`?" in agent("show", skill="clerc")


def test_a_skill_gives_the_agents_that_name_it_on_request(make_library):
    root = make_library({"skills/b": ""}, {"agents/lead.md": "---\ndescription: Leads.\nskills: b\n---\n"})
    with connected(build_server(Library.open(root))) as agent:
        assert agent("show", skill="b", named_by=True)["named_by"] == ["agents/lead.md names b at agents/lead.md:3"]
        assert "named_by" not in agent("show", skill="b")


def test_select_completes_a_set_and_impact_tells_what_breaks(make_library):
    with connected(build_server(Library.open(make_library(CHAIN)))) as agent:
        chosen = agent("select", skills=["zebra", "c"])
        assert chosen["skills"] == [{"id": "b", "needed_by": ["zebra"]}, {"id": "zebra"}] and chosen["usable"]
        assert [(each["id"], each["kind"]) for each in chosen["dropped"]] == [("c", "conflict")]
        assert not agent("select", skills=["zebra"], budget=1)["usable"]
        assert [each["skill"] for each in agent("impact", skill="b")["broken"]] == ["zebra"]


def test_the_routing_set_is_small_and_learns(make_library):
    with connected(process("-L", make_library(CHAIN), "--routing-only")) as agent:
        tools = agent.tools()
        agent("record", skill="c", ok=True, request="polish the silver")
        assert agent("search", query="polish the silver")["matches"][0]["id"] == "c"
    listed = [each.model_dump(by_alias=True, exclude_none=True) for each in tools.values()]
    assert list(tools) == ["search", "show", "record"]
    assert len(json.dumps(listed, separators=(",", ":"))) < 700 * 4  # a token is about four characters


def test_tools_that_can_undo_are_marked_destructive(make_library):
    with connected(build_server(Library.open(make_library(CHAIN)))) as agent:
        hints = {name: tool.annotations for name, tool in agent.tools().items()}
    destructive = {name for name, each in hints.items() if each.destructive_hint}
    assert destructive == {"edit_edge", "rollback", "apply_maintenance", "draft", "repair_skill"}
    writing = {name for name, each in hints.items() if not each.read_only_hint}
    assert writing == destructive | {"record", "repair_plan", "answer"}


def test_an_agent_closes_an_open_repair_through_the_gate(make_library):
    text = "---\nname: a\ndescription: Does a.\n---\nRun `sort --fast` on the rows.\n"
    rule = 'invariant no_sudo(S) error if body(S, B) and contains(B, "sudo") message "no sudo".'
    root = make_library({"b": ""}, {"a/SKILL.md": text, "team.skl": rule})
    library, mended = Library.open(root, rules=root / "team.skl"), "Run `sort` on the rows.\n"
    with connected(build_server(library)) as agent:
        assert "no open repair" in agent("repair_skill", skill="a", body=mended, reason="r")
        for _ in range(6):
            library.record("a", ok=False, trace="no option --fast")
        assert agent("repair_skill", skill="a") == {"traces": ["no option --fast"]}
        assert "whole body" in agent("repair_skill", skill="a", body="Run.", reason="r")
        assert "front matter" in agent("repair_skill", skill="a", body=text, reason="r")
        assert "reason" in agent("repair_skill", skill="a", body=mended)
        assert agent("repair_skill", skill="a", body=f"sudo {mended}", reason="r")["violations"][0]["rule"] == "no_sudo"
        task = agent("repair_skill", skill="a", body=mended, reason="it has no such option")["task"]
        assert (agent("show", skill="a")["body"], (root / "a/SKILL.md").read_text()) == (mended, text)
        assert "repair" not in agent("propose_maintenance")["counts"]["open"]
        assert agent("rollback", task=task, reason="r")["accepted"]
        assert "--fast" in agent("show", skill="a")["body"]


def test_a_faulty_line_gets_one_error_and_the_server_goes_on(make_library):
    call = b'{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"search","arguments":{"query":"%s"}}}'
    faulty = [
        (b"{not json", None, -32700),
        (b"[" * 100_000, None, -32700),
        (call % (b"1", rb"\ud800"), 1, -32700),
        (call % (b'"two"', b"\xff"), "two", -32700),
        (call % (rb'"\ud800"', b"x"), None, -32700),
        (call % (b"{}", b"x"), None, -32600),
        (b"[]", None, -32600),
        (b'{"jsonrpc":"2.0","id":3}', 3, -32600),
    ]
    unanswered = b'\r\n{"jsonrpc":"2.0","method":"notifications/x","params":{"a":"\\ud800"}}\n'
    started = process("-L", make_library(CHAIN))
    with subprocess.Popen([started.command, *started.args], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def reply(line):
            server.stdin.write(unanswered + line + b"\r\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        for line, request_id, code in faulty:
            assert ((found := reply(line))["id"], found["error"]["code"]) == (request_id, code)
        assert reply(b'\xef\xbb\xbf{"jsonrpc":"2.0","id":9,"method":"ping"}') == {
            "jsonrpc": "2.0",
            "id": 9,
            "result": {},
        }
    assert server.returncode == 0


def test_an_agent_answers_questions_into_the_log(make_library):
    root = make_library({}, {"frame/SKILL.md": "---\nname: frame\n---\nKeep `references/card.md` in mind.\n"})
    with connected(build_server(Library.open(root))) as agent:
        asked = agent("review")
        assert "external" in asked["choices"]["reference"]
        assert agent("answer", answers={asked["questions"][0]["id"]: "external"}) == {"logged": 1, "open": 0}
    assert [each.action for each in Library.open(root).log()] == ["answer"]
    assert not (root / "skilllog-answers.tsv").exists()
