"""Finds the chain of calls behind a clause: search for the name, take its id, then fetch the credits.

A chain is worth the words that its calls account for together, less a price for each call. The best few chains that
give each type are kept, and extended by the calls that take it.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..catalogue import Port
from ..terms import Kind, nesting
from .coverage import Call, Coverage
from .problem import PlanningProblem
from .vocabulary import Scores

_KEPT = 8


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


class ChainFinder:
    """`helpers` are the skills that may feed another, each with a bonus. `earlier` are earlier clauses' calls."""

    def __init__(
        self, problem: PlanningProblem, coverage: Coverage, helpers: Mapping[str, float], earlier: Sequence[Chain]
    ) -> None:
        self._problem, self._catalogue, self._coverage = problem, problem.catalogue, coverage
        self._helpers, self._earlier = helpers, earlier
        self._param = problem.rules.number
        self._ending_in, self._giving = cache(self._chains_ending_in), cache(self._chains_giving)
        self._calls = cache(lambda skill, is_last: list(coverage.calls(skill, is_last)))
        self._writes = problem.rules["not_a_helper"].__contains__
        self._output = cache(self._best_output)

    def ranked(self, last_steps: Mapping[str, float]) -> list[tuple[Chain, float]]:
        """The chains that end in one of these skills, each of which has a bonus, with their worth, best first."""
        weights, depth = self._coverage.weights, int(self._param("longest_chain")) - 1
        # In English what is asked for comes first: "the reviews of the sequel of ...".
        lead = self._param("last_call_worth") * weights / (1 + np.arange(len(weights)))
        lead[len(self._coverage.words) :] = 0
        found = (
            (chain, self._worth(chain.covers, chain.price) + float(chain.call.covers @ lead) + bonus)
            for skill, bonus in last_steps.items()
            for chain in self._ending_in(skill, depth, True)
        )
        return sorted(found, key=lambda each: -each[1])

    def _worth(self, covers: Scores, price: float) -> float:
        return float(covers @ self._coverage.weights) - price

    def _chains_ending_in(self, skill: str, depth: int, is_last: bool) -> list[Chain]:
        operator, found = self._catalogue.operator(skill), []
        for call in self._calls(skill, is_last):
            chains = [Chain(call, (), call.covers, call.price, frozenset([skill]))]
            for port in operator.ports:
                if port not in call.filled:
                    longer = (each for chain in chains for each in self._fed(chain, port, depth))
                    chains = heapq.nlargest(_KEPT, longer, key=lambda each: self._worth(each.covers, each.price))
            found += chains
        return found

    def _fed(self, chain: Chain, port: Port, depth: int) -> Iterator[Chain]:
        """The chain with each way to fill one more slot of its last call."""
        problem = self._problem
        is_key = not port.sorts
        if not port.is_required or any(
            port.kind in value.fills and value.origin != "ambient" for value in problem.values
        ):
            yield chain
        elif not is_key:
            feeds = chain.feeds if port.is_plain else (*chain.feeds, Feed(port.slot, None))
            yield chain._replace(feeds=feeds, price=chain.price + self._param("missing_value_price"))
        else:
            price = chain.price + self._param("missing_key_price")
            yield chain._replace(feeds=(*chain.feeds, Feed(port.slot, None)), price=price)
        for source, output, covers, price in self._giving(port.kind, depth) if is_key else ():
            is_earlier = any(source is each for each in self._earlier)
            is_taken = any(feed.source is source and feed.output == output for feed in chain.feeds)
            if not is_taken and (is_earlier or chain.skills.isdisjoint(source.skills)):
                feeds = (*chain.feeds, Feed(port.slot, source, output))
                price -= self._param("same_resource_worth") * self._share_a_resource(
                    chain.call.skill, source.call.skill
                )
                skills = chain.skills if is_earlier else chain.skills | source.skills
                yield Chain(chain.call, feeds, np.maximum(chain.covers, covers), chain.price + price, skills)

    def _share_a_resource(self, skill: str, other: str) -> bool:
        resources = self._catalogue.rules["resource"]
        return skill in resources and resources[skill] == resources.get(other)

    def _chains_giving(self, kind: Kind, depth: int) -> list[tuple[Chain, str, Scores, float]]:
        """The best chains that give a kind, each with the output, what it covers and what it costs."""
        found = []
        for chain in reversed(self._earlier):
            for output, covers, price in self._output(chain.call.skill, kind, None):
                found.append((chain, output, covers, price - self._param("earlier_result_worth")))
        for skill in self._problem.givers(kind) if depth > 0 else ():
            for chain in self._ending_in(skill, depth - 1, False) if skill in self._helpers else ():
                if any(map(self._writes, chain.skills - {skill})):
                    continue
                for output, covers, price in self._output(skill, kind, chain.call.name):
                    found.append(
                        (chain, output, np.maximum(chain.covers, covers), chain.price + price - self._helpers[skill])
                    )
        return heapq.nlargest(2 * _KEPT, found, key=lambda each: self._worth(*each[2:]))

    def _best_output(self, skill: str, kind: Kind, name: int | None) -> list[tuple[str, Scores, float]]:
        """The skill's output of this kind that the words speak of most, else the least nested; none if it has none."""
        ports = [port for port in self._catalogue.operator(skill).outputs if kind in self._problem.fills(port.kind)]
        if self._writes(skill):
            # A thing that has just been made has nothing in it yet.
            ports = [port for port in ports if "[]" not in port.slot]
        nested = self._param("nesting_price")
        found = [(port.slot, self._coverage.of_output(port, name), nested * nesting(port.slot)) for port in ports]
        return heapq.nlargest(1, found, key=lambda each: self._worth(*each[1:]))
