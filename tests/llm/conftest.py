import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skilllog.engine.llm import Client, Endpoint


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers = self.headers
        reply = self.server.script.pop(0) if self.server.script else self.server.answer(request)
        if reply is ...:
            self.server.closing.wait()
            return
        if callable(reply):
            with suppress(ConnectionError):
                reply(self)
            return
        if not isinstance(reply, tuple):
            content = json.dumps(reply) if isinstance(reply, dict) else reply
            reply = 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})
        with suppress(ConnectionError):
            self.send_response(reply[0])
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(reply[1].encode())

    def log_message(self, *_):
        pass


class Stub(ThreadingHTTPServer):
    """Plays `script`, then asks `answer`.

    A reply is the model's text or JSON, a status and body, `...` to hang, or a function that takes the handler.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.script, self.closing = [], [], threading.Event()
        self.answer = lambda request: (500, "the script has run out")
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def client(self, model="stub", **settings):
        return Client(Endpoint(self.url, model, **settings))


@pytest.fixture
def stub(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    with Stub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
