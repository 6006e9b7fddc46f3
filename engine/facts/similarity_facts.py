"""The facts on which bodies and descriptions are alike: a few pairs for `check`, and whole families for upkeep."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby, islice, permutations, product
from typing import NamedTuple
from zlib import crc32

from .. import repository
from ..graph import SkillGraph
from ..references.markdown import marked_lines
from ..repository import Skill, version_of
from ..repository.similarity import find_similar, jaccard, shingles
from ..repository.words import distinct_words, trigger_words
from .inputs import BulkInput, Input, ParamInput, SourcedRows

_Pair = tuple[Skill, Skill, float]

_MAX_WORDS_SHOWN = 12
_FLOOR, _CLONE_FLOOR = "likeness_floor", "resemblance_floor"
_BODY_RUN, _CLONE_RUN = 5, 3
# Every pair of a small cluster is compared. In a large one each skill meets only a few others, so that the work stays
# linear; repeated merging then shrinks the cluster until it is small.
_SMALL_CLUSTER = 24
_NEIGHBOURS = 3
_TYPICAL = 4
_CLIENT_FOLDER = re.compile(r"(?:.*/)?\.[^/.][^/]*(?=/)")
# What prose seldom has: code, a table's cell, a path, an address, an option, a variable or an assignment.
_CODE = re.compile(r"^(?: {4}|\t)|[`|$=]|\w[/\\_]\w|://|(?<!\S)--?[A-Za-z]")


class BodyLine(NamedTuple):
    """A line of a skill's body. Its kind is "code" or "prose"."""

    number: int
    text: str
    kind: str


def distinct_lines(skill: Skill) -> dict[str, BodyLine]:
    """A body's lines, by their text with single spaces. Fences and a title that repeats the name are left out."""
    lines: dict[str, BodyLine] = {}
    title = re.split(r"\W+", f"#{skill.name.lower()}")
    for number, (line, kind) in enumerate(marked_lines(skill.body), skill.body_line):
        text = " ".join(line.split())
        if text and kind != "fence" and not (text.startswith("# ") and re.split(r"\W+", text.lower()) == title):
            lines.setdefault(text, BodyLine(number, text, "code" if kind == "code" or _CODE.search(line) else "prose"))
    return lines


def similarity_inputs(graph: SkillGraph) -> dict[str, Input]:
    bodies = cache(lambda floor: _similar(graph, lambda skill: skill.body, _BODY_RUN, floor))
    triggers = cache(lambda floor: _similar(graph, lambda skill: " ".join(trigger_words(skill.description)), 1, floor))
    clones = cache(lambda floor: _Clones(graph, floor))

    def above(floor: str, stated: Callable[[float], SourcedRows]) -> Input:
        return ParamInput(floor, lambda value: BulkInput(lambda: stated(value)))

    return {
        "body_similarity": above(_FLOOR, lambda floor: _body_rows(graph, bodies(floor))),
        "description_similarity": above(_FLOOR, lambda floor: _description_rows(graph, triggers(floor))),
        "distinguishing_word": above(_FLOOR, lambda at: _distinguishing_words(graph, [*bodies(at), *triggers(at)])),
        "quoted_phrase": BulkInput(lambda: _shared_quotes(graph)),
        "resembles": above(_CLONE_FLOOR, lambda floor: clones(floor).resemblances()),
        "copy_trait": above(_CLONE_FLOOR, lambda floor: clones(floor).traits()),
        "file_lacking": above(_CLONE_FLOOR, lambda floor: clones(floor).files_lacking()),
        "line_lacking": above(_CLONE_FLOOR, lambda floor: clones(floor).lines_lacking()),
    }


def _similar(graph: SkillGraph, text_of: Callable[[Skill], str], run: int, floor: float) -> list[_Pair]:
    # Originals go first, since each skill is paired with the first that is like it, and a mirror is not reported.
    skills = sorted(graph.skills.values(), key=lambda skill: repository.precedence(skill.file))
    pairs = find_similar(list(map(text_of, skills)), run=run, least=floor)
    return [(skills[later], skills[earlier], share) for later, earlier, share in pairs]


def _body_rows(graph: SkillGraph, pairs: list[_Pair]) -> SourcedRows:
    for skill, other, share in pairs:
        row = skill.id, other.id, share, float(repository.word_count(skill.body)), float(skill.body_line)
        yield row, graph.location(skill, skill.body_line)


def _description_rows(graph: SkillGraph, pairs: list[_Pair]) -> SourcedRows:
    for skill, other, share in pairs:
        others = set(trigger_words(other.description))
        shared = [word for word in trigger_words(skill.description) if word in others]
        shown = ", ".join(shared[:_MAX_WORDS_SHOWN]) + (", ..." if len(shared) > _MAX_WORDS_SHOWN else "")
        yield (skill.id, other.id, share, float(len(shared)), shown), graph.location(skill)


def _shared_quotes(graph: SkillGraph) -> SourcedRows:
    for skill, field, phrase, before, after in repository.find_shared_quotes(graph.skills.values()):
        yield (skill.id, phrase, field.key, float(field.line), before, after), graph.location(skill, field.line)


def _distinguishing_words(graph: SkillGraph, pairs: Iterable[_Pair]) -> SourcedRows:
    for first, second, _ in pairs:
        for skill, other in permutations((first, second)) if first.description != second.description else ():
            for word, sign in repository.distinguishing_words(skill, other):
                yield (skill.id, other.id, word, sign), graph.location(skill)


class _Clones:
    """Compares the skills that may be copies. Which of them are, and which stays, is for the rules to say."""

    def __init__(self, graph: SkillGraph, floor: float) -> None:
        self._graph = graph
        self._pairs: list[_Pair] = []
        self._agreement: dict[str, float] = {}
        for cluster in _clusters(list(graph.skills.values()), floor):
            self._compare(cluster)

    def resemblances(self) -> SourcedRows:
        for skill, other, share in self._pairs:
            own = _words(skill) - _words(other)
            distinguishing = set(repository.distinguishing_words(skill, other)) if own else ()
            yield (skill.id, other.id, share, float(len(own)), float(len(distinguishing))), self._graph.location(skill)

    def traits(self) -> SourcedRows:
        for skill_id, agreement in self._agreement.items():
            skill = self._graph.skills[skill_id]
            client = _CLIENT_FOLDER.match(skill.path)
            home = " ".join(filter(None, (skill.plugin, client and client[0])))
            yield (skill_id, agreement, float(repository.word_count(skill.body)), home), self._graph.location(skill)

    def files_lacking(self) -> SourcedRows:
        graph = self._graph
        folders = {(skill.root, skill.path) for skill in graph.on_disk.values()}

        @cache
        def files(skill_id: str) -> set[tuple[str, bytes]]:
            holders = filter(None, (graph.skills[skill_id], graph.amended.files_from.get(skill_id)))
            homes = {
                path: each.root / each.path for each in holders for path in repository.bundled_files(each, folders)
            }
            return {(path, repository.content_of(home / path)) for path, home in homes.items()}

        for skill, other, _ in self._pairs:
            if lacking := files(skill.id) - files(other.id):
                yield (skill.id, other.id, min(lacking)[0]), graph.location(skill)

    def lines_lacking(self) -> SourcedRows:
        lines = cache(lambda skill_id: distinct_lines(self._graph.skills[skill_id]))
        for skill, other, _ in self._pairs:
            own = lines(skill.id)
            lacking = sorted((own[text] for text in own.keys() - lines(other.id).keys()), reverse=True)
            # The same commands in another order are another program.
            theirs = iter(lines(other.id))
            moved = (line for text, line in own.items() if line.kind == "code" and text not in theirs)
            for kind, line in {each.kind: each for each in (*islice(moved, 1), *lacking)}.items():
                yield (skill.id, other.id, kind, line.text), self._graph.location(skill, line.number)

    def _compare(self, cluster: list[Skill]) -> None:
        # Neighbours are as alike as can be, and otherwise in an order that has nothing to do with their rank.
        cluster.sort(key=lambda s: (sorted(_words(s)), version_of(s), crc32(s.id.encode(errors="replace"))))
        by_body = {body: shingles(body, _CLONE_RUN) for body in {skill.body for skill in cluster}}
        runs = [by_body[skill.body] for skill in cluster]
        counts = Counter(run for each in runs for run in each)
        common = frozenset(run for run, count in counts.items() if 2 * count >= len(cluster))
        agreements = [round(jaccard(each, common), 4) for each in runs]
        self._agreement |= {skill.id: agreement for skill, agreement in zip(cluster, agreements, strict=True)}
        pairs = sorted({(min(pair), max(pair)) for pair in _pairs(cluster, agreements) if pair[0] != pair[1]})
        for a, b in pairs:
            share = round(jaccard(runs[a], runs[b]), 4)
            self._pairs += (cluster[a], cluster[b], share), (cluster[b], cluster[a], share)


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

    alike = find_similar([skill.body for skill in skills], run=_CLONE_RUN, least=floor)
    links = [(later, earlier) for later, earlier, _ in alike]
    first_with: dict[object, int] = {}
    for number, skill in enumerate(skills):
        if skill.contract and skill.contract.operation:
            links.append((number, first_with.setdefault(tuple(s.words for s in skill.contract.operation), number)))
    groups = igraph.Graph(len(skills), links).connected_components()
    return ([skills[number] for number in group] for group in groups if len(group) > 1)


def _words(skill: Skill) -> set[str]:
    return set(distinct_words(skill.description))
