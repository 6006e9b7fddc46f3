"""What one search asks of the rules, and which skills they offer to give what others take."""

import math
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from ..datalog import Answers
from ..search import Index
from ..workspace import Session

_MAX_STEPS = 4
# Of each type, so that a popular one costs no more to follow than a rare one.
_MAX_PRODUCERS = 8


class Request:
    """One search's text, with the rules' answers. `closeness()` gives each skill's nearness to it, in deviations."""

    def __init__(self, session: Session, source: Answers, index: Index, text: str) -> None:
        self.session, self._source, self.index, self.text = session, source, index, text
        self.skills = session.graph.skills
        self.rows, self.closeness = cache(self._rows), cache(partial(index.closeness, text))
        self.unlisted = frozenset(skill for (skill,) in self.rows("unlisted"))

    def param(self, name: str) -> float:
        return float(self.session.program.params[name].value)

    def _rows(self, name: str, first: str | None = None) -> list[Any]:
        """A bundled relation's rows, in order: all, or those that start with a value."""
        relation = self.session.program.bundled(name)
        return sorted(self._source.rows(relation, (first, *[None] * (relation.arity - 1))))


class Supply(NamedTuple):
    """`producer` gives a `type` that `consumer` takes. `chance` is that of the request needing it for this."""

    producer: str
    consumer: str
    type: str
    chance: float
    is_likeliest: bool


def supplies(request: Request, weights: Mapping[str, float], least_chance: float) -> Iterator[Supply]:
    """The producers behind these skills, each after its consumer: each input's likeliest, and others with a chance."""

    @cache
    def inputs_of(skill: str) -> dict[str, float]:
        return {type_: need for _, type_, need in request.rows("bundle_input", skill) if need > 0}

    @cache
    def producers_of(type_: str) -> list[tuple[str, float]]:
        pull, rows = request.param("request_pull"), request.rows("bundle_producer", type_)
        found = [(id_, each * math.exp(pull * request.closeness().get(id_, 0))) for _, id_, each in rows if each > 0]
        return sorted(found, key=lambda each: -each[1])

    def behind(chain: tuple[str, ...], sought: frozenset[str], chance: float, is_likeliest: bool) -> Iterator[Supply]:
        for type_, need in inputs_of(chain[-1]).items() if len(chain) <= _MAX_STEPS else ():
            # A producer that itself takes what is being sought is no way to get it.
            barred = sought | {type_}
            usable = (
                (producer, weight)
                for producer, weight in producers_of(type_)
                if producer not in chain and not any(inputs_of(producer).get(each, 0) >= 1 for each in barred)
            )
            options = list(islice(usable, _MAX_PRODUCERS))
            total = sum(weight for _, weight in options)
            for place, (producer, weight) in enumerate(options):
                share, is_first = chance * need * weight / total, is_likeliest and place == 0 and need >= 1
                # Small chances are followed too, since those from several matches add up.
                if is_first or share >= least_chance / 20:
                    yield Supply(producer, chain[-1], type_, share, is_first)
                    # A whole skill is much to load for an input that may be at hand, so only tools lead on.
                    if request.rows("small_tool", producer):
                        yield from behind((*chain, producer), barred, share, is_first)

    for skill, weight in weights.items():
        yield from behind((skill,), frozenset(), weight, is_likeliest=True)
