"""`import` of another log, and the log as text."""

import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest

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


def text_log(path, *edits):
    """Writes a log of (time, action, pair)."""
    lines = [{"format": "skilllog-log", "version": 1}]
    for time, action, (source, target) in edits:
        about = {"action": action, "source": source, "type": "depends_on", "target": target}
        lines.append({"id": f"{path.name}{time}", "time": f"2020-01-01T00:00:{time:02}Z", **about})
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def exchange(both, file):
    """Each imports what the other held before either did."""
    for library, text in zip(both, [each.export("log") for each in reversed(both)], strict=True):
        file.write_text(text)
        library.import_file(file)


def test_opposite_edges_exchanged_twice_keep_the_earlier(root, other, tmp_path):
    both = [Library.open(root), opened(root, other)]
    both[0].import_file(text_log(tmp_path / "late", (2, "add", "ab")))
    both[1].import_file(text_log(tmp_path / "early", (1, "add", "ba")))
    for _ in range(2):
        exchange(both, tmp_path / "sent.jsonl")
        assert edges(both[0]) == edges(both[1]) == {("b", "a")}
    assert len(both[0].log()) == len(both[1].log()) == 3


def test_a_log_in_which_both_were_refused_gets_one_back(root, tmp_path):
    file = text_log(tmp_path / "log", (1, "add", "ba"), (2, "add", "ab"))
    refusal = {"action": "rollback", "reason": "refused on import: a cycle"}
    refusals = ({"id": f"r{number}", "undoes": f"log{number}", **refusal} for number in (1, 2))
    file.write_text(file.read_text() + "\n".join(map(json.dumps, refusals)))
    assert "counts now" in Library.open(root).import_file(file).notes[0]
    assert edges(Library.open(root)) == {("b", "a")}


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_refused_entry_counts_once_it_passes_unless_it_is_rolled_back(root, tmp_path, is_dropped):
    library, file = Library.open(root), text_log(tmp_path / "log", (1, "add", "ba"), (2, "add", "ab"))
    assert [each.entry.number for each in library.import_file(file).refused] == [2]
    if is_dropped:
        library.rollback(entry=2, reason="wrong")
    add(library, "ba", "remove")
    library.import_file(file)
    assert edges(library) == (set() if is_dropped else {("a", "b")})


def test_an_import_leaves_alone_an_entry_that_the_files_have_come_to_contradict(root, make_library, tmp_path):
    add(Library.open(root), "ab")
    library = Library.open(make_library({"b": "depends_on: [a]"}))
    refused = library.import_file(text_log(tmp_path / "log", (1, "add", "cd"), (2, "add", "dc"))).refused
    assert [each.entry.summary for each in refused] == ["add d depends_on c"]
    assert edges(library) == {("a", "b"), ("b", "a"), ("c", "d")}


def test_a_rollback_of_an_edge_that_a_rule_demands_is_refused(make_library, other):
    rule = 'invariant alone(S) error if name(S, "a") and not depends_on(S, _) message "m".'
    root = make_library({"a": "", "b": ""}, {"t.skl": rule})
    add(theirs := opened(root, other), "ab")
    (ours := Library.open(root, rules=root / "t.skl")).import_file(other)
    theirs.rollback(reason="wrong")
    assert [each.entry.action for each in ours.import_file(other).refused] == ["rollback"]
    assert ours.import_file(other).refused == [] and edges(ours) == {("a", "b")}


def test_a_rollback_from_the_other_log_passes_the_gate(make_library, other):
    root = make_library({"a": "depends_on: [b]", "b": ""})
    ours, theirs = Library.open(root), opened(root, other)
    add(ours, "ab", "remove")
    ours.copy_log(other)
    theirs.rollback(reason="it is needed")
    add(ours, "ba")
    assert len(ours.import_file(other).refused) == 1
    assert len(edges(ours)) == 1


@pytest.mark.parametrize("seed", range(5, 15))
def test_random_histories_end_alike_in_any_order_of_imports(root, tmp_path, seed):
    chance = random.Random(seed)
    logs = [opened(root, tmp_path / f"{number}.sqlite") for number in range(3)]
    sent, latest = [], {}
    for _ in range(24):
        library, step = chance.choice(logs), chance.choice(["add"] * 5 + ["remove", "undo", "import", "import"])
        with suppress(Refused, BadInput):
            if step == "import" and sent:
                library.import_file(chance.choice(sent))  # most often out of date
            elif step == "undo":
                library.rollback(entry=chance.randint(1, len(library.log()) or 1), reason="wrong")
            elif step != "import":
                add(library, chance.sample("abc", 2), step)
        assert library.query("acyclic(A, B)") == []
        sent.append(tmp_path / f"{len(sent)}.jsonl")
        library.export(out=sent[-1])
        latest[library] = sent[-1]
    logs.append(opened(root, tmp_path / "new.sqlite"))
    for library in logs:
        for file in chance.sample(list(latest.values()), len(latest)):
            library.import_file(file)
    outcome = edges(logs[0])
    assert all(edges(each) == outcome and each.query("acyclic(A, B)") == [] for each in logs)
    for _ in range(2):
        exchange(logs[:2], tmp_path / "sent.jsonl")
    assert edges(logs[0]) == edges(logs[1]) == outcome


def test_git_does_not_stage_a_new_log(root):
    git(root, "init")
    Library.open(root).record("a", ok=False, trace="token=1")
    git(root, "add", "-A")
    assert b".skilllog" not in git(root, "ls-files").stdout


@pytest.mark.parametrize("way", ["record", "edit", "log", "runs", "graph"])
def test_no_trace_is_kept_where_no_request_is(root, other, tmp_path, monkeypatch, way):
    theirs = opened(root, other)
    theirs.edit_edge("add", "a", "depends_on", "b", reason="seen", trace="hunter2")
    theirs.record("a", ok=True, request="hunter2")
    theirs.export(out=tmp_path / "graph.json")
    (tmp_path / "runs.jsonl").write_text('{"skill": "a", "ok": false, "trace": "hunter2"}')
    monkeypatch.setenv("SKILLLOG_KEEP_REQUESTS", "0")
    library = Library.open(root)
    if way == "record":
        library.record("a", ok=False, trace="hunter2")
    elif way == "edit":
        library.edit_edge("add", "a", "depends_on", "b", reason="seen", trace="hunter2")
    else:
        file = {"log": other, "runs": tmp_path / "runs.jsonl", "graph": tmp_path / "graph.json"}[way]
        assert library.import_file(file).entries and not library.import_file(file).entries
    assert library.log() and b"hunter2" not in (root / ".skilllog/log.sqlite").read_bytes()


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
    assert len(library.import_file(FORMAT_1 / "log.sqlite").refused) == 1
    assert library.query("acyclic(A, B)") == []


@pytest.mark.parametrize("union", [True, False])
def test_two_branches_merge_through_the_text(root, union):
    def commit(*pairs):
        for pair in pairs:
            add(library := Library.open(root), pair)
            library.record(pair[0], ok=True, trace="one\u2028line\n<<<<<<< two")
        library.export(out=root / "log.jsonl")
        git(root, "add", ".")
        git(root, "commit", "-m", "Learn")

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
        git(root, "add", ".", *(["--force"] if pair == "ab" else []))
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
