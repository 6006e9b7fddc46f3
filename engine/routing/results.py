"""Search: the index gives the matches, and the rules give their bundle, neighbours, conflicts and mentions."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from skilllog.dsl import BadInput, Row, Value

from ..datalog import Answers
from ..repository import Edge
from ..search import MULTILINGUAL_MODEL, Index, Match, PastRequest, Relevance, UsageHistory, is_foreign, request_parts
from ..workspace import Session
from .bundle import BundleBuilder, Bundled, LeftOut, Rows
from .producers import ProducerChooser

# Whether anything fits is judged on this many matches. Asking for more gives a broad bundle, which has them all.
_JUDGED = 5

_Fits = Callable[[], Mapping[str, Relevance]]

# Each session's past requests, with the revisions of the facts that they were derived from.
_histories: WeakKeyDictionary[Session, tuple[Counter[str], UsageHistory]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Neighbor:
    """A skill near a match. `via` are the edges from `match` to it, each in its own direction.

    `from_prose` says that one of them is only read from a skill's words.
    """

    id: str
    path: str
    score: float
    match: str
    via: tuple[Edge, ...]
    from_prose: bool = False


@dataclass(frozen=True)
class Related:
    """A skill that `match` conflicts with, or mentions."""

    id: str
    path: str
    match: str


@dataclass(frozen=True)
class SearchResult:
    """The matches of a search, and what stands around them.

    `edges` and `prose_edges` join matches to each other. `omitted` counts, for each list, what a cap left out.

    `bundle` is what to load, best first. Where nothing `fits`, it holds the nearest skill, and `matches` the next.
    """

    matches: list[Match]
    neighbors: list[Neighbor]
    conflicts: list[Related]
    mentions: list[Related]
    edges: list[Edge]
    omitted: dict[str, int]
    notice: str | None
    prose_edges: list[Edge] = field(default_factory=list)
    fits: bool = False
    fit: float = 0.0
    bundle: list[Bundled] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


class _Step(NamedTuple):
    weight: float
    edge: Edge
    from_prose: bool


def search(
    session: Session, text: str, k: int, depth: int, budget: int | None = None, *, wait: bool = True
) -> SearchResult:
    """Finds the matches and what stands around them, in one question to the rules."""
    index, notice = session.matching.available_index(wait=wait)
    relevance = cache(partial(index.relevance, text))

    def question(source: Answers) -> SearchResult:
        def rows(name: str, *pattern: Value | None) -> list[Row]:
            return source.rows(session.program.bundled(name), pattern)

        unlisted = frozenset(str(row[0]) for row in rows("unlisted"))
        history, least_fit = _past_requests(session, rows), _number(session, "least_fit")
        found = index.search(text, max(k, _JUDGED), unlisted, history)
        fit = max((each.fit for each in found[:_JUDGED]), default=0.0)
        fits, is_broad = bool(found) and fit >= least_fit, k > _JUDGED
        least_score = found[0].score * _number(session, "standout_share") if fits else math.inf
        chosen = {n: each for n, each in enumerate(found[:k], 1) if n == 1 or is_broad or each.score >= least_score}
        with_paths = any(rows("small_tool", each.id) for each in found)
        parts = {
            part: [each for each in index.search(part, -(-k // _JUDGED), unlisted, history) if each.fit >= least_fit]
            for part in (request_parts(text, with_paths=with_paths) if fits or is_broad else ())
        }
        least_chance = _number(session, "least_producer_chance") if is_broad else math.inf
        closeness = cache(lambda: _closeness(relevance()))
        producers = ProducerChooser(rows, closeness, _number(session, "request_pull"), least_chance)
        bundle, left_out = BundleBuilder(session, rows, unlisted, budget).build(chosen, parts, producers)
        around = _result(session, rows, found[:k], depth, relevance)
        notices = "; ".join(filter(None, (notice, _language_notice(index, text, fits=fits))))
        return replace(around, notice=notices or None, fits=fits, fit=fit, bundle=bundle, left_out=left_out)

    return session.ask(question)


def _past_requests(session: Session, rows: Rows) -> UsageHistory:
    """What the rules say that each skill was used for, worked out again only when a fact has changed."""
    revisions = session.store.revisions
    if session not in _histories or _histories[session][0] != revisions:
        for param in ("learning_weight", "invoked_weight"):
            if _number(session, param) < 0:
                raise BadInput(f"the param {param} cannot be negative")
        strength, weights = _number(session, "learning_weight"), defaultdict[tuple[str, str, bool], float](float)
        for skill, request, weight, _ in rows("used_for", None, None, None, None) if strength else ():
            if weight and str(request).strip():
                weights[str(skill), str(request), float(weight) > 0] += float(weight)
        found = sorted(PastRequest(skill, request, weight) for (skill, request, _), weight in weights.items())
        _histories[session] = revisions.copy(), UsageHistory(tuple(found), strength)
    return _histories[session][1]


def _language_notice(index: Index, text: str, *, fits: bool) -> str | None:
    # Words alone serve a library in the request's own language. Where nothing fits, a slight sign is worth telling.
    if index.traits.multilingual or (fits and not index.embedder) or not is_foreign(text, 2 if fits else 1):
        return None
    cause = "the model reads only English" if index.embedder else "words match only within one language"
    cure = f"ask in English, or use `--model {MULTILINGUAL_MODEL}`"
    return f"the request does not look English, and {cause}, so this answer may be wrong: {cure}"


def _closeness(relevance: Mapping[str, Relevance]) -> dict[str, float]:
    """Each skill's fit as a standard score, so that it means the same with any model or none."""
    fits = {skill: _fit(each) for skill, each in relevance.items()}
    mean = sum(fits.values()) / len(fits)
    deviation = math.sqrt(sum((fit - mean) ** 2 for fit in fits.values()) / len(fits)) or 1
    return {skill: (fit - mean) / deviation for skill, fit in fits.items()}


def _result(session: Session, rows: Rows, matches: list[Match], depth: int, relevance: _Fits) -> SearchResult:
    ids = [match.id for match in matches]
    neighbors, unreached = _neighbors(session, rows, ids, depth, relevance)
    shown = {*ids, *(neighbor.id for neighbor in neighbors)}
    # A conflict with something else in the answer is the one that the reader could walk into.
    conflicts = sorted(_related(session, rows, "search_conflict", ids), key=lambda each: each.id not in shown)
    mentioned = _related(session, rows, "search_mention", ids)
    mentions = []
    for mention in mentioned:
        if mention.id not in shown:
            shown.add(mention.id)
            mentions.append(mention)
    most = _whole(session, "most_listed")
    omitted = {"neighbors": unreached, "conflicts": len(conflicts[most:]), "mentions": len(mentions[most:])}
    within = set(ids)
    among = (Edge(*map(str, row)) for id_ in ids for row in rows("positive_edge", id_, None, None) if row[2] in within)
    edges = sorted({session.store.history.key_of(edge) for edge in among})
    read = [edge for id_ in ids for _, edge, _ in _prose_steps(rows, id_).values() if edge.target in within]
    return SearchResult(matches, neighbors, conflicts[:most], mentions[:most], edges, omitted, None, read)


def _neighbors(
    session: Session, rows: Rows, matches: Sequence[str], depth: int, relevance: _Fits
) -> tuple[list[Neighbor], int]:
    """Walks best-first from the matches. Gives the neighbours taken, and how many more it saw."""
    skills, decay = session.graph.skills, _number(session, "rank_decay")
    most, most_each = _whole(session, "most_neighbors"), _whole(session, "most_neighbors_each")
    taken: list[Neighbor] = []
    seen: set[str] = set()
    nearest = dict.fromkeys(matches, 0)
    waiting: list[tuple[float, int, str, str, tuple[Edge, ...], bool]] = []

    def expand(skill_id: str, score: float, match: str, via: tuple[Edge, ...], from_prose: bool) -> None:
        steps = _steps(rows, skill_id) if len(via) < depth else {}
        others = [other for other in steps if other in skills and nearest.get(other, depth + 1) > len(via) + 1]
        seen.update(others)
        if len(others) > most_each:  # of a hub's equals, those that fit the query best
            others.sort(key=lambda other: (-steps[other].weight, -_fit(relevance()[other]), other))
        for other in others[:most_each]:
            weight, edge, is_read = steps[other]
            heapq.heappush(waiting, (-score * weight, len(via) + 1, other, match, (*via, edge), from_prose or is_read))

    for rank, match in enumerate(matches):
        expand(match, decay**rank, match, (), False)
    while waiting and len(taken) < most:
        negated, distance, skill_id, match, via, from_prose = heapq.heappop(waiting)
        if skill_id not in nearest:
            taken.append(Neighbor(skill_id, skills[skill_id].path, round(-negated, 4), match, via, from_prose))
        # A worse way may be a shorter one, and so lead further.
        if distance < nearest.get(skill_id, depth + 1):
            nearest[skill_id] = distance
            expand(skill_id, -negated, match, via, from_prose)
    return taken, len(seen - nearest.keys())


def _steps(rows: Rows, skill_id: str) -> dict[str, _Step]:
    """The best step to each neighbour."""
    found = sorted(rows("neighbor_step", skill_id, None, None, None, None), key=lambda row: row[4])
    steps = _prose_steps(rows, skill_id)
    for _, type_, direction, other, weight in found:
        source, target = (str(other), skill_id) if direction == "in" else (skill_id, str(other))
        steps[str(other)] = _Step(float(weight), Edge(source, str(type_), target), from_prose=False)
    return steps


def _prose_steps(rows: Rows, skill_id: str) -> dict[str, _Step]:
    return {
        str(other): _Step(float(weight), Edge(skill_id, str(type_), str(other)), from_prose=True)
        for _, type_, other, weight in rows("prose_step", skill_id, None, None, None)
    }


def _related(session: Session, rows: Rows, relation: str, matches: Sequence[str]) -> list[Related]:
    skills = session.graph.skills
    pairs = ((match, str(row[1])) for match in matches for row in rows(relation, match, None))
    return [Related(other, skills[other].path, match) for match, other in pairs if other in skills]


def _fit(relevance: Relevance) -> float:
    return relevance.bm25 + (relevance.cosine or 0)


def _number(session: Session, param: str) -> float:
    return float(session.program.params[param].value)


def _whole(session: Session, param: str) -> int:
    return max(0, int(session.program.params[param].value))
