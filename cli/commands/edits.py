"""`propose-edge`, `edit-edge`, `log` and `rollback`."""

from typing import Annotated

from skilllog import operations, render
from skilllog.engine.repository import EDGE_TYPES

from . import FAILED, Arg, Context, Kind, Reply

Action = Annotated[str, Arg("ACTION", "add, remove or retype.", ("add", "remove", "retype"))]
Source = Annotated[str, Arg("SOURCE", "The skill that the edge starts at.", Kind.SKILL)]
Type = Annotated[str, Arg("TYPE", f"One of {', '.join(EDGE_TYPES)}.", EDGE_TYPES)]
Target = Annotated[str, Arg("TARGET", "The skill that it ends at.", Kind.SKILL)]
To = Annotated[str | None, Arg("--to TYPE", "The new type, for retype.", EDGE_TYPES)]
Reason = Annotated[str, Arg("--reason TEXT", "Why, for whoever reads the log.", is_text=True)]
Task = Annotated[str | None, Arg("--task ID", "The task in which this was seen.")]
Trace = Annotated[str | None, Arg("--trace TEXT", "What happened, such as the error.", is_text=True)]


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
    limit: Annotated[int | None, Arg("-n --limit N", "Only the newest.", least=0)] = None,
) -> Reply:
    """List the log's entries, oldest first."""
    entries = context.open(log="needed").log(skill, task, limit)
    return Reply(data=entries, lines=render.log_lines(entries), note="" if entries else "no entries")


def rollback(
    context: Context,
    reason: Reason,
    steps: Annotated[int | None, Arg("--steps N", "Undo the last edits: one by default.", least=1)] = None,
    task: Annotated[str | None, Arg("--task ID", "Undo all of a task's edits.")] = None,
    entry: Annotated[int | None, Arg("--entry N", "Undo one entry, which may be a rollback.")] = None,
    dry_run: Annotated[bool, Arg("--dry-run", "Only say what would happen.")] = False,
) -> Reply:
    """Undo edits with new entries, unless that breaks an invariant."""
    proposal = context.open(log="needed").rollback(reason=reason, steps=steps, task=task, entry=entry, dry_run=dry_run)
    return _verdict(proposal, dry_run=dry_run)


def _verdict(proposal: "operations.Proposal", *, dry_run: bool) -> Reply:
    lines = render.proposal_lines(proposal, dry_run=dry_run)
    return Reply(data=proposal, lines=lines, status=FAILED * (not proposal.accepted))
