"""Grounds skills into search actions, by regression from the goal, so that most skills are never looked at."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..catalogue import MIN_PRICE
from ..model import Gap
from ..partial_plan import Node, PartialPlan
from ..request.parsing import Clause
from ..request.problem import PlanningProblem
from ..terms import TEXT, Atom, Bindings, Kind, remoteness
from .best_first import Action, Effort
from .binding import Binder

_EFFORT_OF_AN_ACTION = 10
_WAYS_FOLLOWED = 3


class Ran(NamedTuple):
    skill: str


class Delivered(NamedTuple):
    """The fact that a goal's kind has been made or given. The request's own text and files never count."""

    kind: Kind


class RequestedRan(NamedTuple):
    """The fact that the skill which was asked for has run once more."""


class SkillCall(NamedTuple):
    skill: str
    bindings: Bindings
    answers: bool = False


# A kind stands for assuming it.
Label = SkillCall | Kind


@dataclass(frozen=True)
class Subgoal:
    """What one search is for: facts, and perhaps a run of one skill, with `words` to bind its parameters by."""

    facts: Sequence[Hashable] = ()
    skill: str = ""
    bindings: Bindings = field(default_factory=dict)
    words: str = ""
    assumable: Callable[[Kind], float | None] | None = None
    clause: Clause = field(default_factory=Clause)

    @property
    def goal(self) -> list[Hashable]:
        return [*self.facts, RequestedRan()] if self.skill else [*self.facts]


class Grounding:
    """The actions that can help a subgoal. Past `limit` of them, only its skill's prerequisites are followed.

    `refusal` says why a skill may not be used. `lacking` counts a skill's unmet needs: with it, only the few ways to
    each fact that lack least are followed.
    """

    def __init__(
        self,
        problem: PlanningProblem,
        partial: PartialPlan,
        subgoal: Subgoal,
        refusal: Callable[[str], Gap | None],
        effort: Effort,
        within: Container[str] | None = None,
        limit: float = math.inf,
        lacking: Callable[[str], int] | None = None,
    ) -> None:
        self._problem, self._catalogue, self._subgoal = problem, problem.catalogue, subgoal
        self._refusal, self._effort, self._within = refusal, effort, within
        self._lacking = lacking
        self._asked = self._catalogue.with_prerequisites(filter(None, [subgoal.skill]))
        self._binder = Binder(problem, partial.state, effort)
        self._made: dict[Hashable, Action[Label]] = {}
        self.start = _facts_of(partial, problem)
        self.refused: dict[Hashable, list[Gap]] = defaultdict(list)
        self.unexplored: set[Hashable] = set()
        self._explore(limit)
        self.actions = list(self._made.values())

    def _explore(self, limit: float) -> None:
        waiting: deque[Hashable] = deque(self._subgoal.goal)
        seen, removed = set(waiting), set[Hashable]()
        own, assumable = {RequestedRan(), *map(Ran, self._asked)}, self._subgoal.assumable
        while waiting:
            fact = waiting.popleft()
            if fact in self.start and fact not in removed:
                continue
            if isinstance(fact, Kind) and assumable and (price := assumable(fact)) is not None:
                self._made[fact] = Action(fact, max(price, MIN_PRICE), (), [fact])
            if len(self._made) > limit and fact not in own:
                self.unexplored.add(fact)
                continue
            for action in self._actions_for(fact):
                # What holds at the start needs a way to be made only once something can undo it.
                waiting += [
                    each for each in action.removes if each in seen and each in self.start and each not in removed
                ]
                removed.update(action.removes)
                waiting += [each for each in action.needs if each not in seen]
                seen.update(action.needs)

    def _actions_for(self, fact: Hashable) -> Iterator[Action[Label]]:
        """Grounds the actions that make a fact, and yields those that are new."""
        answers = isinstance(fact, RequestedRan)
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
                    self._made[key] = self._action(
                        SkillCall(skill, bindings, answers), price + self._detour(skill, fact)
                    )
                    yield self._made[key]
            if operator.requires and (unmet := self._binder.first_unmet(operator, bound, words)):
                message = f"{skill} needs the state `{unmet}`, which does not hold and which no skill adds"
                self.refused[fact].append(Gap("state", message, (skill,)))

    def _detour(self, skill: str, fact: Hashable) -> float:
        """The price of getting an id from where it is only mentioned, as a site's is in a list of DNS zones."""
        want, outputs = fact.kind if isinstance(fact, Delivered) else fact, self._catalogue.operator(skill).outputs
        distance = min((remoteness(port.slot) for port in outputs if port.is_inferred and port.kind == want), default=0)
        return distance * self._problem.rules.number("nesting_price")

    def _unasked(self, skill: str, fact: Hashable) -> Gap | None:
        """The gap where the rules forbid adding a skill merely for its output."""
        if not isinstance(fact, Kind | Delivered) or skill in self._asked:
            return None
        kind = fact.kind if isinstance(fact, Delivered) else fact
        reasons = self._catalogue.rules.texts("not_a_helper", skill)
        if not reasons or (isinstance(fact, Delivered) and may_give_goal(self._problem, skill, kind)):
            return None
        return unasked_helper(skill, kind, reasons)

    def _ways(self, fact: Hashable) -> Iterator[tuple[str, Bindings]]:
        if isinstance(fact, RequestedRan) and self._subgoal.skill:
            yield self._subgoal.skill, self._subgoal.bindings
        elif isinstance(fact, Ran):
            yield fact.skill, {}
        elif isinstance(fact, Atom):
            for skill, atom in self._catalogue.adders.get(fact.predicate, ()):
                if (bound := atom.match(fact, {})) is not None:
                    yield skill, bound
        elif isinstance(fact, Kind | Delivered):
            for skill in self._catalogue.givers(fact.kind if isinstance(fact, Delivered) else fact):
                yield skill, {}

    def _action(self, call: SkillCall, surcharge: float) -> Action[Label]:
        self._effort.spend(_EFFORT_OF_AN_ACTION)
        problem, operator = self._problem, self._catalogue.operator(call.skill)
        price = self._catalogue.price(call.skill) * (1 - problem.rules.amount("discount", call.skill, 0))
        filled = [wanted for port in operator.outputs for wanted in problem.fills(port.kind)]
        open_ports = problem.filler.open_inputs(operator, self._subgoal.clause, as_helper=not call.answers)
        if not call.answers:
            price *= max(1, problem.rules.amount("helper_factor", call.skill, 1))
            # What the request's own text cannot stand for is left to the caller, and so is a last resort.
            lacking = sum(not port.takes_the_request for port in open_ports if port.kind == TEXT)
            price += lacking * (problem.assumption_price(TEXT.type, "unstated") or 0)
        needs: list[Hashable] = [port.kind for port in open_ports]
        needs += [*map(Ran, operator.prerequisites), *(atom.bound(call.bindings) for atom in operator.requires)]
        adds: list[Hashable] = [Ran(call.skill), *filled, *(atom.bound(call.bindings) for atom in operator.adds)]
        adds += [Delivered(kind) for kind in problem.goal_kinds if kind in filled]
        adds += [RequestedRan()] if call.answers else []
        removes = [atom.bound(call.bindings) for atom in operator.removes]
        return Action(call, max(price, MIN_PRICE) + surcharge, needs, adds, removes)


def _facts_of(partial: PartialPlan, problem: PlanningProblem) -> Mapping[Hashable, None]:
    delivered = [
        Delivered(kind)
        for kind in problem.goal_kinds
        if any(kind in value.fills and value.origin in ("step", "given") for value in partial.values)
    ]
    return dict.fromkeys([*partial.fillable, *partial.state, *map(Ran, partial.ran), *delivered])


def unasked_helper(skill: str, kind: Kind, reasons: Sequence[str]) -> Gap:
    message = f"{skill} gives `{kind}`, but is not added for that: {'; '.join(reasons)}; list it as a step to use it"
    return Gap("unusable", message, (skill,))


def may_give_goal(problem: PlanningProblem, skill: str, goal: Kind) -> bool:
    """Whether a goal asks for a skill that is no helper, as `receipt` asks for a payment that alone gives one."""
    has_helper = any(each not in problem.rules["not_a_helper"] for each in problem.catalogue.givers(goal))
    return skill in problem.rules["goal_may_ask_for"] and not has_helper


def forbidden_helpers(problem: PlanningProblem, nodes: Sequence[Node], done: int) -> Iterator[Gap]:
    """The added steps that the rules forbid, and that no prerequisite, state or goal accounts for."""
    catalogue = problem.catalogue
    declared = {
        each
        for node in nodes
        for each in (*node.operator.prerequisites, *catalogue.related("wanted_before", node.skill))
    }
    state = {*problem.goal_state, *(atom for node in nodes for atom in node.ground(node.operator.requires))}
    for node in nodes[done:]:
        if node.role in ("requested", "validator") or node.skill in declared or not node.outputs:
            continue
        reasons = catalogue.rules.texts("not_a_helper", node.skill)
        goals = (kind for kind in problem.goal_kinds if any(kind in value.fills for value in node.outputs))
        is_needed = not state.isdisjoint(node.ground(node.operator.adds))
        if reasons and not is_needed and not any(may_give_goal(problem, node.skill, kind) for kind in goals):
            yield unasked_helper(node.skill, node.outputs[0].kind, reasons)
