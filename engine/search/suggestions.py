"""Cold start: the edges that a library with none might have."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from skilllog.dsl import BadInput

from ..llm import BadReply, Client
from ..repository import EdgeType, Skill
from .embedder import Progress, no_progress
from .index import Index
from .prompts import Verdict, ask_needs, ask_relation
from .texts import what_it_does, what_it_needs

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A possible edge; with a `type`, from `source` to `target`. `score`, in 0..1, is how alike their texts are.

    One `from_prose` is read from the source's own words, and scores 1.
    """

    source: str
    target: str
    score: float
    type: EdgeType | None
    reason: str
    from_prose: bool = False


def suggest(
    index: Index,
    client: Client | None = None,
    *,
    known: Iterable[tuple[str, str]] = (),
    only: Collection[str] | None = None,
    workers: int = 4,
    progress: Progress = no_progress,
    from_prose: Iterable[Suggestion] = (),
) -> list[Suggestion]:
    """Suggests edges: each candidate pair once, best first, less the `known` pairs in either direction.

    Those `from_prose` come first. `only` keeps the pairs that touch those ids. With a `client`, the model judges every
    pair: one that it finds unrelated is dropped, and one that it gives no usable answer for is untyped. Raises
    `EndpointError`; the next run resumes from the cache.
    """
    from .candidates import find_candidates

    skills = {skill.id: skill for skill in index.skills}
    if unknown := sorted(set(only or ()) - skills.keys()):
        raise BadInput(f"there is no skill {unknown[0]}")
    ids, chosen = list(skills), set(skills if only is None else only)
    needs = _needs([skill for skill in index.skills if skill.id in chosen], client, workers, progress)
    needs_by_row = {row: text for row, name in enumerate(ids) if (text := needs.get(name))}
    pairs = list(from_prose)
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
    if client is None:
        return found

    def judge(pair: Suggestion) -> Verdict:
        # Always in one order, so that a cached reply still serves when the views turn the pair round.
        first, second = sorted((pair.source, pair.target))
        verdict = ask_relation(client, skills[first], skills[second])
        return verdict._replace(backwards=verdict.backwards != (first != pair.source))

    verdicts = _ask_each(judge, found, workers, "Typing pairs", progress)
    return [typed for pair, verdict in zip(found, verdicts, strict=True) if (typed := _typed(pair, verdict))]


def _needs(skills: Sequence[Skill], client: Client | None, workers: int, progress: Progress) -> dict[str, str]:
    if client is None:
        return {skill.id: what_it_needs(skill) for skill in skills}
    answers = _ask_each(lambda skill: ask_needs(client, skill), skills, workers, "Asking what skills need", progress)
    return {
        skill.id: what_it_needs(skill) if isinstance(answer, BadReply) else answer
        for skill, answer in zip(skills, answers, strict=True)
    }


def _typed(pair: Suggestion, verdict: Verdict | BadReply) -> Suggestion | None:
    if isinstance(verdict, BadReply):
        return replace(pair, type=None, reason=f"{pair.reason}; {verdict}")
    if verdict.type is None:
        return None
    source, target = (pair.target, pair.source) if verdict.backwards else (pair.source, pair.target)
    return Suggestion(source, target, pair.score, verdict.type, verdict.reason)


def _ask_each(
    ask: Callable[[Item], Answer], items: Sequence[Item], workers: int, task: str, progress: Progress
) -> list[Answer | BadReply]:
    from concurrent.futures import ThreadPoolExecutor

    def attempt(item: Item) -> Answer | BadReply:
        try:
            return ask(item)
        except BadReply as bad:
            return bad

    answers: list[Answer | BadReply] = []
    progress(task, 0, len(items))
    pool = ThreadPoolExecutor(max(1, workers))
    try:
        for answer in pool.map(attempt, items):
            answers.append(answer)
            progress(task, len(answers), len(items))
    finally:
        # After an error or an interrupt, only the questions already sent are seen out.
        pool.shutdown(cancel_futures=True)
    return answers
