"""Judges how alike texts are: by the share of their shingles, or runs of words, that both have (Jaccard).

Candidate pairs come from a bottom-k MinHash, in time that grows with the number of texts and not with its square.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple
from zlib import crc32

from .words import batches

Shingles = frozenset[int]

_SKETCH_SIZE = 48
# A hash that many texts have leads only to the first of them and to the last few.
_MAX_HOLDERS = 6
_MAX_ESTIMATED = 10
_MAX_VERIFIED = 3
# Two sketches all but never share less than this part of their texts' similarity.
_SKETCH_MARGIN = 0.5
# Content-defined chunking: one byte value in sixteen ends a chunk, so equal passages give equal chunks anywhere.
_CHUNK_ENDS = bytes(ord(" ") if byte % 16 == 6 else byte for byte in range(256))
_MIN_CHUNK_BYTES = 8
_MIRROR_RUN = 3


class SimilarPair(NamedTuple):
    """The indexes of two texts, and their similarity."""

    later: int
    earlier: int
    similarity: float


def shingles(text: str, run: int) -> Shingles:
    """The hashes of a text's runs of `run` words, whatever the spacing and ASCII letter case. A shorter text is one."""
    words = array("L")
    for batch in batches(text):
        # Unlike a string's hash, that of numbers is the same in every process.
        words.extend(map(crc32, batch.encode(errors="replace").lower().split()))
    return frozenset(map(hash, zip(*(words[step:] for step in range(min(run, len(words)))), strict=False)))


def jaccard(first: Shingles, second: Shingles) -> float:
    shared = len(first) if first is second else len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def find_similar(texts: Sequence[str], *, run: int = 5, least: float) -> list[SimilarPair]:
    """For each text, the earlier ones most like it: a few at most, so that n copies give n - 1 pairs."""
    shingles_of = lru_cache(maxsize=64)(lambda index: shingles(texts[index], run))
    first_with: dict[str, int] = {}
    sketches = _Sketches()
    found = []
    for index, text in enumerate(texts):
        if (first := first_with.setdefault(text, index)) != index:
            found += [SimilarPair(index, first, 1.0)] if text.strip() else []
            continue
        sketch = _sketch(text, run)
        nearest = sketches.nearest(sketch, least * _SKETCH_MARGIN)
        pairs = [SimilarPair(index, each, jaccard(shingles_of(index), shingles_of(each))) for each in nearest]
        if same := [pair for pair in pairs if pair.similarity == 1]:
            first_with[text] = same[0].earlier
        else:
            sketches.add(index, sketch)
        found += same[:1] or [pair for pair in pairs if pair.similarity >= least]
    return sorted(found)


class _Sketches:
    """The sketches of the texts so far, indexed by their hashes."""

    def __init__(self) -> None:
        self._sketches: dict[int, tuple[int, ...]] = {}
        self._holders: dict[int, list[int]] = defaultdict(list)

    def add(self, index: int, sketch: Shingles) -> None:
        self._sketches[index] = tuple(sketch)
        for value in sketch:
            holders = self._holders[value]
            holders.append(index)
            if len(holders) > _MAX_HOLDERS:
                del holders[1]

    def nearest(self, sketch: Shingles, least: float) -> list[int]:
        """The texts whose sketches have the greatest share in common with this one, from `least` up."""
        votes = Counter(chain.from_iterable(filter(None, map(self._holders.get, sketch))))
        others = ((index, self._sketches[index]) for index, _ in votes.most_common(_MAX_ESTIMATED))
        shares = [(len(sketch.intersection(other)) / max(len(sketch), len(other)), index) for index, other in others]
        shares.sort(key=lambda each: (-each[0], each[1]))
        return [index for share, index in shares[:_MAX_VERIFIED] if share >= least]


def _sketch(text: str, run: int) -> Shingles:
    """The least hashes of a text's pieces, which are a fair sample of them.

    Hashing every run of words would take six times as long as hashing chunks of about that length.
    """
    if run == 1:
        return frozenset(sorted(shingles(text, run))[:_SKETCH_SIZE])
    chunks = text.encode(errors="replace").lower().translate(_CHUNK_ENDS, b" \t\r\n").split()
    long_enough = [chunk for chunk in chunks if len(chunk) >= _MIN_CHUNK_BYTES] or chunks
    return frozenset(sorted(set(map(crc32, long_enough)))[:_SKETCH_SIZE])


def drift(copy: str, original: str) -> tuple[float, int]:
    """How alike two bodies are, and the copy's first line that differs, from 0. Spacing makes no difference."""
    lines = [(number, line.split()) for number, line in enumerate(copy.split("\n")) if line.strip()]
    others = filter(None, map(str.split, original.split("\n")))
    last = lines[-1][0] if lines else 0
    for own, other in zip_longest(lines, others):
        if not own or own[1] != other:
            share = jaccard(shingles(copy, _MIRROR_RUN), shingles(original, _MIRROR_RUN))
            return min(round(share, 4), 0.9999), own[0] if own else last
    return 1.0, last
