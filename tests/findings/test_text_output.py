"""What `check` prints for people."""

import pytest

RULES = """
invariant banned(File, Word) {severity} if line(File, N, Text) and File in ["a/notes.md", "a/more.md"]
    and Word in ["foo", "bar"] and contains(Text, Word)
    message "`{{Word}}` is banned" help "Remove it." at File, N.
"""


@pytest.fixture
def check(cli, make_library):
    def check(files, *options, severity="warning", more=""):
        config = {"skilllog.toml": 'rules = ["team.skl"]', "team.skl": RULES.format(severity=severity) + more}
        return cli("check", "-L", make_library({"a": ""}, files | config), *options)

    return check


def test_an_entry_has_the_source_line_and_the_other_places(check):
    files = {"a/more.md": "\ufeffTop\r\n\tfood or 日本 `foo`\r\n", "a/notes.md": "\n\nfoo\n"}
    done = check(files)
    assert done.out.splitlines() == [
        "a/more.md:2: warning: `foo` is banned [banned]",
        "     2 | food or 日本 `foo`",
        "       |               ^^^",
        "    Remove it.",
        "    1 more like it:",
        "      a/notes.md:3",
    ]
    assert "2 warnings" in done.err and "Shown as 1 cause" in done.err
    assert check(files).out == done.out  # from the cache
    assert check(files, "--all").out.count("[banned]") == 2


def test_findings_that_the_rules_give_one_cause_are_one_entry(check):
    files = {"a/more.md": "\nfoo\n", "a/notes.md": "\nbar\n"}
    assert check(files).out.count("[banned]") == 2
    out = check(files, more='extend cause("banned", File, Word, "the style guide changed") if banned(File, Word).').out
    assert out.count("[banned]") == 1 and "1 more like it, since the style guide changed:" in out


def test_a_long_line_is_cut_around_the_fault_and_controls_stay_text(check):
    quoted, marks = check({"a/notes.md": "\n" + "word " * 500 + "\x1b[2J foo " + "word " * 500}).out.splitlines()[1:3]
    assert len(quoted) < 125 and "␛[2J foo" in quoted and marks.index("^") == quoted.index("foo")


@pytest.mark.parametrize("request_", [["--notes"], ["--all"], ["--only", "banned"], ["--fail-on", "note"]])
def test_notes_are_counted_and_shown_on_request(check, request_):
    files = {"a/notes.md": "foo", "a/more.md": ""}
    done = check(files, severity="note")
    assert done.out == "" and " note" in done.err and "--notes shows" in done.err
    assert "note: `foo` is banned" in check(files, *request_, severity="note").out


@pytest.mark.parametrize("file", [".env", "a/private.md"])
@pytest.mark.parametrize("form", ["text", "json"])
def test_a_file_that_may_not_be_read_out_is_not_quoted(check, file, form):
    rule = f'invariant placed(S) warning if skill(S) message "look here" at "{file}", 2.'
    done = check({file: "\nKEY=hunter2\n", ".gitignore": "private.md"}, "--format", form, more=rule)
    assert "look here" in done.out and "hunter2" not in done.out + done.err


@pytest.mark.parametrize(("needed", "has_fix"), [("Boil-Water", True), ("boil-watre", False)])
def test_a_terminal_is_told_of_fixes_and_baselines(cli, make_library, monkeypatch, tmp_path, needed, has_fix):
    root = make_library({"boil-water": "", "tea": f"depends-on: {needed}"})
    assert "--" not in cli("check", "-L", root).err
    monkeypatch.setattr("skilllog.cli.app.terminal_width", lambda: 80)
    for _ in ("first", "from the cache"):
        done = cli("check", "-L", root)
        assert "did you mean" in done.out and "--update-baseline" in done.err and ("--fix" in done.err) == has_fix
    (empty := tmp_path / "known.json").write_text("")
    assert "--update-baseline" not in cli("check", "-L", root, "--baseline", empty).err


@pytest.mark.parametrize(("written", "is_offered"), [("Beta-Two", True), (r"Beta\x2dTwo", False)])
def test_a_terminal_is_told_of_a_fix_only_where_it_can_be_made(cli, make_library, monkeypatch, written, is_offered):
    root = make_library({"alpha": f'depends-on: ["{written}"]', "beta-two": ""})
    monkeypatch.setattr("skilllog.cli.app.terminal_width", lambda: 100)
    outcome = cli("check", "-L", root)
    assert outcome.status == 1 and "[dangling_reference]" in outcome.out
    assert ("--fix shows" in outcome.err) == is_offered and "--update-baseline" in outcome.err
