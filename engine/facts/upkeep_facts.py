"""The facts about skills' texts and folders that health and maintenance read."""

import re
from collections.abc import Iterator

from skilllog.dsl import Row

from .. import repository
from ..graph import SkillGraph
from ..repository import Skill
from .inputs import Input, PerSkill

_HEADING_SIGN = re.compile(r"#|^[=-]+[ \t]*$", re.MULTILINE)
_NAMED_CONVERSION = re.compile(r"(?:convert[-_])?([a-z0-9]+?)(?:[-_]to[-_]|2)([a-z0-9]+)(?:[-_]convert[eo]r)?")
_DESCRIBED_CONVERSION = re.compile(r"converts? (?:an? |any )?(\w+)(?: files?| data)? (?:in)?to (?:an? )?(\w+)")


def upkeep_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {
        "version": PerSkill(
            graph, lambda skill: [((each,), skill.body_line) for each in graph.amended.versions(skill)]
        ),
        "body_section": PerSkill(graph, _sections),
        "names_conversion": PerSkill(graph, _conversions),
    }


def _sections(skill: Skill) -> Iterator[tuple[Row, int]]:
    """The title and line of each section of a body. A heading with nothing under it is no section."""
    if not _HEADING_SIGN.search(skill.body):
        return
    above: dict[str, tuple[str, int]] = {}  # by level, "H1" to "H6"
    filled: dict[str, int] = {}
    title: list[str] | None = None
    is_first = True
    for event, offset in repository.events_of(skill.body):
        kind, content = next(iter(event.items())) if isinstance(event, dict) else (event, None)
        if kind in ("Text", "Code") and title is not None:
            title.append(str(content))
        elif kind in ("Text", "Code") and above:
            for name, start in above.values():
                filled.setdefault(name, start)
            above = {}
        elif kind == "Start" and isinstance(content, dict) and "Heading" in content:
            title = []
        elif kind == "End" and title is not None and isinstance(content, dict) and (level := content.get("Heading")):
            above = {outer: each for outer, each in above.items() if outer < level}
            # The title of the whole skill says what it does, as in "Data validation".
            above |= {level: ("".join(title).lower(), offset)} if level != "H1" or not is_first else {}
            title, is_first = None, False
    source, line, counted = skill.body.encode(), skill.body_line, 0
    for name, start in filled.items():
        line, counted = line + source.count(b"\n", counted, start), start
        yield (name,), line


def _conversions(skill: Skill) -> Iterator[tuple[Row, int]]:
    matches = (
        _NAMED_CONVERSION.fullmatch(skill.name.lower()),
        _DESCRIBED_CONVERSION.match((skill.description or "").lower()),
    )
    yield from {((match[1], match[2]), 1) for match in matches if match}
