"""`propose-edge`, `edit-edge`, `log`, `rollback` and `record`."""

from collections.abc import Callable
from typing import Annotated

import typer

from skilllog import EDGE_TYPES, BadInput, Proposal, Refused
from skilllog.render import entry_lines, log_lines, proposal_lines

from ..options import Format, OpenOptions, with_options
from ..output import emit, finish, tell

commands = typer.Typer()

Action = Annotated[str, typer.Argument(help="add, remove or retype.")]
Source = Annotated[str, typer.Argument(help="The skill that the edge starts at.")]
Type = Annotated[str, typer.Argument(metavar="TYPE", help=f"One of {', '.join(EDGE_TYPES)}.")]
Target = Annotated[str, typer.Argument(help="The skill that it ends at.")]
To = Annotated[str | None, typer.Option("--to", metavar="TYPE", help="The new type, for retype.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why, for whoever reads the log.")]
Task = Annotated[str | None, typer.Option("--task", metavar="ID", help="The task in which this was seen.")]
Trace = Annotated[str | None, typer.Option("--trace", metavar="TEXT", help="What happened, such as the error.")]


@commands.command("propose-edge")
@with_options
def propose_edge(
    options: OpenOptions,
    action: Action,
    source: Source,
    type_: Type,
    target: Target,
    to: To = None,
    reason: Reason = "",
    task: Task = None,
    form: Format = "text",
) -> None:
    """Try an edit without making it, and show the pair's history."""
    library = options.library()
    _report(lambda: library.propose_edge(action, source, type_, target, to=to, reason=reason, task=task), form, True)


@commands.command("edit-edge")
@with_options
def edit_edge(
    options: OpenOptions,
    action: Action,
    source: Source,
    type_: Type,
    target: Target,
    reason: Reason,
    to: To = None,
    task: Task = None,
    trace: Trace = None,
    form: Format = "text",
) -> None:
    """Add, remove or retype an edge, unless that breaks an invariant."""
    edit = options.library(log="written").edit_edge
    _report(lambda: edit(action, source, type_, target, reason=reason, to=to, task=task, trace=trace), form, False)


@commands.command()
@with_options
def log(
    options: OpenOptions,
    skill: Annotated[
        str | None, typer.Option("--skill", metavar="SKILL", help="Only entries about this skill.")
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Only this task's entries.")] = None,
    limit: Annotated[int | None, typer.Option("-n", "--limit", metavar="N", min=0, help="Only the newest.")] = None,
    form: Format = "text",
) -> None:
    """List the log's entries, oldest first."""
    entries = options.library(log="needed").log(skill, task, limit)
    emit(form, entries, log_lines(entries))
    if not entries:
        tell("no entries")


@commands.command()
@with_options
def rollback(
    options: OpenOptions,
    reason: Reason,
    steps: Annotated[int | None, typer.Option(metavar="N", min=1, help="Undo the last edits: one by default.")] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Undo all of a task's edits.")] = None,
    entry: Annotated[int | None, typer.Option(metavar="N", help="Undo one entry, which may be a rollback.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would happen.")] = False,
    form: Format = "text",
) -> None:
    """Undo edits with new entries, unless that breaks an invariant."""
    library = options.library(log="needed")
    _report(
        lambda: library.rollback(reason=reason, steps=steps, task=task, entry=entry, dry_run=dry_run), form, dry_run
    )


@commands.command()
@with_options
def record(
    options: OpenOptions,
    skill: Annotated[str, typer.Argument(help="The skill that was used.")],
    ok: Annotated[bool, typer.Option("--ok", help="It did its job.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="It did not.")] = False,
    task: Task = None,
    trace: Trace = None,
    request: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What it was used for. The log keeps it, and search learns.")
    ] = None,
    form: Format = "text",
) -> None:
    """Log how one use of a skill went."""
    if ok == failed:
        raise BadInput("give either --ok or --failed")
    entry = options.library(log="written").record(skill, ok=ok, task=task, trace=trace, request=request)
    emit(form, entry, entry_lines(entry))


def _report(edit: Callable[[], Proposal], form: str, dry_run: bool) -> None:
    try:
        proposal = edit()
    except Refused as refusal:
        proposal = refusal.proposal
    emit(form, proposal, proposal_lines(proposal, dry_run=dry_run))
    finish(failed=not proposal.accepted)
