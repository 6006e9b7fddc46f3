"""Reads a plan that someone wrote: the planner's own JSON, or as little as a list of skills."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple, get_args

from skilllog.dsl import BadInput

from ...files import parse_fault, read_text
from ..model import Gap, Plan, PlanStep, Request, Role, reject_misspelt_keys, texts

MAX_STEPS = 2000
_MAX_MEBIBYTES = 16


class WrittenStep(NamedTuple):
    """A step as written. With no `after`, any earlier one may feed it. `sources` gives a slot's step and value name."""

    skill: str
    after: tuple[int, ...] | None
    assumed: tuple[str, ...]
    bindings: dict[str, str]
    sources: dict[str, tuple[int | None, str]]
    literals: dict[str, Any]
    role: Role
    asked: str | None
    checked_by: tuple[int, ...]


class WrittenPlan(NamedTuple):
    request: Request
    steps: list[WrittenStep]
    failed: tuple[str, ...]
    # What made it a draft. It stays one until these are deleted from `missing`.
    unsure: tuple[Gap, ...]


def load_plan(file: str | os.PathLike[str]) -> Any:
    """Parses the JSON in a file, or for `-` on standard input."""
    path = Path(file)
    name = "the input" if str(path) == "-" else str(path)
    try:
        if str(path) == "-":
            return json.loads(sys.stdin.buffer.read(_MAX_MEBIBYTES * 2**20))
        return json.loads(read_text(path, name, _MAX_MEBIBYTES))
    except (ValueError, RecursionError) as fault:
        raise (
            fault if isinstance(fault, BadInput) else BadInput(f"{name} is not JSON: {parse_fault(fault)}")
        ) from None


def read_plan(plan: object, more: Request | None = None) -> WrittenPlan:
    """Validates a plan in any accepted form. `more` adds to what it says is at hand and wanted."""
    data = asdict(plan) if isinstance(plan, Plan) else {"steps": plan} if _is_list(plan) else plan
    if isinstance(data, Mapping) and "steps" not in data:
        data = data.get("plan")  # as a repair gives it
    if not isinstance(data, Mapping) or not _is_list(data.get("steps")):
        raise BadInput('a plan is a list of steps, or an object with "steps"')
    if len(data["steps"]) > MAX_STEPS:
        raise BadInput(f"a plan may have at most {MAX_STEPS:,} steps")
    asked = _mapping(data.get("request"), "`request`") or {**data, "steps": None}
    own, more = Request.read(asked), more or Request()
    request = Request(more.task or own.task, own.steps, own.have + more.have, own.goal + more.goal, own.project)
    steps = [_step(number, step) for number, step in enumerate(data["steps"])]
    missing = (gap for gap in data["missing"] if isinstance(gap, Mapping)) if _is_list(data.get("missing")) else ()
    unsure = (Gap("unsure", str(gap.get("message"))) for gap in missing if gap.get("kind") == "unsure")
    return WrittenPlan(request, steps, texts("failed", data.get("failed")), tuple(unsure))


def _step_numbers(given: Any, what: str) -> tuple[int, ...]:
    if not _is_list(given) or not all(type(number) is int for number in given):
        raise BadInput(f"{what} must be a list of step numbers")
    return tuple(given)


def _step(number: int, step: Any) -> WrittenStep:
    step = {"skill": step} if isinstance(step, str) else step
    if not isinstance(step, Mapping) or not isinstance(step.get("skill"), str):
        raise BadInput(f'step {number} must be a skill\'s id, or an object with "skill"')
    reject_misspelt_keys(step, [each.name for each in fields(PlanStep)], f"step {number}")
    bindings = _mapping(step.get("bindings"), f"`bindings` of step {number}")
    if not all(isinstance(value, str | int | float) for value in bindings.values()):
        raise BadInput(f"`bindings` of step {number} must give text for each parameter")
    after, asked = step.get("after"), step.get("asked")
    return WrittenStep(
        skill=step["skill"],
        after=None if after is None else _step_numbers(after, f"`after` of step {number}"),
        assumed=texts("assumed", step.get("assumed")),
        bindings={str(name).lower(): str(value) for name, value in bindings.items()},
        sources=_sources(number, step.get("inputs") or ()),
        literals={wire["slot"]: wire["value"] for wire in step.get("inputs") or () if wire.get("value") is not None},
        role=step["role"] if step.get("role") in get_args(Role) else "requested",
        asked=asked if isinstance(asked, str) else None,
        checked_by=_step_numbers(step.get("checked_by") or (), f"`checked_by` of step {number}"),
    )


def _sources(number: int, wires: Any) -> dict[str, tuple[int | None, str]]:
    def is_wire(wire: Any) -> bool:
        has_slot = isinstance(wire, Mapping) and isinstance(wire.get("slot"), str)
        has_names = has_slot and isinstance(wire.get("source", None if wire.get("value") is None else ""), str)
        return has_names and (wire.get("step") is None or type(wire["step"]) is int)

    if not _is_list(wires) or not all(map(is_wire, wires)):
        raise BadInput(
            f'`inputs` of step {number} must be a list of objects with "slot", "source" and perhaps "step"; '
            'a literal has "value" in place of "source"'
        )
    return {wire["slot"]: (wire.get("step"), wire.get("source", "")) for wire in wires}


def _mapping(given: Any, what: str) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise BadInput(f"{what} must be an object")
    return given or {}


def _is_list(given: Any) -> bool:
    return isinstance(given, Sequence) and not isinstance(given, str | bytes)
