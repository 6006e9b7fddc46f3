"""Builds a search's bundle. The rules say what a skill needs, and which skills conflict with or repeat each other."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, islice
from typing import Any, NamedTuple

from ..datalog import Answers
from ..search import Index, Match
from ..workspace import Session

# Any certainty under 1: the caller may have the value already, or get it from another tool.
_GUESSED = 0.5

_MAX_STEPS = 4
# Of each type, so that a popular one costs no more to follow than a rare one.
_MAX_PRODUCERS = 8


class Request:
    """One search's text, with the rules' answers. `closeness()` gives each skill's nearness to it, in deviations."""

    def __init__(self, session: Session, source: Answers, index: Index, text: str) -> None:
        self.session, self._source, self.index, self.text = session, source, index, text
        self.skills = session.graph.skills
        self.rows, self.closeness = cache(self._rows), cache(partial(index.closeness, text))
        self.unlisted = frozenset(skill for (skill,) in self.rows("unlisted"))

    def param(self, name: str) -> float:
        return float(self.session.program.params[name].value)

    def _rows(self, name: str, first: str | None = None) -> list[Any]:
        """A bundled relation's rows, in order: all, or those that start with a value."""
        relation = self.session.program.bundled(name)
        return sorted(self._source.rows(relation, (first, *[None] * (relation.arity - 1))))


class _Supply(NamedTuple):
    """`producer` gives a `type` that `consumer` takes. `chance` is that of the request needing it for this."""

    producer: str
    consumer: str
    type: str
    chance: float
    is_likeliest: bool


def _supplies(request: Request, weights: Mapping[str, float], least_chance: float) -> Iterator[_Supply]:
    """The producers behind these skills, each after its consumer: each input's likeliest, and others with a chance."""

    @cache
    def inputs_of(skill: str) -> dict[str, float]:
        return {type_: need for _, type_, need in request.rows("bundle_input", skill) if need > 0}

    @cache
    def producers_of(type_: str) -> list[tuple[str, float]]:
        pull, rows = request.param("request_pull"), request.rows("bundle_producer", type_)
        found = [(id_, each * math.exp(pull * request.closeness().get(id_, 0))) for _, id_, each in rows if each > 0]
        return sorted(found, key=lambda each: -each[1])

    def behind(chain: tuple[str, ...], sought: frozenset[str], chance: float, is_likeliest: bool) -> Iterator[_Supply]:
        for type_, need in inputs_of(chain[-1]).items() if len(chain) <= _MAX_STEPS else ():
            # A producer that itself takes what is being sought is no way to get it.
            barred = sought | {type_}
            usable = (
                (producer, weight)
                for producer, weight in producers_of(type_)
                if producer not in chain and not any(inputs_of(producer).get(each, 0) >= 1 for each in barred)
            )
            options = list(islice(usable, _MAX_PRODUCERS))
            total = sum(weight for _, weight in options)
            for place, (producer, weight) in enumerate(options):
                share, is_first = chance * need * weight / total, is_likeliest and place == 0 and need >= 1
                # Small chances are followed too, since those from several matches add up.
                if is_first or share >= least_chance / 20:
                    yield _Supply(producer, chain[-1], type_, share, is_first)
                    # A whole skill is much to load for an input that may be at hand, so only tools lead on.
                    if request.rows("small_tool", producer):
                        yield from behind((*chain, producer), barred, share, is_first)

    for skill, weight in weights.items():
        yield from behind((skill,), frozenset(), weight, is_likeliest=True)


@dataclass(frozen=True)
class Bundled:
    """A skill to load. `needed_by` is the skill that brought it in, if any.

    One that is not `certain` rests on a reading of prose, or on what tasks have shown."""

    id: str
    path: str
    reason: str
    needed_by: str | None
    tokens: int
    certain: bool = True


@dataclass(frozen=True)
class LeftOut:
    """A match or a need that the bundle lacks.

    `kind` is "conflict", "copy", "redundant", "unlisted", "budget" or "missing". A missing one's `id` is the name as
    written, and no skill's."""

    id: str
    kind: str
    reason: str


class _Link(NamedTuple):
    """How a match leads to a skill: `source` names it, with `how` between them. A match itself has no source."""

    source: str | None
    how: str
    certainty: float
    distance: int = 0


class BundleBuilder:
    """Takes matches best first, each with all that it certainly needs or not at all."""

    def __init__(self, request: Request, budget: int | None) -> None:
        self._request, self._skills, self._rows, self._budget = request, request.skills, request.rows, budget
        self._needs = cache(self._needs_in_order)
        self._matched: dict[str, str] = {}
        self._chosen: dict[str, _Link] = {}
        self._identities: dict[tuple[str, str], str] = {}
        self._spent = 0
        self._left_out: dict[str, LeftOut] = {}

    def build(
        self, matches: Mapping[int, Match], parts: Mapping[str, Sequence[Match]], least_chance: float
    ) -> tuple[list[Bundled], list[LeftOut]]:
        """The best match first, and then each skill by the chance that the request needs it.

        `matches` are by their rank, and `parts` holds the matches of each part of the request. Beside the likeliest
        producer of each input, those with `least_chance` are taken.
        """
        weights: defaultdict[str, float] = defaultdict(float)
        for rank, match in matches.items():
            if match.id in self._chosen or self._take_match(match.id):
                self._matched[match.id] = f"match {rank}"
                weights[match.id] = math.exp(match.score - matches[1].score)
        best = next(iter(weights), None)
        for part, found in parts.items():
            for match in found:
                if match.id in self._chosen or self._take_match(match.id):
                    self._matched.setdefault(match.id, f'matches "{part}"')
                    weight = self._request.param("part_weight") if self._rows("small_tool", match.id) else 0
                    weights[match.id] += weight * math.exp(match.score - found[0].score)
        chances = self._take_producers(weights, least_chance)
        for start, weight in weights.items():
            for skill, link in self._reach(start, guess=True, within=self._chosen).items():
                chances[skill] += weight * link.certainty * self._request.param("need_decay") ** link.distance
        order = sorted(self._chosen, key=lambda skill: (skill != best, -chances[skill]))
        left_out = [each for each in self._left_out.values() if each.id not in self._chosen]
        return list(map(self._entry, order)), left_out + self._missing(order)

    def _missing(self, skills: Sequence[str]) -> list[LeftOut]:
        return [
            LeftOut(written, "missing", f"{skill} depends on it, but the name fits no one skill")
            for skill in skills
            if self._skills[skill].edges
            for _, written in self._rows("lacks_prerequisite", skill)
        ]

    def _take_producers(self, weights: Mapping[str, float], least_chance: float) -> defaultdict[str, float]:
        """Adds the likeliest producer of each input, and others that are likely enough. Gives their chances."""
        found = list(_supplies(self._request, weights, least_chance))
        chances: defaultdict[str, float] = defaultdict(float)
        for supply in found:
            chances[supply.producer] += supply.chance
        for producer, consumer, type_, _, is_likeliest in found:
            is_wanted = consumer in self._chosen and (is_likeliest or chances[producer] >= least_chance)
            if is_wanted and producer not in self._chosen:
                self._take(producer, _Link(consumer, f"can take its {type_} from", _GUESSED))
        return chances

    def _take_match(self, match: str) -> bool:
        if not self._take(match, _Link(None, "", 1)):
            return False
        # What is less than certain comes after, so that it never costs the match its place.
        for skill, link in self._reach(match, guess=True).items():
            if skill not in self._chosen and link.source in self._chosen:
                self._take(skill, link)
        return True

    def _take(self, skill: str, link: _Link) -> bool:
        """Adds the skill with its certain needs, or notes why not."""
        group = {skill: link}
        for need, way in self._reach(skill).items():
            if need != skill and need not in self._chosen:
                group[need] = way._replace(certainty=link.certainty)
        if not (fault := self._unusable(skill, self._identities)):
            identities = self._drop_unusable_needs(group)
            fault = self._conflict(skill, group) or (None if link.source else self._redundancy(skill))
            fault = fault or self._excess(skill, group)
        if fault:
            self._leave_out(fault, link)
            return False
        self._chosen |= group
        self._identities = identities
        self._spent += sum(map(self._tokens, group))
        return True

    def _drop_unusable_needs(self, group: dict[str, _Link]) -> dict[tuple[str, str], str]:
        """Removes needs that are unlisted, or whose copy is loaded. Gives the identities with the rest added."""
        identities = dict(self._identities)
        for skill, link in list(group.items()):
            if fault := self._unusable(skill, identities):
                self._leave_out(fault, link)
                del group[skill]
            else:
                identities.update((row[1:], skill) for row in self._rows("bundle_identity", skill))
        return identities

    def _reach(self, start: str, *, guess: bool = False, within: Collection[str] | None = None) -> dict[str, _Link]:
        """The skill and what it needs at any depth, each once, the most certain first and then the nearest.

        With `guess`, one link of each chain may be less than certain.
        """
        found: dict[str, _Link] = {}
        arrival = count(1)
        waiting = [(-1.0, 0, start, _Link(None, "", 1))]
        while waiting:
            _, _, skill, link = heapq.heappop(waiting)
            if skill in found:
                continue
            found[skill] = link
            if skill in self._request.unlisted or (within is not None and skill not in within):
                continue
            for _, other, how, step in self._needs(skill):
                certainty = link.certainty * min(step, 1)
                may_follow = step >= 1 or (guess and link.certainty >= 1 and certainty > 0)
                if may_follow and other not in found:
                    way = _Link(skill, how, certainty, link.distance + 1)
                    heapq.heappush(waiting, (-certainty, next(arrival), other, way))
        return found

    def _needs_in_order(self, skill: str) -> list[Any]:
        """Declared needs come in the order written, since authors tend to name the chief one first."""
        places = {edge.written: place for place, edge in enumerate(self._skills[skill].edges)}
        needs = (row for row in self._rows("bundle_need", skill) if row[1] in self._skills)
        return sorted(needs, key=lambda row: places.get(row[1], places.get(self._skills[row[1]].name, len(places))))

    def _unusable(self, skill: str, identities: Mapping[tuple[str, str], str]) -> LeftOut | None:
        if skill in self._request.unlisted:
            why = "only a user may start it" if self._rows("user_only", skill) else "it is unlisted"
            return LeftOut(skill, "unlisted", why)
        for row in self._rows("bundle_identity", skill):
            if other := identities.get(row[1:]):
                return LeftOut(skill, "copy", f"it has the same {row[1]} as {other}")
        return None

    def _conflict(self, skill: str, group: Collection[str]) -> LeftOut | None:
        for member in group:
            for _, other, how in self._rows("bundle_conflict", member):
                if other in self._chosen or other in group:
                    subject = "it" if member == skill else f"it needs {member}, which"
                    aside = ", and it needs that too" if other in group and other != skill else ""
                    return LeftOut(skill, "conflict", f"{subject} {how} {other}{aside}")
        for _, other, reason in self._rows("bundle_clash", skill):
            if other in self._chosen:
                return LeftOut(skill, "conflict", f"it {reason}")
        return None

    def _redundancy(self, skill: str) -> LeftOut | None:
        for _, other, how in self._rows("bundle_redundant", skill):
            if other in self._chosen and other not in self._reach(skill):
                return LeftOut(skill, "redundant", f"it {how} {other}")
        return None

    def _excess(self, skill: str, group: Collection[str]) -> LeftOut | None:
        cost = sum(map(self._tokens, group))
        if self._budget is None or self._spent + cost <= self._budget:
            return None
        what = "it takes" if len(group) == 1 else "with what it needs, it takes"
        return LeftOut(skill, "budget", f"{what} {cost:,} tokens, and {self._budget - self._spent:,} are left")

    def _entry(self, skill: str) -> Bundled:
        link, path, tokens = self._chosen[skill], self._skills[skill].path, self._tokens(skill)
        matched = self._matched.get(skill, "")
        reasons = filter(None, [matched, link.source and f"{link.source} {link.how} it"])
        return Bundled(skill, path, "; ".join(reasons), link.source, tokens, bool(matched) or link.certainty >= 1)

    def _leave_out(self, fault: LeftOut, link: _Link) -> None:
        reason = f"{link.source} {link.how} it, but {fault.reason}" if link.source else fault.reason
        self._left_out.setdefault(fault.id, LeftOut(fault.id, fault.kind, reason))

    def _tokens(self, skill: str) -> int:
        return max((int(tokens) for _, tokens in self._rows("bundle_tokens", skill)), default=0)
