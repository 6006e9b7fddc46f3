"""What a change to a library would do, and making it."""

import typer

commands = typer.Typer()
