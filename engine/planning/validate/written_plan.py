"""Reads a plan that someone wrote: the planner's own JSON, or as little as a list of skills."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, StrictInt, ValidationError, model_validator

from skilllog.dsl import BadInput

from ...files import parse_fault, read_text
from ..model import Gap, Plan, PlanStep, Request, Role, reject_misspelt_keys, texts

MAX_STEPS = 2000
_MAX_MEBIBYTES = 16


class WrittenWire(BaseModel):
    """A slot's literal `value`, or its `source`: an output of `step`, or with no step a thing at hand."""

    slot: str
    source: str = ""
    step: StrictInt | None = None
    value: Any = None


class WrittenStep(BaseModel, coerce_numbers_to_str=True):
    """A step as written. With no `after`, any earlier one may feed it."""

    skill: str
    after: list[StrictInt] | None = None
    assumed: list[str] = []
    bindings: dict[str, str] = {}
    inputs: list[WrittenWire] = []
    role: Role = "requested"
    asked: str = ""
    checked_by: list[StrictInt] = []

    @model_validator(mode="before")
    @classmethod
    def _in_full(cls, step: Any) -> Any:
        """A step may be just its skill, and its `inputs` may be the arguments of a call."""
        if not isinstance(step, Mapping):
            return {"skill": step} if isinstance(step, str) else step
        reject_misspelt_keys(step, [each.name for each in fields(PlanStep)], "a step")
        step = {key: value for key, value in step.items() if value is not None}
        if isinstance(step.get("inputs"), Mapping):
            step["inputs"] = [{"slot": slot, "value": value} for slot, value in step["inputs"].items()]
        return step | {"assumed": texts("assumed", step.get("assumed"))}


class _Document(BaseModel):
    steps: list[WrittenStep] = Field(max_length=MAX_STEPS)
    request: dict[str, Any] | None = None
    missing: list[dict[str, Any]] | None = None


class WrittenPlan(NamedTuple):
    request: Request
    steps: list[WrittenStep]
    failed: tuple[str, ...]
    # What made it a draft. It stays one until these are deleted from `missing`.
    unsure: list[Gap]


def load_plan(file: str | os.PathLike[str]) -> Any:
    """Parses the JSON in a file, or for `-` on standard input."""
    name = "the input" if str(file) == "-" else str(file)
    text = (
        sys.stdin.buffer.read(_MAX_MEBIBYTES * 2**20)
        if str(file) == "-"
        else read_text(Path(file), name, _MAX_MEBIBYTES)
    )
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise BadInput(f"{name} is not JSON: {parse_fault(fault)}") from None


def read_plan(plan: object, more: Request | None = None) -> WrittenPlan:
    """Validates a plan in any accepted form. `more` adds to what it says is at hand and wanted."""
    data = asdict(plan) if isinstance(plan, Plan) else {"steps": plan} if isinstance(plan, list | tuple) else plan
    if isinstance(data, Mapping) and "steps" not in data:
        data = data.get("plan")  # as a repair gives it
    if not isinstance(data, Mapping):
        raise BadInput('a plan is a list of steps, or an object with "steps"')
    try:
        written = _Document.model_validate(data)
    except ValidationError as fault:
        first = fault.errors()[0]
        cause = first.get("ctx", {}).get("error", first["msg"])
        raise BadInput(f"`{'.'.join(map(str, first['loc']))}` of the plan cannot be read: {cause}") from None
    own, more = Request.read(written.request or {**data, "steps": None}), more or Request()
    request = Request(more.task or own.task, own.steps, own.have + more.have, own.goal + more.goal, own.project)
    unsure = [Gap("unsure", str(gap.get("message"))) for gap in written.missing or () if gap.get("kind") == "unsure"]
    return WrittenPlan(request, written.steps, texts("failed", data.get("failed")), unsure)
