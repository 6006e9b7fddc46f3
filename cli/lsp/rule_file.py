"""Errors, completion, hover and definitions in an open rule file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lsprotocol import types

from skilllog import BadInput, Library, RuleError, Source, Table, operations, render
from skilllog.dsl import Diagnostic, Relation, Span, as_literal, statements_of
from skilllog.engine.datalog import run_test
from skilllog.engine.views import Target, targets_of
from skilllog.operations import Definition
from skilllog.rules import PACKS
from skilllog.tui.interpreter import Token, Vocabulary, code_of, complete, split

from . import protocol
from .protocol import Buffer, Completer

# Someone is typing, and waits for the answer.
_SECONDS_FOR_A_RELATION = 3
_SAMPLE_ROWS = 5
_SAMPLE_WIDTH = 76
_LINES_OF_A_CELL = 2
_MAX_RETRIES = 3
_KINDS = {
    "variable": types.CompletionItemKind.Variable,
    "keyword": types.CompletionItemKind.Keyword,
    "function": types.CompletionItemKind.Function,
}


class RuleFile:
    """One version of a rule file, compiled over the library. `others` are the other open rule files."""

    def __init__(self, base: Library, buffer: Buffer, others: Sequence[Source]) -> None:
        self.base, self.buffer, self.others = base, buffer, others
        self._fault: BadInput | None = None
        self._library: Library | None = None
        try:
            self._library = self._compiled(buffer.source)
        except BadInput as fault:
            self._fault = fault

    @property
    def compiles(self) -> bool:
        return self._fault is None

    @property
    def library(self) -> Library:
        """The library under this file or, while that has errors, under the statements that have none."""
        source, fault = self.buffer.source, self._fault
        for tries_left in reversed(range(_MAX_RETRIES + 1)):
            if self._library is None:
                source = replace(source, text=_without_faulty(source, fault) if tries_left else "")
                try:
                    self._library = self._compiled(source)
                except BadInput as another:
                    fault = another
        self._library = self._library or self.base
        return self._library

    def close(self) -> None:
        if self._library and self._library is not self.base:
            self._library.close()

    def diagnostics(self) -> list[types.Diagnostic]:
        if isinstance(self._fault, RuleError):
            return self._shown(self._fault.diagnostics)
        if self._fault:
            return [protocol.diagnostic(protocol.START, "error", "file", str(self._fault))]
        return self._shown(
            each for each in self.library.session.program.warnings if each.span.source is self.buffer.source
        )

    def test_diagnostics(self) -> Iterator[list[types.Diagnostic]]:
        """Runs the file's tests one at a time, and gives for each its errors, or a warning for each failure."""
        session, buffer = self.library.session, self.buffer
        rules = session.rules.compiled
        for test in (each for each in rules.tests if each.span.source is buffer.source):
            try:
                failures = run_test(rules, test, ["memory"], session.options.limits).failures
            except RuleError as error:
                yield self._shown(error.diagnostics)
            else:
                yield [
                    protocol.diagnostic(buffer.text_range(e.line), "warning", "usage", f"the test fails: {e.message}")
                    for e in failures
                ]

    def completer(self) -> Completer:
        return partial(_completions, Vocabulary.of(self.library))

    def hover(self, offset: int) -> types.Hover | None:
        if not (token := self._token_at(offset)):
            return None
        blocks = [protocol.about(each) for each in self._targets(token)]
        for definition, _ in self._meanings(token):
            blocks += [protocol.fenced(_heading(definition), "skl"), protocol.escaped(definition.doc)]
            blocks += [self._sample(definition.name)] if definition.value is None else []
        return protocol.hover(self.buffer.range(token.start, token.end), blocks)

    def definitions(self, offset: int) -> list[types.Location]:
        if not (token := self._token_at(offset)):
            return []
        spans = (span for _, span in self._meanings(token))
        defined = [protocol.location(s.source.path, self.buffer.range_of(s)) for s in spans if s.source.path]
        return [*defined, *map(protocol.location_of, self._targets(token))]

    def _compiled(self, source: Source) -> Library:
        """The library with this text for the file. A bundled pack is there already, so its text is only parsed."""
        session, path = self.base.session, self.buffer.path
        if path.stem in PACKS and PACKS[path.stem].resolve() == path.resolve():
            statements_of(source)
            source = session.rules.files.pack(path.stem)
        limits = replace(session.options.limits, seconds=_SECONDS_FOR_A_RELATION)
        options = replace(session.options, rules=(*session.options.rules, source.path or path), limits=limits)
        opened = session.with_rules([source], options, self.others)
        opened.facts  # noqa: B018 - compiles and reads the tables now, so that a fault is raised here
        return Library(opened)

    def _relations(self, name: str) -> list[Relation]:
        rules, real = self.library.session.rules.compiled, self.buffer.path.resolve()
        source = next((each for each in rules.sources if each.path and each.path.resolve() == real), None)
        return rules.relations_named(name, source)

    def _token_at(self, offset: int) -> Token | None:
        """The token under the cursor, or else the one that ends there."""
        touching = (each for each in code_of(self.buffer.text) if each.start <= offset <= each.end)
        return next(
            (each for each in reversed(list(touching)) if each.kind in ("name", "param", "string", "variable")), None
        )

    def _meanings(self, token: Token) -> list[tuple[Definition, Span]]:
        text = self.buffer.text
        is_column = text.startswith(":", token.end)
        before = text[: token.start].rstrip()
        is_variable = token.kind == "variable" and not before.endswith((":", "type"))
        if token.kind == "string" or is_column or is_variable or before.split()[-1:] == ["use"]:
            return []
        session, name = self.library.session, token.text
        if param := name.startswith("$") and session.program.params.get(name[1:]):
            return [(self.library.rules(name)[0], param.span)]
        if declared := [span for each, span in session.program.enumerations.items() if each.name == name]:
            return list(zip(self.library.rules(name), declared, strict=True))
        return [(operations.definition_of(session, each), each.span) for each in self._relations(name)]

    def _targets(self, token: Token) -> list[Target]:
        """The pack that a `use` names, or the part or file that a text does."""
        if token.kind == "string":
            return targets_of(self.base.session, self.buffer.path, token.text.strip('"'))
        is_used = self.buffer.text[: token.start].split()[-1:] == ["use"]
        pack = PACKS.get(token.text) if is_used else None
        return [Target(pack)] if pack else []

    def _sample(self, name: str) -> str:
        """The first rows of the relation that a name means. It never loads a model."""
        program, found = self.library.session.program, self._relations(name)
        try:
            if len(found) != 1:
                raise BadInput(f"`{name}` means no one relation")
            if program.bundled("similarity").id in program.upstream([found[0].id]):
                raise BadInput("its rows need the search index; ask for them with `skilllog query`")
            with self.library.session.current() as session, session.evaluator.question():
                rows = session.evaluator.rows(found[0], None, _SAMPLE_ROWS + 1)
        except BadInput as fault:
            return protocol.escaped(f"No sample: {str(fault).splitlines()[0]}")
        if not rows:
            return "No rows in this library."
        table = Table(name, tuple(each.name for each in found[0].columns), rows[:_SAMPLE_ROWS])
        lines = [each.plain for each in render.table_lines(table, _SAMPLE_WIDTH, _LINES_OF_A_CELL)]
        return protocol.fenced("\n".join([*lines, "…"] if rows[_SAMPLE_ROWS:] else lines))

    def _shown(self, found: Iterable[Diagnostic]) -> list[types.Diagnostic]:
        """An error in another file stops this one from compiling, so it is shown at the top."""
        shown = []
        for each in found:
            is_own = each.span.source is self.buffer.source
            where = self.buffer.range_of(each.span) if is_own else protocol.START
            message = each.message if is_own else f"{each.span.location}: {each.message}"
            shown.append(protocol.diagnostic(where, each.severity, each.code, message, each.hint))
        return shown


def _completions(vocabulary: Vocabulary, buffer: Buffer, offset: int) -> list[types.CompletionItem]:
    """What the REPL would offer for the statement at the cursor."""
    start, end = next(((a, b) for a, b in _statements(buffer.text) if a <= offset <= b), (0, 0))
    line = buffer.line_at(offset)
    start, end = min(start if end else offset, line.start), max(end, line.end)
    found = complete(buffer.text[start:offset], buffer.text[offset:end], vocabulary, commands=False)
    return [
        types.CompletionItem(
            label=each.label,
            kind=_KINDS.get(
                each.about, types.CompletionItemKind.Struct if each.about else types.CompletionItemKind.Value
            ),
            detail=each.about or None,
            sort_text=f"{number:04}",
            filter_text=each.text,
            text_edit=types.TextEdit(buffer.range(offset - each.replaces, offset), each.text),
        )
        for number, each in enumerate(found)
    ]


def _heading(definition: Definition) -> str:
    value = "" if definition.value is None else f" = {as_literal(definition.value)}"
    return f"{definition.kind} {definition.signature}{value}"


def _statements(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for statement in split(text):
        start = text.index(statement.text, end)
        end = start + len(statement.text)
        yield start, end


def _without_faulty(source: Source, fault: BadInput | None) -> str:
    """The text with spaces for each statement that has an error, so that the others keep their places."""
    text, found = source.text, fault.diagnostics if isinstance(fault, RuleError) else ()
    statements = list(_statements(text))
    for at in (each.span.start for each in found if each.span.source is source):
        # A missing dot is noticed only where the next statement starts.
        begun = [(start, end) for start, end in statements if start <= at]
        is_cut_short = len(begun) > 1 and not text[: begun[-2][1]].rstrip().endswith((".", "}"))
        for start, end in begun[-2:-1] if is_cut_short else begun[-1:]:
            text = text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]
    return text
