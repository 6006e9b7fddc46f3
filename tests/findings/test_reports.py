import json
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from skilllog.cli import reports

SCHEMA = Path(__file__).parent / "schemas" / "sarif-schema-2.1.0.json"
AWKWARD = {
    "a b,c/SKILL.md": '---\nname: "x{0}[y](z)%\\e[31m"\ndescription: D.\n---\n',
    "team.skl": 'invariant always() note if 1 = 1 message "one\\n::error::two".',
    "skilllog.toml": 'rules = "team.skl"\n[severity]\nname_unlike_folder = "off"',
}


@pytest.fixture(autouse=True)
def outside_a_workflow(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def test_a_repeated_fault_is_one_entry_in_text_only(cli, make_library, skill_text):
    body = "## Related skills\n\n- set-price\n- plan-launch\n\nOpen [it](references/gone.md)."
    files = {f"gtm-{name}/SKILL.md": skill_text(f"gtm-{name}", f"{name}\n\n{body}") for name in "abc"}
    files["skilllog.toml"] = '[severity]\nsimilar_body = "off"\nduplicate = "off"'
    root = make_library({"gtm-set-price": "", "gtm-plan-launch": ""}, files)
    out = cli("check", "-L", root).out
    assert out.count("[dangling_reference]") == out.count("[broken_link]") == 1
    assert (
        "Write the prefix `gtm-` too.\n    5 more like it:\n      gtm-a/SKILL.md:10\n      gtm-b/SKILL.md:9, 10" in out
    )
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


def sarif_of(cli, root):
    """The one run, of a log that is valid and has all that GitHub requires."""
    outcome = cli("check", "-L", root, "--format", "sarif")
    jsonschema.validate(outcome.json, json.loads(SCHEMA.read_text(encoding="utf-8")))
    [run] = outcome.json["runs"]
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["help"]["text"]
        assert all(0 < len(rule[key]["text"]) <= 1000 for key in ("shortDescription", "fullDescription"))
    assert all(uri for uri, _ in places_of(run))
    return run, outcome.err


def places_of(run):
    places = (result["locations"][0]["physicalLocation"] for result in run["results"])
    return [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places]


def test_sarif_is_valid_against_the_schema(cli, make_library, example):
    roots = (example, make_library({}, AWKWARD), make_library({"clean": ""}, root="clean"))
    assert [bool(sarif_of(cli, root)[0]["results"]) for root in roots] == [True, True, False]


def test_sarif_places_a_finding_without_a_file_at_its_rule_the_config_or_a_skill(cli, make_library, monkeypatch):
    rule = f"# {'{long} ' * 400}\n{AWKWARD['team.skl']}"
    root = make_library({"a": ""}, {"team.skl": rule, "skilllog.toml": 'rules = "team.skl"\nclients = ["none"]'})
    monkeypatch.chdir(root.parent)
    assert places_of(sarif_of(cli, root)[0]) == [("library/skilllog.toml", 1), ("library/team.skl", 2)]
    (root / "skilllog.toml").unlink()
    [run] = cli("check", "-L", root, "--client", "none", "--format", "sarif").json["runs"]
    assert places_of(run) == [("library/a/SKILL.md", 1)]


def test_reports_give_the_real_path_of_a_linked_skill(cli, make_library, skill_text, monkeypatch, tmp_path):
    top = make_library({}, {"kept/a/SKILL.md": skill_text("a", "[it](gone.md)")})
    make_library({}, {"b/SKILL.md": skill_text("b", "[that](lost.md)")}, root="outside")
    (top / "skills").mkdir()
    (top / "skills/a").symlink_to("../kept/a")
    (top / "skills/b").symlink_to(tmp_path / "outside/b")
    monkeypatch.chdir(top)
    assert places_of(sarif_of(cli, "skills")[0]) == [("kept/a/SKILL.md", 5), ("skills/b/SKILL.md", 5)]
    assert "file=kept/a/SKILL.md," in cli("check", "-L", "skills", "--format", "github").out


def test_sarif_keeps_the_gravest_findings_where_github_would_refuse_all(cli, make_library, monkeypatch):
    rules = """
        n(0). n(N + 1) if n(N) and N < 158.
        invariant many(A, B) note if n(A) and n(B) message "{A} {B}".
        invariant worst() error if n(1) message "worst".
    """
    root = make_library({"a": ""}, {"team.skl": rules, "skilllog.toml": 'rules = "team.skl"'})
    outcome = cli("check", "-L", root, "--format", "sarif")
    [run] = outcome.json["runs"]
    assert (len(run["results"]), run["results"][0]["ruleId"]) == (25_000, "worst")
    assert "the 25,000 gravest of 25,282 findings" in outcome.err
    monkeypatch.setattr(reports, "MAX_RESULTS", 400)
    monkeypatch.setattr(reports, "MAX_ZIPPED_BYTES", 9_000)
    run, told = sarif_of(cli, root)
    assert len(run["results"]) == 100
    assert run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"] in told


def test_severities_and_ignores_apply_and_an_unused_ignore_is_reported(cli, make_library, skill_text):
    config = '[severity]\nbroken-link = "error"\n[[ignore]]\npath = "vendor"\n[[ignore]]\nrule = "duplicate"\n'
    files = {f"{path}/SKILL.md": skill_text(path[-1], "[it](gone.md)") for path in ("a", "vendor/b")}
    outcome = cli("check", "-L", make_library({}, files | {"skilllog.toml": config}), "--format", "json")
    assert (outcome.status, outcome.json["ignored"]) == (1, 1)
    assert [(each["rule"], each["severity"], each["path"], each["line"]) for each in outcome.json["findings"]] == [
        ("broken_link", "error", "a/SKILL.md", 5),
        ("unused_ignore", "warning", "skilllog.toml", 5),
    ]
