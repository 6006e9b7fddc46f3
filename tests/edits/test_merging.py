"""`import` of another log, and the log as text."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from skilllog import BadInput, Library, Refused, to_data

# Written by the first release: the log, and the files, entries and answers that it had then.
FORMAT_1 = Path(__file__).with_name("format_1")
RELEASED = json.loads((FORMAT_1 / "expected.json").read_text())


@pytest.fixture
def root(make_library):
    return make_library(dict.fromkeys("abcd", ""))


@pytest.fixture
def other(tmp_path):
    return tmp_path / "other.sqlite"


def opened(root, store):
    return Library.open(root, store=str(store))


def edges(library):
    return {(row["A"], row["B"]) for row in library.query("depends_on(A, B)")}


def add(library, pair, action="add"):
    return library.edit_edge(action, pair[0], "depends_on", pair[1], reason=f"{action} {pair}")


def said(library):
    return sorted((each.action, each.source or "", each.reason, each.time, each.trace or "") for each in library.log())


def git(root, *arguments, check=True):
    command = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", *arguments]
    return subprocess.run(command, cwd=root, check=check, capture_output=True)


def test_two_logs_end_alike_and_a_second_import_does_nothing(root, store, other):
    ours, theirs = opened(root, store), opened(root, other)
    add(ours, "ab")
    ours.copy_log(other)
    add(ours, "bc")
    add(theirs, "cd")
    theirs.rollback(entry=1, reason="wrong")
    for library in (ours, theirs, theirs):
        library.record("a", ok=True)  # alike in every word, and still three runs
    before = other.read_bytes()
    assert [each.action for each in ours.import_file(other).entries] == ["add", "rollback", "run", "run"]
    assert other.read_bytes() == before
    assert len(theirs.import_file(store).entries) == 2
    assert ours.import_file(other).entries == theirs.import_file(store).entries == ours.import_file(store).entries == []
    assert said(ours) == said(theirs) and len(ours.log()) == 7
    assert edges(ours) == edges(theirs) == edges(opened(root, store)) == {("b", "c"), ("c", "d")}


def test_a_refused_entry_is_named_kept_and_can_be_reinstated(cli, root, store, other):
    ours, theirs = opened(root, store), opened(root, other)
    add(ours, "ab")
    add(theirs, "ba")
    add(theirs, "cd")
    done = cli("import", other, "-L", root, "--store", store)
    assert done.status == 1 and "[acyclic]" in done.out
    assert done.out.startswith("refused: add b depends_on a  [log entry 2, rolled back by 4]")
    assert edges(ours) == {("a", "b"), ("c", "d")} and "[acyclic]" in ours.log()[3].reason
    again = cli("import", other, "-L", root, "--store", store, "--format", "json")
    assert (again.status, again.json["entries"], again.json["refused"]) == (0, [], [])
    ours.rollback(entry=1, reason="theirs was right")
    ours.rollback(entry=4, reason="theirs was right")
    assert edges(ours) == {("b", "a"), ("c", "d")}


def test_a_url_is_imported_from_the_command_line(cli, root, postgres):
    add(opened(root, url := postgres.new_store()), "ab")
    assert cli("import", url, "-L", root).out == "entries imported: 1\n"
    missing = cli("import", url + "x", "-L", root)
    assert missing.status == 2 and "has no schema" in missing.err and "hunter2" not in missing.err


def test_what_the_other_log_took_back_is_no_obstacle(root, other):
    ours, theirs = Library.open(root), opened(root, other)
    add(ours, "ab")
    add(theirs, "ba")
    theirs.rollback(reason="wrong")
    result = ours.import_file(other)
    assert (len(result.entries), result.refused, edges(ours)) == (2, [], {("a", "b")})


def test_where_two_logs_differ_the_later_entry_counts_in_both(root, other, tmp_path):
    for name, action, time in (("early", "add", "2020"), ("late", "remove", "2021")):
        entry = {"id": name, "time": time, "action": action, "source": "a", "type": "depends_on", "target": "b"}
        (tmp_path / name).write_text(f'{{"format": "skilllog-log", "version": 1}}\n{json.dumps(entry)}\n')
    for library, order in ((Library.open(root), ("early", "late")), (opened(root, other), ("late", "early"))):
        notes = [note for name in order for note in library.import_file(tmp_path / name).notes]
        assert edges(library) == set() and "remove a depends_on b" in notes[0]


def test_entries_follow_a_rename_that_their_log_never_saw(root, other, tmp_path):
    add(opened(root, other), "ab")
    ours = Library.open(root)
    ours.record("a", ok=True)
    ours.rename("a", "z", write=True)
    ours.import_file(other)
    assert edges(Library.open(root)) == {("z", "b")}
    assert ours.import_file(other).entries == []


def test_a_subfolder_s_own_log_joins_the_one_above(make_library, other):
    top = make_library({"skills/a": "", "skills/b": ""}, {".claude-plugin/plugin.json": '{"name": "kit"}'})
    add(opened(top / "skills", other), "ab")
    library = Library.open(top)
    assert "start at skills" in library.import_file(other).notes[0]
    assert edges(library) == {("kit:a", "kit:b")}


def test_entries_for_a_missing_skill_wait_for_it(root, make_library, other):
    add(opened(make_library({"a": "", "e": ""}, root="theirs"), other), "ae")
    assert Library.open(root).import_file(other).notes[0].endswith(": e")
    assert edges(Library.open(make_library({"e": ""}))) == {("a", "e")}


STEPS = st.lists(
    st.tuples(st.integers(0, 1), st.sampled_from(["add", "add", "remove", "undo", "import"]), st.permutations("abc")),
    max_size=10,
)


@settings(max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(STEPS)
def test_any_two_histories_come_to_one_sound_state(root, tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("logs")
    files = [folder / "0.sqlite", folder / "1.sqlite"]
    both = [opened(root, file) for file in files]
    for library in both:
        library.record("d", ok=True)
    for side, step, pair in steps:
        try:
            if step == "import":
                both[side].import_file(files[1 - side])
            elif step == "undo":
                both[side].rollback(reason="wrong")
            else:
                add(both[side], pair, step)
        except (Refused, BadInput):
            continue
    for side in (0, 1, 0, 1):
        both[side].import_file(files[1 - side])
        assert both[side].query("acyclic(A, B)") == []
    assert both[0].import_file(files[1]).entries == []
    assert edges(both[0]) == edges(both[1]) == edges(opened(root, files[0]))


@pytest.fixture
def released(make_library):
    return make_library({}, RELEASED["files"] | {".skilllog/log.sqlite": (FORMAT_1 / "log.sqlite").read_bytes()})


def assert_whole(library):
    entries = zip(to_data(library.log()), RELEASED["log"], strict=True)
    assert [{key: entry[key] for key in then} for entry, then in entries] == RELEASED["log"]
    assert {query: to_data(list(library.query(query))) for query in RELEASED["answers"]} == RELEASED["answers"]


def test_a_format_1_log_opens_whole_and_takes_more(released):
    assert_whole(library := Library.open(released))
    assert (released / ".skilllog/log.sqlite").read_bytes() == (FORMAT_1 / "log.sqlite").read_bytes()
    assert library.import_file(FORMAT_1 / "log.sqlite").entries == []
    library.record("a", ok=True)
    with closing(sqlite3.connect(released / ".skilllog/log.sqlite")) as database:
        stored = [json.loads(text) for (text,) in database.execute("SELECT entry FROM entries")]
    assert set(stored[-1]) <= set(RELEASED["log"][0])  # so the first release still reads it


@pytest.mark.parametrize("as_text", [False, True])
def test_every_kind_of_entry_reaches_an_empty_store(released, store, tmp_path, as_text):
    source = FORMAT_1 / "log.sqlite"
    if as_text:
        Library.open(released).export(out=(source := tmp_path / "log.jsonl"))
    library = opened(released, store)
    assert library.import_file(source).refused == []
    assert_whole(library)
    assert library.export("log") == Library.open(released).export("log")


def test_copies_of_a_format_1_log_share_their_past(released, other):
    shutil.copy(FORMAT_1 / "log.sqlite", other)
    opened(released, other).record("a", ok=False)
    assert [each.source for each in Library.open(released).import_file(other).entries] == ["a"]


def test_maintenance_passes_the_gate_too(released, other):
    library = opened(released, other)
    add(library, ("copy", "user"))
    add(library, ("user", "a"))
    assert [each.entry.action for each in library.import_file(FORMAT_1 / "log.sqlite").refused] == ["merge"]
    assert "copy" in library.skills and library.query("acyclic(A, B)") == []


@pytest.mark.parametrize("union", [True, False])
def test_two_branches_merge_through_the_text(root, union):
    def commit(*pairs):
        for pair in pairs:
            add(library := Library.open(root), pair)
            library.record(pair[0], ok=True, trace="one\u2028line\n<<<<<<< two")
        library.export(out=root / "log.jsonl")
        git(root, "add", ".")
        git(root, "commit", "-m", "Learn")

    (root / ".gitignore").write_text(".skilllog/\n")
    (root / ".gitattributes").write_text("log.jsonl merge=union\n" * union)
    git(root, "init", "-b", "main")
    commit("ab")
    git(root, "checkout", "-b", "side")
    commit("bc")
    git(root, "checkout", "main")
    shutil.rmtree(root / ".skilllog")
    Library.open(root).import_file(root / "log.jsonl")
    commit("cd")
    assert (git(root, "merge", "side", check=False).returncode == 0) == union
    library = Library.open(root)
    with pytest.raises(BadInput, match="lacks 2 of the entries"):
        library.export(out=root / "log.jsonl")
    library.import_file(root / "log.jsonl")
    assert edges(library) == {("a", "b"), ("b", "c"), ("c", "d")} and len(library.log()) == 6
    assert len(library.export(out=root / "log.jsonl").splitlines()) == 7


def test_two_branches_merge_where_the_sqlite_file_is_committed(root, other):
    git(root, "init", "-b", "main")
    for checkout, pair in ((["-b", "start"], "ab"), (["-b", "side"], "bc"), (["start"], "cd")):
        git(root, "checkout", *checkout)
        add(Library.open(root), pair)
        git(root, "add", ".")
        git(root, "commit", "-m", "Learn")
    assert git(root, "merge", "side", check=False).returncode
    other.write_bytes(git(root, "show", "MERGE_HEAD:./.skilllog/log.sqlite").stdout)
    Library.open(root).import_file(other)
    assert edges(Library.open(root)) == {("a", "b"), ("b", "c"), ("c", "d")}


def test_text_as_an_editor_saves_it(root, other, tmp_path):
    add(theirs := opened(root, other), "ab")
    text, file = theirs.export("log"), tmp_path / "LOG.TXT"
    file.write_bytes(text.encode("utf-16"))
    with pytest.raises(BadInput, match="save it as UTF-8"):
        Library.open(root).import_file(file)
    file.write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert len(Library.open(root).import_file(file).entries) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "from a newer skilllog"),
        ('"reason": "add cd"', '"reason": ', r"log.jsonl:3: .*not JSON"),
        ('"depends_on"', '"needs"', "no edge type `needs`"),
        ('"action": "add"', '"action": "rollback", "undoes": "nothing"', "no earlier entry"),
        ('"add cd"', f'"{"x" * 100_000}"', "over the limit"),
    ],
    ids=range(5),
)
def test_damaged_text_imports_nothing(root, other, tmp_path, old, new, message):
    add(theirs := opened(root, other), "ab")
    add(theirs, "cd")
    (tmp_path / "log.jsonl").write_text(theirs.export("log").replace(old, new))
    with pytest.raises(BadInput, match=message):
        Library.open(root).import_file(tmp_path / "log.jsonl")
    assert not (root / ".skilllog").exists()


def test_a_file_that_is_no_log_is_named(cli, root, other):
    assert "there is no file" in cli("import", other, "-L", root).err
    with closing(sqlite3.connect(other)) as database:
        database.execute("CREATE TABLE notes (text)")
    assert "is not a skilllog log" in cli("import", other, "-L", root).err
    other.write_bytes((FORMAT_1 / "log.sqlite").read_bytes()[:5000])
    done = cli("import", other, "-L", root)
    assert done.status == 2 and "UTF-8" not in done.err and not (root / ".skilllog").exists()


def test_an_export_does_not_overwrite_a_file_of_runs(root, tmp_path):
    (runs := tmp_path / "runs.jsonl").write_text('{"skill": "a", "ok": true}\n')
    with pytest.raises(BadInput, match="--force"):
        Library.open(root).export(out=runs)


@pytest.mark.parametrize("command", [["log"], ["rollback", "--reason", "x"], ["check", "--at", "1"], ["copy-log", "x"]])
def test_a_mistyped_store_is_an_error_where_entries_are_needed(cli, root, other, command):
    done = cli(*command, "-L", root, "--store", other)
    assert done.status == 2 and f"there is no log {other}" in done.err and not other.exists()


def test_a_missing_store_is_a_warning_to_a_reader_and_is_made_by_a_writer(cli, root, other):
    assert "warning: there is no log" in cli("query", "skill(S)", "-L", root, "--store", other).err
    assert cli("record", "a", "--ok", "-L", root, "--store", other).err == ""
    assert cli("query", "skill(S)", "-L", root, "--store", other).err.count("warning") == 0
