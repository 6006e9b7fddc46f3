"""Finds the texts that are nearly the same, by MinHash, in time that grows with their number and not its square."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from .model import Skill
from .words import batches

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Hashes = NDArray[np.uint64]

# Texts that share 80% all but always agree in some band, those that share 65% in 99.8% of cases, and 50% in 87%.
# Below that, bands of half the length are tried too, which find 99.8% of the pairs at 30% and 93% at 20%.
_BINS, _BANDS, _SHORT_BANDS_BELOW = 128, 32, 0.5
_NEIGHBOURS_IN_BUCKET = 3
_MOST_VERIFIED = 3
# An estimate from 128 samples is seldom further than this below the truth.
_ESTIMATE_ERROR = 0.12
_ODD_MULTIPLIER = 0x9E3779B97F4A7C15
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
    title, fence = re.split(r"\W+", f"#{skill.name.lower()}"), ""
    for number, line in enumerate(skill.body.split("\n"), skill.body_line):
        text = " ".join(line.split())
        if text.startswith(fence or ("```", "~~~")) and (not fence or not text.strip(fence[0])):
            fence = "" if fence else text[: len(text) - len(text.lstrip(text[0]))]
        elif text and not (text.startswith("# ") and re.split(r"\W+", text.lower()) == title):
            lines.setdefault(text, BodyLine(number, text, "code" if fence or _CODE.search(line) else "prose"))
    return lines


class NearDuplicate(NamedTuple):
    """Indexes of two texts, and the share of all their runs of words that both have (Jaccard)."""

    later: int
    earlier: int
    likeness: float


def find_alike(texts: Sequence[str], *, run: int = 5, least: float) -> list[NearDuplicate]:
    """For each text, the earlier ones most like it: a few at most, so that n copies give n - 1 pairs.

    Texts are compared by their runs of `run` words, whatever the spacing and ASCII letter case. Likeness is exact.
    """
    first_with: dict[int, int] = {}
    found, distinct, signatures = [], [], []
    for index, text in enumerate(texts):
        hashes = _shingles(text, run)
        if not len(hashes):
            continue
        first = first_with.setdefault(hash(hashes.tobytes()), index)
        if first == index:
            distinct.append(index)
            signatures.append(_signature(hashes))
        else:
            found.append(NearDuplicate(index, first, 1.0))
    shingles_of: Callable[[int], Hashes] = lru_cache(maxsize=1024)(lambda index: _shingles(texts[index], run))
    for later, earlier in _candidates(signatures, least):
        likeness = _jaccard(shingles_of(distinct[later]), shingles_of(distinct[earlier]))
        if likeness >= least:
            found.append(NearDuplicate(distinct[later], distinct[earlier], likeness))
    return sorted(found)


def _shingles(text: str, run: int) -> "Hashes":
    """The hashes of a text's shingles (runs of `run` words), sorted and distinct."""
    import numpy as np

    words = chain.from_iterable(batch.encode().lower().split() for batch in batches(text))
    hashes = np.fromiter(map(crc32, words), np.uint32)
    count = max(len(hashes) - run + 1, min(len(hashes), 1))
    mixed = np.zeros(count, np.uint64)
    for step in range(min(run, len(hashes))):
        mixed += hashes[step : step + count]
        mixed *= np.uint64(_ODD_MULTIPLIER)
    return _distinct(mixed)


def _distinct(values: "NDArray[Any]") -> "NDArray[Any]":
    """Sorts the values and drops repeats. `np.unique` would import masked arrays, which a small check would notice."""
    import numpy as np

    values.sort()
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return values[is_first]


@lru_cache(maxsize=1)
def _bins() -> tuple["Hashes", "Hashes"]:
    """Where each bin starts, and an odd multiplier that shuffles hashes in its own way."""
    import numpy as np

    multipliers = [pow(_ODD_MULTIPLIER, number + 2, 2**64) for number in range(_BINS)]
    return np.arange(_BINS, dtype=np.uint64) * np.uint64(2**64 // _BINS), np.array(multipliers, np.uint64)


def _signature(hashes: "Hashes") -> "Hashes":
    """A one-permutation MinHash: the least hash in each bin. Only a short text's empty bins need their own shuffle."""
    starts, multipliers = _bins()
    least = hashes.take(hashes.searchsorted(starts), mode="wrap")
    empty = least - starts >= starts[1]
    if empty.any():
        least[empty] = (multipliers[empty, None] * hashes).min(axis=1)
    return least


def _jaccard(first: "Hashes", second: "Hashes") -> float:
    shared = int((second.take(second.searchsorted(first), mode="clip") == first).sum())
    return shared / (len(first) + len(second) - shared)


def _candidates(signatures: list["Hashes"], least: float) -> list[tuple[int, int]]:
    import numpy as np

    if len(signatures) < 2:
        return []
    table = np.stack(signatures)
    counts = (_BANDS, 2 * _BANDS) if least < _SHORT_BANDS_BELOW else (_BANDS,)
    pairs = _distinct(np.concatenate([_sharing_a_bucket(table[:, band::n]) for n in counts for band in range(n)]))
    later, earlier = np.divmod(pairs, len(table))
    agreement = np.zeros(len(pairs), np.int64)
    for column in np.ascontiguousarray(table.T):
        agreement += column[later] == column[earlier]
    order = np.lexsort((earlier, -agreement, later))
    later, earlier, agreement = later[order], earlier[order], agreement[order]
    rank = np.arange(len(later)) - later.searchsorted(later)
    kept = (rank < _MOST_VERIFIED) & (agreement >= (least - _ESTIMATE_ERROR) * _BINS)
    return list(zip(later[kept].tolist(), earlier[kept].tolist(), strict=True))


def _sharing_a_bucket(band: "Hashes") -> "NDArray[np.int64]":
    """One band's candidate pairs, as `later * rows + earlier`: each row with its bucket's first and a few before it."""
    import numpy as np

    keys = np.zeros(len(band), np.uint64)
    for column in band.T:
        keys = (keys + column) * np.uint64(_ODD_MULTIPLIER)
    order = keys.argsort(kind="stable")
    keys, places = keys[order], np.arange(len(band))
    firsts = keys.searchsorted(keys)
    partners = [firsts, *(np.maximum(places - step, firsts) for step in range(1, _NEIGHBOURS_IN_BUCKET + 1))]
    return np.concatenate([(order * len(band) + order[each])[each < places] for each in partners])
