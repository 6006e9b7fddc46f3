"""The core cases of the package datalog-conformance, translated from its Prolog-like syntax."""

import re
from contextlib import closing
from functools import cache
from unittest.mock import patch

import pytest
import yaml
from datalog_conformance import plugin

from skilllog.dsl import RuleError, Source, as_literal, compile_rules
from skilllog.engine.datalog import Evaluator

from .given import Given

FOLDERS = ("basic", "errors", "negation", "recursion")
MOST_FACTS_FOR_PYDATALOG = 10_000

REASONS = {
    "arity_mismatch": "arity",
    "cyclic_negation": "stratification",
    "unbound_variable": "safety",
    "safety_violations": "safety",
    "SafetyViolationError": "safety",
}

# This case wants a variable that stands only under `not` refused. The nemo_negation_* cases share one program that has
# such variables and want it run. skilllog refuses them, and has `_` for what Nemo means, so they get that spelling.
CONTRADICTS_NEMO = "unsafe_negation_variable_only_in_negative_literal"

TOKEN = re.compile(r'"[^"]*"|:-|[A-Za-z]\w*\s*\(|\w+|\S')


@cache
def cases():
    # The package's pure-Python YAML loader takes most of a minute over these files.
    with patch.object(yaml, "safe_load", lambda text: yaml.load(text, yaml.CSafeLoader)):
        found = [pair for folder in FOLDERS for pair in plugin.discover_yaml_tests(plugin.get_tests_dir() / folder)]
    return {case.name: case for _, case in found}


def relation(name):
    """Keeps `A` and `a` apart, and clear of keywords."""
    return "r_" + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def translated(rule, lone_means_anything):
    tokens, words, depth = TOKEN.findall(rule.strip().removesuffix(".")), [], 0
    for token in tokens:
        if token == ":-":
            words.append("if")
        elif token == "," and not depth:
            words.append("and")
        elif token[0].isalpha() and token.endswith("("):
            words.append(relation(token[:-1].strip()) + "(")
        elif token[0].isalpha() and token != "not":
            words.append("_" if lone_means_anything and tokens.count(token) == 1 else f"V{token}")
        else:
            words.append(token)
        depth += token.endswith("(") - (token == ")")
    return " ".join(words) + "."


def value(scalar):
    return scalar if isinstance(scalar, str) else float(scalar)


def compiled(case, lone_means_anything):
    """Small fact sets are written as rule text and large ones are inputs."""
    lines, inputs = [translated(rule, lone_means_anything) for rule in case.program.rules], {}
    for name, stated in case.program.facts.items():
        rows = [tuple(map(value, row)) for row in stated]
        if len(rows) > 100:
            columns = (f"c{i}: {'Text' if isinstance(each, str) else 'Number'}" for i, each in enumerate(rows[0]))
            lines.append(f"input {relation(name)}({', '.join(columns)}).")
            inputs[relation(name)] = rows
        else:
            lines += [f"{relation(name)}({', '.join(map(as_literal, row))})." for row in rows]
    # In the suite a relation that nothing defines is empty. Here that is an error, so it is defined through itself.
    for name, args in sorted(set(re.findall(r"(r_\w+)\( ([^()]*)\)", "\n".join(lines)))):
        if not any(line.removeprefix("input ").startswith(f"{name}(") for line in lines):
            call = f"{name}({', '.join(f'X{i}' for i in range(args.count(',') + 1))})"
            lines.append(f"{call} if {call}.")
    return compile_rules([Source(case.name, "\n".join(lines))], None).program, Given(inputs)


def pytest_generate_tests(metafunc):
    if "refused" in metafunc.fixturenames:
        metafunc.parametrize("refused", [name for name, case in cases().items() if case.expect_error])
    if "name" in metafunc.fixturenames:
        sizes = {n: sum(map(len, case.program.facts.values())) for n, case in cases().items() if not case.expect_error}
        runs = [(name, "duckdb") for name in sizes]
        runs += [(name, "pydatalog") for name, size in sizes.items() if size <= MOST_FACTS_FOR_PYDATALOG]
        metafunc.parametrize(("name", "backend"), runs)


def test_all_core_cases_are_found():
    assert len(cases()) == 114
    assert CONTRADICTS_NEMO in cases()


def test_rows(name, backend):
    case = cases()[name]
    program, facts = compiled(case, lone_means_anything=name.startswith("nemo_negation_"))
    with closing(Evaluator(program, facts, backend)) as evaluator:
        for asked, rows in case.expect.items():
            assert set(evaluator.rows(program.relations[relation(asked)])) == {tuple(map(value, row)) for row in rows}


def test_refusal(refused):
    case = cases()[refused]
    with pytest.raises(RuleError) as raised:
        compiled(case, lone_means_anything=False)
    assert {each.code for each in raised.value.diagnostics} == {REASONS[case.expect_error]}


def test_nemo_programs_as_written_break_the_rule_that_another_case_demands():
    with pytest.raises(RuleError, match="`not` only tests values"):
        compiled(cases()["nemo_negation_projectedX"], lone_means_anything=False)
