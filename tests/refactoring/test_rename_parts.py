import json
import os
import subprocess
from itertools import count
from pathlib import Path

import pytest

from skilllog import BadInput, Library

SKILL = "---\nname: %\ndescription: Ties.\n---\nAs `/%`, read [more](references/more.md).\n"
USER = '---\nname: sail\ndescription: Sails. For ropes, see %.\n---\nCall Skill("%"), `boat:%` or `/boat:% --fast`.\n'
# `%` stands where the name must change.
REPOSITORY = {
    ".claude-plugin/plugin.json": '{"name": "boat", "skills": ["./skills/%", "./skills/sail"]}',
    "skills/%/SKILL.md": SKILL,
    "skills/%/references/more.md": "The `%` skill has more.\n",
    "skills/%/scripts/run.sh": "echo\n",
    "skills/sail/SKILL.md": USER,
    "skills/sail/references/deep.md": "Run the `%` skill, by [its file](../../%/SKILL.md).\n",
    "skills/sail/scripts/go.sh": 'sh "$HERE/../../%/scripts/run.sh"\n',
    ".agents/skills/%/SKILL.md": SKILL,
    ".agents/skills/%/references/more.md": "The `%` skill has more.\n",
    ".agents/skills/sail/SKILL.md": USER,
    "docs/ja-JP/skills/%/SKILL.md": "---\nname: %\ndescription: 結ぶ。\n---\n`%` で結ぶ。\n",
    "agents/mate.md": "---\nname: mate\ndescription: Helps.\nskills:\n  - sail\n  - %\n---\n",
    "agents/cook.md": "---\nname: cook\ndescription: Cooks.\nskills: sail, %\n---\n",
    "commands/moor.md": "Moor.\n\n```\n/% now\n```\n",
    "hooks/hooks.json": json.dumps(
        {"hooks": {"Stop": [{"hooks": [{"command": "sh ${CLAUDE_PLUGIN_ROOT}/skills/%/scripts/run.sh"}]}]}}
    ),
    "CLAUDE.md": "@skills/%/SKILL.md\n",
    "README.md": "| [%](skills/%/) | Ties |\n| `sail` | Sails |\n\n    cp -r skills/% ~/.claude/skills/%\n",
}
LINKS = {
    ".codex/skills/%": "../../skills/%",
    ".cursor/skills/%": "../../.agents/skills/%",
    ".kiro/skills/%": "../../.codex/skills/%",
    ".gemini/skills/%/SKILL.md": "../../../skills/%/SKILL.md",
    "run.sh": "skills/%/scripts/run.sh",
}


@pytest.fixture
def repository(make_library):
    def repository(name, root="library"):
        top = make_library({}, {k.replace("%", name): v.replace("%", name) for k, v in REPOSITORY.items()}, root=root)
        for path, target in LINKS.items():
            link = top / path.replace("%", name)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target.replace("%", name))
        (top / "skills/sail/scripts/go.sh").chmod(0o755)
        return top

    return repository


def state(root):
    """Each file's bytes and mode, and each link's target."""
    paths = (Path(folder, name) for folder, folders, files in os.walk(root) for name in (*folders, *files))
    return {
        str(path.relative_to(root)): path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        for path in paths
        if (path.is_symlink() or path.is_file()) and ".skilllog" not in path.parts
    }


def left(rewrite):
    return {str(each): each.reason for each in rewrite.left_alone}


@pytest.mark.parametrize("old", ["tie-knot", "knot"])
def test_the_name_is_followed_into_every_part(repository, old):
    root = repository(old)
    rewrite = Library.open(root).rename(old, "bend", write=True)
    expected = state(repository("bend", "expected"))
    differing = {path for path, content in state(root).items() if expected.get(path) != content}
    # One word, in backticks or after "see", may be a tool or a term.
    unsure = {"docs/ja-JP/skills/bend/SKILL.md", "skills/sail/SKILL.md", ".agents/skills/sail/SKILL.md"}
    assert differing == (set() if "-" in old else unsure)
    assert {each.path for each in rewrite.left_alone} == differing


# The spellings differ only once the skills' own files have changed.
@pytest.mark.parametrize(
    ("old", "first"), [("boat:tie-knot", 0), ("tie-knot", 18), ("boat:tie-knot@skills/tie-knot", 18)]
)
def test_a_rename_that_is_killed_at_any_step_is_ended_by_the_same_command(repository, monkeypatch, old, first):
    expected = state(repository("bend", "expected"))
    for allowed in count(first):
        root, steps = repository("tie-knot", f"try{allowed}"), count()

        def dying(function, allowed=allowed, steps=steps):
            def step(*arguments, **options):
                if next(steps) == allowed:
                    raise KeyboardInterrupt
                return function(*arguments, **options)

            return step

        with Library.open(root) as library, monkeypatch.context() as patch:
            # A killed process cleans nothing up.
            patch.setattr(Path, "unlink", lambda *arguments, **options: None)
            for name in ("replace", "rename"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            try:
                library.rename(old, "bend", write=True)
                break
            except KeyboardInterrupt:
                pass
        with Library.open(root) as library:
            library.rename(old, "bend", write=True)
        assert state(root) == expected, allowed
    assert allowed > len(REPOSITORY) + len(LINKS)
    with pytest.raises(BadInput, match="it is complete"):
        Library.open(root).rename(old, "bend")


def test_a_second_run_does_not_take_the_new_name_for_another_plugins_skill(make_library):
    files = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in "pq"}
    skills = {"p/skills/old": "", "p/skills/u": "depends-on: old", "q/skills/new": ""}
    root = make_library(skills, {**files, "p/agents/a.md": "---\ndescription: A.\n---\nUse the `old` skill.\n"})
    first = Library.open(root).rename("p:old", "new")
    for change in first.files[:-1]:
        (root / change.path).write_bytes(change.after)
    with Library.open(root) as library:
        assert [each.path for each in library.rename("p:old", "new", write=True).files] == ["p/skills/old/SKILL.md"]
        assert library.query('depends_on("p:u", B)') == [{"B": "p:new"}]
    assert "`p:new`" in (root / "p/agents/a.md").read_text()


def test_each_place_that_stays_is_named_with_its_reason(cli, make_library, snapshot):
    said = "Use the `tie-knot` skill.\n"
    stays = {
        "CHANGELOG.md": (said, "history"),
        "index.md": (f"<!-- Auto-generated. Do not edit. -->{said}", "generated"),
        "tests/fixtures/a.md": (said, "fixture"),
        "build/a.md": (said, "ignored"),
        "latin.md": (f"é {said}".encode("latin-1"), "not_text"),
        "wide.md": (said.encode("utf-16"), "not_text"),
        "term.md": ("Make a tie-knot here.\n", "doubtful"),
        "web.md": ("https://example.com/skills/tie-knot\n", "address"),
        "main.py": ('route("/tie-knot")\n', "source"),
        "page.md": ("[More](pages/tie-knot.md)\n", "other_file"),
        "far.md": ("Run `/other:tie-knot`.\n", "other_skill"),
        "lake/notes.md": (said, "other_skill"),
    }
    files = {path: text for path, (text, _) in stays.items()}
    files |= {".gitignore": "build/\n", "pages/tie-knot.md": "A page.\n", "blob.bin": b"\0tie-knot"}
    twins = dict.fromkeys(["tie-knot/SKILL.md", "lake/tie-knot/SKILL.md"], "---\nname: tie-knot\n---\n")
    root = make_library({}, files | twins)
    before = snapshot(root)
    outcome = cli("rename", f"{root.name}/tie-knot", "bend", "-L", root)
    assert "left as it is, since the file is a record of the past:\n  CHANGELOG.md:1\n" in outcome.err
    listed = cli("rename", f"{root.name}/tie-knot", "bend", "-L", root, "--write", "--format", "json").json
    assert {(each["path"], each["line"]): each["reason"] for each in listed["left_alone"]} == {
        **{(path, 1): reason for path, (_, reason) in stays.items()},
        ("lake/tie-knot/SKILL.md", 2): "other_skill",
        ("pages/tie-knot.md", None): "file_name",
        ("blob.bin", None): "not_text",
    }
    assert all(snapshot(root)[path] == before[path] for path in files)


def test_a_common_word_changes_only_where_it_is_the_skill(make_library):
    text = "Send 5 emails/day, by `POST /emails`.\nThe `emails` field.\n\n\n- **%**: mail\n- **ads**: ads\n\nRun /%.\n"
    root = make_library({"skills/emails": "", "skills/ads": ""}, {"README.md": text.replace("%", "emails")})
    rewrite = Library.open(root).rename("emails", "mail", write=True)
    assert (root / "README.md").read_text() == text.replace("%", "mail")
    assert left(rewrite) == {"README.md:1": "doubtful", "README.md:2": "doubtful"}


def test_a_common_word_changes_where_it_is_called_a_skill_without_an_article(make_library):
    files = {
        "README.md": "Then use % skill.\n\nSee % skill for more.\n\nGood emails skill takes years.\n",
        "skills/ads/evals/evals.json": '{"skill_name": "%", "evals": []}',
    }
    root = make_library(
        {"skills/emails": "", "skills/ads": ""}, {k: v.replace("%", "emails") for k, v in files.items()}
    )
    assert left(Library.open(root).rename("emails", "mail", write=True)) == {"README.md:5": "doubtful"}
    assert all((root / path).read_text() == text.replace("%", "mail") for path, text in files.items())


def test_the_log_is_not_listed_as_a_file_that_stays(make_library):
    root = make_library({"skills/tie-knot": ""}, {})
    subprocess.run(["git", "init", "-q", root], check=True)
    with Library.open(root) as library:
        library.record("tie-knot", ok=True)
    with Library.open(root) as library:
        assert left(library.rename("tie-knot", "bend")) == {}


def test_an_agent_or_a_package_of_the_same_name_keeps_its_references(make_library):
    text = "Ask the `tie-knot` agent.\nRun `pip install tie-knot`.\nBuilt on tie-knot.\nUse the `%` skill.\n"
    agent = {"agents/tie-knot.md": "---\nname: tie-knot\ndescription: Ties.\n---\n"}
    root = make_library({"skills/tie-knot": ""}, {"CLAUDE.md": text.replace("%", "tie-knot"), **agent})
    Library.open(root).rename("tie-knot", "bend", write=True)
    assert (root / "CLAUDE.md").read_text() == text.replace("%", "bend")
    assert (root / "agents/tie-knot.md").read_text() == agent["agents/tie-knot.md"]


def test_a_file_above_the_root_is_named_and_not_written(make_library):
    top = make_library({"skills/tie-knot": ""}, {"README.md": "See skills/tie-knot/SKILL.md.\n"})
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=top, check=True)
    assert left(Library.open(top / "skills").rename("tie-knot", "bend", write=True)) == {"../README.md:1": "outside"}
    assert "tie-knot" in (top / "README.md").read_text()


def test_a_file_that_cannot_be_read_is_named(make_library, monkeypatch):
    root, open_file = make_library({}, {"tie-knot/SKILL.md": "Ties.", "locked.txt": "tie-knot"}), Path.open

    def locked(path, *arguments, **options):
        if path.name == "locked.txt":
            raise PermissionError
        return open_file(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", locked)
    assert left(Library.open(root).rename("tie-knot", "bend")) == {"locked.txt": "unreadable"}


def test_a_teams_rules_spare_more_files(cli, make_library):
    rules = 'extend spared_by_rename(File, "it is quoted") if holds_old_name(File) and starts_with(File, "blog/").\n'
    root = make_library({"tie-knot": ""}, {"blog/a.md": "Use the `tie-knot` skill.\n", "team.skl": rules})
    outcome = cli("rename", "tie-knot", "bend", "-L", root, "--rules", root / "team.skl")
    assert "since it is quoted:\n  blog/a.md:1" in outcome.err and "blog" not in outcome.out


def test_the_log_follows_a_copy_too(repository):
    with Library.open(repository("tie-knot")) as library:
        library.edit_edge("add", ".agents/skills/sail", "depends_on", ".agents/skills/tie-knot", reason="seen")
        library.rename("boat:tie-knot", "bend", write=True)
        assert library.query("depends_on(_, B) and path(B, P)")[0]["P"] == ".agents/skills/bend"


def test_a_generated_copy_is_left_to_its_generator(make_library):
    made = "---\nname: tie-knot\n---\n<!-- Auto-generated. Do not edit. -->\n"
    files = {"skills/tie-knot/SKILL.md": "---\nname: tie-knot\n---\n", ".cursor/skills/tie-knot/SKILL.md": made}
    rewrite = Library.open(make_library({}, files)).rename("tie-knot", "bend", write=True)
    assert left(rewrite) == {".cursor/skills/tie-knot/SKILL.md:2": "generated"} and not rewrite.other_moves


def test_a_plugin_that_is_its_skills_folder_moves_and_keeps_its_name(make_library):
    listing = '{"plugins": [{"name": "tie-knot", "source": "./%"}]}'
    files = {".claude-plugin/marketplace.json": listing, "%/.claude-plugin/plugin.json": '{"name": "tie-knot"}'}
    files |= {"%/SKILL.md": "---\nname: %\n---\n", "README.md": "/plugin install tie-knot@sea\nRun /tie-knot:%.\n"}
    root = make_library({}, {k.replace("%", "tie-knot"): v.replace("%", "tie-knot") for k, v in files.items()})
    Library.open(root).rename("tie-knot", "bend", write=True)
    assert all((root / k.replace("%", "bend")).read_text() == v.replace("%", "bend") for k, v in files.items())


@pytest.mark.parametrize(
    ("old", "said"),
    [
        ("email", "Properties are strings, such as `amount`, `email` and `crm`."),
        ("linear", "For the easing, use linear."),
        ("linear", "Pass `linear` as the curve."),
        ("code-review", "Nothing ships until code-review is over."),
    ],
)
def test_a_field_or_a_plain_word_stays_and_is_listed(make_library, old, said):
    text = f"---\nname: user\ndescription: Does.\n---\n{said}\n\nThen use the `%` skill.\n"
    root = make_library({old: "", "crm": ""}, {"user/SKILL.md": text.replace("%", old)})
    assert left(Library.open(root).rename(old, "bend", write=True))["user/SKILL.md:5"] == "doubtful"
    assert (root / "user/SKILL.md").read_text() == text.replace("%", "bend")


@pytest.mark.parametrize("kind", ["command", "agent"])
def test_a_name_that_another_part_answers_to_is_refused(make_library, kind):
    other = {f".claude/{kind}s/deploy.md": "---\nname: deploy\ndescription: Deploys.\n---\n"}
    with pytest.raises(BadInput, match=f"taken by the {kind} in .claude/{kind}s/deploy.md"):
        Library.open(make_library({".claude/skills/ship": ""}, other)).rename("ship", "deploy", write=True)


@pytest.mark.parametrize(
    ("old", "said"),
    [
        ("health", "The server has `/health`, `/metrics` and `/version`."),
        ("health", "Poll the `/health` endpoint."),
        ("email", "| Field | Type |\n|---|---|\n| `email` | text |\n| `crm` | text |\n| `id` | number |"),
        ("dry-run", "The modes are `read-only`, `dry-run` and `no-cache`."),
        ("dry-run", "---\ntags:\n  - dry-run\n---"),
        ("chat", "The route `/chat` takes webhooks."),
        ("sign-in", "Endpoint: `/sign-in`"),
        ("chat", "Get theirs with `npx skills add other/repo --skill chat`."),
    ],
)
def test_a_name_among_routes_fields_or_tags_stays(make_library, old, said):
    root = make_library({old: "", "crm": ""}, {"README.md": f"{said}\n"})
    assert "README.md" in {each.path for each in Library.open(root).rename(old, "bend", write=True).left_alone}
    assert (root / "README.md").read_text() == f"{said}\n"


def test_every_command_reads_a_bare_name_alike(make_library, cli):
    text = "---\nname: brew\ndescription: Brews.\n---\nFor details see warm-pot.\n"
    root = make_library({"warm-pot": ""}, {"brew/SKILL.md": text})
    with Library.open(root) as library:
        assert library.query('mentions(S, "warm-pot")') == [{"S": "brew"}]
        assert [each.origin for each in library.impact("warm-pot").dangling] == ["brew/SKILL.md:5"]
        assert "+For details see heat-pot." in library.rename("warm-pot", "heat-pot").files[0].diff
    commit = ["-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "all"]
    for command in (["init", "-q"], ["add", "."], commit, ["rm", "-qr", "warm-pot"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    assert [(each.rule, each.line) for each in Library.open(root).check().findings] == [("dangling_reference", 5)]


def test_a_generated_original_changes_and_its_generator_is_called_for(make_library):
    made = "---\nname: sail\n---\n<!-- Auto-generated. Do not edit. -->\n\nUse the `knot` skill.\n"
    root = make_library({"knot": ""}, {"sail/SKILL.md": made})
    assert left(Library.open(root).rename("knot", "bend", write=True))["sail/SKILL.md"] == "generator"
    assert "`bend`" in (root / "sail/SKILL.md").read_text()
