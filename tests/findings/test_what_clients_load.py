"""What `check` says of manifests, hooks, agents and rules. tests/clients holds the same claims to the real clients."""

import json

import pytest

from skilllog import Library

MARKET = ".claude-plugin/marketplace.json"


def text(name, extra="", body="Do it."):
    return f"---\nname: {name}\ndescription: Does {name}.\n{extra}---\n{body}\n"


def shop(*names, entry=None, own=None):
    """A marketplace of plugins. The first has more keys in its entry, and in its own manifest."""
    entries = [{"name": name, "source": f"./plugins/{name}"} for name in names]
    entries[0] |= entry or {}
    files = {MARKET: json.dumps({"name": "shop", "owner": {"name": "Shop"}, "plugins": entries})}
    for name in names:
        files |= plugin(name, own if name == names[0] else None)
    return files


def plugin(name, more=None, client="claude"):
    return {
        f"plugins/{name}/.{client}-plugin/plugin.json": json.dumps({"name": name} | (more or {})),
        f"plugins/{name}/skills/{name}-work/SKILL.md": text(f"{name}-work"),
    }


def hooks(events):
    return shop("a") | {"plugins/a/hooks/hooks.json": json.dumps(events)}


def agent(extra, body="Do it."):
    return {".claude/agents/clerk.md": text("clerk", extra, body)}


def skills(count, **odd):
    texts = {f"s{number}": text(f"s{number}") for number in range(count)} | odd
    return {f".claude/skills/{name}/SKILL.md": each for name, each in texts.items()}


def rules(*globs):
    return {f".claude/rules/r{at}.md": f"---\npaths: ['{glob}']\n---\nBe brief." for at, glob in enumerate(globs)}


def permits(*grants):
    return {".claude/settings.json": json.dumps({"permissions": {"allow": grants}})}


@pytest.fixture
def warnings(make_library):
    def warnings(files, **options):
        with Library.open(make_library({}, files), **options) as library:
            return [(each.rule, each.message) for each in library.check().findings if each.severity != "note"]

    return warnings


RUN = {"type": "command", "command": "true"}
COLON = "---\nname: {0}\ndescription: Use when: {0} is asked for\n---\nDo it.\n"
VERSIONS = plugin("a", {"version": "2.0.0"}) | plugin("a", {"version": "2.0.0"}, "codex")
FAULTS = [
    (shop("a", own={"skills": "skills"}), "refused_manifest", "`skills` does not start with `./`"),
    (shop("a", own={"agents": "./skills"}), "refused_manifest", "no .md file"),
    (shop("a", entry={"source": "plugins/a"}), "refused_manifest", "`plugins/a`"),
    (shop("a", entry={"strict": False, "skills": "./skills"}), "refused_manifest", "`strict` is false"),
    (shop("a", own={"author": "Ann"}), "ignored_setting", "`author` is not an object"),
    (shop("a", entry={"version": "1.0.0"}, own={"version": "1.1.0"}), "version_mismatch", "listed as 1.0.0"),
    (VERSIONS | plugin("a", {"version": "1.9.0"}, "cursor"), "version_mismatch", "1.9.0 here"),
    (
        plugin("a", {"version": "1.0.0"}) | {".release-please-manifest.json": '{"plugins/a": "1.2.0"}'},
        "version_mismatch",
        "released as 1.2.0",
    ),
    (shop("a", "b", "c", "d", own={"name": "z"}), "name_mismatch", "names `z`"),
    (shop("a", "b") | plugin("c"), "unlisted_plugin", "`c` in plugins/c"),
    ({".claude-plugin/plugin.json": '{"name": "p"}', "skills/x/a/SKILL.md": text("a")}, "skills_too_deep", "`p`"),
    (hooks({"Stop": [{"hooks": [RUN]}]}), "ignored_hook", "no `hooks` key"),
    (hooks({"hooks": {"PreCommit": [{"hooks": [RUN]}]}}), "ignored_hook", "no event `PreCommit`"),
    (hooks({"hooks": {"Stop": [RUN]}}), "ignored_hook", "has no `hooks`"),
    (agent("allowed-tools: Read\n"), "ignored_key", "`allowed-tools`"),
    (agent("Examples\n<example>\n"), "unread_front_matter", "skips the agent"),
    ({".claude/agents/a.md": "---\ndescription: Helps.\n---\nHelp."}, "misnamed_agent", "no `name`"),
    (agent("tools: Read\n", "Save the report with the Write tool."), "missing_tool", "`Write`"),
    (agent("tools: [Read]\n", "1. Fetch the page using WebFetch."), "missing_tool", "`WebFetch`"),
    (agent("disallowedTools: Bash\n", "Call `Bash` for the tests."), "missing_tool", "its `disallowedTools`"),
    (agent("tools: Read\n", "Use mcp__desk__open to open it."), "missing_tool", "`mcp__desk__open`"),
    (skills(0, a=text("a", "allowed-tools: Write\n", "Add it using the Edit tool.")), "unapproved_tool", "`Edit`"),
    (skills(0, a=text("a", "note: a --- b\nmodel: haiku\n")), "front_matter_cut", "loses: model"),
    (skills(0, a=text("a", body="```\nWrite !`command` to run one.\n```")), "placeholder_command", "!`command`"),
    (skills(9, a=COLON.format("a")), "invalid_front_matter", "needs quotes"),
    (shop("a") | permits("Skill(a:a-work)", "Skill(a:gone)"), "stale_name", "`a:gone`"),
    (skills(3) | permits("Skill(s0)", "Skill(s1 *)", "Skill(s2:*)", "Skill(s3)"), "stale_name", "`s3`"),
    ({".github/agents/a.agent.md": text("a", "handoffs:\n  - agent: tester\n")}, "stale_name", "`tester`"),
    (
        skills(1) | {".claude/skills/s0/agents/openai.yaml": "interface:\n  default_prompt: Use $old-name now.\n"},
        "stale_name",
        "`old-name`",
    ),
    (rules("src/**", "src/*.py", "src/a.py", "lib/**") | {"src/a.py": ""}, "stale_glob", "`lib/**`"),
    (skills(1) | {".claude/rules/a.md": 'Call Skill("far-gone").'}, "dangling_reference", "far-gone"),
    (skills(1) | {".gemini/commands/a.toml": 'prompt = """\nSkill("far-gone")\n"""\n'}, "dangling_reference", "far"),
    (skills(1) | {".gemini/commands/a.toml": "prompt = Go\n"}, "invalid_config", "not valid TOML"),
]


@pytest.mark.parametrize(("files", "rule", "words"), FAULTS, ids=[f"{each[1]} {each[2]}" for each in FAULTS])
def test_a_fault_is_one_warning(warnings, files, rule, words):
    [(found, message)] = warnings(files)
    assert found == rule and words in message


MEANT = {
    "an entry with no version": shop("a", own={"version": "1.1.0"}),
    "two clients' own versions": plugin("a", {"version": "2.0.0"}) | plugin("a", {"version": "0.1.0"}, "codex"),
    "a short name for the only plugin": shop("a", own={"name": "z"}),
    "a deprecated plugin": shop("a", "b") | plugin("c", {"description": "Deprecated."}),
    "a plugin that the README retires": shop("a", "b") | plugin("c") | {"README.md": "`c` is deprecated."},
    "Cursor's events": plugin("a", client="cursor") | {"plugins/a/hooks/hooks.json": '{"hooks": {"stop": []}}'},
    "a forbidden tool": agent("tools: Read\n", "Don't use the Edit tool.\n\n## Never\n\n- Use the Bash tool"),
    "a type": agent("tools: Read\n", "To wait, use `Task.sleep`. Take input with `Write::flush`."),
    "a tool that the user is asked about": skills(0, a=text("a", "allowed-tools: Read\n", "Use the Edit tool.")),
    "a short prefix for commands": shop("long-name", "b", "c", "d", own={"name": "ln"}),
    "a verb": agent("tools: Grep\n", "Read the file. Then Write it up, and help with Edit mode."),
    "a tool by another name": agent("tools: Agent, mcp__desk\n", "Use the Task tool, then call mcp__desk__open."),
    "a memory's tools": agent("tools: Grep\nmemory: project\n", "Use the Write tool for notes."),
    "a habit that both clients read": skills(0, **{name: COLON.format(name) for name in "abc"}),
    "a hint as Claude Code's manual writes it": skills(0, a=text("a", "argument-hint: [from] [to]\n")),
    "dashes with nothing below": skills(0, a=text("a", "note: a --- b\n")),
    "skills from elsewhere": shop("a") | permits("Skill(other:thing)", "Skill(verify)", "Agent(Explore)"),
    "a template's rules": skills(1) | rules("src/**", "lib/**"),
    "an overlay": shop("a") | {"flavors/web/a-work/SKILL.md": "Only this part differs."},
}


@pytest.mark.parametrize("files", MEANT.values(), ids=MEANT)
def test_what_is_meant_is_no_warning(warnings, files):
    assert warnings(files) == []


@pytest.mark.parametrize(("clients", "count"), [("claude-code,codex", 0), ("claude-code,copilot", 1)])
def test_front_matter_that_every_named_client_loads_is_no_warning(warnings, clients, count):
    assert len(warnings({"skills/a/SKILL.md": COLON.format("a")}, params={"clients": clients})) == count


def test_rules_toml_commands_and_workflows_are_parts(make_library):
    files = rules("src/**") | {
        ".cursor/rules/style.mdc": "---\nglobs: '*.py'\n---\nBe plain.",
        ".github/instructions/tests.instructions.md": "Test it.",
        ".gemini/commands/ship.toml": 'description = "Ships."\nprompt = "Ship it."\n',
        ".claude/workflows/a.js": "export const meta = {\n  name: 'sweep',\n}\n",
        ".claude/workflows/helper.js": "return 1\n",
    }
    with Library.open(make_library({}, files)) as library:
        found = {(row["Kind"], row["Name"]) for row in library.query("part(Id, Kind) and part_name(Id, Name)")}
    assert found == {("rule", "r0"), ("rule", "style"), ("rule", "tests"), ("command", "ship"), ("command", "sweep")}


def test_a_name_that_ends_as_an_option_for_a_key_hides_no_manifest(make_library):
    entry = '{"name": "design-token", "source": "./design-token", "author": "Someone"}'
    listing = f'{{"name": "shop", "owner": {{"name": "Shop"}}, "plugins": [{entry}]}}'
    root = make_library({"design-token/skills/one": ""}, {".claude-plugin/marketplace.json": listing})
    assert "refused_manifest" in [each.rule for each in Library.open(root).check().findings]
