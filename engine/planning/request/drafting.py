"""Has a language model write a request's steps. It picks skills and literals; the planner wires and checks them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ... import llm
from ..catalogue import Operator, Port
from ..model import Plan
from .filling import typed, wrong_value
from .parsing import Clause
from .problem import PlanningProblem

_MATCHES_SHOWN, _PRODUCERS_SHOWN, _MAX_SHOWN = 25, 3, 50
_MAX_DESCRIPTION_LENGTH, _MAX_SLOT_DESCRIPTION_LENGTH = 400, 120
_MAX_STEPS = 20

_INSTRUCTIONS = """\
Write the steps that carry out `request` with the skills under `skills`, in the order in which they run.
Reply as {"steps": [{"skill": ID, "for": WORDS, "values": {SLOT: VALUE}}]}. `for` quotes the words of the request that
the step serves. Under `values` put only what the request spells out, and leave out each slot that an earlier step
fills. Use a skill that writes or destroys only where the request asks for that change. If the skills cannot do what
is asked, reply {"steps": []}."""


class StepWriter:
    def __init__(self, problem: PlanningProblem, client: llm.Client) -> None:
        self._problem, self._catalogue, self._client = problem, problem.catalogue, client
        # For each clause, the skills that it may be asking for, the best first.
        ranked = (sorted(rows, key=lambda row: -row[1]) for rows in problem.rules["part_score"].values())
        self._matches = [[skill for skill, _ in rows] for rows in ranked]

    def ask(self, build: Callable[[list[Clause]], Plan]) -> Plan:
        """What `build` makes of the model's steps. It refuses with a ValueError, and the model then tries again."""
        request = self._problem.request
        skills = [self._described(self._catalogue.operator(skill)) for skill in self._shown()]
        data = {"request": request.task, "have": request.have, "goal": request.goal, "skills": skills}
        return self._client.ask(_INSTRUCTIONS, data, lambda reply: build(self._read(reply)))

    def _shown(self) -> list[str]:
        """The skills that match the request, and some that give their inputs."""
        by_rank = sorted((rank, skill) for skills in self._matches for rank, skill in enumerate(skills))
        shown = list(dict.fromkeys(skill for _, skill in by_rank))[:_MATCHES_SHOWN]
        for kind in dict.fromkeys(port.kind for skill in shown for port in self._catalogue.operator(skill).inputs):
            givers = sorted(self._catalogue.givers(kind), key=self._catalogue.need_counts.__getitem__)
            shown += [each for each in givers if each not in shown][:_PRODUCERS_SHOWN]
        return [skill for skill in shown[:_MAX_SHOWN] if skill not in self._problem.rules["unusable"]]

    def _described(self, operator: Operator) -> dict[str, object]:
        def slot(port: Port) -> dict[str, object]:
            about = port.description[:_MAX_SLOT_DESCRIPTION_LENGTH]
            said = {"about": about, "enum": port.choices, "list": port.is_list, "optional": not port.is_required}
            return {"type": str(port.kind), **{key: value for key, value in said.items() if value}}

        return {
            "id": operator.id,
            "description": (self._catalogue.skills[operator.id].description or "")[:_MAX_DESCRIPTION_LENGTH],
            "effect": operator.effect,
            "inputs": {port.slot: slot(port) for port in operator.ports if port.fixed is None},
            "gives": sorted({str(port.kind) for port in operator.outputs}),
        }

    def _read(self, reply: object) -> list[Clause]:
        steps = reply.get("steps") if isinstance(reply, Mapping) else None
        if not isinstance(steps, list) or len(steps) > _MAX_STEPS:
            raise ValueError(f"`steps` must be a list of at most {_MAX_STEPS} steps")
        clauses = [self._step(number, step) for number, step in enumerate(steps, 1)]
        self._refuse_unasked([self._catalogue.operator(each.picked) for each in clauses])
        return clauses

    def _step(self, number: int, step: object) -> Clause:
        if not isinstance(step, Mapping) or not isinstance(skill := step.get("skill"), str):
            raise ValueError(f"step {number} must be an object with a `skill`")
        if skill not in self._catalogue.skills:
            raise ValueError(self._catalogue.why_not_one(skill))
        values, words, task = step.get("values") or {}, step.get("for"), self._problem.request.task
        if not isinstance(values, Mapping):
            raise ValueError(f"`values` of step {number} must be an object")
        settled = {slot: self._value(skill, slot, each) for slot, each in values.items() if each is not None}
        # The reason that a plan shows is the asker's own words, never the model's.
        written = words if isinstance(words, str) and words and words.lower() in task.lower() else task
        names = tuple(name for name in self._problem.file_types if name in written)
        spent = tuple(each.text for each in self._problem.vocabulary.literals(written) if settled)
        clause = Clause(written, written, names, number=number, values=settled, spent=spent, picked=skill)
        return clause._replace(candidates={skill: 0}, is_listed=True)

    def _value(self, skill: str, slot: str, value: Any) -> Any:
        port = next((each for each in self._catalogue.operator(skill).ports if each.slot == slot), None)
        if port is None:
            raise ValueError(f"{skill} has no input `{slot}`")
        if gap := wrong_value(skill, port, value):
            raise ValueError(gap.message)
        if port.is_credential:
            raise ValueError(f"`{slot}` of {skill} is a credential, which only the caller gives")
        items, request = value if isinstance(value, list) else [value], self._problem.request
        said = " ".join([request.task, *request.have]).lower()
        if port.is_identifier and any(str(item).lower() not in said for item in items):
            raise ValueError(f"the request does not give `{slot}` of {skill}, so a step must look it up")
        if isinstance(value, list) and not port.is_list:
            raise ValueError(f"`{slot}` of {skill} takes one value, not a list")
        return typed(items, port)

    def _refuse_unasked(self, steps: Sequence[Operator]) -> None:
        """A step that changes something must match a clause. If it feeds a later step, it must match best."""
        for at, step in enumerate(steps):
            later = {port.kind for each in steps[at + 1 :] for port in each.inputs}
            feeds = any(later.intersection(self._problem.fills(port.kind)) for port in step.outputs)
            is_asked = any(step.id in (skills[:1] if feeds else skills) for skills in self._matches)
            if not is_asked and (reasons := self._problem.rules.texts("not_a_helper", step.id)):
                raise ValueError(f"the request does not ask for {step.id}, and {'; '.join(reasons)}")
