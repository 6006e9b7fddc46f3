"""A skill has the id that it has from the top, and what was stored under ids from a subfolder still counts."""

import json
import subprocess
from pathlib import Path

import pytest

from skilllog import Library

# Written by f98d796 with `-L skills`, which called `kit:a` just `a`: a log in that folder, a store, and a baseline.
RELEASED = Path(__file__).with_name("subfolder_ids")
SKILLS = {
    "skills/a": "depends-on: gone",
    "skills/b": "depends-on: lost",
    "skills/x/twin": "depends-on: missing",
    **dict.fromkeys(("skills/y/twin", "skills/new", "skills/makes", "skills/takes", "skills/csv-to-json"), ""),
    **dict.fromkeys(("other/b", "other/c"), ""),
}
B, X, Y, ADAPTER = "kit:b@skills/b", "kit:twin@skills/x/twin", "kit:twin@skills/y/twin", "kit:table-csv-to-json"


def rows(library, query):
    return {tuple(row.values()) for row in library.query(query)}


def ids(root):
    return {(root / each.path).resolve(): each.id for each in Library.open(root).skills.values()}


@pytest.fixture(params=["log", "store"])
def options(request, make_repository, tmp_path):
    """Gives the options that open the released log, once the repository is made."""
    if request.param == "log":
        make_repository(SKILLS, {"skills/.skilllog/log.sqlite": (RELEASED / "log.sqlite").read_bytes()})
        return {}
    make_repository(SKILLS, {"../store.sqlite": (RELEASED / "store.sqlite").read_bytes()})
    return {"store": tmp_path / "store.sqlite"}


def assert_whole(library):
    assert rows(library, "depends_on(A, B)") == {("kit:a", B), (X, "kit:new")}
    assert rows(library, "composes_with(A, B)") == {(B, Y), (Y, B)}
    assert rows(library, "run(S, O, _, _)") == {(B, "ok"), ("kit:new", "failed"), (ADAPTER, "ok")}
    assert rows(library, "amended(S, A, _)") == {(ADAPTER, "add_adapter")}
    assert rows(library, "lost_skill(A, _, B, _)") == {("kit:a", "kit:deleted")}
    assert rows(library, "health_reading(N, _, _)") == {(11,)}
    assert len(library.log()) == 12


def test_a_released_log_opens_whole_and_takes_more(tmp_path, options):
    root = tmp_path / "library/skills"
    assert_whole(library := Library.open(root, **options))
    library.edit_edge("remove", "a", "depends_on", "b", reason="wrong")
    library.edit_edge("remove", "kit:a", "depends_on", "kit:deleted", reason="gone")
    again = Library.open(root, **options)
    assert rows(again, "depends_on(A, B)") == {(X, "kit:new")} and not rows(again, "lost_skill(A, _, B, _)")


def test_a_released_log_is_copied_whole(tmp_path, options):
    root = tmp_path / "library/skills"
    Library.open(root, **options).copy_log(tmp_path / "copy.sqlite")
    for folder in (root, root.parent):
        assert_whole(Library.open(folder, store=tmp_path / "copy.sqlite"))


def test_a_released_log_joins_the_one_at_the_top(make_repository):
    library = Library.open(make_repository(SKILLS))
    library.import_file(RELEASED / "log.sqlite")
    assert rows(library, "depends_on(A, B)") == {("kit:a", B), (X, "kit:new")}


@pytest.mark.parametrize("config", ["skills/skilllog.toml", "skilllog.toml"])
def test_a_released_baseline_hides_what_it_did(make_repository, config):
    files = {config: "", "known.json": (RELEASED / "known.json").read_bytes()}
    top = make_repository(SKILLS, files | {"skills/.skilllog/log.sqlite": (RELEASED / "log.sqlite").read_bytes()})
    known = json.loads(files["known.json"])["findings"]
    rules = {each.partition("(")[0] for each in known}
    for _ in ("as released", "written anew"):
        report = Library.open(top / "skills").check(baseline=top / "known.json", only=rules)
        assert (report.findings, report.baselined, report.mended) == ((), len(known), 0)
        Library.open(top / "skills").update_baseline(top / "known.json")
    assert 'dangling_reference("kit:a", "gone")' in json.loads((top / "known.json").read_text())["findings"]


@pytest.mark.parametrize("root", ["skills", "skills/a", "skills/x", "kits", "kits/two/skills", "linked", ".claude"])
def test_a_skill_has_one_id_wherever_the_user_stands(make_repository, root):
    others = ("kits/one/skills/a", "kits/two/skills/a", "kits/two/skills/b", ".claude/skills/c", ".agents/skills/c")
    market = {"name": "all", "plugins": [{"name": "second", "source": "./kits/two"}]}
    files = {
        ".claude-plugin/marketplace.json": json.dumps(market),
        "kits/one/.claude-plugin/plugin.json": '{"name": "first"}',
        "skills/skilllog.toml": "",
        ".gitignore": ".agents",
    }
    top = make_repository(SKILLS | dict.fromkeys(others, ""), files, plugin=False)
    subprocess.run(["git", "-C", top, "add", "kits"], check=True)
    (top / "linked").mkdir()
    (top / "linked/b").symlink_to(top / "skills/b")
    (top / "linked/a").symlink_to(top / "kits/one/skills/a")
    assert (here := ids(top / root)) and here.items() <= ids(top).items()
