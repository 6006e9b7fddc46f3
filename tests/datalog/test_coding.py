"""Holding skills as numbers changes no answer."""

import random
from contextlib import closing

import pytest

from skilllog import Library
from skilllog.dsl import Source, compile_rules, possible
from skilllog.engine.datalog import Evaluator, duckdb_backend, explain

from .given import Given

RULES = """
input link(a: Skill, b: Skill).
input few(a: Skill).
input label(a: Skill, text: Text).
input price(a: Skill, amount: Number).

reach(A, B) if link(A, B).
reach(A, C) if link(A, B) and reach(B, C).
both_ways(A, B) if link(A, B) or both_ways(B, A).
mixed(A) if link(A, _) and not few(A) or few(A) and not link(_, A).
constants(A) if link(A, "s1") or link("nobody", A) or link(A, B) and B = "s2" and A != "nobody".
ordered(A, B) if link(A, B) and A < B and A != B.
texts(A, T) if link(A, B) and T = concat(A, B) and not contains(B, "1").
copied(C) if link(A, _) and C = A and not link(C, C).
as_text(A) if label(_, T) and link(A, T).
turns_to_text(A, B) if link(A, B) or turns_to_text(A, C) and label(C, B).
counted(A, count(B for link(A, B)), sum(P for link(A, B) and price(B, P))) if few(A).
either(A, count(B for link(A, B) or few(B)), sum(1 for link(B, A) or few(C))) if price(A, _).
first(A, min(B for link(A, B)), join(B for link(B, A))) if link(A, _).
is_first(A, B) if link(A, B) and B = min(C for link(A, C)).
nested(A) if few(A) and not (link(A, B) and not (link(B, C) and few(C) and C != A)).
twins(A, B) if price(A, _) and price(B, _) and {X for link(A, X)} subset {X for link(B, X)}.
relation cost(a: Skill, amount: min Number).
cost(A, P) if price(A, P) and few(A).
cost(A, C + P) if cost(B, C) and link(A, B) and price(A, P).
"""


def answers(seed):
    chance, names = random.Random(seed), [f"s{n}" for n in range(12)]
    tables = {
        "link": [tuple(chance.choices(names, k=2)) for _ in range(16)],
        "few": [("alone",), *((name,) for name in chance.sample(names, 3))],
        "label": [(name, chance.choice([*names, "other"])) for name in names[:7]],
        "price": [(name, float(chance.randint(1, 5))) for name in ["priced", *names]],
    }
    rules = compile_rules([Source("rules.skl", RULES)], None)
    with closing(Evaluator(rules.program, Given(tables))) as evaluator:
        narrowed = evaluator.rows(rules.program.relations["reach"], (tables["link"][0][0], None))
        proof = explain(evaluator, rules.query('reach("{}", "{}")'.format(*narrowed[-1])))
        found = {name: evaluator.rows(relation) for name, relation in rules.program.relations.items()}
        return narrowed, str(proof), found, evaluator.count(possible(rules.query("reach(A, _)").rules))


@pytest.mark.parametrize("coded_from", [1, 10])
@pytest.mark.parametrize("seed", range(4))
def test_every_construct(seed, coded_from, monkeypatch):
    plain = answers(seed)
    monkeypatch.setattr(duckdb_backend, "CODED_FROM", coded_from)
    assert answers(seed) == plain


def test_the_bundled_packs(example, monkeypatch, tmp_path):
    def results():
        with Library.open(example, store=tmp_path / "log") as library:
            return library.check(), library.health(), library.maintain()

    plain = results()
    monkeypatch.setattr(duckdb_backend, "CODED_FROM", 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert results() == plain
