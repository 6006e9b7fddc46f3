import random

import pytest

from skilllog import Library

SKILLS = {
    "base": "",
    "report": "depends-on: chart",
    "chart": "depends-on: base",
    "mail": "depends-on: smtp",
    "smtp": "conflicts-with: base",
    "plot": "similar-to: chart",
    "bar-plot": "specializes: plot",
    "torn": "depends-on: [base, smtp]",
}


@pytest.mark.parametrize(
    ("picks", "kept", "dropped"),
    [
        ("report", "base chart report", []),
        ("report mail", "base chart report", [("mail", "conflict", "base")]),
        ("mail report", "smtp mail", [("report", "conflict", "smtp")]),
        ("torn", "", [("torn", "conflict", "smtp")]),
        ("plot chart", "plot", [("chart", "redundant", "plot")]),
        ("plot report", "base chart report", [("plot", "redundant", "chart")]),
        ("plot bar-plot", "bar-plot", [("plot", "redundant", "bar-plot")]),
        ("report base base", "base chart report", []),
    ],
)
def test_picks_are_closed_and_clashes_resolved(make_library, picks, kept, dropped):
    selection = Library.open(make_library(SKILLS)).select(picks.split())
    assert [each.id for each in selection.skills] == kept.split()
    assert [(each.id, each.kind, each.other) for each in selection.dropped] == dropped


def test_a_budget_drops_a_pick_whole_and_goes_on(cli, make_library):
    outcome = cli("select", "report", "plot", "--budget", 40, "-L", make_library(SKILLS))
    assert outcome.out == "plot\nleft out: report: with what it needs, it takes 48 characters, and 40 are left\n"
    assert (outcome.status, outcome.err) == (0, "1 skill, 14 of 40 characters of catalogue\n")


def test_any_selection_is_closed_free_of_conflicts_and_within_budget(make_library):
    rng = random.Random(2)
    names = [f"s{number}" for number in range(25)]
    types = ("depends-on", "conflicts-with", "similar-to", "specializes")
    skills = {name: "\n".join(f"{t}: {rng.choice(names)}" for t in types if rng.random() < 0.5) for name in names}
    with Library.open(make_library(skills)) as library:
        needs, conflicts = (library.query(f"{name}(A, B) and A != B") for name in ("depends_on", "conflicts_with"))
        for _ in range(60):
            picks, budget = rng.sample(names, 6), rng.randrange(30, 150)
            selection = library.select(picks, budget=budget)
            chosen = {each.id for each in selection.skills}
            assert all(row["B"] in chosen for row in needs if row["A"] in chosen)
            assert not any({row["A"], row["B"]} <= chosen for row in conflicts)
            assert selection.size <= budget
            assert {each.id for each in selection.dropped} == set(picks) - chosen


def test_a_missing_prerequisite_is_named_and_fails(cli, make_library):
    outcome = cli("select", "a", "-L", make_library({"a": "depends-on: gone"}), "--format", "json")
    assert (outcome.status, outcome.json["missing"]) == (1, [{"skill": "a", "written": "gone"}])


def test_the_copy_is_a_sound_library_of_just_the_set(cli, make_library, snapshot, tmp_path):
    root = make_library({"x/a": "depends-on: y/b", "y/b": "", "y/b/inner": ""}, {"y/b/scripts/run.sh": b"\xff\r\n"})
    (root / "y/b/scripts/run.sh").chmod(0o755)
    out = tmp_path / "out"
    assert cli("select", "a", "--out", out, "-L", root).status == 0
    copied = snapshot(out)
    assert b'"y/b"' in copied.pop("skilllog.toml")  # a description names the skill by its old folder
    assert copied == {
        "a/SKILL.md": (root / "x/a/SKILL.md").read_bytes().replace(b"y/b", b"b"),
        "b/SKILL.md": (root / "y/b/SKILL.md").read_bytes(),
        "b/scripts/run.sh": b"\xff\r\n",
    }
    assert (out / "b/scripts/run.sh").stat().st_mode == (root / "y/b/scripts/run.sh").stat().st_mode
    assert "exists already" in cli("select", "a", "--out", out, "-L", root).err
    assert cli("select", "a", "--out", root / "x/a/out", "-L", root).status == 2


def test_no_name_or_link_takes_a_copy_outside(cli, make_library, snapshot, tmp_path):
    files = {
        "p/a/SKILL.md": "---\nname: ../../up\n---\n",
        "q/a/SKILL.md": "---\nname: ../down\n---\n",
        "shared.md": "ours",
    }
    root = make_library({}, files)
    (tmp_path / "private.txt").write_text("private")
    (root / "p/a/leak.txt").symlink_to(tmp_path / "private.txt")
    (root / "p/a/shared.md").symlink_to("../../shared.md")
    (root / "p/a/loop").symlink_to("..")
    before = snapshot(tmp_path)
    outcome = cli("select", "p/a", "q/a", "--out", tmp_path / "out", "-L", root)
    assert "not copied: p/a/leak.txt" in outcome.err
    assert snapshot(tmp_path).keys() - before.keys() == {"out/a/SKILL.md", "out/a/shared.md", "out/--down/SKILL.md"}


@pytest.mark.parametrize("command", [["select", "ship"], ["maintain"]])
def test_what_may_not_be_read_out_stays_behind_and_is_named(cli, make_library, snapshot, tmp_path, command):
    files = {".gitignore": "token.json\ncache/\n", "ship/token.json": "{}", "ship/cache/a": "", "ship/lib/.env": "A=1"}
    root = make_library({"ship": ""}, files | {"ship/lib/run.sh": "cat ../token.json"})
    (root / "ship/keys").symlink_to("lib/.env")
    outcome = cli(*command, "--out", tmp_path / "out", "-L", root)
    assert snapshot(tmp_path / "out/ship").keys() == {"SKILL.md", "lib/run.sh"}
    for path in ("token.json", "cache", "lib/.env", "keys"):
        assert f"not copied: ship/{path}, since " in outcome.out + outcome.err
