"""The commands, the REPL, MCP and the app."""

import asyncio
import json
import runpy
from pathlib import Path

import pytest

from skilllog.cli.server import build_server

TESTS = Path(__file__).parent.parent

connected = runpy.run_path(str(TESTS / "agents" / "test_server.py"))["connected"]
use_app = runpy.run_path(str(TESTS / "tui" / "conftest.py"))["use_app"]


@pytest.fixture
def root(shelf):
    shelf.add("a", "job").add("a-copy", "job").add("b", "more").add("b-copy", "more")
    shelf.add("fetch", outputs={"x": "page"}).ran("fetch", failed=2)
    return shelf.add("parse", inputs={"x": "page"}).root


def test_the_commands(root, cli, out, tmp_path):
    (runs := tmp_path / "runs.jsonl").write_text(json.dumps({"task": "t", "skill": "a-copy", "ok": True}))
    assert "imported 1 run" in cli("import", runs, runs, "-L", root).out
    assert "Risk came by fetch" in cli("health", "parse", "-L", root).out
    assert "merge a into a-copy" in cli("maintain", "-L", root).out
    done = cli("maintain", "--apply", "--out", out, "-L", root, "--format", "json").json
    assert {"action", "skills", "reason", "lost"} == done["actions"][0].keys() and done["out"] == out.as_posix()
    assert "nothing to do" in cli("maintain", "-L", root).out
    assert cli("rollback", "--task", done["task"], "--reason", "no", "-L", root).status == 0
    assert cli("health", "nobody", "-L", root).status == cli("maintain", "-L", tmp_path / "none").status == 2


def test_the_repl(root, cli):
    said = cli("-L", root, stdin="record a --ok\nhealth\nmaintain --apply\nN = count(S for skill(S))\n").out
    assert "run of a: ok" in said and "Riskiest" in said and "applied: 2 merge" in said and said.endswith("4\n")


def test_a_shortened_list_says_how_to_see_it_all(shelf, cli):
    for name in "abcdefg":
        shelf.add(name, goal=name)
    for words in (["maintain"], ["maintain", "--all"]):
        for said in (cli(*words, "-L", shelf.root).out, cli("-L", shelf.root, stdin=" ".join(words)).out):
            assert ("add_validator g:" in said) == ("--all" in words) != ("which --all lists" in said)


def test_an_agent_drafts_and_maintains_with_no_endpoint(root, shelf):
    files = shelf.files()
    with connected(build_server(shelf.open())) as agent:
        assert agent("health", skill="parse")["skills"][0]["risk_path"] == ["fetch", "parse"]
        assert agent("type_names") == {"types": {"page": []}}
        assert "cannot be used" in agent("draft", skill="parse", contract={"outputs": ["rows"]})
        assert agent("draft", skill="parse", contract={"outputs": {"y": "rows"}})["new_types"] == ["rows"]
        assert agent("propose_maintenance")["counts"]["actions"] == {"merge": 2}
        assert agent("rollback", task=agent("apply_maintenance")["task"], reason="no")["accepted"]
    assert shelf.files() == files and shelf.open().query('produces(S, "rows", _)') == [{"S": "parse"}]
    with connected(build_server(shelf.open(), read_only=True)) as agent:
        assert {"draft", "apply_maintenance", "health"} & agent.tools().keys() == {"health"}


def test_the_app_shows_risk_and_applies_what_is_accepted(root, shelf, use_app):
    async def use():
        async with use_app(root) as user:
            await user.click("Health")
            assert "F failure rate" in user.screen and "fetch" in user.pane("HealthView Rows")
            await user.press("a", "up")
            assert "Risk came by fetch 0.60 → parse" in user.screen
            await user.press("a", "s", "a")
            assert "✗ merge a-copy" in user.screen and "✓ merge b-copy" in user.screen
            await user.press("c")
            await user.press("home", "a", "end")
            assert "merge b-copy" not in user.pane("HealthView Rows") and "✗ merge a-copy" in user.screen

    asyncio.run(use())
    assert [entry.summary for entry in shelf.open().log() if entry.is_edit] == ["merge b-copy into b"]
