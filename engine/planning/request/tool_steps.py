"""Turns a request for tools into steps: the best chain of calls for each clause, with what feeds each slot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...search import stems
from ..model import Gap, NoPlan
from ..terms import type_words
from .chains import Chain, ChainFinder
from .coverage import Coverage
from .literals import without
from .matching import MatchedClause, Matcher
from .objects import names_in
from .parsing import Clause

_LAST_STEPS = 40
_MAX_WEIGHED = 120
_GIVERS_OF_A_TYPE = 20


class ToolSteps:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._problem = matcher, matcher.problem
        self._catalogue, self._rules = self._problem.catalogue, self._problem.catalogue.rules
        self._calls: list[Chain] = []
        self._steps: list[MatchedClause] = []

    def steps(self) -> list[MatchedClause] | None:
        """The steps in order. None where a clause is for a skill that is no tool, so that chains do not apply."""
        clauses = self._matcher.clauses()
        if len(clauses) > self._rules.number("most_clauses"):
            return None
        bare = [clause._replace(text=without(clause.written, names_in(self._problem, clause))) for clause in clauses]
        fits = self._matcher.fits(bare, _MAX_WEIGHED)
        if not any(fits) or not all(self._rules.about("tool", next(iter(found))) for found in fits if found):
            return None
        relations = "part_score", "last_call_bonus", "asks_to_create", "cannot_end", "destroys_another_thing"
        about = self._matcher.rows(bare, fits, *relations)
        for clause, (scored, bonuses, created, barred, missed) in zip(clauses, about, strict=True):
            scores = {str(skill): float(score) for skill, score in scored}
            usable = (
                skill for skill in scores if (skill,) not in barred and not self._catalogue.unusable_reasons(skill)
            )
            last = dict.fromkeys(sorted(usable, key=lambda skill: -scores[skill])[:_LAST_STEPS], 0.0)
            for skill, _, amount in (row for row in bonuses if row[0] in last):
                last[str(skill)] += float(amount)
            if not (last and self._answer(clause, last, scores, {str(skill) for (skill,) in created})):
                if missed:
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
            info = operator.info(port.slot)
            if choices := [each for each in info.choices if stems(each) and things.issuperset(stems(each))]:
                yield port.slot, choices if info.is_list else choices[0]
        yield from filter(None, [chain.call.query])

    def _helpers(self, last: Iterable[str], scores: Mapping[str, float], created: set[str]) -> dict[str, None]:
        """The skills that may give what these take, however indirectly. Those that match or need nothing come first."""
        catalogue, waiting, helpers = self._catalogue, list(last), dict[str, None]()
        seen = set()
        for skill in waiting:
            for kind in (port.kind for port in catalogue.operator(skill).ports if port.kind not in seen):
                seen.add(kind)
                if len(helpers) < _MAX_WEIGHED and not self._problem.filler.takes_literals(kind.type):
                    givers = (
                        each for given in self._problem.filled_by(kind) for each in catalogue.producers.get(given, ())
                    )
                    ranked = sorted(givers, key=lambda each: (-scores.get(each, 0), catalogue.need_counts[each]))
                    allowed = list(self._allowed(ranked[: 2 * _GIVERS_OF_A_TYPE], created))[:_GIVERS_OF_A_TYPE]
                    waiting += [each for each in allowed if each not in helpers]
                    helpers |= dict.fromkeys(allowed)
        return helpers

    def _allowed(self, skills: Sequence[str], created: set[str]) -> Iterator[str]:
        for skill in skills:
            is_barred = self._rules.about("not_a_helper", skill) and skill not in created
            if not is_barred and not self._catalogue.unusable_reasons(skill):
                yield skill

    def _number(self, chain: Chain | None) -> int | None:
        return next((number for number, each in enumerate(self._calls, 1) if each is chain), None)

    def _add(self, chain: Chain, clause: Clause, *, is_asked: bool) -> None:
        call = chain.call
        self._calls.append(chain)
        clause = clause._replace(
            number=len(self._calls),
            feeds=tuple((feed.slot, self._number(feed.source), feed.output) for feed in chain.feeds),
        )
        self._steps.append(MatchedClause(clause, True, {call.skill: 0}, "requested" if is_asked else "support"))
