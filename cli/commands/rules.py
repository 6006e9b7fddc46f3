"""`run`, `test`, `fmt`, `compile`, `rules` and `init`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from skilllog import Library, dsl, operations, render
from skilllog.dsl import BadInput, Source, plural
from skilllog.engine.datalog import BACKENDS
from skilllog.engine.printing import printable

from ..output import PROGRESS, read_input
from . import FAILED, Arg, Context, Reply

RuleFiles = Annotated[
    list[Path] | None, Arg("FILE", "Rule files or folders: those in skilllog.toml by default.", in_repl=False)
]
Bundled = Annotated[bool, Arg("--bundled", "Include the bundled packs, as where you have no rules.")]


def run(context: Context, file: Annotated[Path, Arg("FILE", "A rule file with `?` queries.")]) -> Reply:
    """Answer the queries of a rule file, with no library."""
    PROGRESS.update("Running", 0, None)
    options = context.options
    result = Library.run(file, params=options.settings, engine=options.engine or "auto", limits=options.limits)
    warnings = [*result.warnings, *(f"{severity}: {message}" for severity, message in result.violations)]
    if not result.tables and not result.violations:
        warnings.append(f"{file} has no query; add one, as in `? reach(X, Y).`")
    return Reply(
        data=[table.dicts() for table in result.tables],
        lines=_table_lines(result.tables, context.width),
        warnings=warnings,
        status=FAILED * any(severity == "error" for severity, _ in result.violations),
    )


def test(
    context: Context,
    files: RuleFiles = None,
    bundled: Bundled = False,
    coverage: Annotated[bool, Arg("--coverage", "Name the rules that no test fires.")] = False,
) -> Reply:
    """Run the tests in rule files, on every back end."""
    engines = [context.options.engine] if context.options.engine else BACKENDS
    library, only = context.open(*files or ()), files or ()
    with_packs = bundled if context.is_repl else bundled or None
    covered = library.coverage(only=only, bundled=with_packs, engines=engines) if coverage else None
    results = covered.tests if covered else library.test(only=only, bundled=with_packs, engines=engines)
    return Reply(
        data=covered or results,
        lines=render.test_lines(results, covered),
        note=render.test_summary(results, covered),
        status=FAILED * any(not result.passed for result in results),
    )


def fmt(
    context: Context,
    paths: Annotated[
        list[Path] | None, Arg("FILE", "Rule files or folders: here by default. `-` is standard input.")
    ] = None,
    check: Annotated[bool, Arg("--check", "Change nothing, and fail if a file would change.")] = False,
) -> Reply:
    """Lay rule files out in the standard way, in place."""
    if paths == [Path("-")]:
        text = read_input()
        formatted = dsl.format_rules(Source("input", text))
        if check:
            return Reply(status=FAILED * (formatted != text))
        return Reply(text=printable(formatted, keep="\n\t") if sys.stdout.isatty() else formatted)
    changed = Library.fmt(paths or ".", write=not check)
    return Reply(
        data=changed,
        lines=[render.line(path.as_posix()) for path in changed],
        note=f"{plural(len(changed), 'file')} {'would change' if check else 'changed'}",
        status=FAILED * (check and bool(changed)),
    )


def compile_(
    context: Context,
    files: RuleFiles = None,
    to: Annotated[Literal["datalog", "sql"], Arg("--to LANGUAGE", "What to lower to.")] = "datalog",
    bundled: Bundled = False,
) -> Reply:
    """Print rules as the Datalog or the SQL that they become."""
    text = context.open(*files or ()).compile(to, bundled=bundled or None)
    return Reply(data={"language": to, "text": text}, lines=render.paragraph(text))


def rules(
    context: Context,
    name: Annotated[str | None, Arg("NAME", "Show this one alone, with its rules.")] = None,
    every: Annotated[bool, Arg("--all", "List the packs' helpers too. JSON always has them.")] = False,
) -> Reply:
    """List the relations, invariants, actions and params."""
    found = context.open().rules(name)
    if name:
        return Reply(data=found, lines=(each for one in found for each in render.definition_lines(one)))
    shown = [each for each in found if every or not each.hidden]
    note = f"{plural(len(found) - len(shown), 'helper')} hidden; --all lists them" if len(shown) < len(found) else ""
    return Reply(data=found, lines=render.catalogue_lines(shown), note=note)


def init(
    context: Context, folder: Annotated[Path | None, Arg("FOLDER", "Where to write: the first root by default.")] = None
) -> Reply:
    """Write a starter skilllog.toml and a first rule of your own."""
    folder, above = folder or next(iter(context.options.roots), Path()), []
    with suppress(BadInput):  # the folder may not exist yet
        above = operations.files_above(Library.open(folder).session)
    written = Library.init(folder)
    warning = "warning: this folder now has a config and a log of its own, and no longer uses"
    return Reply(
        data=written,
        lines=[render.line(path.as_posix()) for path in written],
        warnings=[f"{warning} {file}" for file in above],
        note="Edit the rule, then run `skilllog test` and `skilllog check`.",
    )


def add(
    context: Context,
    source: Annotated[str | None, Arg("SOURCE", "A folder, a rule file or a git URL; or an added pack's name.")] = None,
    ref: Annotated[str, Arg("--ref REF", "The branch, tag or commit to take from a git URL.")] = "",
    path: Annotated[str, Arg("--path FOLDER", "Where the pack lies in the source.")] = "",
    name: Annotated[str, Arg("--name NAME", "What to call it here.")] = "",
    update: Annotated[bool, Arg("--update", "Copy this pack, or every pack, from its source again.")] = False,
    remove: Annotated[bool, Arg("--remove", "Take this pack out.")] = False,
    force: Annotated[bool, Arg("--force", "Go on though the copy was changed, or your rules would break.")] = False,
) -> Reply:
    """Copy a pack of rules into the repository, pin it and enforce it."""
    if not (source or update) or (update and remove) or ((update or remove) and (path or name)):
        raise BadInput("write `add SOURCE`, `add --update [NAME]` or `add --remove NAME`")
    library = context.options.library(warn=False)  # a pack that no longer compiles can still be updated
    if remove:
        library.remove_pack(source or "", force=force)
        return Reply(data=[], note=f"removed {source}")
    before = library.session.config.packs
    if update:
        pins = library.update_packs([source] if source else (), ref=ref, force=force)
    else:
        pins = [library.add_pack(source or "", ref=ref, path=path, name=name, force=force)]
    lines = []
    for pin in pins:
        verb = "added" if pin.name not in before else "unchanged" if before[pin.name].hash == pin.hash else "updated"
        words = verb, pin.name, pin.version, f"from {pin.source}", pin.commit and f"at {pin.commit[:12]}"
        lines.append(render.line(" ".join(filter(None, words))))
    if not pins:
        return Reply(data=pins, note="no pack is pinned")
    folders, invariants = tuple(f"skilllog-packs/{pin.name}/" for pin in pins), []
    with suppress(BadInput):  # after --force, the rules may not compile
        library.reload()
        invariants = [e for e in library.rules() if e.severity and any(folder in e.file for folder in folders)]
    enforced = ", ".join(dict.fromkeys(f"{each.name} ({each.severity})" for each in invariants)) or "nothing from it"
    note = f"`skilllog check` enforces {enforced}. Commit skilllog.toml and skilllog-packs/."
    return Reply(data=pins, lines=lines, note=note)


def _table_lines(tables: "list[operations.Table]", width: int | None) -> "render.Lines":
    for number, table in enumerate(tables):
        if number:
            yield render.line()
        yield render.line((table.query, "dim"))
        yield from render.table_lines(table, width)
