"""The trained reader: what type of edge a part's words give, and whether it reads or writes a file.

It is a linear model. Each mention gets a score for each answer, and the strongest mentions decide for the subject.
training/train_reader.py makes its weights.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ..repository.model import Document
from ..repository.path_patterns import DATA_EXTENSION
from .features import as_evidence, mention_features
from .scanner import ReferenceScanner
from .subjects import Place, Subject, instructions, named_files, named_skills, unresolved

ANSWERS = {
    "edge": ("depends_on", "composes_with", "similar_to", "none"),
    "file": ("reads", "writes", "both", "neither"),
    "reference": ("missing", "external", "no_reference"),
}
# What is scored, and which scores each answer joins. A file's two uses may be told in different sentences.
SCORES = {"edge": ANSWERS["edge"], "file": ("reads", "writes")}
JOINED = {"both": ("reads", "writes"), "neither": ()}
# The weights are kept as whole numbers, which load faster.
WEIGHT_UNIT = 0.01

_SUBJECTS = {"edge": named_skills, "file": named_files, "reference": unresolved}
_FEATURES_TRIED = 12
_WORDS_SHOWN = 3
_DATA_FILE = re.compile(rf"(?<![^\s`(])[^\s`(]{{1,200}}\.(?:{DATA_EXTENSION})\b")

Weights = dict[str, list[int]]


class Reading(NamedTuple):
    """How likely one answer is, from 0 to 1, and the place that speaks most for it."""

    confidence: float
    place: Place


class Reader:
    """Reads one library, each part only once it is asked about."""

    def __init__(self, scanner: ReferenceScanner) -> None:
        self.scanner = scanner
        self._subjects: dict[tuple[str, str], dict[str, Subject]] = {}
        self._readings: dict[tuple[str, str, str], dict[str, Reading]] = {}

    @cached_property
    def instructions(self) -> dict[str, list[Document]]:
        return instructions(self.scanner)

    def sources(self, kind: str) -> Iterable[str]:
        """A reference may stand in any document, and the other kinds are a part's."""
        return self.scanner.scanned if kind == "reference" else self.instructions

    def subjects(self, kind: str, source: str) -> dict[str, Subject]:
        """By target, all that a source names of one kind."""
        if (kind, source) not in self._subjects:
            own = self.scanner.scanned.get(source)
            documents = own and [own] if kind == "reference" else self.instructions.get(source)
            found = _SUBJECTS[kind](self.scanner, documents) if documents else ()
            self._subjects[kind, source] = {each.target: each for each in found}
        return self._subjects[kind, source]

    def read(self, subject: Subject) -> dict[str, Reading]:
        """A reading for each answer to an edge or a file. Their confidences add up to 1."""
        if subject[:3] not in self._readings:
            self._readings[subject[:3]] = _read(subject)
        return self._readings[subject[:3]]


def paths_beside_skills(reader: Reader, skill: str) -> Iterator[tuple[str, str, int]]:
    """Each path in a sentence that names one other skill, whose files lack its name; that skill; and the line.

    It takes no reading, so that a check reads only the few skills that it finds.
    """
    scanner, document = reader.scanner, reader.instructions[skill][0]
    named = scanner.of(document).skills
    for mention in named:
        for path in _DATA_FILE.findall(f"{mention.before} {mention.after}"):
            is_alone = all(each.target == mention.target for each in named if each.line == mention.line)
            if is_alone and not any(path.rpartition("/")[2] in text for text in _texts_of(scanner, mention.target)):
                yield path, mention.target, mention.line


def _texts_of(scanner: ReferenceScanner, skill: str) -> Iterator[str]:
    """A skill's own file, and then all that it bundles, since a script may be what writes a file."""
    found = scanner.resolver.skill(skill)
    yield f"{found.description} {found.body}"
    tree = scanner.layout.trees[found.root]
    folder = f"{tree.from_top(found.path)}/"
    for path in (each for each in tree.files if each.startswith(folder)):
        with suppress(OSError):
            yield tree.text(path)


def weightiest_words(kind: str, answer: str, place: Place) -> str:
    """The words and marks around a mention that speak most for an answer."""
    weights, column = _weights(kind), SCORES[kind].index(answer)
    known = sorted((-weights[each][column], each) for each in mention_features(place.mention) if each in weights)
    best = (feature for weight, feature in known[:_FEATURES_TRIED] if weight < 0)
    return "; ".join(list(dict.fromkeys(as_evidence(best, place.mention)))[:_WORDS_SHOWN])


def weights_file(kind: str) -> Path:
    return Path(__file__).with_name(f"{kind}_weights.json")


def _read(subject: Subject) -> dict[str, Reading]:
    kind, places = subject.kind, subject.places
    by_place = [_scores(subject.features | mention_features(each.mention), kind) for each in places]
    odds, best = {}, {}
    for name, scores in zip(SCORES[kind], zip(*by_place, strict=True), strict=True):
        odds[name], best[name] = sum(map(math.exp, scores)), places[scores.index(max(scores))]
    parts = {answer: JOINED.get(answer, (answer,)) for answer in ANSWERS[kind]}
    joined = {answer: math.prod(odds[name] for name in names) for answer, names in parts.items()}
    total = sum(joined.values())
    return {
        each: Reading(joined[each] / total, best[names[-1]] if names else places[0]) for each, names in parts.items()
    }


def _scores(features: Iterable[str], kind: str) -> list[float]:
    weights = _weights(kind)
    rows = [[0] * len(SCORES[kind]), *(weights[each] for each in features if each in weights)]
    return [sum(column) * WEIGHT_UNIT for column in zip(*rows, strict=True)]


@cache
def _weights(kind: str) -> Weights:
    weights: Weights = json.loads(weights_file(kind).read_bytes())
    return weights
