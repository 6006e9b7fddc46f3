"""The tools that plan. What they answer can be handed back as it is, to be checked or repaired."""

from typing import Annotated, Any

from pydantic import Field

from skilllog import Library, Plan, to_data

from .tools import Answer, Task, Tool, Trace, clipped

_MAX_TRACE_LENGTH = 2000

Words = Annotated[str | None, Field(description="The task, in words. The files and URLs that it names are at hand.")]
Have = Annotated[
    list[str] | None,
    Field(
        description="What is at hand: a type or type/format, a file's name, a state such as open(door), or name=value."
    ),
]
Goal = Annotated[list[str] | None, Field(description="The types or states to reach.")]
Written = Annotated[
    dict[str, Any],
    Field(description='What `plan` gave, or {"steps": [{"skill": id, "after": [numbers of the steps that feed it]}]}.'),
]


def plan(
    library: Library,
    task: Words = None,
    steps: Annotated[list[str] | None, Field(description="Your own steps, each in words or as a skill's id.")] = None,
    have: Have = None,
    goal: Goal = None,
) -> Answer:
    """Get the skills for a task in an order that can run, with adapters and validators, or learn what is missing.

    Give a task, steps, a goal, or a mix. Steps count from 0. You must supply whatever a step lists as `assumed`.
    """
    return _brief(library.plan(task, steps=steps, have=have, goal=goal))


def check_plan(library: Library, plan: Written, task: Words = None, have: Have = None, goal: Goal = None) -> Answer:
    """Check a plan of your own against the skills' contracts. `missing` lists all that would stop it."""
    return _brief(library.check_plan(plan, task, have=have, goal=goal))


def repair_plan(
    library: Library,
    plan: Written,
    failed: Annotated[int, Field(description="The number of the step that failed.")],
    done: Annotated[list[int] | None, Field(description="The steps that are done. By default, all before it.")] = None,
    trace: Trace = None,
    task: Task = None,
) -> Answer:
    """Record that a step failed, and get a plan that goes on with another skill, or else a request to repair it."""
    repair = library.repair_plan(plan, failed, done=done, trace=trace or "", task_id=task)
    if repair.plan:
        return {"failed": repair.failed, "replacement": repair.replacement, "plan": _brief(repair.plan)}
    request = to_data(repair.request) | {"trace": clipped(trace or "", _MAX_TRACE_LENGTH)}
    return {"failed": repair.failed, "request": request}


def _brief(plan: Plan) -> Answer:
    """A plan as data without its empty parts, since an answer fills the agent's context."""
    data = to_data(plan)
    data["steps"] = [_without_empty(step, "after", "assumed") for step in data["steps"]]
    data["request"] = _without_empty(data["request"])
    return _without_empty(data, "ok", "steps", "types_checked")


def _without_empty(data: Answer, *kept: str) -> Answer:
    return {key: value for key, value in data.items() if value or key in kept}


TOOLS = (Tool(plan), Tool(check_plan), Tool(repair_plan, writes=True))
