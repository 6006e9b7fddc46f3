"""A search for a cheap sequence of actions. It knows nothing of skills: facts are any values that hash.

A greedy search finds a plan, or shows that there is none. A* then looks for a cheaper one, for a fixed effort.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from ..model import Gap, OutOfEffort

Facts = frozenset[int]
# The actions of a plan, by their positions.
Path = list[int]

_HEURISTIC_WEIGHT = 2
_TOLERANCE = 1e-9
_BOUND = Gap("bound", "the search stopped at its bound, so a plan may yet exist; the param search_effort raises it")


class Action(NamedTuple):
    """A STRIPS action with a cost above 0. A fact that is both removed and added holds afterwards."""

    label: Any
    cost: float
    needs: Sequence[Hashable]
    adds: Sequence[Hashable]
    removes: Sequence[Hashable] = ()


class Effort:
    def __init__(self, limit: float) -> None:
        self.left = limit

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise OutOfEffort(_BOUND)


class Search:
    def __init__(self, actions: Sequence[Action], start: Iterable[Hashable], goal: Iterable[Hashable]) -> None:
        # Numbers in place of facts make the order of every loop, and so the plan, the same in each process.
        self._numbers: dict[Hashable, int] = defaultdict(count().__next__)
        self._actions = actions
        self._goal = self._numbered(goal)
        self._needs = [self._numbered(action.needs) for action in actions]
        # What nothing needs would only tell equal states apart.
        self._adds = [self._known(action.adds) for action in actions]
        self._removes = [self._known(action.removes) for action in actions]
        self._start = self._known(start)
        self._needed_by: dict[int, list[int]] = defaultdict(list)
        for position, needs in enumerate(self._needs):
            for fact in needs:
                self._needed_by[fact].append(position)

    def cheapest(self, effort: Effort, polish: float) -> list[Action] | None:
        path = self._best_first(self._greedy_estimate, effort, math.inf)
        if path is None:
            return None
        path = self._without_redundant_actions(path)
        with suppress(OutOfEffort):
            path = self._best_first(self._lower_bound, Effort(polish), self._cost(path) - _TOLERANCE) or path
        return [self._actions[position] for position in path]

    def reachable(self) -> set[Hashable]:
        """The needed facts that could hold if nothing were ever removed, up to where the goal does."""
        costs, _ = self._relax(self._start, sum, Effort(math.inf))
        return {fact for fact, number in self._numbers.items() if number in costs}

    def _best_first(
        self, estimate: Callable[[Facts, Effort], tuple[float, Path | None]], effort: Effort, ceiling: float
    ) -> Path | None:
        """Best-first search with lazy estimates: a state is estimated at its turn, and requeued if it looks worse."""
        order = count()
        waiting: list[tuple[float, int, float, Facts, Path, bool]] = [(0, 0, 0, self._start, [], False)]
        spent = {self._start: 0.0}
        while waiting:
            priority, _, cost, state, path, estimated = heapq.heappop(waiting)
            if cost > spent[state]:
                continue
            if not estimated:
                remaining, rest = estimate(state, effort)
                if rest is not None:
                    return path + rest
                if cost + remaining < ceiling:
                    heapq.heappush(waiting, (cost + remaining, -next(order), cost, state, path, True))
                continue
            effort.spend(len(self._actions))
            for position, action in enumerate(self._actions):
                if self._needs[position] <= state and not self._adds[position] <= state:
                    after, total = self._apply(position, state), cost + action.cost
                    if total < min(ceiling, spent.get(after, math.inf) - _TOLERANCE):
                        spent[after] = total
                        entry = (max(total, priority), -next(order), total, after, [*path, position])
                        heapq.heappush(waiting, (*entry, False))
        return None

    def _greedy_estimate(self, state: Facts, effort: Effort) -> tuple[float, Path | None]:
        """The cost of a plan that ignores removals, and that plan if it happens to work."""
        costs, maker = self._relax(state, sum, effort)
        if not self._goal <= costs.keys():
            return math.inf, None
        open_facts, chosen = list(self._goal - state), dict[int, None]()
        for fact in open_facts:
            if maker[fact] not in chosen:
                chosen[maker[fact]] = None
                open_facts += self._needs[maker[fact]] - state
        path = sorted(chosen, key=lambda position: sum(costs[fact] for fact in self._needs[position]))
        return _HEURISTIC_WEIGHT * self._cost(path), path if self._run(path, state) == path else None

    def _lower_bound(self, state: Facts, effort: Effort) -> tuple[float, Path | None]:
        if self._goal <= state:
            return 0, []
        costs, _ = self._relax(state, max, effort)
        return max(costs.get(fact, math.inf) for fact in self._goal), None

    def _relax(
        self, state: Facts, combine: Callable[[list[float]], float], effort: Effort
    ) -> tuple[dict[int, float], dict[int, int]]:
        """Dijkstra's algorithm for actions with several needs: each fact's cost, and the action that makes it."""
        effort.spend(len(self._actions))
        unmet, unreached = list(map(len, self._needs)), set(self._goal)
        waiting = [(0.0, -1, fact) for fact in state]
        for position, action in enumerate(self._actions):
            if not unmet[position]:
                waiting += [(action.cost, position, fact) for fact in self._adds[position]]
        heapq.heapify(waiting)
        costs: dict[int, float] = {}
        maker: dict[int, int] = {}
        while waiting and unreached:
            cost, position, fact = heapq.heappop(waiting)
            if fact in costs:
                continue
            costs[fact], maker[fact] = cost, position
            unreached.discard(fact)
            for user in self._needed_by.get(fact, ()):
                unmet[user] -= 1
                if not unmet[user]:
                    total = self._actions[user].cost + combine([costs[need] for need in self._needs[user]])
                    for added in self._adds[user]:
                        heapq.heappush(waiting, (total, user, added))
        return costs, maker

    def _without_redundant_actions(self, path: Path) -> Path:
        """Drops each action, with those that then cannot run, wherever the goal is still reached."""
        at, state = 0, self._start
        while at < len(path):
            if (rest := self._run(path[at + 1 :], state)) is not None:
                path = path[:at] + rest
            else:
                at, state = at + 1, self._apply(path[at], state)
        return path

    def _run(self, path: Path, start: Facts) -> Path | None:
        """Those actions of a path that can run when their turn comes, if they reach the goal."""
        state, ran = set(start), []
        for position in path:
            if self._needs[position] <= state:
                state -= self._removes[position]
                state |= self._adds[position]
                ran.append(position)
        return ran if self._goal <= state else None

    def _apply(self, position: int, state: Facts) -> Facts:
        return (state - self._removes[position]) | self._adds[position]

    def _cost(self, path: Path) -> float:
        return sum(self._actions[position].cost for position in path)

    def _numbered(self, facts: Iterable[Hashable]) -> Facts:
        return frozenset(self._numbers[fact] for fact in facts)

    def _known(self, facts: Iterable[Hashable]) -> Facts:
        return frozenset(self._numbers[fact] for fact in facts if fact in self._numbers)
