"""`serve`."""

from typing import Annotated

import typer

from skilllog import BadInput

from ..options import Format, Opening, with_opening
from ..output import PROGRESS, tell

commands = typer.Typer()


@commands.command()
@with_opening
def serve(
    opening: Opening,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer no tool that writes to the log.")] = False,
    form: Format = "text",
) -> None:
    """Serve the library to an agent, by MCP over standard input and output."""
    from ..server import build_server

    library = opening.library()
    try:
        library.follow_files()
    except BadInput as fault:
        tell(f"warning: {fault}; restart the server after you change a file")
    library.require_skills()
    PROGRESS.silence()
    build_server(library, read_only=read_only or opening.at is not None).run()
