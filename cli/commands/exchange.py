"""`import` and `export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from skilllog import EXPORT_FORMATS, BadInput, ImportResult, Refused, plural, printable
from skilllog.render import line, proposal_lines, refused_lines, tool_change_lines

from ..options import Format, OpenOptions, with_options
from ..output import emit, finish, tell, write

commands = typer.Typer()

_MOST_NOTES = 20


@commands.command("import")
@with_options
def import_file(
    options: OpenOptions,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            help="OpenAPI files or MCP tool lists; other logs, as files or URLs; runs, transcripts or SkillOps skills; "
            "skillgraph.v1 files."
        ),
    ] = None,
    server: Annotated[
        str | None,
        typer.Option("--server", metavar="URL|COMMAND", help="An MCP server to ask for its tools. A command is run."),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", help="What to call the API or server: the file's stem by default.")
    ] = None,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Keep what was typed in a transcript, so that search learns from it.")
    ] = False,
    form: Format = "text",
) -> None:
    """Bring tools or skills into the first root, or another log, usage or another tool's edges into the log."""
    if not (sources := len(files or ()) + (server is not None)):
        raise BadInput("name a file to import, or an MCP server with --server")
    if name and sources > 1:
        raise BadInput("--name names one API or server, so import them one at a time")
    library = options.library(log="written")
    try:
        results = library.import_files(dict.fromkeys(files or ()), prompts=prompts, name=name)
        result = _joined(results + ([] if server is None else [library.import_server(server, name=name)]))
    except Refused as refusal:
        emit(form, refusal.proposal, proposal_lines(refusal.proposal))
        finish(failed=True)
    noun = "run" if {entry.action for entry in result.entries} == {"run"} else "change"
    is_skills = result.skills or result.format in ("openapi", "mcp")
    count = plural(len(result.skills), "skill") if is_skills else plural(len(result.entries), noun)
    if result.format == "log":
        summary = f"entries imported: {len(result.entries):,}"
    else:
        summary = f"imported {count}" + ("" if result.format == "runs" else f" ({result.format})")
    summary += f", of which refused: {len(result.refused):,}" if result.refused else ""
    refusals = (each for refused in result.refused for each in refused_lines(refused))
    emit(form, result, [*refusals, *tool_change_lines(result.changes), line(summary)])
    for note in result.notes[:_MOST_NOTES]:
        tell(note)
    if more := len(result.notes[_MOST_NOTES:]):
        tell(f"and {more:,} more, which --format json lists")
    finish(failed=bool(result.refused))


@commands.command()
@with_options
def export(
    options: OpenOptions,
    out: Annotated[Path | None, typer.Argument(help="The file to write: standard output by default.")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help=f"One of {', '.join(EXPORT_FORMATS)}. By default the file's suffix chooses; json is skillgraph.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite a file that is not an earlier export.")] = False,
    around: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Draw only this skill, agent, command or plugin, and its neighbours."),
    ] = None,
) -> None:
    """Write the map as a web page, the graph for another tool, learnt edges as rules, or the log as text."""
    reports_in_json = bool(out and out.suffix) and (form or "").lower() == "json"
    text = options.library().export(None if reports_in_json else form, out, force=force, around=around or ())
    if reports_in_json:
        emit("json", {"file": out}, ())
    elif out:
        tell(f"wrote {out}")
    else:
        write(printable(text, keep="\n\t") if sys.stdout.isatty() else text)


def _joined(results: list[ImportResult]) -> ImportResult:
    return ImportResult(
        ", ".join(dict.fromkeys(each.format for each in results)),
        [entry for each in results for entry in each.entries],
        [note for each in results for note in each.notes],
        [skill for each in results for skill in each.skills],
        [refused for each in results for refused in each.refused],
        [change for each in results for change in each.changes],
    )
