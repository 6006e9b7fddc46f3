"""`plan`, which makes, checks or repairs a plan, and `flow`, which draws the pipeline that plans follow."""

from pathlib import Path
from typing import Annotated

from skilllog import render
from skilllog.dsl import BadInput
from skilllog.engine import planning, views

from ..output import answer_batch
from . import FAILED, Arg, Context, Kind, Reply
from .context import LlmModel, LlmUrl, endpoint_of

_BATCH_HELP = 'Answer a {"task", "steps", "have", "goal"} on each line of input.'
_DONE_HELP = "With --repair: a step that is done. By default, all before the failed one."
_PIPED_COLUMNS = 100


def plan(
    context: Context,
    task: Annotated[str, Arg("TASK", "The task, in words.", is_text=True)] = "",
    steps: Annotated[
        list[str] | None, Arg("--step TEXT", "A step, in words or as a skill. May repeat.", is_text=True)
    ] = None,
    have: Annotated[
        list[str] | None, Arg("--have X", "A type, file, URL, state or name=value at hand. May repeat.", is_text=True)
    ] = None,
    goal: Annotated[
        list[str] | None, Arg("--goal X", "A type, path or state to reach. May repeat.", is_text=True)
    ] = None,
    project: Annotated[Path | None, Arg("--project FOLDER", "A folder whose files are at hand.")] = None,
    batch: Annotated[bool, Arg("--batch", _BATCH_HELP, in_repl=False)] = False,
    check: Annotated[Path | None, Arg("--check FILE", "Check this plan; - is standard input.", in_repl=False)] = None,
    repair: Annotated[Path | None, Arg("--repair FILE", "Go on with this plan after a failure.", in_repl=False)] = None,
    failed: Annotated[int | None, Arg("--failed N", "With --repair: the step that failed.", in_repl=False)] = None,
    done: Annotated[list[int] | None, Arg("--done N", _DONE_HELP, in_repl=False)] = None,
    trace: Annotated[str, Arg("--trace TEXT", "With --repair: the error that the step gave.", in_repl=False)] = "",
    task_id: Annotated[
        str | None, Arg("--task-id ID", "With --repair: the task to log the failure under.", in_repl=False)
    ] = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
) -> Reply:
    """Make a plan that can run, check one, or repair one."""
    if batch + bool(check) + bool(repair) > 1:
        raise BadInput("give only one of --batch, --check and --repair")
    if ((batch or repair) and (task or steps or have or goal or project)) or (check and (steps or project)):
        raise BadInput("the request comes from the input here, so give none on the command line")
    if (repair and failed is None) or (not repair and (failed is not None or done or trace or task_id)):
        raise BadInput("--repair needs --failed, and --failed, --done, --trace and --task-id need --repair")
    endpoint = None if check or repair else endpoint_of(llm_url, llm_model)
    library = context.open()
    library.session.graph.require_skills()
    if batch:
        nothing = vars(planning.Plan(False, planning.Request()))
        answer_batch(lambda line: library.plan(**vars(planning.Request.read(line)), endpoint=endpoint), nothing)
        return Reply(warnings=[library.session.matching.notice])
    names = views.short_names(library.skills)
    if repair and failed is not None:
        mended = library.repair_plan(planning.load_plan(repair), failed, done=done, trace=trace, task_id=task_id)
        text = planning.plan_as_mermaid(mended.plan) if context.form == "mermaid" and mended.plan else None
        return Reply(
            data=mended, lines=render.repair_lines(mended, names), text=text, status=FAILED * (not mended.plan)
        )
    if check:
        found = library.check_plan(planning.load_plan(check), task, have=have, goal=goal)
    else:
        found = library.plan(task, steps=steps, have=have, goal=goal, project=project, endpoint=endpoint)
    return Reply(
        data=found,
        lines=render.plan_lines(render.shown_plan(found, names)),
        text=planning.plan_as_mermaid(found) if context.form == "mermaid" else None,
        warnings=[library.session.matching.notice],
        status=FAILED * (not found.ok),
    )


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
    status = FAILED if plan and not plan.ok else 0
    if context.form == "json":
        return Reply(data={"handoffs": found.handoffs, "steps": found.steps}, status=status)
    names = views.short_names(library.skills)
    drawing = found.drawing(lambda each: names.get(each, each), everything=everything)
    lines = list(render.drawing_lines(views.Layout.fitted(drawing, context.width or _PIPED_COLUMNS), context.width))
    if plan:
        lines += [render.line()] if lines else []
        lines += [*render.plan_remarks(render.shown_plan(plan, names)), render.line(render.plan_summary(plan))]
    hint = " without --all" if len(found.drawn(everything=everything)) < len(found.handoffs) else ""
    note = f"{found.summary(everything=everything)}{hint}\n{views.FLOW_LEGEND}" if drawing.layers else found.why_empty
    if not drawing.layers and (skill or only):
        note = f"`{skill}` waits for no skill's file, and none waits for its own" if skill else ""
    return Reply(lines=lines, note=note, status=status)
