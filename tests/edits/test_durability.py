"""Real processes that race, die and run out of room."""

import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from skilllog import BadInput, Library

# Prints each edit once it is acknowledged. It starts when its input ends, so that several start together.
WRITER = """
import sys
from skilllog import BadInput, Library, Refused
root, store, name, *edges = sys.argv[1:]
library = Library.open(root, store=store)
library.propose_edge("add", "s0", "depends_on", "s1")
print("ready", flush=True)
sys.stdin.read()
for number, edge in enumerate(edges):
    source, target = edge.split(">")
    try:
        library.edit_edge("add", source, "depends_on", target, reason=f"{name}-{number}", trace="x" * 3000)
        print(f"{name}-{number}", flush=True)
    except Refused:
        pass
    except BadInput as fault:
        sys.exit(str(fault))
"""
SKILLS = 24


@pytest.fixture
def root(make_library):
    return make_library({f"s{number}": "" for number in range(SKILLS)})


def start(root, store, edges_by_name, before=""):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    writers = [
        subprocess.Popen([sys.executable, "-B", "-c", before + WRITER, root, store, name, *edges], **pipes)
        for name, edges in edges_by_name.items()
    ]
    for writer in writers:
        assert writer.stdout.readline() == "ready\n", writer.stderr.read()
    for writer in writers:
        writer.stdin.close()
    return writers


def acknowledged(writer):
    with writer:
        return writer.stdout.read().split()


def logged(root, store):
    return [entry.reason for entry in Library.open(root, store=store).log()]


def test_racing_writers_lose_nothing_and_close_no_cycle(root, store):
    rings = [(f"s{n}", f"s{n + 1}", f"s{n + 2}") for n in range(0, SKILLS, 3)]
    sides = {f"w{side}": [f"{ring[side]}>{ring[(side + 1) % 3]}" for ring in rings] * 2 for side in range(3)}
    acks = [ack for writer in start(root, store, sides) for ack in acknowledged(writer)]
    library = Library.open(root, store=store)
    assert sorted(logged(root, store)) == sorted(acks)
    assert library.query("acyclic(A, B)") == []
    assert library.count("depends_on(A, B)") == 2 * len(rings)


def test_a_killed_writer_loses_no_acknowledged_edit(root, store):
    chance, acks = random.Random(0), []
    for round_ in range(6):
        [writer] = start(root, store, {f"w{round_}": ["s0>s1"] * 2000})
        acks += [writer.stdout.readline().strip() for _ in range(round_)]
        time.sleep(chance.uniform(0, 0.02))  # only to vary where the signal lands
        writer.send_signal(signal.SIGKILL)
        acks += acknowledged(writer)
        assert set(logged(root, store)) >= set(acks)
    assert len(logged(root, store)) <= len(acks) + 6
    assert Library.open(root, store=store).edit_edge("add", "s1", "depends_on", "s2", reason="after").accepted


@pytest.mark.parametrize("room", [1000, 30_000, 65_000])
def test_a_full_disk_is_an_error_and_loses_nothing(root, tmp_path, room):
    store = str(tmp_path / "log.sqlite")
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    [writer] = start(root, store, {"w": ["s0>s1"] * 100}, before=limit)
    assert "could not be written, and nothing was changed" in writer.stderr.read()
    assert acknowledged(writer) == logged(root, store)
    assert Library.open(root, store=store).edit_edge("add", "s1", "depends_on", "s2", reason="after").accepted


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 99", "from a newer skilllog"),
        ("""INSERT INTO entries VALUES (2, '{"action": "teleport"}')""", "entry 2 .* damaged or from a newer"),
        ("""INSERT INTO entries VALUES (2, '{"action": "run", "source": 5}')""", "entry 2 .* damaged"),
        ("""INSERT INTO entries VALUES (3, '{"action": "rollback", "undoes": 1}')""", "entry 2 .* missing"),
        (
            """INSERT INTO entries VALUES (2, '{"action": "rollback", "undoes": 1, "details": {"clock": 5}}')""",
            "entry 2 .* its clock is not a time and a count",
        ),
        ("CREATE VIEW v AS SELECT 1", "not a skilllog log"),
    ],
)
def test_a_log_that_cannot_be_read_is_refused_untouched(root, tmp_path, damage, message):
    file = tmp_path / "log.sqlite"
    Library.open(root, store=file).edit_edge("add", "s0", "depends_on", "s1", reason="first")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute(damage)
    before = file.read_bytes()
    with pytest.raises(BadInput, match=message):
        Library.open(root, store=file).edit_edge("add", "s1", "depends_on", "s2", reason="second")
    assert file.read_bytes() == before


def test_the_log_is_not_written_through_a_link_that_leaves_the_library(root, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (root / ".skilllog").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(BadInput, match="leaves the library"):
        Library.open(root).edit_edge("add", "s0", "depends_on", "s1", reason="first")
    assert list((tmp_path / "elsewhere").iterdir()) == []
