"""`diff`."""

from typing import Annotated, Literal

import typer

from skilllog import diff_as_markdown, render

from ..options import OpenOptions, with_options
from ..output import emit, tell, write

commands = typer.Typer()


@commands.command()
@with_options
def diff(
    options: OpenOptions,
    ref: Annotated[str, typer.Argument(help="A git commit. `main...` is the one at which HEAD left main.")] = "HEAD",
    form: Annotated[
        Literal["text", "json", "markdown"],
        typer.Option("--format", case_sensitive=False, help="How to write the result."),
    ] = "text",
) -> None:
    """List the parts and edges that have changed since a git commit, and what they reach."""
    found = options.library().diff(ref)
    if form == "markdown":
        write(diff_as_markdown(found))
    else:
        emit(form, found, render.diff_lines(found))
    if form == "text":
        tell(found.summary)
