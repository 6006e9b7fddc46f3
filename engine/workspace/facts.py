"""Connects a program's inputs to what fills them."""

from collections.abc import Collection

from skilllog.dsl import Location, Pattern, Program, Relation, Row

from ..facts import BulkInput, Input, Inputs, KeyedInput, Origin, ParamInput, unread_files
from ..repository import join
from .project import Project
from .rule_files import RuleFiles, TableFile

_NOTHING = BulkInput(tuple)


class ProgramFacts:
    """A program's input rows: a pack's come from the source of that name, and a user's from its table, if any."""

    def __init__(self, program: Program, files: RuleFiles, bundled: Inputs, project: Project | None = None) -> None:
        self._params = program.params
        self._project = project
        self._scope = project.scope if project else {}
        self._bundled, self._unread = bundled, BulkInput(lambda: unread_files(program, self))
        # Tables are read at once, so that a bad one is an error whether or not a question reads it.
        self._tables = {id_: _Table(files.table(each)) for id_, each in program.relations.items() if each.table}

    def rows(self, relation: Relation) -> Collection[Row]:
        return self.input(relation).rows()

    def is_keyed(self, relation: Relation) -> bool:
        found = self.input(relation)
        return isinstance(found, KeyedInput) and found.is_keyed

    def keys(self, relation: Relation) -> Collection[str]:
        found = self.input(relation)
        return found.keys() if isinstance(found, KeyedInput) else ()

    def matching(self, relation: Relation, pattern: Pattern) -> Collection[Row]:
        return self.input(relation).matching(pattern)

    def origin(self, relation: Relation, row: Row) -> Origin | None:
        origin = self.input(relation).origin(row)
        if self._project and relation.pack and isinstance(origin, Location):
            return Location(self._project.shown(origin.file), origin.line)
        return origin

    def quote(self, relation: Relation, place: Location) -> str:
        # Line 1 is where a fact about a whole file is placed. Going through `line` keeps withheld files unread.
        if not relation.pack or relation.name == "line" or place.line == 1:
            return ""
        file = join(next(iter(self._scope)), place.file) if self._scope else place.file
        rows = self._bundled.get("line", _NOTHING).matching((file, float(place.line), None))
        return next((str(text).strip() for _, _, text in rows), "")

    def input(self, relation: Relation) -> Input:
        if relation.pack and relation.name == "unread_file":
            return self._unread
        found = self._bundled.get(relation.name, _NOTHING) if relation.pack else self._tables.get(relation.id, _NOTHING)
        return found.given(self._params[found.param].value) if isinstance(found, ParamInput) else found


class _Table(BulkInput):
    """A user's table. Its rows stay in their columns, which a back end loads faster."""

    def __init__(self, file: TableFile) -> None:
        super().__init__(lambda: ((row, Location(file.name, line)) for row, line in file.rows.lines.items()))
        self._file = file

    def rows(self) -> Collection[Row]:
        return self._file.rows
