"""`record`, `health`, `maintain` and `draft`."""

from pathlib import Path
from typing import Annotated

from skilllog import operations, render
from skilllog.dsl import BadInput
from skilllog.engine.printing import to_data

from . import Arg, Context, Kind, Reply
from .context import LlmModel, LlmUrl, endpoint_of
from .edits import Task, Trace


def record(
    context: Context,
    skill: Annotated[str, Arg("SKILL", "The skill that was used.", Kind.SKILL)],
    ok: Annotated[bool, Arg("--ok", "It did its job.")] = False,
    failed: Annotated[bool, Arg("--failed", "It did not.")] = False,
    task: Task = None,
    trace: Trace = None,
    request: Annotated[
        str | None, Arg("--request TEXT", "What it was used for. The log keeps it, and search learns.", is_text=True)
    ] = None,
) -> Reply:
    """Log how one use of a skill went."""
    if ok == failed:
        raise BadInput("give either --ok or --failed")
    entry = context.open(log="written").record(skill, ok=ok, task=task, trace=trace, request=request)
    return Reply(data=entry, lines=render.entry_lines(entry))


def health(
    context: Context,
    part: Annotated[
        str | None, Arg("PART", "One skill or other part, with its concerns and its risk.", Kind.PART)
    ] = None,
    limit: Annotated[int, Arg("-n --limit N", "How many items the text lists.", minimum=0)] = 10,
    record: Annotated[bool, Arg("--record", "Log the library's health, for the trend.")] = False,
) -> Reply:
    """List what to mend first, and score the library and its skills."""
    library = context.open()
    only = None if part is None else operations.health_id(library.session, part)
    result = library.health(record=record)
    if only is None:
        return Reply(data=result, lines=render.health_lines(result, limit))
    own = result.about(only)
    way = {"risk_path": [step.id for each in own.skills for step in result.risk_path(each.id)]}
    return Reply(data=to_data(own) | way, lines=render.skill_health_lines(result, only))


def maintain(
    context: Context,
    apply: Annotated[bool, Arg("--apply", "Log the actions, as one task.")] = False,
    out: Annotated[
        Path | None, Arg("--out FOLDER", "Write the maintained library to this new folder.", Kind.FILE)
    ] = None,
    if_dropped: Annotated[
        bool, Arg("--if-dropped", "Log a reading of health, and go on only if it has dropped.")
    ] = False,
    every: Annotated[bool, Arg("--all", "List every action and all open work.")] = False,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    most_questions: Annotated[
        int, Arg("--most-questions N", "The most that the model is asked.", minimum=0, in_repl=False)
    ] = 25,
) -> Reply:
    """Propose merges, repairs, retirements, validators and adapters.

    The skills' files are never changed.
    """
    library, endpoint = context.open(), endpoint_of(llm_url, llm_model)
    result = library.maintain(
        apply=apply, out=out, if_dropped=if_dropped, endpoint=endpoint, most_questions=most_questions
    )
    lines = render.maintenance_lines(result, None) if every else render.maintenance_lines(result)
    note = "nothing was changed; --apply logs these actions, and --out writes the maintained library"
    return Reply(data=result, lines=lines, warnings=[note] if result.actions and not (apply or out) else ())


def draft(
    context: Context,
    skill: Annotated[str, Arg("SKILL", "The skill that lacks a contract, or part of one.")],
    apply: Annotated[bool, Arg("--apply", "Log the draft, so that it counts.")] = False,
    write: Annotated[bool, Arg("--write", "Write it to the skill's contract.yaml.")] = False,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
) -> Reply:
    """Have a language model draft a skill's contract.

    With no model, give the draft that the log holds.
    """
    result = context.open().draft(skill, endpoint=endpoint_of(llm_url, llm_model), apply=apply, write=write)
    told = [f"types that no other skill uses: {', '.join(result.new_types)}"] if result.new_types else []
    if result.file:
        told.append(f"wrote {result.file}")
    elif result.entry:
        told.append(f"this is log entry {result.entry}; --write puts it in the skill's folder")
    else:
        told.append("nothing was changed; --apply logs the draft, and --write puts it in the skill's folder")
    return Reply(data=result, lines=render.paragraph(result.text), warnings=told)
