"""Has a language model write a request's steps. It picks skills and literals; the planner wires and checks them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ... import llm
from ..catalogue import Operator, Port
from .filling import converted, wrong_value
from .matching import MatchedClause, Matcher
from .parsing import Clause

T = TypeVar("T")

_MATCHES_SHOWN, _PRODUCERS_SHOWN, _MAX_SHOWN = 25, 3, 50
_LONGEST_DESCRIPTION, _LONGEST_SLOT_DESCRIPTION = 400, 120
_MAX_STEPS = 20

_INSTRUCTIONS = """\
Write the steps that carry out `request` with the skills under `skills`, in the order in which they run.
Reply as {"steps": [{"skill": ID, "for": WORDS, "values": {SLOT: VALUE}}]}. `for` quotes the words of the request that
the step serves. Under `values` put only what the request spells out, and leave out each slot that an earlier step
fills. Use a skill that writes or destroys only where the request asks for that change. If the skills cannot do what
is asked, reply {"steps": []}."""


class StepWriter:
    def __init__(self, matcher: Matcher, client: llm.Client) -> None:
        self._matcher, self._client = matcher, client
        self._problem, self._catalogue = matcher.problem, matcher.problem.catalogue

    def ask(self, build: Callable[[list[MatchedClause]], T]) -> T:
        """What `build` makes of the model's steps. It refuses with a ValueError, and the model then tries again."""
        request = self._problem.request
        skills = [self._described(self._catalogue.operator(skill)) for skill in self._shown()]
        data = {"request": request.task, "have": request.have, "goal": request.goal, "skills": skills}
        return self._client.ask(_INSTRUCTIONS, data, lambda reply: build(self._read(reply)))

    def _shown(self) -> list[str]:
        """The skills that match the request, and some that give their inputs."""
        catalogue, problem = self._catalogue, self._problem
        matches = self._matcher.search(_MATCHES_SHOWN)
        shown = dict.fromkeys(matches)
        for kind in dict.fromkeys(port.kind for skill in matches for port in catalogue.operator(skill).inputs):
            givers = [each for given in problem.filled_by(kind) for each in catalogue.producers.get(given, ())]
            givers.sort(key=lambda skill: catalogue.need_counts[skill])
            shown |= dict.fromkeys([each for each in givers if each not in shown][:_PRODUCERS_SHOWN])
        return [skill for skill in list(shown)[:_MAX_SHOWN] if not catalogue.unusable_reasons(skill)]

    def _described(self, operator: Operator) -> dict[str, object]:
        def slot(port: Port) -> dict[str, object]:
            info = operator.info(port.slot)
            about = info.description[:_LONGEST_SLOT_DESCRIPTION]
            said = {"about": about, "enum": info.choices, "list": info.is_list, "optional": port in operator.optional}
            return {"type": str(port.kind), **{key: value for key, value in said.items() if value}}

        return {
            "id": operator.id,
            "description": (self._catalogue.skills[operator.id].description or "")[:_LONGEST_DESCRIPTION],
            "effect": self._catalogue.effect(operator.id),
            "inputs": {port.slot: slot(port) for port in operator.ports if operator.info(port.slot).fixed is None},
            "gives": sorted({str(port.kind) for port in operator.outputs}),
        }

    def _read(self, reply: object) -> list[MatchedClause]:
        steps = reply.get("steps") if isinstance(reply, Mapping) else None
        if not isinstance(steps, list) or len(steps) > _MAX_STEPS:
            raise ValueError(f"`steps` must be a list of at most {_MAX_STEPS} steps")
        matches = [self._step(number, step) for number, step in enumerate(steps, 1)]
        self._refuse_unasked([next(iter(each.candidates)) for each in matches])
        return matches

    def _step(self, number: int, step: object) -> MatchedClause:
        if not isinstance(step, Mapping) or not isinstance(skill := step.get("skill"), str):
            raise ValueError(f"step {number} must be an object with a `skill`")
        if skill not in self._catalogue.skills:
            raise ValueError(f"there is no skill `{skill}`")
        values, words, task = step.get("values") or {}, step.get("for"), self._problem.request.task
        if not isinstance(values, Mapping):
            raise ValueError(f"`values` of step {number} must be an object")
        operator = self._catalogue.operator(skill)
        settled = tuple((slot, self._value(operator, slot, each)) for slot, each in values.items() if each is not None)
        # The reason that a plan shows is the asker's own words, never the model's.
        written = words if isinstance(words, str) and words and words.lower() in task.lower() else task
        names = tuple(name for name in self._problem.files_and_urls if name in written)
        spent = tuple(each.text for each in self._problem.filler.literals(written) if settled)
        clause = Clause(written, written, names, number=number, values=settled, spent=spent, is_picked=True)
        return MatchedClause(clause, True, {skill: 0})

    def _value(self, operator: Operator, slot: str, value: Any) -> Any:
        port = next((each for each in operator.ports if each.slot == slot), None)
        if port is None:
            raise ValueError(f"{operator.id} has no input `{slot}`")
        if gap := wrong_value(operator, port, value):
            raise ValueError(gap.message)
        info, items = operator.info(slot), value if isinstance(value, list) else [value]
        if info.is_credential:
            raise ValueError(f"`{slot}` of {operator.id} is a credential, which only the caller gives")
        said = " ".join([self._problem.text, *self._problem.request.have]).lower()
        is_made_up = any(str(item).lower() not in said for item in items)
        if port.kind.type in self._catalogue.rules.table("identifier_type") and is_made_up:
            raise ValueError(f"the request does not give `{slot}` of {operator.id}, so a step must look it up")
        if isinstance(value, list) and not info.is_list:
            raise ValueError(f"`{slot}` of {operator.id} takes one value, not a list")
        items = [item if (typed := converted(str(item), info)) is None else typed for item in items]
        return items if info.is_list else items[0]

    def _refuse_unasked(self, skills: Sequence[str]) -> None:
        """Holds the model to the planner's own rules on steps that change something."""
        catalogue = self._catalogue
        if not (changing := [skill for skill in skills if catalogue.rules.about("not_a_helper", skill)]):
            return
        allowed, matched = self._matcher.asked_for(changing)
        for at, skill in enumerate(skills):
            later = {port.kind for each in skills[at + 1 :] for port in catalogue.operator(each).inputs}
            feeds = any(
                later.intersection(self._problem.fills(port.kind)) for port in catalogue.operator(skill).outputs
            )
            if skill in changing and (skill not in allowed or (feeds and skill not in matched)):
                reasons = "; ".join(catalogue.rules.texts("not_a_helper", skill))
                raise ValueError(f"the request does not ask for {skill}, and {reasons}")
