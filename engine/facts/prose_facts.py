"""The facts from which rules read the type of an edge out of prose."""

from collections.abc import Collection
from functools import cached_property

from skilllog.dsl import Row

from .. import references, repository
from ..graph import SkillGraph
from .inputs import Input, Lines, PerSkill


class _Namings(PerSkill):
    """A question about one skill reads that skill alone. Where all are asked for, all are read together."""

    def __init__(self, graph: SkillGraph) -> None:
        super().__init__(graph, self._of)

    @cached_property
    def _reader(self) -> "references.NamingReader":
        return references.NamingReader(self._graph.resolver)

    def rows(self) -> Collection[Row]:
        self._reader.read_all(self._graph.skills.values())
        return super().rows()

    def _of(self, skill: repository.Skill) -> Lines:
        return [((target, float(line), *rest), line) for target, line, *rest in self._reader.of(skill)]


def prose_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {"naming": _Namings(graph)}
