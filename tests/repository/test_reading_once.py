"""A file is read once a run, or twice if a finding quotes it, and parsed once for as long as its content stays."""

from collections import Counter

import pytest

from skilllog import Library
from skilllog.engine.references import scanning
from skilllog.engine.repository import contents, folders
from skilllog.engine.repository.markdown import front_matter

FILES = {
    "a/SKILL.md": "---\nname: a\n---\nUse the `b` skill, then the `late-one` skill.\nSee [it](notes/gone.md).\n",
    "b/SKILL.md": "---\nname: b\n---\nRun `python scripts/gone.py`.\n",
    "b/contract.yaml": "gaol: x",
}
GIT_LISTS = ("/git/ignore", "/.git/info/exclude")  # no files of the library


@pytest.fixture
def work(monkeypatch):
    """Counts the files read, the folders listed after the walk, and the texts parsed."""
    counts = Counter()

    def counting(module, name):
        original = getattr(module, name)

        def counted(*args):
            if not str(args[0]).endswith(GIT_LISTS):
                counts[name] += 1
            return original(*args)

        monkeypatch.setattr(module, name, counted)

    counting(contents, "read_bytes")
    counting(folders, "list_folder")
    counting(front_matter, "read_document")
    counting(scanning, "Walk")
    return counts


def test_a_check_reads_each_file_once_and_parses_only_what_changed(make_library, work, monkeypatch):
    root = make_library({}, FILES | {"sound/SKILL.md": "---\nname: sound\ndescription: Has no fault.\n---\nText.\n"})
    reads, read_bytes = Counter(), contents.read_bytes
    monkeypatch.setattr(contents, "read_bytes", lambda path: reads.update([path]) or read_bytes(path))
    quoted = {(root / file).resolve().as_posix(): 2 for file in FILES}

    def check():
        work.clear()
        reads.clear()
        report = Library.open(root).check()
        assert reads[(root / "sound/SKILL.md").resolve().as_posix()] == 1
        assert {path: count for path, count in reads.items() if count > 1 and not path.endswith(GIT_LISTS)} == quoted
        return report, work["read_document"], work["Walk"]

    first, *parsed = check()
    assert parsed == [3, 4]  # three bodies and a description
    make_library({}, {"b/SKILL.md": FILES["b/SKILL.md"] + "More.\n"})
    assert check() == (first, 1, 1)


def test_a_repeated_query_parses_nothing_even_where_the_files_have_moved(make_library, work):
    rows = Library.open(make_library({}, FILES)).query("mention_line(A, B, Line)")
    work.clear()
    assert Library.open(make_library({}, FILES, root="moved")).query("mention_line(A, B, Line)") == rows
    assert rows == [{"A": "a", "B": "b", "Line": 4}]
    assert work == {"read_bytes": 3}


def test_a_cached_body_is_resolved_against_the_library_as_it_is_now(make_library, monkeypatch, tmp_path):
    root = make_library({}, FILES)
    Library.open(root).query("mentions(A, B)")
    make_library(
        {"late-one": ""}, {"a/notes/gone.md": "", "b/SKILL.md": "---\nname: c\n\n---\nRun `python scripts/gone.py`.\n"}
    )

    def answers():
        library = Library.open(root)
        return library.query("mention_line(A, B, Line)"), library.query("unresolved_path(S, P, Line, _)")

    cached = answers()
    assert [row["B"] for row in cached[0]] == ["c", "late-one"]
    assert cached[1] == [{"S": "c", "P": "scripts/gone.py", "Line": 5}]
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path / "empty"))
    assert answers() == cached
