"""The facts about skills' texts and folders that health and maintenance read."""

import re
from collections.abc import Iterator
from functools import cache

from skilllog.dsl import Row

from ..skills import Skill
from ..skills.prose import Prose
from .copies import Copies
from .graph import SkillGraph
from .inputs import Input, Listed, PerSkill
from .versions import version_of

_HEADING_SIGN = re.compile(r"#|^[=-]+[ \t]*$", re.MULTILINE)
_NAMED_CONVERSION = re.compile(r"(?:convert[-_])?([a-z0-9]+?)(?:[-_]to[-_]|2)([a-z0-9]+)(?:[-_]convert[eo]r)?")
_DESCRIBED_CONVERSION = re.compile(r"converts? (?:an? |any )?(\w+)(?: files?| data)? (?:in)?to (?:an? )?(\w+)")


def upkeep_inputs(graph: SkillGraph) -> dict[str, Input]:
    copies = cache(lambda: Copies(graph))
    return {
        "version": PerSkill(graph, lambda skill: [((version_of(skill),), skill.body_line)]),
        "body_section": PerSkill(graph, _sections),
        "names_conversion": PerSkill(graph, _conversions),
        "resembles": Listed(lambda: copies().resemblances()),
        "copy_trait": Listed(lambda: copies().traits()),
        "file_lacking": Listed(lambda: copies().files_lacking()),
    }


def _sections(skill: Skill) -> Iterator[tuple[Row, int]]:
    """A heading with nothing under it is no section."""
    if not _HEADING_SIGN.search(skill.body):
        return
    prose = Prose(skill.body, skill.body_line)
    headings = {prose.line_at(each.offsets[0]): each for each in prose.passages if each.is_heading and each.offsets}
    filled = {title for each in prose.passages if not each.is_heading for title in each.headings}
    for _, _, offset in prose.scripts:
        above = (each for line, each in reversed(headings.items()) if line < prose.line_at(offset))
        filled.update(next((each.headings for each in above), ()))
    first = {each.text: line for line, each in reversed(headings.items()) if each.text in filled}
    yield from (((title.lower(),), line) for title, line in first.items())


def _conversions(skill: Skill) -> Iterator[tuple[Row, int]]:
    matches = (
        _NAMED_CONVERSION.fullmatch(skill.name.lower()),
        _DESCRIBED_CONVERSION.match((skill.description or "").lower()),
    )
    yield from {((match[1], match[2]), 1) for match in matches if match}
