"""The skills of a library, ready to be searched. Each part is built, and numpy imported, when it is first needed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..repository import Skill
from .embedder import Embedder, Progress, no_progress
from .texts import summary

if TYPE_CHECKING:
    from .learning import UsageHistory, UsageScorer
    from .neighbours import NeighbourIndex
    from .ranking import Ranked, Ranker


# What shared words add to the cosine, and what they are worth where there is no model.
_WORDS_WITH_MODEL, _WORDS_ALONE = 0.2, 1.55
# A score is in deviations from the library's mean. What each one adds, beyond those of a usual best match.
_STANDING_OUT, _USUAL_SCORE = 0.02, 4
_MAX_SHARE_CHANGED = 0.01


class ModelTraits(NamedTuple):
    """What calibration learns of a model.

    `scale` and `shift` turn a model's cosine into the default model's. `multilingual` models match translations.
    """

    scale: float = 1.0
    shift: float = 0.0
    multilingual: bool = False


DEFAULT_TRAITS = ModelTraits()


def _fit(ranked: Ranked, traits: ModelTraits) -> float:
    """How well a skill serves a request, from 0 to 1: by its text, or by a like request that it has served.

    Only a match that stands far out of a large library gains by the others, so a poor best match shows as poor.
    """
    if ranked.cosine is None:
        by_text = _WORDS_ALONE * ranked.overlap
    else:
        by_text = traits.scale * ranked.cosine + traits.shift + _WORDS_WITH_MODEL * ranked.overlap
        by_text += _STANDING_OUT * max(ranked.score - _USUAL_SCORE, 0)
    return min(max(by_text, ranked.served, 0.0), 1.0)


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
    """A skill's scores. `bm25` is 1 for the best words and 0 where none is shared; `cosine` is None with no model."""

    bm25: float
    cosine: float | None


class SimilarPair(NamedTuple):
    source: str
    target: str
    score: float


def _is_same(old: Skill, new: Skill) -> bool:
    return old is new or old == new  # comparing every field of every skill would cost as much as indexing them


class Index:
    """Searches skills by words and meaning, or with no embedder by words alone."""

    def __init__(
        self,
        skills: Sequence[Skill],
        embedder: Embedder | None,
        progress: Progress = no_progress,
        traits: ModelTraits = DEFAULT_TRAITS,
    ) -> None:
        self.skills = tuple(skills)
        self.embedder, self.traits = embedder, traits
        self._progress = progress
        self._changed: set[str] = set()
        self._built_ranker: Ranker | None = None
        self._built_neighbours: NeighbourIndex | None = None
        self._learnt: tuple[UsageHistory, UsageScorer | None] | None = None

    def update(self, skills: Sequence[Skill]) -> None:
        """Takes in skills that came, went or changed. The others keep their words' weights until many have."""
        rows = self._rows
        sources = [
            row if (row := rows.get(each.id, -1)) >= 0 and _is_same(self.skills[row], each) else -1 for each in skills
        ]
        fresh = {row: skills[row] for row, source in enumerate(sources) if source < 0}
        if changed := {each.id for each in fresh.values()} | (rows.keys() - {each.id for each in skills}):
            self.skills = tuple(skills)
            self._changed |= changed
            self._learnt = None
            self._built_neighbours = None
            del self._rows
            if len(self._changed) > _MAX_SHARE_CHANGED * len(skills):
                self._changed.clear()
                self._built_ranker = None
            elif self._built_ranker is not None:
                self._built_ranker.update(sources, fresh)

    def prepare(self) -> None:
        """Does now all the work that the first search would."""
        self.search("skill", 1)

    def search(
        self, text: str, k: int = 5, hidden: Collection[str] = (), history: UsageHistory | None = None
    ) -> list[Match]:
        """Up to `k` matches, best first. By words alone, a skill that shares none with the text is no match."""
        if not (self.skills and text.strip() and k > 0):
            return []
        rows = [self._rows[id_] for id_ in hidden if id_ in self._rows]
        return list(map(self._match, self._ranker.best(text, k, rows, self._usage(history))))

    def relevance(self, text: str) -> dict[str, Relevance]:
        """Every skill's two scores for the text, by id."""
        if not self.skills:
            return {}
        words, meaning = self._ranker.score_all(text)
        cosines = [None] * len(words) if meaning is None else meaning.tolist()
        return dict(zip((skill.id for skill in self.skills), map(Relevance, words.tolist(), cosines), strict=True))

    def fits(self, texts: Sequence[str], k: int) -> list[dict[str, Relevance]]:
        """The `k` best skills for each text. Here `bm25` only nears 1, so that a poor best match shows as poor."""
        if not (self.skills and texts):
            return [{} for _ in texts]
        found = self._ranker.fits(texts, k)
        return [{self.skills[row].id: Relevance(words, cosine) for row, words, cosine in rows} for rows in found]

    def similar_pairs(self, neighbors: int = 10) -> list[SimilarPair]:
        """Each skill with its closest `neighbors`, by the cosine of their summaries.

        A pair is listed once, with its ids in order, so there are at most `neighbors` pairs for each skill in all.
        """
        if len(self.skills) < 2 or neighbors <= 0:
            return []
        scores: dict[tuple[str, str], float] = {}
        for skill, (rows, cosines) in zip(self.skills, self._neighbours.closest(neighbors), strict=True):
            for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True):
                source, target = sorted((skill.id, self.skills[row].id))
                scores.setdefault((source, target), round(cosine, 4))
        return sorted(SimilarPair(*pair, score) for pair, score in scores.items() if score >= 0)

    def _usage(self, history: UsageHistory | None) -> UsageScorer | None:
        if not (history and history.requests):
            return None
        if self._learnt is None or self._learnt[0] != history:
            from .learning import usage_scorer

            self._learnt = history, usage_scorer(self.skills, history, self.embedder, self._progress)
        return self._learnt[1]

    def _match(self, ranked: Ranked) -> Match:
        skill, fit = self.skills[ranked.row], _fit(ranked, self.traits)
        return Match(skill.id, skill.path, round(ranked.score, 4), round(fit, 4), skill.description)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {skill.id: row for row, skill in enumerate(self.skills)}

    @property
    def _ranker(self) -> Ranker:
        if self._built_ranker is None:
            from .ranking import Ranker

            self._built_ranker = Ranker(self.skills, self.embedder, self._progress)
        return self._built_ranker

    @property
    def _neighbours(self) -> NeighbourIndex:
        if self._built_neighbours is None:
            from .neighbours import NeighbourIndex

            self._built_neighbours = NeighbourIndex(list(map(summary, self.skills)), self.embedder, self._progress)
        return self._built_neighbours
