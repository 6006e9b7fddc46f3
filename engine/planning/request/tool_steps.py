"""Turns a request for tools into steps: the best chain of calls for each clause, with what feeds each slot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...search import stems
from ..model import Gap, NoPlan
from ..terms import type_words
from .chains import Chain, ChainFinder
from .coverage import Coverage
from .matching import MatchedClause
from .parsing import Clause
from .problem import PlanningProblem

_LAST_STEPS = 40
_MAX_WEIGHED = 120
_GIVERS_OF_A_TYPE = 20


class ToolSteps:
    def __init__(self, problem: PlanningProblem) -> None:
        self._problem, self._catalogue, self._rules = problem, problem.catalogue, problem.rules
        self._calls: list[Chain] = []
        self._steps: list[MatchedClause] = []

    def steps(self, clauses: Sequence[Clause]) -> list[MatchedClause]:
        for place, clause in enumerate(clauses):
            scores = {str(skill): float(score) for skill, score in self._rules.rows("part_score", place)}
            ends = sorted(self._rules.rows("last_call", place), key=lambda row: -scores[str(row[0])])[:_LAST_STEPS]
            last = {str(skill): float(bonus) for skill, bonus in ends}
            if not (last and self._answer(clause, last, scores, set(self._rules.texts("asks_to_create", place)))):
                if place in self._rules["destroys_another_thing"]:
                    raise NoPlan(Gap("match", f'no skill destroys what "{clause.written}" speaks of'))
                self._problem.unanswered.append(clause.written)
        return self._steps

    def _answer(
        self, clause: Clause, last: Mapping[str, float], scores: Mapping[str, float], created: set[str]
    ) -> bool:
        """Adds the clause's best chain, if that is worth enough. `created` are the writes that it asks to go first."""
        helpers = self._helpers(last, scores, created)
        coverage = Coverage(self._problem, clause, {each: scores.get(each, 0) for each in (*last, *helpers)})
        bonuses = {skill: self._rules.number("creation_worth") * (skill in created) for skill in helpers}
        found = ChainFinder(self._problem, coverage, bonuses, self._calls).ranked(last)
        chain = next((chain for chain, worth in found if self._is_enough(chain, worth, coverage)), None)
        if chain is None:
            return False
        new = [each for each in chain.calls() if not self._number(each)]
        searched = tuple(each.call.query[1] for each in new if each.call.query)
        # Searches go first and writes last, so that a name which is not found leaves nothing half done.
        new.sort(
            key=lambda each: (
                not created.isdisjoint(each.skills) or each is chain,
                bool(each.feeds) or not each.call.query,
            )
        )
        for each in new:
            self._add(
                each,
                clause._replace(spent=searched, rivals=tuple(last), values=tuple(self._values(each, new))),
                is_asked=each is chain or each.call.skill in created,
            )
        return True

    def _is_enough(self, chain: Chain, worth: float, coverage: Coverage) -> bool:
        """Whether a chain answers its clause. An identifier that the caller must supply does not count against that."""
        number, words = self._rules.number, coverage.weights[: len(coverage.words)]
        worth += number("missing_key_price") * any(feed.source is None for feed in chain.feeds)
        share = chain.covers[: len(words)] @ words >= number("chain_share") * words.sum()
        return bool(worth >= number("chain_threshold") and share)

    def _values(self, chain: Chain, calls: Sequence[Chain]) -> Iterator[tuple[str, object]]:
        """What a call searches for, and each required choice that the things which it hands on or takes decide."""
        operator = self._catalogue.operator(chain.call.skill)
        handed = {feed.output for each in calls for feed in each.feeds if feed.source is chain}
        taken = {feed.slot for feed in chain.feeds}
        ports = [
            *(port for port in operator.outputs if port.slot in handed),
            *(port for port in operator.ports if port.slot in taken),
        ]
        things = set(stems(" ".join(word for port in ports for word in type_words(port.kind.type))))
        for port in operator.inputs:
            if choices := [each for each in port.choices if stems(each) and things.issuperset(stems(each))]:
                yield port.slot, choices if port.is_list else choices[0]
        yield from filter(None, [chain.call.query])

    def _helpers(self, last: Iterable[str], scores: Mapping[str, float], created: set[str]) -> dict[str, None]:
        """The skills that may give what these take, however indirectly. Those that match or need nothing come first."""
        catalogue, waiting, helpers = self._catalogue, list(last), dict[str, None]()
        seen = set()
        for skill in waiting:
            for kind in (
                port.kind for port in catalogue.operator(skill).ports if port.kind not in seen and not port.sorts
            ):
                seen.add(kind)
                if len(helpers) < _MAX_WEIGHED:
                    ranked = sorted(
                        self._problem.givers(kind), key=lambda each: (-scores.get(each, 0), catalogue.need_counts[each])
                    )
                    allowed = list(self._allowed(ranked[: 2 * _GIVERS_OF_A_TYPE], created))[:_GIVERS_OF_A_TYPE]
                    waiting += [each for each in allowed if each not in helpers]
                    helpers |= dict.fromkeys(allowed)
        return helpers

    def _allowed(self, skills: Sequence[str], created: set[str]) -> Iterator[str]:
        for skill in skills:
            is_barred = skill in self._rules["not_a_helper"] and skill not in created
            if not is_barred and skill not in self._rules["unusable"]:
                yield skill

    def _number(self, chain: Chain | None) -> int | None:
        return next((number for number, each in enumerate(self._calls, 1) if each is chain), None)

    def _add(self, chain: Chain, clause: Clause, *, is_asked: bool) -> None:
        call = chain.call
        self._calls.append(chain)
        clause = clause._replace(
            number=len(self._calls),
            feeds=tuple((feed.slot, self._number(feed.source), feed.output) for feed in chain.feeds),
            is_support=not is_asked,
        )
        self._steps.append(MatchedClause(clause, True, {call.skill: 0}))
