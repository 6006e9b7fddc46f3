"""`eval`."""

from pathlib import Path
from typing import Annotated

import typer

from skilllog import BadInput
from skilllog.render import evaluation_lines

from ..options import Format, OpenOptions, with_options
from ..output import emit, finish, tell, terminal_width

commands = typer.Typer()


@commands.command("eval")
@with_options
def evaluate(
    options: OpenOptions,
    files: Annotated[
        list[Path] | None, typer.Argument(help='Lines of {"query", "skill"}. By default, each evals/evals.json.')
    ] = None,
    skills: Annotated[
        list[str] | None, typer.Option("--skill", metavar="NAME", help="Run only its requests. May repeat.")
    ] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="Pass a skill that is among this many matches.")] = 1,
    fail_under: Annotated[
        float, typer.Option(metavar="SHARE", help="Exit 1 if less than this share passes, from 0 to 1.")
    ] = 1.0,
    form: Format = "text",
) -> None:
    """Run the library's test requests through search, and show which skill takes another's."""
    if not 0 <= fail_under <= 1:
        raise BadInput("--fail-under is a share, from 0 to 1")
    library = options.library()
    result = library.eval(files or (), skills=skills or (), k=k)
    emit(form, result, evaluation_lines(result, terminal_width()))
    for note in (*result.notes, library.model_notice):
        tell(note)
    finish(failed=result.score < fail_under)
