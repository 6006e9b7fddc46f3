"""MCP tool lists, saved and from a running server."""

import json
import shlex
import socket
import subprocess
import sys

import pytest

from skilllog import BadInput, Library
from skilllog.engine.exchange import read_server

SERVER = """
import socket, sys, uvicorn
from mcp.server import MCPServer

server = MCPServer("Note Book")

@server.tool()
def search_notes(query: str) -> str:
    "Search the notes."

@server.tool()
def read_note(note_id: int) -> str:
    "Read one."

if sys.argv[1:]:
    uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
"""


def test_effects_come_from_annotations_else_from_words(imports):
    hints = {
        "delete_preview": {"readOnlyHint": True},
        "note": {"readOnlyHint": False, "destructiveHint": False},
        "run": {"readOnlyHint": False},
        "getNote": {"title": "Note"},
        "user_delete": None,
        "weather": None,
    }
    imports.run({"tools": [{"name": name, "annotations": each} for name, each in hints.items()]}, "search.json")
    assert _effects(imports) == {
        "delete_preview": "read-only",
        "note": "writing",
        "run": "destructive",
        "getNote": "read-only",
        "user_delete": "destructive",
        "weather": "unknown",
    }


def _effects(imports):
    return {name: effect for _, name, effect in imports.rows('field(S, "metadata.operation", N) and effect(S, E)')}


@pytest.mark.parametrize("wrap", [lambda x: {"tools": x}, lambda x: {"id": 1, "result": {"tools": x}}, lambda x: x])
def test_a_saved_list_is_read_with_its_definitions(imports, wrap):
    schema = {"properties": {"size": {"$ref": "#/$defs/Size"}}, "$defs": {"Size": {"enum": ["s", "m"]}}}
    result = imports.run(wrap([{"name": "a", "inputSchema": schema}, {"name": "a"}, {"title": "b"}]))
    assert result.skills == ["shop-a"] and len(result.notes) == 2
    assert imports.contract("shop-a") == {"inputs": {"size": {"json": "string", "optional": True, "enum": ["s", "m"]}}}


def test_a_command_is_started_and_asked(imports):
    command = shlex.join([sys.executable, str(imports.write(SERVER, "my server.py"))])
    Library.open(imports.root).import_server(command)
    assert imports.rows("dep(A, B)") == {("note-book-search-notes", "note-book-read-note")}


PAGED = """
import json, sys
pages = json.loads(sys.argv[1])
for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "initialize":
        about = {"protocolVersion": asked["params"]["protocolVersion"], "serverInfo": {"name": "s", "version": "1"}}
        answer = {"result": about | {"capabilities": {"tools": {}}}}
    elif asked["method"] == "tools/list":
        name, more = pages[(asked.get("params") or {}).get("cursor", "first")]
        answer = {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}}], **more}}
    else:
        answer = {"error": {"code": -32601, "message": "unknown"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


@pytest.mark.parametrize(("second", "names"), [(["b", {}], ["a", "b"]), (["a", {"nextCursor": ""}], ["a"])])
def test_an_empty_cursor_asks_for_another_page(second, names):
    pages = json.dumps({"first": ["a", {"nextCursor": ""}], "": second})
    assert [tool.name for tool in read_server(shlex.join([sys.executable, "-c", PAGED, pages])).tools] == names


def test_a_url_is_asked_and_not_recorded(imports):
    with socket.create_server(("127.0.0.1", 0)) as own:
        command = [sys.executable, imports.write(SERVER, "server.py"), str(own.fileno())]
        with subprocess.Popen(command, pass_fds=[own.fileno()]) as server:
            try:
                url = f"http://127.0.0.1:{own.getsockname()[1]}/mcp?key=hidden"
                result = Library.open(imports.root).import_server(url, name="notes")
            finally:
                server.kill()
    assert result.skills == ["notes-search-notes", "notes-read-note"]
    assert not any(b"hidden" in file.read_bytes() for file in imports.root.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("code", "cause"), [("pass", "gave no list"), ("import sys; sys.stdin.read()", "did not answer")]
)
def test_a_server_that_ends_or_is_silent_is_bad_input(code, cause):
    with pytest.raises(BadInput, match=cause):
        read_server(shlex.join([sys.executable, "-c", code]), seconds=1)


@pytest.mark.parametrize("server", ["", "'unclosed", "./no-such-server"])
def test_what_is_no_server_is_bad_input(server):
    with pytest.raises(BadInput):
        read_server(server)
