"""Cold start: the edges that a library with none might have, from what each skill does and what it needs."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skilllog.dsl import BadInput

from ..repository import EdgeType
from .embedder import Embedder, Progress, no_progress
from .index import Index
from .postings import TfIdf
from .texts import summary, what_it_does, what_it_needs
from .vectors import Floats, Rows, best_rows, embed_cached, nearest

_MAX_PER_SKILL, _MIN_PER_SKILL = 12, 3
# Prerequisites mostly list programs to install, so they get only some of a skill's places.
_MAX_BY_NEEDS = 4
_POOL = 3 * _MAX_PER_SKILL
_SAMPLE = 256
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.35, 0.75
_SHARED_NEIGHBOUR_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A possible edge; with a `type`, from `source` to `target`. `score`, in 0..1, is how alike their texts are.

    One `from_prose` is read from the source's own words, and scores 1. One that is `observed` in the log's tasks
    scores its certainty.
    """

    source: str
    target: str
    score: float
    type: EdgeType | None
    reason: str
    from_prose: bool = False
    observed: bool = False


class _Hit(NamedTuple):
    """A skill that is near to what `source` does or, `by_need`, to what it needs."""

    source: int
    target: int
    score: float
    is_above_threshold: bool
    by_need: bool


def suggest(
    index: Index,
    *,
    known: Iterable[tuple[str, str]] = (),
    only: Collection[str] | None = None,
    progress: Progress = no_progress,
    typed: Iterable[Suggestion] = (),
) -> list[Suggestion]:
    """Suggests edges: each candidate pair once, best first, less the `known` pairs in either direction.

    Those that are already `typed` come first. `only` keeps the pairs that touch those ids.
    """
    ids = [skill.id for skill in index.skills]
    if unknown := sorted(set(only or ()).difference(ids)):
        raise BadInput(f"there is no skill {unknown[0]}")
    chosen, pairs = set(ids if only is None else only), list(typed)
    for hit in _candidates(index, chosen, progress) if len(ids) > 1 else ():
        source, target = ids[hit.source], ids[hit.target]
        reason = f"what {source} needs is close to what {target} does" if hit.by_need else "they describe related work"
        pairs.append(Suggestion(source, target, round(hit.score, 4), None, reason))
    settled, found = set(map(frozenset, known)), []
    for pair in pairs:
        if (ends := frozenset((pair.source, pair.target))) not in settled and not ends.isdisjoint(chosen):
            settled.add(ends)
            found.append(pair)
    return found


def similar_pairs(index: Index, count: int, progress: Progress = no_progress) -> dict[tuple[str, str], float]:
    """Each skill with its `count` closest, and their summaries' cosine: by meaning, or with no model by words.

    A pair is listed once, with its ids in order.
    """
    scores: dict[tuple[str, str], float] = {}
    for own, (rows, cosines) in enumerate(_closest(index, count, progress) if len(index.skills) > 1 else ()):
        for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True):
            source, target = sorted((index.skills[own].id, index.skills[row].id))
            scores.setdefault((source, target), round(cosine, 4))
    return {pair: score for pair, score in sorted(scores.items()) if score >= 0}


def _closest(index: Index, count: int, progress: Progress) -> Iterator[tuple[Rows, Floats]]:
    if index.embedder:
        for own, rows in enumerate(nearest(index.vectors, index.vectors, count + 1, progress)):
            yield (others := rows[rows != own][:count]), index.vectors[others] @ index.vectors[own]
        return
    words = TfIdf(texts := list(map(summary, index.skills)))
    for own, cosines in enumerate(map(words.cosines, texts)):
        cosines[own] = 0
        yield (others := _best_sharing_words(cosines, count)), cosines[others]


def _candidates(index: Index, chosen: Collection[str], progress: Progress) -> list[_Hit]:
    """The pairs that may be related, each once, best first. Only the `chosen` skills' needs are read."""
    does = list(map(what_it_does, index.skills))
    needs = {row: text for row, each in enumerate(index.skills) if each.id in chosen and (text := what_it_needs(each))}
    view = _Doings(does, index.embedder, progress)
    alike = _favour_shared_neighbours(dict(view.near(dict(enumerate(does)), by_need=False)))
    needed = dict(view.near(needs, by_need=True)) if needs else {}
    found: list[_Hit] = []
    for source, hits in alike.items():
        by_need = [hit for hit in needed.get(source, ()) if hit.is_above_threshold]
        taken = {hit.target: hit for hit in by_need[:_MAX_BY_NEEDS]}
        for hit in hits:
            if len(taken) < (_MAX_PER_SKILL if hit.is_above_threshold else _MIN_PER_SKILL):
                taken.setdefault(hit.target, hit)
        found += taken.values()
    # A need gives a direction, so it speaks for a pair that was found both ways.
    found.sort(key=lambda hit: (hit.by_need, hit.score, -hit.source))
    pairs = {frozenset(hit[:2]): hit for hit in found}
    return sorted(pairs.values(), key=lambda hit: (-hit.score, hit.source, hit.target))


class _Doings:
    """What the skills do, ready to be compared with many texts at once, without listing all pairs."""

    def __init__(self, texts: list[str], embedder: Embedder | None, progress: Progress) -> None:
        self._texts = texts
        self._words = TfIdf(texts)
        self._embedder = embedder
        self._progress = progress

    def near(self, texts: Mapping[int, str], *, by_need: bool) -> Iterator[tuple[int, list[_Hit]]]:
        """Ranks by meaning and words together. With no model, words stand for meaning too."""
        owners = list(texts)
        queries = list(texts.values())
        step = -(-len(texts) // _SAMPLE)
        if self._embedder:
            matrix = embed_cached(self._embedder, self._texts, "Embedding skills", self._progress)
            vectors = embed_cached(self._embedder, queries, "Embedding needs", self._progress) if by_need else matrix
            by_meaning = nearest(matrix, vectors, _POOL, self._progress)
            threshold = max(_threshold(vectors[::step] @ matrix.T, owners[::step]), _LOWEST_THRESHOLD)
        else:
            threshold = _threshold(np.array(list(map(self._words.cosines, queries[::step]))), owners[::step])
        for number, (owner, words) in enumerate(zip(owners, map(self._words.cosines, queries), strict=True)):
            rows = _best_sharing_words(words, _POOL)
            rows = np.union1d(rows, by_meaning[number]) if self._embedder else rows
            meaning = matrix[rows] @ vectors[number] if self._embedder else words[rows]
            scores = (meaning + words[rows]) / 2
            hits = [
                _Hit(owner, int(rows[place]), float(scores[place]), meaning[place] >= threshold, by_need)
                for place in best_rows(scores, _POOL)
                if rows[place] != owner and scores[place] > 0
            ]
            yield owner, hits


def _threshold(cosines: Floats, owners: list[int]) -> float:
    """One deviation above the mean cosine of a sample of queries with every skill but their own."""
    others = cosines[np.arange(cosines.shape[1]) != np.array(owners)[:, None]]
    return min(float(others.mean()) + float(others.std()), _HIGHEST_THRESHOLD)


def _best_sharing_words(cosines: Floats, count: int) -> Rows:
    sharing = np.flatnonzero(cosines > 0)
    return sharing[best_rows(cosines[sharing], count)]


def _favour_shared_neighbours(alike: Mapping[int, list[_Hit]]) -> dict[int, list[_Hit]]:
    """Raises the scores of pairs with shared neighbours: they are related work even where their words differ."""
    neighbourhoods = {row: {row, *(hit.target for hit in hits[:_MAX_PER_SKILL])} for row, hits in alike.items()}

    def rescored(hit: _Hit) -> _Hit:
        shared = len(neighbourhoods[hit.source] & neighbourhoods[hit.target]) / (_MAX_PER_SKILL + 1)
        return hit._replace(score=(hit.score + _SHARED_NEIGHBOUR_WEIGHT * shared) / (1 + _SHARED_NEIGHBOUR_WEIGHT))

    return {row: sorted(map(rescored, hits), key=lambda hit: -hit.score) for row, hits in alike.items()}
