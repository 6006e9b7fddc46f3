"""`check`, with its baseline and its fixes."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from skilllog import BadInput, Library, Report, plural, render, to_data

from ..options import OpenOptions, with_options
from ..output import emit, finish, tell, write

commands = typer.Typer()


@commands.command()
@with_options
def check(
    options: OpenOptions,
    fail_on: Annotated[
        Literal["error", "warning", "note", "never"],
        typer.Option(case_sensitive=False, help="The mildest severity that makes the exit status 1."),
    ] = "error",
    since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Report only what has broken since this git commit, such as HEAD."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Check this invariant alone. May repeat.")
    ] = None,
    clients: Annotated[
        list[str] | None,
        typer.Option("--client", metavar="NAME", help="Check this client's limits too, such as codex. May repeat."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="List each finding of a repeated fault.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Report only the findings that this file lacks.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Write every finding of today to the baseline.")
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Show the fixes that are certain, as a diff.")] = False,
    write_fixes: Annotated[bool, typer.Option("--write", help="With --fix, change the files.")] = False,
    form: Annotated[
        Literal["text", "json", "sarif", "github"],
        typer.Option("--format", case_sensitive=False, help="How to write the result."),
    ] = "text",
) -> None:
    """Report every violation of an invariant."""
    if write_fixes and not fix:
        raise BadInput("--write goes with --fix")
    if update_baseline and (fix or only):
        raise BadInput("--update-baseline records all findings as they are, so it takes neither --fix nor --only")
    if since is not None and (fix or update_baseline):
        raise BadInput("--fix and --update-baseline are about all findings, so they do not go with --since")
    if fix and form not in ("text", "json"):
        raise BadInput("--fix shows a diff, so its format is text or json")
    if clients:
        options = replace(options, params=[*(options.params or ()), f"clients={','.join(clients)}"])
    library = options.library()
    if update_baseline:
        tell(f"the baseline now holds {plural(len(library.update_baseline(baseline).findings), 'finding')}")
    # A baseline that cannot be read must stop the run before any file changes.
    report = library.check(only=only or None, baseline=baseline, since=since)
    if fix:
        rewrite = library.fix(only=only or None, write=write_fixes)
        report = library.check(only=only or None, baseline=baseline) if rewrite.written else report
        emit(form, {**to_data(report), "fix": rewrite}, render.rewrite_lines(rewrite))
        tell(render.rewrite_summary(rewrite))
    else:
        _show(report, library, form, fold=not every)
    if form != "json":
        # Only while rules are being tried, so that the config's own do not repeat it in every run of CI.
        for hint in library.rule_hints() if options.rule_files else ():
            tell(f"hint: {hint}")
        tell(render.summary(report))
    finish(failed=fail_on != "never" and report.fails_on(fail_on))


def _show(report: Report, library: Library, form: str, *, fold: bool) -> None:
    if form in ("text", "json"):
        emit(form, report, render.report_lines(report, library.roots[0], fold=fold, hint=" (--all lists them)"))
        return
    from ..reports import as_annotations, as_sarif

    if form == "github":
        write(as_annotations(report))
    else:
        text, warning = as_sarif(report, library)
        write(text)
        if warning:
            tell(f"warning: {warning}")
