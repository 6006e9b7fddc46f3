"""A library that follows its files answers as a freshly opened one does."""

import random
import shutil

import pytest

from skilllog import BadInput, Library

QUERIES = ["edge(A, T, B)", "description(S, D)", "dep(A, B)", "mentions(A, B)", "problem(K, F, L, M)", "body(S, B)"]
NAMES = "abcdef"


def state(library):
    findings = [(each.rule, each.path, each.line, each.message) for each in library.check().findings]
    return [*map(library.query, QUERIES), findings, [library.edges(name) for name in library.skills]]


def following(root):
    library = Library.open(root)
    library.follow_files()
    library.session.graph.require_skills()
    return library


def comes_to(library, wanted):
    """A notification takes a moment to arrive from the system."""
    for _ in range(2000):
        try:
            library.refresh()
        except BadInput:
            continue
        if wanted():
            return True
    return False


def random_file(chance):
    name, other, third = chance.sample(NAMES, 3)
    edge = chance.choice([f"depends-on: {other}", f"similar-to: {other}", "depends-on: gone", "", "x: y: z"])
    text = f"---\nname: {name}\ndescription: Does {third}.\n{edge}\n---\nUse `{third}`, and [this](notes.md).\n"
    contract = chance.choice([f"inputs: {{x: {other}}}\noutputs: {{y: {third}}}\n", "imputs: 1\n"])
    return chance.choice(
        [(f"{name}/SKILL.md", text)] * 3 + [(f"{name}/contract.yaml", contract), (f"{name}/notes.md", "")]
    )


def test_a_patched_library_equals_a_fresh_one(make_library):
    chance = random.Random(0)
    root = make_library(dict.fromkeys(NAMES, ""), {f"{name}/contract.yaml": "goal: g" for name in NAMES})
    library, patched = Library.open(root), 0
    library.edit_edge("add", "a", "similar_to", "b", reason="seen")
    state(library)
    for _ in range(14):
        path, text = random_file(chance)
        make_library({}, {path: text})
        if after := library.session.patched([root.resolve() / path]):
            library.session, patched = after, patched + 1
        else:
            library.reload()
        assert state(library) == state(Library.open(root)), path
    assert patched > 9


def test_skills_that_come_go_and_move_are_patched_in(make_library):
    chance, places = random.Random(1), ["a", "b", "a/inner", "group/a", "group/deep/c", "pack/skills/d"]
    root = make_library({"z": "depends-on: a"}, {"pack/.claude-plugin/plugin.json": '{"name": "pack"}'}).resolve()
    library = Library.open(root)
    library.record("z", ok=True)
    for step in range(24):
        folder, other = (root / each for each in chance.sample(places, 2))
        if folder.is_dir() and not other.exists() and other.parent.is_dir() and folder not in other.parents:
            changed = [folder, folder.rename(other)]
        elif folder.is_dir() and step % 2:
            shutil.rmtree(folder)
            changed = [folder]
        else:
            name, text = random_file(chance)
            changed = [folder / name.partition("/")[2]]
            make_library({}, {changed[0].relative_to(root): text})
        library.session = library.session.patched(changed)
        fresh = Library.open(root)
        assert (library.skills, state(library)) == (fresh.skills, state(fresh)), changed


def test_a_new_skill_and_a_removed_one_are_searched_without_reading_the_rest(make_library, monkeypatch):
    root = make_library({f"s{number}": "" for number in range(300)})
    library = following(root)
    assert library.search("s7", k=1).matches[0].id == "s7"
    with monkeypatch.context() as patched:
        patched.setattr(library, "reload", lambda: pytest.fail("it read everything again"))
        patched.setattr("skilllog.engine.search.postings.Bm25.of", lambda *_: pytest.fail("it indexed all again"))
        make_library({"okapi": "depends-on: s9"})
        shutil.rmtree(root / "s7")
        assert comes_to(library, lambda: "s7" not in library.skills and library.query("needs(_, _)"))
        found = library.search("okapi, s7 or s99").matches
    fresh = Library.open(root).search("okapi, s7 or s99").matches
    assert {each.id: each.score for each in found} == pytest.approx({each.id: each.score for each in fresh}, rel=0.02)
    assert len(found) == 2


def test_an_edit_leaves_the_inputs_that_it_does_not_change(make_library):
    root = make_library({"a": "", "b": ""}, {"a/contract.yaml": "goal: g"})
    session, file = Library.open(root).session, root.resolve() / "a/SKILL.md"
    before = session.store.revisions.copy()
    file.write_text(file.read_text() + "More.\n")
    changed = session.patched([file]).store.revisions - before
    assert changed.keys() & {"body", "goal", "field", "description"} == {"body"}


def test_a_changed_text_is_found_without_reading_the_rest(make_library, monkeypatch):
    root = make_library({f"s{number}": "" for number in range(200)})
    library = following(root)
    assert library.search("okapi").matches == []
    fresh_text = "---\nname: s7\ndescription: Does feed the okapi.\n---\n"
    with monkeypatch.context() as patched:
        patched.setattr(library, "reload", lambda: pytest.fail("it read everything again"))
        (root / "s7" / "scratch").write_text(fresh_text)
        (root / "s7" / "scratch").replace(root / "s7" / "SKILL.md")
        assert comes_to(library, lambda: library.search("okapi").matches)
    found, fresh = (each.search("does the okapi or s9", k=2).matches for each in (library, Library.open(root)))
    assert [each.id for each in found] == [each.id for each in fresh]
    assert [each.score for each in found] == pytest.approx([each.score for each in fresh], rel=0.02)


def test_a_new_name_a_removed_folder_and_a_late_link_are_noticed(make_library):
    root, outside = make_library({"a": "", "a/inner": ""}), make_library({"late": ""}, root="outside")
    library = following(root)
    make_library({}, {"a/SKILL.md": "---\nname: b\n---\n"})
    assert comes_to(library, lambda: "b" in library.skills)
    (root / "a" / "inner").rename(outside / "inner")
    assert comes_to(library, lambda: "inner" not in library.skills)
    (root / "late").symlink_to(outside / "late")
    assert comes_to(library, lambda: "late" in library.skills)
    make_library({"late": "depends-on: b"}, root="outside")
    assert comes_to(library, lambda: library.edges("late"))


def test_folders_and_files_with_a_scratch_name_are_followed_like_any_other(make_library):
    root = make_library({"b": ""}, {"a/SKILL.md": "---\nname: a\ndescription: D.\n---\nSee [it](../b/x.tmp).\n"})
    library = following(root)
    changes = [
        lambda: (root / "b" / "x.tmp").touch(),
        lambda: make_library({"stage.tmp/new": ""}),
        lambda: (root / "stage.tmp").rename(root / "stage"),
        lambda: (root / "b").rename(root / "b~"),
    ]
    for change in changes:
        change()
        fresh = Library.open(root)
        assert comes_to(library, lambda: (library.skills, library.check()) == (fresh.skills, fresh.check()))  # noqa: B023


def test_a_root_that_is_replaced_or_repointed_is_noticed(make_library, tmp_path):
    (tmp_path / "current").symlink_to(make_library({"a": ""}, root="one"))
    library = following(tmp_path / "current")
    (tmp_path / "current").unlink()
    (tmp_path / "current").symlink_to(make_library({"b": ""}, root="two"))
    assert comes_to(library, lambda: list(library.skills) == ["b"])
    shutil.rmtree(tmp_path / "two")
    make_library({"c": ""}, root="two")
    assert comes_to(library, lambda: list(library.skills) == ["c"])
    make_library({"d": ""}, root="two")
    assert comes_to(library, lambda: list(library.skills) == ["c", "d"])
