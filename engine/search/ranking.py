"""Scores skills for a query: by the words of the summary, the words of the whole text, and meaning.

Meaning is a standard score over the library, which suits any model. BM25 is added as it is: a standard score would make
much of one chance word that few skills share.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..repository import Skill
from .arrays import Floats, Rows, best_rows, deviations
from .embedder import Embedder, Progress
from .learning import UsageScorer
from .postings import bm25_postings, bm25_query
from .semantic import SemanticScorer
from .texts import full_text, summary

# Up to this many matches, asking for more only lengthens the list.
_POOL = 100
# What BM25 on the summary and on the whole text is worth, in deviations of meaning, for a request of the usual length.
_FIELD_WEIGHTS, _USUAL_WORDS = (0.15, 0.45), 8


# What a word loses of its worth once an earlier match has answered it.
_DISCOUNT = 0.5


class Ranked(NamedTuple):
    """A row with its scores.

    `overlap` is the whole text's BM25, scaled for the sizes of the request and the library.

    `served`, from 0 to 1, is how like the request is to one that the skill has served.
    """

    row: int
    score: float
    overlap: float
    cosine: float | None
    served: float


class Ranker:
    def __init__(self, skills: Sequence[Skill], embedder: Embedder | None, progress: Progress) -> None:
        self._embedder, self._progress = embedder, progress
        self._scorer: SemanticScorer | None = None
        self._summaries = list(map(summary, skills))
        self._fields = [bm25_postings(texts, progress) for texts in (self._summaries, list(map(full_text, skills)))]

    def update(self, sources: Sequence[int], fresh: Mapping[int, Skill]) -> None:
        """Replaces some skills. `sources` gives the row that each row had before, or -1 where `fresh` has its skill."""
        summaries = {row: summary(skill) for row, skill in fresh.items()}
        self._summaries = [summaries.get(row) or self._summaries[source] for row, source in enumerate(sources)]
        moves = np.array(sources, np.intp)
        self._fields[0].update(moves, summaries)
        self._fields[1].update(moves, {row: full_text(skill) for row, skill in fresh.items()})
        if self._scorer:
            self._scorer.update(moves, summaries)

    def best(self, text: str, count: int, hidden: Sequence[int] = (), usage: UsageScorer | None = None) -> list[Ranked]:
        """Rows with their scores, best first, and none that is `hidden`."""
        query, pool = bm25_query(text), max(count, _POOL) + len(hidden)
        length = max(sum(weight**2 for weight in query.values()), 1)
        words = np.array([field.dot(query) for field in self._fields])
        if self._embedder:  # BM25 grows with a request's length, and meaning does not
            units = np.array(_FIELD_WEIGHTS, np.float32) * (_USUAL_WORDS / length) ** 0.25
        else:  # with no meaning to speak for the summary, its words count as much as the whole text's
            units = 1 / (len(words) * deviations(words)[:, 0])
        by_words = units @ words
        sharing = np.flatnonzero(words.any(0))
        rows: Rows = sharing[best_rows(by_words[sharing], pool)]
        learnt = usage and usage.adjustment(text, self._semantic.vector_of(text)[0] if self._semantic else None)
        rows = learnt.widened(rows) if learnt else rows
        scores = by_words[rows]
        if self._semantic:
            rows, by_meaning = self._semantic.scores(text, rows, pool)
            scores = by_words[rows] + by_meaning
        scores = learnt.applied(rows, scores) if learnt else scores
        if hidden:
            shown = ~np.isin(rows, hidden)
            rows, scores = rows[shown], scores[shown]
        best = best_rows(scores, pool)
        rows, scores = rows[best], scores[best]
        # What each word of the query added to each of those scores.
        shares = np.sum([unit * field.cells(query, rows) for unit, field in zip(units, self._fields, strict=True)], 0)
        picked = dict(diversify(scores, shares, count))
        rows = rows[list(picked)]
        overlaps = words[1, rows] / (math.log(len(self._summaries) + 1) * math.sqrt(length))
        cosines = self._semantic.cosines_at(text, rows).tolist() if self._semantic else [None] * len(rows)
        served = learnt.served[rows].tolist() if learnt else [0.0] * len(rows)
        return list(map(Ranked, rows.tolist(), picked.values(), overlaps.tolist(), cosines, served))

    def score_all(self, text: str) -> tuple[Floats, Floats | None]:
        """For every row, its words' score as a share of the best, and its cosine."""
        query = bm25_query(text)
        summaries, bodies = (_share_of_best(field.dot(query)) for field in self._fields)
        cosines = self._semantic.cosines_at(text, slice(None)) if self._semantic else None
        return _share_of_best(summaries + bodies), cosines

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

    @property
    def _semantic(self) -> SemanticScorer | None:
        # In Python 3.11 a cached_property locks its whole class, so one ranker's embedding would stop every other.
        if self._embedder and not self._scorer:
            self._scorer = SemanticScorer(self._summaries, self._embedder, self._progress)
        return self._scorer


def _share_of_best(scores: Floats) -> Floats:
    return np.asarray(scores / max(scores.max(), 1e-12), np.float32)


def diversify(scores: Floats, shares: Floats, count: int) -> Iterator[tuple[int, float]]:
    """Picks matches greedily, discounting words already covered, so that each of a request's needs gets a skill.

    Gives positions in `scores` with falling scores.
    `shares[word, position]` is the part of a score that is owed to a word of the query.
    """
    left, answered = scores.copy(), np.zeros((len(shares), 1), np.float32)
    for _ in range(min(count, len(scores))):
        discounted = left - _DISCOUNT * np.minimum(shares, answered).sum(0)
        best = int(discounted.argmax())
        yield best, float(discounted[best])
        left[best] = -np.inf
        answered = np.maximum(answered, shares[:, best : best + 1])
