"""The facts that take a reading of every body or description, and those on where skills lie."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import permutations

from skilllog.dsl import Row

from .. import repository
from ..graph import SkillGraph
from ..repository import Mention, Skill, UnresolvedReference
from .inputs import BulkInput, Input, ParamInput, PerSkill, SourcedRows

Lines = Iterable[tuple[Row, int]]
_Pair = tuple[Skill, Skill, float]

_MOST_WORDS_SHOWN = 12
_FLOOR = "likeness_floor"


class _PerBody(PerSkill):
    """Rows from the bodies. Where all are asked for, all bodies are scanned together."""

    def __init__(self, graph: SkillGraph, stated: Callable[[Skill], Lines], *, whole: bool = True) -> None:
        super().__init__(graph, stated)
        self._whole = whole

    def rows(self) -> Collection[Row]:
        self._graph.scanner.scan_all(whole=self._whole)
        return super().rows()


def text_inputs(graph: SkillGraph) -> dict[str, Input]:
    def unresolved(skill: Skill) -> tuple[UnresolvedReference, ...]:
        return (*graph.scanner.of(skill).names, *graph.scanner.of(skill).paths)

    def mentions(skill: Skill) -> tuple[Mention, ...]:
        return graph.scanner.of(skill, whole=False).mentions

    def names(skill: Skill) -> Lines:
        return {
            ((e.written, float(e.line), e.form, float(e.candidates)), e.line) for e in graph.scanner.of(skill).names
        }

    def paths(skill: Skill) -> Lines:
        return {((end.written, float(end.line), end.form), end.line) for end in graph.scanner.of(skill).paths}

    def cues(skill: Skill) -> Lines:
        return {((end.written, float(end.line), cue), end.line) for end in unresolved(skill) for cue in end.cues}

    def guesses(skill: Skill) -> Lines:
        found = {end.written: (end.guess, end.line) for end in reversed(unresolved(skill))}
        for edge, candidates in graph.unresolved.get(skill.id, ()):
            found[edge.written] = None if candidates else graph.scanner.guess(edge.written, skill), edge.line
        return [((written, *guess), line) for written, (guess, line) in found.items() if guess]

    @cache
    def overlaps(floor: float) -> list[repository.Overlap]:
        return list(repository.find_overlaps(list(graph.skills.values()), floor))

    @cache
    def copies(floor: float) -> list[_Pair]:
        skills = list(graph.skills.values())
        return [
            (skills[a], skills[b], share)
            for a, b, share in repository.find_alike([s.body for s in skills], least=floor)
        ]

    return {
        "mentions": _PerBody(graph, lambda skill: [((target,), line) for target, line in mentions(skill)], whole=False),
        "mention_line": _PerBody(graph, lambda skill: [((to, float(n)), n) for to, n in mentions(skill)], whole=False),
        "unresolved_name": _PerBody(graph, names),
        "unresolved_path": _PerBody(graph, paths),
        "cue": _PerBody(graph, cues),
        "guess": _PerBody(graph, guesses),
        "alike_body": ParamInput(_FLOOR, lambda floor: _alike_bodies(graph, copies(floor))),
        "alike_description": ParamInput(_FLOOR, lambda floor: _alike_descriptions(graph, overlaps(floor))),
        "telling_word": ParamInput(_FLOOR, lambda at: _distinguishing_words(graph, [*copies(at), *overlaps(at)])),
        "placed": BulkInput(lambda: _placements(graph)),
    }


def _alike_bodies(graph: SkillGraph, pairs: list[_Pair]) -> SourcedRows:
    for skill, other, likeness in pairs:
        row = skill.id, other.id, likeness, float(len(skill.body.split())), float(skill.body_line)
        yield row, graph.location(skill, skill.body_line)


def _alike_descriptions(graph: SkillGraph, overlaps: list[repository.Overlap]) -> SourcedRows:
    for skill, other, likeness, shared in overlaps:
        shown = ", ".join(shared[:_MOST_WORDS_SHOWN]) + (", ..." if len(shared) > _MOST_WORDS_SHOWN else "")
        yield (skill.id, other.id, likeness, float(len(shared)), shown), graph.location(skill)


def _distinguishing_words(graph: SkillGraph, pairs: Iterable[_Pair | repository.Overlap]) -> SourcedRows:
    for pair in pairs:
        for skill, other in permutations(pair[:2]) if pair[0].description != pair[1].description else ():
            for word, sign in repository.distinguishing_words(skill, other):
                yield (skill.id, other.id, word, sign), graph.location(skill)


def _placements(graph: SkillGraph) -> Iterator[tuple[Row, str]]:
    for skill in (*graph.skills.values(), *graph.shadowed):
        file, name = graph.file_fact(skill.root, skill.file), skill.id.removesuffix(f"@{skill.path}")
        size = float(len(skill.description or ""))
        for path in (skill.path, *skill.aliases):
            folder, depth, scope = repository.placement_of(skill.root, path)
            yield (file, name, size, folder, float(depth), scope), file
