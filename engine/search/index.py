"""Scores skills for a query: by the words of the summary, the words of the whole text, and meaning.

Meaning is a standard score over the library, which suits any model. BM25 is added as it is: a standard score would make
much of one chance word that few skills share.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..repository import Skill
from .clauses import pieces
from .embedder import Embedder, Progress, no_progress
from .learning import UsageHistory, UsageScorer
from .models import DEFAULT_TRAITS, ModelTraits
from .postings import Bm25, bm25_query
from .texts import full_text, summary
from .vectors import Floats, best_rows, deviations, embed_cached, standard_scores

_FIELDS = (summary, full_text)
# What BM25 on each field is worth, in deviations of meaning, for a request of the usual length.
_FIELD_WEIGHTS, _USUAL_WORDS = (0.15, 0.45), 8
# Up to this many matches, asking for more only lengthens the list.
_POOL = 100
# Up to this many words a request is only read whole, which takes half the time.
_SHORT_WORDS = 24
# Enough skills to tell the mean and deviation of a score to within a few per cent.
_SAMPLE = 512
# What a word loses of its worth once an earlier match has answered it.
_DISCOUNT = 0.5
# In a fit, what shared words add to the cosine, and what they are worth where there is no model.
_WORDS_WITH_MODEL, _WORDS_ALONE = 0.2, 1.55
# A score is in deviations from the library's mean. What each one adds to a fit, beyond those of a usual best match.
_STANDING_OUT, _USUAL_SCORE = 0.02, 4
_TASK = "Embedding skills"


@dataclass(frozen=True, slots=True)
class Match:
    """A skill that a query found. `score` orders the matches of one query, and means nothing across queries.

    `fit`, from 0 to 1, says how well the skill serves the query, on one scale for all queries and libraries.
    """

    id: str
    path: str
    score: float
    fit: float = 0.0
    description: str | None = None


class Relevance(NamedTuple):
    """A skill's scores. `bm25` only nears 1, so a poor best match shows as poor. With no model, `cosine` is None."""

    bm25: float
    cosine: float | None


class Index:
    """Searches skills by words and meaning, or with no embedder by words alone. A part is built when first needed."""

    def __init__(
        self,
        skills: Sequence[Skill],
        embedder: Embedder | None,
        progress: Progress = no_progress,
        traits: ModelTraits = DEFAULT_TRAITS,
    ) -> None:
        self.skills = tuple(skills)
        self.embedder = embedder
        self.traits = traits
        self._progress = progress
        self._rows = {skill.id: row for row, skill in enumerate(skills)}
        # In Python 3.11 a cached_property locks its whole class, so one index's embedding would stop every other.
        self._postings: list[Bm25] = []
        self._vectors: Floats | None = None
        self._learnt: UsageScorer | None = None
        # One search asks for its request's vector several times.
        self._vector_of = embedder and lru_cache(1)(lambda text: embedder.embed([text]))

    def update(self, skills: Sequence[Skill]) -> None:
        """Takes in skills that came, went or changed, without reading the others again."""
        sources = np.array(list(map(self._row_of, skills)), np.intp)
        fresh = {row: skills[row] for row in np.flatnonzero(sources < 0).tolist()}
        if not fresh and len(skills) == len(self.skills):
            return
        vectors = None if self._vectors is None else self._vectors[sources]
        if self.embedder and vectors is not None and fresh:
            vectors[list(fresh)] = embed_cached(self.embedder, [*map(summary, fresh.values())], _TASK, self._progress)
        self._postings = [
            postings.updated(sources, {row: field(skill) for row, skill in fresh.items()})
            for postings, field in zip(self._postings, _FIELDS, strict=False)
        ]
        self.skills = tuple(skills)
        self._vectors = vectors
        self._learnt = None
        self._rows = {skill.id: row for row, skill in enumerate(skills)}

    @property
    def vectors(self) -> Floats:
        """A row for each skill's summary. It needs an embedder."""
        if self._vectors is None:
            assert self.embedder
            self._vectors = embed_cached(self.embedder, list(map(summary, self.skills)), _TASK, self._progress)
        return self._vectors

    def search(
        self, text: str, k: int = 5, hidden: Collection[str] = (), history: UsageHistory | None = None
    ) -> list[Match]:
        """Up to `k` matches, best first. By words alone, a skill that shares none with the text is no match."""
        if not (self.skills and text.strip() and k > 0):
            return []
        query = bm25_query(text)
        length, words = max(sum(weight**2 for weight in query.values()), 1), self._by_words(query)
        is_match = np.ones(len(self.skills), bool)
        if self.embedder:  # BM25 grows with a request's length, and meaning does not
            units = np.array(_FIELD_WEIGHTS, np.float32) * (_USUAL_WORDS / length) ** 0.25
            cosines, by_meaning = self._by_meaning(text)
            scores = units @ words + by_meaning
        else:  # with no meaning to speak for the summary, its words count as much as the whole text's
            units = 1 / (len(words) * deviations(words)[:, 0])
            cosines, scores = None, units @ words
            is_match &= words.any(0)
        served = np.zeros_like(scores)
        if usage := self._usage(history):
            gains, kept, served = usage.adjustment(text, self._vector_of(text)[0] if self._vector_of else None)
            scores = np.minimum(scores + gains, (scores + gains) * kept)
            is_match = is_match | (gains > 0)
        is_match[[self._rows[id_] for id_ in hidden if id_ in self._rows]] = False
        rows = np.flatnonzero(is_match)
        rows = rows[best_rows(scores[rows], max(k, _POOL) + len(hidden))]
        shares = np.sum([unit * each.terms(query, rows) for unit, each in zip(units, self._postings, strict=True)], 0)
        overlaps = words[1] / (math.log(len(self.skills) + 1) * math.sqrt(length))
        matches = []
        for place, score in _diversified(scores[rows], shares, k):
            skill = self.skills[row := rows[place]]
            by_text = self._fit(score, float(overlaps[row]), None if cosines is None else float(cosines[row]))
            fit = min(max(by_text, float(served[row]), 0.0), 1.0)
            matches.append(Match(skill.id, skill.path, round(score, 4), round(fit, 4), skill.description))
        return matches

    def closeness(self, text: str) -> dict[str, float]:
        """Each skill's nearness to the text as a standard score, so that it means the same with any model or none."""
        nearness = _share_of_best(_share_of_best(self._by_words(bm25_query(text))).sum(0))
        nearness += self.vectors @ self._vector_of(text)[0] if self._vector_of else 0
        return dict(zip(self._rows, standard_scores(nearness).tolist(), strict=True))

    def fits(self, texts: Sequence[str], k: int) -> list[dict[str, Relevance]]:
        """The `k` best skills for each text, on scales that hold across texts."""
        if not (self.skills and texts):
            return [{} for _ in texts]
        cosines, found = (self.vectors @ self.embedder.embed(texts).T).T if self.embedder else None, []
        for number, text in enumerate(texts):
            # BM25 grows with the logarithm of the library's size, and has no upper bound.
            bm25 = self._by_words(bm25_query(text)).sum(0)
            words = bm25 / (bm25 + math.log(len(self.skills) + 1))
            rows = best_rows(words if cosines is None else words + cosines[number], k)
            meanings = [None] * len(words) if cosines is None else cosines[number].tolist()
            found.append({self.skills[row].id: Relevance(float(words[row]), meanings[row]) for row in rows})
        return found

    def _by_words(self, query: dict[str, float]) -> Floats:
        """A row of BM25 scores for each field."""
        self._postings = self._postings or [Bm25.of(list(map(each, self.skills)), self._progress) for each in _FIELDS]
        return np.array([each.dot(query) for each in self._postings])

    def _by_meaning(self, text: str) -> tuple[Floats, Floats]:
        """Each skill's cosine and standard score. A long text is also read by clause, since each may name a need."""
        assert self.embedder and self._vector_of
        sample = slice(None, None, -(-len(self.skills) // _SAMPLE))
        cosines = self.vectors @ self._vector_of(text)[0]
        whole = standard_scores(cosines, sample)
        if len(text.split()) <= _SHORT_WORDS:
            return cosines, whole
        by_piece = standard_scores(self.embedder.embed(pieces(text)) @ self.vectors.T, sample)
        # A skill may answer one piece well, or the whole request fairly.
        return cosines, (whole + standard_scores(by_piece.max(0) + by_piece.mean(0), sample)) / 2

    def _fit(self, score: float, overlap: float, cosine: float | None) -> float:
        """How well a skill's text serves a request. `overlap` is its BM25, scaled for the request and the library.

        Only a match that stands far out of a large library gains by the others, so a poor best match shows as poor.
        """
        if cosine is None:
            return _WORDS_ALONE * overlap
        standing_out = _STANDING_OUT * max(score - _USUAL_SCORE, 0)
        return self.traits.scale * cosine + self.traits.shift + _WORDS_WITH_MODEL * overlap + standing_out

    def _usage(self, history: UsageHistory | None) -> UsageScorer | None:
        if not (history and any(each.skill in self._rows for each in history.requests)):
            return None
        if not self._learnt or self._learnt.history != history:
            self._learnt = UsageScorer(self.skills, history, self.embedder, self._progress)
        return self._learnt

    def _row_of(self, skill: Skill) -> int:
        """The row that has this very skill, or -1. Comparing every field of each would cost as much as indexing."""
        row = self._rows.get(skill.id, -1)
        return row if row >= 0 and (self.skills[row] is skill or self.skills[row] == skill) else -1


def _share_of_best(scores: Floats) -> Floats:
    return np.asarray(scores / np.maximum(scores.max(-1, keepdims=True), 1e-12), np.float32)


def _diversified(scores: Floats, shares: Floats, count: int) -> Iterator[tuple[int, float]]:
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
