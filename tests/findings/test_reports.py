import json
import os
import shlex
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
import yaml

REPOSITORY = Path(__file__).parents[2]
AWKWARD = {
    "a b,c/SKILL.md": '---\nname: "x{0}[y](z)%\\e[31m"\ndescription: D.\n---\n',
    "team.skl": 'invariant always() note if 1 = 1 message "one\\n::error::two".',
    "skilllog.toml": 'rules = "team.skl"\n[severity]\nname_unlike_folder = "off"',
}


@pytest.fixture(autouse=True)
def outside_a_workflow(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def test_a_repeated_fault_is_one_entry_in_text_only(cli, make_library, skill_text):
    body = "## Related skills\n\n- set-price\n- plan-launch\n\nOpen `references/gone.md`."
    files = {f"gtm-{name}/SKILL.md": skill_text(f"gtm-{name}", f"{name}\n\n{body}") for name in "abc"}
    files["skilllog.toml"] = '[severity]\nsimilar_body = "off"\nduplicate = "off"'
    root = make_library({"gtm-set-price": "", "gtm-plan-launch": ""}, files)
    out = cli("check", "-L", root).out
    assert out.count("[dangling_reference]") == out.count("[missing_file]") == 1
    assert "Write the prefix `gtm-` too.\n    5 more like it: gtm-a/SKILL.md:10, gtm-b/SKILL.md:9" in out
    assert cli("check", "-L", root, "--all").out.count("warning") == 9
    assert len(cli("check", "-L", root, "--format", "json").json["findings"]) == 9


def test_annotations_are_placed_from_the_checkout_and_keep_text_as_text(cli, make_library, monkeypatch):
    monkeypatch.chdir(make_library({}, AWKWARD).parent)
    warning, notice = cli("check", "-L", "library", "--format", "github").out.splitlines()
    assert warning.startswith(
        "::warning file=library/a b%2Cc/SKILL.md,line=2,title=invalid_name::the name `x{0}[y](z)%25"
    )
    assert "\x1b" not in warning
    assert notice == "::notice title=always::one%0A::error::two"


def test_sarif_names_rules_and_places_and_keeps_text_as_text(cli, make_library, monkeypatch):
    root = make_library({}, AWKWARD)
    monkeypatch.chdir(root.parent)
    [run] = cli("check", "-L", root, "--format", "sarif").json["runs"]
    warning, note = run["results"]
    assert (warning["level"], note["level"]) == ("warning", "note")
    assert run["tool"]["driver"]["rules"][warning["ruleIndex"]]["id"] == warning["ruleId"] == "invalid_name"
    assert r"x{{0}}\[y\](z)" in warning["message"]["text"]
    assert warning["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "library/a%20b%2Cc/SKILL.md"},
        "region": {"startLine": 2},
    }


def test_sarif_places_a_library_outside_the_checkout_by_its_root(cli, make_library):
    root = make_library({}, AWKWARD)
    [run] = cli("check", "-L", root, "--format", "sarif").json["runs"]
    artifact = run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]
    uri = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"] + artifact["uri"]
    assert unquote(uri) == unquote((root / "a b,c/SKILL.md").resolve().as_uri())


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA names no copy of the OASIS schema")
def test_sarif_is_valid_against_the_schema(cli, make_library, example):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    for root in (example, make_library({}, AWKWARD), make_library({"clean": ""}, root="clean")):
        jsonschema.validate(cli("check", "-L", root, "--format", "sarif").json, schema)


def test_severities_and_ignores_apply_and_an_unused_ignore_is_reported(cli, make_library, skill_text):
    config = '[severity]\nbroken-link = "error"\n[[ignore]]\npath = "vendor"\n[[ignore]]\nrule = "duplicate"\n'
    files = {f"{path}/SKILL.md": skill_text(path[-1], "[it](gone.md)") for path in ("a", "vendor/b")}
    outcome = cli("check", "-L", make_library({}, files | {"skilllog.toml": config}), "--format", "json")
    assert (outcome.status, outcome.json["ignored"]) == (1, 1)
    assert [(each["rule"], each["severity"], each["path"], each["line"]) for each in outcome.json["findings"]] == [
        ("broken_link", "error", "a/SKILL.md", 5),
        ("unused_ignore", "warning", "skilllog.toml", 5),
    ]


def test_the_hook_and_the_workflow_run_commands_that_work(cli, make_library, monkeypatch):
    monkeypatch.chdir(make_library({"a": ""}))
    [hook] = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    steps = yaml.safe_load((REPOSITORY / "examples/ci/skills.yml").read_text())["jobs"]["check"]["steps"]
    commands = [hook["entry"], *(step["run"] for step in steps if step.get("run", "").startswith("skilllog"))]
    assert [cli(*shlex.split(command.partition(">")[0])[1:]).status for command in commands] == [0, 0, 0]
