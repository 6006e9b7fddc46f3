"""What a caller asks of the planner, and what comes back. Steps are numbered from 0."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import reduce
from typing import Any, Literal

from skilllog.dsl import BadInput, did_you_mean

Role = Literal["requested", "support", "adapter", "validator"]
GapKind = Literal[
    "match",  # no skill fits the words
    "type",  # nobody gives a type
    "adapter",  # the type is there, in another format
    "state",
    "parameter",
    "prerequisite",
    "conflict",
    "unusable",  # the rules forbid a skill, or it has failed
    "check",  # a declarative validator does not pass
    "wiring",  # a written plan names a step or a skill that is not there
    "unsure",  # the steps are only a draft, since one rests on a guess
    "bound",  # the search stopped, so a plan may yet exist
]


@dataclass(frozen=True)
class Request:
    task: str = ""
    steps: tuple[str, ...] = ()
    have: tuple[str, ...] = ()
    goal: tuple[str, ...] = ()
    # The user's folder, whose files are at hand.
    project: str | None = None

    @classmethod
    def of(
        cls, task: Any = None, steps: Any = None, have: Any = None, goal: Any = None, project: Any = None
    ) -> "Request":
        """Validates what a caller or a JSON line gave. A lone text is a list of one."""
        if task is not None and not isinstance(task, str):
            raise BadInput("`task` must be text")
        if not isinstance(project, str | os.PathLike | None):
            raise BadInput("`project` must be a folder's path")
        folder = None if project is None else os.fsdecode(project)
        return cls((task or "").strip(), texts("steps", steps), texts("have", have), texts("goal", goal), folder)

    @classmethod
    def read(cls, data: Mapping[str, Any]) -> "Request":
        """Reads a request from a JSON object."""
        keys = [each.name for each in fields(cls)]
        reject_misspelt_keys(data, keys, "a request")
        return cls.of(*map(data.get, keys))


@dataclass(frozen=True)
class Gap:
    """One reason why there is no plan, or why a written one cannot run."""

    kind: GapKind
    message: str
    skills: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wire:
    """Fills one input: from the output `source` of `step`, or, with no step, from the thing at hand of that name.

    `value` is set where the input is a literal. `one_of` says that the source is a list, and the slot takes one item.
    """

    slot: str
    type: str
    source: str
    step: int | None = None
    assumed: bool = False
    value: Any = None
    one_of: bool = False


@dataclass(frozen=True)
class PlanStep:
    """One skill's run. `after` feed it by data, state or `depends_on`; `checks` are sentences for the agent."""

    skill: str
    role: Role
    reason: str
    after: tuple[int, ...]
    assumed: tuple[str, ...]
    inputs: tuple[Wire, ...]
    outputs: Mapping[str, str]
    bindings: Mapping[str, str]
    actions: tuple[tuple[str, ...], ...]
    checks: tuple[str, ...]
    checked_by: tuple[int, ...]
    unverified: bool
    asked: str | None = None
    effect: str = "unknown"
    # The skill's own name. Its id, in `skill`, is longer where it is in a plugin or has a twin.
    name: str = ""

    def arguments(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Inputs by slot as the JSON that a tool takes: the slot `data.title` is `{"data": {"title": ...}}`."""
        nested: dict[str, Any] = {}
        for slot, value in inputs.items():
            path, is_list, key = slot.partition("[].")
            *above, last = path.split(".")
            holder = reduce(lambda outer, name: outer.setdefault(name, {}), above, nested)
            holder[last] = [{key: item} for item in value] if is_list else value
        return nested


@dataclass(frozen=True)
class Plan:
    """The planner's answer: steps in an order in which they can run or, if `ok` is false, what is `missing`.

    A plan with steps and no `ok` is a draft, or a written plan with faults.
    """

    ok: bool
    request: Request
    steps: tuple[PlanStep, ...] = ()
    missing: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()
    cost: float = 0.0
    types_checked: bool = True
    bound_hit: bool = False
    # How many of the first steps have run already, and the skills that have failed on the way.
    done: int = 0
    failed: tuple[str, ...] = ()

    @property
    def actions(self) -> list[tuple[str, ...]]:
        """Every step's operation, with its parameters bound."""
        return [action for step in self.steps for action in step.actions]


@dataclass(frozen=True)
class RepairRequest:
    """What whoever mends a skill needs to know of its failure."""

    skill: str
    step: int
    trace: str
    bindings: Mapping[str, str]
    failure_modes: tuple[str, ...]
    reasons: tuple[Gap, ...]


@dataclass(frozen=True)
class Repair:
    """Either a plan that goes on with `replacement`, or a request to mend the skill."""

    failed: str
    replacement: str | None = None
    plan: Plan | None = None
    request: RepairRequest | None = None
    # For each step that was done, its number in the new plan.
    kept: Mapping[int, int] = field(default_factory=dict)


class PlanningFailed(Exception):
    def __init__(self, *gaps: Gap) -> None:
        super().__init__("; ".join(gap.message for gap in gaps))
        self.gaps = gaps


class NoPlan(PlanningFailed):
    """There is no way, though there may be one with other skills."""


class OutOfEffort(PlanningFailed):
    """The search has spent its budget of work, so nothing more is tried."""


def reject_misspelt_keys(given: Collection[Any], known: Sequence[str], owner: str) -> None:
    """Raises for a key that is nearly a known one. Other keys, such as an id, are the caller's own."""
    for key in given:
        if key not in known and (hint := did_you_mean(str(key), [each for each in known if each not in given])):
            raise BadInput(f"{owner} has no `{key}`; {hint}")


def texts(key: str, given: Any) -> tuple[str, ...]:
    items = () if given is None else [given] if isinstance(given, str | os.PathLike) else given
    if not isinstance(items, Sequence) or not all(isinstance(item, str | os.PathLike) for item in items):
        raise BadInput(f"`{key}` must be a list of text")
    stripped = tuple(os.fsdecode(item).strip() for item in items)
    if not all(stripped):
        raise BadInput(f"`{key}` has an empty item")
    return stripped
