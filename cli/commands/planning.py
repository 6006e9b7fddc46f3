"""Plans that can run."""

import typer

commands = typer.Typer()
