"""The sixteen policies of examples/policies, on the files beside them."""

import shutil
import subprocess

import pytest


@pytest.fixture
def policies(example, tmp_path):
    root = shutil.copytree(example.parent / "policies", tmp_path / "policies")
    author = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
        subprocess.run(["git", "-C", root, *command], check=True, capture_output=True)
    return root


def test_each_policy_passes_its_own_test(cli, policies):
    outcome = cli("test", "-L", policies)
    assert outcome.status == 0 and outcome.out.count("ok   ") == 16


def test_each_policy_finds_its_fault_and_spares_the_plugin_that_keeps_it(cli, policies):
    findings = cli("check", "-L", policies, "--format", "json").json["findings"]
    assert {each["rule"] for each in findings} == {file.stem for file in policies.glob("rules/*")} - {"version_bump"}
    assert [each for each in findings if each["path"].startswith("plugins/beds")] == []


def test_a_changed_script_needs_a_greater_version(cli, policies):
    def new_findings():
        found = cli("check", "--since", "HEAD", "-L", policies, "--format", "json").json["findings"]
        return [(each["rule"], each["path"], each["line"]) for each in found]

    manifest = policies / "plugins/beds/.claude-plugin/plugin.json"
    (policies / "plugins/beds/skills/water-beds/scripts/water.sh").write_text("#!/bin/sh\ngarden water\n")
    assert new_findings() == [("version_bump", "plugins/beds/.claude-plugin/plugin.json", 3)]
    manifest.write_text(manifest.read_text().replace("1.9.0", "1.10.0"))
    assert new_findings() == []
