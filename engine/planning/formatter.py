"""Turns a finished `PartialPlan` into a `Plan` of numbered steps with their reasons, and that into a flowchart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..views import Flowchart
from .catalogue import Port
from .model import Gap, Plan, PlanStep, Wire
from .partial_plan import Node, PartialPlan, Value
from .request.filling import typed
from .request.parsing import mentions, words_of
from .request.problem import PlanningProblem
from .terms import Atom, grouped, placeholders, substitute

_MAX_REASONS = 2
_MAX_QUOTED = 3
_SHAPES = {"adapter": "parallelogram", "validator": "hexagon"}


class PlanFormatter:
    def __init__(self, problem: PlanningProblem, partial: PartialPlan) -> None:
        self._problem, self._catalogue, self._partial = problem, problem.catalogue, partial
        self._numbers = {node: number for number, node in enumerate(partial.nodes)}
        self._after: dict[Node, set[Node]] = defaultdict(set)
        self._uses: dict[Node | None, list[str]] = defaultdict(list)
        self._validators = grouped((node.subject, node) for node in partial.nodes)
        results = partial.results(problem.goal_kinds)
        for value, kind in results.items():
            self._uses[value.node].append(f"gives the goal, {kind}")
        self._wanted = {*partial.used, *results}
        self._assumed = [value for value in partial.assumed if value in partial.used]
        self._link_data()
        self._link_state()

    def plan(self, missing: Sequence[Gap] = ()) -> Plan:
        nodes = self._partial.nodes
        notes = dict.fromkeys([*self._problem.notes, *self._notes(nodes)])
        return Plan(
            ok=not missing,
            request=self._problem.request,
            steps=tuple(map(self._step, nodes)),
            missing=tuple(dict.fromkeys(missing)),
            notes=tuple(note for note in notes if note not in (gap.message for gap in missing)),
            cost=round(sum(self._catalogue.price(node.skill) for node in nodes) + self._price_of_assumptions(), 3),
            types_checked=all(node.operator.typed for node in nodes),
        )

    def _link(self, earlier: Node | None, node: Node, use: str = "") -> None:
        if earlier and earlier is not node:
            self._after[node].add(earlier)
            self._uses[earlier] += filter(None, [use])

    def _link_data(self) -> None:
        ran: dict[str, Node] = {}
        for node in self._partial.nodes:
            for value in node.wires.values():
                is_checked = node.role == "validator" and value.node is node.subject
                self._link(value.node, node, "" if is_checked else f"gives {value.kind} to {node.skill}")
            for prerequisite in node.operator.prerequisites:
                self._link(ran.get(prerequisite), node, f"{node.skill} depends on it")
            for wanted in self._catalogue.related("wanted_before", node.skill):
                self._link(ran.get(wanted), node, f"{node.skill} wants it first")
            self._link(node.subject, node)
            ran[node.skill] = node

    def _link_state(self) -> None:
        """Orders the steps that touch one piece of state, so that any order that respects `after` can run."""
        writer: dict[Atom, Node] = {}
        readers: dict[Atom, list[Node]] = defaultdict(list)
        for node in self._partial.nodes:
            for atom in node.requires:
                readers[atom].append(node)
                self._link(writer.get(atom), node, f"{node.skill} needs {self._as_written(atom)}")
            for atom in (*node.removes, *node.adds):
                for earlier in (*readers.pop(atom, ()), writer.get(atom)):
                    self._link(earlier, node)
                writer[atom] = node
        for atom in filter(writer.__contains__, self._problem.goal_state):
            self._uses[writer[atom]].insert(0, f"reaches the goal {self._as_written(atom)}")

    def _step(self, node: Node) -> PlanStep:
        bindings = {name: self._problem.spelling.get(value, value) for name, value in node.bindings.items()}
        sentences = self._problem.rules.texts("check_sentence", node.skill)
        has_checks = sentences or node.skill in self._problem.rules["declarative_check"]
        validators = [self._numbers[each] for each in self._validators.get(node, ())]
        # Of the many fields of a tool's answer, a step must give only those that the plan uses.
        outputs = (each for each in node.outputs if each in self._wanted or not each.is_inferred)
        return PlanStep(
            skill=node.skill,
            role=node.role,
            reason=self._reason(node),
            after=tuple(sorted(map(self._numbers.__getitem__, self._after[node]))),
            assumed=tuple(dict.fromkeys(each.kind.type for each in node.wires.values() if each.origin == "assumed")),
            inputs=tuple(self._wire(port, value) for port, value in node.wires.items()),
            outputs={each.name: str(each.kind) for each in outputs},
            bindings={name: bindings[name] for name in node.operator.parameters if name in bindings},
            actions=tuple(tuple(substitute(word, bindings) for word in words) for words in node.operator.actions),
            checks=tuple(substitute(each, bindings) for each in sentences),
            checked_by=tuple(validators),
            unverified=not (has_checks or validators or node.subject),
            asked=node.asked,
            name=self._catalogue.skills[node.skill].name,
            effect=node.operator.effect,
        )

    def _wire(self, port: Port, value: Value) -> Wire:
        step = self._numbers[value.node] if value.node else None
        literal = typed([value.literal], port) if value.origin == "given" and value.literal else value.literal
        one_of = value.is_list and not port.is_list
        return Wire(port.slot, str(port.kind), value.name, step, value.origin == "assumed", literal, one_of)

    def _reason(self, node: Node) -> str:
        if node.asked:
            return f'asked for by "{node.asked}"'
        if node.subject:
            return f"checks {node.subject.skill}"
        uses = "; ".join(list(dict.fromkeys(self._uses[node]))[:_MAX_REASONS])
        if node.role == "adapter":
            return f"converts {node.operator.inputs[0].kind}, and {uses}" if uses else "converts a format"
        return uses or "is part of the plan as given"

    def _notes(self, nodes: Sequence[Node]) -> Iterator[str]:
        if untyped := list(dict.fromkeys(node.skill for node in nodes if not node.operator.typed)):
            whole = len(untyped) == len(self._partial.ran)
            which = "" if whole else f" for {', '.join(untyped)}"
            yield f"types were not checked{which}: no contract says what is taken"
        elif self._assumed:
            yield from self._problem.untyped_files(self._problem.file_types)
        if guessed := [skill for skill in self._partial.ran if skill in self._catalogue.rules["guessed_step"]]:
            yield f"the files of {', '.join(guessed)} are read from their text, and not confirmed"
        if unanswered := [f'"{clause}"' for clause in self._problem.unanswered]:
            more = f" and {len(unanswered) - _MAX_QUOTED} more" if unanswered[_MAX_QUOTED:] else ""
            yield f"no step answers {', '.join(unanswered[:_MAX_QUOTED])}{more}"
        yield from (message for message, _ in self._problem.untaken(self._partial))
        for value in self._assumed:
            is_implied = self._problem.assumption_price(value.kind.type, "implied") is not None
            user, port = next((node, port) for node in nodes for port, each in node.wires.items() if each is value)
            is_unclear = value.name != str(value.kind) or value.kind.type in self._problem.rules["literal_type"]
            is_unclear = is_unclear or any(each.has_type(value.kind.type) for each in self._partial.used - {value})
            which = f" for `{port.slot}` of {user.skill}" if is_unclear else ""
            why = "implies it but does not name it" if is_implied else "does not name it"
            yield f"you must supply `{value.name}`{which}: the request {why}"
        for node in nodes:
            yield from (f"{node.skill} {caveat}" for caveat in self._catalogue.rules.texts("caveat", node.skill))
            yield from self._notes_on(node)

    def _notes_on(self, node: Node) -> Iterator[str]:
        if len({value.root for value in node.wires.values()}) < len(node.wires):
            yield f"{node.skill} is given one value in two slots, since there is no other"
        for name, value in node.bindings.items():
            if placeholders(value):
                yield f"nothing binds `{name}` of {node.skill}; give it as `{name}=VALUE` among what you have"
            elif Atom(name, (value,)) not in self._problem.state and not mentions(self._words_for(node), value):
                yield f"the request does not give `{name}` of {node.skill}, so it is `{value}`"
        for wanted in self._catalogue.related("wanted_before", node.skill):
            if wanted not in self._partial.ran:
                yield f"{node.skill} wants {wanted} first, and the plan goes without it"
            elif self._partial.ran[wanted] not in self._after[node]:
                yield f"{node.skill} wants {wanted} first, but runs before it"
        placed = {each.skill for each in self._validators.get(node, ())}
        for declared in self._catalogue.related("real_validator", node.skill):
            if declared not in placed:
                yield f"{node.skill} names the validator {declared}, which does not run after it"

    def _words_for(self, node: Node) -> str:
        """The text that can give a step's values. For a requested step, state is not: "heat the cup" gives no mug."""
        request, clause = self._problem.request, node.clause
        if not clause.text:
            return " ".join([request.task, *request.steps, *request.have, *request.goal])
        earlier = [request.task, *request.steps] if "it" in words_of(clause.written) else []
        return " ".join([clause.with_continuations, *earlier, *request.goal])

    def _price_of_assumptions(self) -> float:
        price, types = self._problem.assumption_price, (value.kind.type for value in self._assumed)
        return sum(price(type_, "implied") or price(type_, "unstated") or 0 for type_ in types)

    def _as_written(self, atom: Atom) -> str:
        return str(Atom(atom.predicate, tuple(self._problem.spelling.get(arg, arg) for arg in atom.args)))


def plan_as_mermaid(plan: Plan) -> str:
    chart = Flowchart("TD")
    for number, step in enumerate(plan.steps):
        label = " ".join([f"{number}:", step.skill, *step.bindings.values()])
        chart.node(number, f"{label} (unverified)" if step.unverified else label, _SHAPES.get(step.role, "box"))
    for number, step in enumerate(plan.steps):
        for wire in step.inputs:
            at_hand = f"{wire.source} (assumed)" if wire.assumed else wire.source
            source = at_hand if wire.step is None else wire.step
            chart.node(source, str(source), "stadium")
            chart.arrow(source, number, label=wire.type)
        wired = {wire.step for wire in step.inputs}
        for earlier in (each for each in step.after if each not in wired):
            chart.arrow(earlier, number, "-.->")
    for gap in plan.missing:
        chart.node(("gap", gap.message), gap.message, "flag")
    return str(chart)
