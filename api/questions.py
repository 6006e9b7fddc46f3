"""Asking what holds, and why."""

from skilllog.dsl import BadInput, Value, possible
from skilllog.engine.datalog import Step, explain

from .base import LibraryBase
from .table import Table, table_of


class Questions(LibraryBase):
    def query(self, query: str, *, limit: int | None = None) -> list[dict[str, Value]]:
        """A dict for each answer, keyed by variable. A query with no variable gives `[{}]` if it holds, else `[]`."""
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
            return workspace.evaluator.count(possible(compiled.rules))

    def why(self, fact: str) -> Step:
        """A proof down to facts or, where `holds` is false, how far each rule got."""
        workspace = self._workspace
        compiled = workspace.rules.query(fact)
        with workspace.current():
            return explain(workspace.evaluator, compiled)
