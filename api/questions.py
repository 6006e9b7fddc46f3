"""Asking what holds, and why."""

from __future__ import annotations

from collections.abc import Iterator

from skilllog import dsl
from skilllog.dsl import BadInput, Value, did_you_mean
from skilllog.engine import datalog

from .base import LibraryBase
from .table import Table, table_of

_MOST_MEANT = 5


class Questions(LibraryBase):
    def query(self, query: str, *, limit: int | None = None) -> list[dict[str, Value]]:
        """Answers a query with a dict per row, keyed by variable. With no variable: `[{}]` if it holds, else `[]`."""
        return self.table(query, limit=limit).dicts()

    def table(self, query: str, *, limit: int | None = None) -> Table:
        """The answers of `query`, with their columns."""
        if limit is not None and limit < 0:
            raise BadInput("a limit cannot be negative")
        workspace = self._workspace
        compiled = workspace.rules.query(query)
        with workspace.current():
            return table_of(workspace.evaluator, compiled, limit)

    def count(self, query: str) -> int:
        """How many answers there are, without listing them."""
        workspace = self._workspace
        compiled = workspace.rules.query(query)
        with workspace.current():
            return workspace.evaluator.count(dsl.possible(compiled.rules))

    def hints(self, query: str) -> list[str]:
        """Hints at the usual cause of an empty answer: each name in a query that stands for a skill and is none."""
        workspace = self._workspace
        clauses = dsl.possible(workspace.rules.query(query).rules)
        named = [name for clause in clauses for name in _skills_named(clause, workspace.program)]
        return [
            f"no skill has the id `{name}`; {self._near(name)}".removesuffix("; ")
            for name in dict.fromkeys(named)
            if name not in workspace.graph.skills
        ]

    def why(self, fact: str) -> datalog.Step:
        """A proof down to facts or, where `holds` is false, how far each rule got."""
        workspace = self._workspace
        compiled = workspace.rules.query(fact)
        with workspace.current():
            return datalog.explain(workspace.evaluator, compiled)

    def _near(self, name: str) -> str:
        graph = self._workspace.graph
        try:
            found = graph.resolver.resolve(name) or [each for each in [graph.find_elsewhere(name)] if each]
        except BadInput as outside:
            return str(outside)
        meant = " or ".join(f"`{each}`" for each in found[:_MOST_MEANT])
        return f"did you mean {meant}?" if found else did_you_mean(name, graph.skills)


def _skills_named(clause: dsl.Clause, program: dsl.Program) -> Iterator[str]:
    """The texts that stand in a skill's column, or that `=` gives to a variable there."""
    equal = [each.args for each in clause.body if isinstance(each, dsl.Check) and each.function == "="]
    for atom, _ in dsl.atoms_of(clause.body):
        for arg, column in zip(atom.args, program.relations[atom.relation].columns, strict=True):
            if column.type == "Skill":
                terms = (arg, *(term for sides in equal if arg in sides for term in sides))
                yield from (term for term in terms if isinstance(term, str))
