import json
import subprocess
import sys

import pytest


@pytest.fixture
def repl(cli, make_library):
    root = make_library({"a": "depends-on: b", "b": "depends-on: c", "c": ""})
    return lambda text, *options: cli("-L", root, *options, stdin=text)


def test_a_pipe_gets_data_and_no_prompts(repl):
    outcome = repl('needs("a", X)\n')
    assert (outcome.status, outcome.out) == (0, "X\nb\nc\n")
    assert outcome.err.startswith("2 rows in ")


def test_formats(repl):
    assert repl('needs("a", X).', "--format", "json").json == [{"X": "b"}, {"X": "c"}]
    assert repl('format csv\n? depends_on(A, B).\nformat table\nskill("a")').out == "A,B\na,b\nb,c\ntrue\n"
    assert repl('why needs("c", "a")', "--format", "json").json["holds"] is False


def test_definitions_read_as_in_a_file(repl):
    outcome = repl(
        "\ufeffeven(0). even(Y) if odd(X) and Y = X + 1 and Y < 4.\r\n"
        "odd(Y)\r\n  if even(X)\r\nand Y = X + 1.\r\n"
        'invariant last(S)\nerror if skill(S) and not needs(S, _)\nmessage "{S} is last"\nhelp "Add one.".\n'
        'test "one is odd" {\nexpect odd(1).\n}\n'
        "odd(X)\ncheck last\ntest\n"
    )
    assert outcome.out.startswith("X\n1\n3\nc/SKILL.md:1: error: c is last [last]\n    Add one.\nok     one is odd")
    assert outcome.status == 1


def test_a_mistake_costs_only_its_own_statement(repl):
    outcome = repl("p(1).\nq(X) if nope(X).\np(2).\nskill(S\nserch x\np(X)\n")
    assert (outcome.status, outcome.out) == (2, "X\n1\n2\n")
    assert "there is no relation `nope`" in outcome.err and "did you mean `search`?" in outcome.err


def test_undo_and_forget(repl):
    outcome = repl("p(1).\np(2).\nundo\np(X)\nforget p\ndefined\nundo\np(X)\nundo\nundo\n")
    assert outcome.out == "X\n1\nX\n1\n"
    assert outcome.err.endswith("error: there is nothing to undo; `rollback` undoes an edit of an edge\n")


def test_undo_takes_rules_that_need_each_other_together(repl):
    assert repl("p(1).\nq(X) if r(X).\nr(X) if p(X) or q(X).\nundo\ndefined\n").out == "p(1).\n"


def test_save_adds_to_a_file_and_load_reads_it(repl, tmp_path):
    file = tmp_path / "my rules.skl"
    file.write_bytes(b"old(0).\r\n")
    outcome = repl(f'# The first.\np(1).\nsave "{file}"\np(2).\nextend p(3).\np(X)\n')
    assert file.read_bytes() == b"old(0).\r\n\r\n# The first.\r\np(1).\r\n"
    assert outcome.out == "X\n1\n3\n" and "`extend p(...)` adds to it" in outcome.err
    outcome = repl(f'load "{file}"\ndescribe p\nundo\np(X)\n')
    assert "The first." in outcome.out and "there is no relation `p`" in outcome.err


def test_a_failed_save_keeps_the_definitions(repl, tmp_path):
    outcome = repl(f"p(1).\nsave {tmp_path}/notes.txt\nsave {tmp_path}/no/such.skl\ndefined\n")
    assert outcome.out == "p(1).\n" and "ends in .skl" in outcome.err and "there is no folder" in outcome.err
    assert not (tmp_path / "notes.txt").exists()


def test_the_edit_verbs(repl):
    refused = repl("propose-edge add c depends_on a\nedit-edge add c depends_on a --reason why not\nlog\n")
    assert refused.status == 1 and "would be refused" in refused.out and "no entries" in refused.err
    done = repl(
        "p(X) if similar_to(X, _).\nedit-edge add a similar_to c --reason it's close --task t\np(X)\n"
        "rollback --task t --reason no\np(X)\nlog -n 2\n",
        "--format=json",
    )
    _, before, _, after, log = map(json.loads, done.out.splitlines())
    assert (done.status, before, after) == (0, [{"X": "a"}, {"X": "c"}], [])
    assert [entry["reason"] for entry in log] == ["it's close", "no"]


def test_looking_around(repl):
    outcome = repl("p(1).\nengine pydatalog\np(X)\nshow b\nsearch Does c -k 1\nlist\nhelp\nhelp save\nquit\nnope\n")
    assert outcome.status == 0 and "the engine is pydatalog" in outcome.err
    for text in ("X\n1\n", "a depends_on b", "Matches", "needs(skill, prerequisite)", "edit-edge", "save FILE"):
        assert text in outcome.out


def test_help_sets_each_title_apart_from_its_commands(repl):
    assert ["Maintain", "record"] in [line.split()[:2] for line in repl("help").out.splitlines()]


def test_impact_and_select(repl, make_library, tmp_path):
    make_library({"two words": "conflicts-with: c", "lacking": "depends-on: absent"})
    assert "Breaks (2)\n  b  depends on c\n  a  depends on b\n" in repl("impact c").out
    outcome = repl(f'select b --out "{tmp_path}/set" "two words"')
    assert (outcome.status, outcome.out) == (0, "c  needed by b\nb\nleft out: two words: it conflicts with c\n")
    assert sorted(each.name for each in (tmp_path / "set").iterdir()) == ["b", "c"]
    assert [each["id"] for each in repl("select a c --budget 10", "--format=json").json["skills"]] == ["c"]
    assert repl("select lacking").status == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show", "required: PART"),
        ("select --budget 5", "required: SKILL"),
        ("show a b", "`b` is one word too many"),
        ('show "a', "a quote is not closed"),
        ("show a --bdy", "did you mean `--body`?"),
        ("log -n x", "takes a whole number from 0, not `x`"),
        ("rollback --reason", "--reason: expected one argument"),
        ("engine x", "there is no engine `x`"),
        ("needs", "as in needs(Skill, Prerequisite)"),
        ("load nowhere.skl", "there is no file"),
        ("p(X) :- skill(X).", "`if`"),
        (b'skill("\xff")', "not UTF-8"),
        ("show \x1b[2J", "␛[2J"),
    ],
)
def test_bad_input_is_explained(repl, line, message):
    outcome = repl(line)
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err and "bug" not in outcome.err


def test_the_app_needs_a_terminal(cli, example):
    outcome = cli("tui", "-L", example)
    assert outcome.status == 2 and "draws on a terminal" in outcome.err


def test_a_pipe_loads_neither_terminal_library(example):
    script = (
        "import atexit, sys; from skilllog.cli import main;"
        "atexit.register(lambda: print({'textual', 'prompt_toolkit'} & set(sys.modules))); main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "-L", example], input="1 < 2", capture_output=True, text=True)
    assert done.stdout == "true\nset()\n"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('depends_on("a", X)', "X\nkit:b\n"),
        ('S = "b" and needs(S, X)', "S      X\nkit:b  kit:c\n"),
        ('skill(S) and S not in ["a", "b"]', "S\nkit:c\n"),
        ('N = count(X for needs("a", X))', "N\n2\n"),
        ('name("a", "a")', "true\n"),
        ('relation mine(skill: Skill).\nmine("a").\nmine("a")', "true\n"),
    ],
)
def test_a_short_name_stands_for_the_id(repl, make_library, text, answer):
    make_library({}, {".claude-plugin/plugin.json": '{"name": "kit"}'})
    assert repl(text).out == answer


def test_a_short_name_is_saved_as_the_id_and_an_ambiguous_one_is_not_guessed(cli, make_library):
    plugins = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in ("kit", "lab")}
    root = make_library({"kit/skills/a": "depends-on: b", "kit/skills/b": "", "lab/skills/b": ""}, plugins)
    assert 'error if needs("kit:a", X)' in cli("-L", root, stdin='needs("a", X)\nenforce alone').out
    outcome = cli("query", 'needs(X, "b")', "-L", root)
    assert outcome.out == "X\n" and "did you mean `kit:b` or `lab:b`?" in outcome.err


def test_path_gives_each_step_with_its_line(repl, make_library):
    make_library({"apart": ""})
    assert repl("path c a").out.splitlines()[::2] == [
        "b depends_on c  declared, b/SKILL.md:4",
        "a depends_on b  declared, a/SKILL.md:4",
    ]
    outcome = repl("path a apart")
    assert (outcome.status, outcome.out, outcome.err) == (1, "", "nothing links a and apart\n")
