"""`lsp`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from skilllog import Library

from ..options import Format, OpenOptions, with_options

commands = typer.Typer()


@commands.command()
@with_options
def lsp(
    options: OpenOptions,
    stdio: Annotated[bool, typer.Option("--stdio", help="Changes nothing; some editors always pass it.")] = False,
    form: Format = "text",
) -> None:
    """Serve an editor over standard input and output. The library is the editor's session, unless -L names one."""
    from ..lsp import serve_editor

    def open_library(folders: list[Path]) -> Library:
        return replace(options, roots=options.roots or folders).library(warn=False, progress=lambda *_: None)

    raise typer.Exit(serve_editor(open_library))
