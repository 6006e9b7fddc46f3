"""Which findings a change brings."""

import pytest

from skilllog import Library

REPORT = "skills/report/SKILL.md"


def test_old_findings_are_counted_and_not_listed(repo, cli):
    outcome = cli("check", "--since", "HEAD", "--fail-on", "note")
    assert (outcome.status, outcome.out) == (0, "")
    assert "1 from before the change" in outcome.err


def test_a_removed_skill_is_reported_once_where_it_is_named(repo):
    repo.remove("skills/chart")
    with Library.open(".") as library:
        [finding] = library.check(since="HEAD").findings
    assert (finding.severity, finding.path, finding.line) == ("warning", REPORT, 6)
    assert "`chart` names the skill that this change removes" in finding.message


@pytest.mark.parametrize("words", ["Try `chart` there.", "Ask the chart skill.", "Then see chart.", "Run /chart next."])
def test_a_weakly_worded_name_is_certain_once_it_has_resolved(repo, since, words):
    repo.skill("report", words)
    repo.commit()
    repo.remove("skills/chart")
    assert [path for _, path in since()] == [REPORT]


def test_a_plain_word_that_was_also_a_name_is_left_alone(repo, since):
    repo.skill("report", "Put a chart on each page.")
    repo.commit()
    repo.remove("skills/chart")
    assert since() == []


def test_a_renamed_skill_gives_its_new_name(repo, cli, since):
    repo.rename("chart", "plot")
    assert "did you mean `plot`?" in cli("check", "--since", "HEAD").out
    repo.replace(REPORT, "`chart`", "`plot`")
    assert since() == []


def test_a_removed_file_or_agent_is_reported_in_any_part(repo, since):
    repo.write("skills/report/style.md", "Be brief.")
    repo.skill("report", "Follow `style.md`.")
    repo.write(".claude/agents/fact-checker.md", "---\nname: fact-checker\ndescription: Checks.\n---\n")
    repo.write(".claude/commands/publish.md", "Hand the draft to the `fact-checker` agent.")
    repo.commit()
    repo.remove("skills/report/style.md")
    repo.remove(".claude/agents/fact-checker.md")
    assert [path for _, path in since()] == [".claude/commands/publish.md", REPORT]


@pytest.mark.parametrize(
    ("words", "is_lost"),
    [
        ("See `acme/kit@bar-chart` for more.", True),
        ("Copy ~/.claude/skills/bar-chart/axes.txt.", True),
        ("See `other/tools@bar-chart` for more.", False),
        ("See https://example.org/bar-chart for more.", False),
    ],
)
def test_a_name_counts_after_its_own_plugin_or_folder(repo, since, words, is_lost):
    repo.write(".claude-plugin/plugin.json", '{"name": "kit"}')
    repo.skill("bar-chart")
    repo.skill("report", words)
    repo.commit()
    repo.remove("skills/bar-chart")
    assert [path for _, path in since()] == ([REPORT] if is_lost else [])


@pytest.mark.parametrize(("removed", "told"), [("skills/bar-chart", "report"), (".claude/agents/bar-chart.md", "memo")])
def test_a_skill_and_an_agent_of_one_name_are_told_apart(repo, since, removed, told):
    repo.skill("bar-chart")
    repo.write(".claude/agents/bar-chart.md", "---\nname: bar-chart\ndescription: Draws.\n---\n")
    repo.skill("report", "Hand over to `bar-chart` for figures.")
    repo.skill("memo", "Spawn the bar-chart agent.")
    repo.commit()
    repo.remove(removed)
    assert [path for _, path in since()] == [f"skills/{told}/SKILL.md"]


def test_a_removed_file_is_reported_by_its_bare_name_in_guides_and_scripts_too(repo, since):
    repo.write("skills/report/references/tone.md", "Be brief.")
    repo.skill("report", "| Voice | `tone.md` |")
    repo.write("skills/chart/scripts/axes.py", "")
    repo.write("skills/chart/scripts/run.sh", 'python "$(dirname "$0")"/axes.py')
    repo.write("tools/make_index.py", "")
    repo.write("README.md", "```sh\nkit run make_index.py\n```")
    repo.commit()
    for path in ("skills/report/references/tone.md", "skills/chart/scripts/axes.py", "tools/make_index.py"):
        repo.remove(path)
    assert [path for _, path in since()] == ["README.md", "skills/chart/scripts/run.sh", REPORT]


def test_a_reference_that_led_nowhere_before_is_not_new_for_the_history_that_tells_so(repo, since):
    repo.skill("bar-chart")
    repo.skill("report", "See `bar-chart` for figures.")
    repo.commit()
    repo.remove("skills/bar-chart")
    repo.commit()
    assert any("bar-chart" in each.message for each in Library.open(".").check().findings if each.severity == "warning")
    assert since() == []


def test_a_new_cycle_is_an_error(repo, cli):
    repo.skill("report", extra="depends-on: [chart]")
    repo.commit()
    repo.skill("chart", extra="depends-on: [report]")
    outcome = cli("check", "--since", "HEAD")
    assert outcome.status == 1 and "[acyclic]" in outcome.out


HARMLESS = {
    "moved lines": lambda repo: repo.replace("skills/legacy/SKILL.md", "Read", "# Old\n\n\nRead"),
    "line endings": lambda repo: repo.replace("skills/legacy/SKILL.md", "\n", "\r\n"),
    "a renamed skill": lambda repo: repo.rename("legacy", "archive"),
    "a moved library": lambda repo: (repo.top / "skills").rename(repo.top / "library"),
    "a new plugin": lambda repo: repo.write(".claude-plugin/plugin.json", '{"name": "kit"}'),
    "a new rule for old files": lambda repo: (
        repo.write("team.skl", 'invariant owner(S) error if skill(S) message "{S} has no owner".'),
        repo.write("skilllog.toml", 'rules = "team.skl"'),
    ),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_brings_nothing(repo, since, change):
    HARMLESS[change](repo)
    assert since() == []


def test_a_new_fault_beside_an_old_one_of_its_kind_is_reported(repo, cli):
    repo.replace("skills/legacy/SKILL.md", "They", "See [more](lost.md). They")
    [finding] = cli("check", "--since", "HEAD", "--format", "json").json["findings"]
    assert "lost.md" in finding["message"]


def test_only_ignores_and_external_names_apply(repo, since):
    repo.remove("skills/chart")
    assert since("--only", "broken_link") == []
    assert len(since("--only", "lost_reference")) == 1
    for config in ('external = ["chart"]', '[[ignore]]\npath = "skills/report"'):
        repo.write("skilllog.toml", config)
        assert since() == []


def test_a_baseline_hides_a_new_finding_and_counts_none_as_mended(repo, cli):
    repo.skill("fresh", "See [this](nowhere.md).")
    cli("check", "--baseline", "accepted.json", "--update-baseline")
    report = cli("check", "--since", "HEAD", "--baseline", "accepted.json", "--format", "json").json
    assert (report["findings"], report["baselined"], report["mended"], report["existing"]) == ([], 1, 0, 1)


def test_a_comparison_leaves_the_plain_check_as_it_was(repo):
    repo.remove("skills/chart")
    with Library.open(".") as library:
        before = library.check()
        assert library.check(since="HEAD").findings != before.findings
        assert library.check() == before and library.query("removed_part(Id, _)") == []


def test_removing_the_last_skill_is_a_change_like_any_other(repo, since):
    repo.remove("skills")
    assert since() == []


@pytest.mark.parametrize("flag", ["--fix", "--update-baseline"])
def test_flags_about_all_findings_are_refused(repo, cli, flag):
    outcome = cli("check", "--since", "HEAD", flag)
    assert outcome.status == 2 and "do not go with --since" in outcome.err
