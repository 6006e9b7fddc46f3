import pytest

from skilllog import Library

SKILLS = {"report": "depends-on: chart, fetch", "chart": "depends-on: fetch", "fetch": 'note: a "b" \\ {c}'}


@pytest.mark.parametrize(
    ("query", "head", "tests"),
    [
        ("skill(S) and not needs(_, S).", "found(S)", 2),
        ("? skill(S) and N = count(A for depends_on(A, S)) and N > 1", "found(S)", 2),
        ('field(S, "note", V) or path(S, V) and V = "chart"', "found(S)", 2),
        ('field(S, _, V) and contains(V, " ")', "found(S, V)", 2),
        ("skill(A) and skill(B) and {X for needs(A, X)} != {X for needs(B, X)}", "found(A, B)", 2),
        ('refers(A, "fetch", File, Line)', "found(A, File)", 1),
        ('needs("report", "fetch")', "found()", 1),
    ],
)
def test_a_query_becomes_an_invariant_that_check_enforces(cli, make_library, query, head, tests):
    root = make_library(SKILLS)
    rows = len(Library.open(root).query(query))
    done = cli("-L", root, stdin=f"{query}\nenforce found\n")
    assert done.status == 0 and f"invariant {head}\n" in done.out and "skilllog.toml now loads it" in done.err
    library = Library.open(root)
    assert library.warnings == [] and Library.fmt(root, write=False) == []
    assert len(library.check(only=["found"]).findings) == rows
    assert [each.passed for each in library.test(engines=["memory"])] == [True] * tests


def test_it_takes_along_only_the_definitions_that_it_reads(cli, make_library):
    config = "\ufeff[severity]\r\n# mine\r\n"
    root = make_library(SKILLS, {"skilllog.toml": config, "team.skl": "# Ours.\r\n"})
    typed = "used(S) if needs(_, S).\ntop(S) if skill(S) and not used(S).\nother(1).\ntop(S)\n"
    done = cli("-L", root, stdin=typed + "enforce no-top --severity note --message {S} isn't used\ndefined\n")
    assert "with used, top, 1 test" in done.err and done.out.endswith("other(1).\n")
    assert (root / "team.skl").read_bytes().startswith(b"# Ours.\r\n\r\nused(S)")
    assert (root / "skilllog.toml").read_bytes().decode() == '\ufeffrules = ["team.skl"]\r\n' + config[1:]
    [finding] = Library.open(root).check(only=["no_top"]).findings
    assert (finding.severity, finding.message, finding.path) == ("note", "report isn't used", "report/SKILL.md")


def test_a_list_of_rules_is_left_to_its_author(cli, make_library):
    root = make_library(SKILLS, {"skilllog.toml": 'rules = ["ours"]', "ours/a.skl": "a(1)."})
    done = cli("-L", root, stdin=f"skill(S)\nenforce one\nenforce two --file {root / 'b.skl'}\n")
    assert 'add "b.skl" to `rules`' in done.err and (root / "skilllog.toml").read_text() == 'rules = ["ours"]'
    assert [each.file for each in Library.open(root).rules("one")] == ["ours/team.skl"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("enforce x", "first ask a query"),
        ("skill(S)\nskil(S)\nenforce x", "first ask a query"),
        ("mentions(A, B)\nenforce x", "has no answer"),
        ("skill(S)\nenforce needs", "choose another name"),
        ("skill(S)\nenforce X(", "cannot name an invariant"),
        ("skill(S)\nenforce x --severity fatal", "invalid choice: 'fatal'"),
        ("skill(S)\nenforce x --message {T}", "no variable T"),
        ("mine(S)\nenforce x", "name that file with --file"),
    ],
)
def test_what_cannot_be_enforced_writes_nothing(cli, make_library, typed, cause):
    root = make_library(SKILLS, {"mine.skl": "mine(S) if skill(S)."})
    before = set(root.iterdir())
    done = cli("-L", root, "--rules", root / "mine.skl", stdin=typed)
    assert done.status == 2 and cause in done.err
    assert set(root.iterdir()) == before


@pytest.mark.parametrize("names", ["F, N, T", "File, Line, Text"])
def test_a_baseline_of_an_enforced_rule_survives_an_edit_above(cli, make_library, names):
    file, _, text = names.split(", ")
    root = make_library({"a": ""}, {"notes.md": "TODO: say what it is for\nFine.\nTODO: say who owns it\n"})
    cli("-L", root, stdin=f'line({names}) and {file} = "notes.md" and contains({text}, "TODO")\nenforce no_todo\n')
    check = "check", "-L", root, "--only", "no_todo", "--baseline", root / "accepted.json", "--format", "json"
    assert cli(*check, "--update-baseline").json["baselined"] == 2
    (root / "notes.md").write_text("# Notes\n" + (root / "notes.md").read_text() + "TODO: say one thing more\n")
    assert [(each["path"], each["line"]) for each in cli(*check).json["findings"]] == [("notes.md", 5)]
