"""The tools for health, maintenance and drafted contracts. None touches a user's file or calls a language model."""

from collections import Counter
from typing import Annotated, Any

from pydantic import Field

from skilllog import Library, operations, to_data
from skilllog.engine import upkeep
from skilllog.engine.upkeep import Maintenance, Priority

from .tools import Answer, Reason, SkillName, Task, Tool, clipped

_MAX_LISTED = 20
_MAX_CONCERNS = 2
_MAX_READINGS = 10
_MAX_TEXT_LENGTH = 300
_MAX_TRACES = 5
_MAX_TRACE_LENGTH = 1_500

Limit = Annotated[int, Field(ge=0, le=50, description="How many priorities and skills to list.")]
Body = Annotated[str | None, Field(description="The skill's whole text below its front matter, mended.")]
Contract = Annotated[dict[str, Any] | str, Field(description="The contract, as an object or as YAML.")]


def health(library: Library, skill: SkillName | None = None, limit: Limit = 5) -> Answer:
    """What to mend first, with scores from 0 to 1. Null is unknown, as are health and risk where `scored` is false."""
    only = None if skill is None else operations.health_id(library.session, skill)
    found = library.health()
    shown, most = (found.about(only), 1) if only else (found, limit)
    skills = [
        _brief(each) | {"risk_path": [step.id for step in found.risk_path(each.id)]}
        for each in sorted(shown.skills, key=lambda each: (each.secondary, not each.scored))[:most]
    ]
    priorities = [_priority(each, _MAX_LISTED if only else _MAX_CONCERNS) for each in shown.priorities[:most]]
    trend = [[each.time, round(each.health, 3)] for each in found.trend[-_MAX_READINGS:]]
    whole = {"health": found.health, "scored": found.scored, "scores": found.scores, "dropped": found.dropped}
    return {**_brief(whole), "priorities": priorities, "trend": trend, "skills": skills}


def propose_maintenance(library: Library) -> Answer:
    """What maintenance would merge, repair, retire or add, with reasons, and what is open work. Nothing changes."""
    return _maintenance(library.maintain())


def apply_maintenance(library: Library) -> Answer:
    """Log all that `propose_maintenance` gives, as one task that `rollback` undoes. No skill's file is changed."""
    return _maintenance(library.maintain(apply=True))


def repair_skill(library: Library, skill: SkillName, body: Body = None, reason: Reason = "") -> Answer:
    """Close an open repair. Without `body`, it gives the errors of the skill's failed runs: mend those.

    The mended text is logged if the team's rules allow it, and `show` serves it. No file is changed.
    """
    if body is None:
        traces = (each.trace for each in reversed(library.log(skill)) if each.details.get("outcome") == "failed")
        return {"traces": [each[-_MAX_TRACE_LENGTH:] for each in dict.fromkeys(traces) if each][:_MAX_TRACES]}
    return {"accepted": True, "task": library.repair_skill(skill, body, reason=reason)}


def type_names(library: Library) -> Answer:
    """The types that the library's contracts use, with their formats. Reuse them in `draft`."""
    with library.session.current():
        return {"types": upkeep.type_names(library.session.graph)}


def draft(library: Library, skill: SkillName, contract: Contract, task: Task = None) -> Answer:
    """Log a contract that you wrote from a skill's text, so that plans can use the skill. Read `type_names` first.

    Keys, each optional: goal; inputs and outputs, from slot to `type` or `type/format`; validators and failure_modes,
    lists of sentences. Leave out what the text does not say. A key that the skill's own contract gives stays as it is.
    """
    drafted = library.draft(skill, contract=contract, apply=True, task=task)
    return {"accepted": True, "entry": drafted.entry, "contract": drafted.text, "new_types": drafted.new_types}


def _priority(item: Priority, most: int) -> Any:
    return _brief(to_data(item) | {"concern_count": len(item.concerns), "concerns": item.concerns[:most]})


def _maintenance(result: Maintenance) -> Answer:
    lists = {name: getattr(result, name) for name in ("actions", "open", "refused")}
    counts = {name: Counter(each.action for each in work) for name, work in lists.items()}
    change = {name: getattr(result, name) for name in ("health_before", "health_after", "task", "scored")}
    return dict(_brief(change | {"counts": counts} | lists))


def _brief(data: Any) -> Any:
    """Rounds numbers and clips texts and lists, since an agent pays for every digit."""
    if isinstance(data := to_data(data), list):
        return list(map(_brief, data[:_MAX_LISTED]))
    if isinstance(data, dict):
        return {key: _brief(value) for key, value in data.items()}
    if isinstance(data, str):
        return clipped(data, _MAX_TEXT_LENGTH)
    return round(data, 3) if isinstance(data, float) else data


TOOLS = (
    Tool(health),
    Tool(propose_maintenance),
    Tool(apply_maintenance, writes=True, undoes=True, is_idempotent=True),
    Tool(repair_skill, writes=True, undoes=True),
    Tool(type_names),
    Tool(draft, writes=True, undoes=True, is_idempotent=True),
)
