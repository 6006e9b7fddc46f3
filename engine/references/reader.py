"""The trained reader: what type of edge a part's words give, and whether it reads or writes a file.

It is a linear model. Each mention gets a score for each answer, and the strongest mentions decide for the subject.
training/train_reader.py makes its weights.
"""

import json
import math
from collections.abc import Iterable
from functools import cache, cached_property
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from ..repository.model import Document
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

Weights = dict[str, list[int]]


class Reading(NamedTuple):
    """How likely one answer is, from 0 to 1, the place that speaks most for it, and the features that do so there."""

    confidence: float
    place: Place
    features: list[str]

    @property
    def words(self) -> str:
        """The words around the mention that weighed most."""
        return "; ".join(list(dict.fromkeys(as_evidence(self.features, self.place.mention)))[:_WORDS_SHOWN])


class Reader:
    """Reads one library, each part only once it is asked about."""

    def __init__(self, scanner: ReferenceScanner) -> None:
        self.scanner = scanner
        self.subjects = cache(self._subjects)
        self._readings: dict[tuple[str, str, str], dict[str, Reading]] = {}

    @cached_property
    def instructions(self) -> dict[str, list[Document]]:
        return instructions(self.scanner)

    @cached_property
    def parts(self) -> dict[str, Document]:
        return {part: documents[0] for part, documents in self.instructions.items()}

    def sources(self, kind: str) -> Iterable[str]:
        """A reference may stand in any document, and the other kinds are a part's."""
        return self.scanner.scanned if kind == "reference" else self.instructions

    def _subjects(self, kind: str, source: str) -> dict[str, Subject]:
        """By target, all that a source names of one kind."""
        own = self.scanner.scanned.get(source)
        documents = own and [own] if kind == "reference" else self.instructions.get(source)
        return {each.target: each for each in _SUBJECTS[kind](self.scanner, documents)} if documents else {}

    def read(self, subject: Subject) -> dict[str, Reading]:
        """A reading for each answer to an edge or a file. Their confidences add up to 1."""
        if subject[:3] not in self._readings:
            self._readings[subject[:3]] = _read(subject)
        return self._readings[subject[:3]]


def weights_file(kind: str) -> Path:
    return Path(__file__).with_name(f"{kind}_weights.json")


def _read(subject: Subject) -> dict[str, Reading]:
    kind, places, weights = subject.kind, subject.places, _weights(subject.kind)
    shared = _scores([weights[each] for each in subject.features if each in weights], [0] * len(SCORES[kind]))
    known = [[each for each in mention_features(place.mention) if each in weights] for place in places]
    by_place = [_scores([weights[each] for each in features], shared) for features in known]
    odds, best = {}, {}
    for column, (name, scores) in enumerate(zip(SCORES[kind], zip(*by_place, strict=True), strict=True)):
        odds[name], at = sum(math.exp(each * WEIGHT_UNIT) for each in scores), scores.index(max(scores))
        weighed = nlargest(_FEATURES_TRIED, ((weights[each][column], each) for each in known[at]))
        best[name] = places[at], [feature for weight, feature in weighed if weight > 0]
    parts = {answer: JOINED.get(answer, (answer,)) for answer in ANSWERS[kind]}
    joined = {answer: math.prod(odds[name] for name in names) for answer, names in parts.items()}
    total = sum(joined.values())
    return {
        each: Reading(joined[each] / total, *(best[names[-1]] if names else (places[0], [])))
        for each, names in parts.items()
    }


def _scores(rows: list[list[int]], start: list[int]) -> list[int]:
    return list(map(sum, zip(start, *rows, strict=True)))


@cache
def _weights(kind: str) -> Weights:
    weights: Weights = json.loads(weights_file(kind).read_bytes())
    return weights
