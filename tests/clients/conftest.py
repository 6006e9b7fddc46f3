"""Runs Claude Code and Codex, with nothing of this machine's, against a stand-in for the model."""

import json
import os
import re
import socket
import struct
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SET_INTERFACE_FLAGS, UP = 0x8914, 1


class StandIn(BaseHTTPRequestHandler):
    """Keeps each request and refuses it: what a client has loaded is all in its first."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        reply = b'{"type": "error", "error": {"type": "invalid_request_error", "message": "a stand-in"}}'
        self.send_response(400)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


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
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class Client:
    def __init__(self, program, home, model, **variables):
        self._program, self._model, self.home = program, model, home
        folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"], str(home))
        self._variables = {"PATH": os.defpath, **folders, **variables}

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
