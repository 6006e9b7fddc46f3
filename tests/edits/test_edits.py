import pytest

from skilllog import BadInput, Library, Refused, Source
from skilllog.engine.edits import log_rename

CHAIN = {"a": "depends-on: b", "b": "depends-on: c", "c": "", "d": ""}


@pytest.fixture
def root(make_library):
    return make_library(CHAIN)


@pytest.fixture
def opened(store):
    """Opens a library on the test's store, and syncs that to the files as they are now."""

    def opened(root, **options):
        library = Library.open(root, store=store, **options)
        if "://" in store:
            library.sync()
        return library

    return opened


@pytest.fixture
def library(opened, root):
    return opened(root)


def edit(library, words, **more):
    return library.edit_edge(*words.split(), **{"reason": "seen", **more})


def pairs(library, relation="depends_on"):
    return {row["A"] + row["B"] for row in library.query(f"{relation}(A, B)")}


def rules_broken(library, words, **more):
    with pytest.raises(Refused) as refusal:
        edit(library, words, **more)
    return {each.rule for each in refusal.value.violations}


def test_an_edit_is_seen_at_once_and_by_a_later_process(opened, library, root):
    assert pairs(library, "needs") == {"ab", "ac", "bc"}
    edit(library, "add c depends_on d", task="t1", trace="boom")
    assert pairs(library, "needs") == pairs(opened(root), "needs") == {"ab", "ac", "ad", "bc", "bd", "cd"}
    assert [(each.summary, each.reason, each.task, each.trace) for each in opened(root).log()] == [
        ("add c depends_on d", "seen", "t1", "boom")
    ]


def test_a_proposal_and_a_refusal_write_nothing(opened, library, root):
    assert library.propose_edge("add", "c", "depends_on", "d").accepted
    assert rules_broken(library, "add c specializes a") == {"acyclic"}
    assert pairs(library) == {"ab", "bc"}
    assert opened(root).log() == []


def test_the_log_is_created_by_the_first_accepted_edit(root):
    library = Library.open(root)
    rules_broken(library, "add c specializes a")
    assert not (root / ".skilllog").exists()
    edit(library, "add c specializes d")
    assert (root / ".skilllog" / "log.sqlite").is_file()


def test_a_refusal_has_the_proof(library):
    breach = library.propose_edge("add", "c", "depends_on", "a", reason="why not").violations[0]
    assert breach.message == "c -> a is part of a cycle: c -> a -> b -> c"
    assert all(part in str(breach.proof) for part in ("log entry 1: why not", "a/SKILL.md:4", "b/SKILL.md:4"))


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("add b conflicts_with a", "non_contradiction"),
        ("add a conflicts_with c", "needs_own_conflict"),
        ("add d similar_to d", "self_edge"),
        ("add d depends_on d", "acyclic"),
    ],
)
def test_bundled_invariants_refuse(library, words, rule):
    assert rule in rules_broken(library, words)


def test_a_team_invariant_refuses_and_a_warning_does_not(library):
    rule = (
        'invariant busy(S) {} if N = count(U for depends_on(U, S)) and skill(S) and N > 1 message "{{N}} need {{S}}".'
    )
    assert rules_broken(library.with_rules(Source("t", rule.format("error"))), "add d depends_on c") == {"busy"}
    assert edit(library.with_rules(Source("t", rule.format("warning"))), "add d depends_on c").accepted
    # The count grows, but the violation is the old one.
    assert edit(library.with_rules(Source("t", rule.format("error"))), "add a depends_on c").accepted


def test_a_removal_can_be_refused(library):
    rule = 'invariant grounded() error if not needs("a", "c") message "a must need c".'
    assert rules_broken(library.with_rules(Source("t", rule)), "remove b depends_on c") == {"grounded"}


@pytest.mark.parametrize("config", ['[severity]\nacyclic = "warning"', '[[ignore]]\nrule = "acyclic"'])
def test_the_config_decides_what_is_an_error(opened, make_library, config):
    assert edit(opened(make_library(CHAIN, {"skilllog.toml": config})), "add c depends_on a").accepted


def test_old_violations_may_stay_or_be_mended(opened, make_library):
    library = opened(make_library({"a": "depends-on: b", "b": "depends-on: a", "c": ""}))
    edit(library, "add c depends_on a")
    assert "overrides the edge declared at b/SKILL.md:4" in edit(library, "remove b depends_on a").note
    assert [each.origin for each in library.show("b").overridden] == ["b/SKILL.md:4, overridden by log entry 2: seen"]
    with pytest.raises(Refused, match="cycle"):
        library.rollback(reason="undo")
    assert pairs(library) == {"ab", "ca"}


def test_retype_and_a_symmetric_edge_from_either_end(library):
    edit(library, "retype a depends-on b", to="Conflicts_With")
    assert (pairs(library), pairs(library, "conflicts_with")) == ({"bc"}, {"ab", "ba"})
    proposal = edit(library, "remove b conflicts_with a")
    assert pairs(library, "conflicts_with") == set()
    assert [each.action for each in proposal.history] == ["retype", "remove"]


def test_rollback_by_steps_task_and_entry(opened, library, root):
    edit(library, "add c depends_on d", task="t1")
    edit(library, "remove a depends_on b", task="t2")
    edit(library, "add a depends_on d", task="t1")
    library.record("a", ok=True, task="t1")
    library.rollback(task="t1", reason="wrong")
    assert pairs(library) == {"bc"}
    library.rollback(reason="wrong")
    assert pairs(library) == {"ab", "bc"}
    library.rollback(entry=5, reason="right after all")
    assert pairs(library) == pairs(opened(root)) == {"ab", "bc", "ad"}
    assert library.query("run(S, Outcome, _, _)") == [{"S": "a", "Outcome": "ok"}]
    library.rollback(entry=4, reason="a slip")
    assert library.query("run(S, _, _, _)") == []
    assert len(library.log()) == 9


def test_at_shows_the_past_and_cannot_be_edited(opened, library, root):
    edit(library, "add c depends_on d")
    edit(library, "remove a depends_on b")
    assert [pairs(opened(root, at=n)) for n in range(3)] == [{"ab", "bc"}, {"ab", "bc", "cd"}, {"bc", "cd"}]
    with pytest.raises(BadInput, match="cannot be edited"):
        edit(opened(root, at=1), "add a depends_on d")


@pytest.mark.parametrize(
    ("words", "more", "message"),
    [
        ("drop a depends_on b", {}, "no action"),
        ("add a needs b", {}, "no edge type"),
        ("add a depends_on zebra", {}, "no skill"),
        ("remove b depends_on a", {}, "there is a depends_on b"),
        ("retype a depends_on b", {}, "needs the new type"),
        ("retype a depends_on b", {"to": "depends_on"}, "already"),
        ("add a depends_on d", {"to": "similar_to"}, "only `retype`"),
        ("add a depends_on d", {"reason": " "}, "give a reason"),
        ("add a depends_on d", {"trace": "x" * 100_001}, "limit"),
    ],
)
def test_a_senseless_edit_is_bad_input(library, words, more, message):
    with pytest.raises(BadInput, match=message):
        edit(library, words, **more)
    assert library.log() == []


@pytest.mark.parametrize("choice", [{}, {"steps": 0}, {"task": "t"}, {"entry": 1}, {"steps": 1, "task": "t"}])
def test_there_must_be_something_to_roll_back(library, choice):
    with pytest.raises(BadInput):
        library.rollback(reason="undo", **choice)


def test_a_team_can_trust_an_edge_after_two_tasks(opened, root):
    library = opened(root, params={"trust_after": 2})
    for task, holds in (("t1", False), ("t1", False), ("t2", True)):
        edit(library, "add c depends_on d", task=task)
        assert ("cd" in pairs(library)) == holds
        assert bool(library.query("single_observation(_, _, _)")) != holds


def test_an_edge_that_keeps_being_reversed_is_reported(library):
    for action in ("add", "remove", "add"):
        edit(library, f"{action} d similar_to c")
    assert [each.message for each in library.check(only="unsettled_edge").findings] == [
        "c similar_to d has come or gone 3 times"
    ]


def test_edges_stay_attached_when_a_twin_appears(opened, library, make_library):
    edit(library, "add c depends_on d")
    assert opened(make_library({"other/d": ""})).query('depends_on("c", X)') == [{"X": "d@d"}]


def test_an_edge_to_a_deleted_skill_is_reported_and_can_be_dropped(opened, library, root):
    edit(library, "add c depends_on d")
    (root / "d" / "SKILL.md").unlink()
    library = opened(root)
    assert library.query("orphaned_edge(A, _, B)") == [{"A": "c", "B": "d"}]
    edit(library, "remove c depends_on d")
    assert library.query("orphaned_edge(A, _, B)") == []


def test_a_rename_counts_only_once_the_files_show_it(opened, library, root, make_library):
    edit(library, "add c depends_on d")
    library.record("d", ok=False)
    log_rename(library.session, library.skill("d"), "e", "e")
    assert "cd" in pairs(opened(root))
    make_library({"e": ""})  # and a new skill has taken the old name
    renamed = opened(root)
    edit(renamed, "add a depends_on d")
    assert pairs(renamed) == pairs(opened(root)) == {"ab", "bc", "ce", "ad"}
    assert renamed.query("run(S, _, _, _)") == [{"S": "e"}]


def test_the_commands(cli, root, store, monkeypatch):
    monkeypatch.setenv("SKILLLOG_STORE", store)
    refused = cli("edit-edge", "add", "c", "depends_on", "a", "--reason", "r", "-L", root, "--format", "json")
    assert (refused.status, refused.json["accepted"], refused.json["violations"][0]["rule"]) == (1, False, "acyclic")
    assert cli("propose-edge", "add", "c", "depends_on", "a", "-L", root).status == 1
    done = cli("edit-edge", "remove", "a", "depends_on", "b", "--reason", "r", "--actor", "ci", "-L", root)
    assert done.status == 0 and "overrides the edge declared at a/SKILL.md:4" in done.out
    assert cli("record", "a", "--failed", "--trace", "boom", "-L", root).status == 0
    assert cli("rollback", "--reason", "r", "-L", root).status == 0
    log = cli("log", "-L", root, "--format", "json").json
    assert [(each["action"], each["actor"]) for each in log] == [("remove", "ci"), ("run", None), ("rollback", None)]
    assert cli("query", "depends_on(A, B)", "--count", "--at", "1", "-L", root).json == 1
