"""The default engine starts in memory, and DuckDB must be able to take over at any point."""

import subprocess
import sys
from contextlib import closing

import pytest

from skilllog.dsl import Source, compile_rules
from skilllog.engine.datalog import Evaluator, NoFacts, explain
from skilllog.engine.datalog.backends import lazy

from ..dsl.written import compiled
from .given import Given
from .random_programs import RandomProgram

CHAIN = Given({"link": [(float(n), float(n + 1)) for n in range(30)] + [(0.0, 20.0)]})
RECURSIONS = {
    "linear": "r(A, B) if link(A, B). r(A, C) if link(A, B) and r(B, C).",
    "doubling": "r(A, B) if link(A, B). r(A, C) if r(A, B) and r(B, C).",
    "mutual": "r(A, B) if link(A, B). s(A, C) if r(A, B) and link(B, C). r(A, C) if s(A, B) and link(B, C).",
    "least": "relation r(a: Number, n: min Number). r(0, 0). r(B, N + (B - A) * (B - A)) if r(A, N) and link(A, B).",
}


@pytest.fixture
def moved(monkeypatch):
    """For each table that DuckDB takes over, the last round in it."""
    rounds, hand_over = {}, lazy.LazyBackend._hand_over

    def noting(self):
        rounds.update({name: table.last_round for name, table in self._backend.tables.items()})
        hand_over(self)

    monkeypatch.setattr(lazy.LazyBackend, "_hand_over", noting)
    return rounds


@pytest.mark.parametrize("name", RECURSIONS)
def test_in_the_middle_of_a_recursion(name, moved, monkeypatch):
    rules = compiled("input link(a: Number, b: Number). " + RECURSIONS[name])
    relation = rules.program.relations["r"]

    def results(engine):
        with closing(Evaluator(rules.program, CHAIN, engine)) as evaluator:
            rows = evaluator.rows(relation)
        with closing(Evaluator(rules.program, CHAIN, engine)) as evaluator:
            return rows, str(explain(evaluator, rules.query("r(A, B) and A + B > 25")))

    expected = results("duckdb")
    monkeypatch.setattr(lazy, "BUDGET", 1_500)
    assert results("auto") == expected
    assert 0 < moved["r"] < 10


@pytest.mark.parametrize("seed", range(12))
def test_at_any_point_of_a_random_program(seed, moved, monkeypatch):
    program = RandomProgram(seed)
    rules = compile_rules([Source("random.skl", program.text)], None)
    for budget in (450, 1_100, 2_500):
        monkeypatch.setattr(lazy, "BUDGET", budget)
        with closing(Evaluator(rules.program, NoFacts())) as evaluator, evaluator.question():
            for name in filter(lambda name: name.startswith("p"), program.tables):
                assert evaluator.rows(rules.program.relations[name]) == sorted(program.tables[name]), program.text
    assert moved


def test_each_question_has_the_whole_budget(moved, monkeypatch):
    monkeypatch.setattr(lazy, "BUDGET", 1_000)
    program = compiled("input link(a: Number, b: Number).").program
    with closing(Evaluator(program, CHAIN)) as evaluator:
        assert {len(evaluator.rows(program.relations["link"])) for _ in range(50)} == {31}
    assert not moved


@pytest.mark.parametrize(("size", "uses_duckdb"), [(100, False), (lazy.MAX_ROWS + 1, True)])
def test_the_size_of_a_table_chooses_the_back_end(tmp_path, size, uses_duckdb):
    (tmp_path / "n.csv").write_text("\n".join(["n", *map(str, range(size))]))
    (tmp_path / "job.skl").write_text('input n(n: Number) from "n.csv". ? N = count(X for n(X)).')
    script = "import sys, skilllog; print(skilllog.Library.run('job.skl').tables[0].rows, 'duckdb' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == f"[({size},)] {uses_duckdb}\n", done.stderr
