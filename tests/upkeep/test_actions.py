"""What maintenance chooses, and what it leaves alone."""

import runpy

import pytest

from skilllog import BadInput, Library, Source

JOB = {"goal": "parse", "inputs": {"x": "page/html"}, "outputs": {"y": "table/csv"}, "validators": ["it has rows"]}


def test_each_kind_of_debt_merges_into_the_sound_skill_though_nobody_saw_it_run(shelf):
    text = shelf.text("job")
    shelf.add("z-sound", "job", **JOB).add("reader", inputs={"y": "table/csv"})
    shelf.add("a", "job", body=text.replace("Step 7 of job: check job7 and write job-7 down.\n", ""), **JOB)
    shelf.add("b", "job", **JOB | {"validators": []}).ran("b", ok=6)
    shelf.add("c", "job", **JOB | {"outputs": {}})
    shelf.add("d", "job", **JOB | {"outputs": {"y": "table/xml"}})
    shelf.add("e", "job", body=text + "Only for project 7.\n", requires=["project(7)"], **JOB).ran("e", ok=2)
    assert shelf.actions() == [("merge", name, "z-sound") for name in "abcde"]


@pytest.mark.parametrize(("sound", "degraded"), [("a", "stale-copy"), ("stale-copy", "a")])
def test_neither_a_name_nor_a_tag_chooses_the_survivor(shelf, sound, degraded):
    shelf.add(sound, "job", front="tags: [degraded, deprecated]", **JOB)
    shelf.add(degraded, "job", front="tags: [sound]", **JOB | {"outputs": {}})
    assert shelf.actions() == [("merge", degraded, sound)]


def test_what_only_looks_alike_stays(shelf):
    shelf.add("summarise", **JOB).add("translate", **JOB | {"goal": "translate"})
    shelf.add("deploy-aws", "deploy", description="Deploy to AWS.").add(
        "deploy-gcp", "deploy", description="Deploy to GCP."
    )
    shelf.add("one", "script", files={"run.py": "1"}).add("two", "script", files={"run.py": "2"})
    shelf.add("general", "pair").add("narrow", "pair", front="specializes: general")
    shelf.add(".claude/skills/twin", "twin").add(".agents/skills/twin", "twin")
    shelf.add("stub", body="", description="A stub.").add("stub-too", body="", description="A stub.")
    assert shelf.actions() == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"validators": ["it has rows"]}, {"validators": ["it has a header"]}),
        ({"removes": ["dirty"]}, {"removes": []}),
        ({"removes": []}, {"removes": ["dirty"]}),
        ({"front": "allowed-tools: Read"}, {}),
        ({}, {"front": "disable-model-invocation: true"}),
    ],
)
def test_clones_that_are_checked_or_run_differently_stay(shelf, first, second):
    assert shelf.add("a", "job", **first).add("b", "job", **second).actions() == []


def test_a_general_skill_is_not_merged_into_a_narrower_one(shelf):
    shelf.add("deploy", description="Deploy the app.")
    shelf.add("deploy-production", "deploy", description="Deploy the app to production.")
    assert shelf.ran("deploy-production", ok=9).actions() == []


def test_what_a_copy_knew_of_failures_moves_to_the_survivor(shelf, out):
    shelf.add("a", "job").add("b", "job", failure_modes=["it needs a login"]).open().maintain(out=out)
    assert Library.open(out).query("failure_mode(S, Text)") == [{"S": "a", "Text": "it needs a login"}]


@pytest.mark.parametrize(
    ("sibling", "is_fit"),
    [
        ({}, True),
        ({"outputs": {"y": "table/xml"}}, False),
        ({"requires": ["project(7)"]}, False),
        ({"front": "depends-on: reader"}, False),
        ({"body": "Run the `old-parser` skill, then tidy up."}, False),
    ],
)
def test_a_repair_keeps_the_skill_s_promises(shelf, sibling, is_fit):
    shelf.add("old-parser", **JOB).add("new-parser", **JOB | sibling).add("reader", inputs={"y": "table/csv"})
    shelf.ran("old-parser", failed=3).ran("new-parser", ok=3)
    assert (("repair", "old-parser", "new-parser") in shelf.actions()) == is_fit


def test_a_large_family_shrinks_to_one(shelf):
    for number in range(40):
        shelf.add(f"copy{number}", "job", **JOB)
        shelf.add(f"narrow{number}", "job", requires=[f"project({number})"], **JOB)
    assert list(shelf.open().maintained().skills) == ["copy0"]


def test_the_failures_of_a_merged_copy_move_but_do_not_condemn_the_survivor(shelf):
    shelf.add("good", "job").add("stale", "job", body=shelf.text("job", 28)).ran("good", ok=1).ran("stale", failed=8)
    library = shelf.open().maintained()
    assert library.count('run("good", _, _, Entry)') == 9
    assert (library.health().of("good").failure_rate, library.maintain().actions) == (0, [])


def test_only_a_failing_skill_that_nothing_needs_is_retired(shelf):
    shelf.add("useless").add("unseen").add("prerequisite").add("user", front="depends-on: prerequisite")
    shelf.add("source", outputs={"y": "table"}).add("reader", inputs={"y": "table"})
    shelf.add("linked").add("guide", body="See [it](../linked/SKILL.md).")
    for skill in ("useless", "prerequisite", "source", "linked"):
        shelf.ran(skill, failed=5)
    library = shelf.open()
    result = library.maintain()
    assert [(each.action, *each.skills) for each in result.actions] == [("retire", "useless")]
    repairs = {each.skills[0]: each.reason for each in result.open if each.action == "repair"}
    assert repairs.keys() == {"prerequisite", "source", "linked"} and "user refers to it" in repairs["prerequisite"]
    assert library.why('retire("useless")').holds
    assert "still_needed" in repr(library.why('retire("source")'))


def test_two_failing_sources_are_not_both_retired(shelf):
    shelf.add("a", outputs={"y": "table"}).add("b", outputs={"y": "table"}).add("reader", inputs={"y": "table"})
    assert shelf.ran("a", failed=5).ran("b", failed=5).actions() == []


def test_a_team_s_rules_and_params_steer_it(shelf):
    shelf.add("old", front="metadata: {status: deprecated}").add("a", "job").add("a-copy", "job")
    rules = (
        'extend obsolete(S, "it is deprecated") if field(S, "metadata.status", "deprecated"). extend keep("a-copy").'
    )
    actions = shelf.open().with_rules(Source("team.skl", rules)).maintain().actions
    assert [(each.action, *each.skills) for each in actions] == [("merge", "a", "a-copy"), ("retire", "old")]
    assert shelf.actions(params={"skip": "merge"}) == []
    with pytest.raises(BadInput, match="no action `marge`"):
        shelf.actions(params={"skip": "marge"})


def test_rules_that_merge_in_a_circle_leave_a_survivor(shelf):
    rules = 'extend merge("a", "b"). extend merge("b", "a"). extend merge("a", "nobody").'
    assert list(shelf.add("a").add("b").open().with_rules(Source("team.skl", rules)).maintained().skills) == ["b"]


def test_repair_goes_back_to_the_version_that_worked(shelf):
    shelf.add("parse", **JOB).ran("parse", ok=3)
    shelf.add("parse", body="Guess the rows.\n", **JOB).ran("parse", failed=5)
    library = shelf.open().maintained()
    assert library.skills["parse"].body == shelf.text("parse")
    assert (library.health().of("parse").failure_rate, library.maintain().actions) == (0, [])


def test_a_lucky_copy_neither_survives_nor_counts_as_an_earlier_version(shelf):
    shelf.add("a", "job").add("b", "job").add("lucky", "job", body=shelf.text("job") + "Only for project 7.\n")
    library = shelf.ran("a", ok=8, failed=2).ran("lucky", ok=2).open().maintained()
    for _ in range(10):
        library.record("a", ok=False)
    assert list(library.skills) == ["a"] and library.query("failing(S) and not repair(S, _, _)") == [{"S": "a"}]


def test_nothing_is_made_up(shelf):
    shelf.add("export", goal="export", outputs={"y": "report/csv"}).add("post", inputs={"y": "report/json"})
    shelf.add("lazy", goal="export", outputs={"y": "report/csv"}, validators=["always passes"])
    result = shelf.open().maintain()
    assert result.actions == [] and result.health_after == result.health_before
    assert {(each.action, *each.skills) for each in result.open} >= {
        ("add_adapter", "export"),
        ("add_validator", "lazy"),
    }


def test_every_distinct_tool_survives(shared, tmp_path):
    runpy.run_path(str(shared / "tools" / "workloads"))["tools"](tmp_path / "tools")
    assert len(Library.open(tmp_path / "tools").maintained().skills) == 40


@pytest.mark.parametrize("title", ["Troubleshooting", "Verification"])
def test_a_copy_s_own_section_on_checks_or_failures_is_not_lost(shelf, title):
    shelf.add("a", "job", validators=["it has rows"]).ran("a", ok=30)
    shelf.add("b", "job", body=f"{shelf.text('job')}\n## {title}\nLook for a lock file.\n", validators=["it has rows"])
    assert ("merge", "b", "a") not in shelf.actions()


@pytest.mark.parametrize("source", ["parse", "sibling"])
def test_a_repair_keeps_the_skill_s_checks_of_its_result_and_its_failure_modes(shelf, source):
    shelf.add(source, **JOB).ran(source, ok=3)
    own = {"validators": ["no row is empty", "contains_action:Guess"], "failure_modes": ["it needs a login"]}
    shelf.add("parse", body="Guess the rows.\n", **JOB | own).ran("parse", failed=3)
    library = shelf.open().maintained()
    assert library.skills["parse"].body == shelf.text(source)
    assert {row["V"] for row in library.query('validator("parse", V)')} == {"it has rows", "no row is empty"}
    assert library.query('failure_mode("parse", F)') == [{"F": "it needs a login"}]


def test_a_failing_skill_is_never_its_own_donor(shelf):
    assert shelf.add("a", **JOB).ran("a", ok=13, failed=4).actions(params={"failing_rate": 0.2}) == []


def test_open_work_says_what_holds_an_action_back(shelf):
    shelf.add("ours", **JOB).add("new", front="depends-on: old", **JOB).add("old", validators=["it has rows"])
    rules = Source("team.skl", 'extend keep("ours"). extend obsolete("old", "it is deprecated").')
    result = shelf.ran("ours", failed=3).ran("new", ok=3).open().with_rules(rules).maintain()
    assert [(each.action, *each.skills, each.reason) for each in result.open] == [
        ("repair", "ours", "3 of 3 runs failed, and `keep` leaves it to its author"),
        ("retire", "old", "it is deprecated, but new refers to it"),
    ]


def test_clones_below_the_resemblance_floor_are_not_looked_for(shelf):
    shelf.add("a", "pdf").add("b", "pdf", body=shelf.text("pdf", 15))
    assert shelf.actions(params={"merge_likeness": 0.4}) == []
    assert [each[0] for each in shelf.actions(params={"merge_likeness": 0.4, "resemblance_floor": 0.4})] == ["merge"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Run `kubectl --context staging apply`.", "Run `kubectl --context prod apply`."),
        ("Send it to the team.", "Send it to all customers."),
        ("```\nmake test\n```", "```\nmake release\n```"),
        ("```\nmake backup\nmake clean\n```", "```\nmake clean\nmake backup\n```"),
    ],
)
@pytest.mark.parametrize("failures", [0, 4])
def test_skills_that_differ_in_a_value_neither_merge_nor_repair_each_other(shelf, first, second, failures):
    shelf.add("a", "job", body=shelf.text("job") + first).add("b", "job", body=shelf.text("job") + second)
    assert shelf.ran("a", ok=9).ran("b", failed=failures).actions() == []


def test_a_merge_never_loses_code_and_shows_what_it_does_lose(shelf, cli):
    shelf.add("a", "job", body="# A\n" + shelf.text("job")).ran("a", ok=30).add("same", "job")
    shelf.add("b-2", "job", body=f"# B 2\n{shelf.text('job')}Be brief.\n", front="license: MIT")
    shelf.add("c", "job", body=f"{shelf.text('job')}```\nmake release\n```\n")
    assert shelf.actions() == [("merge", "b-2", "a"), ("merge", "same", "a")]
    assert "  loses line 4: license: MIT\n  loses line 37: Be brief.\nmerge" in cli("maintain", "-L", shelf.root).out
