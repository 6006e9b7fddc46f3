"""The REPL and `tui`."""

import sys
from functools import partial

import typer

from skilllog import BadInput

from ..options import Format, OpenOptions, with_options

commands = typer.Typer()


def start_repl(options: OpenOptions, form: str) -> None:
    from skilllog.tui.repl import run_repl
    from skilllog.tui.work import report_progress

    raise typer.Exit(run_repl(options.library(progress=report_progress), form))


@commands.command()
@with_options
def tui(options: OpenOptions, form: Format = "text") -> None:
    """Explore the graph, ask questions and write rules in the terminal app."""
    if form != "text" or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("`tui` draws on a terminal; for a pipe or JSON, give statements to `skilllog` alone")
    from skilllog.tui.app import SkilllogApp
    from skilllog.tui.work import report_progress

    # Warnings would need the rules compiled before the first frame, so the app shows them itself.
    open_library = partial(options.library, warn=False, progress=report_progress)
    # A missing store is warned of on standard error, which the app would hide.
    app = SkilllogApp(open_library() if options.store else open_library)
    if problem := app.run():
        raise BadInput(problem.removeprefix("error: "))
    raise typer.Exit(app.return_code or 0)
