"""Finds the chain of calls behind each clause: search for the name, take its id, then fetch the credits.

A chain is worth the words that its calls account for together, less a price for each call. The best few chains that
give each type are kept, and extended by the calls that take it.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...search import stems
from ..catalogue import Port
from ..model import Gap, NoPlan
from ..terms import Kind, nesting, type_words
from .coverage import Call, Coverage
from .parsing import Clause
from .problem import PlanningProblem
from .vocabulary import Scores

_KEPT = 8
_LAST_CALLS, _MAX_HELPERS, _GIVERS_OF_A_TYPE = 40, 120, 20


class Feed(NamedTuple):
    """What fills a slot: an output of a chain's last call or, with no `source`, the caller."""

    slot: str
    source: Chain | None
    output: str = ""


class Chain(NamedTuple):
    """A call with the chains that feed it. `covers`, `price` and `skills` are those of the whole."""

    call: Call
    feeds: tuple[Feed, ...]
    covers: Scores
    price: float
    skills: frozenset[str]

    def calls(self) -> Iterator[Chain]:
        for feed in self.feeds:
            yield from feed.source.calls() if feed.source else ()
        yield self


def chained_steps(problem: PlanningProblem, clauses: Sequence[Clause]) -> list[Clause]:
    """The calls of each clause's best chain as listed steps, with what feeds each slot."""
    calls: list[Chain] = []
    steps = []

    def number(chain: Chain | None) -> int:
        return next((at for at, each in enumerate(calls, 1) if each is chain), 0)

    for place, clause in enumerate(clauses, 1):
        finder = ChainFinder(problem, clause, place, calls) if place in problem.rules["last_call"] else None
        if not (finder and (best := finder.best())):
            if place in problem.rules["destroys_another_thing"]:
                raise NoPlan(Gap("match", f'no skill destroys what "{clause.written}" speaks of'))
            problem.unanswered.append(clause.written)
            continue
        new = [each for each in best.calls() if not number(each)]
        searched = tuple(each.call.query[1] for each in new if each.call.query)
        # Searches go first and writes last, so that a name which is not found leaves nothing half done.
        writes = [each is best or not finder.created.isdisjoint(each.skills) for each in new]
        for at in sorted(range(len(new)), key=lambda at: (writes[at], bool(new[at].feeds) or not new[at].call.query)):
            calls.append(chain := new[at])
            step = clause._replace(
                number=len(calls),
                candidates={chain.call.skill: 0},
                is_listed=True,
                values=dict(_values(problem, chain, new)),
                feeds={feed.slot: (number(feed.source), feed.output) if feed.source else None for feed in chain.feeds},
                spent=searched,
                rivals=tuple(finder.last_calls),
                is_support=chain is not best and chain.call.skill not in finder.created,
            )
            steps.append(step)
    return steps


def _values(problem: PlanningProblem, chain: Chain, calls: Sequence[Chain]) -> Iterator[tuple[str, object]]:
    """What a call searches for, and each required choice that the things which it hands on or takes decide."""
    operator = problem.catalogue.operator(chain.call.skill)
    handed = {feed.output for each in calls for feed in each.feeds if feed.source is chain}
    kinds = [port.kind for port in operator.outputs if port.slot in handed]
    kinds += [port.kind for port in operator.ports if any(feed.slot == port.slot for feed in chain.feeds)]
    things = set(stems(" ".join(word for kind in kinds for word in type_words(kind.type))))
    for port in operator.inputs:
        if choices := [each for each in port.choices if stems(each) and things.issuperset(stems(each))]:
            yield port.slot, choices if port.is_list else choices[0]
    yield from filter(None, [chain.call.query])


class ChainFinder:
    """Searches for the clause that the rules know by its `place`. `earlier` are the calls of the clauses before it."""

    def __init__(self, problem: PlanningProblem, clause: Clause, place: int, earlier: Sequence[Chain]) -> None:
        self._problem, self._catalogue, self._rules = problem, problem.catalogue, problem.rules
        self._earlier, self._param, self._writers = earlier, problem.rules.number, problem.rules["not_a_helper"]
        self._scores: dict[str, float] = dict(self._rules.rows("part_score", place))
        ends = sorted(self._rules.rows("last_call", place), key=lambda row: -self._scores[row[0]])
        self.last_calls: dict[str, float] = dict(ends[:_LAST_CALLS])
        # The writes that the clause asks to go first.
        self.created = set(self._rules.texts("asks_to_create", place))
        self._helpers = self._find_helpers()
        weighed = {each: self._scores.get(each, 0) for each in (*self.last_calls, *self._helpers)}
        self._coverage = coverage = Coverage(problem, clause, weighed)
        self._ending_in, self._giving = cache(self._chains_ending_in), cache(self._chains_giving)
        self._calls = cache(lambda skill, is_last: list(coverage.calls(skill, is_last)))
        self._output = cache(self._best_output)

    def best(self) -> Chain | None:
        """The chain that is worth most, if any is worth its price. What the caller must supply does not bar one."""
        weights, depth = self._coverage.weights, int(self._param("longest_chain")) - 1
        # In English what is asked for comes first: "the reviews of the sequel of ...".
        lead = self._param("last_call_worth") * weights / (1 + np.arange(len(weights)))
        lead[len(self._coverage.words) :] = 0
        words, found = weights[: len(self._coverage.words)], []
        for skill, bonus in self.last_calls.items():
            for chain in self._ending_in(skill, depth, True):
                worth = self._worth(chain.covers, chain.price) + float(chain.call.covers @ lead) + bonus
                is_enough = chain.covers[: len(words)] @ words >= self._param("chain_share") * words.sum()
                excused = self._param("missing_key_price") * any(feed.source is None for feed in chain.feeds)
                if is_enough and worth + excused >= 0:
                    found.append((worth, chain))
        return max(found, key=lambda each: each[0])[1] if found else None

    def _find_helpers(self) -> list[str]:
        """The skills that may feed a last call, however indirectly. Those that match or need nothing come first."""
        waiting, helpers, seen = list(self.last_calls), list[str](), set[Kind]()
        barred = {*self._rules["unusable"], *(self._writers.keys() - self.created)}
        for port in (port for skill in waiting for port in self._catalogue.operator(skill).ports):
            if not (port.sorts or port.kind in seen) and len(helpers) < _MAX_HELPERS:
                seen.add(port.kind)
                givers = [each for each in self._catalogue.givers(port.kind) if each not in barred]
                givers.sort(key=lambda each: (-self._scores.get(each, 0), self._catalogue.need_counts[each]))
                new = [each for each in givers[:_GIVERS_OF_A_TYPE] if each not in helpers]
                waiting += new
                helpers += new
        return helpers

    def _worth(self, covers: Scores, price: float) -> float:
        return float(covers @ self._coverage.weights) - price

    def _chains_ending_in(self, skill: str, depth: int, is_last: bool) -> list[Chain]:
        found = []
        for call in self._calls(skill, is_last):
            chains = [Chain(call, (), call.covers, call.price, frozenset([skill]))]
            for port in self._catalogue.operator(skill).ports:
                if port not in call.filled:
                    longer = (each for chain in chains for each in self._fed(chain, port, depth))
                    chains = heapq.nlargest(_KEPT, longer, key=lambda each: self._worth(each.covers, each.price))
            found += chains
        return found

    def _fed(self, chain: Chain, port: Port, depth: int) -> Iterator[Chain]:
        """The chain with each way to fill one more slot of its last call. A slot that takes no literal is a key."""
        is_at_hand = any(port.kind in value.fills and value.origin != "ambient" for value in self._problem.values)
        if is_at_hand or not port.is_required:
            yield chain
        else:
            feeds = chain.feeds if port.is_plain else (*chain.feeds, Feed(port.slot, None))
            price = self._param("missing_value_price" if port.sorts else "missing_key_price")
            yield chain._replace(feeds=feeds, price=chain.price + price)
        resource = self._rules.rows("resource", chain.call.skill)
        for source, output, covers, price in () if port.sorts else self._giving(port.kind, depth):
            is_earlier = any(source is each for each in self._earlier)
            is_taken = any(feed.source is source and feed.output == output for feed in chain.feeds)
            if not is_taken and (is_earlier or chain.skills.isdisjoint(source.skills)):
                feeds = (*chain.feeds, Feed(port.slot, source, output))
                if resource and resource == self._rules.rows("resource", source.call.skill):
                    price -= self._param("same_resource_worth")
                skills = chain.skills if is_earlier else chain.skills | source.skills
                yield Chain(chain.call, feeds, np.maximum(chain.covers, covers), chain.price + price, skills)

    def _chains_giving(self, kind: Kind, depth: int) -> list[tuple[Chain, str, Scores, float]]:
        """The best chains that give a kind, each with the output, what it covers and what it costs."""
        found = []
        for chain in reversed(self._earlier):
            found += [(chain, *output) for output in self._output(chain.call.skill, kind, None)]
        for skill in self._catalogue.givers(kind) if depth > 0 else ():
            bonus = self._param("creation_worth") if skill in self.created else 0
            for chain in self._ending_in(skill, depth - 1, False) if skill in self._helpers else ():
                if self._writers.keys().isdisjoint(chain.skills - {skill}):
                    for output, covers, price in self._output(skill, kind, chain.call.name):
                        found.append((chain, output, np.maximum(chain.covers, covers), chain.price + price - bonus))
        return heapq.nlargest(2 * _KEPT, found, key=lambda each: self._worth(*each[2:]))

    def _best_output(self, skill: str, kind: Kind, name: int | None) -> list[tuple[str, Scores, float]]:
        """The skill's output of this kind that the words speak of most, else the least nested; none if it has none."""
        ports = [port for port in self._catalogue.operator(skill).outputs if kind in self._problem.fills(port.kind)]
        if skill in self._writers:
            # A thing that has just been made has nothing in it yet.
            ports = [port for port in ports if "[]" not in port.slot]
        nested = self._param("nesting_price")
        found = [(port.slot, self._coverage.of_output(port, name), nested * nesting(port.slot)) for port in ports]
        return heapq.nlargest(1, found, key=lambda each: self._worth(*each[1:]))
