"""Runaway rules, under limits low enough to reach at once."""

import json
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import repeat
from threading import Timer

import pytest

from skilllog.dsl import CALLABLES
from skilllog.engine.datalog import ENGINES, Cancelled, Evaluator, LimitExceeded, Limits, NoFacts, explain, run_test
from skilllog.engine.datalog.algorithms import IMPLEMENTATIONS, Algorithm

from ..dsl.written import compiled

DIGITS = " ".join(f"d({number})." for number in range(300)) + " fine(X) if d(X) and X < 1.\n"
FIVE = "d(A) and d(B) and d(C) and d(D) and d(E)"
ENDLESS = {
    "counting": "n(0). n(X + 1) if n(X).",
    "improving": "relation n(value: max Number). n(0). n(X + 1) if n(X).",
    "searching": f"n(A) if {FIVE} and A * B * C * D + E < 0.",
    "searching again": f'n(X) if X = capture("{"a" * 300_000}", "a*b|a").',
    "calling back": f'n(A) if {FIVE} and lower(text(A * B + C * D + E)) = "x".',
}

pytestmark = pytest.mark.parametrize("engine", ENGINES)


def stopped(text, engine, limits):
    """The message. The evaluator must be of use afterwards."""
    program = compiled(DIGITS + text).program
    with closing(Evaluator(program, NoFacts(), engine, limits)) as evaluator:
        with pytest.raises(LimitExceeded) as raised:
            evaluator.rows(program.relations["n"])
        evaluator.watch.limits = Limits()
        assert evaluator.rows(program.relations["fine"]) == [(0,)]
    return str(raised.value)


@pytest.mark.parametrize("name", ENDLESS)
def test_time(name, engine):
    message = stopped(ENDLESS[name], engine, Limits(seconds=0.3))
    assert message.startswith("stopped `n` (main.skl:2): it ran for more than 0.3 seconds")


def test_time_spent_waiting_for_the_processor_does_not_count(engine, monkeypatch):
    def held_up(text):
        time.sleep(1.2)
        return text

    monkeypatch.setitem(CALLABLES, "trim", replace(CALLABLES["trim"], apply=held_up))
    program = compiled('word("a"). n(trim(X)) if word(X).').program
    with closing(Evaluator(program, NoFacts(), engine)) as evaluator:
        evaluator.rows(program.relations["word"])  # starts the back end
        evaluator.watch.limits = Limits(seconds=1)
        assert evaluator.rows(program.relations["n"]) == [("a",)]


def test_memory(engine):
    text = f'n(concat("{"x" * 90_000}", text(A), "-", text(B))) if d(A) and d(B).'
    assert stopped(text, engine, Limits(megabytes=60)).startswith("stopped `n` (main.skl:2): it needs more than 60 MB")


@pytest.mark.parametrize("step", ["concat(X, X)", 'substitute(X, "a", "aaa")', "join(Y for Y = X or Y = upper(X))"])
def test_text_that_doubles(step, engine):
    message = stopped(f'n("a"). n({step}) if n(X).', engine, Limits())
    assert message == "stopped `n` (main.skl:2): it builds a text of more than 100,000 characters"


def test_rows(engine):
    assert "more than 100 rows" in stopped("n(X) if d(X).", engine, Limits(rows=100))


def test_the_rule_that_runs_away_is_named_and_not_its_reader(engine):
    message = stopped("n(X) if up(X).\nup(0).\nup(X + 1) if up(X).", engine, Limits(seconds=0.3))
    assert message.startswith("stopped `up` (main.skl:4)")


def test_an_algorithm_is_stopped_too(engine, monkeypatch):
    monkeypatch.setitem(IMPLEMENTATIONS, "layers", Algorithm(lambda network: repeat((0.0, 0.0)), None))
    text = "relation n(a: Number, layer: Number) from layers(e).\ne(1, 2)."
    assert stopped(text, engine, Limits(seconds=1)).startswith("stopped `n` (main.skl:2)")


def test_why_is_stopped_too(engine):
    rules = compiled(ENDLESS["counting"])
    evaluator = Evaluator(rules.program, NoFacts(), engine, Limits(seconds=0.3))
    with closing(evaluator), pytest.raises(LimitExceeded, match="stopped `n`"):
        explain(evaluator, rules.query("n(-1)"))


def test_an_inline_test_that_runs_away_fails(engine):
    rules = compiled(ENDLESS["counting"] + ' test "t" { expect n(-1). }')
    [failure] = run_test(rules, rules.tests[0], [engine], Limits(seconds=0.3)).failures
    assert failure.message.startswith("stopped `n`")


def test_another_thread_can_cancel(engine):
    class Cancelling(NoFacts):
        def rows(self, relation):
            Timer(0.2, evaluator.cancel).start()
            return [(0.0,)]

    program = compiled("input start(n: Number). n(X) if start(X). n(X + 1) if n(X).").program
    with closing(Evaluator(program, Cancelling(), engine)) as evaluator:
        with pytest.raises(Cancelled):
            evaluator.rows(program.relations["n"])
        assert evaluator.rows(program.relations["start"]) == [(0,)]


INTERRUPTED = """
import json, os, signal, sys, threading
from skilllog.dsl import Source, compile_rules
from skilllog.engine.datalog import Evaluator, NoFacts

signal.signal(signal.SIGINT, signal.default_int_handler)
for text in json.load(sys.stdin):
    program = compile_rules([Source("main.skl", text)], None).program
    evaluator = Evaluator(program, NoFacts(), sys.argv[1])
    evaluator.rows(program.relations["d"])
    try:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        evaluator.rows(program.relations["n"])
    except KeyboardInterrupt:
        print(evaluator.rows(program.relations["fine"], limit=1) == [(0,)])
    evaluator.close()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself Ctrl-C there")
def test_ctrl_c(engine):
    command, texts = [sys.executable, "-c", INTERRUPTED, engine], [DIGITS + text for text in ENDLESS.values()]
    finished = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True, timeout=120)
    assert (finished.stdout.split(), finished.stderr) == (["True"] * len(ENDLESS), "")
