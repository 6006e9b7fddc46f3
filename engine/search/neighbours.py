"""Finds, for many texts at once, the few others that are most like each, without listing all pairs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Rows, best_rows
from .embedder import Embedder, Progress
from .postings import TfIdf
from .vectors import Vectors, embed_cached

_SAMPLE = 256


class Near(NamedTuple):
    """Some rows, with their cosines to one query. With no model, `meaning` is `words` again."""

    rows: Rows
    meaning: Floats
    words: Floats


class NeighbourIndex:
    def __init__(self, texts: Sequence[str], embedder: Embedder | None, progress: Progress) -> None:
        self._texts, self._embedder, self._progress = texts, embedder, progress
        self._vectors = None
        if embedder:
            self._vectors = Vectors(embed_cached(embedder, texts, "Embedding skills", progress), progress)

    def closest(self, count: int) -> Iterator[tuple[Rows, Floats]]:
        """For each text, the closest others and their cosines: by meaning, or with no model by words."""
        if self._vectors is None:
            for own, text in enumerate(self._texts):
                cosines = self._words.cosines(text)
                cosines[own] = 0
                rows = _best_sharing_words(cosines, count)
                yield rows, cosines[rows]
            return
        matrix = self._vectors.matrix
        for own, rows in enumerate(self._vectors.nearest(matrix, count + 1)):
            others = rows[rows != own][:count]
            yield others, matrix[others] @ matrix[own]

    def near(self, queries: Sequence[str], count: int, task: str) -> Iterator[Near]:
        """For each query, the `count` nearest texts by meaning together with the `count` nearest by words."""
        if self._embedder and self._vectors:
            vectors = embed_cached(self._embedder, queries, task, self._progress)
            nearest = self._vectors.nearest(vectors, count)
        for number, query in enumerate(queries):
            words = self._words.cosines(query)
            rows = _best_sharing_words(words, count)
            if self._vectors:
                rows = np.union1d(rows, nearest[number])
                yield Near(rows, self._vectors.matrix[rows] @ vectors[number], words[rows])
            else:
                yield Near(rows, words[rows], words[rows])

    def spread(self, queries: Sequence[str], owners: Sequence[int], task: str) -> tuple[float, float]:
        """The mean and deviation of `meaning` between a sample of the queries and every text but a query's own."""
        step = -(-len(queries) // _SAMPLE)
        sample = queries[::step]
        if self._embedder and self._vectors:
            cosines = embed_cached(self._embedder, sample, task, self._progress) @ self._vectors.matrix.T
        else:
            cosines = np.array([self._words.cosines(query) for query in sample])
        others = np.ones(cosines.shape, bool)
        others[np.arange(len(sample)), owners[::step]] = False
        return float(cosines[others].mean()), float(cosines[others].std())

    @cached_property
    def _words(self) -> TfIdf:
        return TfIdf(self._texts)


def _best_sharing_words(cosines: Floats, count: int) -> Rows:
    sharing = np.flatnonzero(cosines > 0)
    return sharing[best_rows(cosines[sharing], count)]
