"""Catalogues, counts, steps, scripts and paths: each fault beside what only looks like it."""

import subprocess

import pytest

from skilllog import Library

NAMES = ["sow", "water-beds", "prune", "harvest"]
SKILLS = {f"skills/{name}": "" for name in NAMES}
PLUGIN = {".claude-plugin/plugin.json": '{"name": "farm"}'}
PARSER = 'parser.add_argument("--rows")\nparser.add_argument("--dry-run")\n'


@pytest.fixture
def found(make_library):
    """The place and message of a rule's findings, in a committed library. `body` is that of the skill `sow`."""

    def found(rule, files=None, *, body="", skills=SKILLS, executable=()):
        own = {"skills/sow/SKILL.md": f"---\nname: sow\ndescription: Sows.\n---\n{body}\n"}
        root = make_library(skills, own | (files or {}))
        for path in executable:
            (root / path).chmod(0o755)
        author = ["-c", "user.name=Field Hand", "-c", "user.email=fhand@example.org"]
        for command in (["init"], ["add", "."], [*author, "commit", "--allow-empty", "-m", "Start"]):
            subprocess.run(["git", "-C", root, *command], check=True, capture_output=True)
        with Library.open(root) as library:
            return [f"{each.path}:{each.line} {each.message}" for each in library.check(only=[rule]).findings]

    return found


@pytest.mark.parametrize(
    ("start", "entry"),
    [
        ("| Skill | Does |\n|---|---|\n", "| `/farm:{}` | Works |"),
        ("\n\n", "- [The tool](skills/{}/SKILL.md)"),
        ("\n\n", "1. **{}** \u2014 works\r"),
        ("\n\n", "### `/{}`"),
    ],
)
def test_a_catalogue_lacks_an_entry(found, start, entry):
    readme = start + "\n".join(map(entry.format, NAMES[:3]))
    message = "README.md:3 this lists 3 of the skills in skills/, but not `harvest`"
    assert found("incomplete_catalogue", PLUGIN | {"README.md": readme}) == [message]
    assert found("incomplete_catalogue", PLUGIN | {"README.md": f"{readme}\n\nSee harvest too."}) == []


def test_a_selection_is_no_catalogue(found):
    listed = "\n".join(f"- `{name}`" for name in NAMES[:3])
    hidden = SKILLS | {"skills/harvest": "user-invocable: false"}
    assert found("incomplete_catalogue", {"README.md": listed}, skills=hidden) == []
    assert found("incomplete_catalogue", {"README.md": "", "docs/spring.md": listed}) == []
    assert len(found("maybe_incomplete_list")) == 1
    assert found("incomplete_catalogue", {"README.md": listed}, skills=SKILLS | {"skills/a": "", "skills/b": ""}) == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("# Farm\nA kit of **5** handy skills.", "5 handy skills"),
        ("# Farm\n![n](https://img.example.org/badge/skills-5-green)", "skills-5"),
        ("# Farm\n## Layout\n```\n├── skills/   # 5 skills\n```", "5 skills"),
        ("# Farm\n4 skills, or 4 commands.", None),
        ("# Farm\n3+ skills, over 3 skills, 3-5 skills.", None),
        ("# Farm\nWith 3 new skills, for 3 coding agents.", None),
        ("# Farm\n3 spring skills and 1 autumn skills.", None),
        ("# Farm\n## Spring\nUse these 3 skills.", None),
    ],
)
def test_a_count_is_wrong(found, text, said):
    messages = [each.partition(" ")[2] for each in found("wrong_count", {"README.md": text})]
    assert messages == ([f"this says `{said}`, but there are 4"] if said else [])


def test_a_plugins_count_is_its_own(found):
    manifests = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in ("hay", "oats")}
    manifests["rye/.claude-plugin/plugin.json"] = '{"name": "rye",\n"description": "4 skills for rye."}'
    skills = dict.fromkeys(["hay/skills/a", "oats/skills/b", *(f"rye/skills/{name}" for name in "cde")], "")
    table = "| Plugin | Skills |\n|---|---|\n| **hay** | 1 |\n| **oats** | 2 |\n| **rye** | 3 |"
    assert found("wrong_count", manifests | {"README.md": table}, skills=skills) == [
        "README.md:4 this says `2 skills`, but oats has 1",
        "rye/.claude-plugin/plugin.json:2 this says `4 skills`, but rye has 3",
    ]
    assert len(found("wrong_count", {"README.md": table.replace("| 1 |", "| 7 |")}, skills=skills)) == 1


@pytest.mark.parametrize(
    ("titles", "is_fault"),
    [
        (["1. Dig", "2. Rake", "2. Sow", "3. Cover"], True),
        (["Schritt 1: Graben", "Schritt 2a: Harken", "Schritt 2a: Säen", "Schritt 3: Gießen"], True),
        (["1. Dig", "2. Rake", "2.1 - Sow", "3. Cover"], False),
        (["1. Dig", "2. Sow (by hand)", "2. Sow (by drill)", "3. Cover"], False),
        (["1. Dig", "2. Rake\n# Autumn", "2. Sow", "3. Cover", "4. Wait"], False),
        (["1. Dig", "1. Rake", "1. Sow", "1. Cover"], False),
        (["1. Dig", "2. Rake\n```", "2. Sow\n```", "3. Cover"], False),
    ],
)
def test_two_steps_share_a_number(found, titles, is_fault):
    findings = found("repeated_step_number", body="".join(f"\n## {title}" for title in titles))
    assert [each.partition(" ")[0] for each in findings] == (["skills/sow/SKILL.md:8"] if is_fault else [])


@pytest.mark.parametrize(
    ("command", "source", "is_fault"),
    [
        ("python scripts/sow.py --rows 2 \\\n  --deep", PARSER, True),
        ('uv run "${CLAUDE_SKILL_DIR}/scripts/sow.py" <bed> \\\n [--deep]', PARSER, True),
        ("python scripts/sow.py --dry --help --rows '--deep' | sort --deep  # or --deep", PARSER, False),
        ("python scripts/sow.py --deep", PARSER + "parser.parse_known_args()", False),
        ("python scripts/sow.py --deep", "import shared\n" + PARSER, False),
        ("python scripts/sow.py --deep", "run(main)", False),
        ("grep scripts/sow.py --deep", PARSER, False),
    ],
)
def test_a_script_lacks_an_option(found, command, source, is_fault):
    files = {"skills/sow/scripts/sow.py": source, "skills/sow/scripts/shared.py": 'add("--deep")'}
    findings = found("unknown_option", files, body=f"```sh\n{command}\n```")
    assert len(findings) == is_fault
    assert all(each.startswith("skills/sow/SKILL.md:7") and each.endswith("no option `--deep`") for each in findings)


def test_a_script_is_run_with_no_run_bit(found):
    names = ["stuck", "fine", "read", "listed", "named"]
    body = "```bash\n./scripts/stuck.sh 2\nscripts/fine.sh\nbash scripts/read.sh\n```\n"
    body += "```text\nscripts/listed.sh\n```\nSee `scripts/named.sh`."
    files = {f"skills/sow/scripts/{name}.sh": "#!/bin/sh" for name in names}
    assert found("script_not_executable", files, body=body, executable=["skills/sow/scripts/fine.sh"]) == [
        "skills/sow/SKILL.md:6 `./scripts/stuck.sh` is run directly, but has no run bit"
    ]


def test_nothing_names_one_file_among_named_ones(found):
    pages = [f"references/{name}.md" for name in ("clay", "loam", "sand", "chalk", "silt", "marl", "peat", "turf")]
    files = {f"skills/sow/{page}": "" for page in pages} | {"skills/sow/scripts/a.py": 'open(f"{HERE}/peat.md")'}
    (finding,) = found("unused_file", files, body=" ".join(f"[x]({page})" for page in pages[:6]))
    assert finding.startswith("skills/sow/references/turf.md:1 ")
    assert found("unused_file", body="Read the page for the soil.") == []


def test_a_mirrors_script_has_drifted(found):
    files = {
        f"{at}/sow/SKILL.md": "---\nname: sow\ndescription: Sows.\n---\nSow.\n" for at in ("skills", ".claude/skills")
    }
    files |= {"skills/sow/a.py": "depth = 15\n", ".claude/skills/sow/a.py": "depth = 10\n"}
    files |= {"skills/sow/b.py": "rows = 2\n", ".claude/skills/sow/b.py": "rows = 2\r\n"}
    assert found("mirrored_file_drift", files) == [
        ".claude/skills/sow/a.py:1 this copy has drifted from skills/sow/a.py"
    ]


@pytest.mark.parametrize(
    ("body", "is_fault"),
    [
        ("Run `/Users/fhand/bin/drill.py`.", True),
        ("Read C:\\Users\\Field\\notes\\seeds.txt.", True),
        ("```sh\npython /home/someone/farm/skills/sow/a.py\n```", True),
        ("It is told in `~/Documents/farm/seeds/depths.md`.", True),
        ("Give a path such as `/Users/alice/seeds.txt` or `~/Documents/seeds.md`.", False),
        ("```text\nError in /Users/fhand/bin/drill.py\n```", False),
        ("Keep it in `~/.config/farm/seeds/depths.md`, or https://example.org/home/fhand/a.html.", False),
    ],
)
def test_a_path_works_on_one_machine(found, body, is_fault):
    assert len(found("machine_path", PLUGIN | {"skills/sow/a.py": ""}, body=body)) == is_fault


def test_a_plugin_looks_for_its_own_file_in_the_home_folder(found):
    files, body = {"skills/sow/a.py": ""}, "Run `$HOME/.claude/skills/sow/a.py` on `~/.claude/skills/sow/mine.txt`."
    assert found("installed_path", files, body=body) == []
    assert found("installed_path", PLUGIN, body=body) == [
        "skills/sow/SKILL.md:5 a plugin is not installed where `$HOME/.claude/skills/sow/a.py` leads"
    ]
    assert found("installed_path", body="Run `${DRILL:-$HOME/.claude/skills/sow/a.py}`.") == []
    assert found("installed_path", body=f"{body} In a plugin, run `${{CLAUDE_SKILL_DIR}}/a.py`.") == []


@pytest.mark.parametrize(
    ("body", "is_fault"),
    [
        ("Run `${CLAUDE_SKILL_HOME}/a.py`.", True),
        ("Run `$CLAUDE_PLUGIN_DIR/skills/sow/a.py`.", True),
        ("Run `${CLAUDE_SKILL_DIR}/a.py`, or `$SKILL_DIR/a.py`.", False),
        ("Set `CLAUDE_SKILL_HOME=$PWD`, and run `${CLAUDE_SKILL_HOME}/a.py`.", False),
    ],
)
def test_no_client_defines_a_variable(found, body, is_fault):
    assert len(found("undefined_variable", PLUGIN | {"skills/sow/a.py": ""}, body=body)) == is_fault


def test_windows_cannot_hold_a_name(found):
    files = dict.fromkeys(["commands/farm:sow.md", "aux/a.txt", "auxiliary.txt", "con-artist.md"], "x")
    assert [each.split("`")[1] for each in found("unportable_file_name", files)] == ["aux", "farm:sow.md"]
