"""A whole number is exact or refused, on every back end and in every way in or out."""

import json
from contextlib import closing

import pytest

from skilllog.engine.datalog import ENGINES, Evaluator, LimitExceeded, NoFacts

from .written import compiled, errors

TOP = 2**53
STORED = f'stored("vault", {TOP - 1}). stored("inbox", 4). stored("debt", -{TOP - 1}). stored("huge", {2**60}).'


@pytest.fixture(params=ENGINES)
def run(request, cli, tmp_path):
    def run(text, *more):
        (tmp_path / "job.skl").write_text(text)
        return cli("run", tmp_path / "job.skl", "--engine", request.param, *more)

    return run


@pytest.mark.parametrize(
    ("value", "exact"),
    [
        (f"{TOP - 1} + 1", TOP),
        (f"{TOP} + 2", TOP + 2),
        (f"{TOP} * 1024", TOP * 1024),
        (f"{2**70} / 4", 2**68),
        (f"floor({TOP - 1} / 3)", (TOP - 1) // 3),
        ("1e18 * 0.1", 10**17),
        ('sum(N for stored(K, N) and K != "huge")', 4),
        (f'mean(N for stored(K, _) and N = {TOP - 1} and K != "debt")', TOP - 1),
        (f'number("{2**60}")', 2**60),
    ],
)
def test_exact(run, value, exact):
    rules = f"{STORED} ? X = {value} and T = text(X)."
    assert run(rules, "--format", "json").out == json.dumps([[{"X": exact, "T": str(exact)}]]) + "\n"
    assert run(rules).out.split()[-2:] == [str(exact)] * 2


@pytest.mark.parametrize(
    "value",
    [
        f"{TOP - 1} + 4",
        f"0 - {TOP} - 1",
        f"{TOP} + 1 - 2",
        "4294967297 * 4294967297",
        f"{TOP - 2} * 1.5",
        f"{2**60} / 3",
        "sum(N for stored(_, N) and N > 0 and N < 1e17)",
        "mean(N for stored(_, N) and N > 9)",
        f'number("{TOP + 1}")',
    ],
)
def test_refused(run, value):
    done = run(f"{STORED}\n? X = {value}.")
    assert (done.status, done.out) == (2, "")
    assert "job.skl:2" in done.err and "whole numbers are exact up to 9,007,199,254,740,992" in done.err


EXCLUDED = f"""
    n({TOP}). n(1). ok(1). ok(7). ok(8). link(1, 2).
    cell("id", "1234567890123456789"). cell("size", "2"). numeric("size"). numeric("a"). numeric("b").
    bytes("id", {TOP}). bytes("id", 1). bytes("size", 2).
    r(1). r({TOP}). r(X + 1) if r(X) and link(X, _).
"""


@pytest.mark.parametrize(
    "query",
    [
        "numeric(K) and cell(K, T) and X = number(T)",
        "n(A) and ok(A) and X = A + 1",
        "n(A) and X = A + 1 and A < 100",
        "n(A) and ok(A) and not A + 1 = 9 and X = 2",
        "X = max(A + 1 for n(A) and ok(A))",
        "bytes(K, _) and X = sum(N for bytes(K, N)) and numeric(K)",
        "r(X) and X > 1 and X < 9",
    ],
)
def test_a_number_on_a_row_that_the_rule_excludes_is_no_fault(run, query):
    assert {row["X"] for row in run(f"{EXCLUDED} ? {query}.", "--format", "json").json[0]} == {2}


def test_a_number_inside_a_negation_is_refused_too(run):
    assert "too large to be exact" in run(f"{EXCLUDED} ? n(A) and not A + 1 = 9.").err


def test_neighbours_compare_exactly(run):
    done = run(f"n({TOP - 1}). n({TOP}). n({TOP + 2}). ? n(A) and n(B) and B - A = 1 and A < B.", "--format", "json")
    assert done.json == [[{"A": TOP - 1, "B": TOP}]]


def test_scientific_notation_keeps_its_meaning(run):
    assert run("? X = 1e300 * 10. ? X = 1e308 * 10.", "--format", "json").out == '[[{"X": 1e+301}], []]\n'


@pytest.mark.parametrize("written", [str(TOP + 1), f"{TOP + 1}.0", "9.007199254740993e15"])
def test_a_number_that_would_be_rounded_is_refused_wherever_it_is_written(cli, tmp_path, make_library, written):
    assert errors(f"p({written}).")[0].message == "this number is too large"
    (tmp_path / "n.csv").write_text(f"n\n1\n{written}\n")
    (tmp_path / "csv.skl").write_text('input n(n: Number) from "n.csv". ? n(X).')
    assert f"n.csv:3: {written} in `n` is too large" in cli("run", tmp_path / "csv.skl").err
    (tmp_path / "param.skl").write_text("param $n = 1. ? X = $n.")
    assert "`n` is too large" in cli("run", tmp_path / "param.skl", "--param", f"n={written}").err
    root = make_library({"a": ""}, {"skilllog.toml": f"[params]\nmost_listed = {written}"})
    assert "`most_listed` is too large" in cli("check", "-L", root).err


@pytest.mark.parametrize("engine", ENGINES)
def test_a_recursion_is_stopped_at_the_first_rounded_value(engine):
    program = compiled("n(1). n(X * 3) if n(X).").program
    with closing(Evaluator(program, NoFacts(), engine)) as evaluator, pytest.raises(LimitExceeded) as raised:
        evaluator.rows(program.relations["n"])
    assert f"stopped `n` (main.skl:1): {3**33} * 3 is too large to be exact" in str(raised.value)
