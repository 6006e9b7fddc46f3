import json
import subprocess
import tomllib

import pytest

from skilllog import Library

RULE = 'invariant owned(S) error if skill(S) and not owner(S) message "{S} has no owner".\n'
TABLE = 'input owner(skill: Text) from "data/owners.csv".\n'
PACK = {"team.skl": TABLE + RULE, "data/owners.csv": "skill\nb\n", "data/private.csv": "x\n", "LICENSE": "Free."}
CONFIG = '# Ours.\n[severity]\nowned = "error"  # why\n'


def git(root, *arguments):
    identity = "-c", "user.name=a", "-c", "user.email=a@b"
    return subprocess.check_output(["git", "-C", root, *identity, *arguments], text=True).strip()


def commit(root):
    git(root, "init", "-q"), git(root, "add", "-A"), git(root, "commit", "-qm", "more")
    return git(root, "rev-parse", "HEAD")


def tree(root):
    return {each.relative_to(root).as_posix(): each.is_file() and each.read_bytes() for each in root.rglob("*")}


def found(root):
    return [
        (each.rule, each.path, each.line) for each in Library.open(root).check().findings if each.severity != "note"
    ]


def pins(root):
    return tomllib.loads((root / "skilllog.toml").read_text(encoding="utf-8-sig"))["packs"]


@pytest.fixture(autouse=True)
def one_cache(tmp_path_factory, monkeypatch):
    """The same few rules are compiled once."""
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "sharing-cache"))


@pytest.fixture
def pack(make_library):
    return make_library({}, PACK, root="team")


@pytest.fixture
def root(make_library):
    return make_library({"a": "", "b": ""})


@pytest.mark.parametrize("config", [None, CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n")])
def test_a_pack_is_copied_enforced_and_removed(cli, pack, root, config):
    if config:
        (root / "skilllog.toml").write_bytes(config.encode())
    before = tree(root)
    assert cli("add", pack, "-L", root).out == "added team from ../team\n"
    assert set(tree(root / "skilllog-packs/team")) == {"team.skl", "data", "data/owners.csv", "LICENSE"}
    assert found(root) == [("owned", "a/SKILL.md", 1)]
    added = tree(root)
    assert (cli("add", pack, "-L", root).out, tree(root)) == ("unchanged team from ../team\n", added)
    assert cli("add", "--remove", "team", "-L", root).status == 0
    assert tree(root) == before


def test_add_says_what_is_now_enforced(cli, pack, root):
    assert "enforces owned (error). Commit" in cli("add", pack, "-L", root).err
    (pack / "team.skl").write_text(TABLE)
    assert "enforces nothing from it" in cli("add", "--update", "-L", root).err


def test_a_git_url_is_pinned_and_only_add_fetches(cli, pack, root):
    (pack / "pack.toml").write_text('name = "ours"\nversion = "1.0"\nneeds_skilllog = "0.1"\n')
    first = commit(pack)
    git(pack, "tag", "v1")
    assert cli("add", pack.as_uri(), "-L", root).out == f"added ours 1.0 from {pack.as_uri()} at {first[:12]}\n"
    (pack / "data/owners.csv").write_text("skill\na\n")
    second = commit(pack)
    assert (pins(root)["ours"]["commit"], found(root)) == (first, [("owned", "a/SKILL.md", 1)])
    assert cli("add", "--update", "-L", root).out.startswith("updated ours")
    assert (pins(root)["ours"]["commit"], found(root)) == (second, [("owned", "b/SKILL.md", 1)])
    for ref in (["--ref", "v1"], []):
        cli("add", "--update", "ours", *ref, "-L", root)
        assert pins(root)["ours"]["commit"] == first
    pack.rename(pack.with_name("gone"))
    assert found(root) == [("owned", "a/SKILL.md", 1)]
    assert "cannot fetch" in cli("add", "--update", "-L", root).err


def test_a_bare_repository_is_added_by_its_path_at_a_commit(cli, pack, root, tmp_path):
    first = commit(pack)
    (pack / "team.skl").write_text("?!")
    commit(pack), git(tmp_path, "clone", "-q", "--bare", pack, "rules.git")
    assert "team.skl:1" in cli("add", tmp_path / "rules.git", "-L", root).err
    assert cli("add", tmp_path / "rules.git", "--ref", first, "-L", root).status == 0
    assert pins(root)["rules"]["commit"] == first


def test_a_folder_has_a_commit_only_where_that_holds_its_files(cli, pack, root):
    first = commit(pack)
    assert cli("add", pack, "-L", root, "--format", "json").json[0]["commit"] == first
    (pack / "team.skl").write_text(f"{TABLE}\n{RULE}")
    assert cli("add", "--update", "-L", root, "--format", "json").json[0]["commit"] == ""


def test_a_whole_repository_gives_the_rules_that_its_config_names(cli, make_library, root):
    files = {f"policy/{path}": text for path, text in PACK.items()}
    other = make_library(
        {"x": ""}, files | {"skilllog.toml": 'rules = ["policy"]', "draft.skl": "?!"}, root="First Repo"
    )
    commit(other)
    cli("add", other, "-L", root)
    assert set(tree(root / "skilllog-packs/first-repo/policy")) == {"team.skl", "data", "data/owners.csv"}
    cli("add", other.as_uri(), "--path", "policy", "-L", root)
    assert ("duplicate_invariant", "skilllog-packs/policy/team.skl", 2) in found(root)


def test_a_changed_copy_is_reported_and_not_lost(cli, pack, root):
    cli("add", pack, "-L", root)
    copy = root / "skilllog-packs/team/team.skl"
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))
    cli("fmt", root)
    assert found(root) == [("owned", "a/SKILL.md", 1)]
    commit(root)
    copy.write_text(TABLE)
    assert found(root) == [("changed_pack", "skilllog.toml", 1)]
    assert [each.rule for each in Library.open(root).check(since="HEAD").findings] == ["changed_pack"]
    for command in (["--update"], ["--remove", "team"], [pack]):
        assert "changes of your own" in cli("add", *command, "-L", root).err
    assert copy.read_text() == TABLE
    cli("add", "--update", "--force", "-L", root)
    assert found(root) == [("owned", "a/SKILL.md", 1)]


@pytest.mark.parametrize("name", ["owned", "acyclic"])
def test_two_invariants_of_one_name_are_reported_on_the_users_own(cli, pack, root, name):
    (root / "own.skl").write_text(f'\ninvariant {name}(S) error if skill(S) and S = "none" message "m".')
    (root / "skilllog.toml").write_text('rules = ["own.skl"]')
    cli("add", pack, "-L", root)
    assert ("duplicate_invariant", "own.skl", 2) in found(root)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pack.toml": 'needs_skilllog = "99"'}, "needs skilllog 99 or later"),
        ({"pack.toml": 'needs_skilllog = "99"', "team.skl": "new syntax"}, "needs skilllog 99 or later"),
        ({"pack.toml": 'needs_skilllog = ">=1"'}, "least version"),
        ({"pack.toml": "version = 1.10"}, "in quotes"),
        ({"pack.toml": 'name = "../up"'}, "cannot name a pack"),
        ({"pack.toml": 'versoin = "1"'}, "version"),
        ({"team.skl": "invariant broken("}, "team.skl:1"),
        ({"team.skl": 'input t(a: Text) from "../library/x.csv".'}, "outside"),
    ],
)
def test_a_bad_pack_changes_nothing(cli, make_library, root, files, cause):
    before, done = tree(root), cli("add", make_library({}, PACK | files, root="team"), "-L", root)
    assert (done.status, tree(root)) == (2, before) and cause in done.err


def test_a_teammates_older_skilllog_is_told_and_can_remove_the_pack(cli, pack, root):
    cli("add", pack, "-L", root)
    with (root / "skilllog.toml").open("a") as config:
        config.write('needs_skilllog = "99.1"\n')
    assert "needs skilllog 99.1 or later" in cli("check", "-L", root).err
    assert cli("add", "--remove", "team", "-L", root).status == 0


def test_a_removal_that_breaks_the_config_is_taken_back(cli, pack, root):
    (pack / "team.skl").write_text("param $most = 1.\n" + TABLE + RULE)
    cli("add", pack, "-L", root)
    with (root / "skilllog.toml").open("a") as config:
        config.write("\n[params]\nmost = 2\n")
    before, done = tree(root), cli("add", "--remove", "team", "-L", root)
    assert (done.status, tree(root)) == (2, before) and "most" in done.err


def test_nothing_is_written_through_a_link(cli, pack, root, tmp_path):
    (tmp_path / "outside").mkdir()
    (root / "skilllog-packs").symlink_to(tmp_path / "outside")
    assert (cli("add", pack, "-L", root).status, tree(tmp_path / "outside")) == (2, {})


def test_a_baseline_accepts_one_rule_and_keeps_the_others_entries(cli, pack, root):
    cli("add", pack, "-L", root)
    (root / "b/SKILL.md").write_text("---\nname: b\ndescription: Does b.\ndepends-on: nowhere\n---\n")
    baseline = root / "accepted.json"
    baseline.write_text(json.dumps({"skilllog_baseline": 1, "findings": ['other("x")', 'owned("mended")']}))
    assert cli("check", "-L", root, "--baseline", baseline, "--update-baseline", "--only", "owned").status == 0
    assert json.loads(baseline.read_text())["findings"] == ['other("x")', 'owned("a")']
    errors = [each for each in Library.open(root).check(baseline=baseline).findings if each.severity == "error"]
    assert [each.path for each in errors] == ["b/SKILL.md"]


TODO = """invariant no_todo(F, T) error if line(F, N, T) and ends_with(F, ".md") and contains(T, "TODO")
    message "m" at F, N."""
IGNORE = "<!-- skilllog: ignore no_todo -->"


@pytest.mark.parametrize(
    ("body", "left"),
    [
        (f"é TODO {IGNORE}\nTODO", [("no_todo", 6)]),
        (f"{IGNORE}\nTODO\nTODO 2", [("no_todo", 7)]),
        (f"- é\n  {IGNORE}\n  TODO", []),
        (f"| a |\n|---|\n| TODO {IGNORE} |", []),
        ("<!--Skilllog:ignore No-Todo-->\nTODO", []),
        ("<!-- skilllog: ignore no_todo: it is an example, really -->\nTODO", []),
        (f"{IGNORE}\n<!-- another tool's -->\nTODO", []),
        ("<!-- skilllog: ignore acyclic, no_todo -->\nTODO", [("unused_ignore", 5)]),
        (f"Text. {IGNORE}\nTODO", [("no_todo", 6), ("unused_ignore", 5)]),
        (f"{IGNORE}\n\nTODO", [("no_todo", 7), ("unused_ignore", 5)]),
        ("<!-- skilllog: ignore -->\nTODO", [("no_todo", 6), ("unused_ignore", 5)]),
        (f"TODO `{IGNORE}`\n```\n{IGNORE}\n```", [("no_todo", 5)]),
    ],
)
def test_a_comment_hides_one_rule_at_one_line(make_library, body, left):
    text = f"---\nname: a\ndescription: Does a.\n---\n{body}\n".replace("\n", "\r\n")
    root = make_library({}, {"a/SKILL.md": text, "own.skl": TODO, "skilllog.toml": 'rules = ["own.skl"]'})
    assert [(rule, line) for rule, _, line in found(root)] == left


def test_a_comment_hides_a_bundled_finding_in_any_document_or_in_front_matter(make_library):
    text = "---\nname: a\ndescription: A.\ndepends-on: nowhere\n---\nSee [more](references/more.md).\n"
    root = make_library({}, {"a/SKILL.md": text, "a/references/more.md": "# More\n\nSee [it](./gone.md).\n"})
    before = Library.open(root).check().findings
    assert {each.path for each in before if each.line > 1} == {"a/SKILL.md", "a/references/more.md"}
    for each in (each for each in before if each.line > 1):
        lines = (root / each.path).read_text().split("\n")
        lines[each.line - 1] += f" # <!-- skilllog: ignore {each.rule} -->"
        (root / each.path).write_text("\n".join(lines))
    assert [each for each in Library.open(root).check().findings if each.line > 1] == []


def test_a_misspelt_rule_is_named(make_library):
    root = make_library({}, {"a/SKILL.md": "---\nname: a\ndescription: A.\n---\n<!-- skilllog: ignore acylic -->\n"})
    assert any("`acyclic`" in each.message for each in Library.open(root).check().findings)
