"""Scores a request against those that skills were used for.

A skill gains only where its past requests are clearly closer to the new one than any skill's summary is. Requests are
more like each other than like summaries, so without that margin a used skill would take those of the unused.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..repository import Skill
from .embedder import Embedder, Progress
from .postings import TfIdf
from .texts import summary
from .vectors import Floats, embed_cached

# A skill's summary counts as this many requests in their centroid.
_SUMMARY_WEIGHT = 2
# The share of words in a similarity, where there is meaning too.
_WORDS_SHARE = 1 / 3
# One request alone counts for less than the centroid, but still finds a skill that has served many unlike it.
_SINGLE_DISCOUNT = 0.75
# In deviations of the summaries' similarities: the lead that earns nothing, and the score for each one beyond it.
_MARGIN, _GAIN = 1.25, 6
# Bounds for a library that is too small or too uniform to show what is usual.
_MIN_DEVIATION, _HIGHEST_USUAL = 0.04, 0.6
# How far from the usual similarity to the highest two requests must be, to count as the same need at all.
_SAME_NEED = 0.4


class PastRequest(NamedTuple):
    """A request that a skill served or, with a weight below 0, failed."""

    skill: str
    text: str
    weight: float


class UsageHistory(NamedTuple):
    """The skills' past requests. `strength` scales all that is learnt from the requests."""

    requests: tuple[PastRequest, ...] = ()
    strength: float = 1.0


class Adjustment(NamedTuple):
    """For each skill: what its score gains, the share that failures leave, and how well it has served the like."""

    gains: Floats
    kept: Floats
    served: Floats


class UsageScorer:
    """Adjusts skills' scores by their past requests. Its texts are each skill's summary, and then each request."""

    def __init__(
        self, skills: Sequence[Skill], history: UsageHistory, embedder: Embedder | None, progress: Progress
    ) -> None:
        self.history = history
        self._size = len(skills)
        self._strength = history.strength
        rows = {skill.id: row for row, skill in enumerate(skills)}
        requests = [each for each in history.requests if each.skill in rows]
        self._owners = np.array([rows[each.skill] for each in requests], np.intp)
        weights = np.array([each.weight for each in requests], np.float32)
        self._for, self._against = np.maximum(weights, 0), np.maximum(-weights, 0)
        self._is_used = self._by_skill(self._for) > 0
        texts = [*map(summary, skills), *(each.text for each in requests)]
        self._words = TfIdf(texts)
        owners = np.r_[: self._size, self._owners]
        factors = np.r_[[_SUMMARY_WEIGHT] * self._size, self._for]
        self._word_lengths: Floats = np.maximum(self._words.lengths_of_sums(owners, factors), 1e-6)
        if embedder:
            self._vectors = embed_cached(embedder, texts, "Embedding past requests", progress)
            sums = _SUMMARY_WEIGHT * self._vectors[: self._size]
            np.add.at(sums, self._owners, self._for[:, None] * self._vectors[self._size :])
            self._vector_lengths = np.maximum(np.linalg.norm(sums, axis=1), 1e-6)

    def adjustment(self, text: str, vector: Floats | None) -> Adjustment:
        similarities = self._words.cosines(text)
        centroids = self._centroid_products(similarities) / self._word_lengths
        if vector is not None:
            cosines = self._vectors @ vector
            similarities = _blend(similarities, cosines)
            centroids = _blend(centroids, self._centroid_products(cosines) / self._vector_lengths)
        summaries, requests = similarities[: self._size], similarities[self._size :]
        usual = min(float(np.median(summaries)), _HIGHEST_USUAL)
        deviation = max(float(summaries.std()), _MIN_DEVIATION)
        closeness = (requests - usual) / (1 - usual)
        nearest = np.zeros(self._size, np.float32)
        np.maximum.at(nearest, self._owners, closeness * np.minimum(self._for, 1))
        leads = np.maximum(centroids, usual + (1 - usual) * _SINGLE_DISCOUNT * nearest) - summaries.max()
        gains = self._is_used * self._strength * _GAIN * np.maximum(leads / deviation - _MARGIN, 0)
        same = np.asarray(self._strength * np.maximum(closeness - _SAME_NEED, 0) / (1 - _SAME_NEED), np.float32)
        worked, failed = self._by_skill(same * self._for), self._by_skill(same * self._against)
        # What was learnt goes once failures on such requests are as many as the successes.
        trusted: Floats = np.clip(1 - failed / np.maximum(worked, 1e-6), 0, 1)
        served: Floats = np.minimum(self._strength * nearest * (nearest >= _SAME_NEED), 1)
        return Adjustment(gains * trusted, (1 + worked) / (1 + worked + failed), served * trusted)

    def _by_skill(self, values: Floats) -> Floats:
        return np.bincount(self._owners, values, self._size).astype(np.float32)

    def _centroid_products(self, products: Floats) -> Floats:
        """From a query's inner product with each text, that with each skill's weighted sum of texts."""
        return _SUMMARY_WEIGHT * products[: self._size] + self._by_skill(self._for * products[self._size :])


def _blend(words: Floats, meaning: Floats) -> Floats:
    return _WORDS_SHARE * words + (1 - _WORDS_SHARE) * meaning
