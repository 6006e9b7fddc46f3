"""The planner against a checker and an exhaustive search that share no code with it."""

import heapq
import itertools
import os
import random
from collections import Counter

import pytest

from skilllog import Library

SEEDS = int(os.environ.get("PLANNING_SEEDS", 6))
# Each library holds several worlds with names of their own, since opening one costs more than planning in it.
WORLDS, REQUESTS = 12, 12
THINGS = ("x", "y")


class World:
    def __init__(self, rng, tag):
        self.rng, self.tag = rng, tag
        self.stateful = rng.random() < 0.6
        names = [f"{tag}s{number}" for number in range(rng.randint(6, 10))]
        self.contracts = {name: self.contract() for name in names}
        self.needs = {name: [rng.choice(names)] if rng.random() < 0.2 else [] for name in names}
        self.declared = self.needs
        self.needs = {name: [] if self.is_on_a_cycle(name) else needs for name, needs in self.declared.items()}
        self.foes = {name: [rng.choice(names)] if rng.random() < 0.3 else [] for name in names}
        self.foes = {name: [each for each in foes if each != name] for name, foes in self.foes.items()}
        for name in names:
            if rng.random() < 0.2:
                self.contracts[name]["validators"] = [rng.choice(names)]

    def is_on_a_cycle(self, name):
        reached = self.declared[name]
        for _ in self.declared:
            reached = [*reached, *self.declared[reached[-1]]] if reached else []
        return name in reached

    def kind(self):
        return f"{self.tag}t{self.rng.randrange(4)}{self.rng.choice(['', '/a', '/a', '/b'])}"

    def atom(self, args):
        predicate = self.rng.choice("pqr")
        return f"{self.tag}{predicate}" if predicate == "r" else f"{self.tag}{predicate}({self.rng.choice(args)})"

    def some(self, make, *counts):
        return [make() for _ in range(self.rng.choice(counts))]

    def contract(self):
        if self.rng.random() < 0.2:
            type_, formats = self.kind().partition("/")[0], self.rng.sample("ab", 2)
            return {"inputs": {"i0": f"{type_}/{formats[0]}"}, "outputs": {"o0": f"{type_}/{formats[1]}"}}
        contract = {
            "inputs": {f"i{n}": kind for n, kind in enumerate(self.some(self.kind, 0, 1, 1, 1, 2))},
            "outputs": {f"o{n}": kind for n, kind in enumerate(self.some(self.kind, 1, 1, 2))},
        }
        if self.stateful:
            for key in ("requires", "adds", "removes"):
                contract[key] = self.some(lambda: self.atom([*THINGS, "{v}", "{v}"]), 0, 1, 1 + (key == "adds"))
            contract["params"] = ["v"] * ("{v}" in str(contract))
        return contract

    def request(self):
        def atom():
            return self.atom(THINGS)

        state = self.stateful
        have = self.some(self.kind, 1, 2) + (self.some(atom, 1, 2, 3) if state else [])
        for _ in range(5):
            goal = self.some(self.kind, 0, 1) + self.some(atom, 1, 1, 2) if state else self.some(self.kind, 1, 2)
            if not self.reached(goal, list(filter(self.is_kind, have)), have):
                break
        return have, goal

    def as_skills(self):
        return {
            name: {**contract, "front": f"depends-on: {self.declared[name]}\nconflicts-with: {self.foes[name]}"}
            for name, contract in self.contracts.items()
        }

    def is_kind(self, item):
        return item.startswith(f"{self.tag}t")

    def clash(self, skills):
        return any(foe in skills for skill in skills for foe in self.foes[skill])

    def state(self, skill, key, value):
        return {atom.replace("{v}", value) for atom in self.contracts[skill].get(key, ())}

    def reached(self, goal, kinds, state):
        return all(any(fits(kind, want) for kind in kinds) if self.is_kind(want) else want in state for want in goal)


def fits(have, want):
    (type_, _, form), (wanted_type, _, wanted_form) = have.partition("/"), want.partition("/")
    return type_ == wanted_type and (form == wanted_form or "" in (form, wanted_form))


def least_cost(world, have, goal, prices):
    """Over every reachable situation. A parameter may also be something that no state speaks of."""
    start = (frozenset(filter(world.is_kind, have)), frozenset(have), frozenset())
    order = itertools.count()
    waiting, seen = [(0, 0, start)], set()
    while waiting:
        cost, _, situation = heapq.heappop(waiting)
        if situation in seen:
            continue
        seen.add(situation)
        kinds, state, ran = situation
        if world.reached(goal, kinds, state):
            return cost
        for (skill, contract), value in itertools.product(world.contracts.items(), (*THINGS, "other")):
            fed = all(any(fits(kind, want) for kind in kinds) for want in contract["inputs"].values())
            allowed = ran.issuperset(world.needs[skill]) and not world.clash(ran | {skill})
            if fed and allowed and world.state(skill, "requires", value) <= state:
                after = state - world.state(skill, "removes", value) | world.state(skill, "adds", value)
                following = (kinds.union(contract["outputs"].values()), after, ran | {skill})
                heapq.heappush(waiting, (cost + prices[skill], next(order), following))
    return None


def any_order(steps, rng):
    """An order that respects `after`, and nothing else."""
    order = []
    while ready := [n for n, step in enumerate(steps) if n not in order and set(step.after) <= set(order)]:
        order.append(rng.choice(ready))
    assert len(order) == len(steps)
    return order


def assert_runs(world, plan, have, goal, order):
    kinds, state, ran = set(filter(world.is_kind, have)), set(have), set()
    for number in order:
        step = plan.steps[number]
        contract, value = world.contracts[step.skill], step.bindings.get("v", "")
        assert len({(wire.step, wire.source) for wire in step.inputs}) == len(step.inputs)
        assert sorted(wire.slot for wire in step.inputs) == sorted(contract["inputs"])
        for wire in step.inputs:
            if wire.assumed:
                # Only the second value of a type is left to the caller.
                assert [each.type.partition("/")[0] for each in step.inputs].count(wire.type.partition("/")[0]) == 2
                continue
            if wire.step is None:
                source = wire.source.partition(" #")[0]
                assert source in have
            else:
                assert wire.step in step.after
                source = world.contracts[plan.steps[wire.step].skill]["outputs"][wire.source]
            assert fits(source, contract["inputs"][wire.slot])
        assert ran.issuperset(world.needs[step.skill])
        assert world.state(step.skill, "requires", value) <= state
        state = state - world.state(step.skill, "removes", value) | world.state(step.skill, "adds", value)
        kinds.update(contract["outputs"].values())
        ran.add(step.skill)
    assert not world.clash(ran)
    assert world.reached(goal, kinds, state)


def assert_sound(world, library, plan, have, goal):
    for order in (range(len(plan.steps)), any_order(plan.steps, world.rng), any_order(plan.steps, world.rng)):
        assert_runs(world, plan, have, goal, order)
    assert library.check_plan(plan).missing == ()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_plan_runs_and_none_is_missed(seed, write_skills):
    rng = random.Random(seed)
    worlds = [World(rng, f"w{number}") for number in range(WORLDS)]
    library = Library.open(write_skills({name: each for world in worlds for name, each in world.as_skills().items()}))
    prices = {row["S"]: row["P"] for row in library.query("step_price(S, P)")}
    outcomes = Counter()
    for world in worlds:
        for have, goal in (world.request() for _ in range(REQUESTS)):
            plan, least = library.plan(have=have, goal=goal), least_cost(world, have, goal, prices)
            assert not plan.bound_hit
            assert plan.ok == (least is not None), (have, goal, plan.missing)
            outcomes[plan.ok, len(plan.steps) > 1] += 1
            if not plan.ok:
                assert plan.missing and not plan.steps
                continue
            assert_sound(world, library, plan, have, goal)
            if not any(step.role == "validator" for step in plan.steps) and not any(world.declared.values()):
                assert plan.cost == pytest.approx(least, abs=0.03), (have, goal)
    assert outcomes[True, True] >= 10 and outcomes[False, False] >= 10


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_plans_for_listed_steps_run_and_hold_those_steps(seed, write_skills):
    rng = random.Random(1000 + seed)
    worlds = [World(rng, f"w{number}") for number in range(WORLDS)]
    root = write_skills(
        {name: each for world in worlds for name, each in world.as_skills().items()},
        {"strict.skl": 'replace assumption_price("none", "none", 1).'},
    )
    library, found = Library.open(root, rules=root / "strict.skl"), 0
    for world in worlds:
        for have, goal in (world.request() for _ in range(REQUESTS)):
            steps, goal = rng.sample(list(world.contracts), 2), goal[: rng.randrange(2)]
            plan = library.plan(steps=steps, have=have, goal=goal)
            assert plan.ok != bool(plan.missing)
            if plan.ok:
                found += 1
                assert_sound(world, library, plan, have, goal)
                assert sorted(step.skill for step in plan.steps if step.role == "requested") == sorted(steps)
    assert found >= 10
