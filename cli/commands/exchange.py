"""`import` and `export`, and `sync` and `copy-log` for a store that several servers share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from skilllog import render
from skilllog.dsl import BadInput, plural
from skilllog.engine.printing import printable
from skilllog.operations import EXPORT_FORMATS, ImportResult

from . import FAILED, Arg, Context, Reply

_MAX_NOTES = 20
_FILES_HELP = (
    "OpenAPI files or MCP tool lists; other logs, as files or URLs; runs, transcripts or SkillOps skills; "
    "skillgraph.v1 files."
)
_FORMAT_HELP = f"One of {', '.join(EXPORT_FORMATS)}. By default the file's suffix chooses; json is skillgraph."


def import_(
    context: Context,
    files: Annotated[Sequence[str], Arg("FILE", _FILES_HELP)] = (),
    server: Annotated[
        str | None, Arg("--server URL|COMMAND", "An MCP server to ask for its tools. A command is run.")
    ] = None,
    name: Annotated[
        str | None, Arg("--name NAME", "What to call the API or server: the file's stem by default.")
    ] = None,
    prompts: Annotated[
        bool, Arg("--prompts", "Keep what was typed in a transcript, so that search learns from it.")
    ] = False,
) -> Reply:
    """Bring in tools, skills, runs, edges or another log.

    Tools and skills become folders in the first root, and all else goes into the log.
    """
    if not (sources := len(files) + (server is not None)):
        raise BadInput("name a file to import, or an MCP server with --server")
    if name and sources > 1:
        raise BadInput("--name names one API or server, so import them one at a time")
    library = context.open(log="written")
    results = library.import_files(dict.fromkeys(files), prompts=prompts, name=name)
    result = _joined(results + ([] if server is None else [library.import_server(server, name=name)]))
    refusals = (each for refused in result.refused for each in render.refused_lines(refused))
    lines = [*refusals, *render.tool_change_lines(result.changes), render.line(_summary(result))]
    notes = result.notes[:_MAX_NOTES]
    if more := len(result.notes[_MAX_NOTES:]):
        notes.append(f"and {more:,} more, which --format json lists")
    return Reply(data=result, lines=lines, warnings=notes, status=FAILED if result.refused else 0)


def export(
    context: Context,
    out: Annotated[Path | None, Arg("FILE", "The file to write: standard output by default.")] = None,
    form: Annotated[str | None, Arg("--format FORMAT", _FORMAT_HELP)] = None,
    force: Annotated[bool, Arg("--force", "Overwrite a file that is not an earlier export.")] = False,
    around: Annotated[
        Sequence[str], Arg("--around NAME", "Draw only this skill, agent, command or plugin, and its neighbours.")
    ] = (),
    since: Annotated[
        str | None, Arg("--since REF", "On the web page, mark what has changed since this commit.")
    ] = None,
) -> Reply:
    """Write the map as a web page, a diagram, rules or a text log."""
    if out and out.suffix and (form or "").lower() == "json":  # the suffix chooses, and JSON is for the report
        context.form, form = "json", None
    text = context.open().export(form, out, force=force, around=around, since=since)
    if out:
        return Reply(data={"file": out}, note=f"wrote {out}")
    return Reply(text=printable(text, keep="\n\t") if sys.stdout.isatty() else text)


def sync(context: Context) -> Reply:
    """Have a PostgreSQL store take edits from these skills and rules."""
    library = context.open()
    library.sync()
    count = len(library.skills)
    return Reply(data={"skills": count}, lines=[render.line(f"synced to {plural(count, 'skill')} and their rules")])


def copy_log(context: Context, to: Annotated[str, Arg("TO", "A file, or a postgresql:// URL.")]) -> Reply:
    """Copy the whole log to another store."""
    copied = context.open(log="needed").copy_log(to)
    return Reply(data={"copied": copied}, lines=[render.line(f"entries copied: {copied:,}")])


def _summary(result: ImportResult) -> str:
    noun = "run" if {entry.action for entry in result.entries} == {"run"} else "change"
    is_skills = result.skills or result.format in ("openapi", "mcp")
    count = plural(len(result.skills), "skill") if is_skills else plural(len(result.entries), noun)
    if result.format == "log":
        summary = f"entries imported: {len(result.entries):,}"
    else:
        summary = f"imported {count}" + ("" if result.format == "runs" else f" ({result.format})")
    return summary + (f", of which refused: {len(result.refused):,}" if result.refused else "")


def _joined(results: list[ImportResult]) -> ImportResult:
    return ImportResult(
        ", ".join(dict.fromkeys(each.format for each in results)),
        [entry for each in results for entry in each.entries],
        [note for each in results for note in each.notes],
        [skill for each in results for skill in each.skills],
        [refused for each in results for refused in each.refused],
        [change for each in results for change in each.changes],
    )
