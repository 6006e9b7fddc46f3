import pytest

from skilllog import BadInput, Library
from skilllog.engine.files import text_files

# `%` stands where the name must change.
USER = """---
name: user
description: Sails. See the `%` skill.
depends-on: [other, "%"]  # both
metadata:
  composes-with: >-
    other,
    sea/%
---
Café ☕ `%`, the % skill, sea/%, @%, `/% --fast` and `sea/%/scripts/run.py`.
[%](../%/SKILL.md#top), [it](<../../sea/%/scripts/run.py> "title") and [that][ends].
`tie-knot-tight` and untie-knot stay, and so does a bare tie-knot.

```
cat ../%/SKILL.md
```

## Related skills

- % - for ropes

[ends]: ../%/"""
TEMPLATES = {
    "sea/%/SKILL.md": "---\nname: '%'\ndescription: Ties.\n---\nRun [it](scripts/run.py).\n",
    "sea/%/scripts/run.py": "print()\n",
    "sea/%/inner/SKILL.md": "---\nname: inner\ndescription: Lies inside.\n---\n",
    "sea/user/SKILL.md": USER,
    "sea/user/contract.yaml": "validators: [%, the rope holds]\n",
    "sea/user/references/more.md": "See [it](../../%/SKILL.md).\n",
    "sea/other/SKILL.md": "---\nname: other\ndescription: Other.\nsimilar-to: sea/%/inner\n---\n",
    "README.md": "- [Knots](sea/%/SKILL.md)\n",
}


def files(name, ending="\n", mark=""):
    return {
        path.replace("%", name): (mark + text.replace("%", name).replace("\n", ending)).encode()
        for path, text in TEMPLATES.items()
    }


@pytest.mark.parametrize(("ending", "mark"), [("\n", ""), ("\r\n", "\ufeff"), ("\r", "")])
def test_every_reference_changes_and_no_other_byte(make_library, snapshot, ending, mark):
    root = make_library({}, files("tie-knot", ending, mark))
    with Library.open(root) as library:
        rewrite = library.rename("tie-knot", "bend", write=True)
        assert "bend" in library.skills
    assert snapshot(root) == files("bend", ending, mark)
    assert rewrite.leftovers == ("sea/user/SKILL.md:12",)


def test_without_write_it_is_a_diff(cli, make_library, snapshot):
    root = make_library({}, files("tie-knot"))
    outcome = cli("rename", "tie-knot", "bend", "-L", root)
    assert "-name: 'tie-knot'\n+name: 'bend'\n" in outcome.out
    assert outcome.out.endswith("move sea/tie-knot -> sea/bend\n")
    assert cli("rename", "tie-knot", "bend", "-L", root, "--format", "json").json["written"] is False
    assert snapshot(root) == files("tie-knot")


@pytest.mark.parametrize("writes", range(5))
def test_a_rename_that_is_cut_short_leaves_whole_files_and_can_be_repeated(make_library, snapshot, monkeypatch, writes):
    root = make_library({}, files("tie-knot"))
    replace_file, done = text_files.replace_file, []

    def dying(path, content):
        if len(done) == writes:
            raise KeyboardInterrupt
        done.append(replace_file(path, content))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(text_files, "replace_file", dying)
        Library.open(root).rename("tie-knot", "bend", write=True)
    assert set(snapshot(root).values()) <= {*files("tie-knot").values(), *files("bend").values()}
    Library.open(root).rename("tie-knot", "bend", write=True)
    assert snapshot(root) == files("bend")


def test_logged_edges_and_runs_follow(make_library):
    root = make_library({"a": "", "b": ""})
    with Library.open(root) as library:
        library.edit_edge("add", "a", "depends_on", "b", reason="b makes the input of a")
        library.record("b", ok=True)
        library.rename("b", "c", write=True)
    with Library.open(root) as library:
        assert library.query("depends_on(A, B)") == [{"A": "a", "B": "c"}]
        assert [entry.action for entry in library.show("c").history] == ["add", "run", "rename"]


@pytest.mark.parametrize(
    "new", ["../out", "a/b", "Upper", "", "x" * 65, "b", "folder", "a", "null", "no", "12", "2024-01-31"]
)
def test_a_bad_or_taken_name_changes_nothing(cli, make_library, snapshot, new):
    root = make_library({"a": "", "b": "depends-on: a"}, {"folder/notes.txt": "kept"})
    before = snapshot(root.parent)
    assert cli("rename", "a", new, "-L", root, "--write").status == 2
    assert snapshot(root.parent) == before


def test_a_folder_unlike_the_name_stays_and_so_do_references_by_it(make_library):
    root = make_library({"u": "depends-on: [bio-x, x]"}, {"x/SKILL.md": "---\nname: bio-x\n---\n"})
    assert Library.open(root).rename("bio-x", "bio-y", write=True).move is None
    assert "depends-on: [bio-y, x]" in (root / "u/SKILL.md").read_text()


def test_a_twin_is_renamed_alone(make_library):
    root = make_library({"p/twin": "", "q/twin": "", "p/u": "depends-on: twin", "q/v": "depends-on: twin"})
    with Library.open(root) as library:
        library.rename("p/twin", "single", write=True)
        assert library.query("depends_on(A, B)") == [{"A": "u", "B": "single"}, {"A": "v", "B": "twin"}]


def test_the_new_name_captures_no_reference_to_another_plugins_skill(make_library):
    listing = (
        '{"plugins": [{"name": "p", "source": "./p", "skills": ["./old", "./u"]}, {"name": "q", "source": "./q"}]}'
    )
    skills = {"p/old": "", "p/u": "depends-on: [p:old, new]", "q/skills/new": ""}
    with Library.open(make_library(skills, {".claude-plugin/marketplace.json": listing})) as library:
        library.rename("p:old", "new", write=True)
        assert library.query('depends_on("p:u", B)') == [{"B": "p:new"}, {"B": "q:new"}]


def test_an_alias_follows_and_nothing_outside_is_written(make_library, snapshot):
    outside = make_library({"far": "depends-on: a"}, root="outside")
    root, before = make_library({"store/a": ""}), snapshot(outside)
    (root / "alias").symlink_to("store/a")
    (root / "far").symlink_to(outside / "far")
    with pytest.raises(BadInput, match="through a link"):
        Library.open(root).rename("far", "near", write=True)
    assert Library.open(root).rename("a", "b", write=True).leftovers == ("far/SKILL.md:4",)
    assert (root / "alias").resolve() == (root / "store/b").resolve()
    assert snapshot(outside) == before


def test_what_is_left_is_listed_where_it_can_be_opened(make_library):
    root = make_library({"tie-knot": ""}, {"tie-knot/notes.txt": "Rope.\nRun Tie-Knot first.\n"})
    with Library.open(root) as library:
        assert "tie-knot/notes.txt:2" in library.rename("tie-knot", "bend").leftovers
        assert "bend/notes.txt:2" in library.rename("tie-knot", "bend", write=True).leftovers


def test_a_skill_that_cannot_be_read_is_not_half_renamed(cli, make_library):
    root = make_library({}, {"a/SKILL.md": "---\nname: a\n---\n".encode("utf-16")})
    outcome = cli("rename", "a", "b", "-L", root, "--write")
    assert outcome.status == 2 and "UTF-8" in outcome.err and (root / "a").is_dir()


@pytest.mark.parametrize(("renamed", "folder"), [("tie-knot", "tie-knot"), ("boat:tie-knot", "tie-rope")])
def test_a_plugin_skills_own_name_follows_it_and_not_its_namesake(make_library, renamed, folder):
    text = "---\nname: %\ndescription: Ties.\n---\nI am using the % skill.\n"
    namesakes = {
        "boat/.claude-plugin/plugin.json": '{"name": "boat"}',
        "boat/skills/tie-knot/SKILL.md": text.replace("%", "tie-knot"),
        "sea/tie-knot/SKILL.md": text.replace("%", "tie-knot") + "At sea.\n",
    }
    root = make_library({}, namesakes)
    with Library.open(root) as library:
        library.rename(renamed, "tie-rope", write=True)
    assert (root / "boat/skills" / folder / "SKILL.md").read_text() == text.replace("%", folder)


@pytest.mark.parametrize(
    "keys",
    [
        "depends-on: %@^1.2, %@>=1, <2",
        "requires:\n  - skill: %\n    version: 1\n  - {note: skill, name: %@2}",
        'metadata: {"openclaw":{"skill":1,"requires":{"bins":["skill"],"skills":["%","@me/%@1","me/far"]}}}',
        'metadata: |\n  {"openclaw": {"requires": {"bins": ["skill"],\n    "skills": ["me/%"]}}}',
    ],
)
def test_a_dependency_keeps_its_version_and_owner_and_its_namesakes_stay(make_library, keys):
    root = make_library({"skill": "", "user": keys.replace("%", "skill")})
    with Library.open(root) as library:
        library.rename("skill", "bend", write=True)
        assert [row["B"] for row in library.query('depends_on("user", B)')] == ["bend"]
    assert keys.replace("%", "bend") in (root / "user/SKILL.md").read_text()


@pytest.mark.parametrize("name", ["データ", "हिन्दी-पाठ", "ข้อมูล"])
def test_a_name_may_be_in_any_script(make_library, snapshot, name):
    root = make_library({"knot": "", "user": "depends-on: knot\ncomposes-with: ../knot"})
    before = snapshot(root)
    with Library.open(root) as library:
        library.rename("knot", name, write=True)
        assert [row["B"] for row in library.query('depends_on("user", B) and composes_with("user", B)')] == [name]
        with pytest.raises(BadInput, match="is no name"):
            library.rename(name, "a-\u0301b")
        library.rename(name, "knot", write=True)
    assert snapshot(root) == before
