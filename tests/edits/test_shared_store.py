"""What is particular to a log that several hosts share."""

import psycopg
import pytest

from skilllog import BadInput, Library

SKILLS = {"a": "depends-on: b", "b": "", "c": ""}
FILES = {"skilllog.toml": 'rules = "t.skl"', "t.skl": 'input k(n: Number) from "k.csv".\n', "k.csv": "n\n1\n"}


def add(library, source, target):
    return library.edit_edge("add", source, "depends_on", target, reason="nul \0, quote ' and é", task="t")


@pytest.fixture
def url(postgres):
    return postgres.new_store()


def test_checkouts_in_other_places_and_with_other_line_endings_agree(make_library, url):
    here, there = make_library(SKILLS, FILES), make_library(SKILLS, FILES, root="there")
    for file in (each for each in there.rglob("*") if each.is_file()):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    first, second = Library.open(here, store=url), Library.open(there, store=url)
    add(first, "b", "c")
    assert not second.propose_edge("add", "c", "depends_on", "a").accepted
    add(second, "a", "c")
    assert first.log() == second.log() and len(first.log()) == 2


@pytest.mark.parametrize(
    ("skills", "files", "differs"),
    [
        ({"c": "depends-on: a"}, {}, "skills"),
        ({}, {"a/contract.yaml": "goal: x"}, "skills"),
        ({}, {"t.skl": "p(1)."}, "rules"),
        ({}, {"k.csv": "n\n2\n"}, "rules"),
        ({}, {"skilllog.toml": 'rules = "t.skl"\n[severity]\nacyclic = "off"'}, "rules"),
    ],
)
def test_a_host_with_other_files_reads_but_does_not_edit(make_library, url, skills, files, differs):
    first = Library.open(make_library(SKILLS, FILES), store=url)
    add(first, "a", "c") if not skills else add(first, "c", "b")
    other = Library.open(make_library(SKILLS | skills, FILES | files, root="other"), store=url)
    assert other.log() == first.log()
    with pytest.raises(BadInput, match=f"the {differs} here differ .* `skilllog sync`"):
        add(other, "a", "b")
    assert f"the {differs} here differ" in other.propose_edge("add", "a", "depends_on", "b").note
    assert f"the {differs} here differ" in other.rollback(reason="", dry_run=True).note
    assert len(other.log()) == 1 and first.session.log.why_out_of_sync() is None
    other.sync()
    assert add(other, "a", "b").accepted
    assert differs in first.session.log.why_out_of_sync()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_in_another_encoding_keeps_the_same_log(make_library, url, encoding):
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    root, store = make_library(SKILLS), f"{url.rpartition('/')[0]}/{encoding.lower()}"
    library = Library.open(root, store=store)
    add(library, "b", "c")
    library.record("a", ok=False, trace="日本")
    assert [entry.trace for entry in Library.open(root, store=store).log()] == [None, "日本"]


def test_a_misspelt_schema_is_not_an_empty_log(cli, make_library, url):
    done = cli("log", "-L", make_library(SKILLS), "--store", f"{url}x")
    assert done.status == 2 and f"has no schema {url.rpartition('%3D')[2]}x" in done.err


def test_a_log_moves_whole_both_ways(cli, make_library, url, tmp_path):
    root = make_library(SKILLS)
    library = Library.open(root, actor="someone")
    add(library, "b", "c")
    library.record("a", ok=False, trace="boom")
    library.rollback(reason="undo")
    assert cli("copy-log", url, "-L", root, "--format", "json").json == {"copied": 3}
    assert library.copy_log(url) == 0
    shared = Library.open(root, store=url)
    add(shared, "a", "c")
    assert shared.copy_log(tmp_path / "back.sqlite") == 4
    assert Library.open(root, store=tmp_path / "back.sqlite").log() == shared.log()
    assert shared.log()[:3] == library.log()
    with pytest.raises(BadInput, match="holds entries that this log lacks"):
        library.copy_log(url)


def test_it_outlives_a_crash_of_the_database_and_never_shows_the_password(make_library, postgres, url):
    library = Library.open(make_library(SKILLS), store=url)
    add(library, "b", "c")
    postgres.crash()
    try:
        with pytest.raises(BadInput, match="could not be read") as fault:
            add(library, "a", "c")
    finally:
        postgres.start()
    add(library, "a", "c")
    assert "hunter2" not in str(fault.value) and len(library.log()) == 2


@pytest.mark.parametrize(
    "store", ["postgresql://me:hunter2@[::1/x", "postgresql://me:hunter2%zz@/x", "mysql://me:hunter2@/x"]
)
def test_a_bad_url_is_a_message_without_the_password(cli, make_library, store):
    done = cli("log", "-L", make_library(SKILLS), "--store", store)
    assert done.status == 2 and "URL" in done.err and "hunter2" not in done.err


def test_the_tables_refuse_changes_and_a_newer_format_is_left_alone(make_library, url):
    library = Library.open(make_library(SKILLS), store=url)
    add(library, "b", "c")
    with psycopg.connect(url, autocommit=True) as database:
        with pytest.raises(psycopg.Error, match="append-only"):
            database.execute("DELETE FROM skilllog_entries")
        database.execute("UPDATE skilllog_store SET format = 99")
        with pytest.raises(BadInput, match="from a newer skilllog"):
            add(library, "a", "c")
        assert database.execute("SELECT count(*) FROM skilllog_entries").fetchone() == (1,)


def test_a_request_survives_a_copy_a_sync_and_an_import(make_library, url, tmp_path):
    root, request = make_library(SKILLS, FILES), "it's a café menu"
    Library.open(root).record("c", ok=True, request=request)
    Library.open(root).copy_log(url)
    shared = Library.open(root, store=url)
    shared.sync()
    shared.record("b", ok=True, request="nul \0 byte")
    (back := Library.open(root, store=tmp_path / "back.sqlite")).import_file(url)
    for library in (shared, back):
        assert [library.search(text).matches[0].id for text in (request, "nul byte")] == ["c", "b"]
