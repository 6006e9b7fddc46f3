"""Commands that say what a change to the library would do."""

from skilllog.render import impact_lines, loss_lines, selection_lines, selection_summary

from ..reply import FAILED, Reply
from .command import Command, Context, Kind
from .defining import path_of


def impact(context: Context, part: str | None = None) -> Reply:
    if part is None:
        losses = context.library.losses()
        return Reply(lines=list(loss_lines(losses)), data=losses)
    found = context.library.impact(part)
    return Reply(lines=list(impact_lines(found)), data=found)


def select(context: Context, skill: list[str], budget: int | None = None, out: str | None = None) -> Reply:
    selection = context.library.select(skill, budget=budget, out=path_of(out) if out else None)
    lines, note = list(selection_lines(selection)), selection_summary(selection)
    return Reply(lines=lines, data=selection, note=note, status=FAILED * (not selection.is_usable))


commands = [
    Command("impact [PART]", "What breaks without a part; alone, whose loss breaks most", impact, {"PART": Kind.PART}),
    Command(
        "select SKILL... [--budget N] [--out FOLDER]",
        "The set to install: complete, and free of conflicts",
        select,
        {"SKILL": Kind.SKILL, "FOLDER": Kind.FILE},
    ),
]
