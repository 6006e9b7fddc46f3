"""What an editor asks about a rule file that is not saved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skilllog import dsl
from skilllog.dsl import BadInput, Diagnostic, RuleError, Source, Span, plain
from skilllog.engine import datalog, workspace as ws
from skilllog.rules import PACKS

from .questions import Table
from .rule_tools import Definition, definition_of, definitions

# Someone is typing, and waits for the answer.
_SECONDS_FOR_A_RELATION = 3


def with_open_file(session: ws.Session, source: Source, others: Sequence[Source] = ()) -> ws.Session:
    """The library with a rule file as an editor has it. `others` stand in for their files, where those are used.

    A bundled pack is there already, so its text is only parsed.
    """
    if pack := _pack_at(source.path):
        dsl.statements_of(source)
        source = session.rules.files.pack(pack)
    limits = replace(session.options.limits, seconds=_SECONDS_FOR_A_RELATION)
    named = (*session.options.rules, *filter(None, [source.path]))
    opened = session.with_rules([source], replace(session.options, rules=named, limits=limits), others)
    opened.facts  # noqa: B018 - compiles and reads the tables now, so that a fault is raised here
    return opened


def test_faults(session: ws.Session, source: Source) -> Iterator[list[Diagnostic]]:
    """Runs a source's tests one at a time, and gives for each its errors, or a warning for each failure."""
    rules, limits = session.rules.compiled, session.options.limits
    for test in (each for each in rules.tests if each.span.source is source):
        try:
            failures = datalog.run_test(rules, test, ["memory"], limits).failures
        except RuleError as error:
            yield list(error.diagnostics)
        else:
            yield [
                Diagnostic("usage", f"the test fails: {each.message}", _line(source, each.line), severity="warning")
                for each in failures
            ]


def meanings(session: ws.Session, name: str, file: Path) -> list[tuple[Definition, Span]]:
    """What a relation's, a type's or a `$param`'s name means in a rule file, and where that is defined."""
    if param := name.startswith("$") and session.program.params.get(name[1:]):
        return [(definitions(session, name)[0], param.span)]
    if declared := [span for each, span in session.program.enumerations.items() if each.name == name]:
        return list(zip(definitions(session, name), declared, strict=True))
    return [(definition_of(session, each), each.span) for each in _relations(session, name, file)]


def sample(session: ws.Session, name: str, file: Path, limit: int) -> Table:
    """The first rows of the relation that a name means in a rule file. It never loads a model."""
    found = _relations(session, name, file)
    if len(found) != 1:
        raise BadInput(f"`{name}` means no one relation")
    relation, program = found[0], session.program
    if program.bundled("similarity").id in program.upstream([relation.id]):
        raise BadInput("its rows need the search index; ask for them with `skilllog query`")
    with session.current(), session.evaluator.question():
        rows = session.evaluator.rows(relation, None, limit)
    return Table(name, tuple(each.name for each in relation.columns), [tuple(map(plain, row)) for row in rows])


def _relations(session: ws.Session, name: str, file: Path) -> list[dsl.Relation]:
    rules, real = session.rules.compiled, file.resolve()
    source = next((each for each in rules.sources if each.path and each.path.resolve() == real), None)
    return rules.relations_named(name, source)


def _pack_at(path: Path | None) -> str | None:
    return path.stem if path and path.stem in PACKS and PACKS[path.stem].resolve() == path.resolve() else None


def _line(source: Source, line: int) -> Span:
    start, text = source.line_starts[line - 1], source.line_text(line)
    return Span(source, start + len(text) - len(text.lstrip()), start + len(text))
