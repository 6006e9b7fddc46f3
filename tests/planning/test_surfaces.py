import asyncio
import json

import pytest
from mcp import Client

from skilllog.cli.server import build_server
from skilllog.tui.app import SkilllogApp

HOSTILE = 'x"] --> <b>[red]\x1b[31m'


@pytest.fixture
def plan(cli, examples, tmp_path):
    options = ("-L", examples / "pipeline" / "skills", "--store", tmp_path / "log.sqlite")
    return lambda *arguments, **more: cli("plan", *arguments, *options, **more)


def test_the_diagram_shows_what_feeds_what(plan):
    outcome = plan("--have", "url", "--goal", "document")
    assert outcome.status == 0
    assert [line for line in outcome.out.splitlines() if "●" in line] == [
        "●   0 download-export",
        "├─● 1 check-rows  [validator]",
        "●   2 rows-to-json  [adapter]",
        "●   3 total-sales",
    ]
    assert "in    rows: table/json from step 2" in outcome.out


def test_no_plan_is_status_1_and_misuse_is_status_2(plan, cli, tmp_path):
    outcome = plan("--goal", "document", "--format", "json")
    assert outcome.status == 1 and outcome.json["steps"] == [] and "`url`" in outcome.json["missing"][0]["message"]
    for misuse in [(), ("x", "--batch"), ("--repair", "-"), ("x", "--failed", 0), ("--check", tmp_path / "none")]:
        assert plan(*misuse).status == 2
    assert "the input is not JSON" in plan("--check", "-", stdin="{").err
    assert cli("plan", "x", "-L", tmp_path).status == 2


def test_a_batch_answers_every_line(plan):
    requests = ['{"task": "total the sales in a.csv", "id": 1}', "{", '{"goal": "x"}', '{"gaol": "x"}', '{"steps": 1}']
    outcome = plan("--batch", stdin="\n".join(requests))
    answers = list(map(json.loads, outcome.out.splitlines()))
    assert outcome.status == 0
    assert [(step["skill"], step["after"], step["assumed"]) for step in answers[0]["steps"]] == [
        ("rows-to-json", [], []),
        ("total-sales", [0], []),
    ]
    assert [("error" in each, each["steps"]) for each in answers[1:]] == [
        (True, []),
        (False, []),
        (True, []),
        (True, []),
    ]


def test_a_saved_plan_is_checked_and_repaired(plan, tmp_path):
    saved = tmp_path / "plan.json"
    saved.write_text(plan("--have", "url", "--goal", "document", "--format", "json").out, "utf-8-sig", newline="\r\n")
    assert plan("--check", saved).status == 0
    refused = plan("--check", "-", "--have", "url", stdin='["read-mirror", "total-sales"]')
    assert refused.status == 1 and "missing: total-sales needs `table/json`" in refused.out
    assert "read-mirror takes its place" in plan("--repair", saved, "--failed", 1).out
    stuck = plan("--repair", saved, "--failed", 3, "--trace", "no column\x1b[2J")
    assert stuck.status == 1 and "needs repair" in stuck.out and "no column␛[2J" in stuck.out


def test_users_text_stays_text(cli, write_skills):
    root = write_skills({"wrap": {"inputs": {"in": HOSTILE}, "outputs": {"out": "gift"}}})
    asked = ("plan", "--have", HOSTILE, "--goal", "gift", "-L", root)
    assert "<b>[red]␛[31m" in cli(*asked).out
    header, step, thing, link = cli(*asked, "--format", "mermaid").out.splitlines()
    assert header == "flowchart TD" and step.strip().startswith('n0["0#58; wrap')
    assert thing.count('"') == link.count('"') == 2 and link.count("-->") == 1 and "<" not in thing + link


def test_the_repl_plans(cli, examples):
    typed = 'plan --have free_hand --have loose(egg) --have=receptacle(table) --goal in(egg, table) --step "heat"\n'
    outcome = cli("-L", examples / "household" / "skills", "--format", "json", stdin=typed)
    assert [step["skill"] for step in outcome.json["steps"]] == ["fetch", "heat", "place"]
    assert "did you mean `--goal`" in cli("-L", examples / "household", stdin="plan --gaol x\n").err


def test_an_agent_plans_checks_and_repairs(pipeline):
    async def converse():
        async with Client(build_server(pipeline)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            plan = await call("plan", task="Total the sales from https://example.com/sales")
            return plan, await call("check_plan", plan=plan), await call("repair_plan", plan=plan, failed=0)

    plan, checked, repair = asyncio.run(converse())
    assert plan["steps"][0]["skill"] == "download-export" and checked == plan
    assert repair["plan"]["steps"][0]["skill"] == repair["replacement"] == "read-mirror"
    assert [entry.action for entry in pipeline.log()] == ["run"]


def test_the_app_shows_a_plan_and_opens_its_steps(pipeline):
    async def use():
        app = SkilllogApp(pipeline, watch_files=False)
        async with app.run_test(size=(100, 24)) as pilot, asyncio.timeout(60):

            async def until(words):
                while words not in (shown := "\n".join(strip.text for strip in app.screen._compositor.render_strips())):
                    await pilot.pause(0.02)
                return shown

            await until("total-sales")
            await pilot.press("f7")
            await until("Type a task")
            await pilot.press("slash")
            app.focused.value = "--have url --goal document"
            await pilot.press("enter")
            first = await until("Plan: 4 steps")
            await pilot.press("tab", "tab", "end")
            await until("rows: table/json from step 2")
            await pilot.press("shift+tab", "shift+tab", *["right"] * 3, "w")
            await until('step_price("total-sales"')
            await pilot.press("escape", "enter")
            await pilot.pause()
            return first, type(app.view).__name__

    shown, view = asyncio.run(use())
    assert "├─● 1 check-rows  [validator]" in shown and "checks download-export" in shown
    assert view == "SkillsView"
