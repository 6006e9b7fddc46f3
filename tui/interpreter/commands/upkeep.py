"""Commands for runs, health and maintenance."""

from skilllog import BadInput, Refused, to_data
from skilllog.render import entry_lines, health_lines, maintenance_lines, proposal_lines, skill_health_lines

from ..reply import FAILED, Reply
from .command import Command, Context, Kind


def record(
    context: Context,
    skill: str,
    ok: bool = False,
    failed: bool = False,
    task: str | None = None,
    trace: str | None = None,
    request: str | None = None,
) -> Reply:
    if ok == failed:
        raise BadInput("give either --ok or --failed")
    entry = context.library.record(skill, ok=ok, task=task, trace=trace, request=request)
    return Reply(lines=list(entry_lines(entry)), data=entry)


def health(context: Context, skill: str | None = None, n: int = 10) -> Reply:
    only = None if skill is None else context.library.health_id(skill)
    found = context.library.health()
    if only is None:
        return Reply(lines=list(health_lines(found, n)), data=found)
    own = to_data(found.about(only))
    data = {**next(iter(own["skills"]), {"id": only}), "priorities": own["priorities"]}
    return Reply(lines=list(skill_health_lines(found, only)), data=data)


def maintain(context: Context, apply: bool = False, out: str | None = None, all: bool = False) -> Reply:
    try:
        result = context.library.maintain(apply=apply, out=out)
    except Refused as refusal:
        return Reply(lines=list(proposal_lines(refusal.proposal)), data=refusal.proposal, status=FAILED)
    note = "nothing was changed; --apply logs these actions" if result.actions and not (apply or out) else ""
    lines = maintenance_lines(result, None) if all else maintenance_lines(result)
    return Reply(lines=list(lines), data=result, note=note)


commands = [
    Command(
        "record SKILL [--ok] [--failed] [--task ID] [--request TEXT...] [--trace TEXT...]",
        "Log a run",
        record,
        {"SKILL": Kind.SKILL},
    ),
    Command("health [SKILL] [-n N]", "What to mend first; scores", health, {"SKILL": Kind.PART}),
    Command("maintain [--apply] [--out FOLDER] [--all]", "Merge, repair, retire", maintain, {"FOLDER": Kind.FILE}),
]
