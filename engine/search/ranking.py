"""Scores skills for a query: words in the summary, words in the whole text, and meaning, each as a standard score."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..skills import Skill
from .arrays import Floats, best_rows
from .embedder import Embedder
from .postings import Postings, bm25_postings, bm25_query
from .progress import Progress
from .texts import full_text, summary
from .vectors import embed_cached

_PIECE_WORDS = 20


class Ranker:
    def __init__(self, skills: Sequence[Skill], embedder: Embedder | None, progress: Progress) -> None:
        self._embedder, self._progress = embedder, progress
        self._summaries = list(map(summary, skills))
        self._fields: list[Postings] = [
            bm25_postings(texts, progress) for texts in (self._summaries, list(map(full_text, skills)))
        ]

    def best(self, text: str, count: int) -> list[tuple[int, float]]:
        query = bm25_query(text)
        words = [field.dot(query) for field in self._fields]
        scores = (_standard(words[0]) + _standard(words[1])) / 2
        if self._embedder is None:
            rows = np.flatnonzero(words[0] + words[1])
            return [(row, float(scores[row])) for row in rows[best_rows(scores[rows], count)].tolist()]
        split = text.split()
        pieces = [" ".join(split[at : at + _PIECE_WORDS]) for at in range(0, len(split), _PIECE_WORDS)]
        cosines = self._embedder.embed(pieces) @ self._matrix.T
        scores += _standard(cosines.max(0) + cosines.mean(0))
        return [(row, float(scores[row])) for row in best_rows(scores, count).tolist()]

    def score_all(self, text: str) -> tuple[Floats, Floats | None]:
        query = bm25_query(text)
        words = _share_of_best(_share_of_best(self._fields[0].dot(query)) + _share_of_best(self._fields[1].dot(query)))
        return words, self._matrix @ self._embedder.embed([text])[0] if self._embedder else None

    @cached_property
    def _matrix(self) -> Floats:
        assert self._embedder
        return embed_cached(self._embedder, self._summaries, "Embedding skills", self._progress)


def _standard(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / max(scores.std(), 1e-6), np.float32)


def _share_of_best(scores: Floats) -> Floats:
    return np.asarray(scores / max(scores.max(), 1e-12), np.float32)
