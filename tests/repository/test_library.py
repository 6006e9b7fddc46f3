import json
import os
import sys

import pytest

TEXT = "---\ndescription: A skill.\n---\n"


def skills(*folders):
    return {f"{folder}/SKILL.md": TEXT for folder in folders}


def paths(reading):
    return {skill.id: skill.path for skill in reading.skills}


def problems(reading):
    return [(problem.kind, problem.file) for problem in reading.problems]


def test_hidden_and_nested_folders_are_searched_but_not_those_of_tools(read):
    files = skills(".claude/skills/a", "b", "b/c", ".git/d", "node_modules/e", "env/f") | {"env/pyvenv.cfg": ""}
    assert paths(read(files)) == {"a": ".claude/skills/a", "b": "b", "c": "b/c"}


def test_a_root_may_be_a_skill(read):
    [skill] = read(skills("knot"), roots=["knot"]).skills
    assert (skill.id, skill.path, skill.file) == ("knot", ".", "SKILL.md")


@pytest.mark.parametrize("roots", [[".", "."], [".", "x"], ["x", "."], ["x", "x/.."]])
def test_overlapping_roots_give_each_skill_once(read, roots):
    reading = read(skills("x/a", "b"), roots=roots)
    assert (sorted(skill.id for skill in reading.skills), reading.problems) == (["a", "b"], ())


def test_twins_get_unique_ids(read):
    reading = read(skills("x/a", "y/a") | {"z/SKILL.md": "---\nname: a@x/a\n---\n"})
    assert paths(reading) == {"a@x/a~": "x/a", "a@y/a": "y/a", "a@x/a": "z"}


def test_the_earlier_root_wins(read, tmp_path):
    reading = read(skills("one/a", "two/x/a", "two/b"), roots=["one", "two"])
    assert paths(reading) == {"a": "a", "b": "b"}
    [problem] = reading.problems
    assert (problem.kind, problem.root, problem.file) == ("shadowed", tmp_path / "two", "x/a/SKILL.md")


@pytest.mark.parametrize("manifest", ["{", "[]", '{"name": 3}', "[" * 100_000], ids=["cut", "list", "number", "deep"])
def test_a_plugin_with_a_bad_manifest_takes_its_folders_name(read, manifest):
    reading = read(skills("boat/skills/a") | {"boat/.claude-plugin/plugin.json": manifest})
    assert list(paths(reading)) == ["boat:a"]
    assert problems(reading) == [("invalid_plugin", "boat/.claude-plugin/plugin.json")]


def test_a_marketplace_names_the_plugins_that_have_no_manifest(read):
    plugins = [
        {"name": "listed", "source": "./", "skills": ["./skills/a"]},
        {"name": "whole", "source": "./one"},
        {"name": "ignored", "source": "./two"},
        {"name": "remote", "source": {"source": "github"}},
    ]
    manifests = {
        ".claude-plugin/marketplace.json": json.dumps({"plugins": plugins}),
        "two/.claude-plugin/plugin.json": '{"name": "own"}',
    }
    reading = read(skills("skills/a", "skills/b", "one/skills/c", "two/skills/d") | manifests)
    assert (set(paths(reading)), reading.problems) == ({"listed:a", "b", "whole:c", "own:d"}, ())


def test_aliases_and_loops_give_one_skill_at_its_real_path(read):
    links = {"a": "store/knot", "b/SKILL.md": "../store/knot/SKILL.md", "loop": ".", "self": "self", "gone": "nothing"}
    reading = read(skills("store/knot"), links)
    assert [(skill.path, skill.aliases) for skill in reading.skills] == [("store/knot", ("a", "b"))]
    assert problems(reading) == [("linked_file", "b/SKILL.md"), ("dead_link", "gone"), ("dead_link", "self")]


def test_linked_skills_are_followed_outside_the_roots(read):
    files = skills("store/a", "pack/b", "repo/skills/group/c", "lib/node_modules/d")
    links = {"lib/a": "../store/a", "lib/pack": "../pack", "lib/repo": "../repo", "lib/d": "node_modules/d"}
    reading = read(files, links, roots=["lib"])
    assert paths(reading) == {"a": "a", "b": "pack/b", "c": "repo/skills/group/c", "d": "d"}
    assert not reading.problems


@pytest.mark.parametrize("target", ["..", "../home", "../papers"])
def test_a_link_starts_no_crawl(read, tmp_path, monkeypatch, target):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    reading = read(skills("lib/a", "home/b", "papers/old/c"), {"lib/out": target}, roots=["lib"])
    assert (paths(reading), problems(reading)) == ({"a": "a"}, [("outside_link", "out")])


@pytest.mark.parametrize("link", ["b/SKILL.md", "a/contract.yaml", "a/notes.md", "a/.claude-plugin/plugin.json"])
@pytest.mark.parametrize("target", ["private.json", "lib/.git/config"])
def test_a_linked_file_that_leaves_the_library_is_not_read(read, tmp_path, link, target):
    files = skills("lib/a") | {target: '{"name": "hidden", "goal": "hidden"}'}
    reading = read(files, {f"lib/{link}": tmp_path / target}, roots=["lib"])
    assert problems(reading) == [("outside_link", link)]
    assert "hidden" not in repr(reading)


def test_following_a_skill_does_not_open_its_other_files(read):
    files = skills("store/a") | {"store/a/private": "hidden"}
    links = {"lib/a": "../store/a", "lib/b": "node_modules/b", "lib/node_modules/b/SKILL.md": "../../a/private"}
    reading = read(files, links, roots=["lib"])
    assert (paths(reading), problems(reading)) == ({"a": "a"}, [("outside_link", "b/SKILL.md")])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(write, read):
    root = write(skills("a") | {"b/notes.md": ""})
    os.mkfifo(root / "a/contract.yaml")
    os.mkfifo(root / "b/SKILL.md")
    assert problems(read({})) == [("unreadable", "a/contract.yaml"), ("unreadable", "b/SKILL.md")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not Unicode")
def test_a_folder_name_that_is_not_unicode(read):
    assert paths(read(skills(os.fsdecode(b"caf\xe9")))) == {"caf\\udce9": "caf\\udce9"}


def test_shared_cases(read, shared):
    for line in (shared / "data" / "cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        files, links = ({f"{case['name']}/{path}": x for path, x in case[key].items()} for key in ("files", "links"))
        reading = read(files, links, [f"{case['name']}/{root}" for root in case["roots"]])
        assert {skill.id: skill.description for skill in reading.skills} == case["descriptions"], case["name"]
