"""`serve --http` on loopback: its guards, and two servers under load while things die."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, asynccontextmanager, contextmanager

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from skilllog import Library

READ, WRITE = "r" * 20, "w" * 20
EDGE = {"action": "add", "source": "a", "type": "depends_on", "target": "b", "reason": "seen"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
# No proxy, and no certificates to load for each client: it is all plain HTTP on loopback.
PLAIN = {"timeout": 60, "trust_env": False, "verify": False}


@contextmanager
def serving(*arguments, **environment):
    command = [sys.executable, "-m", "skilllog", "serve", "--http", "--port", "0", "--format", "json"]
    with subprocess.Popen(
        [*command, *map(str, arguments)], stdout=subprocess.PIPE, env=os.environ | environment
    ) as server:
        try:
            server.url = json.loads(server.stdout.readline())["url"]
            yield server
        finally:
            server.kill()


@asynccontextmanager
async def client_of(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, **PLAIN) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


def call(url, token, tool, **arguments):
    async def once():
        async with client_of(url, token) as client:
            return await client.call_tool(tool, arguments)

    return anyio.run(once)


def post(url, body=PING, **headers):
    return httpx2.post(url, json=body, headers={"Accept": "application/json, text/event-stream", **headers}, **PLAIN)


def status(url, **headers):
    return post(url, **headers).status_code


def test_with_no_token_it_serves_loopback_and_checks_origin_and_host(make_library):
    root = make_library({"a": "", "b": ""})
    with serving("-L", root, "--allow-origin", "https://app.example") as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert call(server.url, None, "edit_edge", **EDGE).structured_content["accepted"]
        assert status(server.url, Origin="https://app.example") == 200
        assert status(server.url, Origin="https://other.example") == 403
        assert status(server.url, Host="other.example") == 421
        large = post(server.url, {**PING, "params": {"x": "x" * 1_100_000}})
        assert (large.status_code, large.text) == (413, "the request is over the size limit of 1,000,000 bytes")


def test_a_browser_lets_a_page_of_a_listed_origin_call_and_no_other(make_library):
    page, leave = "https://app.example", "Access-Control-Allow-Origin"
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    options = ("-L", make_library({"a": ""}), "--allow-origin", "https://App.example/")
    with serving(*options, SKILLLOG_READ_TOKEN=READ) as server:
        listed, other = (
            httpx2.options(server.url, headers={"Origin": origin, **asking}, **PLAIN)
            for origin in (page, "https://other.example")
        )
        assert (listed.status_code, listed.headers[leave]) == (200, page) and leave not in other.headers
        answer = post(server.url, Origin=page, Authorization=f"Bearer {READ}")
        assert (answer.status_code, answer.headers[leave]) == (200, page)
        assert status(server.url, Origin=page) == 401


def test_read_and_write_tokens_are_kept_apart_and_the_log_names_the_writer(make_library, tmp_path):
    root = make_library({"a": "", "b": ""})
    (tmp_path / "tokens").write_bytes(f"\ufeff# the agents\r\n\r\nbuilder  Write {WRITE}\r\n".encode())
    with serving("-L", root, "--tokens", tmp_path / "tokens", SKILLLOG_READ_TOKEN=READ) as server:
        assert (status(server.url), status(server.url, Authorization="Bearer " + "x" * 20)) == (401, 401)
        assert status(server.url, Authorization=f"Bearer {READ}", Origin="https://other.example") == 403
        assert call(server.url, READ, "query", query="skill(S)").structured_content["count"] == 2
        for tool, arguments in (
            ("edit_edge", EDGE),
            ("rollback", {"reason": "r"}),
            ("record", {"skill": "a", "ok": True}),
        ):
            assert "may read, but not write" in call(server.url, READ, tool, **arguments).content[0].text
        assert call(server.url, WRITE, "edit_edge", **EDGE).structured_content["accepted"]
    assert [entry.actor for entry in Library.open(root).log()] == ["builder"]


@pytest.mark.parametrize(
    ("arguments", "tokens", "message"),
    [
        (["--http", "--host", "0.0.0.0"], None, "needs a token"),
        (["--http", "--host", ""], None, "needs a token"),
        (["--port", "1"], None, "need --http"),
        (["--http"], "", "has no token"),
        (["--http"], "bot write short", "at least 16"),
        (["--http"], f"bot {WRITE}", "tokens:1: write a name"),
        (["--http"], f"one read {READ}\ntwo write {READ}", "tokens:2: this token is given twice"),
    ],
)
def test_it_does_not_start_unguarded(cli, make_library, tmp_path, monkeypatch, arguments, tokens, message):
    monkeypatch.setattr("socket.create_server", lambda *given, **more: pytest.fail("it would have listened"))
    if tokens is not None:
        (tmp_path / "tokens").write_text(tokens)
        arguments = [*arguments, "--tokens", tmp_path / "tokens"]
    done = cli("serve", "-L", make_library({"a": ""}), *arguments)
    assert done.status == 2 and message in done.err


def test_sixteen_clients_lose_no_edit_while_a_server_and_the_database_die(make_library, postgres):
    """Each ring of four edges is a cycle, and four clients, on both servers, each try to add one of them."""
    clients, rounds = 16, 12
    rings = [[f"r{ring}-{corner}" for corner in range(4)] for ring in range(rounds * clients // 4)]
    root, store = make_library({name: "" for ring in rings for name in ring}), postgres.new_store()
    acknowledged, outcomes = [], Counter()

    async def ask(url, tool, arguments):
        try:
            async with client_of(url, WRITE) as client:
                return (await client.call_tool(tool, arguments)).structured_content
        except Exception:  # the server is gone
            return None

    async def work(number, urls):
        for ring in rings[number // 4 :: clients // 4]:
            edge = {**EDGE, "source": ring[number % 4], "target": ring[(number + 1) % 4]}
            for attempt in range(600):
                url, reason = urls[(number + attempt) % 2], f"{edge['source']} {attempt}"
                found = await ask(url, "search", {"query": edge["source"]})
                if answer := found and await ask(url, "edit_edge", {**edge, "reason": reason}):
                    acknowledged.extend([reason] * answer["accepted"])
                    outcomes["accepted" if answer["accepted"] else "refused"] += 1
                    break
                outcomes["failed"] += 1
                await anyio.sleep(0.1)

    async def after(edits, event):
        while outcomes["accepted"] + outcomes["refused"] < edits:
            await anyio.sleep(0.01)
        await anyio.to_thread.run_sync(event)

    async def load(servers):
        with anyio.fail_after(300):
            async with anyio.create_task_group() as group:
                for number in range(clients):
                    group.start_soon(work, number, [server.url for server in servers])
                await after(50, lambda: (postgres.crash(), postgres.start()))
                await after(130, servers[0].kill)

    with ExitStack() as stack:
        servers = [stack.enter_context(serving("-L", root, "--store", store, SKILLLOG_WRITE_TOKEN=WRITE)) for _ in "ab"]
        anyio.run(load, servers)
    library = Library.open(root, store=store)
    assert set(acknowledged) <= {entry.reason for entry in library.log()}
    assert (outcomes["accepted"], outcomes["refused"]) == (3 * len(rings), len(rings)) and outcomes["failed"]
    assert library.count("depends_on(A, B)") == 3 * len(rings)
    assert not library.check().fails_on("error")


def test_a_faulty_body_gets_an_error_and_the_tokens_file_is_never_a_skills_file(make_library):
    root = make_library({"a": ""}, {"a/tokens.txt": f"reader read {READ}\nwriter write {WRITE}\n", "a/notes.txt": "hi"})
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    with serving("-L", root, "--tokens", root / "a/tokens.txt") as server:
        for body in ("{not json", json.dumps({**PING, "params": {"x": "\ud800"}})):
            answer = httpx2.post(
                server.url, content=body, headers=headers | {"Authorization": f"Bearer {READ}"}, **PLAIN
            )
            assert answer.json()["error"]["code"] == -32700
        notes, tokens = (
            post(
                server.url, {**PING, "method": "resources/read", "params": {"uri": uri}}, Authorization=f"Bearer {READ}"
            )
            for uri in ("skill://a/notes.txt", "skill://a/tokens.txt")
        )
        assert notes.json()["result"]["contents"][0]["text"] == "hi" and tokens.json()["error"]["code"] == -32602


def test_the_tokens_file_is_given_out_by_no_link_and_no_query(make_library):
    body = "---\nname: a\ndescription: A.\n---\nRead [who](who.md) and [it](link.md).\n"
    root = make_library({}, {"a/SKILL.md": body, "a/who.md": f"reader read {READ}\nwriter write {WRITE}\n"})
    (root / "a/link.md").symlink_to("who.md")
    (root / "a/contract.yaml").symlink_to("who.md")
    with serving("-L", root, "--tokens", root / "a/link.md") as server:
        queries = ("line(F, _, T)", 'line("a/who.md", _, T)', 'line("a/link.md", _, T)', "problem(_, _, _, T)")
        answers = [call(server.url, READ, "query", query=each) for each in queries]
        assert not any(each.is_error for each in answers) and "name: a" in repr(answers[0])
        for name in ("who.md", "link.md", "contract.yaml"):
            asking = {**PING, "method": "resources/read", "params": {"uri": f"skill://a/{name}"}}
            answers.append(post(server.url, asking, Authorization=f"Bearer {READ}").json()["error"])
        assert WRITE not in repr(answers)
