"""Scores skills for a query: by the words of the summary, the words of the whole text, and meaning.

Each is a standard score over the library, so the three can be added with no weights to tune for a library's size.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..repository import Skill
from .arrays import Floats, Rows, best_rows, deviations, standard_scores
from .diversity import diversify
from .embedder import Embedder
from .learning import UsageScorer
from .postings import bm25_postings, bm25_query
from .progress import Progress
from .semantic import SemanticScorer
from .texts import full_text, summary

# Up to this many matches, asking for more only lengthens the list.
_POOL = 100


class Ranker:
    def __init__(self, skills: Sequence[Skill], embedder: Embedder | None, progress: Progress) -> None:
        self._embedder, self._progress = embedder, progress
        self._summaries = list(map(summary, skills))
        self._fields = [bm25_postings(texts, progress) for texts in (self._summaries, list(map(full_text, skills)))]

    def update(self, sources: Sequence[int], fresh: Mapping[int, Skill]) -> None:
        """`sources` gives the row that each row had before, or -1 where `fresh` has its skill."""
        summaries = {row: summary(skill) for row, skill in fresh.items()}
        self._summaries = [summaries.get(row) or self._summaries[source] for row, source in enumerate(sources)]
        moves = np.array(sources, np.intp)
        self._fields[0].update(moves, summaries)
        self._fields[1].update(moves, {row: full_text(skill) for row, skill in fresh.items()})
        if vars(self).get("_semantic") and self._semantic:
            self._semantic.update(moves, summaries)

    def best(self, text: str, count: int, usage: UsageScorer | None = None) -> list[tuple[int, float]]:
        """Rows with their scores, best first."""
        query, pool = bm25_query(text), max(count, _POOL)
        words = np.array([field.dot(query) for field in self._fields])
        by_words = standard_scores(words).mean(0)
        sharing = np.flatnonzero(words.any(0))
        rows: Rows = sharing[best_rows(by_words[sharing], pool)]
        learnt = usage and usage.adjustment(text, self._semantic.piece_vectors(text) if self._semantic else None)
        rows = learnt.widened(rows) if learnt else rows
        scores = by_words[rows]
        if self._semantic:
            rows, by_meaning = self._semantic.scores(text, rows, pool)
            scores = by_words[rows] + by_meaning
        scores = learnt.applied(rows, scores) if learnt else scores
        best = best_rows(scores, pool)
        rows, scores = rows[best], scores[best]
        # What each word of the query added to each of those scores.
        units = 1 / (len(words) * deviations(words))
        shares = np.sum([unit * field.cells(query, rows) for unit, field in zip(units, self._fields, strict=True)], 0)
        return [(int(rows[at]), score) for at, score in diversify(scores, shares, count)]

    def score_all(self, text: str) -> tuple[Floats, Floats | None]:
        """For every row, its words' score as a share of the best, and its cosine."""
        query = bm25_query(text)
        summaries, bodies = (_share_of_best(field.dot(query)) for field in self._fields)
        return _share_of_best(summaries + bodies), self._semantic.cosines([text])[0] if self._semantic else None

    def fits(self, texts: Sequence[str], count: int) -> Iterator[list[tuple[int, float, float | None]]]:
        """For each text, its best rows with their words' score and cosine, on scales that hold across texts."""
        cosines = self._semantic.cosines(texts) if self._semantic else None
        # BM25 grows with the logarithm of the library's size, and has no upper bound.
        half = math.log(len(self._summaries) + 1)
        for number, text in enumerate(texts):
            bm25 = np.sum([field.dot(bm25_query(text)) for field in self._fields], 0)
            words = bm25 / (bm25 + half)
            rows = best_rows(words if cosines is None else words + cosines[number], count).tolist()
            yield [(row, float(words[row]), None if cosines is None else float(cosines[number, row])) for row in rows]

    @cached_property
    def _semantic(self) -> SemanticScorer | None:
        return SemanticScorer(self._summaries, self._embedder, self._progress) if self._embedder else None


def _share_of_best(scores: Floats) -> Floats:
    return np.asarray(scores / max(scores.max(), 1e-12), np.float32)
