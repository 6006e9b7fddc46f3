"""A PostgreSQL server that stops answering, behind a proxy on loopback that keeps the connection open."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from skilllog import BadInput, Library
from skilllog.engine.log import postgres_log


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target)) as database, suppress(ConnectionError):
            is_frozen = False
            while True:
                ready = select.select([self.request, database], [], [])[0][0]
                if not (data := ready.recv(2**16)):
                    return
                if ready is self.request and self.server.freezes_at and self.server.freezes_at in data:
                    is_frozen = True
                if not is_frozen:
                    (database if ready is self.request else self.request).sendall(data)


@pytest.fixture
def proxy(postgres):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads, server.target, server.freezes_at = True, postgres.port, None
        server.url = postgres.new_store().replace(f":{postgres.port}/", f":{server.server_address[1]}/")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("statement", "message"),
    [(b"pg_tables", "could not be read"), (b'"action": "run"', "nothing was changed"), (b"COMMIT", "did not confirm")],
)
def test_a_call_ends_at_the_deadline_and_the_next_one_works(make_library, proxy, monkeypatch, statement, message):
    library = Library.open(make_library({"a": ""}), store=proxy.url)
    library.record("a", ok=True)
    library.session.log.close()  # a prepared statement is sent without its text
    with monkeypatch.context() as patch:
        patch.setattr(postgres_log, "STATEMENT_SECONDS", 2)
        proxy.freezes_at = statement
        with pytest.raises(BadInput, match=f"{message}.*did not answer within 2 seconds"):
            library.record("a", ok=True)
    proxy.freezes_at = None
    assert library.record("a", ok=True).number == 2
