"""Joins the commands, and turns faults into messages and exit statuses."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from skilllog import BadInput

from .options import OpenOptions, with_options
from .output import PROGRESS, tell

_BAD_INPUT = 2
# The commands in each module of `commands`, in the order of the help.
_AREAS = {
    "check": "check",
    "changes": "diff",
    "questions": "query why show",
    "search": "search suggest",
    "evaluation": "eval",
    "edits": "propose-edge edit-edge log rollback record",
    "refactoring": "impact select rename adopt",
    "planning": "plan",
    "upkeep": "health maintain draft",
    "rules": "run test fmt compile rules init",
    "exchange": "import export",
    "terminal": "tui",
    "lsp": "lsp",
    "serve": "serve sync copy-log",
}
_AREA_OF = {name: area for area, names in _AREAS.items() for name in names.split()}


class _LazyGroup(TyperGroup):
    """Imports and builds only the command that is run."""

    def list_commands(self, ctx: object) -> list[str]:
        return list(_AREA_OF)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            # A mistyped name needs them all, for its hint.
            for area in [_AREA_OF[cmd_name]] if cmd_name in _AREA_OF else _AREAS:
                parent = typer.Typer(rich_markup_mode=None)
                parent.add_typer(import_module(f".commands.{area}", __package__).commands)
                self.commands.update(typer.main.get_group(parent).commands)
        return self.commands.get(cmd_name)


app = typer.Typer(
    cls=_LazyGroup,
    name="skilllog",
    help="Turns a library of agent skills into a graph of facts that rules can check, query and explain."
    "\n\nWith no command it starts the REPL, which also reads statements from a pipe.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
@with_options
def start(
    options: OpenOptions,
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
    context.obj = options
    context.default_map = {context.invoked_subcommand or "": {} if form == "text" else {"form": form}}
    if context.invoked_subcommand is None:
        from .commands.terminal import start_repl

        start_repl(options, form)


def run() -> None:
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
