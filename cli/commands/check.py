"""`check`."""

from typing import Annotated, Literal

import typer

from skilllog.tui.render import report_lines, summary

from ..options import Format, Opening, with_opening
from ..output import emit, finish, tell

commands = typer.Typer()


@commands.command()
@with_opening
def check(
    opening: Opening,
    fail_on: Annotated[
        Literal["error", "warning", "note", "never"],
        typer.Option(case_sensitive=False, help="The mildest severity that makes the exit status 1."),
    ] = "error",
    only: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Check this invariant alone. May repeat.")
    ] = None,
    form: Format = "text",
) -> None:
    """Report every violation of an invariant."""
    library = opening.library()
    report = library.check(only=only or None)
    emit(form, report, report_lines(report, library.roots[0]))
    if form == "text":
        tell(summary(report))
    finish(failed=fail_on != "never" and report.fails_on(fail_on))
