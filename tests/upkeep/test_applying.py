"""Maintenance in the log: the gate, rollback, and files that change afterwards."""

import shutil

import pytest

from skilllog import BadInput, Refused
from skilllog.engine.log import LogEntry


@pytest.fixture
def clones(shelf):
    shelf.add("a", "job", validators=["it has rows"]).add("copy", "job", front="depends-on: base\nsimilar-to: a")
    return shelf.add("base").add("other").add("user", front="depends-on: copy", body="Then use `copy`.")


def edges(library):
    return {(row["A"], row["T"], row["B"]) for row in library.query("edge(A, T, B)")}


def test_references_edges_and_history_move_and_a_rollback_brings_all_back(clones):
    library, watcher, files = clones.ran("copy", ok=1).open(), clones.open(), clones.files()
    library.edit_edge("add", "other", "specializes", "copy", reason="seen")
    before = edges(watcher), watcher.search("job").matches
    task = library.maintain(apply=True).task
    for view in (library, watcher, clones.open()):
        assert edges(view) == {("a", "depends_on", "base"), ("user", "depends_on", "a"), ("other", "specializes", "a")}
        assert view.query("mentions(S, T) and run(T, _, _, _)") == [{"S": "user", "T": "a"}]
        assert [match.id for match in view.search("job").matches] == ["a"]
    assert library.skill("copy").id == "a" and "copy" in clones.open(at=2).skills
    assert library.maintain(apply=True).task is None and len(library.log()) == 4
    library.rollback(task=task, reason="too soon")
    assert (edges(watcher), watcher.search("job").matches) == before
    assert watcher.health().trend == [] and clones.files() == files
    library.rollback(entry=5, reason="it was right")
    assert "copy" not in library.skills


def test_proposing_and_maintained_change_nothing(clones):
    library = clones.open()
    proposed, after = library.maintain(), library.maintained()
    assert after.health().health == proposed.health_after > proposed.health_before
    after.record("a", ok=True)
    assert "copy" in library.skills and "copy" not in after.skills
    assert not (clones.root / ".skilllog").exists()


def test_a_merge_that_would_close_a_cycle_is_refused_alone(clones):
    clones.add("base", front="depends-on: a").add("b", "more").add("b-copy", "more")
    library = clones.open()
    result = library.maintain(apply=True)
    assert [each.skills for each in result.actions] == [("b-copy", "b")]
    assert [(each.skills, "[acyclic]" in each.reason) for each in result.refused] == [(("copy", "a"), True)]
    assert library.query("acyclic(A, B)") == []


def test_the_gate_judges_actions_again_when_they_are_applied(clones):
    library = clones.open()
    actions = library.maintain().actions
    library.edit_edge("add", "base", "depends_on", "a", reason="seen")
    with pytest.raises(Refused, match="cycle"):
        library.apply_actions(actions)
    assert len(library.log()) == 1 and "copy" in library.skills
    library.rollback(reason="wrong")
    assert library.apply_actions(actions) and clones.open().apply_actions(actions) is None


def test_a_rollback_is_gated_too(shelf):
    shelf.add("old", front="conflicts-with: x").add("x").ran("old", failed=5)
    task = shelf.open().maintain(apply=True).task
    shelf.add("x", front="composes-with: old")
    with pytest.raises(Refused, match="conflict"):
        shelf.open().rollback(task=task, reason="wanted after all")


def test_removing_a_copy_s_edge_does_not_remove_the_survivor_s(clones):
    library = clones.add("a", "job", front="depends-on: base", validators=["it has rows"]).open()
    library.edit_edge("remove", "copy", "depends_on", "base", reason="not needed")
    library.maintain(apply=True)
    assert ("a", "depends_on", "base") in edges(library)


def test_an_entry_lapses_when_the_author_changes_the_skill(clones):
    clones.add("broken").ran("broken", failed=5).open().maintain(apply=True)
    with pytest.raises(BadInput, match="retired by log entry"):
        clones.open().skill("broken")
    clones.add("broken", "mended").add("copy", "something else")
    library = clones.open()
    assert {"broken", "copy"} <= library.skills.keys() and library.maintain().actions == []


def test_history_stays_with_the_survivor_once_the_copy_is_deleted(clones):
    clones.ran("copy", ok=2).open().maintain(apply=True)
    shutil.rmtree(clones.root / "copy")
    assert clones.open().health().of("a").worked == 2


@pytest.mark.parametrize(
    "entry",
    [
        {"action": "merge", "source": "a", "target": "b"},
        {"action": "add_validator", "source": "a", "details": {"version": "v", "validators": [1]}},
        {
            "action": "add_adapter",
            "source": "a",
            "source_path": "../a",
            "details": {"description": "", "body": "", "contract": {}},
        },
    ],
)
def test_a_damaged_entry_is_not_read(entry):
    with pytest.raises(ValueError):
        LogEntry.from_values(1, entry)


@pytest.mark.parametrize(
    "change",
    [
        {"description": "Handles job, now on AWS."},
        {"front": "allowed-tools: Bash"},
        {"validators": ["it has rows"]},
        {"files": {"new.py": "pass"}},
        {"files": {"run.py": "mended"}},
    ],
)
def test_a_merge_hides_no_later_work_on_the_copy(shelf, change):
    same = {"files": {"run.py": "pass"}, "validators": []}
    shelf.add("a", "job", **same).add("b", "job", **same).open().maintain(apply=True)
    assert list(shelf.add("a", "job", **same | change).open().skills) == ["a"]
    assert list(shelf.add("b", "job", **same | change).open().skills) == ["a", "b"]


def test_a_library_whose_last_skill_was_retired_says_so(shelf):
    library = shelf.add("a").ran("a", failed=6).open()
    library.maintain(apply=True)
    with pytest.raises(BadInput, match="has retired every skill"):
        library.check()
