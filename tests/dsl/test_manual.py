"""Runs the examples in docs/language.md, and holds its tables to the code."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from skilllog.dsl import AGGREGATORS, ALGORITHMS, FUNCTIONS, MAX_TEXT_LENGTH, Source, as_literal, format_rules
from skilllog.dsl.lowering import MAX_ARGUMENTS, MAX_BRANCHES, MAX_LITERALS, MAX_NESTED_LITERALS
from skilllog.dsl.parser import MAX_NESTING
from skilllog.dsl.statements import MAX_LITERALS_TOGETHER
from skilllog.engine.datalog import ENGINES, Evaluator, Limits, NoFacts, explain, run_test
from skilllog.engine.datalog.proofs.prover import MAX_PROOF_DEPTH
from skilllog.rules import PACKS

from .written import answer, compiled, errors

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "language.md").read_text(encoding="utf-8")


def blocks(kind):
    return list(re.finditer(rf"```{kind}(?: file=\S+)?\n(.*?)```", MANUAL, re.DOTALL))


@pytest.mark.parametrize("text", [block[1] for block in blocks("skl")], ids=lambda text: text[:30])
def test_example(text):
    rules = compiled(text, {name: path.read_text(encoding="utf-8") for name, path in PACKS.items()})
    assert rules.program.warnings == ()
    assert format_rules(Source("main.skl", text)) == text
    tests = [test for test in rules.tests if not test.span.source.pack]
    queries = re.findall(r"^(\? .*\.)  # (.*)", text, re.MULTILINE)
    assert tests or queries
    for test in tests:
        assert run_test(rules, test, ENGINES, Limits()).failures == ()
    for query, expected in queries:
        rows = [row if isinstance(row, tuple) else [row] for row in answer(rules, query)]
        assert "; ".join(", ".join(map(as_literal, row)) for row in rows) == expected


@pytest.mark.parametrize("block", blocks("why"))
def test_explanation_of_the_example_above_it(block):
    rules = compiled([each for each in blocks("skl") if each.end() < block.start()][-1][1])
    with closing(Evaluator(rules.program, NoFacts())) as evaluator:
        assert f"{explain(evaluator, rules.query(block[1][2 : block[1].index(')') + 1]))}\n" == block[1]


def test_the_opening_task(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("team.skl").write_text(blocks("skl")[0][1])
    command, result = blocks("console")[0][1].splitlines()
    assert result in cli(*command.split()[2:]).out


def test_error():
    [block] = blocks("error")
    assert f"{errors(block[1].splitlines()[1].strip())[0]}\n" == block[1]


def test_declarations():
    written = re.findall(r"^\| `((?:input|action|relation) .*?)` \|", MANUAL, re.MULTILINE)
    assert len(compiled("\n".join([*written, 'link("a", "b").'])).program.relations) == 7


def test_every_built_in_is_documented():
    assert [name for name in [*FUNCTIONS, *AGGREGATORS, *ALGORITHMS] if f"`{name}(" not in MANUAL] == []


def test_the_stated_limits_are_the_real_ones():
    section = (DOCS / "limits.md").read_text(encoding="utf-8").split("\n## Rules\n")[1].split("\n## ")[0]
    stated = re.findall(r"\| ([\d,]+)[^|]*\|$", section, re.MULTILINE)
    running = [Limits().seconds, Limits().megabytes, Limits().rows, MAX_TEXT_LENGTH]
    size = [MAX_NESTING, MAX_BRANCHES, MAX_LITERALS, MAX_NESTED_LITERALS, MAX_LITERALS_TOGETHER, MAX_ARGUMENTS]
    assert stated == [f"{limit:,}" for limit in [*running, *size, MAX_PROOF_DEPTH]]
