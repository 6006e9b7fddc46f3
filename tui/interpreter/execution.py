"""Carries out statements."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from skilllog import BadInput, Cancelled, Library, LimitExceeded, RuleError, Table, operations
from skilllog.cli.commands import Reply
from skilllog.cli.commands.questions import hints_for
from skilllog.dsl import did_you_mean, plural

from .commands import COMMANDS, ReplContext
from .scratchpad import Scratchpad, name_of
from .statements import Statement, command_in
from .tokens import OPENERS, code_of

_MAX_NAMED = 5


class Interpreter(ReplContext):
    """Runs statements on a library. `max_rows` bounds a text table; JSON and CSV are always whole."""

    def __init__(self, library: Library, form: str = "text", max_rows: int | None = None) -> None:
        super().__init__(scratchpad=Scratchpad(library), form=form)
        self._max_rows = max_rows

    @staticmethod
    def steps(statements: Iterable[Statement]) -> Iterator[list[Statement]]:
        """Groups statements into steps. Adjacent definitions are one, so they can come in any order, as in a file."""
        definitions: list[Statement] = []
        for statement in statements:
            if statement.kind == "definition":
                definitions.append(statement)
            else:
                yield from filter(None, (definitions, [statement]))
                definitions = []
        if definitions:
            yield definitions

    def run(self, step: Sequence[Statement]) -> list[Reply]:
        """Runs one step. A mistake is not raised, but is a reply like any other."""
        try:
            if step[0].kind == "definition":
                return self._define([each.text for each in step])
            if command := command_in(step[0].text):
                return [self.run_command(*command)]
            return [self._ask(step[0].text)]
        except (BadInput, Cancelled) as fault:
            return [Reply.of_fault(fault)]

    def run_command(self, name: str, typed: str) -> Reply:
        """Runs a command on the rest of its line. The lines are made now, since they may be shown by another thread."""
        reply = self.call(COMMANDS[name].action, COMMANDS[name].typed.from_line(typed))
        return replace(reply, lines=list(reply.lines))

    def _ask(self, query: str) -> Reply:
        library, started = self.library, time.perf_counter()
        limit = self._max_rows if self.form == "text" else None
        try:
            table = library.table(query, limit=limit)
        except RuleError:
            self._refuse_unknown_command(query)
            self.last_query = ""
            raise
        count = library.count(query) if len(table.rows) == limit else len(table.rows)
        rows = plural(count, "row") if table.columns else "answered"
        cut = f"the first {len(table.rows):,} of " if count > len(table.rows) else ""
        note = f"{cut}{rows} in {_duration(time.perf_counter() - started)}"
        self.last_query = query
        return Reply(table=table, note=note, warnings=() if count else self._why_empty(query, table))

    def _why_empty(self, query: str, table: Table) -> list[str]:
        """A wrong name is the whole cause. `false` needs none either, where there is only one condition."""
        if hints := hints_for(self.library, query):
            return hints
        with suppress(LimitExceeded):
            if table.columns or any(token.text in ("and", "or") for token in code_of(query)):
                return operations.why_empty(self.library.session, query)
        return []

    def _refuse_unknown_command(self, text: str) -> None:
        found = re.match(r"[:.\\]?([a-z][a-z_-]*)(?:\s+[^\s(]|\s*\.?\s*$)", text)
        if not found or (word := found[1]) == "not":
            return
        if named := [each for each in self.library.rules() if each.name == word]:
            variables = ", ".join(column.name.title().replace("_", "") for column in named[0].columns)
            raise BadInput(f"`{word}` needs its columns, as in {word}({variables})")
        hint = did_you_mean(word, [*COMMANDS, *OPENERS]) or "`help` lists them"
        raise BadInput(f"there is no command `{word}`; {hint}")

    def _define(self, definitions: list[str]) -> list[Reply]:
        known = set(self.library.warnings)
        taken, faults = self.scratchpad.define(definitions)
        replies = list(map(Reply.of_fault, faults))
        if taken:
            names = list(dict.fromkeys(map(name_of, taken)))
            note = f"defined {', '.join(names) if len(names) <= _MAX_NAMED else plural(len(names), 'name')}"
            if invariants := [
                each.name for each in self.library.rules() if each.kind == "invariant" and each.name in names
            ]:
                note += f"; `check {invariants[0]}` lists its violations"
            replies.append(Reply(note=note, warnings=[each for each in self.library.warnings if each not in known]))
        return replies


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
