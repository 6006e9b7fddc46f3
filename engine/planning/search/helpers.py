"""Holds the steps that the planner adds to `not_a_helper`: some skills may not be added merely for their output."""

from collections.abc import Iterator, Sequence

from ..model import Gap
from ..partial_plan import Node
from ..request.problem import PlanningProblem
from ..terms import Kind


def unasked_helper(skill: str, kind: Kind, reasons: Sequence[str]) -> Gap:
    message = f"{skill} gives `{kind}`, but is not added for that: {'; '.join(reasons)}; list it as a step to use it"
    return Gap("unusable", message, (skill,))


def may_give_goal(problem: PlanningProblem, skill: str, goal: Kind) -> bool:
    """Whether a goal asks for a skill that is no helper, as `receipt` asks for a payment that alone gives one."""
    rules, producers = problem.catalogue.rules, problem.catalogue.producers
    others = (other for kind in problem.filled_by(goal) for other in producers.get(kind, ()))
    return bool(rules.about("goal_may_ask_for", skill)) and all(rules.about("not_a_helper", each) for each in others)


def forbidden_helpers(problem: PlanningProblem, nodes: Sequence[Node], done: int) -> Iterator[Gap]:
    """The added steps that the rules forbid, and that no prerequisite, state or goal accounts for."""
    catalogue = problem.catalogue
    declared = {each for node in nodes for each in (*node.operator.prerequisites, *catalogue.wanted_before(node.skill))}
    state = {*problem.goal_state, *(atom for node in nodes for atom in node.ground(node.operator.requires))}
    for node in nodes[done:]:
        if node.role in ("requested", "validator") or node.skill in declared or not node.outputs:
            continue
        reasons = catalogue.rules.texts("not_a_helper", node.skill)
        goals = (kind for kind in problem.goal_kinds if any(kind in value.fills for value in node.outputs))
        is_needed = not state.isdisjoint(node.ground(node.operator.adds))
        if reasons and not is_needed and not any(may_give_goal(problem, node.skill, kind) for kind in goals):
            yield unasked_helper(node.skill, node.outputs[0].kind, reasons)
