"""Grounds skills into search actions: back from the goal, and among those that can run from what is at hand.

So most skills are never looked at.
"""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..catalogue import MIN_PRICE
from ..model import Gap, Role
from ..partial_plan import Node, PartialPlan, Value
from ..request.parsing import Clause
from ..request.problem import PlanningProblem
from ..terms import TEXT, Atom, Bindings, Kind, remoteness
from .best_first import Action, Effort
from .binding import Binder

_EFFORT_OF_AN_ACTION = 10
_WAYS_FOLLOWED = 3
# The fact that the skill which was asked for has run once more.
_ANSWERED = "answered"


class Ran(NamedTuple):
    skill: str


class Delivered(NamedTuple):
    """The fact that a goal's kind has been made or given."""

    kind: Kind


def kind_in(fact: Hashable) -> Kind | None:
    """The kind that a fact is about, if it is about data."""
    return fact.kind if isinstance(fact, Delivered) else fact if isinstance(fact, Kind) else None


class SkillCall(NamedTuple):
    skill: str
    bindings: Bindings
    answers: bool


@dataclass(frozen=True)
class Subgoal:
    """What one search is for: one more run of a skill or, with no skill, `facts`."""

    skill: str = ""
    clause: Clause = field(default_factory=Clause)
    role: Role = "requested"
    bindings: Bindings = field(default_factory=dict)
    # The skill's inputs come from these, wherever one is of the right type.
    sources: Sequence[Value] = ()
    # The text that binds the rest of its parameters.
    words: str = ""
    facts: Sequence[Hashable] = ()
    # The price of assuming a kind, where that is allowed.
    assumable: Callable[[Kind], float | None] = lambda _: None


class Reachability:
    """The skills that could ever run from what is at hand. It ignores state, so it overestimates.

    It grows in rounds, so that the nearest come first. A requested skill and its prerequisites count as run, since
    their inputs may be assumed.
    """

    def __init__(self, problem: PlanningProblem, partial: PartialPlan, subgoal: Subgoal) -> None:
        self._catalogue = catalogue = problem.catalogue
        self._met, self._skills = Counter[str](), set[str]()
        self.given, self.fillable = set[Kind](), set[Kind]()
        # Those of the next round.
        self.ready = [*catalogue.sources, *partial.ran, *catalogue.with_prerequisites(subgoal.skill)]
        self._fill([*partial.fillable, *problem.open_kinds])

    def __contains__(self, skill: object) -> bool:
        return skill in self._skills or skill not in self._catalogue.need_counts

    def lacking(self, skill: str) -> int:
        """How many of a skill's inputs and prerequisites cannot be had."""
        return 0 if skill in self else self._catalogue.need_counts[skill] - self._met[skill]

    def grow(self, goals: Collection[Collection[Kind]] = (), at_least: int = 0) -> None:
        """Adds skills until no more can run, or until it has `at_least` so many and gives one kind of each goal."""
        catalogue = self._catalogue
        while self.ready:
            if goals and len(self._skills) >= at_least and not any(map(self.given.isdisjoint, goals)):
                return
            new, self.ready = set(self.ready) - self._skills, []
            self._skills |= new
            self._meet(other for skill in new for other in catalogue.dependents.get(skill, ()))
            given = {kind for skill in new for kind in catalogue.products.get(skill, ())} - self.given
            self.given |= given
            self._fill(wanted for kind in given for wanted in catalogue.feeds(kind))

    def _fill(self, kinds: Iterable[Kind]) -> None:
        new = set(kinds) - self.fillable
        self.fillable |= new
        self._meet(skill for kind in new for skill in self._catalogue.consumers.get(kind, ()))

    def _meet(self, skills: Iterable[str]) -> None:
        self._met.update(touched := list(skills))
        self.ready += [skill for skill in touched if self._met[skill] == self._catalogue.need_counts[skill]]


class Grounding:
    """The actions that can help a subgoal. Past `limit` of them, only its skill's prerequisites are followed.

    `refusal` says why a skill may not be used. `lacking` counts a skill's unmet needs: with it, only the few ways to
    each fact that lack least are followed.
    """

    def __init__(
        self,
        problem: PlanningProblem,
        partial: PartialPlan,
        refusal: Callable[[str], Gap | None],
        effort: Effort,
        subgoal: Subgoal,
        within: Container[str] | None = None,
        limit: float = math.inf,
        lacking: Callable[[str], int] | None = None,
    ) -> None:
        self._problem, self._catalogue, self._subgoal = problem, problem.catalogue, subgoal
        self._refusal, self._effort, self._within, self._lacking = refusal, effort, within, lacking
        self._asked = self._catalogue.with_prerequisites(subgoal.skill)
        self._binder = Binder(problem, partial.state, effort)
        self._made: dict[Hashable, Action] = {}
        delivered = (Delivered(kind) for kind in problem.goal_kinds if partial.delivers(kind))
        self.start = {*partial.fillable, *partial.state, *map(Ran, partial.ran), *delivered}
        self.goal = [_ANSWERED] if subgoal.skill else subgoal.facts
        self.refused: dict[Hashable, list[Gap]] = defaultdict(list)
        self.unexplored: set[Hashable] = set()
        self._explore(limit)
        self.actions = list(self._made.values())

    def _explore(self, limit: float) -> None:
        waiting: deque[Hashable] = deque(self.goal)
        seen, removed, own = set(waiting), set[Hashable](), {_ANSWERED, *map(Ran, self._asked)}
        while waiting:
            fact = waiting.popleft()
            if fact in self.start and fact not in removed:
                continue
            if isinstance(fact, Kind) and (price := self._subgoal.assumable(fact)) is not None:
                self._made[fact] = Action(fact, max(price, MIN_PRICE), (), [fact])
            if len(self._made) > limit and fact not in own:
                self.unexplored.add(fact)
                continue
            for action in self._actions_for(fact):
                # What holds at the start needs a way to be made only once something can undo it.
                undone = [each for each in action.removes if each not in removed]
                waiting += [each for each in undone if each in seen and each in self.start]
                removed.update(undone)
                waiting += [each for each in action.needs if each not in seen]
                seen.update(action.needs)

    def _actions_for(self, fact: Hashable) -> Iterator[Action]:
        """Grounds the actions that make a fact, and yields those that are new."""
        answers = fact == _ANSWERED
        ways: Iterable[tuple[str, Bindings]] = self._ways(fact)
        if (lacking := self._lacking) and not isinstance(fact, Atom):
            ways = heapq.nsmallest(_WAYS_FOLLOWED, ways, key=lambda way: lacking(way[0]))
        for skill, bound in ways:
            if self._within is not None and skill not in self._within:
                continue
            if gap := self._refusal(skill) or self._unasked(skill, fact):
                self.refused[fact].append(gap)
                continue
            operator = self._catalogue.operator(skill)
            words = self._subgoal.words if answers else ""
            for bindings, price in self._binder.completions(operator, bound, words):
                key = (skill, answers, *sorted(bindings.items()))
                if key not in self._made:
                    self._made[key] = self._action(SkillCall(skill, bindings, answers), price, kind_in(fact))
                    yield self._made[key]
            if operator.requires and (unmet := self._binder.first_unmet(operator, bound, words)):
                message = f"{skill} needs the state `{unmet}`, which does not hold and which no skill adds"
                self.refused[fact].append(Gap("state", message, (skill,)))

    def _unasked(self, skill: str, fact: Hashable) -> Gap | None:
        if not (kind := kind_in(fact)) or skill in self._asked:
            return None
        return _unasked_helper(self._problem, skill, kind, [kind] if isinstance(fact, Delivered) else [])

    def _ways(self, fact: Hashable) -> Iterator[tuple[str, Bindings]]:
        if fact == _ANSWERED:
            yield self._subgoal.skill, self._subgoal.bindings
        elif isinstance(fact, Ran):
            yield fact.skill, {}
        elif isinstance(fact, Atom):
            for skill, atom in self._catalogue.adders.get(fact.predicate, ()):
                if (bound := atom.match(fact, {})) is not None:
                    yield skill, bound
        elif kind := kind_in(fact):
            yield from ((skill, {}) for skill in self._catalogue.givers(kind))

    def _action(self, call: SkillCall, surcharge: float, want: Kind | None) -> Action:
        self._effort.spend(_EFFORT_OF_AN_ACTION)
        problem, operator = self._problem, self._catalogue.operator(call.skill)
        price = self._catalogue.price(call.skill) * (1 - problem.rules.amount("discount", call.skill, 0))
        # An id costs more from where it is only mentioned, as a site's is in a list of DNS zones.
        detours = (remoteness(port.slot) for port in operator.outputs if port.is_inferred and port.kind == want)
        surcharge += min(detours, default=0) * problem.rules.number("nesting_price")
        filled = [wanted for port in operator.outputs for wanted in problem.fills(port.kind)]
        open_ports = problem.filler.open_inputs(operator, self._subgoal.clause, as_helper=not call.answers)
        if not call.answers:
            price *= max(1, problem.rules.amount("helper_factor", call.skill, 1))
            # What the request's own text cannot stand for is left to the caller, and so is a last resort.
            lacking = sum(not port.takes_the_request for port in open_ports if port.kind == TEXT)
            price += lacking * (problem.assumption_price(TEXT.type, "unstated") or 0)
        requires, adds, removes = operator.state(call.bindings)
        needs = [*(port.kind for port in open_ports), *map(Ran, operator.prerequisites), *requires]
        delivered = [Delivered(kind) for kind in problem.goal_kinds if kind in filled]
        gives = [Ran(call.skill), *filled, *adds, *delivered, *([_ANSWERED] if call.answers else [])]
        return Action(call, max(price, MIN_PRICE) + surcharge, needs, gives, removes)


def _unasked_helper(problem: PlanningProblem, skill: str, kind: Kind, goals: Iterable[Kind]) -> Gap | None:
    """The gap where the rules forbid adding a skill merely for its output.

    One of the `goals` that it gives may still ask for it, as `receipt` asks for a payment that alone gives one.
    """
    barred = problem.rules["not_a_helper"]
    has_no_helper = (all(each in barred for each in problem.catalogue.givers(goal)) for goal in goals)
    if skill not in barred or (skill in problem.rules["goal_may_ask_for"] and any(has_no_helper)):
        return None
    reasons = "; ".join(problem.rules.texts("not_a_helper", skill))
    message = f"{skill} gives `{kind}`, but is not added for that: {reasons}; list it as a step to use it"
    return Gap("unusable", message, (skill,))


def forbidden_helpers(problem: PlanningProblem, nodes: Sequence[Node], done: int) -> Iterator[Gap]:
    """The added steps that the rules forbid, and that no prerequisite, state or goal accounts for."""
    orders = ("prerequisite", "wanted_before")
    declared = {each for node in nodes for order in orders for each in problem.catalogue.related(order, node.skill)}
    needed = {*problem.goal_state, *(atom for node in nodes for atom in node.requires)}
    for node in nodes[done:]:
        if node.role in ("support", "adapter") and node.skill not in declared and needed.isdisjoint(node.adds):
            goals = [kind for kind in problem.goal_kinds if any(kind in value.fills for value in node.outputs)]
            if node.outputs and (gap := _unasked_helper(problem, node.skill, node.outputs[0].kind, goals)):
                yield gap
