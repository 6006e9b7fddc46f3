"""The kinds of source that fill a pack's `input` relations. None does any work until a rule reads it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from skilllog.dsl import Location, Pattern, Row

from .. import repository
from ..datalog import Change, RowSet

if TYPE_CHECKING:
    from ..graph import SkillGraph

Origin = Location | str
SourcedRows = Iterable[tuple[Row, Origin]]
Lines = Iterable[tuple[Row, int]]  # rows, each with the line that states it
Places = Iterable[tuple[Row, int | Location]]  # the same, where a line may be in another file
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
            self._rows = RowSet(self.origins)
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

    def __init__(self, param: str, stated: Callable[[float], SourcedRows]) -> None:
        super().__init__(tuple)
        self.param, self.given = param, cache(lambda value: BulkInput(partial(stated, value)))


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


class PerDocument(Generic[Source]):
    """Rows that start with the id of a skill or another document, so that a question about one reads no other.

    `stated` gives the rest of each row, and its line. `prepare` is called where all are asked for. Rules ask for
    the rows of one that `is_keyed` source by source, since they are slow to make.
    """

    def __init__(
        self,
        graph: SkillGraph,
        sources: Callable[[], Mapping[str, Source]],
        stated: Callable[[Source], Places],
        prepare: Callable[[], object] = lambda: None,
        *,
        is_keyed: bool = False,
    ) -> None:
        self._graph, self._stated, self._prepare, self.is_keyed = graph, stated, prepare, is_keyed
        self._sources: Callable[[], Mapping[str, Source]] = sources

    @cached_property
    def _index(self) -> RowSet:
        return RowSet(self.rows())

    def keys(self) -> Collection[str]:
        self._prepare()
        return self._sources()

    def rows(self) -> Collection[Row]:
        self._prepare()
        return list({(id_, *rest): None for id_, each in self._sources().items() for rest, _ in self._stated(each)})

    def matching(self, pattern: Pattern) -> Collection[Row]:
        if pattern[0] is None:
            return self._index.matching(pattern)
        source = self._sources().get(str(pattern[0]))
        return matching({(pattern[0], *rest) for rest, _ in self._stated(source)} if source else (), pattern)

    def origin(self, row: Row) -> Origin | None:
        source = self._sources().get(str(row[0]))
        line = next((line for rest, line in self._stated(source) if rest == row[1:]), None) if source else None
        if isinstance(line, Location):
            return line
        return Location(self._graph.file_fact(source.root, self._file_of(source)), line) if source and line else None

    def _file_of(self, source: Source) -> str:
        return source.file


class PerSkill(PerDocument["repository.Skill"]):
    """The same for skills. With `in_contract`, the lines are the contract's."""

    def __init__(
        self, graph: SkillGraph, stated: Callable[[repository.Skill], Lines], *, in_contract: bool = False
    ) -> None:
        super().__init__(graph, lambda: graph.skills, stated)
        self._in_contract = in_contract

    def rows_of(self, skills: Iterable[repository.Skill]) -> set[Row]:
        """The rows that the graph's skills of these ids have now."""
        return {(each.id, *rest) for each in skills for rest, _ in self._stated(self._graph.skills[each.id])}

    def _file_of(self, source: repository.Skill) -> str:
        return source.contract.file if self._in_contract and source.contract else source.file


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


def matching(rows: Iterable[Row], pattern: Pattern) -> list[Row]:
    found = list(rows)
    for column, value in enumerate(pattern):
        if value is not None:
            found = [row for row in found if row[column] == value]
    return found
