RULES = """\
owned(S) if field(S, "owner", _) or field(S, "team", _).
idle(S) if skill(S) and not mentions(_, S).
stated(S) if skill(S).
invariant unowned(S)
    error if skill(S) and not owned(S)
    message "{S} has no owner".
invariant silent(S)
    note if stated(S) and not description(S, _)
    message "{S} is silent".

test "an owner is enough" {
    skill("a"). skill("b"). field("a", "owner", "x").
    expect unowned("b") and not unowned("a").
}

test "nothing here fires" {
    stated("a"). description("a", "x").
    expect not silent("a").
}
"""


def test_the_rules_that_no_test_fires_are_named(cli, make_library):
    root = make_library({"a": ""}, {"team.skl": RULES, "skilllog.toml": 'rules = ["team.skl"]'})
    done = cli("test", "--coverage", "-L", root, "--engine", "memory")
    assert done.out.splitlines()[2:] == [
        'never fired owned where field(S, "team", _)  team.skl:1',
        "never fired idle  team.skl:2",  # it has rows in the first test, whose `expect` does not read it
        "never fired stated  team.skl:3",
        "never fired silent  team.skl:7",
    ]
    assert (done.status, done.err) == (0, "2 tests, 0 failed; 2 of 6 rules fired\n")

    found = cli("test", "--coverage", "-L", root, "--engine", "memory", "--format", "json").json
    assert (len(found["tests"]), found["rules"]) == (2, 6)
    assert found["unfired"][1] == {"name": "idle", "file": "team.skl", "line": 2, "branch": ""}


def test_rules_with_no_test_are_all_named(cli, make_library):
    root = make_library({"a": ""}, {"team.skl": 'extend depends_on(A, B) if field(A, "after", B).'})
    done = cli("test", root / "team.skl", "--coverage", "-L", root)
    assert done.out == "never fired depends_on  team.skl:1\n"
