"""`query`, `why` and `show`."""

from typing import Annotated, Literal

import typer

from skilllog import Library, plural, render

from ..options import Format, OpenOptions, Since, with_options
from ..output import emit, show, tell, terminal_width, write

commands = typer.Typer()


@commands.command()
@with_options
def query(
    options: OpenOptions,
    query: Annotated[str, typer.Argument(help='Conditions, as in needs("report", X).')],
    count: Annotated[bool, typer.Option("--count", help="Give only the number of rows.")] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", min=0, help="Give only the first rows.")] = None,
    form: Annotated[
        Literal["text", "json", "csv"], typer.Option("--format", case_sensitive=False, help="How to write the rows.")
    ] = "text",
    since: Since = None,
) -> None:
    """List the rows that answer a query."""
    library = _library(options, since)
    if count:
        write(f"{(rows := library.count(query))}\n")
        if not rows:
            _hint(library, query)
        return
    table = library.table(query, limit=limit)
    if form == "json":
        emit(form, table.dicts(), ())
    elif form == "csv":
        write(render.as_csv(table))
    else:
        show(render.table_lines(table, terminal_width()))
        if table.columns:
            tell(plural(len(table.rows), "row"))
    if not library.skills and not library.parts:
        tell(f"warning: found no skill in {', '.join(map(str, library.roots))}; -L names a library")
    elif not table.rows:
        _hint(library, query)


@commands.command()
@with_options
def why(
    options: OpenOptions,
    fact: Annotated[str, typer.Argument(help='A fact, as in needs("report", "chart").')],
    form: Format = "text",
    since: Since = None,
) -> None:
    """Prove a fact, or show why it does not hold."""
    library = _library(options, since)
    proof = library.why(fact)
    emit(form, proof, render.proof_lines(proof))
    if not proof.holds:
        _hint(library, fact)


@commands.command("show")
@with_options
def show_skill(
    options: OpenOptions,
    skill: Annotated[str, typer.Argument(help="The id, name or path of a skill, an agent or any other part.")],
    body: Annotated[bool, typer.Option("--body", help="Print the text of its file too.")] = False,
    form: Format = "text",
) -> None:
    """Show one skill or other part, and what it is joined to."""
    details = options.library().show(skill)
    emit(form, details, render.details_lines(details, body=body, width=terminal_width()))


def _library(options: OpenOptions, since: str | None) -> Library:
    library = options.library()
    return library if since is None else library.compared_with(since)


def _hint(library: Library, query: str) -> None:
    for hint in library.hints(query):
        tell(f"hint: {hint}")
