"""The kinds of source that fill a pack's `input` relations. None does any work until a rule reads it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from skilllog.dsl import Location, Pattern, Row, Value

from .. import repository
from ..datalog import Change, RowSet

if TYPE_CHECKING:
    from ..graph import SkillGraph

Origin = Location | str
SourcedRows = Iterable[tuple[Row, Origin]]
Lines = Iterable[tuple[Row, int]]  # rows, each with the line that states it
Places = Iterable[tuple[Row, int | Origin]]  # the same, where a row may be stated in another file, or in none
Source = TypeVar("Source", bound="repository.Skill | repository.Document")


class Input(Protocol):
    def rows(self) -> Collection[Row]: ...

    def matching(self, pattern: Pattern) -> Collection[Row]:
        """The rows that equal the pattern wherever it is not None."""

    def origin(self, row: Row) -> Origin | None:
        """Where a row was stated; None if it is not one of these rows."""


Inputs = Mapping[str, Input]


class BulkInput:
    """An input whose rows are computed all at once, and cached."""

    def __init__(self, stated: Callable[[], SourcedRows]) -> None:
        self._stated = stated
        self._origins: dict[Row, Origin] | None = None
        self._rows: RowSet | None = None

    @property
    def is_computed(self) -> bool:
        return self._origins is not None

    @property
    def origins(self) -> dict[Row, Origin]:
        if self._origins is None:
            self._origins = dict(self._stated())
        return self._origins

    @property
    def _index(self) -> RowSet:
        if self._rows is None:
            self._rows = RowSet(self.rows())
        return self._rows

    def forget(self) -> None:
        self._origins = self._rows = None

    def rows(self) -> Collection[Row]:
        return self.origins.keys()

    def matching(self, pattern: Pattern) -> Collection[Row]:
        return self._index.matching(pattern)

    def origin(self, row: Row) -> Origin | None:
        return self.origins.get(row)


class ParamInput(BulkInput):
    """Rows that depend on a numeric param, so only `given(value)` has any. Programs that agree on it share them."""

    def __init__(self, param: str, given: Callable[[float], Input]) -> None:
        super().__init__(tuple)
        self.param, self.given = param, cache(given)

    def forget(self) -> None:
        self.given.cache_clear()


class MutableInput(BulkInput):
    """An input whose rows edits add and remove."""

    def __init__(self) -> None:
        super().__init__(tuple)

    def change(self, change: Change) -> None:
        for row in change.removed:
            self._index.remove(row)
            del self.origins[row]
        for row in change.added:
            self._index.add(row)
        self.origins.update(change.added)


class KeyedInput(BulkInput):
    """Rows that are worked out for each value of their first column, so a question about one key reads no other.

    `of_key` gives the rest of a key's rows, each with its origin or its line in the key's file. Rules ask for the rows
    of one that `is_keyed` key by key, since they are slow to make.
    """

    def __init__(
        self,
        keys: Callable[[], Collection[Any]],
        of_key: Callable[[Any], Places],
        file_of: Callable[[Any], str] = str,
        *,
        is_keyed: bool = False,
    ) -> None:
        super().__init__(tuple)
        self.keys, self.is_keyed, self._of_key, self._file_of = keys, is_keyed, of_key, file_of

    def rows(self) -> Collection[Row]:
        return self.rows_of(self.keys())

    def rows_of(self, keys: Iterable[Value]) -> Collection[Row]:
        return {(key, *rest): None for key in keys for rest, _ in self._of_key(key)}.keys()

    def matching(self, pattern: Pattern) -> Collection[Row]:
        if (key := pattern[0]) is None:
            return super().matching(pattern)
        return {(key, *rest) for rest in matching((rest for rest, _ in self._of_key(key)), pattern[1:])}

    def origin(self, row: Row) -> Origin | None:
        place = next((place for rest, place in self._of_key(row[0]) if rest == row[1:]), None)
        return Location(self._file_of(row[0]), place) if isinstance(place, int) else place


class PerDocument(KeyedInput):
    """Rows that start with the id of a skill or another document. `prepare` is called where all are asked for."""

    def __init__(
        self,
        graph: SkillGraph,
        sources: Callable[[], Mapping[str, Source]],
        stated: Callable[[Source], Places],
        prepare: Callable[[], object] = lambda: None,
        *,
        is_keyed: bool = False,
    ) -> None:
        def keys() -> Collection[str]:
            prepare()
            return sources()

        def of_key(id_: str) -> Places:
            return stated(source) if (source := sources().get(id_)) else ()

        super().__init__(keys, of_key, lambda id_: graph.location(sources()[id_]).file, is_keyed=is_keyed)


class PerSkill(KeyedInput):
    """Rows that one skill's own files state. With `in_contract`, the lines are the contract's."""

    def __init__(
        self, graph: SkillGraph, stated: Callable[[repository.Skill], Lines], *, in_contract: bool = False
    ) -> None:
        def file_of(id_: str) -> str:
            skill = graph.skills[id_]
            return graph.file_fact(skill.root, skill.contract_file if in_contract else skill.file)

        def of_key(id_: str) -> Lines:
            return stated(skill) if (skill := graph.skills.get(id_)) else ()

        super().__init__(lambda: graph.skills, of_key, file_of)


class FactSource:
    """A group of facts that share their work. Each public method of a subclass gives the rows of the input so named."""

    def __init__(self, graph: SkillGraph) -> None:
        self._graph = graph

    @property
    def _layout(self) -> repository.Layout:
        return self._graph.layout

    @classmethod
    def inputs(cls, graph: SkillGraph) -> dict[str, Input]:
        source = cls(graph)
        return {name: BulkInput(getattr(source, name)) for name in dir(cls) if name[0] != "_" and name != "inputs"}

    def _file(self, tree: repository.FileTree, path: str) -> str:
        """A path from the top of a tree, as rules see it."""
        return self._graph.file_fact(tree.root, tree.from_root(path))

    def _file_of(self, source: repository.Document | repository.Skill) -> str:
        return self._graph.file_fact(source.root, source.file)

    def _at(self, document: repository.Document, line: int, *rest: Value) -> tuple[Row, Location]:
        """A row that starts with a document's file and a line, where it is stated."""
        place = self._graph.location(document, line)
        return (place.file, float(line), *rest), place


class GraphEdges:
    """The graph's own edges. `logged` says where the log added one."""

    def __init__(self, graph: SkillGraph, logged: Callable[[repository.Edge], str | None]) -> None:
        self._graph, self._logged = graph, logged

    def rows(self) -> Collection[Row]:
        return self._graph.edges()

    def matching(self, pattern: Pattern) -> Collection[Row]:
        source, _, target = pattern
        if source is not None:
            return matching(self._graph.edges_at(str(source), "out"), pattern)
        return matching(self.rows() if target is None else self._graph.edges_at(str(target), "in"), pattern)

    def origin(self, row: Row) -> Origin | None:
        edge = repository.Edge(*map(str, row))
        if not self._graph.has(edge):
            return None
        return self._graph.declaration_of(edge) if edge in self._graph.declared else self._logged(edge)


def of_file(file: str, *rest: Value, line: int = 1) -> tuple[Row, Location]:
    """A row that starts with a file, and where it is stated."""
    return (file, *rest), Location(file, line)


def matching(rows: Iterable[Row], pattern: Pattern) -> list[Row]:
    found = list(rows)
    for column, value in enumerate(pattern):
        if value is not None:
            found = [row for row in found if row[column] == value]
    return found
