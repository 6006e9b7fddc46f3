"""Commands that change edges, through the log."""

from collections.abc import Callable, Sequence
from typing import Any

from skilllog import EDGE_TYPES, Proposal, Refused
from skilllog.render import log_lines, proposal_lines

from ..reply import FAILED, Reply
from .command import Command, Context, Kind

_EDGE: dict[str, Kind | Sequence[str]] = {
    "ACTION": ("add", "remove", "retype"),
    "SOURCE": Kind.SKILL,
    "TYPE": EDGE_TYPES,
    "TARGET": Kind.SKILL,
}


def propose_edge(context: Context, **edit: Any) -> Reply:
    return _verdict(lambda: context.library.propose_edge(**edit), dry_run=True)


def edit_edge(context: Context, **edit: Any) -> Reply:
    return _verdict(lambda: context.library.edit_edge(**edit), dry_run=False)


def rollback(context: Context, dry_run: bool = False, **choice: Any) -> Reply:
    return _verdict(lambda: context.library.rollback(dry_run=dry_run, **choice), dry_run=dry_run)


def log(context: Context, skill: str | None = None, task: str | None = None, n: int | None = None) -> Reply:
    entries = context.library.log(skill, task, n)
    return Reply(lines=list(log_lines(entries)), data=entries, note="" if entries else "no entries")


def _verdict(edit: Callable[[], Proposal], *, dry_run: bool) -> Reply:
    try:
        proposal = edit()
    except Refused as refusal:
        proposal = refusal.proposal
    lines = list(proposal_lines(proposal, dry_run=dry_run))
    return Reply(lines=lines, data=proposal, status=FAILED * (not proposal.accepted))


commands = [
    Command(
        "propose-edge ACTION SOURCE TYPE TARGET [--to TYPE]", "Try an edit, and change nothing", propose_edge, _EDGE
    ),
    Command(
        "edit-edge ACTION SOURCE TYPE TARGET --reason TEXT... [--to TYPE] [--task ID]",
        "Add, remove or retype an edge",
        edit_edge,
        _EDGE,
    ),
    Command("log [SKILL] [--task ID] [-n N]", "The edits so far", log, {"SKILL": Kind.SKILL}),
    Command(
        "rollback --reason TEXT... [--steps N] [--task ID] [--entry N] [--dry-run]", "Undo the last edit", rollback
    ),
]
