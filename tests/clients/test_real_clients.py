"""Gives small layouts to Claude Code and Codex, and holds `ships`, `check` and the built-in names to what they load."""

import json
import re
from pathlib import PurePosixPath

from skilllog import Library


def text(name, extra=""):
    return f"---\nname: {name}\ndescription: Does {name}.\n{extra}---\nDo it.\n"


def described(name, description):
    return f"---\nname: {name}\ndescription: {description}\n---\nDo it.\n"


def rows(root, query, **options):
    with Library.open(root, **options) as library:
        return {tuple(row.values()) for row in library.query(query)}


def warnings(root, *rules, client=None):
    with Library.open(root, params={"clients": client} if client else {}) as library:
        return [each for each in library.check(only=rules).findings if each.severity != "note"]


HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
EXTRA = {"extra/more/SKILL.md": text("more")}
AGENTS = {"agents/helper.md": text("helper"), "crew/mate.md": text("mate")}
COMMANDS = {"commands/go.md": "Go.", "orders/halt.md": "Halt."}

# Each plugin: its own manifest or None, more keys for its entry in the marketplace, and more files than one skill.
# A file that is None is left out.
SKILL_LAYOUTS = {
    "plain": ({}, {}, {}),
    "listed-folder": ({"skills": "./extra"}, {}, EXTRA),
    "listed-skill": ({"skills": ["./extra/more"]}, {}, EXTRA),
    "no-dot": ({"skills": ["extra/"]}, {}, EXTRA),
    "glob": ({"skills": "./extra/*"}, {}, EXTRA),
    "listed-file": ({"skills": "./extra/more/SKILL.md"}, {}, EXTRA),
    "unlisted": ({}, {}, EXTRA),
    "deep": ({}, {}, {"skills/group/deep/SKILL.md": text("deep")}),
    "nested": ({}, {}, {"skills/one/inner/SKILL.md": text("inner")}),
    "root-beside": ({}, {}, {"SKILL.md": text("root-beside")}),
    "root-alone": ({}, {}, {"SKILL.md": text("root-alone"), "skills/one/SKILL.md": None}),
    "direct": ({}, {}, {"skills/SKILL.md": text("direct")}),
    "empty-list": ({"skills": []}, {}, {}),
    "source-no-dot": ({}, {"source": "plugins/source-no-dot"}, {}),
}
CLAUDE_LAYOUTS = SKILL_LAYOUTS | {
    "skill-objects": ({"skills": [{"path": "./extra/more"}]}, {}, EXTRA),
    "version-number": ({"version": 1}, {}, {}),
    "author-text": ({"author": "Someone"}, {}, {}),
    "entry-author-text": ({}, {"author": "Someone"}, {}),
    "agents": ({}, {}, AGENTS | {"agents/bare.md": "Help.", "agents/team/lead.md": text("lead")}),
    "agents-folder": ({"agents": "./crew"}, {}, AGENTS),
    "agents-listed": ({"agents": ["./crew/mate.md"]}, {}, AGENTS),
    "agents-glob": ({"agents": ["./crew/*.md"]}, {}, AGENTS),
    "agents-off": ({"agents": []}, {}, AGENTS),
    "commands": ({}, {}, COMMANDS),
    "commands-folder": ({"commands": "./orders"}, {}, COMMANDS),
    "commands-object": ({"commands": {"halt": {"source": "./orders/halt.md"}}}, {}, COMMANDS),
    "commands-off": ({"commands": []}, {}, COMMANDS),
    "workflow": ({}, {}, {"workflows/a.js": "export const meta = {name: 'sweep', description: 'Sweeps.'}\n"}),
    "workflow-helper": ({}, {}, {"workflows/helper.js": "return 1\n"}),
    "hooks-folder": ({"hooks": "./hooks"}, {}, {"hooks/hooks.json": json.dumps(HOOKS)}),
    "hooks-no-key": ({}, {}, {"hooks/hooks.json": json.dumps(HOOKS["hooks"])}),
    "no-manifest": (None, {"skills": ["./extra/more"]}, EXTRA),
    "strict-off": ({"skills": "./extra"}, {"strict": False}, EXTRA),
    "strict-off-both": ({}, {"strict": False, "skills": "./extra"}, EXTRA),
}


def marketplace(layouts, listing, manifest):
    files, entries = {}, []
    for name, (own, entry, more) in layouts.items():
        inside = {"skills/one/SKILL.md": text("one"), manifest: own is not None and json.dumps({"name": name} | own)}
        for path, content in (inside | more).items():
            if content:  # the last line keeps one plugin's file from being a mirror of another's
                files[f"plugins/{name}/{path}"] = content + (f"For {name}.\n" if path.endswith(".md") else "")
        entries.append({"name": name, "source": f"./plugins/{name}"} | entry)
    return files | {listing: json.dumps({"name": "shop", "owner": {"name": "Shop"}, "plugins": entries})}


def shipped(root):
    called = 'ships(Plugin, Id) and part(Id, Kind) and Kind in ["skill", "agent", "command"] and part_name(Id, Name)'
    return {(plugin, name) for plugin, _, _, name in rows(root, called)}


def test_claude_code_installs_what_a_plugin_ships(claude, make_library):
    files = marketplace(CLAUDE_LAYOUTS, ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json")
    root = make_library({}, files)
    assert claude.run("plugin", "marketplace", "add", root).returncode == 0
    for name in CLAUDE_LAYOUTS:
        claude.run("plugin", "install", f"{name}@shop")
    session = claude.start()
    names = (name.split(":") for name in session["slash_commands"] + session["agents"] if ":" in name)
    loaded = {(steps[0], steps[-1]) for steps in names}
    assert shipped(root) == loaded

    refused = CLAUDE_LAYOUTS.keys() - {plugin for plugin, _ in loaded}
    assert len(warnings(root, "refused_manifest")) == len(refused) > 0

    # It says what it ignores only of a plugin that is loaded from its folder.
    warned = {PurePosixPath(each.path).parts[1] for each in warnings(root, "ignored_setting", "ignored_hook")}
    session = claude.start(plugins=[root / "plugins" / name for name in warned])
    complaints = session["plugin_errors"] + session["plugin_warnings"]
    assert {each["plugin"].partition("@")[0] for each in complaints} >= warned > set()


def test_codex_installs_what_a_plugin_ships(codex, make_library):
    root = make_library({}, marketplace(SKILL_LAYOUTS, ".agents/plugins/marketplace.json", ".codex-plugin/plugin.json"))
    assert codex.run("plugin", "marketplace", "add", root).returncode == 0
    for name in SKILL_LAYOUTS:
        codex.run("plugin", "add", f"{name}@shop")
    assert shipped(root) == {tuple(name.split(":")) for name, _ in codex.skills() if ":" in name}


FRONT_MATTER = {
    "plain": text("plain"),
    "crlf": text("crlf").replace("\n", "\r\n"),
    "colon": described("colon", "Use when: asked"),
    "bracket": described("bracket", "[Beta] Does it"),
    "backtick": described("backtick", "`make` does it"),
    "star": described("star", "**Always** do it"),
    "hint": text("hint", "argument-hint: [a] [b]\n"),
    "tab": text("tab", "metadata:\n\ta: b\n"),
    "nested-colon": text("nested-colon", "metadata:\n  a: b: c\n"),
    "block-and-hint": described("block-and-hint", "|\n  Does it.\nargument-hint: [a] [b]"),
    "wrapped-colon": described("wrapped-colon", "Use it\n  when: asked"),
    "unindented": described("unindented", "Use it\nand more"),
    "quotes": described("quotes", '"Say "hi" now"'),
    "escape": described("escape", r'"Matches \d"'),
    "last-colon": described("last-colon", "Does this:"),
    "dashes": described("dashes", "Goes --- with care"),
    "dashes-in-block": described("dashes-in-block", "|\n  Goes\n  and --- goes"),
    "comment-first": "<!-- A licence -->\n" + text("comment-first"),
    "blank-first": "\n" + text("blank-first"),
    "no-name": "---\ndescription: Does it.\n---\nDo it.\n",
    "no-description": "---\nname: no-description\n---\nDo it.\n",
    "title": text("A Title"),
    "long-name": text("n" * 70),
    "long-description": described("long-description", "word " * 220 + "end"),
}
PLACES = {
    "bare": "Do it.\n",
    "group/deep": text("deep"),
    "plain/inner": text("inner"),
    "1/2/3/4/5/six": text("six"),
    "1/2/3/4/5/6/seven": text("seven"),
    ".hidden": text("hidden"),
    "user-only": text("user-only", "disable-model-invocation: true\n"),
    "quiet": text("quiet"),
    "text-metadata": text("text-metadata", "metadata: abc\n"),
}
FRONT_MATTER_RULES = "invalid_front_matter", "front_matter_cut", "missing_field", "invalid_name", "too_long"


def project(folder, other):
    files = {f"{folder}/skills/{name}/SKILL.md": content for name, content in (FRONT_MATTER | PLACES).items()}
    return files | {
        f"{folder}/skills/quiet/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
        f"{folder}/skills/lower/skill.md": text("lower"),
        f"{other}/skills/elsewhere/SKILL.md": text("elsewhere"),
    }


def folders(files):
    return {PurePosixPath(file).parent.name for file in files}


def catalogue(root, client):
    return folders(file for file, _ in rows(root, f'client_entry("{client}", File, N)', params={"clients": client}))


def test_claude_code_lists_what_check_expects(claude, make_library):
    root = make_library({}, project(".claude", ".agents"))
    session = claude.start(root)
    listed = dict(re.findall(r"^- ([\w.-]+)(?: \(.*?\))?: (.*)", claude.shown(), re.MULTILINE))
    own = folders(project(".claude", ".agents"))
    assert catalogue(root, "claude-code") == own & listed.keys()
    skipped = folders(each.path for each in warnings(root, "client_skips", client="claude-code"))
    assert skipped == own - {*session["slash_commands"], *listed, "agents"}

    # Claude Code lists a skill whose front matter it cannot read under the body's first line.
    meant = {PurePosixPath(path).name: said for _, path, said in rows(root, "path(S, P) and description(S, D)")}
    misread = {name for name in FRONT_MATTER if listed[name] != meant.get(name)}
    assert folders(e.path for e in warnings(root, *FRONT_MATTER_RULES, client="claude-code")) - PLACES.keys() == misread


def test_codex_lists_what_check_expects(codex, make_library):
    root = make_library({}, project(".agents", ".claude"))
    own = folders(project(".agents", ".claude"))
    listed = folders(file for _, file in codex.skills(root)) & own
    assert catalogue(root, "codex") == listed
    skipped = folders(each.path for each in warnings(root, "client_skips", client="codex"))
    assert skipped == own - listed - {"quiet", "agents"}
    warned = folders(each.path for each in warnings(root, *FRONT_MATTER_RULES, client="codex"))
    assert warned - PLACES.keys() == FRONT_MATTER.keys() - listed


def test_claude_code_loads_the_agents_that_check_passes(claude, make_library):
    agents = {name: FRONT_MATTER[name] for name in FRONT_MATTER.keys() - {"title", "long-name"}}
    agents["with:colon"] = text("with:colon")
    root = make_library({}, {f".claude/agents/{name.replace(':', '-')}.md": each for name, each in agents.items()})
    skipped = {name.replace(":", "-") for name in agents.keys() - set(claude.start(root)["agents"])}
    warned = warnings(root, "unread_front_matter", "misnamed_agent", "undescribed_agent")
    assert {PurePosixPath(each.path).stem for each in warned} == skipped


def test_claude_code_ignores_the_keys_that_check_names(claude, make_library):
    keys = {"a": "tools", "b": "allowedTools", "c": "allowed-tools", "d": "disallowedTools", "e": "disallowed-tools"}
    files = {f".claude/agents/{name}.md": text(name, f"{key}: Read\n") for name, key in keys.items()}
    files |= {f".claude/rules/{key}.md": f"---\n{key}: src/**\n---\nRule under {key}.\n" for key in ("paths", "globs")}
    root = make_library({}, files)
    claude.start(root)
    unlimited = re.findall(r"^- (\w): .*\(Tools: All tools\)$|^Rule under (\w+)", claude.shown(), re.MULTILINE)
    assert {PurePosixPath(each.path).stem for each in warnings(root, "ignored_key")} == set(map("".join, unlimited))


def test_claude_code_runs_the_commands_that_are_found(claude, make_library):
    body = "A !`echo ran-1`\n```\n- !`echo ran-2`\n```\n(!`echo ran-3`) x!`echo ran-4`\n```!\necho ran-5\n```\n"
    root = make_library({}, {".claude/skills/go/SKILL.md": text("go") + body})
    claude.start(root, "/go")
    ran = re.findall(r"(?<!echo )ran-\d", claude.shown())
    assert {command for _, command, _ in rows(root, "load_command(F, C, L)")} == {f"echo {each}" for each in ran}


def test_the_built_in_names_are_current(claude, codex, make_library):
    root = make_library({"a": ""}, {".claude/settings.json": json.dumps({"hooks": {"Never": []}})})

    def known(param):
        return {name for (name,) in rows(root, f"Name in ${param}")}

    session = claude.start()
    assert {name for name in session["slash_commands"] if not name.startswith("_")} <= known("builtin_commands")
    assert {name.lower() for name in session["agents"]} <= known("builtin_agents")
    assert {*session["skills"], *(name for name, _ in codex.skills())} <= known("builtin_skills")
    events = re.search(r"Valid events: (.*)", claude.run("doctor", folder=root).stdout)[1]
    assert set(events.split(", ")) == known("hook_events")
