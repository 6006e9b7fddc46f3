"""Picks the pairs of skills that are worth a look, from two views of each: what it does and what it needs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from .arrays import best_rows
from .embedder import Embedder, Progress
from .neighbours import NeighbourIndex

_MAX_PER_SKILL, _MIN_PER_SKILL = 12, 3
# Prerequisites mostly list programs to install, so they get only some of a skill's places.
_MAX_BY_NEEDS = 4
_POOL = 3 * _MAX_PER_SKILL
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.35, 0.75
_SHARED_NEIGHBOUR_WEIGHT = 0.2


class Candidate(NamedTuple):
    source: int
    target: int
    score: float
    view: Literal["does", "needs"]


class _Hit(NamedTuple):
    row: int
    score: float
    above_threshold: bool


def find_candidates(
    does: Sequence[str], needs: Mapping[int, str], embedder: Embedder | None, progress: Progress
) -> list[Candidate]:
    """The pairs that may be related, each once, best first. If a need led to one, its source is the skill in need."""
    if len(does) < 2:
        return []
    neighbours = NeighbourIndex(does, embedder, progress)
    clip = embedder is not None
    alike = _favour_shared_neighbours(dict(_view(neighbours, dict(enumerate(does)), "Embedding skills", clip)))
    needed = dict(_view(neighbours, needs, "Embedding needs", clip)) if needs else {}
    found: list[Candidate] = []
    for source, hits in alike.items():
        by_need = [hit for hit in needed.get(source, ()) if hit.above_threshold][:_MAX_BY_NEEDS]
        chosen = {hit.row: Candidate(source, hit.row, hit.score, "needs") for hit in by_need}
        for hit in hits:
            if len(chosen) < (_MAX_PER_SKILL if hit.above_threshold else _MIN_PER_SKILL):
                chosen.setdefault(hit.row, Candidate(source, hit.row, hit.score, "does"))
        found += chosen.values()
    # A need gives a direction, so it speaks for a pair that both views found.
    found.sort(key=lambda candidate: (candidate.view == "needs", candidate.score, -candidate.source))
    pairs = {frozenset((candidate.source, candidate.target)): candidate for candidate in found}
    return sorted(pairs.values(), key=lambda candidate: (-candidate.score, candidate.source, candidate.target))


def _view(
    neighbours: NeighbourIndex, texts: Mapping[int, str], task: str, clip: bool
) -> Iterator[tuple[int, list[_Hit]]]:
    """Ranks by meaning and words together. The threshold is on meaning, and its bounds suit only a model's cosines."""
    owners, queries = list(texts), list(texts.values())
    found = list(neighbours.near(queries, _POOL, task))
    threshold = sum(neighbours.spread(queries, owners, task))
    if clip:
        threshold = max(threshold, _LOWEST_THRESHOLD)
    threshold = min(threshold, _HIGHEST_THRESHOLD)
    for owner, (rows, meaning, words) in zip(owners, found, strict=True):
        scores = (meaning + words) / 2
        best = [at for at in best_rows(scores, _POOL) if rows[at] != owner and scores[at] > 0]
        yield owner, [_Hit(int(rows[at]), float(scores[at]), bool(meaning[at] >= threshold)) for at in best]


def _favour_shared_neighbours(alike: Mapping[int, list[_Hit]]) -> dict[int, list[_Hit]]:
    """Raises the scores of pairs with shared neighbours: they are related work even where their words differ."""
    neighbourhoods = {row: {row, *(hit.row for hit in hits[:_MAX_PER_SKILL])} for row, hits in alike.items()}

    def rescored(row: int, hit: _Hit) -> _Hit:
        shared = len(neighbourhoods[row] & neighbourhoods[hit.row]) / (_MAX_PER_SKILL + 1)
        return hit._replace(score=(hit.score + _SHARED_NEIGHBOUR_WEIGHT * shared) / (1 + _SHARED_NEIGHBOUR_WEIGHT))

    return {
        row: sorted((rescored(row, hit) for hit in hits), key=lambda hit: -hit.score) for row, hits in alike.items()
    }
