"""Compares the skills that may be copies of each other. Which of them are, and which stays, is for the rules to say."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby, islice, product, tee
from zlib import crc32

from .. import repository
from ..graph import SkillGraph
from ..repository import Skill, version_of
from .inputs import SourcedRows

_SHINGLE_WORDS = 3
# Every pair of a small cluster is compared. In a large one each skill meets only a few others, so that the work stays
# linear; repeated merging then shrinks the cluster until it is small.
_SMALL_CLUSTER = 24
_NEIGHBOURS = 3
_TYPICAL = 4
_WORD = re.compile(r"\w+")
_CLIENT_FOLDER = re.compile(r"(?:.*/)?\.[^/.][^/]*(?=/)")


class CloneDetector:
    def __init__(self, graph: SkillGraph, floor: float) -> None:
        self._graph = graph
        self._pairs: list[tuple[Skill, Skill, float]] = []
        self._agreement: dict[str, float] = {}
        for cluster in _clusters(list(graph.skills.values()), floor):
            self._compare(cluster)

    def resemblances(self) -> SourcedRows:
        for first, second, likeness in self._pairs:
            for skill, other in ((first, second), (second, first)):
                own = _words(skill) - _words(other)
                telling = set(repository.distinguishing_words(skill, other)) if own else ()
                yield (skill.id, other.id, likeness, float(len(own)), float(len(telling))), self._graph.location(skill)

    def traits(self) -> SourcedRows:
        for skill_id, agreement in self._agreement.items():
            skill = self._graph.skills[skill_id]
            client = _CLIENT_FOLDER.match(skill.path)
            home = " ".join(filter(None, (skill.plugin, client and client[0])))
            yield (skill_id, agreement, float(repository.word_count(skill.body)), home), self._graph.location(skill)

    def files_lacking(self) -> SourcedRows:
        graph = self._graph
        folders = {(skill.root, skill.path) for skill in graph.filed.values()}

        @cache
        def files(skill_id: str) -> set[tuple[str, bytes]]:
            holders = filter(None, (graph.skills[skill_id], graph.amended.files_from.get(skill_id)))
            paths = {
                path: each.root / each.path / path
                for each in holders
                for path in repository.bundled_files(each, folders)
            }
            return {(path, repository.content_of(file)) for path, file in paths.items()}

        for first, second, _ in self._pairs:
            for skill, other in ((first, second), (second, first)):
                if lacking := files(skill.id) - files(other.id):
                    yield (skill.id, other.id, min(lacking)[0]), graph.location(skill)

    def lines_lacking(self) -> SourcedRows:
        lines = cache(lambda skill_id: repository.distinct_lines(self._graph.skills[skill_id]))
        for first, second, _ in self._pairs:
            for skill, other in ((first, second), (second, first)):
                own = lines(skill.id)
                lacking = sorted((own[text] for text in own.keys() - lines(other.id).keys()), reverse=True)
                for kind, line in {each.kind: each for each in lacking}.items():
                    yield (skill.id, other.id, kind, line.text), self._graph.location(skill, line.number)

    def _compare(self, cluster: list[Skill]) -> None:
        # Neighbours are as alike as can be, and otherwise in an order that has nothing to do with their rank.
        cluster.sort(key=lambda s: (sorted(_words(s)), version_of(s), crc32(s.id.encode(errors="replace"))))
        by_body = {body: _shingles(body) for body in {skill.body for skill in cluster}}
        runs = [by_body[skill.body] for skill in cluster]
        counts = Counter(run for each in runs for run in each)
        common = frozenset(run for run, count in counts.items() if 2 * count >= len(cluster))
        agreements = [_jaccard(each, common) for each in runs]
        self._agreement |= {skill.id: agreement for skill, agreement in zip(cluster, agreements, strict=True)}
        pairs = sorted({(min(pair), max(pair)) for pair in _pairs(cluster, agreements) if pair[0] != pair[1]})
        self._pairs += [(cluster[a], cluster[b], _jaccard(runs[a], runs[b])) for a, b in pairs]


def _pairs(cluster: list[Skill], agreements: list[float]) -> Iterator[tuple[int, int]]:
    """The positions to compare in a sorted cluster: neighbours and, where many share a description, typical ones."""

    def oddness(place: int) -> tuple[float, int]:
        contract = cluster[place].contract
        return -agreements[place], len(contract.requires or ()) if contract else 0

    reach = len(cluster) if len(cluster) <= _SMALL_CLUSTER else _NEIGHBOURS
    yield from ((a, b) for a in range(len(cluster)) for b in range(a + 1, min(a + reach + 1, len(cluster))))
    for _, group in groupby(range(len(cluster)), lambda place: _words(cluster[place])):
        typical = places = list(group)
        if len(places) > _SMALL_CLUSTER:
            typical = sorted({version_of(cluster[place]): place for place in places}.values(), key=oddness)[:_TYPICAL]
        yield from product(places, typical)


def _clusters(skills: list[Skill], floor: float) -> Iterator[list[Skill]]:
    """Groups joined by like bodies, or by the same steps in their contracts."""
    import igraph

    alike = repository.find_alike([skill.body for skill in skills], run=_SHINGLE_WORDS, least=floor)
    links = [(later, earlier) for later, earlier, _ in alike]
    first_with: dict[object, int] = {}
    for number, skill in enumerate(skills):
        if skill.contract and skill.contract.operation:
            links.append((number, first_with.setdefault(tuple(s.words for s in skill.contract.operation), number)))
    groups = igraph.Graph(len(skills), links).connected_components()
    return ([skills[number] for number in group] for group in groups if len(group) > 1)


def _shingles(body: str) -> frozenset[int]:
    words = chain.from_iterable(batch.lower().split() for batch in repository.batches(body))
    runs = zip(*(islice(each, step, None) for step, each in enumerate(tee(words, _SHINGLE_WORDS))), strict=False)
    return frozenset(map(hash, runs)) or frozenset(hash(each) for each in [tuple(body.lower().split())] if each)


def _jaccard(first: frozenset[int], second: frozenset[int]) -> float:
    shared = len(first) if first is second else len(first & second)
    return round(shared / (len(first) + len(second) - shared), 4) if shared else 0.0


def _words(skill: Skill) -> set[str]:
    return set(_WORD.findall((skill.description or "").lower()))
