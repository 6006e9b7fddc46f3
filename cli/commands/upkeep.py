"""Health and maintenance."""

import typer

commands = typer.Typer()
