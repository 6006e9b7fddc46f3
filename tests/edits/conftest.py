"""Both stores. PostgreSQL's tests are skipped where it is not installed, unless SKILLLOG_TEST_POSTGRES is set."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest


class Postgres:
    """A server of the tests' own, on loopback."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._user = "postgres" if os.getuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--no-locale")

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-l", "server.log", "-o", f"-p {self.port} -h 127.0.0.1 -k ''")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_store(self):
        url, schema = f"postgresql://tester:hunter2@127.0.0.1:{self.port}/postgres", f"s{uuid.uuid4().hex}"
        with psycopg.connect(url) as database:
            database.execute(f"CREATE SCHEMA {schema}")
        return f"{url}?options=-csearch_path%3D{schema}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def postgres():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb:
        (pytest.fail if os.environ.get("SKILLLOG_TEST_POSTGRES") else pytest.skip)("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(initdb).parent, folder)
        server.start()
        yield server
        server.crash()


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    return (
        request.getfixturevalue("postgres").new_store() if request.param == "postgres" else str(tmp_path / "log.sqlite")
    )
