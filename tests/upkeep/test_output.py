"""The maintained library as folders."""

import json
import os

import pytest

from skilllog import BadInput, Library


def test_folders_references_edges_and_history_are_written(shelf, out):
    shelf.add("tools/a", "job", files={"run.sh": "echo"}, validators=["it has rows"]).add("base").add("other")
    shelf.add("old/copy", "job", front="depends-on: base", files={"run.sh": "echo"}).ran("copy", ok=2)
    body = "Use the `copy` skill, [its script](../old/copy/run.sh) and [the guide](../docs/guide.md).\r\n"
    shelf.add("user", front="# first\ndepends-on: [copy]  # always", body=body, validators=["copy"])
    shelf.write("docs/guide.md", "Guide")
    shelf.write("skilllog.toml", 'rules = ["team.skl"]')
    shelf.write("team.skl", 'input owner(skill: Skill) from "owners.csv".')
    shelf.write("owners.csv", "skill\na\n")
    shelf.write("notes.txt", "no part of the library")
    shelf.write("user/contract.yaml", "# mine\ngoal: use  # it\nvalidators:\n- base\n- other\n")
    (shelf.root / "tools/a/run.sh").chmod(0o755)
    shelf.open().edit_edge("add", "other", "composes_with", "copy", reason="seen")
    source = shelf.ran("user", failed=1).files()
    shelf.open().maintain(out=out)
    assert shelf.files() == source and not (out / "old").exists() and not (out / "notes.txt").exists()
    assert (out / "user/SKILL.md").read_bytes() == source["user/SKILL.md"].replace(b"old/", b"tools/").replace(
        b"copy", b"a"
    )
    assert (out / "user/contract.yaml").read_bytes() == source["user/contract.yaml"]
    assert os.access(out / "tools/a/run.sh", os.X_OK) and (out / "docs/guide.md").exists()
    written = Library.open(out)
    assert written.query('depends_on("a", "base") and composes_with("a", "other") and owner("a")') == [{}]
    assert (written.health().of("a").worked, written.health().of("user").failed) == (2, 1)
    assert [each.message for each in written.check().findings if each.severity != "note"] == []
    assert written.maintain().actions == []


@pytest.mark.parametrize(
    "front",
    [
        "similar-to: [copy, old, base]",
        "metadata:\n    owner: me\n    similar_to:\n    - copy\n    - old\n    - base\nlicense: MIT",
        'metadata: {owner: me, similar-to: "copy, old, base"}',
    ],
)
def test_edges_to_itself_and_to_a_retired_skill_go(shelf, out, front):
    shelf.add("a", "job", front=front).add("copy", "job").add("base").add("old").ran("old", failed=5)
    file = shelf.root / "a/SKILL.md"
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    shelf.open().maintain(out=out)
    skill, kept = Library.open(out).skills["a"], shelf.open().skills["a"]
    assert [(edge.type, edge.written) for edge in skill.edges] == [("similar_to", "base")]
    assert {f[:2] for f in skill.fields if "similar" not in f.key} == {
        f[:2] for f in kept.fields if "similar" not in f.key
    }
    assert skill.body == kept.body and b"\n" not in (out / "a/SKILL.md").read_bytes().replace(b"\r\n", b"")


def test_dependencies_keep_their_versions_and_owners_when_another_edge_goes(shelf, out):
    front = "similar-to: old\ndepends-on: base@1.2, me/far\nrequires:\n  skills: [rope@2]"
    shelf.add("a", "job", front=front).add("base").add("rope").add("old").ran("old", failed=5)
    shelf.open().maintain(out=out)
    assert {edge.written for edge in Library.open(out).skills["a"].edges} == {"base@1.2", "me/far", "rope@2"}


def test_a_contract_keeps_its_comments(shelf, out):
    shelf.add("a", goal="parse").add("b", goal="parse", validators=["it has rows"])
    shelf.write("a/contract.yaml", "# mine\nvalidators: []\ngoal: parse  # it\n")
    shelf.open().maintain(out=out)
    assert (out / "a/contract.yaml").read_text() == "# mine\nvalidators: [it has rows]\ngoal: parse  # it\n"


def test_plugins_inner_skills_aliases_and_further_roots_survive(shelf, out, make_library):
    shelf.add("p/skills/a", "job").add("p/skills/copy", "job").add("p/skills/copy/inner").add("plain")
    shelf.write("p/.claude-plugin/plugin.json", json.dumps({"name": "p"}))
    (shelf.root / "alias").symlink_to("plain")
    more = make_library({}, {"plain/SKILL.md": "---\nname: second\ndescription: Other.\n---\n"}, root="more")
    Library.open(shelf.root, more).maintain(out=out)
    paths = {id_: (skill.path, *skill.aliases) for id_, skill in Library.open(out).skills.items()}
    assert paths == {
        "p:a": ("p/skills/a",),
        "p:inner": ("p/skills/copy/inner",),
        "plain": ("plain", "alias"),
        "second": ("more/plain",),
    }


def test_no_name_or_link_leaves_the_folder(shelf, out, tmp_path):
    (tmp_path / "secret").write_text("secret")
    shelf.add("a", outputs={"y": "../../x/csv"}).add("b", outputs={"y": "..\\x/csv"}).add(
        "c", inputs={"y": "..\\x/json"}
    )
    shelf.add("csv-to-json").write("d/SKILL.md", "---\nname: ../../escape\ndescription: Bad.\n---\n[x](../../secret)")
    (shelf.root / "a/key").symlink_to(tmp_path / "secret")
    result = shelf.open().maintain(out=out)
    assert result.notes == (
        "not copied: a/key, a link that leaves the library",
        "not copied: ../secret, which lies outside the library",
    )
    assert {each.name for each in tmp_path.iterdir()} == {"library", "out", "secret"}
    assert {each.name for each in out.iterdir()} == {"a", "b", "c", "d", "csv-to-json", "x-csv-to-json"}


def test_a_folder_that_cannot_be_used_stops_everything(shelf, out):
    library = shelf.add("a", "job").add("copy", "job").open()
    (out / "mine").mkdir(parents=True)
    for folder, cause in ((out, "not an empty folder"), (shelf.root / "clean", "inside the library")):
        with pytest.raises(BadInput, match=cause):
            library.maintain(apply=True, out=folder)
    assert library.log() == []


def test_a_renamed_skill_keeps_the_version_that_a_repair_goes_back_to(shelf, out):
    shelf.add("old", body="The way that worked.\n", description="Parses.").ran("old", ok=3).open().rename(
        "old", "new", write=True
    )
    shelf.add("new", body="Another way.\n", description="Parses.").open().maintain(out=out)
    written = Library.open(out)
    for _ in range(3):
        written.record("new", ok=False)
    assert written.maintained().skills["new"].body == "The way that worked.\n"


def test_a_shipped_original_stays_beside_its_mirrors_and_fixtures(shelf, out):
    shelf.write(".claude-plugin/plugin.json", json.dumps({"name": "p"}))
    shelf.add("skills/a", body=shelf.text("a") + "Never do it under pressure.\n")
    for folder in (".claude/skills", ".cursor/skills", "tests/fixtures", "drafts"):
        shelf.add(f"{folder}/a", validators=["it has rows"])
    shelf.open().maintain(out=out)
    assert "Never do it" in (out / "skills/a/SKILL.md").read_text()
    assert all((out / each / "a/SKILL.md").exists() for each in (".claude/skills", ".cursor/skills", "tests/fixtures"))


def test_other_parts_come_along_and_follow_a_merge(shelf, out):
    shelf.add("s/fold", "job", files={"run.sh": "echo"}).add("s/fold-copy", "job", files={"run.sh": "echo"})
    shelf.add("s/user", files={"more.md": "Use the `fold-copy` skill.\n", "go.sh": "sh ../fold-copy/run.sh"})
    shelf.write(
        ".codex-plugin/plugin.json", json.dumps({"name": "p", "skills": ["./s/fold", "./s/fold-copy", "./s/user"]})
    )
    shelf.write("AGENTS.md", "See [it](s/fold-copy/SKILL.md).\n")
    (shelf.root / "CLAUDE.md").symlink_to("AGENTS.md")
    shelf.open().maintain(out=out)
    assert not [each for each in out.rglob("*") if each.is_file() and b"fold-copy" in each.read_bytes()]
    assert (out / "CLAUDE.md").is_symlink() and (out / "s/user/go.sh").read_text() == "sh ../fold/run.sh"
    assert [each.message for each in Library.open(out).check().findings if each.severity != "note"] == []


def test_a_word_that_may_not_mean_the_merged_skill_stays_and_is_listed(shelf, out):
    body = "Fill in `email` and `phone`.\n\nThen use the `email` skill.\n"
    notes = shelf.add("mail", "job").add("email", "job").add("user", body=body).open().maintain(out=out).notes
    assert (out / "user/SKILL.md").read_text().endswith(body.replace("the `email`", "the `mail`"))
    assert notes == ("to mend: user/SKILL.md:5 may mean `email`, which is merged",)
