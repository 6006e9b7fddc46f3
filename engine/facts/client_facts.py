"""The facts on where skills lie, and what they tell clients. They cover shadowed skills and aliases too."""

from collections.abc import Iterator

from skilllog.dsl import Location

from .. import repository
from ..graph import SkillGraph
from ..repository import Skill, qualified_name
from .inputs import BulkInput, Input, SourcedRows


def client_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {
        "placed": BulkInput(lambda: _placements(graph)),
        "placed_folder": BulkInput(lambda: _folders(graph)),
        "placed_field": BulkInput(lambda: _fields(graph)),
    }


def _files(graph: SkillGraph) -> Iterator[tuple[str, Skill]]:
    return ((graph.file_fact(each.root, each.file), each) for each in (*graph.skills.values(), *graph.shadowed))


def _placements(graph: SkillGraph) -> SourcedRows:
    for file, skill in _files(graph):
        name, size = qualified_name(skill.plugin, skill.name), float(len(skill.description or ""))
        for path in (skill.path, *skill.aliases):
            folder, depth, scope, _ = repository.placement_of(skill.root, path)
            yield (file, name, size, folder, float(depth), scope), file


def _folders(graph: SkillGraph) -> SourcedRows:
    for file, skill in _files(graph):
        for path in () if skill.plugin else (skill.path, *skill.aliases):
            folder, _, scope, name = repository.placement_of(skill.root, path)
            yield (file, name, folder, scope), file


def _fields(graph: SkillGraph) -> SourcedRows:
    for file, skill in _files(graph):
        yield from (((file, key, value), Location(file, line)) for key, value, line in skill.fields)
