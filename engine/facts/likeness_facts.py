"""The facts on which bodies and descriptions are alike."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import permutations

from .. import repository
from ..graph import SkillGraph
from ..repository import Skill
from .copies import CloneDetector
from .inputs import BulkInput, Input, ParamInput, SourcedRows

_Pair = tuple[Skill, Skill, float]

_MOST_WORDS_SHOWN = 12
_FLOOR = "likeness_floor"


def likeness_inputs(graph: SkillGraph) -> dict[str, Input]:
    def originals_first() -> list[Skill]:
        """The skills with originals before copies, since each is paired with the first that is like it.

        A pair with a mirror is not reported.
        """
        return sorted(graph.skills.values(), key=lambda skill: repository.precedence(skill.file))

    @cache
    def overlaps(floor: float) -> list[repository.Overlap]:
        return list(repository.find_overlaps(originals_first(), floor))

    @cache
    def copies(floor: float) -> list[_Pair]:
        skills = originals_first()
        return [
            (skills[a], skills[b], share)
            for a, b, share in repository.find_alike([s.body for s in skills], least=floor)
        ]

    clones = cache(lambda floor: CloneDetector(graph, floor))
    return {
        "alike_body": ParamInput(_FLOOR, lambda floor: _alike_bodies(graph, copies(floor))),
        "alike_description": ParamInput(_FLOOR, lambda floor: _alike_descriptions(graph, overlaps(floor))),
        "telling_word": ParamInput(_FLOOR, lambda at: _distinguishing_words(graph, [*copies(at), *overlaps(at)])),
        "quoted_phrase": BulkInput(lambda: _shared_quotes(graph)),
        "resembles": ParamInput("resemblance_floor", lambda floor: clones(floor).resemblances()),
        "copy_trait": ParamInput("resemblance_floor", lambda floor: clones(floor).traits()),
        "file_lacking": ParamInput("resemblance_floor", lambda floor: clones(floor).files_lacking()),
        "line_lacking": ParamInput("resemblance_floor", lambda floor: clones(floor).lines_lacking()),
    }


def _alike_bodies(graph: SkillGraph, pairs: list[_Pair]) -> SourcedRows:
    for skill, other, likeness in pairs:
        row = skill.id, other.id, likeness, float(repository.word_count(skill.body)), float(skill.body_line)
        yield row, graph.location(skill, skill.body_line)


def _alike_descriptions(graph: SkillGraph, overlaps: list[repository.Overlap]) -> SourcedRows:
    for skill, other, likeness, shared in overlaps:
        shown = ", ".join(shared[:_MOST_WORDS_SHOWN]) + (", ..." if len(shared) > _MOST_WORDS_SHOWN else "")
        yield (skill.id, other.id, likeness, float(len(shared)), shown), graph.location(skill)


def _shared_quotes(graph: SkillGraph) -> SourcedRows:
    for skill, field, phrase, before, after in repository.find_shared_quotes(graph.skills.values()):
        yield (skill.id, phrase, field.key, float(field.line), before, after), graph.location(skill, field.line)


def _distinguishing_words(graph: SkillGraph, pairs: Iterable[_Pair | repository.Overlap]) -> SourcedRows:
    for pair in pairs:
        for skill, other in permutations(pair[:2]) if pair[0].description != pair[1].description else ():
            for word, sign in repository.distinguishing_words(skill, other):
                yield (skill.id, other.id, word, sign), graph.location(skill)
