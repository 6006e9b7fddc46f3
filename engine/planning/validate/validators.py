"""Puts validators after steps, and runs the checks that can be decided from the plan alone."""

from collections.abc import Iterator, Sequence

from ..catalogue import Rulebook
from ..model import Gap, NoPlan
from ..partial_plan import Node, PartialPlan
from ..search.builder import PlanBuilder
from ..search.grounding import Subgoal
from ..search.solver import Solver
from ..terms import grouped, reached, substitute

_MAX_VALIDATORS_TRIED = 5


def failed_checks(rules: Rulebook, nodes: Sequence[Node]) -> Iterator[Gap]:
    """The declarative checks that fail: `contains_action:NAME` wants that action, `arg_in_plan:PARAMETER` its value."""
    actions = [
        [substitute(word, node.bindings).lower() for word in words] for node in nodes for words in node.operator.actions
    ]
    for node in nodes:
        for check, name, subject in rules.rows("declarative_check", node.skill):
            if name == "contains_action":
                lacks = "" if any(action[0] == subject.lower() for action in actions) else f"is `{subject}`"
            else:
                value = node.bindings.get(subject.lower())
                lacks = "" if not value or any(value in action[1:] for action in actions) else f"is given `{value}`"
            if lacks:
                yield Gap("check", f"{node.skill} fails its check `{check}`: no action {lacks}", (node.skill,))


class ValidatorInserter:
    def __init__(self, solver: Solver) -> None:
        self._solver, self._problem, self._catalogue = solver, solver.problem, solver.catalogue
        self._checkers = grouped((type_, validator) for validator, type_ in solver.problem.rules.all("checks_type"))

    def inserted(self, built: PartialPlan, done: int = 0) -> PartialPlan:
        """The same steps, each followed by its validators. The first `done` have run, and so stay first."""
        partial, nodes = self._problem.start(), self._without_idle_adapters(built, done)
        skills = [node.skill for node in nodes]
        for node in nodes[:done]:
            partial.append(node)
        for number, node in enumerate(nodes):
            if node not in partial.nodes:
                partial.append(node)
            if node.role == "validator":
                continue
            for validators in self._validators(node):
                later = (each for each in nodes[number + 1 :] if each.skill in validators)
                readers = (each for each in later if each.subject is node or (not each.subject and each.reads(node)))
                if reader := next(readers, None):
                    reader.subject = node
                    continue
                if validators and not self._takes(validators[0], node):
                    # The plan's own adapters go first where the validator needs what they make.
                    for adapter in self._adapters_for(validators[0], node, nodes[number + 1 :]):
                        if adapter not in partial.nodes:
                            partial.append(adapter)
                trials = (self._with(validator, node, partial, skills) for validator in validators)
                partial = next(filter(None, trials), partial)
        return partial

    def _without_idle_adapters(self, built: PartialPlan, done: int) -> list[Node]:
        """Drops adapters whose output nothing uses, as when a newer value replaced the adapted one."""
        prerequisites = {skill for node in built.nodes for skill in node.operator.prerequisites}
        needed = [node for node in built.nodes if node.skill in prerequisites or not self._is_adapter(node)]
        needed += [value.node for value in built.results(self._problem.goal_kinds) if value.node]
        kept = {*built.nodes[:done], *reached(needed, lambda node: node.sources)}
        return [node for node in built.nodes if node in kept]

    def _is_adapter(self, node: Node) -> bool:
        return node.role == "adapter" and node.operator.is_simple

    def _validators(self, node: Node) -> Iterator[list[str]]:
        """The validators to put after a step, as lists of alternatives: one is wanted from each."""
        yield from ([declared] for declared in self._catalogue.related("real_validator", node.skill))
        for type_ in self._problem.rules.texts("needs_check", node.skill):
            # One that takes the output as it is goes before one that needs an adapter.
            found = sorted(self._checkers.get(type_, ()), key=self._catalogue.price)
            yield sorted(found, key=lambda each: not self._takes(each, node))[:_MAX_VALIDATORS_TRIED]

    def _takes(self, validator: str, node: Node) -> bool:
        inputs = self._catalogue.operator(validator).inputs
        return not inputs or any(port.kind in value.fills for port in inputs for value in node.outputs)

    def _adapters_for(self, validator: str, node: Node, later: Sequence[Node]) -> list[Node]:
        chain = [node]
        for each in later:
            if self._is_adapter(each) and all(value.node in chain for value in each.wires.values()):
                chain.append(each)
                if self._takes(validator, each):
                    return chain[1:]
        return []

    def _with(self, validator: str, node: Node, partial: PartialPlan, skills: list[str]) -> PartialPlan | None:
        """The plan plus a validator, its adapters and prerequisites; None if they cannot run or remove state."""
        catalogue, builder = self._catalogue, PlanBuilder(self._solver, partial.copy(), skills)
        parameters = catalogue.operator(validator).parameters
        bindings = {name: value for name, value in node.bindings.items() if name in parameters}
        step = Subgoal(validator, role="validator", bindings=bindings, sources=node.outputs)
        try:
            added = builder.add(step, within={*catalogue.adapters, *catalogue.with_prerequisites(validator)})
        except NoPlan:
            return None
        checks_another = added.wires and node.outputs and not added.reads(node)
        if checks_another or any(each.removes for each in builder.partial.nodes[len(partial.nodes) :]):
            return None
        added.subject = node
        return builder.partial
