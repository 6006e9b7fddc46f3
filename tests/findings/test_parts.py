"""Findings in a whole repository: agents, commands, manifests, hooks, bundled files and copies."""

import json
import os
import subprocess

import pytest

from skilllog import BadInput, Library

PLUGIN = {".claude-plugin/plugin.json": '{"name": "farm"}'}
STEPS = "".join(f"Step {number} of the work is described here at some length.\n" for number in range(8))


def skill(name, body="", extra=""):
    return f"---\nname: {name}\ndescription: Does {name}.\n{extra}---\n{body}\n"


def hooks(*commands):
    listed = [{"type": "command", "command": each} for each in commands]
    return json.dumps({"hooks": {"Stop": [{"hooks": listed}]}}, indent=1)


@pytest.fixture
def warnings(make_library):
    """Each warning and error as its rule, its place and its message."""

    def warnings(files=None, root=None):
        with Library.open(root or make_library({}, files)) as library:
            loud = (each for each in library.check().findings if each.severity != "note")
            return [(each.rule, f"{each.path}:{each.line}", each.message) for each in loud]

    return warnings


@pytest.fixture
def rows(make_library):
    def rows(files, query):
        with Library.open(make_library({}, files)) as library:
            return {tuple(row.values()) for row in library.query(query)}

    return rows


FARM = PLUGIN | {
    "skills/sow/SKILL.md": skill("sow", "Ask the `seed-picker` agent, then read [more](references/depth.md)."),
    "skills/sow/references/depth.md": "Run `/water-beds` afterwards.",
    "agents/picker.md": skill("seed-picker", extra="skills: [sow]\n"),
    "commands/water-beds.md": "Follow `skills/sow/SKILL.md`.",
    "hooks/hooks.json": hooks("echo done"),
    ".mcp.json": '{"mcpServers": {"weather": {"url": "https://example.org"}}}',
    "CLAUDE.md": 'Start with Skill("sow").',
    "README.md": "[sow](skills/sow/SKILL.md)",
}


def test_every_part_is_a_node_and_skills_stay_as_they_are(rows):
    assert rows(FARM, "part(Id, Kind) and part_name(Id, Name)") == {
        ("farm:sow", "skill", "sow"),
        ("agents/picker.md", "agent", "seed-picker"),
        ("commands/water-beds.md", "command", "water-beds"),
        ("plugin/farm", "plugin", "farm"),
        ("hooks/hooks.json", "hooks", "hooks/hooks.json"),
        (".mcp.json", "servers", ".mcp.json"),
        ("server/weather", "server", "weather"),
        ("CLAUDE.md", "instructions", "CLAUDE.md"),
    }
    assert rows(FARM, "skill(S)") == {("farm:sow",)}
    assert rows(FARM, 'document(F, "bundled") and file_owner(F, Id)') == {
        ("skills/sow/references/depth.md", "farm:sow")
    }


def test_parts_refer_to_each_other(rows, warnings):
    assert rows(FARM, "refers(From, To, File, Line)") == {
        ("farm:sow", "agents/picker.md", "skills/sow/SKILL.md", 5),
        ("farm:sow", "commands/water-beds.md", "skills/sow/references/depth.md", 1),
        ("agents/picker.md", "farm:sow", "agents/picker.md", 4),
        ("commands/water-beds.md", "farm:sow", "commands/water-beds.md", 1),
        ("CLAUDE.md", "farm:sow", "CLAUDE.md", 1),
    }
    assert warnings(FARM) == []


SHOP = {"name": "shop", "owner": {"name": "Farm"}, "plugins": [{"name": "b", "source": "./b"}]}
FAULTS = [
    ("agents/a.md", skill("a", extra="skills:\n  - sow\n  - reap\n"), "dangling_reference", 6, "no skill `reap`"),
    ("agents/a.md", skill("a", extra="skills: sow, reap\n"), "dangling_reference", 4, "no skill `reap`"),
    ("agents/a.md", skill("a", "See [it](../skills/reap/SKILL.md)."), "broken_link", 5, "`../skills/reap/SKILL.md`"),
    ("agents/a.md", skill("a", "Read `../sow/references/depth.md`."), "missing_file", 5, "`../skills/sow/references"),
    ("commands/c.md", "Run `/water-bed` next.", "dangling_reference", 1, "did you mean `/water-beds`?"),
    ("commands/c.md", "Call the `seed-piker` agent.", "dangling_reference", 1, "did you mean `seed-picker`?"),
    ("commands/c.md", '```\nTask(subagent_type="weeder")\n```', "dangling_reference", 2, "no agent `weeder`"),
    ("commands/c.md", '```\nSkill("reap")\n```', "dangling_reference", 2, "no skill `reap`"),
    ("commands/c.md", "Read `${CLAUDE_PLUGIN_ROOT}/notes/x.md`.", "missing_file", 1, "`${CLAUDE_PLUGIN_ROOT}/notes/x"),
    ("commands/c.md", '```sh\nsh "${CLAUDE_PLUGIN_ROOT}/bin/x.sh"\n```', "missing_file", 2, "/bin/x.sh`"),
    ("commands/c.md", "See [it](${CLAUDE_PLUGIN_ROOT}/x.md).", "broken_link", 1, "/x.md`"),
    ("skills/sow/references/more.md", "\nSee [it](dept.md).", "broken_link", 2, "`dept.md`"),
    ("skills/sow/references/more.md", "Use `/water-bed`.", "dangling_reference", 1, "`/water-bed`"),
    ("skills/fork/SKILL.md", skill("fork", extra="agent: weeder\n"), "dangling_reference", 4, "no agent `weeder`"),
    ("AGENTS.md", "@docs/style.md", "missing_file", 1, "`@docs/style.md`"),
    ("hooks/hooks.json", hooks("node ${CLAUDE_PLUGIN_ROOT}/bin/x.js"), "missing_file", 8, "/bin/x.js`"),
    (".claude/settings.json", hooks('"$CLAUDE_PROJECT_DIR"/.claude/x.sh'), "missing_file", 8, ".claude/x.sh`"),
    (".cursor/hooks.json", hooks("A=1 bash .cursor/x.sh | cat"), "missing_file", 8, "`.cursor/x.sh`"),
    (".mcp.json", '{"a": {"command": "node",\n"args": ["${CLAUDE_PLUGIN_ROOT}/s.js"]}}', "missing_file", 2, "/s.js`"),
    (".mcp.json", '{\n"a": 1,}', "invalid_config", 2, "not valid JSON"),
    ("hooks/hooks.json", "[" * 100 + "]" * 100, "invalid_config", 1, "limit of 64 levels"),
    (".codex-plugin/plugin.json", '{"name": "farm",\n"skills": "./lost/"}', "missing_file", 2, "`./lost/`"),
    (".cursor-plugin/plugin.json", '{"name": "farm", "agents": ["./agents/x.md"]}', "missing_file", 1, "/x.md`"),
    ("gemini-extension.json", '{"name": "farm", "contextFileName": "X.md"}', "missing_file", 1, "`X.md`"),
    ("plugin.json", "{}", "invalid_plugin", 1, "no `name`"),
    (".claude-plugin/marketplace.json", json.dumps(SHOP), "missing_file", 1, "`./b`"),
    ("hooks/hooks.json", hooks("npx tsx ${CLAUDE_PLUGIN_ROOT}/x.ts"), "missing_file", 8, "x.ts`"),
    ("agents/a.md", "---\nname: a\n---\nHelp.", "undescribed_agent", 1, "no `description`"),
    ("apm.yml", "dependencies:\n  apm:\n    - own/er\n    - ./packs/x\n", "missing_file", 4, "`./packs/x`"),
    ("skills/sow/references/more.md", "caf\xe9".encode("latin-1"), "unreadable_document", 1, "not UTF-8"),
    ("agents/a.md", "x" * (8 * 2**20 + 1), "unreadable_document", 1, "limit of 8 MiB"),
]


@pytest.mark.parametrize(("file", "text", "rule", "line", "words"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_in_any_part_is_one_warning_on_its_line(warnings, file, text, rule, line, words):
    [(found, place, message)] = warnings(FARM | {file: text})
    assert (found, place) == (rule, f"{file}:{line}")
    assert words in message


LOOK_ALIKES = {
    "commands/a.md": "Run `/compact`, use the `general-purpose` agent, and try `/farm:water-beds` or `/skill:sow`.",
    "commands/b.md": "The site has `/pricing`, `/free-trial` and `/blog/first-post`.",
    "commands/c.md": "Use the `other:reap-corn` skill. The retired `old-hand` agent no longer exists.",
    "commands/d.md": "If it is installed, use the `far-away` skill.",
    "commands/e.md": "Use the `far-away` skill and its `references/x.md`.",
    "commands/f.md": "Check that the skill `argument-hint` field is short.",
    "commands/g.md": "Run `node ${CLAUDE_PLUGIN_ROOT}/dist/x.js` on `${CLAUDE_PLUGIN_DATA}/x.json`.",
    "commands/h.md": "```markdown\n# Title\n```sh\nls\n```\n\n[Guide](GUIDE.md)\n```\n\nDone.",
    "commands/i.md": "```md\n```sh\nls\n```\n```\n\nOr:\n\n```md\n```sh\nls\n```\n\n![a](a.gif)\n```\n\nDone.",
    "commands/j.md": "You might write:\n\n| Command | Purpose |\n|---|---|\n| `/count-hens` | Counts |",
    "skills/hoe/SKILL.md": skill("hoe", "Keep these files of `sow` in step:\n\n- `references/depth.md`"),
    "examples/CLAUDE.md": "Use the `our-house-style` skill.",
    "hooks/hooks.json": hooks("[ -x ${CLAUDE_PLUGIN_ROOT}/x.sh ] && ${CLAUDE_PLUGIN_ROOT}/x.sh", "./lint.sh", "a 'b"),
    "skills/sow/templates/page.md": "[next](next.md)",
    "skills/sow/CHANGELOG.md": "Dropped the `reap-corn` skill.",
    "skills/sow/references/api.md": "<!-- Auto-generated. Do not edit. -->\n\n[next](next.md)",
    "tests/fixtures/bad/SKILL.md": "No front matter, and [no file](x.md).",
    "tests/fixtures/bad/.claude-plugin/plugin.json": "{",
    "docs/agents/page.md": skill("page", "[next](next.md)"),
    "app/plugin.json": "{",
    ".gitignore": "dist/\n[\n",
}


def test_look_alikes_are_left_alone(warnings):
    assert warnings(FARM | LOOK_ALIKES) == []


def test_a_repository_with_only_agents_is_checked_and_an_empty_one_is_not(warnings, make_library):
    assert warnings({".claude/agents/a.md": skill("a", extra="skills: sow\n")})[0][:2] == (
        "dangling_reference",
        ".claude/agents/a.md:4",
    )
    with pytest.raises(BadInput, match="found no skill"):
        warnings(root=make_library({}, {"README.md": "Text."}, root="empty"))


def test_a_broken_manifest_is_one_finding_and_hides_nothing(warnings):
    found = warnings(FARM | {".claude-plugin/plugin.json": '{"name":', "commands/c.md": "[it](gone.md)"})
    assert [each[:2] for each in found] == [
        ("invalid_plugin", ".claude-plugin/plugin.json:1"),
        ("broken_link", "commands/c.md:1"),
    ]


@pytest.mark.parametrize(
    ("manifests", "shipped"),
    [
        (PLUGIN, {"a", "hire", "go"}),
        (
            {".claude-plugin/plugin.json": '{"name": "p", "skills": "./more", "agents": "./staff/own.md"}'},
            {"a", "b", "own", "go"},
        ),
        ({".cursor-plugin/plugin.json": '{"name": "p", "skills": "./more/*"}'}, {"b", "hire", "go"}),
        ({".codex-plugin/plugin.json": '{"name": "p"}'}, {"a", "deep"}),
        ({"plugin.json": '{"name": "p"}'}, {"a"}),
        (
            {
                ".claude-plugin/marketplace.json": json.dumps(
                    SHOP | {"plugins": [{"name": "p", "source": "./", "skills": ["./more/b"]}]}
                )
            },
            {"b", "hire", "go"},
        ),
    ],
)
def test_what_a_plugin_ships_follows_its_manifest(rows, manifests, shipped):
    files = {
        f"{folder}/SKILL.md": skill(folder.rpartition("/")[2]) for folder in ("skills/a", "more/b", "skills/x/deep")
    }
    files |= {"agents/hire.md": skill("hire"), "staff/own.md": skill("own"), "commands/go.md": "Go."}
    assert {name for _, name in rows(files | manifests, "ships(_, Id) and part_name(Id, Name)")} == shipped


def test_a_command_that_is_not_shipped_is_doubtful(rows):
    files = FARM | {"old/commands/dig.md": "Dig.", "AGENTS.md": "Then /dig."}
    assert rows(files, "doubtful_reference(S, Written)") == {("AGENTS.md", "/dig")}


def test_a_link_that_leaves_its_plugin_breaks_on_install(warnings):
    files = {
        "p/.claude-plugin/plugin.json": '{"name": "p"}',
        "p/skills/a/SKILL.md": skill("a", "See [out](../../../book.md) and [in](../../jar.md)."),
        "p/jar.md": "",
        "book.md": "",
    }
    [(rule, place, message)] = warnings(files)
    assert (rule, place) == ("leaves_plugin", "p/skills/a/SKILL.md:5")
    assert "`../../../book.md`" in message


@pytest.mark.skipif(os.name == "nt", reason="Windows has no run bit")
def test_only_a_script_that_is_run_directly_needs_the_run_bit(warnings, make_library):
    commands = ("${CLAUDE_PLUGIN_ROOT}/a.sh now", "sh ${CLAUDE_PLUGIN_ROOT}/b.sh")
    root = make_library({}, FARM | {"hooks/hooks.json": hooks(*commands), "a.sh": "", "b.sh": ""})
    assert [each[:2] for each in warnings(root=root)] == [("not_executable", "hooks/hooks.json:8")]
    (root / "a.sh").chmod(0o755)
    assert warnings(root=root) == []


@pytest.mark.parametrize(
    ("text", "is_fault"),
    [
        ('Then call Skill("mail").', True),
        ("Then invoke the `mail` skill.", True),
        ("Tell the user to run the `mail` skill.", False),
        ("Never invoke the `mail` skill.", False),
        ("`/mail` sends it.", False),
    ],
)
def test_the_model_cannot_start_a_skill_that_is_the_users(warnings, text, is_fault):
    files = {"a/SKILL.md": skill("a", text), "mail/SKILL.md": skill("mail", extra="disable-model-invocation: Yes\n")}
    assert [each[0] for each in warnings(files)] == ["calls_user_only"] * is_fault


def test_a_fault_is_reported_once_at_the_original(warnings, rows):
    text = skill("sow", STEPS + "See [it](gone.md) and [more](references/a.md), and use the `reap` skill.")
    folders = ("skills", ".agents/skills", ".cursor/skills", "plugins/p/skills")
    files = {
        f"{each}/sow/{name}": content
        for each in folders
        for name, content in (("SKILL.md", text), ("references/a.md", "[b](b.md)"))
    }
    files |= {
        "docs/ja-JP/skills/sow/SKILL.md": skill("sow", "[a](references/a.md)"),
        "skills/reap/SKILL.md": skill("reap"),
    }
    files |= {"docs/ja-JP/skills/reap/SKILL.md": skill("reap"), "plugins/p/.claude-plugin/plugin.json": '{"name": "p"}'}
    assert [each[1] for each in warnings(files)] == ["skills/sow/SKILL.md:13", "skills/sow/references/a.md:1"]
    assert rows(files, 'file_copy(F, "skills/sow/SKILL.md", Why)') == {
        *((f"{each}/sow/SKILL.md", "mirror") for each in folders[1:]),
        ("docs/ja-JP/skills/sow/SKILL.md", "translation"),
    }
    assert rows(files, 'mentions("sow@.cursor/skills/sow", B)') == {("reap@skills/reap",)}


def test_a_subject_named_like_a_language_or_a_fixture_is_checked(warnings):
    files = {
        f"skills/{each}/a-{each}/SKILL.md": skill(f"a-{each}", "[it](x.md)") for each in ("it", "hr", "tests", "de")
    }
    assert len(warnings(files)) == len(files)


def test_a_mirror_drifts_in_its_text_or_its_files(warnings):
    files = {
        "agents/a.md": skill("a", STEPS + "Cut 15 mm."),
        ".github/agents/a.agent.md": skill("a", STEPS + "Cut 10 mm.", extra="tools: [read]\n"),
        "skills/b/SKILL.md": skill("b", "Read [it](x.md)."),
        "skills/b/x.md": "",
        ".claude/skills/b/SKILL.md": skill("b", "Read [it](x.md)."),
    }
    assert warnings(files) == [
        (
            "mirror_drift",
            ".claude/skills/b/SKILL.md:1",
            "this copy lacks `x.md`, which skills/b/SKILL.md has beside it",
        ),
        ("mirror_drift", ".github/agents/a.agent.md:14", "this copy has drifted from agents/a.md"),
    ]


def test_a_linked_file_is_read_where_it_really_lies(warnings, make_library, tmp_path):
    root = make_library({}, {"texts/a.md": skill("a", "[it](b.md)"), "texts/b.md": "", "AGENTS.md": "[it](gone.md)"})
    (tmp_path / "secret.md").write_text(skill("secret", "[it](private.md)"))
    for folder in (".claude/skills/a", ".claude/agents"):
        (root / folder).mkdir(parents=True)
    (root / ".claude/skills/a/SKILL.md").symlink_to("../../../texts/a.md")
    (root / ".claude/agents/out.md").symlink_to(tmp_path / "secret.md")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert [each[:2] for each in warnings(root=root)] == [("broken_link", "AGENTS.md:1")]


def test_an_ignored_worktree_is_left_alone_and_installed_skills_load(rows, warnings):
    files = {
        ".gitignore": ".claude/\ndist\nprivate\n",
        "skills/a/SKILL.md": skill("a"),
        "private/b/SKILL.md": skill("b"),
        ".claude/skills/c/SKILL.md": skill("c"),
        ".claude/worktrees/x/skills/a/SKILL.md": skill("a", "[it](gone.md)"),
        ".claude/worktrees/x/skills/new/SKILL.md": skill("new"),
        ".claude/worktrees/x/agents/z.md": skill("z", "[it](gone.md)"),
        "dist/.claude/skills/a/SKILL.md": "",
    }
    assert rows(files, "skill(S)") == {("a",), ("b",), ("c",)}
    assert warnings(files) == []


def test_the_config_names_what_comes_from_elsewhere(warnings):
    files = {
        "a/SKILL.md": skill(
            "a", "Use the `far-away` skill, the `kit:a` skill and the `long-lost` skill.", "depends-on: kit:b\n"
        ),
        "skilllog.toml": 'external = ["far-away", "kit"]',
    }
    assert [each[2] for each in warnings(files)] == ["there is no skill `long-lost`"]


def test_from_a_subfolder_references_resolve_in_the_whole_repository(warnings, make_library):
    body = "Use the `seed-picker` agent, the `far` skill, `${CLAUDE_PLUGIN_ROOT}/a.txt`, the `long-lost` skill."
    files = {"skills/b/SKILL.md": skill("b", body, "depends-on: far\n"), "more/far/SKILL.md": skill("far", "[it](x)")}
    root = make_library({}, FARM | files | {"a.txt": ""})
    for command in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", "-C", root, *command], check=True)
    assert warnings(root=root / "skills") == [("dangling_reference", "b/SKILL.md:6", "there is no skill `long-lost`")]


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_rules_read_lines_and_settings(make_library, engine):
    files = {
        "a.txt": b"\xef\xbb\xbfone\r\n\r\ntwo",
        "b.json": '{"a": [{"b": 1.10},\n{"c": [true, "x"]}]}',
        "c.bin": b"\0",
    }
    root = make_library({"s": ""}, files | {".gitignore": ".env", ".env": "KEY=1"})
    with Library.open(root, engine=engine) as library:
        assert library.query('line("a.txt", N, T)') == [{"N": 1, "T": "one"}, {"N": 2, "T": ""}, {"N": 3, "T": "two"}]
        assert {each["F"] for each in library.query("line(F, 1, _)")} == {"a.txt", "b.json", ".gitignore", "s/SKILL.md"}
        settings = {tuple(each.values()) for each in library.query('setting("b.json", K, V)')}
        assert settings == {("a.0.b", "1.10"), ("a.1.c", "true"), ("a.1.c", "x")}
        assert library.query('setting(F, "name", V)') == [{"F": "s/SKILL.md", "V": "s"}]
        assert library.query('line("../library/.env", _, T) or line("/etc/passwd", _, T)') == []


@pytest.mark.parametrize(
    "path", ["commands/skill.md", "commands/new/skill.md", "agents/Skill.md", "skills/sow/references/skill.md"]
)
def test_a_command_an_agent_or_a_page_may_be_called_skill(warnings, path):
    files = {path: skill("skill", "[it](gone.md)"), "commands/go.md": "Follow that SKILL.md, then /water-beds."}
    assert [each[:2] for each in warnings(FARM | files)] == [("broken_link", f"{path}:5")]


def test_a_skill_may_be_called_commands(warnings):
    assert [each[0] for each in warnings({"skills/commands/skill.md": skill("commands")})] == ["file_name_case"]


def test_an_agent_is_read_whatever_the_case_of_its_suffix(warnings):
    found = warnings(FARM | {"agents/loud.MD": skill("loud", extra="skills: reap\n")})
    assert [each[:2] for each in found] == [("dangling_reference", "agents/loud.MD:4")]


@pytest.mark.parametrize(
    ("start", "is_checked"),
    [
        ("# Auto-generated clients", True),
        ("Automatically generated code needs a review.", True),
        ("> Auto-generated from the schema", False),
        ("<!-- AUTOGENERATED FILE -->", False),
        ("<!-- auto-generated -->", False),
    ],
)
def test_a_text_about_what_is_generated_is_checked(warnings, start, is_checked):
    assert bool(warnings(FARM | {"skills/sow/references/api.md": f"{start}\n\n[it](gone.md)"})) == is_checked


def test_a_repository_with_only_agents_can_be_drawn(make_library):
    files = {"agents/a.md": skill("sower", "Ask the `reaper` agent."), "agents/b.md": skill("reaper")}
    assert "->" in Library.open(make_library({}, files)).export("dot")


def test_a_mirror_hides_no_duplicate_and_keeps_its_original_from_being_merged_away(make_library):
    files = {
        f"{folder}/SKILL.md": skill("sow-corn", STEPS) for folder in (".agents/skills/sow-corn", "skills/sow-corn")
    }
    root = make_library({}, files | {"skills/sow/SKILL.md": skill("sow", STEPS)})
    assert [each.path.split("/")[0] for each in Library.open(root).check(only=["duplicate"]).findings] == ["skills"]
    assert Library.open(root).query('merge("sow-corn@skills/sow-corn", _)') == []
