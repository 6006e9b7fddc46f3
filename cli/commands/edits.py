"""`propose-edge`, `edit-edge`, `log`, `rollback` and `review`."""

from pathlib import Path
from typing import Annotated

from skilllog import render
from skilllog.dsl import BadInput, plural
from skilllog.engine import edits, facts, files
from skilllog.engine.repository import EDGE_TYPES

from ..output import read_input
from . import FAILED, Arg, Context, Kind, Reply
from .context import LlmModel, endpoint_of

Action = Annotated[str, Arg("ACTION", "add, remove or retype.", ("add", "remove", "retype"))]
Source = Annotated[str, Arg("SOURCE", "The skill that the edge starts at.", Kind.SKILL)]
Type = Annotated[str, Arg("TYPE", f"One of {', '.join(EDGE_TYPES)}.", EDGE_TYPES)]
Target = Annotated[str, Arg("TARGET", "The skill that it ends at.", Kind.SKILL)]
To = Annotated[str | None, Arg("--to TYPE", "The new type, for retype.", EDGE_TYPES)]
Reason = Annotated[str, Arg("--reason TEXT", "Why, for whoever reads the log.", is_text=True)]
Task = Annotated[str | None, Arg("--task ID", "The task in which this was seen.")]
Trace = Annotated[str | None, Arg("--trace TEXT", "What happened, such as the error.", is_text=True)]
_MAX_MEBIBYTES = 64
_QUESTIONS_SHOWN = 20


def propose_edge(
    context: Context,
    action: Action,
    source: Source,
    type_: Type,
    target: Target,
    to: To = None,
    reason: Reason = "",
    task: Task = None,
) -> Reply:
    """Try an edit without making it, and show the pair's history."""
    proposal = context.open().propose_edge(action, source, type_, target, to=to, reason=reason, task=task)
    return _verdict(proposal, dry_run=True)


def edit_edge(
    context: Context,
    action: Action,
    source: Source,
    type_: Type,
    target: Target,
    reason: Reason,
    to: To = None,
    task: Task = None,
    trace: Trace = None,
) -> Reply:
    """Add, remove or retype an edge, unless that breaks an invariant."""
    library = context.open(log="written")
    proposal = library.edit_edge(action, source, type_, target, reason=reason, to=to, task=task, trace=trace)
    return _verdict(proposal, dry_run=False)


def log(
    context: Context,
    skill: Annotated[
        str | None, Arg("--skill SKILL", "Only entries about this skill.", Kind.SKILL, is_bare=True)
    ] = None,
    task: Annotated[str | None, Arg("--task ID", "Only this task's entries.")] = None,
    limit: Annotated[int | None, Arg("-n --limit N", "Only the newest.", minimum=0)] = None,
) -> Reply:
    """List the log's entries, oldest first."""
    entries = context.open(log="needed").log(skill, task, limit)
    return Reply(data=entries, lines=render.log_lines(entries), note="" if entries else "no entries")


def rollback(
    context: Context,
    reason: Reason,
    steps: Annotated[int | None, Arg("--steps N", "Undo the last edits: one by default.", minimum=1)] = None,
    task: Annotated[str | None, Arg("--task ID", "Undo all of a task's edits.")] = None,
    entry: Annotated[int | None, Arg("--entry N", "Undo one entry, which may be a rollback.")] = None,
    dry_run: Annotated[bool, Arg("--dry-run", "Only say what would happen.")] = False,
) -> Reply:
    """Undo edits with new entries, unless that breaks an invariant."""
    proposal = context.open(log="needed").rollback(reason=reason, steps=steps, task=task, entry=entry, dry_run=dry_run)
    return _verdict(proposal, dry_run=dry_run)


def _verdict(proposal: "edits.Proposal", *, dry_run: bool) -> Reply:
    lines = render.proposal_lines(proposal, dry_run=dry_run)
    return Reply(data=proposal, lines=lines, status=FAILED * (not proposal.accepted))


def review(
    context: Context,
    everything: Annotated[bool, Arg("--all", "Also list what is sure, answered, or read as nothing.")] = False,
    limit: Annotated[int | None, Arg("-n --limit N", "Only the first: 20 in text, by default.", minimum=1)] = None,
    answers: Annotated[
        Path | None, Arg("--answers FILE", 'Save its lines of {"id", "answer"}; `-` is standard input.', in_repl=False)
    ] = None,
    write: Annotated[bool, Arg("--write", "Save the answers that agents have put in the log.")] = False,
    # It is not taken from the environment, since a bare `review` must not write.
    llm_url: Annotated[
        str | None, Arg("--llm-url URL", "Have the model at this endpoint answer, and save that.", in_repl=False)
    ] = None,
    llm_model: LlmModel = None,
) -> Reply:
    """List the readings that are in doubt, or save answers to them."""
    library = context.open()
    if answers:
        text = read_input() if str(answers) == "-" else files.read_text(answers, str(answers), _MAX_MEBIBYTES)
        if not text.strip():
            raise BadInput(f"{answers} has no answers")
        return _saved(library.save_answers(edits.read_answers(text, str(answers))))
    if write:
        return _saved(library.save_answers())
    asked = library.review(all=everything)
    if endpoint := endpoint_of(llm_url, llm_model) if llm_url else None:
        return _saved(library.save_answers(library.model_answers(asked[:limit], endpoint)))
    shown = asked[: limit or (_QUESTIONS_SHOWN if context.form == "text" and not everything else None)]
    counted = plural(len(asked), "question") + (
        "" if shown == asked else f", of which these are the first {len(shown)}"
    )
    note = f"{counted}; answer in `skilllog tui`, or with --answers FILE" if asked else "no reading is in doubt"
    return Reply(data=shown, lines=render.question_lines(shown), note=note)


def _saved(count: int) -> Reply:
    told = f"saved {plural(count, 'answer')} in {facts.ANSWERS_FILE}; commit it" if count else "no answer to save"
    return Reply(data={"saved": count}, lines=[render.line(told)])
