import ast
import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest

import skilllog
from skilllog.engine.datalog import ENGINES

CHAIN = {"a": "depends-on: b", "b": "depends-on: c", "c": ""}
NO_C = 'invariant no_c(S) error if needs(S, "c") message "{S} needs c".\n'


def test_check_finds_the_planted_faults(cli, example):
    done = cli("check", "-L", example, "--format", "json")
    found = {(each["rule"], each["path"], each["line"]) for each in done.json["findings"]}
    assert (done.status, done.json["skills"]) == (1, 15)
    assert found >= {
        ("acyclic", "editing/review-draft/SKILL.md", 6),
        ("conflicting_needs", "contacts/send-campaign/SKILL.md", 6),
        ("dangling_reference", "reports/publish-report/SKILL.md", 6),
        ("invalid_front_matter", "editing/review-draft/SKILL.md", 3),
        ("stable_needs_stable", "reports/draw-chart/SKILL.md", 6),
        ("unowned", "contacts/enrich-contacts/SKILL.md", 1),
        ("long_chain", "reports/write-report/SKILL.md", 1),
    }


def test_every_back_end_gives_the_same_findings(cli, example):
    first, *others = (cli("check", "-L", example, "--engine", each, "--format", "json").json for each in ENGINES)
    assert first["findings"] and others == [first] * 3


def test_every_finding_can_be_explained(cli, example):
    for finding in cli("check", "-L", example, "--format", "json").json["findings"]:
        assert cli("why", finding["fact"], "-L", example, "--format", "json").json["holds"], finding


def test_the_cycle_is_in_the_message(cli, example):
    assert "review-draft -> revise-draft -> review-draft" in cli("check", "-L", example).out


@pytest.mark.parametrize(
    ("severity", "fail_on", "status"),
    [
        ("error", "error", 1),
        ("warning", "error", 0),
        ("warning", "warning", 1),
        ("note", "NOTE", 1),
        ("error", "never", 0),
    ],
)
def test_fail_on(cli, make_library, severity, fail_on, status):
    root = make_library(CHAIN, {"team.skl": NO_C.replace("error", severity)})
    assert (
        cli("check", "-L", root, "--rules", root / "team.skl", "--only", "no_c", "--fail-on", fail_on).status == status
    )


def test_only_takes_names_with_commas_between(cli, make_library):
    root = make_library(CHAIN, {"team.skl": NO_C})
    check = "check", "-L", root, "--rules", root / "team.skl", "--only"
    assert cli(*check, "acyclic").status == 0
    assert cli(*check, "acyclic,no_c").status == 1


def test_reading_writes_nothing(cli, make_library):
    root = make_library(CHAIN)
    before = sorted(root.rglob("*"))
    for command in (["check"], ["query", "needs(A, B)"], ["show", "a"], ["log"], ["search", "does"], ["export"]):
        assert cli(*command, "-L", root).status == 0
    assert sorted(root.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "-L", "nowhere"], "there is no folder nowhere"),
        (["check", "-L", "../empty"], "found no skill"),
        (["check", "--rules", "none.skl"], "there is no file none.skl"),
        (["check", "--param", "dep"], "NAME=VALUE"),
        (["check", "--param", "dip=1"], "dep"),
        (["check", "--only", "acylic"], "did you mean `acyclic`"),
        (["query", "need(A, B)"], "did you mean `needs`"),
        (["query", "needs(A)"], "2"),
        (["why", "needs(a, b)"], "quote"),
        (["show", "zebra"], "there is no skill `zebra`"),
        (["rules", "neds"], "did you mean `needs`"),
        (["run", "none.skl"], "there is no file"),
        (["fmt", "a/SKILL.md"], "neither a folder nor a .skl file"),
        (["query", "skill(S)", "--at", "3"], "there is no entry 3"),
        (["chek"], "did you mean `check`"),
        (["check", "--fixx"], "did you mean `--fix`"),
        (["check", "a"], "`a` is one word too many"),
        (["check", "--format", "xml"], "invalid choice"),
        (["check", "--time-limit", "nan"], "takes a number from 0.1"),
        (["check", "-L"], "expected one argument"),
        (["fmt", "-L", "."], "there is no option -L"),
        (["export", "graph.png"], "there is no format `png`"),
    ],
)
def test_bad_input_is_a_message(cli, make_library, monkeypatch, arguments, message):
    make_library({}, root="empty")
    monkeypatch.chdir(make_library(CHAIN))
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_query_formats(cli, make_library):
    root = make_library(CHAIN)
    assert cli("query", 'needs("a", X)', "-L", root, "--format", "json").json == [{"X": "b"}, {"X": "c"}]
    assert cli("query", "needs(A, B)", "-L", root, "--count", "--format", "json").json == 3
    assert cli("query", 'needs("a", X)', "-L", root).out == "X\nb\nc\n"
    assert cli("query", 'needs("c", "a")', "-L", root).out == "false\n"
    assert cli("query", "N = count(S for skill(S))", "-L", root, "--format", "csv").out == "N\n3\n"


def test_options_may_come_before_the_command(cli, make_library):
    first, second = make_library({"a": ""}), make_library({"b": ""}, root="second")
    assert cli("-L", first, "--format", "json", "query", "skill(S)", "-L", second).json == [{"S": "a"}, {"S": "b"}]


def test_a_cell_is_never_a_formula(cli, make_library):
    root = make_library({"a": "note: '=SUM(A1), \"x\"'"})
    out = cli("query", 'field(_, "note", V) and N = 0 - 1', "-L", root, "--format", "csv").out
    assert list(csv.reader(io.StringIO(out))) == [["V", "N"], ['\'=SUM(A1), "x"', "-1"]]


@pytest.mark.parametrize(
    "command",
    [
        ["show", "a", "--body"],
        ["query", "description(S, D)"],
        ["why", "description(S, D)"],
        ["search", "red"],
        ["check"],
    ],
)
def test_escapes_and_markup_stay_text(cli, make_library, command):
    text = '---\nname: a\ndescription: "[bold]red\\e[31m"\ndepends-on: "x[bold]x\\e[2J"\n---\n\x1b]0;title\x07\n'
    done = cli(*command, "-L", make_library({}, {"a/SKILL.md": text}))
    assert "[bold]" in done.out
    assert "\x1b" not in done.out + done.err and "\x07" not in done.out


def test_why_gives_files_and_lines(cli, make_library):
    root = make_library(CHAIN)
    out = cli("why", 'needs("a", "c")', "-L", root).out
    assert "fact a/SKILL.md:4" in out and "fact b/SKILL.md:4" in out and "rule rules/library/edges.skl:" in out
    assert cli("why", 'needs("c", "a")', "-L", root, "--format", "json").json["holds"] is False


def test_show(cli, example):
    shown = cli("show", "tables/extract-tables", "-L", example, "--format", "json").json
    assert (shown["id"], shown["path"], shown["mentions"]) == (
        "extract-tables",
        "tables/extract-tables",
        ["check-table"],
    )
    assert [(edge["source"], edge["type"], edge["target"]) for edge in shown["edges"]] == [
        ("extract-tables", "depends_on", "fetch-page"),
        ("write-report", "depends_on", "extract-tables"),
        ("extract-tables", "similar_to", "scrape-listings"),
    ]
    assert "inputs: page: html/bytes" in cli("show", "extract-tables", "-L", example).out


@pytest.mark.parametrize("engine", ENGINES)
def test_run_needs_no_library(cli, tmp_path, engine):
    file = tmp_path / "alone.skl"
    file.write_text("param $k = 1. edge(1, 2). edge(2, 3).\n? edge(X, Y) and X > $k.\n? edge(3, _).\n")
    assert cli("run", file, "--engine", engine, "--format", "json").json == [[{"X": 2, "Y": 3}], []]
    assert cli("run", file, "--param", "k=5", "--format", "json").json == [[], []]


def test_init_gives_a_rule_that_passes_its_test_and_is_enforced(cli, make_library):
    root = make_library({"a": "metadata: {status: stable, depends-on: b}", "b": ""})
    assert cli("init", "-L", root).status == 0
    assert [each["passed"] for each in cli("test", "-L", root, "--format", "json").json] == [True]
    assert "a is stable but needs b" in cli("check", "-L", root).out
    (root / "team.skl").write_text("# mine\n")
    assert cli("init", root).status == 2
    assert (root / "team.skl").read_text() == "# mine\n"


def test_a_failing_rule_test_shows_why(cli, make_library):
    root = make_library({}, {"t.skl": 'test "t" {\n depends_on("a", "b").\n expect needs("b", "a").\n}\n'})
    done = cli("test", root / "t.skl", "-L", root)
    assert done.status == 1
    assert 't.skl:3: expected needs("b", "a") (memory, duckdb, pydatalog)' in done.out


def test_fmt_keeps_comments_line_endings_and_the_mark(cli, tmp_path):
    file = tmp_path / "a.skl"
    file.write_bytes(b"\xef\xbb\xbf# why\r\np( 1 ).\r\n")
    assert cli("fmt", "--check", tmp_path).status == 1
    assert cli("fmt", tmp_path).status == 0
    assert file.read_bytes() == b"\xef\xbb\xbf# why\r\np(1).\r\n"
    assert cli("fmt", "--check", tmp_path).status == 0
    assert cli("fmt", "-", stdin="p( 2 ).").out == "p(2).\n"


def test_fmt_changes_nothing_where_one_file_is_broken(cli, tmp_path):
    (tmp_path / "a.skl").write_text("p( 1 ).")
    (tmp_path / "b.skl").write_text("p(")
    assert cli("fmt", tmp_path).status == 2
    assert (tmp_path / "a.skl").read_text() == "p( 1 )."


def test_compile_and_rules(cli, example):
    assert "stable_needs_stable(A, B) :- stable(A), needs(A, B), !stable(B)." in cli("compile", "-L", example).out
    assert "SELECT" in cli("compile", "-L", example, "--to", "sql").out
    listed = {each["name"]: each for each in cli("rules", "-L", example, "--format", "json").json}
    assert (listed["unowned"]["severity"], listed["$longest_chain"]["value"]) == ("warning", 1)
    assert listed["needs"]["doc"] == "The closure of depends_on."


@pytest.mark.parametrize(
    ("arguments", "also_absent"),
    [(["--help"], ["duckdb", "igraph", "numpy", "lark", "yaml"]), (["check", "-L", "{example}"], [])],
)
def test_heavy_libraries_load_only_where_used(example, arguments, also_absent):
    script = "import sys\nfrom skilllog.cli import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, *(each.format(example=example) for each in arguments)]
    loaded = set(subprocess.run(command, capture_output=True, text=True).stderr.split())
    heavy = {"torch", "textual", "onnxruntime", "mcp", "openai", "prompt_toolkit", "pyDatalog", *also_absent}
    assert "argparse" in loaded and not loaded & heavy


def test_a_check_with_the_packs_alone_loads_no_compiler(make_library):
    root = make_library({"a": ""}, {"a/notes.md": "See [b](b.md).\n"})
    script = "import sys\nfrom skilllog.cli import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, "check", "-L", root]
    subprocess.run(command, capture_output=True)  # it may have to compile the packs
    (root / "a/notes.md").write_text("See [c](c.md).\n")
    loaded = subprocess.run(command, capture_output=True, text=True).stderr.split()
    assert "skilllog.engine.datalog.evaluator" in loaded and "skilllog.dsl.compiler" not in loaded


def test_a_mistyped_skill_gets_a_hint(cli, example):
    for command in ("query", "why"):
        assert "did you mean `write-report`" in cli(command, 'needs("Write-Report", X)', "-L", example).err


def test_a_named_file_is_tested_alone(cli, example):
    assert len(cli("test", example / "team" / "depth.skl", "-L", example, "--format", "json").json) == 1


def test_a_log_in_a_later_root_is_warned_of(cli, make_library):
    first, second = make_library({"a": ""}), make_library({"b": ""}, root="second")
    cli("record", "a", "--ok", "-L", first, "-L", second)
    assert "is not read" in cli("log", "-L", second, "-L", first).err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_the_output_is_one_line_of_error(example):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "skilllog", "query", "skill(S)", "-L", example]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: [Errno 28] No space left on device\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "-L", "configured"),
        ("check", "--baseline", "deep.json"),
        ("import", "deep.json"),
        ("search", "--batch"),
    ],
)
def test_input_nested_too_deeply_is_refused_by_name(cli, make_library, monkeypatch, arguments):
    deep = "[" * 200_000 + "]" * 200_000
    files = {"deep.json": deep, "configured/skilllog.toml": f"rules = {deep}"}
    monkeypatch.chdir(make_library({"configured/a": ""}, files))
    done = cli(*arguments, stdin=deep)
    assert "over the reader's nesting limit" in done.out + done.err


def test_type_checkers_are_shown_the_names_that_the_package_offers():
    stub = ast.parse(Path(skilllog.__file__).with_suffix(".pyi").read_text())
    assert sorted(name.name for line in stub.body for name in line.names) == skilllog.__all__
    assert all(getattr(skilllog, name) is not None for name in skilllog.__all__)


def test_a_value_may_start_with_a_dash_and_options_may_stand_between_arguments(cli, make_library):
    root = make_library({"a": "", "b": ""})
    done = cli("edit-edge", "add", "a", f"-L{root}", "similar_to", "--reason", "--help", "b", "--format=JSON")
    assert done.json["entries"][0]["reason"] == "--help"
    assert cli("query", "-1 < 2", "-L", root).out == "true\n"
