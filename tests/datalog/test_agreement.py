"""Every back end against a naive evaluator. SKILLLOG_SEEDS=1000 runs more programs."""

import os
import random
import re
from contextlib import closing

import pytest

from skilllog.dsl import Source, compile_rules, possible
from skilllog.engine.datalog import ENGINES, Evaluator, NoFacts, explain

from .random_programs import DOMAIN, RandomProgram

SEEDS = range(int(os.environ.get("SKILLLOG_SEEDS", "40")))


def assert_well_founded(proof, tables):
    """Every fact in the proof is true, is stated or derived, and does not rest on itself."""
    above, proved = [], set()
    for depth, step in proof.outline():
        del above[depth:]
        assert step.holds is not False, proof
        if fact := re.fullmatch(r"([efuw]|p\d[ab]?)\(([\d, ]*)\)", step.text):
            assert tuple(map(int, re.findall(r"\d+", fact[2]))) in tables[fact[1]], proof
            assert step.text not in above, proof
            assert step.line or step.text in proved, proof
            assert step.kind != "rule" or step.because, proof
            proved.add(step.text)
        above.append(step.text)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_program(seed, engine):
    program, chance = RandomProgram(seed), random.Random(seed)
    rules = compile_rules([Source("random.skl", program.text)], None)
    derived = {name: rows for name, rows in program.tables.items() if name.startswith("p")}

    def call(name, args):
        return rules.query(f"{name}({', '.join(map(str, args))})")

    with closing(Evaluator(rules.program, NoFacts(), engine)) as evaluator:
        # Questions with constants come first, from the top down, while there is still something to narrow.
        for name, rows in reversed(derived.items()):
            other = tuple(chance.choices(DOMAIN, k=program.arity[name]))
            pattern = tuple(value if chance.random() < 0.5 else None for value in max(rows, default=other))
            matching = [row for row in rows if all(want in (None, got) for want, got in zip(pattern, row, strict=True))]
            assert evaluator.rows(rules.program.relations[name], pattern) == sorted(matching), program.text
            for row in [*chance.sample(sorted(rows), min(len(rows), 1)), other]:
                why = explain(evaluator, call(name, row))
                assert why.holds == (row in rows), program.text
                if why.holds:
                    assert_well_founded(why, program.tables)
                for _, step in why.outline():
                    if step.kind == "rule" and not step.holds:
                        assert any(below.holds is False for below in step.because), why
        for name, rows in derived.items():
            assert evaluator.rows(rules.program.relations[name]) == sorted(rows), program.text
            everything = call(name, "ABC"[: program.arity[name]])
            assert evaluator.count(possible(everything.rules)) == len(rows)


def test_the_programs_cover_the_language_and_derive_rows():
    programs = [RandomProgram(seed) for seed in range(40)]
    text = "\n".join(program.text for program in programs)
    for construct in [
        "not (",
        " or ",
        "subset",
        " in [",
        " not in [",
        "first(",
        '"{V',
        "} != {",
        "count(",
        "sum(",
        "mean(",
        "split(",
        "capture(",
        " / ",
        "min Number",
        "max Number",
    ]:
        assert construct in text
    tables = [rows for program in programs for name, rows in program.tables.items() if name.startswith("p")]
    assert sum(map(bool, tables)) > len(tables) / 2
