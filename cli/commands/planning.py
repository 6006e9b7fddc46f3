"""`plan`: making a plan, checking a written one, and going on after a failure."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from skilllog import BadInput, Plan, Request, load_plan, plan_as_mermaid
from skilllog.render import plan_lines, repair_lines

from ..batch import answer_batch
from ..endpoint import LlmModel, LlmUrl, endpoint_of
from ..options import OpenOptions, with_options
from ..output import emit, finish, tell, write

commands = typer.Typer()


@commands.command()
@with_options
def plan(
    options: OpenOptions,
    words: Annotated[list[str] | None, typer.Argument(metavar="[TASK]", help="The task, in words.")] = None,
    steps: Annotated[
        list[str] | None, typer.Option("--step", metavar="TEXT", help="A step, in words or as a skill. May repeat.")
    ] = None,
    have: Annotated[
        list[str] | None,
        typer.Option(metavar="X", help="A type, file, URL, state or name=value at hand. May repeat."),
    ] = None,
    goal: Annotated[list[str] | None, typer.Option(metavar="X", help="A type or state to reach. May repeat.")] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help='Answer a {"task", "steps", "have", "goal"} on each line of input.')
    ] = False,
    check: Annotated[Path | None, typer.Option(metavar="FILE", help="Check this plan; - is standard input.")] = None,
    repair: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with this plan after a failure.")] = None,
    failed: Annotated[int | None, typer.Option(metavar="N", help="With --repair: the step that failed.")] = None,
    done: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="With --repair: a step that is done. By default, all before the failed one."),
    ] = None,
    trace: Annotated[str, typer.Option(metavar="TEXT", help="With --repair: the error that the step gave.")] = "",
    task_id: Annotated[
        str | None, typer.Option("--task-id", metavar="ID", help="With --repair: the task to log the failure under.")
    ] = None,
    form: Annotated[
        Literal["text", "json", "mermaid"],
        typer.Option("--format", case_sensitive=False, help="How to write the plan."),
    ] = "text",
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
) -> None:
    """Make a plan that can run, check one, or repair one."""
    task = " ".join(words or ())
    if batch + bool(check) + bool(repair) > 1:
        raise BadInput("give only one of --batch, --check and --repair")
    if ((batch or repair) and (task or steps or have or goal)) or (check and steps):
        raise BadInput("the request comes from the input here, so give none on the command line")
    if (repair and failed is None) or (not repair and (failed is not None or done or trace or task_id)):
        raise BadInput("--repair needs --failed, and --failed, --done, --trace and --task-id need --repair")
    endpoint = None if check or repair else endpoint_of(llm_url, llm_model)
    library = options.library()
    library.require_skills()
    if batch:
        answer_batch(
            lambda line: library.plan(**vars(Request.read(line)), endpoint=endpoint), vars(Plan(False, Request()))
        )
        tell(library.model_notice)
    elif repair and failed is not None:
        mended = library.repair_plan(load_plan(repair), failed, done=done or None, trace=trace, task_id=task_id)
        if form == "mermaid" and mended.plan:
            write(plan_as_mermaid(mended.plan))
        else:
            emit(form, mended, repair_lines(mended))
        finish(failed=mended.plan is None)
    else:
        if check:
            result = library.check_plan(load_plan(check), task, have=have, goal=goal)
        else:
            result = library.plan(task, steps=steps, have=have, goal=goal, endpoint=endpoint)
        if form == "mermaid":
            write(plan_as_mermaid(result))
        else:
            emit(form, result, plan_lines(result))
        tell(library.model_notice)
        finish(failed=not result.ok)
