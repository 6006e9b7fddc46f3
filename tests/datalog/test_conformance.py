"""The core cases of the package datalog-conformance, translated from its Prolog-like syntax."""

import os
import re
from contextlib import closing
from functools import cache, lru_cache
from importlib.metadata import distribution
from typing import NamedTuple

import pytest
import yaml

from skilllog.dsl import RuleError, Source, as_literal, compile_rules
from skilllog.engine.datalog import Evaluator, Limits

from .given import Given

SUITE = distribution("datalog-conformance").locate_file("datalog_conformance/_tests")
FOLDERS = ("basic", "errors", "negation", "recursion")

# Only DuckDB finishes hmmer in good time. The lubm cases take pyDatalog a minute, and SKILLLOG_SLOW=1 adds them.
SLOW_ON_PYDATALOG = ("souffle_hmmer_",) if os.environ.get("SKILLLOG_SLOW") else ("souffle_hmmer_", "souffle_lubm_")

REASONS = {
    "arity_mismatch": "arity",
    "cyclic_negation": "stratification",
    "unbound_variable": "safety",
    "safety_violations": "safety",
    "SafetyViolationError": "safety",
}

# This case wants a variable that stands only under `not` refused. The nemo_negation_* cases share one program that has
# such variables, and want it run. skilllog refuses it as written, so each `not p(...)` in it is put in a conjunction,
# whose variables are its own.
CONTRADICTS_NEMO = "unsafe_negation_variable_only_in_negative_literal"

TOKEN = re.compile(r'"[^"]*"|:-|[<>!]=|[A-Za-z]\w*\s*\(|\w+|\S')


class Case(NamedTuple):
    name: str
    facts: dict
    rules: list
    expect: dict | None
    error: str | None


@cache
def files():
    """The file of each case. Parsing the 20 MB of YAML is left until a case runs."""
    paths = sorted(path for folder in FOLDERS for path in (SUITE / folder).glob("*.yaml"))
    return {name: path for path in paths for name in re.findall(r"\n[- ]*name: (\w+)", "\n" + path.read_text("utf-8"))}


@lru_cache(maxsize=1)
def cases_in(path):
    suite = yaml.load(path.read_text("utf-8"), yaml.CSafeLoader)
    return {
        each["name"]: Case(
            each["name"],
            each["program"]["facts"],
            each["program"]["rules"],
            each.get("expect"),
            each.get("expect_error"),
        )
        for each in suite.get("tests", [suite])
    }


def case_called(name):
    return cases_in(files()[name])[name]


def relation(name):
    """Keeps `A` and `a` apart, and clear of keywords."""
    return "r_" + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def translated(rule, has_text):
    tokens, words, depth = TOKEN.findall(rule.strip().removesuffix(".")), [], 0
    for token in tokens:
        if token == ":-":
            words.append("if")
        elif token == "," and not depth:
            words.append("and")
        elif token[0].isalpha() and token.endswith("("):
            words.append(relation(token[:-1].strip()) + "(")
        elif token[0].isalpha() and token != "not":
            words.append(f"V{token}")
        elif re.fullmatch(r'"\d+"', token) and not has_text:
            words.append(token[1:-1])  # Soufflé's symbols lost their quotes in the facts, and kept them in the rules
        else:
            words.append(token)
        depth += token.endswith("(") - (token == ")")
    return " ".join(words) + "."


def value(scalar):
    return scalar if isinstance(scalar, str) else float(scalar)


def compiled(case, local_negation=False):
    """Small fact sets are written as rule text and large ones are inputs."""
    has_text = any(isinstance(each, str) for rows in case.facts.values() for row in rows for each in row)
    lines, inputs = [translated(rule, has_text) for rule in case.rules], {}
    if local_negation:
        lines = [re.sub(r"not (\w+\([^()]*\))", r"not (\1 and 1 = 1)", line) for line in lines]
    for name, stated in case.facts.items():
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


def runs():
    for name, path in files().items():
        if path.parent.name != "errors":
            yield from ((name, engine) for engine in ("auto", "duckdb"))
            if not name.startswith("souffle_hmmer_"):
                yield name, "memory"
            if not name.startswith(SLOW_ON_PYDATALOG):
                yield name, "pydatalog"


def test_all_core_cases_are_found():
    assert len(files()) == 114


@pytest.mark.parametrize(("name", "backend"), list(runs()))
def test_rows(name, backend):
    case = case_called(name)
    program, facts = compiled(case, local_negation=name.startswith("nemo_negation_"))
    assert case.expect
    with closing(Evaluator(program, facts, backend, Limits(seconds=120))) as evaluator:
        for asked, rows in case.expect.items():
            assert set(evaluator.rows(program.relations[relation(asked)])) == {tuple(map(value, row)) for row in rows}


@pytest.mark.parametrize("name", [name for name, path in files().items() if path.parent.name == "errors"])
def test_refusal(name):
    case = case_called(name)
    with pytest.raises(RuleError) as raised:
        compiled(case)
    assert {each.code for each in raised.value.diagnostics} == {REASONS[case.error]}


@pytest.mark.parametrize("name", [CONTRADICTS_NEMO, "nemo_negation_projectedX"])
def test_the_contradicting_cases_are_refused_as_written_for_one_reason(name):
    with pytest.raises(RuleError, match="`not` only tests values"):
        compiled(case_called(name))
