"""Diversifies matches, so that a request with several needs gets a skill for each, and not ten for the strongest."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats

# What a word loses of its worth once an earlier match has answered it.
_DISCOUNT = 0.5


def diversify(scores: Floats, shares: Floats, count: int) -> Iterator[tuple[int, float]]:
    """Picks matches greedily, discounting words already covered. Gives positions in `scores` with falling scores.

    `shares[word, position]` is the part of a score that is owed to a word of the query.
    """
    left, answered = scores.copy(), np.zeros((len(shares), 1), np.float32)
    for _ in range(min(count, len(scores))):
        discounted = left - _DISCOUNT * np.minimum(shares, answered).sum(0)
        best = int(discounted.argmax())
        yield best, float(discounted[best])
        left[best] = -np.inf
        answered = np.maximum(answered, shares[:, best : best + 1])
