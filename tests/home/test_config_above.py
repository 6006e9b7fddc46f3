"""A root in a git repository uses the config above it."""

import json
import subprocess
import threading

import pytest

from skilllog import BadInput, Library, operations
from skilllog.operations import wait_for_changes

BROKEN = {"skills/a": "depends-on: gone", "skills/b": "depends-on: lost", "other/c": "depends-on: missing"}
TEAM = (
    'input owner(name: Text) from "owners.csv".\ninvariant unowned(S) error if name(S, N) and not owner(N) message "m".'
)


def facts(*roots, **options):
    return sorted(each.fact or each.rule for each in Library.open(*roots).check(**options).findings)


def baseline_of(top):
    return json.loads((top / "known.json").read_text())["findings"]


def test_rules_and_tables_are_relative_to_the_config(cli, make_repository, monkeypatch):
    files = {"skilllog.toml": 'rules = "team"', "team/t.skl": TEAM, "team/owners.csv": "name\nb\n"}
    top = make_repository({"skills/a": "", "skills/b": "", "other/c": ""}, files)
    monkeypatch.chdir(top / "skills")
    assert cli("check").out.splitlines() == ["a/SKILL.md:1: error: m [unowned]"]
    assert Library.open().rules("unowned")[0].file == "../team/t.skl"
    assert operations.config_folder(Library.open().session) == top


def test_the_nearest_config_wins_and_a_bad_one_is_named(make_repository):
    top = make_repository({"x/skills/a": "depends-on: gone"}, {"skilllog.toml": "rules = ["})
    with pytest.raises(BadInput, match=r"^\.\./\.\./skilllog\.toml: it is not TOML"):
        Library.open(top / "x/skills")
    (top / "x/skilllog.toml").write_text('[severity]\ndangling_reference = "off"')
    assert facts(top / "x/skills") == []


@pytest.mark.parametrize(
    ("root", "files"),
    [
        ("vendor", {".gitignore": "vendor/"}),
        ("vendor", {"vendor/.git/HEAD": ""}),
        ("vendor", {"skilllog.toml": 'exclude = "vendor/**"\n[severity]\ndangling_reference = "off"'}),
        ("node_modules/kit", {}),
    ],
)
def test_a_root_that_the_repository_leaves_out_stands_alone(make_repository, root, files):
    config = {"skilllog.toml": '[severity]\ndangling_reference = "off"'}
    top = make_repository({f"{root}/a": "depends-on: gone", f"{root}/b": ""}, config | files)
    assert facts(top / root) == ['dangling_reference("a", "gone")']
    Library.open(top / root).edit_edge("add", "a", "depends_on", "b", reason="seen")
    assert [each.parent for each in top.rglob(".skilllog")] == [top / root]


def test_nothing_above_is_read_outside_a_repository(make_library):
    top = make_library({"skills/a": ""}, {"skilllog.toml": "rules = ["})
    assert facts(top / "skills") == []


def test_a_config_above_reads_nothing_outside_its_folder(make_repository):
    top = make_repository({"skills/a": ""}, {"skilllog.toml": 'rules = "../t.skl"', "../t.skl": "p(1)."})
    with pytest.raises(BadInput, match="outside the library"):
        facts(top / "skills")


@pytest.mark.parametrize("ignore", ['path = "skills/a"', 'skill = "kit:a"', 'skill = "a"'])
def test_ignores_apply_and_those_for_other_parts_are_not_unused(make_repository, ignore):
    config = f'[[ignore]]\n{ignore}\n[[ignore]]\npath = "other"\n[[ignore]]\npath = "b"'
    assert facts(make_repository(BROKEN, {"skilllog.toml": config}) / "skills") == [
        'dangling_reference("kit:b", "lost")'
    ]


def test_exclude_is_relative_to_the_config_in_every_root(make_repository):
    skills = dict.fromkeys(("skills/a", "skills/old", "other/old", "other/c"), "")
    top = make_repository(skills, {"skilllog.toml": 'exclude = ["skills/old", "other/c", "a"]'}, plugin=False)
    for roots in ([top], [top / "skills", top / "other"]):
        found = Library.open(roots).skills.values()
        assert {each.root / each.path for each in found} == {top / "skills/a", top / "other/old"}


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("x", {"c"}),
        ("./x/", {"c"}),
        ("x/a", {"b", "c"}),
        ("**/b", {"a", "c"}),
        ("**/c", {"a", "b"}),
        ("x/*/SKILL.md", {"c"}),
        ("a", {"a", "b", "c"}),
    ],
)
def test_exclude(make_library, pattern, left):
    root = make_library({"x/a": "", "x/b": "", "c": ""}, {"skilllog.toml": f'exclude = ["{pattern}"]'})
    assert Library.open(root).skills.keys() == left


def test_an_excluded_file_is_not_reported_until_it_is_included(make_library):
    root = make_library({"a": ""}, {"a/contract.yaml": "gaol: x", "skilllog.toml": 'exclude = "**/contract.yaml"'})
    assert facts(root) == []
    (root / "skilllog.toml").write_text("exclude = []")
    assert [each.rule for each in Library.open(root).check().findings] == ["invalid_contract"]
    (root / "skilllog.toml").write_text("exclude = [1]")
    with pytest.raises(BadInput, match="`exclude` is a list of text"):
        facts(root)


@pytest.mark.parametrize("config", [{"skilllog.toml": 'baseline = "known.json"'}, {}])
def test_a_baseline_from_the_top_serves_a_subfolder(make_repository, config):
    files = {"skills/b/contract.yaml": "gaol: x", "other/c/contract.yaml": "gaol: x", **config}
    top = make_repository(BROKEN | {"other/a": "depends-on: gone"}, files)
    named = {} if config else {"baseline": top / "known.json"}
    Library.open(top).update_baseline(**named)
    whole = baseline_of(top)
    report = Library.open(top / "skills").check(**named)
    assert (report.findings, report.baselined, report.mended) == ((), 3, 0)
    Library.open(top / "skills").update_baseline(**named)
    assert baseline_of(top) == whole

    make_repository({"skills/b": "depends-on: new", "other/c": ""})
    report = Library.open(top / "skills").check(**named)
    assert ([each.fact for each in report.findings], report.mended) == (['dangling_reference("kit:b", "new")'], 1)
    Library.open(top / "skills").update_baseline(**named)
    assert set(baseline_of(top)) ^ set(whole) == {f'dangling_reference("kit:b", "{each}")' for each in ("new", "lost")}
    assert facts(top, **named) == []


def test_a_baseline_in_the_roots_own_ids_still_serves(make_repository):
    entries = ['dangling_reference("a", "gone")', 'dangling_reference("deleted", "gone")']
    known = json.dumps({"skilllog_baseline": 1, "findings": entries})
    top = make_repository({"skills/a": "depends-on: gone"}, {"known.json": known})
    report = Library.open(top / "skills").check(baseline=top / "known.json")
    assert (report.findings, report.mended) == ((), 1)
    Library.open(top / "skills").update_baseline(top / "known.json")
    assert baseline_of(top) == ['dangling_reference("kit:a", "gone")']


def test_an_entry_about_a_namesake_elsewhere_hides_nothing(make_repository):
    skills = {"kit/skills/a": "", "other/a": "depends-on: gone"}
    files = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "skilllog.toml": 'baseline = "known.json"'}
    top = make_repository(skills, files, plugin=False)
    Library.open(top).update_baseline()
    make_repository({"kit/skills/a": "depends-on: gone"}, plugin=False)
    assert facts(top / "kit/skills") == ['dangling_reference("kit:a", "gone")']


def test_a_cached_check_follows_what_lies_above(make_repository):
    top = make_repository({"skills/a": "depends-on: gone"})
    assert facts(top / "skills")
    (top / "skilllog.toml").write_text('[[ignore]]\nskill = "kit:*"')
    assert not facts(top / "skills")
    (top / ".claude-plugin/plugin.json").write_text('{"name": "other"}')
    assert facts(top / "skills")


def test_a_repeated_check_parses_nothing(make_repository):
    config = 'baseline = "known.json"\n[[ignore]]\nskill = "kit:b"'
    top = make_repository(BROKEN, {"skilllog.toml": config})
    Library.open(top).edit_edge("add", "a", "similar_to", "c", reason="seen")
    Library.open(top).update_baseline()
    first, tasks = Library.open(top / "skills").check(), []
    assert Library.open(top / "skills", progress=lambda task, done, total: tasks.append(task)).check() == first
    assert (first.baselined, first.ignored, tasks) == (1, 1, [])


def test_finding_the_config_and_the_log_runs_no_git_at_the_top(make_repository, monkeypatch):
    top = make_repository({"skills/a": ""})
    monkeypatch.setattr(subprocess, "run", lambda *given, **options: pytest.fail("a process was run"))
    assert Library.open(top).session.log.entries_from(1) == []


def test_a_server_follows_the_config_and_rules_above(make_repository):
    top = make_repository({"skills/a": ""})
    library = Library.open(top / "skills")
    library.follow_files()
    make_repository({}, {"skilllog.toml": 'rules = "t.skl"', "t.skl": "p(1)."})
    library.refresh()
    assert library.query("p(X)") == [{"X": 1}]
    (top / "t.skl").write_text("p(22).")
    library.refresh()
    assert library.query("p(X)") == [{"X": 22}]


def test_the_app_hears_of_a_change_above(make_repository):
    top = make_repository({"skills/a": ""}, {"skilllog.toml": ""})
    library, stop = Library.open(top / "skills"), threading.Event()
    (top / "skilllog.toml").write_text("# changed")
    (giving_up := threading.Timer(60, stop.set)).start()
    assert next(wait_for_changes(lambda: library.session, stop), "stopped") == set()
    giving_up.cancel()


def test_init_says_what_the_folder_stops_using(cli, make_repository):
    top = make_repository({"skills/a": ""}, {"skilllog.toml": ""})
    assert f"no longer uses {top / 'skilllog.toml'}" in cli("init", top / "skills").err
    assert operations.files_above(Library.open(top / "skills").session) == []
