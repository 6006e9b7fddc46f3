"""Which words of a hook's or a server's command are files that must be there."""

import json

import pytest

from skilllog import Library

SKILL = {"skills/sow/SKILL.md": "---\nname: sow\ndescription: Sows.\n---\nSow."}


@pytest.fixture
def missing(make_library):
    """The line of each warning, and the first thing that it quotes."""

    def missing(files):
        with Library.open(make_library({}, SKILL | files)) as library:
            loud = [each for each in library.check().findings if each.severity != "note"]
            return [(each.line, each.message.split("`")[:2][-1]) for each in loud]

    return missing


@pytest.mark.parametrize(
    ("hook", "expected"),
    [
        ({"command": "node -r ts-node/register a.ts"}, []),
        ({"command": "bun run lint/all"}, []),
        ({"command": "bun", "args": ["@scope/server.js"]}, []),
        ({"command": "echo x > $CLAUDE_PROJECT_DIR/made.sh 2>&1"}, []),
        ({"command": "bash -c 'tools/here.js --all && sh tools/gone'", "cwd": "$ELSEWHERE"}, []),
        ({"command": "bash -lc 'node tools/here.js --all && sh tools/gone'"}, ["tools/gone"]),
        ({"command": "node tools/gone.js > log"}, ["tools/gone.js"]),
        ({"command": "node ./here.js", "cwd": "tools"}, []),
        ({"command": "node ./here.js", "cwd": "${CLAUDE_PROJECT_DIR}/tools/"}, []),
        ({"command": "node ./gone.js", "cwd": "tools"}, ["./gone.js"]),
        ({"command": "node ./gone.js", "cwd": "/opt/tools"}, []),
        ({"command": "node $CLAUDE_PROJECT_DIR/tools/here.js", "cwd": "tools"}, []),
    ],
)
def test_only_a_file_that_is_run_must_be_there(missing, hook, expected):
    hooks = {"Stop": [{"hooks": [{"type": "command"} | hook]}]}
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), "tools/here.js": ""}
    assert missing(files) == [(1, each) for each in expected]


def test_a_gemini_extension_may_write_its_own_separator(missing):
    servers = {name: {"command": "node", "args": [f"${{extensionPath}}${{/}}{name}.js"]} for name in ("here", "gone")}
    files = {"gemini-extension.json": json.dumps({"name": "farm", "mcpServers": servers}), "here.js": ""}
    assert missing(files) == [(1, "${extensionPath}/gone.js")]


def test_only_gemini_reads_past_comments(missing):
    text = '{/* a\n"b" */ "url": "https://example.org", // c\n"hooks": {"Stop": [{"command": "./gone.sh"}]}}'
    [(_, fault), script] = missing({".gemini/settings.json": text, ".claude/settings.json": text})
    assert "not valid JSON" in fault
    assert script == (3, "./gone.sh")
