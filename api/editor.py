"""What an editor asks: about a rule file that is not saved, and about the names in any file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from skilllog import dsl
from skilllog.dsl import BadInput, Diagnostic, RuleError, Source, Span, plain
from skilllog.engine import datalog, repository, views
from skilllog.rules import PACKS

from .base import PathLike
from .rule_tools import Definition, RuleTools
from .table import Table

# Someone is typing, and waits for the answer.
_SECONDS_FOR_A_RELATION = 3


class Editor(RuleTools):
    def with_open_file(self, source: Source, others: Sequence[Source] = ()) -> Self:
        """The library with a rule file as an editor has it. `others` stand in for their files, where those are used.

        A bundled pack is there already, so its text is only parsed.
        """
        session = self._session
        if pack := _pack_at(source.path):
            dsl.statements_of(source)
            source = session.files.pack(pack)
        limits = replace(session.options.limits, seconds=_SECONDS_FOR_A_RELATION)
        opened = session.with_open_file(source, others, limits)
        opened.facts  # noqa: B018 - compiles and reads the tables now, so that a fault is raised here
        return type(self)(opened)

    @property
    def rule_warnings(self) -> tuple[Diagnostic, ...]:
        """The compiler's warnings, with their places."""
        return self._session.program.warnings

    def test_faults(self, source: Source) -> Iterator[list[Diagnostic]]:
        """Runs a source's tests one at a time, and gives for each its errors, or a warning for each failure."""
        rules, limits = self._session.rules, self._session.options.limits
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

    def meanings(self, name: str, file: PathLike) -> list[tuple[Definition, Span]]:
        """What a relation's or a `$param`'s name means in a rule file, and where that is defined."""
        if param := name.startswith("$") and self._session.program.params.get(name[1:]):
            return [(self.rules(name)[0], param.span)]
        return [(self._definition(each), each.span) for each in self._relations(name, file)]

    def sample(self, name: str, file: PathLike, limit: int) -> Table:
        """The first rows of the relation that a name means in a rule file. It never loads a model."""
        session, found = self._session, self._relations(name, file)
        if len(found) != 1:
            raise BadInput(f"`{name}` means no one relation")
        relation, program = found[0], session.program
        if program.bundled("similarity").id in program.upstream([relation.id]):
            raise BadInput("its rows need the search index; ask for them with `skilllog query`")
        with session.current(), session.evaluator.question():
            rows = session.evaluator.rows(relation, None, limit)
        return Table(name, tuple(each.name for each in relation.columns), [tuple(map(plain, row)) for row in rows])

    def names_from(self, file: PathLike) -> dict[str, repository.Part]:
        """The skills, agents and commands that a file can name, each by the shortest name that means it there."""
        with self._session.current():
            return views.names_from(self._session.graph, Path(file))

    def follow(self, written: str, file: PathLike) -> list[views.Target]:
        """What a name or a path leads to from a file. An ambiguous name has several targets."""
        with self._session.current():
            return views.targets_of(self._session.graph, Path(file), written)

    @staticmethod
    def pack_file(name: str) -> Path | None:
        """The file of a bundled pack, if there is one of that name."""
        return PACKS.get(name)

    def _relations(self, name: str, file: PathLike) -> list[dsl.Relation]:
        rules, real = self._session.rules, Path(file).resolve()
        source = next((each for each in rules.sources if each.path and each.path.resolve() == real), None)
        return rules.relations_named(name, source)


def _pack_at(path: Path | None) -> str | None:
    return path.stem if path and path.stem in PACKS and PACKS[path.stem].resolve() == path.resolve() else None


def _line(source: Source, line: int) -> Span:
    start, text = source.line_starts[line - 1], source.line_text(line)
    return Span(source, start + len(text) - len(text.lstrip()), start + len(text))
