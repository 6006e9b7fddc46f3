"""`check`, with its baseline and its fixes, and `diff`."""

import gc
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from skilllog import operations, render
from skilllog.dsl import BadInput, plural
from skilllog.engine import changes, files
from skilllog.engine.check import UNUSED_IGNORE, Report
from skilllog.engine.printing import to_data

from . import FAILED, Arg, Context, Kind, Reply

if TYPE_CHECKING:
    from skilllog import Library

_FIXED_BY_REWRITE = ("invalid_front_matter", "byte_order_mark")


def check(
    context: Context,
    only: Annotated[
        list[str] | None, Arg("--only RULE", "Check this invariant alone. May repeat.", Kind.INVARIANT, is_bare=True)
    ] = None,
    since: Annotated[str | None, Arg("--since REF", "Report only what has broken since this git commit.")] = None,
    notes: Annotated[bool, Arg("--notes", "Show the notes, which are otherwise only counted.")] = False,
    every: Annotated[bool, Arg("--all", "Show every finding on its own, notes included.")] = False,
    fail_on: Annotated[
        Literal["error", "warning", "note", "never"],
        Arg("--fail-on SEVERITY", "The mildest severity that makes the exit status 1.", in_repl=False),
    ] = "error",
    clients: Annotated[
        list[str] | None,
        Arg("--client NAME", "Check this client's limits too, such as codex. May repeat.", in_repl=False),
    ] = None,
    baseline: Annotated[
        Path | None, Arg("--baseline FILE", "Report only the findings that this file lacks.", in_repl=False)
    ] = None,
    update_baseline: Annotated[
        bool, Arg("--update-baseline", "Accept today's findings, or those of --only.", in_repl=False)
    ] = False,
    fix: Annotated[bool, Arg("--fix", "Show the fixes that are certain, as a diff.", in_repl=False)] = False,
    write: Annotated[bool, Arg("--write", "With --fix, change the files.", in_repl=False)] = False,
) -> Reply:
    """Report what is broken: every violation of an invariant."""
    if write and not fix:
        raise BadInput("--write goes with --fix")
    if update_baseline and fix:
        raise BadInput("--update-baseline records findings as they are, so it does not go with --fix")
    if since is not None and (fix or update_baseline):
        raise BadInput("--fix and --update-baseline are about all findings, so they do not go with --since")
    if fix and context.form not in ("text", "json"):
        raise BadInput("--fix shows a diff, so its format is text or json")
    if not context.is_repl:
        gc.disable()  # the process soon ends, and a check keeps nearly all that it makes
    if clients:
        context.options = replace(context.options, params=[*context.options.params, f"clients={','.join(clients)}"])
    only = only and [name.strip() for each in only for name in each.split(",")]
    library, told = context.open(), list[str | None]()
    if update_baseline:
        count = plural(len(library.update_baseline(baseline, only=only).findings), "finding")
        told.append(f"the baseline now holds {count}" + (f" of {', '.join(only)}" if only else ""))
    # A baseline that cannot be read must stop the run before any file changes.
    report = library.check(only=only, baseline=baseline, since=since)
    if fix:
        rewrite = library.fix(only=only, write=write)
        report = library.check(only=only, baseline=baseline) if rewrite.written else report
        told.append(render.rewrite_summary(rewrite))
        reply = Reply(data={**to_data(report), "fix": rewrite}, lines=render.rewrite_lines(rewrite))
    elif context.form == "json":
        reply = Reply(data=report)
    elif context.form in ("sarif", "github"):
        from ..reports import as_annotations, as_sarif

        text, warning = as_sarif(report, library) if context.form == "sarif" else (as_annotations(report), None)
        told.append(warning and f"warning: {warning}")
        reply = Reply(text=text)
    else:
        reply = _text(context, report, library.roots[0], notes=notes or bool(only) or fail_on == "note", every=every)
        if context.width and not context.is_repl and since is None and report.fails_on("warning"):
            reply = replace(reply, note=reply.note + _next_steps(library, report, baseline))
    if context.form != "json":
        # Only while rules are being tried, so that the config's own do not repeat it in every run of CI.
        if context.options.rule_files:
            told += [f"hint: {hint}" for hint in operations.rule_hints(library.session)]
        reply = replace(reply, note=render.summary(report) + reply.note)
    return replace(reply, warnings=told, status=FAILED * (fail_on != "never" and report.fails_on(fail_on)))


def diff(
    context: Context,
    ref: Annotated[str, Arg("REF", "A git commit: HEAD by default. `main...` is where HEAD left main.")] = "HEAD",
) -> Reply:
    """List what has changed since a git commit, and what that reaches."""
    found = context.open().diff(ref)
    if context.form == "markdown":
        return Reply(text=changes.diff_as_markdown(found))
    return Reply(data=found, lines=render.diff_lines(found), note=found.summary)


def _text(context: Context, report: Report, first_root: Path, *, notes: bool, every: bool) -> Reply:
    """The report by cause. The reply's note says what is left out, and how to see it."""
    shown = [each for each in report.findings if notes or every or each.severity != "note"]
    groups = [[each] for each in shown] if every else render.by_cause(shown)
    left_out = []
    if len(groups) < len(shown):
        left_out.append(f"Shown as {plural(len(groups), 'cause')}; --all shows each finding.")
    if len(shown) < len(report.findings):
        left_out.append("--notes shows the notes.")
    parts, note = render.report_parts(groups, first_root), f"\n{' '.join(left_out)}".rstrip()
    if context.width or context.is_repl:
        return Reply(data=report, lines=(render.line(*each) for each in parts), note=note)
    return Reply(text=render.plain_text(parts), note=note)


def _next_steps(library: "Library", report: Report, baseline: Path | None) -> str:
    """A line for a person at a terminal, on the ways to a clean check."""
    steps = ["--fix shows the fixes that are certain."] if _has_fix(library, report) else []
    if not (baseline or library.session.config.baseline):
        steps.append("To accept today's findings: --baseline skilllog-baseline.json --update-baseline")
    return "".join(f"\n{each}" for each in steps)


def _has_fix(library: "Library", report: Report) -> bool:
    """Whether `--fix` would change a file. Finding out reads the library, so the answer is kept like the report."""
    likely = [each for each in report.findings if "did you mean" in each.message or each.rule in _FIXED_BY_REWRITE]
    if not (rules := {each.rule for each in likely} - {UNUSED_IGNORE}):
        return False
    cache, key = files.Cache("fixes"), files.content_key(files.code_version(), repr(likely))
    if (known := cache.get(key)) is None:
        try:
            known = b"yes" if library.fix(only=rules).files else b"no"
        except BadInput:  # a fix that would be refused is no reason to withhold the report
            return False
        cache.put(key, known)
    return known == b"yes"
