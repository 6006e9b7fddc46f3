"""`impact`, `select`, `rename` and `adopt`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from skilllog import render

from . import FAILED, Arg, Context, Kind, Reply
from .questions import PART_HELP

Write = Annotated[bool, Arg("--write", "Change the files. Without it, show the diff.")]


def impact(context: Context, part: Annotated[str | None, Arg("PART", PART_HELP, Kind.PART)] = None) -> Reply:
    """Show what breaks or dangles if a skill or other part goes.

    With none, rank the skills by that.
    """
    if part is None:
        losses = context.open().losses()
        return Reply(data=losses, lines=render.loss_lines(losses))
    found = context.open().impact(part)
    return Reply(data=found, lines=render.impact_lines(found))


def select(
    context: Context,
    skills: Annotated[list[str], Arg("SKILL", "The skills to install. Of two that clash, the first wins.", Kind.SKILL)],
    budget: Annotated[
        int | None, Arg("--budget N", "The most characters of names and descriptions.", minimum=0)
    ] = None,
    out: Annotated[Path | None, Arg("--out FOLDER", "Copy the set's folders to here.", Kind.FILE)] = None,
) -> Reply:
    """Choose the set to install: complete, and free of conflicts."""
    selection = context.open().select(skills, budget=budget, out=out)
    lines, note = render.selection_lines(selection), render.selection_summary(selection)
    return Reply(data=selection, lines=lines, note=note, status=FAILED * (not selection.is_usable))


def rename(
    context: Context,
    old: Annotated[str, Arg("OLD", "An id, a name or a path.")],
    new: Annotated[str, Arg("NEW", "The new name.")],
    write: Write = False,
) -> Reply:
    """Rename a skill, with its folder and every reference to it."""
    rewrite = context.open().rename(old, new, write=write)
    return Reply(data=rewrite, lines=render.rewrite_lines(rewrite), note=render.rewrite_summary(rewrite))


def adopt(
    context: Context,
    skills: Annotated[Sequence[str], Arg("SKILL", "Only what these skills have.")] = (),
    types: Annotated[Sequence[str], Arg("--type TYPE", "Only edges of this type. May repeat.")] = (),
    origin: Annotated[str | None, Arg("--origin prose|log", "Only edges from here.")] = None,
    edges: Annotated[Sequence[str], Arg("--edge 'A TYPE B'", "Only this edge, confirmed or not. May repeat.")] = (),
    files: Annotated[Sequence[str], Arg("--file 'SKILL PATH'", "Only this file, likewise. May repeat.")] = (),
    write: Write = False,
) -> Reply:
    """Declare what is logged or confirmed in the skills' files."""
    adoption = context.open().adopt(skills, types=types, origin=origin, edges=edges, files=files, write=write)
    lines, note = render.adoption_lines(adoption), render.adoption_summary(adoption)
    return Reply(
        data=adoption, lines=lines, note=note, status=FAILED if adoption.refused or adoption.contracts.refused else 0
    )
