"""Chooses, for a bundle, the skills that give what others take. The rules say which may, and how well."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from skilllog.dsl import Row

_MAX_STEPS = 4
# Of each type, so that a popular one costs no more to follow than a rare one.
_MAX_PRODUCERS = 8


class Supply(NamedTuple):
    """A link between two tools.

    `producer` gives a `type` that `consumer` takes. `chance` is that of the request needing it for this.
    """

    producer: str
    consumer: str
    type: str
    chance: float
    is_likeliest: bool


class ProducerChooser:
    """Chooses the producers of a skill's inputs.

    `closeness` gives each skill's nearness to the request, in standard deviations. Beside the likeliest producer of
    each input, those with `least_chance` are wanted.
    """

    def __init__(
        self,
        rows: Callable[..., list[Row]],
        closeness: Callable[[], Mapping[str, float]],
        pull: float,
        least_chance: float,
    ) -> None:
        self._rows, self._closeness, self._pull, self.least_chance = rows, closeness, pull, least_chance
        self._inputs: dict[str, dict[str, float]] = {}
        self._producers: dict[str, list[tuple[str, float]]] = {}

    def supplies(self, skill: str, chance: float) -> Iterator[Supply]:
        """The producers behind a skill, each after its consumer."""
        return self._behind((skill,), frozenset(), chance, is_likeliest=True)

    def _behind(
        self, chain: tuple[str, ...], sought: frozenset[str], chance: float, *, is_likeliest: bool
    ) -> Iterator[Supply]:
        for type_, need in self._inputs_of(chain[-1]).items() if len(chain) <= _MAX_STEPS else ():
            # A producer that itself takes what is being sought is no way to get it.
            barred = sought | {type_}
            options = [
                (producer, weight)
                for producer, weight in self._producers_of(type_)
                if producer not in chain and not any(self._inputs_of(producer).get(each, 0) >= 1 for each in barred)
            ][:_MAX_PRODUCERS]
            total = sum(weight for _, weight in options)
            for place, (producer, weight) in enumerate(options):
                share, is_first = chance * need * weight / total, is_likeliest and place == 0 and need >= 1
                # Small chances are followed too, since those from several matches add up.
                if is_first or share >= self.least_chance / 20:
                    yield Supply(producer, chain[-1], type_, share, is_first)
                    # A whole skill is much to load for an input that may be at hand, so only tools lead on.
                    if self._rows("small_tool", producer):
                        yield from self._behind((*chain, producer), barred, share, is_likeliest=is_first)

    def _inputs_of(self, skill: str) -> dict[str, float]:
        if skill not in self._inputs:
            rows = sorted(self._rows("bundle_input", skill, None, None))
            self._inputs[skill] = {str(type_): float(need) for _, type_, need in rows if float(need) > 0}
        return self._inputs[skill]

    def _producers_of(self, type_: str) -> list[tuple[str, float]]:
        if type_ not in self._producers:
            weights = {
                str(skill): float(weight) * math.exp(self._pull * self._closeness().get(str(skill), 0))
                for _, skill, weight in sorted(self._rows("bundle_producer", type_, None, None))
                if float(weight) > 0
            }
            self._producers[type_] = sorted(weights.items(), key=lambda each: -each[1])
        return self._producers[type_]
