"""`flow`: the pipeline as a drawing."""

from pathlib import Path
from typing import Annotated

from skilllog import render
from skilllog.dsl import BadInput
from skilllog.engine import views

from . import FAILED, Arg, Context, Kind, Reply

_PIPED_COLUMNS = 100


def flow(
    context: Context,
    skill: Annotated[str | None, Arg("SKILL", "Draw only what leads to this skill and from it.", Kind.PART)] = None,
    goal: Annotated[
        list[str] | None, Arg("--goal X", "Mark the plan for this path, type or state. May repeat.", is_text=True)
    ] = None,
    have: Annotated[
        list[str] | None, Arg("--have X", "With --goal: what is at hand. May repeat.", is_text=True)
    ] = None,
    project: Annotated[Path | None, Arg("--project FOLDER", "With --goal: a folder whose files are at hand.")] = None,
    only: Annotated[bool, Arg("--only", "With --goal: draw only the plan.")] = False,
    everything: Annotated[bool, Arg("--all", "Draw every file that is read, and not only the main lines.")] = False,
) -> Reply:
    """Draw which skill hands which file to which, and a plan's way."""
    if (have or project or only) and not goal:
        raise BadInput("--have, --project and --only need --goal")
    library = context.open()
    plan = library.plan(goal=goal, have=have, project=project) if goal else None
    found = library.flow().with_plan(plan.steps if plan else ())
    found = found.among(found.steps) if only else found.through(library.part(skill).id) if skill else found
    status = FAILED * bool(plan and not plan.ok)
    if context.form == "json":
        return Reply(data={"handoffs": found.handoffs, "steps": found.steps}, status=status)
    names = views.short_names(library.skills)
    drawing = found.drawing(lambda each: names.get(each, each), everything=everything)
    lines = list(render.drawing_lines(views.Layout.fitted(drawing, context.width or _PIPED_COLUMNS), context.width))
    if plan:
        lines += [*[render.line()] * bool(lines), *render.plan_remarks(plan), render.line(render.plan_summary(plan))]
    note = f"{found.summary(everything=everything)}\n{views.FLOW_LEGEND}" if drawing.layers else views.NO_FLOW
    return Reply(lines=lines, note="" if only and not drawing.layers else note, status=status)
