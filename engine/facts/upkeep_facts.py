"""The facts about skills' texts and folders that health and maintenance read."""

import re
from collections.abc import Iterator

from skilllog.dsl import Row

from ..graph import SkillGraph
from ..repository import Skill
from .inputs import Input, PerSkill

_NAMED_CONVERSION = re.compile(r"(?:convert[-_])?([a-z0-9]+?)(?:[-_]to[-_]|2)([a-z0-9]+)(?:[-_]convert[eo]r)?")
_DESCRIBED_CONVERSION = re.compile(r"converts? (?:an? |any )?(\w+)(?: files?| data)? (?:in)?to (?:an? )?(\w+)")


def upkeep_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {
        "version": PerSkill(
            graph, lambda skill: [((each,), skill.body_line) for each in graph.amended.versions(skill)]
        ),
        "body_section": PerSkill(graph, lambda skill: _sections(graph, skill)),
        "names_conversion": PerSkill(graph, _conversions),
    }


def _sections(graph: SkillGraph, skill: Skill) -> Iterator[tuple[Row, int]]:
    """The title and line of each section of a body. A heading with nothing under it is no section."""
    headings = graph.scanner.scan(skill).headings
    # The title of the whole skill says what it does, as in "Data validation".
    sections = headings[1:] if headings and headings[0].level == 1 else headings
    lines = {each.title.lower(): each.line for each in reversed(sections) if not each.is_empty}
    return (((title,), line) for title, line in reversed(lines.items()))


def _conversions(skill: Skill) -> Iterator[tuple[Row, int]]:
    matches = (
        _NAMED_CONVERSION.fullmatch(skill.name.lower()),
        _DESCRIBED_CONVERSION.match((skill.description or "").lower()),
    )
    yield from {((match[1], match[2]), 1) for match in matches if match}
