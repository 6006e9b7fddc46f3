"""Joins the commands, and turns faults into messages and exit statuses."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Literal

import typer

from skilllog import BadInput

from .commands import check, edits, exchange, planning, questions, refactoring, rules, search, serve, terminal, upkeep
from .options import Opening, with_opening
from .output import PROGRESS, tell

_BAD_INPUT = 2

app = typer.Typer(
    name="skilllog",
    help="Turns a library of agent skills into a graph of facts that rules can check, query and explain."
    "\n\nWith no command it starts the REPL, which also reads statements from a pipe.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for area in (
    check,
    questions,
    search,
    edits,
    refactoring,
    planning,
    upkeep,
    rules,
    exchange,
    terminal,
    serve,
):
    app.add_typer(area.commands)


@app.callback(invoke_without_command=True)
@with_opening
def start(
    opening: Opening,
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    form: Annotated[
        Literal["text", "json", "csv"],
        typer.Option("--format", case_sensitive=False, help="How the REPL writes results."),
    ] = "text",
) -> None:
    if version:
        from importlib.metadata import version as version_of

        print(f"skilllog {version_of('skilllog')}")
        raise typer.Exit
    context.obj = opening
    context.default_map = {context.invoked_subcommand or "": {} if form == "text" else {"form": form}}
    if context.invoked_subcommand is None:
        terminal.start_repl(opening, form)


def main() -> None:
    # Loading makes millions of objects and frees few, so the default collections find nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="skilllog")
    except BadInput as fault:
        message = str(fault)
        tell(message if ": error: " in message.partition("\n")[0] else f"error: {message}")
        sys.exit(_BAD_INPUT)
    except OSError as fault:  # such as a full disk behind standard output
        tell(f"error: {fault}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it flushes
        sys.exit(_BAD_INPUT)
    finally:
        PROGRESS.clear()
