"""The facts on what the texts refer to."""

from __future__ import annotations

from collections.abc import Callable, Collection

from skilllog.dsl import Row

from ..graph import SkillGraph
from ..repository import Mention, Skill, UnresolvedReference
from .inputs import Input, Lines, PerSkill


class _PerBody(PerSkill):
    """Rows from the bodies. Where all are asked for, all bodies are scanned together."""

    def __init__(self, graph: SkillGraph, stated: Callable[[Skill], Lines], *, whole: bool = True) -> None:
        super().__init__(graph, stated)
        self._whole = whole

    def rows(self) -> Collection[Row]:
        self._graph.scanner.scan_all(whole=self._whole)
        return super().rows()


def reference_inputs(graph: SkillGraph) -> dict[str, Input]:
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

    return {
        "mentions": _PerBody(graph, lambda skill: [((target,), line) for target, line in mentions(skill)], whole=False),
        "mention_line": _PerBody(graph, lambda skill: [((to, float(n)), n) for to, n in mentions(skill)], whole=False),
        "unresolved_name": _PerBody(graph, names),
        "unresolved_path": _PerBody(graph, paths),
        "cue": _PerBody(graph, cues),
        "guess": _PerBody(graph, guesses),
    }
