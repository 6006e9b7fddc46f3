"""The facts on where skills lie, as clients see them."""

from collections.abc import Iterator

from skilllog.dsl import Row

from .. import repository
from ..graph import SkillGraph
from .inputs import BulkInput, Input


def client_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {"placed": BulkInput(lambda: _placements(graph))}


def _placements(graph: SkillGraph) -> Iterator[tuple[Row, str]]:
    for skill in (*graph.skills.values(), *graph.shadowed):
        file, name = graph.file_fact(skill.root, skill.file), skill.id.removesuffix(f"@{skill.path}")
        size = float(len(skill.description or ""))
        for path in (skill.path, *skill.aliases):
            folder, depth, scope = repository.placement_of(skill.root, path)
            yield (file, name, size, folder, float(depth), scope), file
