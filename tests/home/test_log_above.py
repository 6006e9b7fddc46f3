"""A root in a git repository shares the log above it."""

import shutil

import pytest

from skilllog import BadInput, Library, Refused, Source

SKILLS = {"skills/a": "", "skills/b": "", "other/c": ""}
TEXT = "---\nname: {}\ndescription: Does it.\n---\n" + "Fetch the page, then read each of its tables with care. " * 9


def add(root, source, target, type="depends_on", **more):
    return Library.open(root).edit_edge("add", source, type, target, reason="seen", **more)


def edges(*roots):
    return {(row["A"], row["B"]) for row in Library.open(*roots).query("depends_on(A, B)")}


def rules_broken(root):
    findings = Library.open(root).check().findings
    return {each.rule for each in findings if each.severity != "note"} - {"unshipped_skill"}  # as `other` is


def logs_in(top):
    return sorted(each.parent for each in top.rglob(".skilllog"))


def test_an_edit_from_a_subfolder_is_logged_as_from_the_top(cli, make_repository, monkeypatch):
    top = make_repository(SKILLS)
    monkeypatch.chdir(top / "skills")
    assert cli("edit-edge", "add", "a", "depends_on", "b", "--reason", "seen").out.startswith("accepted: add kit:a")
    assert logs_in(top) == [top]
    assert edges(top) == edges(".") == {("kit:a", "kit:b")}
    ends = [(each.source, each.source_path) for root in (top, ".") for each in Library.open(root).log()]
    assert ends == [("kit:a", "skills/a"), ("kit:a", "a")]


@pytest.mark.parametrize(("made", "undone"), [(".", "skills"), ("skills", ".")])
def test_rollback_from_the_other_place(make_repository, made, undone):
    top = make_repository(SKILLS | {"other/a": ""}, plugin=False)
    add(top / made, "a@skills/a", "b")
    assert edges(top) == edges(top / "skills") == {("a@skills/a", "b")} and edges(top / "other") == set()
    Library.open(top / undone).rollback(reason="wrong")
    assert edges(top) == edges(top / "skills") == set()


def test_the_tops_ids_are_accepted_and_a_skill_outside_is_placed(make_repository):
    library = Library.open(make_repository(SKILLS) / "skills")
    assert {library.skill(each).id for each in ("a", "kit:a", "skills/a")} == {"kit:a"}
    assert library.query('skill("a")') == library.query('skill("kit:a")') == [{}]
    with pytest.raises(BadInput, match=r"`c` is at \.\./other/c, outside the root"):
        library.edit_edge("add", "a", "depends_on", "c", reason="seen")


def test_entries_about_other_skills_are_listed_and_state_nothing(make_repository):
    top = make_repository(SKILLS | {"other/d": ""})
    add(top, "a", "c"), add(top, "c", "d")
    Library.open(top).record("c", ok=True)
    shutil.rmtree(top / "other/d")
    assert "orphaned_edge" in rules_broken(top)
    library = Library.open(top / "skills")
    assert library.check().findings == ()
    assert [each.summary for each in library.log("a")] == ["add kit:a depends_on kit:c"]
    assert library.query("edge(A, T, B)") == library.query("run(S, O, T, N)") == []
    library.rollback(reason="wrong", steps=2)
    assert edges(top) == rules_broken(top) == set()


def test_an_edge_to_a_deleted_skill_of_the_root_is_reported_and_can_be_removed(make_repository):
    top = make_repository(SKILLS)
    add(top, "a", "b")
    shutil.rmtree(top / "skills/b")
    assert rules_broken(top / "skills") == {"orphaned_edge"}
    Library.open(top / "skills").edit_edge("remove", "kit:a", "depends_on", "kit:b", reason="gone")
    assert rules_broken(top / "skills") == rules_broken(top) == set()


def test_edges_follow_a_skill_in_and_out_of_the_root(make_repository):
    top = make_repository(SKILLS)
    add(top, "a", "b"), add(top, "a", "c")
    (top / "skills/b").rename(top / "other/b")
    (top / "other/c").rename(top / "skills/c")
    assert (edges(top / "skills"), rules_broken(top / "skills")) == ({("kit:a", "kit:c")}, set())


@pytest.mark.parametrize("root", [".", "skills"])
def test_edges_follow_a_rename(make_repository, root):
    top = make_repository(SKILLS)
    add(top, "a", "b"), add(top, "c", "b")
    Library.open(top / root).rename("b", "z", write=True)
    assert (edges(top), edges(top / "skills")) == ({("kit:a", "kit:z"), ("kit:c", "kit:z")}, {("kit:a", "kit:z")})


def test_the_gate_sees_skills_outside_the_root(make_repository):
    top = make_repository(SKILLS | {"other/c": "depends-on: a"})
    add(top, "b", "c")
    with pytest.raises(Refused, match="kit:a -> kit:b -> kit:c") as refusal:
        add(top / "skills", "a", "b")
    assert "../other/c/SKILL.md" in {each.path for each in refusal.value.violations}
    assert len(Library.open(top).log()) == 1


def test_an_edit_from_a_subfolder_opens_only_the_repository(make_repository):
    top = make_repository({"skills/a": "depends-on: b", "skills/b": "", "other/a": ""}, plugin=False)
    library = Library.open(top / "skills")
    refused = library.propose_edge("add", "b", "depends_on", "a")  # of the two called `a`, the one in the root
    assert [(each.target, each.target_path) for each in refused.entries] == [("a@skills/a", "a")]
    assert [each.origin for each in refused.edges] == ["a/SKILL.md:4"]
    proof = [step for _, step in refused.violations[0].proof.outline()]
    assert any(step.remark.endswith(" a/SKILL.md:4") for step in proof)
    assert "depends-on: b" in [step.text for step in proof if step.kind == "quote"]
    assert "declared at a/SKILL.md:4" in library.edit_edge("remove", "./a", "depends_on", "b", reason="seen").note
    library.rollback(reason="wrong")
    assert not library.session.snapshot.is_parsed


@pytest.mark.parametrize(
    "condition", ['depends_on(A, _) and path(A, "a")', 'depends_on(A, _) and name(Outside, "c") and skill(Outside)']
)
def test_rules_given_in_a_subfolder_guard_its_edits_from_there_and_from_the_top(make_repository, condition):
    rule = Source("typed", f'invariant lone(A) error if {condition} message "{{A}} needs another".')
    library = Library.open(make_repository(SKILLS) / "skills").with_rules(rule)
    with pytest.raises(Refused, match="kit:a needs another"):
        library.edit_edge("add", "a", "depends_on", "b", reason="seen")


def test_an_open_library_sees_later_changes_outside(make_repository):
    top = make_repository(SKILLS)
    library = Library.open(top / "skills")
    assert library.propose_edge("add", "a", "conflicts_with", "b").accepted
    make_repository({"other/c": "depends-on: a, b"})
    assert [each.rule for each in library.propose_edge("add", "a", "conflicts_with", "b").violations] == [
        "conflicting_needs"
    ]
    add(top, "a", "b")
    assert library.query("depends_on(A, B)") == [{"A": "kit:a", "B": "kit:b"}]
    assert logs_in(top) == [top]


def test_a_log_that_exists_in_the_root_stays_in_use(make_library, make_repository):
    top = make_library(SKILLS)
    add(top / "skills", "a", "b")
    make_repository({}, {"skilllog.toml": '[severity]\nsingle_observation = "error"'})
    Library.open(top).record("c", ok=True)
    Library.open(top / "skills").record("a", ok=True)
    assert [each.source for each in Library.open(top / "skills").log()] == ["kit:a", "kit:a"]
    assert rules_broken(top / "skills") == {"single_observation"}


@pytest.mark.parametrize("home", ["x", "x/skills"])
def test_a_config_ends_the_search_for_a_log(make_repository, home):
    top = make_repository({"x/skills/a": "", "x/skills/b": ""}, {f"{home}/skilllog.toml": ""})
    Library.open(top).record("a", ok=True)
    assert add(top / "x/skills", "a", "b").entries[0].number == 1
    assert logs_in(top) == [top, top / home]


def test_no_log_is_started_in_a_home_folder_under_git(make_repository, monkeypatch):
    top = make_repository({".claude/skills/a": "", ".claude/skills/b": ""}, plugin=False)
    monkeypatch.setenv("HOME", str(top))
    add(top / ".claude/skills", "a", "b")
    assert logs_in(top) == [top / ".claude/skills"]


def test_linked_skills_and_several_roots(make_library, make_repository):
    top, mine = make_repository(SKILLS), make_library({"m": ""}, root="mine")
    (top / "linked").mkdir()
    for name in "ab":
        (top / "linked" / name).symlink_to(top / "skills" / name)
    add(top / "linked", "a", "b")
    roots = [top / "skills", top / "other", mine]
    add(roots, "b", "c"), add(roots, "c", "m")
    assert edges(roots) == edges(top, mine) == {("kit:a", "kit:b"), ("kit:b", "kit:c"), ("kit:c", "m")}


def test_maintenance_and_health_stay_with_their_folder(make_repository):
    files = {f"{path}/SKILL.md": TEXT.format(path[-1]) for path in ("skills/a", "skills/b")}
    top = make_repository(SKILLS, files)
    assert [each.action for each in Library.open(top / "skills").maintain(apply=True).actions] == ["merge"]
    assert len(Library.open(top / "skills").skills) == 1 and len(Library.open(top).skills) == 2
    other = Library.open(top / "other")
    assert other.skills.keys() == {"kit:c"} and other.query("amended(S, A, N)") == []
    assert [len(Library.open(top / root).health().trend) for root in (".", "skills", "other")] == [0, 1, 0]


def test_an_adapter_is_seen_from_both_places(make_repository):
    contracts = {"a": "outputs: {rows: table/csv}", "b": "inputs: {rows: table/json}"}
    files = {f"skills/{name}/contract.yaml": text for name, text in contracts.items()}
    top = make_repository(SKILLS, files | {"skills/csv-to-json/SKILL.md": TEXT.format("csv-to-json")})
    library = Library.open(top / "skills")
    assert "add_adapter" in {each.action for each in library.maintain(apply=True).actions}
    library.record("table-csv-to-json", ok=True)
    for root in ("skills", "."):
        assert Library.open(top / root).query("run(S, _, _, _)") == [{"S": "kit:table-csv-to-json"}]
    assert Library.open(top / "other").skills.keys() == {"kit:c"}


def test_a_named_store_opens_from_any_folder(make_repository, tmp_path):
    top, store = make_repository(SKILLS), tmp_path / "copy.sqlite"
    add(top, "a", "b"), add(top, "a", "c")
    assert Library.open(top / "skills").copy_log(store) == 2
    copied = Library.open(top / "skills", store=store)
    assert copied.query("depends_on(A, B)") == [{"A": "kit:a", "B": "kit:b"}]
    assert not copied.check().fails_on("warning")
    assert Library.open(top, store=store).log() == Library.open(top).log()
