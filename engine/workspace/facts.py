"""Connects a program's inputs to what fills them."""

from collections.abc import Collection, Sequence

from skilllog.dsl import Program, Relation, Row, Value

from ..store import Input, Inputs, Listed, Origin
from .rule_files import RuleFiles

_NOTHING = Listed(tuple)


class ProgramFacts:
    """A pack's input is filled by the source of its name, and a user's by its table, if it has one."""

    def __init__(self, program: Program, files: RuleFiles, bundled: Inputs) -> None:
        self._bundled = bundled
        # Tables are read at once, so that a bad one is an error whether or not a question reads it.
        self._tables = {id_: Listed(files.table(each).copy) for id_, each in program.relations.items() if each.table}

    def rows(self, relation: Relation) -> Collection[Row]:
        return self._input(relation).rows()

    def matching(self, relation: Relation, pattern: Sequence[Value | None]) -> Collection[Row]:
        return self._input(relation).matching(pattern)

    def origin(self, relation: Relation, row: Row) -> Origin | None:
        return self._input(relation).origin(row)

    def _input(self, relation: Relation) -> Input:
        return self._bundled.get(relation.name, _NOTHING) if relation.pack else self._tables.get(relation.id, _NOTHING)
