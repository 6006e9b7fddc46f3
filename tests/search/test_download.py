"""Fetching the default model from a hub on loopback, in real processes: its client reads its settings on import."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skilllog.engine.search.download import MODEL_FILE, REVISION, TOKENIZER_FILE

pytest.importorskip("onnxruntime")

OPEN = """
from skilllog.engine.search import ModelUnavailable, open_embedder
try:
    print("ready", open_embedder(None, print).embed(["text"]).shape)
except ModelUnavailable as error:
    print("unavailable:", error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.command)
        self.server.tokens.append(self.headers["Authorization"])
        if self.server.is_private and not self.headers["Authorization"]:
            self.send_error(401)
            return b""
        content = self.server.files.get(self.path.partition(f"{REVISION}/")[2])
        self.send_response(503 if content is None else 200)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        return content or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.files, server.tokens, server.is_private = [], {}, [], False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def open_default(hub, tmp_path):
    def open_default(**settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGING"))}
        own = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*"}
        environment = inherited | own | settings
        return subprocess.run([sys.executable, "-c", OPEN], env=environment, capture_output=True, text=True).stdout

    return open_default


def test_a_hub_that_is_down_is_asked_once(hub, open_default):
    assert "unavailable: the model Xenova/all-MiniLM-L6-v2 could not be downloaded" in open_default()
    assert hub.requests == ["HEAD"]


def test_offline_mode_asks_nothing(hub, open_default):
    assert "unavailable" in open_default(HF_HUB_OFFLINE="1")
    assert hub.requests == []


def test_files_that_are_no_model_are_reported(hub, open_default):
    hub.files = {MODEL_FILE: b"<html>Sign in</html>", TOKENIZER_FILE: b"<html>Sign in</html>"}
    assert "does not load" in open_default()


@pytest.mark.parametrize(
    ("is_private", "settings", "sent"),
    [(False, {"HF_TOKEN": "set"}, {None}), (True, {}, {None}), (True, {"HF_TOKEN": "set"}, {None, "Bearer set"})],
)
def test_a_mirror_gets_a_token_only_if_it_needs_one(hub, open_default, tmp_path, is_private, settings, sent):
    (tmp_path / "hub").mkdir()
    (tmp_path / "hub" / "token").write_text("saved")
    hub.files, hub.is_private = {MODEL_FILE: b"model", TOKENIZER_FILE: b"words"}, is_private
    open_default(**settings)
    assert set(hub.tokens) == sent and ("GET" in hub.requests) == bool(settings)


@pytest.mark.parametrize("names", [["HUGGINGFACE_HUB_CACHE"], ["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]])
def test_the_cache_is_where_the_hub_s_client_has_it(hub, open_default, tmp_path, names):
    hub.files = {MODEL_FILE: b"model", TOKENIZER_FILE: b"words"}
    open_default(PLACE=str(tmp_path), **{name: f"$PLACE/{name}" for name in names})
    assert [file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("model.onnx")] == names[:1]


def test_the_model_downloads_once_with_progress_and_again_when_damaged(model_folder, hub, open_default, tmp_path):
    hub.files = {name: (model_folder / name).read_bytes() for name in (MODEL_FILE, TOKENIZER_FILE)}
    size = len(hub.files[MODEL_FILE])
    assert f"{MODEL_FILE} {size} {size}\nready (1, 384)" in open_default()
    hub.requests.clear()
    assert (open_default(), hub.requests) == ("ready (1, 384)\n", [])
    next(tmp_path.rglob("model.onnx")).write_bytes(b"damaged")
    assert "ready" in open_default()
