"""`impact`, `select`, `rename` and `adopt`."""

from pathlib import Path
from typing import Annotated

import typer

from skilllog.render import (
    adoption_lines,
    adoption_summary,
    impact_lines,
    loss_lines,
    rewrite_lines,
    rewrite_summary,
    selection_lines,
    selection_summary,
)

from ..options import Format, OpenOptions, with_options
from ..output import emit, finish, tell

commands = typer.Typer()


@commands.command()
@with_options
def impact(
    options: OpenOptions,
    skill: Annotated[
        str | None, typer.Argument(help="The id, name or path of a skill, an agent or any other part.")
    ] = None,
    form: Format = "text",
) -> None:
    """Show what breaks or dangles if a skill or other part goes. With none, rank the skills by that."""
    if skill is None:
        losses = options.library().losses()
        emit(form, losses, loss_lines(losses))
        return
    found = options.library().impact(skill)
    emit(form, found, impact_lines(found))


@commands.command()
@with_options
def select(
    options: OpenOptions,
    skills: Annotated[list[str], typer.Argument(help="The skills to install. Of two that clash, the first wins.")],
    budget: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most characters of names and descriptions.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Copy the set's folders to here.")] = None,
    form: Format = "text",
) -> None:
    """Choose the set to install: complete, and free of conflicts."""
    selection = options.library().select(skills, budget=budget, out=out)
    emit(form, selection, selection_lines(selection))
    if form == "text":
        tell(selection_summary(selection))
    finish(failed=not selection.is_usable)


@commands.command()
@with_options
def rename(
    options: OpenOptions,
    old: Annotated[str, typer.Argument(help="An id, a name or a path.")],
    new: Annotated[str, typer.Argument(help="The new name.")],
    write: Annotated[bool, typer.Option("--write", help="Change the files. Without it, show the diff.")] = False,
    form: Format = "text",
) -> None:
    """Rename a skill, with its folder and every reference to it."""
    rewrite = options.library().rename(old, new, write=write)
    emit(form, rewrite, rewrite_lines(rewrite))
    if form == "text":
        tell(rewrite_summary(rewrite))


@commands.command()
@with_options
def adopt(
    options: OpenOptions,
    skills: Annotated[list[str] | None, typer.Argument(help="Only the edges that start at these skills.")] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="Only edges of this type. It may repeat.")
    ] = None,
    origin: Annotated[str | None, typer.Option(metavar="prose|log", help="Only edges from here.")] = None,
    edges: Annotated[
        list[str] | None, typer.Option("--edge", metavar="'A TYPE B'", help="Only this edge. It may repeat.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Change the files. Without it, show the diff.")] = False,
    form: Format = "text",
) -> None:
    """Declare in front matter the edges that prose or the log gives."""
    adoption = options.library().adopt(skills or (), types=types or (), origin=origin, edges=edges or (), write=write)
    emit(form, adoption, adoption_lines(adoption))
    if form == "text":
        tell(adoption_summary(adoption))
    finish(failed=bool(adoption.refused))
