"""Look-ups, their consequences and their cache, against the evaluator. SKILLLOG_SEEDS=1000 runs more programs."""

import os
import random
import re
from collections import defaultdict
from contextlib import closing, suppress

import pytest

from skilllog import Library, Refused
from skilllog.dsl import Location, Source, compile_rules
from skilllog.engine.datalog import (
    Change,
    Evaluator,
    HypotheticalLookup,
    Lookup,
    NoFacts,
    Prover,
    RowSet,
    TooMuchWork,
    consequences,
)
from skilllog.engine.workspace import store

from ..datalog.random_programs import DOMAIN, RandomProgram
from ..datalog.test_agreement import assert_well_founded

GRAPHS = """
input e(a: Skill, b: Skill). input f(a: Skill, b: Skill).
relation p0(a: Skill, b: Skill, cycle: Text) from cycles(e).
relation p1(a: Skill, leader: Skill) from strong_components(e).
relation p2(a: Skill, leader: Skill) from weak_components(f).
relation p3(a: Skill, b: Skill). p3(A, B) if e(A, B) or e(A, C) and p3(C, B).
relation p4(a: Skill, b: Skill). p4(A, B) if f(A, B) or p4(B, A).
relation p5(a: Skill, b: Skill). p5(A, B) if p3(A, B) and not p4(A, B) and not p0(A, B, _).
relation p6(a: Skill, b: Skill). p6(A, B) if f(A, B) or p6(A, C) and p6(C, B).
relation p7(a: Skill, n: max Number). p7(A, N) if p3(A, B) and N = count(C for p6(B, C)).
"""


class Stated(NoFacts):
    def __init__(self):
        self.tables = defaultdict(RowSet)

    def rows(self, relation):
        return list(self.tables[relation.id])

    def matching(self, relation, pattern):
        return self.tables[relation.id].matching(pattern)

    def is_keyed(self, relation):
        return True

    def keys(self, relation):
        return {row[0] for row in self.tables[relation.id]}

    def origin(self, relation, row):
        return Location("facts.csv", 1) if row in self.tables[relation.id] else None

    def flip(self, chance, relation, domain, count):
        """A random change, not yet made."""
        table = self.tables[relation.id]
        rows = {tuple(chance.choices(domain, k=relation.arity)) for _ in range(count)}
        rows.update(chance.sample(sorted(table), min(len(table), chance.randrange(3))))
        return Change({row: "" for row in rows if row not in table}, {row for row in rows if row in table})


def follow_random_changes(text, domain, chance):
    """Holds each foreseen change, and the cache once it has taken that in, to a full evaluation."""
    program, facts = compile_rules([Source("random.skl", text)], None).program, Stated()
    relations, lookup = list(program.relations.values()), Lookup(program, facts)
    inputs = [each for each in relations if each.kind == "input"]
    with closing(Evaluator(program, facts)) as evaluator:
        old = {each: set(evaluator.rows(each)) for each in relations}
        for turn in range(5):
            changed = chance.sample(inputs, 1) if turn else inputs
            changes = {each.id: facts.flip(chance, each, domain, 2 if turn else 8) for each in changed}
            after, foreseen = HypotheticalLookup(lookup, changes), {}
            for each in relations:
                with suppress(TooMuchWork), after.question():  # a recursive min or max is the evaluator's
                    foreseen |= consequences(HypotheticalLookup(lookup, changes), [each.id])
            with after.question():
                consequences(after, foreseen)
            for id_, change in changes.items():
                for row in (*change.added, *change.removed):
                    (facts.tables[id_].add if row in change.added else facts.tables[id_].remove)(row)
            lookup.forget(changes, after)
            evaluator.forget(changes)
            new = {each: set(evaluator.rows(each)) for each in relations}
            for each, rows in new.items():
                if (change := foreseen.get(each.id)) is not None:
                    assert (set(change.added), set(change.removed)) == (rows - old[each], old[each] - rows), text
                with suppress(TooMuchWork), lookup.question():
                    for row in [*sorted(rows | old[each])[:6], (None,) * each.arity]:
                        pattern = tuple(value if chance.random() < 0.7 else None for value in row)
                        assert lookup.rows(each, pattern) == sorted(RowSet(rows).matching(pattern)), text
                    yield from ((Prover(lookup).prove(each, row), new) for row in sorted(rows)[-2:])
            old = new


@pytest.mark.parametrize("seed", range(int(os.environ.get("SKILLLOG_SEEDS", "15"))))
def test_random_programs(seed):
    text = re.sub(r"(?m)^[efuw]\([\d, ]*\)\.$", "", RandomProgram(seed).text)
    for proof, tables in follow_random_changes(text, list(map(float, DOMAIN)), random.Random(seed)):
        assert_well_founded(proof, {relation.name: rows for relation, rows in tables.items()})


@pytest.mark.parametrize("seed", range(int(os.environ.get("SKILLLOG_SEEDS", "15")) // 3))
def test_closures_and_graph_algorithms(seed):
    for proof, _ in follow_random_changes(GRAPHS, "abcdefg", random.Random(seed)):
        assert all(step.holds and "going round" not in step.note for _, step in proof.outline())


def test_an_edit_works_out_its_difference_once(make_library, monkeypatch):
    library, differences, changes = Library.open(make_library({"a": "", "b": ""})), [], store._changes
    library.check()
    monkeypatch.setattr(store, "_changes", lambda *sides: differences.append(1) or changes(*sides))
    library.edit_edge("add", "a", "depends_on", "b", reason="r")
    assert (len(differences), library.query("needs(A, B)")) == (1, [{"A": "a", "B": "b"}])


def test_an_accepted_edit_keeps_what_was_derived_for_the_next(make_library, monkeypatch):
    users = {f"user{number}": "depends-on: hub" for number in range(300)}
    library = Library.open(make_library({**users, "hub": "conflicts-with: x", "x": "", "y": "", "z": ""}))
    library.edit_edge("add", "y", "depends_on", "hub", reason="r")
    watch, spent = library.session.lookup.solver.watch, []
    start = watch.start_question
    monkeypatch.setattr(watch, "start_question", lambda: (spent.append(watch.work), start()))
    start()
    library.edit_edge("add", "z", "depends_on", "y", reason="r")
    assert 0 < sum(spent) + watch.work < len(users)
    with pytest.raises(Refused, match="z needs both hub and x"):
        library.edit_edge("add", "z", "depends_on", "x", reason="r")
