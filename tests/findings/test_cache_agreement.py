"""Whatever happens to whichever kind of file, a cached report equals one made from nothing."""

import json
import random

from skilllog import Library

NAMES = ("sow-corn", "reap-corn", "mill-corn")


def markdown(chance, path):
    other = chance.choice(NAMES)
    sentences = [
        f"Use the `{other}` skill.",
        f"Use the `{other}s` skill.",
        f"Run `/{other}`.",
        f"Ask the `{other}` agent.",
        "See [it](references/notes.md).",
        "Read `${CLAUDE_PLUGIN_ROOT}/bin/run.sh`.",
        "@AGENTS.md",
    ]
    name = next((each for each in NAMES if each in path), other)
    return f"---\nname: {name}\ndescription: Does it.\nskills: {other}\n---\n" + "\n\n".join(
        chance.sample(sentences, 3)
    )


def settings(chance, path):
    command = {"command": chance.choice(["${CLAUDE_PLUGIN_ROOT}/bin/run.sh", "sh ./bin/run.sh"])}
    plugin = {"name": chance.choice(["farm", "mill"]), "skills": chance.choice(["./skills", "./gone"])}
    content = plugin | {"plugins": [plugin | {"source": "./"}], "hooks": [command], "mcpServers": {"a": command}}
    return json.dumps(content)[: chance.choice([9, None, None])]


FILES = {
    **{f"{folder}/{name}/SKILL.md": markdown for name in NAMES for folder in ("skills", ".claude/skills", "dist")},
    **{f"{folder}/{name}.md": markdown for name in NAMES[:2] for folder in ("agents", "commands")},
    **dict.fromkeys(["CLAUDE.md", "AGENTS.md", "README.md", "skills/sow-corn/references/notes.md"], markdown),
    **dict.fromkeys([".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "plugin.json"], settings),
    **dict.fromkeys([".codex-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", ".claude/settings.json"], settings),
    "apm.yml": lambda chance, _: f"dependencies:\n  apm: [./skills/{chance.choice(NAMES)}]",
    ".gitignore": lambda chance, _: chance.choice(["dist", "bin", ""]),
    "bin/run.sh": lambda chance, _: "",
}
RULES = 'invariant named(N) note if line("README.md", N, T) and contains(T, "sow") message "m".'


def change(chance, root, path):
    """Adds, rewrites, removes or links a file."""
    file, action = root / path, chance.random()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    if action < 0.1:
        file.symlink_to(root / chance.choice([each for each in FILES if each != path]))
    elif action < 0.8:
        file.write_text(FILES[path](chance, path))
        file.chmod(chance.choice([0o644, 0o755]))


def test_a_cached_report_equals_a_fresh_one(make_library, monkeypatch, tmp_path_factory):
    chance, root = random.Random(0), make_library({"base": ""}, {"skilllog.toml": 'rules = "t.skl"', "t.skl": RULES})
    rules, apart = set(), tmp_path_factory.mktemp("cache")
    for path in chance.sample([*FILES, *FILES, "bin/run.sh", "bin/run.sh"], 2 * len(FILES) + 2):
        change(chance, root, path)
        with monkeypatch.context() as patch:
            patch.setenv("SKILLLOG_CACHE_DIR", str(apart))
            report = Library.open(root).check()
        # Only the compiled rules are kept, which no file of the library changes.
        for name in ("checks", "documents"):
            (apart / f"{name}.sqlite").unlink()
        assert Library.open(root).check() == report, path
        rules |= {each.rule for each in report.findings}
    assert {"dangling_reference", "broken_link", "missing_file", "invalid_plugin", "invalid_config"} <= rules
