"""Holds a chain that changes something to what its clause says: it takes every value, and guesses nothing."""

from collections.abc import Sequence

from ..model import Gap, NoPlan
from .chains import Chain, Feed
from .coverage import Coverage
from .parsing import Part
from .problem import PlanningProblem

_MOST_RIVALS = 3


class ChangeGuard:
    """`earlier` are the calls of earlier clauses."""

    def __init__(self, problem: PlanningProblem, part: Part, coverage: Coverage, earlier: Sequence[Chain]) -> None:
        self._problem, self._part, self._coverage, self._earlier = problem, part, coverage, earlier
        self._rules = problem.catalogue.rules

    def choose(self, ranked: Sequence[tuple[Chain, float]]) -> Chain:
        """The best chain or, where that changes something, the best sound one to the same call. Else raises NoPlan."""
        best, written = ranked[0][0], self._part.written
        skill = best.call.skill
        if not self._rules.about("changes_something", skill):
            return best
        self._refuse_rivals(ranked)
        is_exacting = skill in self._rules.table("exacting")
        whole = [chain for chain, _ in ranked if chain.call.skill == skill and not self._dropped(chain)]
        if not whole and not is_exacting and self._leaves_a_choice(best):
            values = " and ".join(f"`{each}`" for each in self._dropped(best))
            self._problem.notes.append(f"no step takes {values}; choose by that among the results that feed {skill}")
            return best
        if not whole:
            values = " or ".join(f"`{each}`" for each in self._dropped(best))
            message = f'no input of {skill} takes {values} in "{written}"; give each value as `NAME=VALUE`'
            raise NoPlan(Gap("parameter", f"{message}, and leave out the rest", (skill,)))
        for chain in whole:
            if not (is_exacting and any(map(self._is_arbitrary, chain.feeds))):
                return chain
        message = f'"{written}" does not say which one {skill} is to act on; give its identifier'
        raise NoPlan(Gap("parameter", message, (skill,)))

    def _refuse_rivals(self, ranked: Sequence[tuple[Chain, float]]) -> None:
        """Raises NoPlan where the best chain destroys, and the words fit another that does as well."""
        margin, (best, most) = self._rules.number("destructive_margin"), ranked[0]
        if not self._destroys(best.call.skill):
            return
        weights = self._coverage.weights
        said = best.call.covers @ weights - margin
        close = (each for each, worth in ranked if worth >= most - margin or each.call.covers @ weights >= said)
        rivals = list(filter(self._destroys, dict.fromkeys(chain.call.skill for chain in close)))[:_MOST_RIVALS]
        if len(rivals) > 1:
            message = f"may mean {' or '.join(rivals)}, which destroy; list the one meant as a step"
            raise NoPlan(Gap("match", f'"{self._part.written}" {message}', tuple(rivals)))

    def _destroys(self, skill: str) -> bool:
        return "destructive" in self._rules.texts("effect", skill)

    def _dropped(self, chain: Chain) -> list[str]:
        """The clause's values that no call of the chain takes."""
        taken = {text.lower() for each in chain.calls() for text in each.call.texts}
        return list(dict.fromkeys(each.text for each in self._coverage.values if each.text.lower() not in taken))

    def _leaves_a_choice(self, chain: Chain) -> bool:
        """Whether a chain drops only names, which may pick among a list's results: that is the caller's job."""
        if not {each.text for each in self._coverage.existing}.issuperset(self._dropped(chain)):
            return False
        feeds = (feed for call in chain.calls() for feed in call.feeds)
        return any(feed.source and self._is_list(feed.source.call.skill, feed.output) for feed in feeds)

    def _is_arbitrary(self, feed: Feed) -> bool:
        """Whether a slot takes, however indirectly, an item of a list that nothing in the request narrows."""
        if (source := feed.source) is None:
            return False
        call = source.call
        is_narrowed = bool(call.texts or source.feeds or self._problem.catalogue.operator(call.skill).inputs)
        if not any(source is each for each in self._earlier):
            is_narrowed = is_narrowed or self._coverage.singles_out(call)
        is_blind = self._is_list(call.skill, feed.output) and not is_narrowed
        return is_blind or any(map(self._is_arbitrary, source.feeds))

    def _is_list(self, skill: str, output: str) -> bool:
        """Whether an output may have several values, as one that only the tool's name implies may."""
        contract = self._problem.catalogue.skills[skill].contract
        detail = self._problem.catalogue.output_details(skill).get(output)
        is_declared = bool(contract) and any(slot.name == output for slot in (contract and contract.outputs) or ())
        return detail.list if detail else not is_declared
