"""Runs Claude Code and Codex, with nothing of this machine's, against a stand-in for the model."""

import json
import os
import re
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SET_INTERFACE_FLAGS, UP = 0x8914, 1


class StandIn(BaseHTTPRequestHandler):
    """Keeps each request, and answers with the next tool call of the server's `script`.

    With no script it refuses, since what a client has loaded is all in its first request.
    """

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        if self.server.script is None:
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": "a stand-in"}}
            return self.reply(400, "application/json", json.dumps(error))
        call = self.server.script.pop(0) if self.server.script else None
        events = (claude_events if "messages" in request else codex_events)(call, f"call_{len(self.server.requests)}")
        return self.reply(
            200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        )

    def reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def claude_events(call, id_):
    """A streamed answer of the Messages API. A call is a tool's name and its input, and None ends the turn."""
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": id_, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": id_, "type": "message", "role": "assistant", "model": "stand-in", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_events(call, id_):
    """A streamed answer of the Responses API. A call is a script for Codex's `exec` tool, and None ends the turn."""
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "custom_tool_call", "call_id": id_, "name": "exec", "input": call}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id_}},
    ]


@pytest.fixture(scope="session")
def packages():
    if not (folder := os.environ.get("SKILLLOG_TEST_CLIENTS")):
        pytest.skip("needs Claude Code and Codex from npm; .ci/clients installs them and sets SKILLLOG_TEST_CLIENTS")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("the clients run only in a network namespace with loopback alone; use .ci/clients")
    import fcntl

    with socket.socket() as control:  # a new namespace's loopback is down
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    return Path(folder, "node_modules")


@pytest.fixture
def model(packages):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.script, server.url = [], None, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class Client:
    def __init__(self, program, home, model, **variables):
        self._program, self._model, self.home = program, model, home
        folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"], str(home))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])  # for the skilllog command
        self._variables = {"PATH": path, "SKILLLOG_MODEL": "none", **folders, **variables}

    def run(self, *arguments, folder=None):
        command, folder = [self._program, *map(str, arguments)], folder or self.home
        return subprocess.run(
            command, cwd=folder, env=self._variables, input="", capture_output=True, text=True, timeout=100
        )

    def shown(self):
        """All the text of the last request to the model."""
        return "\n".join(texts_in(self._model.requests[-1]))


class ClaudeCode(Client):
    def start(self, folder=None, prompt="hello", plugins=()):
        """What a session says that it has loaded."""
        whole_listing = json.dumps({"skillListingBudgetFraction": 0.5})
        options = "--output-format", "stream-json", "--verbose", "--settings", whole_listing
        options += tuple(f"--plugin-dir={each}" for each in plugins)
        done = self.run("--print", prompt, *options, folder=folder)
        return next(event for event in map(json.loads, done.stdout.splitlines()) if event.get("subtype") == "init")


class Codex(Client):
    def skills(self, folder=None):
        """The name and the file of each skill that the model is shown."""
        self.run("exec", "--skip-git-repo-check", "hello", folder=folder)
        return re.findall(r"^- (.+?): .*\(file: (.+)\)$", self.shown(), re.MULTILINE)


def texts_in(value):
    if isinstance(value, str):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from texts_in(each)


@pytest.fixture
def claude(packages, model, tmp_path_factory):
    [program] = packages.glob("@anthropic-ai/claude-code-*/claude")
    home = tmp_path_factory.mktemp("claude")
    return ClaudeCode(program, home, model, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY="stand-in")


@pytest.fixture
def codex(packages, model, tmp_path_factory):
    [program] = packages.glob("@openai/codex-*/vendor/*/bin/codex")
    home = tmp_path_factory.mktemp("codex")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        f'model_provider = "stand-in"\n[model_providers.stand-in]\nname = "stand-in"\nbase_url = "{model.url}"\n'
    )
    return Codex(program, home, model)
