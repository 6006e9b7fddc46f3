"""Puts validators after steps, and runs the checks that can be decided from the plan alone."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ..catalogue import Catalogue
from ..model import Gap, NoPlan
from ..partial_plan import Node, PartialPlan
from ..search.builder import PlainAdapters, PlanBuilder, StepSpec
from ..search.solver import Solver
from ..terms import grouped, substitute

_MAX_VALIDATORS_TRIED = 5
_DECLARATIVE = ("contains_action", "arg_in_plan")


def is_declarative(check: str) -> bool:
    return check.partition(":")[0].strip() in _DECLARATIVE and ":" in check


def failed_checks(catalogue: Catalogue, nodes: Sequence[Node]) -> Iterator[Gap]:
    """The declarative checks that fail: `contains_action:NAME` wants that action, `arg_in_plan:PARAMETER` its value."""
    actions = [
        [substitute(word, node.bindings).lower() for word in words] for node in nodes for words in node.operator.actions
    ]
    for node in nodes:
        for check in filter(is_declarative, catalogue.validators(node.skill)):
            name, _, subject = (part.strip() for part in check.partition(":"))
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

    def inserted(self, nodes: Sequence[Node], done: int = 0) -> PartialPlan:
        """The same steps, each followed by its validators. The first `done` have run, and so stay first."""
        partial = PartialPlan(self._problem.values, self._problem.state)
        skills = [node.skill for node in nodes]
        for node in nodes[:done]:
            partial.append(node)
        for number, node in enumerate(nodes):
            if node not in partial.nodes:
                partial.append(node)
            if node.role == "validator":
                continue
            for validators in self._validators(node):
                readers = (each for each in nodes[number + 1 :] if each.skill in validators and _may_check(each, node))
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

    def _validators(self, node: Node) -> Iterator[list[str]]:
        """The validators to put after a step, as lists of alternatives: one is wanted from each."""
        catalogue = self._catalogue
        for declared in catalogue.validators(node.skill):
            if declared in catalogue.skills:
                yield [declared]
        for type_ in catalogue.rules.texts("needs_check", node.skill) if self._checkers else ():
            # One that takes the output as it is goes before one that needs an adapter.
            found = sorted(
                self._checkers.get(type_, ()), key=lambda each: (not self._takes(each, node), catalogue.price(each))
            )
            yield found[:_MAX_VALIDATORS_TRIED]

    def _takes(self, validator: str, node: Node) -> bool:
        inputs = self._catalogue.operator(validator).inputs
        return not inputs or any(port.kind in value.fills for port in inputs for value in node.outputs)

    def _adapters_for(self, validator: str, node: Node, later: Sequence[Node]) -> list[Node]:
        plain, chain = PlainAdapters(self._catalogue), [node]
        for each in later:
            is_fed = all(value.node in chain for value in each.wires.values())
            if each.role == "adapter" and each.skill in plain and is_fed:
                chain.append(each)
                if self._takes(validator, each):
                    return chain[1:]
        return []

    @cached_property
    def _checkers(self) -> dict[str, list[str]]:
        table = self._catalogue.rules.table("checks_type")
        return grouped((str(type_), str(validator)) for validator, types in table.items() for (type_,) in types)

    def _with(self, validator: str, node: Node, partial: PartialPlan, skills: list[str]) -> PartialPlan | None:
        """The plan plus a validator, its adapters and prerequisites; None if they cannot run or remove state."""
        catalogue, trial = self._catalogue, partial.copy()
        operator = catalogue.operator(validator)
        bindings = {name: value for name, value in node.bindings.items() if name in operator.parameters}
        helpers = PlainAdapters(catalogue, also=catalogue.with_prerequisites([validator]))
        try:
            spec = StepSpec(validator, role="validator", bindings=bindings, sources=(*node.outputs,))
            added = PlanBuilder(self._solver, trial, skills).add(spec, within=helpers)
        except NoPlan:
            return None
        if any(each.operator.removes for each in trial.nodes[len(partial.nodes) :]):
            return None
        if added.wires and node.outputs and not reads(added, node):
            return None
        added.subject = node
        return trial


def _may_check(later: Node, node: Node) -> bool:
    return later.subject is node or (later.subject is None and reads(later, node))


def reads(reader: Node, node: Node) -> bool:
    """Whether a step takes another's output, directly or through adapters."""
    sources = (value.node for value in reader.wires.values() if value.node)
    return any(each is node or (each.role == "adapter" and reads(each, node)) for each in sources)
