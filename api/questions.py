"""Asking what holds, and why."""

from __future__ import annotations

from skilllog import dsl
from skilllog.dsl import BadInput, Value, did_you_mean
from skilllog.engine import datalog

from .base import LibraryBase
from .table import Table, table_of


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
        relations, clauses = workspace.program.relations, dsl.possible(workspace.rules.query(query).rules)
        named = (
            arg
            for clause in clauses
            for atom, _ in dsl.atoms_of(clause.body)
            for arg, column in zip(atom.args, relations[atom.relation].columns, strict=True)
            if column.type == "Skill" and isinstance(arg, str)
        )
        skills = workspace.graph.skills
        return [
            f"no skill has the id `{name}`; {self._near(name)}".removesuffix("; ")
            for name in dict.fromkeys(named)
            if name not in skills
        ]

    def why(self, fact: str) -> datalog.Step:
        """A proof down to facts or, where `holds` is false, how far each rule got."""
        workspace = self._workspace
        compiled = workspace.rules.query(fact)
        with workspace.current():
            return datalog.explain(workspace.evaluator, compiled)

    def _near(self, name: str) -> str:
        graph = self._workspace.graph
        found = graph.resolver.resolve(name)
        return f"did you mean `{found[0]}`?" if found else did_you_mean(name, graph.skills)
