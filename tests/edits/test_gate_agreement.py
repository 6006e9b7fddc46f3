"""The gate works from the changed rows outward. Here it is held to checking everything, before and after."""

import random

import pytest

from skilllog import BadInput, Library, Refused
from skilllog.engine.datalog.demand import solver
from skilllog.engine.repository import EDGE_TYPES

TEAM = """
invariant busy(S) error if skill(S) and count(U for needs(U, S)) > 3 message "busy".
invariant lonely(S) error if skill(S) and S < "c" and not edge(S, _, _) and not edge(_, _, S) message "lonely".
invariant wider(A, B) error if specializes(A, B) and not {X for needs(B, X)} subset {X for needs(A, X)} message "wider".
relation hops(a: Skill, b: Skill, n: min Number).
hops(A, B, 1) if composes_with(A, B).
hops(A, C, N + 1) if hops(A, B, N) and composes_with(B, C).
invariant far(A, B) error if hops(A, B, N) and N > 2 message "far".
relation knot(skill: Skill, leader: Skill) from strong_components(similar_to).
invariant crowd(K) error if knot(_, K) and count(S for knot(S, K)) > 2 message "crowd".
invariant fickle(A, B) error if opposes(A, "depends_on", B, _, _) and depends_on(A, B) message "fickle".
"""
GUARDS = ["acyclic", "non_contradiction", "self_edge", "conflicting_needs", "needs_own_conflict"]
GUARDS += ["busy", "lonely", "wider", "far", "crowd", "fickle"]
NAMES = "abcdefg"


def violations(library):
    return {finding.fact for finding in library.check(only=GUARDS).findings}


def random_change(chance, library):
    edges = library.query("stated_edge(A, Type, B)")
    kind = chance.choice(["add"] * 4 + ["remove", "retype", "rollback"])
    if kind == "rollback":
        entry = chance.randint(1, len(library.log()) + 1)
        return lambda target: target.rollback(entry=entry, reason="r")
    edge = chance.choice(NAMES), chance.choice([*EDGE_TYPES, "depends_on", "depends_on"]), chance.choice(NAMES)
    edge = chance.choice(edges).values() if edges and kind != "add" else edge
    to = chance.choice(EDGE_TYPES) if kind == "retype" else None
    return lambda target: target.edit_edge(kind, *edge, to=to, reason="r")


@pytest.mark.parametrize("seed", range(6))
def test_an_edit_is_refused_exactly_when_it_makes_a_new_violation(make_library, tmp_path, monkeypatch, seed):
    if seed == 0:
        monkeypatch.setattr(solver, "MAX_WORK", 5)  # so that the gate falls back on whole tables
    chance = random.Random(seed)
    skills = {name: f"{chance.choice(EDGE_TYPES)}: {chance.choice(NAMES)}" for name in NAMES}
    root = make_library(skills, {"team.skl": TEAM})
    lax = "[severity]\n" + "".join(f'{name} = "warning"\n' for name in GUARDS)
    lax_root = make_library(skills, {"team.skl": TEAM, "skilllog.toml": lax}, root="lax")
    logs = tmp_path / "gated.sqlite", tmp_path / "lax.sqlite"
    gated = Library.open(root, rules=root / "team.skl", store=logs[0])
    ungated = Library.open(lax_root, rules=lax_root / "team.skl", store=logs[1])
    before, verdicts = violations(ungated), set()
    for _ in range(25):
        change = random_change(chance, gated)
        try:
            change(ungated)
        except BadInput:
            continue
        after = violations(ungated)
        verdicts.add(bool(after - before))
        if after - before:
            with pytest.raises(Refused) as refusal:
                change(gated)
            found = {each.fact for each in refusal.value.violations}
            assert found <= after - before and len(found) == min(10, len(after - before))
            assert all(each.proof.holds for each in refusal.value.violations)
            logs[1].write_bytes(logs[0].read_bytes() if logs[0].exists() else b"")
        else:
            change(gated)
            before = after
    assert verdicts == {True, False}
    assert violations(gated) == before
