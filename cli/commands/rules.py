"""`run`, `test`, `fmt`, `compile`, `rules` and `init`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from skilllog import ENGINES, BadInput, Library, Table, plural, printable, render

from ..options import EngineName, Format, MemoryLimit, OpenOptions, Params, TimeLimit, with_options
from ..output import PROGRESS, emit, finish, tell, terminal_width, write

commands = typer.Typer()

RuleFiles = Annotated[
    list[Path] | None, typer.Argument(help="Rule files or folders: those in skilllog.toml by default.")
]
Bundled = Annotated[bool, typer.Option("--bundled", help="Include the bundled packs, as where you have no rules.")]


@commands.command()
def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A rule file with `?` queries.")],
    params: Params = None,
    engine: EngineName = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    form: Format = "text",
) -> None:
    """Answer the queries of a rule file, with no library."""
    given = OpenOptions(params=params, engine=engine, time_limit=time_limit, memory_limit=memory_limit).after(
        context.obj
    )
    PROGRESS.update("Running", 0, None)
    result = Library.run(file, params=given.settings, engine=given.engine or "auto", limits=given.limits)
    for warning in result.warnings:
        tell(warning)
    emit(form, [table.dicts() for table in result.tables], _tables(result.tables))
    for severity, message in result.violations:
        tell(f"{severity}: {message}")
    if not result.tables and not result.violations:
        tell(f"{file} has no query; add one, as in `? reach(X, Y).`")
    finish(failed=any(severity == "error" for severity, _ in result.violations))


@commands.command()
@with_options
def test(
    options: OpenOptions,
    files: RuleFiles = None,
    bundled: Bundled = False,
    coverage: Annotated[bool, typer.Option("--coverage", help="Name the rules that no test fires.")] = False,
    form: Format = "text",
) -> None:
    """Run the tests in rule files, on every back end."""
    engines = [options.engine] if options.engine else [each for each in ENGINES if each != "auto"]
    library, only = options.library(*files or ()), files or ()
    covered = library.coverage(only=only, bundled=bundled or None, engines=engines) if coverage else None
    results = covered.tests if covered else library.test(only=only, bundled=bundled or None, engines=engines)
    failed = sum(not result.passed for result in results)
    emit(form, covered or results, render.test_lines(results, covered))
    tell(render.test_summary(results, covered))
    finish(failed=failed > 0)


@commands.command()
def fmt(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Rule files or folders: here by default. `-` is standard input.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Change nothing, and fail if a file would change.")] = False,
    form: Format = "text",
) -> None:
    """Lay rule files out in the standard way, in place."""
    if paths == [Path("-")]:
        text = _standard_input()
        formatted = Library.format_text(text)
        if not check:
            write(printable(formatted, keep="\n\t") if sys.stdout.isatty() else formatted)
        finish(failed=check and formatted != text)
    changed = Library.fmt(paths or ".", write=not check)
    emit(form, changed, (render.line(path.as_posix()) for path in changed))
    tell(f"{plural(len(changed), 'file')} {'would change' if check else 'changed'}")
    finish(failed=check and bool(changed))


@commands.command("compile")
@with_options
def lower(
    options: OpenOptions,
    files: RuleFiles = None,
    to: Annotated[Literal["datalog", "sql"], typer.Option(case_sensitive=False, help="What to lower to.")] = "datalog",
    bundled: Bundled = False,
    form: Format = "text",
) -> None:
    """Print rules as the Datalog or the SQL that they become."""
    text = options.library(*files or ()).compile(to, bundled=bundled or None)
    emit(form, {"language": to, "text": text}, render.paragraph(text))


@commands.command()
@with_options
def rules(
    options: OpenOptions,
    name: Annotated[str | None, typer.Argument(help="Show this one alone, with its rules.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List the packs' helpers too. JSON always has them.")] = False,
    form: Format = "text",
) -> None:
    """List the relations, invariants, actions and params."""
    found = options.library().rules(name)
    shown = [each for each in found if every or not each.hidden]
    emit(
        form,
        found,
        (each for one in found for each in render.definition_lines(one)) if name else render.catalogue_lines(shown),
    )
    if form == "text" and not name and len(shown) < len(found):
        tell(f"{plural(len(found) - len(shown), 'helper')} hidden; --all lists them")


@commands.command()
@with_options
def init(
    options: OpenOptions,
    folder: Annotated[Path | None, typer.Argument(help="Where to write: the first root by default.")] = None,
    form: Format = "text",
) -> None:
    """Write a starter skilllog.toml and rule file."""
    folder, above = folder or next(iter(options.roots or ()), Path()), []
    with suppress(BadInput):  # the folder may not exist yet
        above = Library.open(folder).files_above
    written = Library.init(folder)
    for file in above:
        tell(f"warning: this folder now has a config and a log of its own, and no longer uses {file}")
    emit(form, written, (render.line(path.as_posix()) for path in written))
    tell("Edit the rule, then run `skilllog test` and `skilllog check`.")


def _tables(tables: list[Table]) -> "render.Lines":
    for number, table in enumerate(tables):
        if number:
            yield render.line()
        yield render.line((table.query, "dim"))
        yield from render.table_lines(table, terminal_width())


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadInput("standard input is not UTF-8") from None
