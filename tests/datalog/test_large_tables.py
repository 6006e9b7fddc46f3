"""What is done for large tables, holding skills as numbers and guarding joins, changes no answer."""

import random
from contextlib import closing

import pytest

from skilllog import Library
from skilllog.dsl import Source, as_literal, compile_rules, possible
from skilllog.engine.datalog import Evaluator, Limits, explain
from skilllog.engine.datalog.backends.duckdb import DuckDB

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

two(A, C) if link(A, B) and link(B, C).
far(A, C) if two(A, B) and two(B, C) and not two(A, C).
from_few(A, B) if reach(A, B) and few(A).
to_few(A, B) if reach(A, B) and few(B) and not far(A, B).
between(A, B, T) if label(A, T) and few(B) and far(A, B) and not reach(B, A).
round_trip(A) if few(A) and reach(A, A).
reached(A, count(B for reach(A, B))) if few(A).
few_cost(A, C) if label(A, _) and cost(A, C).
priced_alike(A, B) if price(A, P) and cost(B, P).
grown(A) if few(A) or grown(B) and two(B, A) and label(A, _).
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
    found = {}
    # Each is asked first, since a relation that is computed already needs no guard.
    for name, relation in rules.program.relations.items():
        with closing(Evaluator(rules.program, Given(tables), "duckdb")) as evaluator:
            rows = evaluator.rows(relation)
            fact = f"{name}({', '.join(map(as_literal, rows[-1]))})" if rows else None
            found[name] = rows, fact and str(explain(evaluator, rules.query(fact)))
    with closing(Evaluator(rules.program, Given(tables), "duckdb")) as evaluator:
        narrowed = evaluator.rows(rules.program.relations["reach"], (tables["link"][0][0], None))
        return found, narrowed, evaluator.count(possible(rules.query("reach(A, _) and few(A)").rules))


def take_as_large(monkeypatch, rows):
    monkeypatch.setattr("skilllog.engine.datalog.backends.duckdb.CODED_FROM", rows)
    monkeypatch.setattr("skilllog.engine.datalog.evaluator.GUARDED_FROM", rows)
    monkeypatch.setattr("skilllog.engine.datalog.evaluator.GUARD_SHARE", 1000)


@pytest.mark.parametrize("seed", range(3))
def test_every_construct(seed, monkeypatch):
    plain = answers(seed)
    for rows in (1, 10):
        take_as_large(monkeypatch, rows)
        assert answers(seed) == plain


def test_the_bundled_packs(example, monkeypatch, tmp_path):
    def results():
        with Library.open(example, engine="duckdb", store=tmp_path / "log") as library:
            return library.check(), library.health(), library.maintain()

    plain = results()
    take_as_large(monkeypatch, 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert results() == plain


def test_a_small_table_keeps_a_huge_join_from_being_listed():
    text = """
        input kind(skill: Skill, kind: Text).
        input old(skill: Skill).
        pair(A, B) if kind(A, K) and kind(B, K) and A != B.
        other(A, B) if pair(A, B) and not kind(B, "rare").
        affected(B) if other(A, B) and old(A).
        lonely(A) if old(A) and not pair(A, _).
    """
    program = compile_rules([Source("t.skl", text)], None).program
    facts = Given({"kind": [(f"s{n}", "common") for n in range(30_000)], "old": [("s1",), ("gone",)]})
    with closing(Evaluator(program, facts, limits=Limits(megabytes=300))) as evaluator:
        assert len(evaluator.rows(program.relations["affected"])) == 29_999
        assert evaluator.rows(program.relations["lonely"]) == [("gone",)]


@pytest.mark.parametrize("condition", ["Z = X + Y and Z > 0", "X * Y >= 0", "not (X + 1 < Y - 99)", "contains(A, E)"])
@pytest.mark.parametrize("coded_from", [1, 5_000, 50_000])
def test_a_condition_on_the_ends_of_a_chain_pairs_no_tables(condition, coded_from, monkeypatch):
    text = f"""
        input link(a: Skill, b: Skill).
        input price(skill: Skill, amount: Number).
        input start(skill: Skill, amount: Number).
        short(A, E) if start(A, X) and link(A, E) and price(E, Y) and {condition}.
        long(A, E) if start(A, X) and link(A, B) and link(B, C) and link(C, E) and price(E, Y) and {condition}.
    """
    chance, names = random.Random(0), [f"s{n}" for n in range(2_000)]
    prices = [(name, float(chance.randint(1, 9))) for name in names]
    links = [tuple(chance.choices(names, k=2)) for _ in range(6_000)]
    plans, fetch = [], DuckDB._fetch

    def explaining(self, sql, parameters):
        plans.append(str(fetch(self, f"EXPLAIN {sql}", parameters)).lower())
        return fetch(self, sql, parameters)

    monkeypatch.setattr(DuckDB, "_fetch", explaining)
    monkeypatch.setattr("skilllog.engine.datalog.backends.duckdb.CODED_FROM", coded_from)
    program = compile_rules([Source("t.skl", text)], None).program
    with closing(
        Evaluator(program, Given({"link": links, "price": prices, "start": prices[:300]}), "duckdb")
    ) as evaluator:
        for name in ("short", "long"):
            evaluator.rows(program.relations[name])
    assert any("hash join" in plan for plan in plans)
    assert not any("cross product" in plan or "nl join" in plan for plan in plans)
