"""Search: the index gives the matches, and the rules give their bundle, neighbours, conflicts and mentions."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from skilllog.dsl import BadInput

from ..repository import Edge
from ..search import MULTILINGUAL_MODEL, Index, Match, PastRequest, UsageHistory, is_foreign, request_parts
from ..workspace import Session
from .bundle import BundleBuilder, Bundled, LeftOut, Request

# Whether anything fits is judged on this many matches. Asking for more gives a broad bundle, which has them all.
_JUDGED = 5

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
    return session.ask(lambda source: _answer(Request(session, source, index, text), k, depth, budget, notice))


def _answer(request: Request, k: int, depth: int, budget: int | None, notice: str | None) -> SearchResult:
    index = request.index
    text = request.text
    history = _past_requests(request)
    least_fit = request.param("least_fit")
    found = index.search(text, max(k, _JUDGED), request.unlisted, history)
    fit = max((each.fit for each in found[:_JUDGED]), default=0.0)
    fits, is_broad = bool(found) and fit >= least_fit, k > _JUDGED
    least_score = found[0].score * request.param("standout_share") if fits else math.inf
    chosen = {n: each for n, each in enumerate(found[:k], 1) if n == 1 or is_broad or each.score >= least_score}
    with_paths, each_k = any(request.rows("small_tool", each.id) for each in found), -(-k // _JUDGED)
    parts = {
        part: [each for each in index.search(part, each_k, request.unlisted, history) if each.fit >= least_fit]
        for part in (request_parts(text, with_paths=with_paths) if fits or is_broad else ())
    }
    least_chance = request.param("least_producer_chance") if is_broad else math.inf
    bundle, left_out = BundleBuilder(request, budget).build(chosen, parts, least_chance)
    notice = "; ".join(filter(None, (notice, _language_notice(index, text, fits=fits)))) or None
    around = _around(request, found[:k], depth)
    return replace(around, notice=notice, fits=fits, fit=fit, bundle=bundle, left_out=left_out)


def _past_requests(request: Request) -> UsageHistory:
    """What the rules say that each skill was used for, worked out again only when a fact has changed."""
    session, revisions = request.session, request.session.store.revisions
    if session not in _histories or _histories[session][0] != revisions:
        for param in ("learning_weight", "invoked_weight"):
            if request.param(param) < 0:
                raise BadInput(f"the param {param} cannot be negative")
        strength = request.param("learning_weight")
        weights = defaultdict[tuple[str, str, bool], float](float)
        for skill, text, weight, _ in request.rows("used_for") if strength else ():
            if weight and text.strip():
                weights[skill, text, weight > 0] += weight
        found = sorted(PastRequest(skill, text, weight) for (skill, text, _), weight in weights.items())
        _histories[session] = revisions.copy(), UsageHistory(tuple(found), strength)
    return _histories[session][1]


def _language_notice(index: Index, text: str, *, fits: bool) -> str | None:
    # Words alone serve a library in the request's own language. Where nothing fits, a slight sign is worth telling.
    if index.traits.multilingual or (fits and not index.embedder) or not is_foreign(text, 2 if fits else 1):
        return None
    cause = "the model reads only English" if index.embedder else "words match only within one language"
    cure = f"ask in English, or use `--model {MULTILINGUAL_MODEL}`"
    return f"the request does not look English, and {cause}, so this answer may be wrong: {cure}"


def _around(request: Request, matches: list[Match], depth: int) -> SearchResult:
    """The matches with their neighbours, conflicts, mentions and edges."""
    ids, most = [match.id for match in matches], max(0, int(request.param("most_listed")))
    neighbors, unreached = _neighbors(request, ids, depth)
    shown = {*ids, *(neighbor.id for neighbor in neighbors)}
    # A conflict with something else in the answer is the one that the reader could walk into.
    conflicts = sorted(_related(request, "search_conflict", ids), key=lambda each: each.id not in shown)
    mentions = []
    for mention in _related(request, "search_mention", ids):
        if mention.id not in shown:
            shown.add(mention.id)
            mentions.append(mention)
    omitted = {"neighbors": unreached, "conflicts": len(conflicts[most:]), "mentions": len(mentions[most:])}
    among = (Edge(*row) for id_ in ids for row in request.rows("positive_edge", id_) if row[2] in ids)
    edges = sorted(set(map(request.session.store.history.key_of, among)))
    read = [edge for id_ in ids for _, edge, _ in _prose_steps(request, id_).values() if edge.target in ids]
    return SearchResult(matches, neighbors, conflicts[:most], mentions[:most], edges, omitted, None, read)


def _neighbors(request: Request, matches: Sequence[str], depth: int) -> tuple[list[Neighbor], int]:
    """Walks best-first from the matches. Gives the neighbours taken, and how many more it saw."""
    skills, decay = request.skills, request.param("rank_decay")
    most, most_each = (max(0, int(request.param(name))) for name in ("most_neighbors", "most_neighbors_each"))
    taken: list[Neighbor] = []
    seen: set[str] = set()
    nearest = dict.fromkeys(matches, 0)
    waiting: list[tuple[float, int, str, str, tuple[Edge, ...], bool]] = []

    def expand(skill_id: str, score: float, match: str, via: tuple[Edge, ...], from_prose: bool) -> None:
        steps = _steps(request, skill_id) if len(via) < depth else {}
        others = [other for other in steps if other in skills and nearest.get(other, depth + 1) > len(via) + 1]
        seen.update(others)
        if len(others) > most_each:  # of a hub's equals, those that fit the query best
            others.sort(key=lambda other: (-steps[other].weight, -request.closeness()[other], other))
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


def _steps(request: Request, skill: str) -> dict[str, _Step]:
    """The best step to each neighbour."""
    steps = _prose_steps(request, skill)
    for _, type_, direction, other, weight in sorted(request.rows("neighbor_step", skill), key=lambda row: row[4]):
        edge = Edge(other, type_, skill) if direction == "in" else Edge(skill, type_, other)
        steps[other] = _Step(weight, edge, from_prose=False)
    return steps


def _prose_steps(request: Request, skill: str) -> dict[str, _Step]:
    rows = request.rows("prose_step", skill)
    return {other: _Step(weight, Edge(skill, type_, other), from_prose=True) for _, type_, other, weight in rows}


def _related(request: Request, relation: str, matches: Sequence[str]) -> list[Related]:
    pairs = (row for match in matches for row in request.rows(relation, match))
    return [Related(other, request.skills[other].path, match) for match, other in pairs if other in request.skills]
