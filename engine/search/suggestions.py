"""Cold start: the edges that a library with none might have."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from skilllog.dsl import BadInput

from ..repository import EdgeType
from .embedder import Progress, no_progress
from .index import Index
from .texts import what_it_does, what_it_needs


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
    from .candidates import find_candidates

    skills = {skill.id: skill for skill in index.skills}
    if unknown := sorted(set(only or ()) - skills.keys()):
        raise BadInput(f"there is no skill {unknown[0]}")
    ids, chosen = list(skills), set(skills if only is None else only)
    needs = {row: what_it_needs(skills[name]) for row, name in enumerate(ids) if name in chosen}
    needs_by_row = {row: text for row, text in needs.items() if text}
    pairs = list(typed)
    for candidate in find_candidates(list(map(what_it_does, index.skills)), needs_by_row, index.embedder, progress):
        source, target = ids[candidate.source], ids[candidate.target]
        by_need = f"what {source} needs is close to what {target} does"
        reason = by_need if candidate.view == "needs" else "they describe related work"
        pairs.append(Suggestion(source, target, round(candidate.score, 4), None, reason))
    settled, found = set(map(frozenset, known)), []
    for pair in pairs:
        if (ends := frozenset((pair.source, pair.target))) not in settled and not ends.isdisjoint(chosen):
            settled.add(ends)
            found.append(pair)
    return found
