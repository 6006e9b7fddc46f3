"""The facts that a library's files state: here those of skills, and the rest from their modules."""

from functools import partial

from ..graph import SkillGraph
from ..repository import Skill
from .bundle_facts import BundleFacts
from .catalogue_facts import CatalogueFacts
from .client_facts import ClientFacts
from .contract_facts import contract_inputs
from .inputs import Input, Lines, PerDocument, PerSkill
from .part_facts import PartFacts
from .portability_facts import PortabilityFacts
from .reading_facts import reading_inputs
from .reference_facts import reference_inputs
from .similarity_facts import similarity_inputs
from .text_facts import text_inputs


def file_inputs(graph: SkillGraph) -> dict[str, Input]:
    def unresolved(skill: Skill) -> Lines:
        for edge, candidates in graph.unresolved.get(skill.id, ()):
            yield (edge.type, edge.written, float(edge.line), float(len(candidates))), edge.line

    return {
        **PartFacts.inputs(graph),
        **text_inputs(graph),
        **reference_inputs(graph),
        **similarity_inputs(graph),
        **ClientFacts.inputs(graph),
        **CatalogueFacts.inputs(graph),
        **BundleFacts.inputs(graph),
        **PortabilityFacts.inputs(graph),
        **contract_inputs(graph),
        **reading_inputs(graph),
        "skill": PerSkill(graph, lambda skill: [((), 1)]),
        "name": PerSkill(graph, lambda skill: [((skill.name,), _line_of(skill, "name"))]),
        "description": PerSkill(graph, _description),
        "path": PerSkill(graph, lambda skill: [((skill.path,), 1)]),
        "file": PerSkill(graph, lambda skill: [((graph.file_fact(skill.root, skill.file),), 1)]),
        "plugin": PerSkill(graph, lambda skill: [((skill.plugin,), 1)] if skill.plugin else ()),
        "field": PerSkill(graph, lambda skill: (((key, value), line) for key, value, line in skill.fields)),
        "field_line": PerSkill(graph, _field_lines),
        "body": PerSkill(graph, lambda skill: [((skill.body,), skill.body_line)]),
        "declared_edge": PerSkill(graph, lambda skill: [(edge[1:], line) for edge, line in graph.declared_by(skill)]),
        "unresolved_edge": PerSkill(graph, unresolved),
        "version": PerSkill(
            graph, lambda skill: [((each,), skill.body_line) for each in graph.amended.versions(skill)]
        ),
        "body_section": PerDocument(
            graph, lambda: graph.skills, partial(_sections, graph), lambda: graph.scanner.scan_all(whole=False)
        ),
    }


def _line_of(skill: Skill, key: str) -> int:
    return next((field.line for field in skill.fields if field.key == key), 1)


def _description(skill: Skill) -> Lines:
    return [((skill.description,), _line_of(skill, "description"))] if skill.description else ()


def _field_lines(skill: Skill) -> Lines:
    first = {field.key: field.line for field in reversed(skill.fields)}
    return (((key, float(line)), line) for key, line in first.items())


def _sections(graph: SkillGraph, skill: Skill) -> Lines:
    """The title and line of each section of a body. A heading with nothing under it is no section."""
    headings = graph.scanner.scan(skill).headings
    # The title of the whole skill says what it does, as in "Data validation".
    sections = headings[1:] if headings and headings[0].level == 1 else headings
    lines = {each.title.lower(): each.line for each in reversed(sections) if not each.is_empty}
    return (((title,), line) for title, line in reversed(lines.items()))
