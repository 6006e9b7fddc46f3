"""The REPL and `tui`."""

import typer

from ..options import Opening

commands = typer.Typer()


def start_repl(opening: Opening, form: str) -> None:
    raise NotImplementedError
