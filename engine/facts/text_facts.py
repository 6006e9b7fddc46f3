"""The lines and settings of any text file, for a team's own rules. A file is read only when a rule asks for it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from skilllog.dsl import BadInput, Location, Pattern, Row

from .. import repository
from ..datalog import RowSet
from ..graph import SkillGraph
from .inputs import Input, Lines, Origin, matching

_MOST_ROWS = 1_000_000


class PerFile:
    """Rows that start with a file, so that a rule that names its file reads no other."""

    def __init__(
        self, graph: SkillGraph, name: str, stated: Callable[[str, str], Lines], endings: tuple[str, ...] = ("",)
    ) -> None:
        self._graph, self._name, self._stated, self._endings = graph, name, stated, endings
        self._read: dict[str, dict[Row, int]] = {}

    @cached_property
    def _index(self) -> RowSet:
        return RowSet(self.rows())

    def rows(self) -> Collection[Row]:
        trees = self._graph.layout.trees.values()
        files = (
            self._graph.file_fact(e.root, e.from_root(path)) for e in trees for path in e.files if e.is_in_root(path)
        )
        rows = list(islice((row for file in files for row in self._of(file)), _MOST_ROWS + 1))
        if len(rows) > _MOST_ROWS:
            cure = f'name the file, as in {self._name}("README.md", ...), or `exclude` some in skilllog.toml'
            raise BadInput(f"`{self._name}` has more than {_MOST_ROWS:,} rows; {cure}")
        return rows

    def matching(self, pattern: Pattern) -> Collection[Row]:
        return self._index.matching(pattern) if pattern[0] is None else matching(self._of(str(pattern[0])), pattern)

    def origin(self, row: Row) -> Origin | None:
        line = self._of(str(row[0])).get(row)
        return Location(str(row[0]), line) if line else None

    def _of(self, file: str) -> dict[Row, int]:
        if file not in self._read:
            root, path = self._graph.split_file_fact(file)
            text = self._graph.layout.text_of(root, path) if path.lower().endswith(self._endings) else None
            stated = list(self._stated(path, text)) if text else []
            self._read[file] = {(file, *rest): line for rest, line in reversed(stated)}
        return self._read[file]


def text_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {
        "line": PerFile(graph, "line", _lines),
        "setting": PerFile(graph, "setting", _settings, (".json", ".md", ".mdc", ".mdx")),
    }


def _lines(path: str, text: str) -> Lines:
    return (((float(number), line), number) for number, line in enumerate(text.removesuffix("\n").split("\n"), 1))


def _settings(path: str, text: str) -> Iterator[tuple[Row, int]]:
    fields: Iterable[repository.Field] = ()
    if path.lower().endswith(".json"):
        fields = repository.JsonFile(text, lambda *fault: None, "invalid_config").fields()
    elif text.lstrip().startswith("---"):
        fields = repository.read_prompt_file(text, lambda *fault: None).fields
    return (((key, value), line) for key, value, line in fields)
