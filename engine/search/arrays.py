"""Small operations on numpy arrays that the rest of search shares."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..files.cache import Cache

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]


def unit_rows(matrix: Floats) -> Floats:
    """Each row scaled to length 1. A row of zeros stays so."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), np.float32)


def standard_scores(scores: Floats, usual: Floats | None = None) -> Floats:
    """How many deviations each score lies above the mean of its row, or of that row in `usual`."""
    usual = scores if usual is None else usual
    return np.asarray((scores - usual.mean(-1, keepdims=True)) / deviations(usual), np.float32)


def deviations(scores: Floats) -> Floats:
    """Each row's standard deviation, as a column to divide by: 1 where its scores differ only by rounding."""
    found = scores.std(-1, keepdims=True)
    return np.asarray(np.where(found > 1e-5, found, 1), np.float32)


def best_rows(scores: Floats, count: int) -> Rows:
    """Where the highest scores are, best first; the earlier of equals comes first."""
    if count <= 0:
        return np.empty(0, np.intp)
    lowest = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= lowest)
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def cached_arrays(cache: Cache, key: str, compute: Callable[[], Sequence[NDArray[Any]]]) -> Sequence[NDArray[Any]]:
    if (data := cache.get(key)) is not None:
        stream, found = io.BytesIO(data), []
        while stream.tell() < len(data):
            found.append(np.load(stream, allow_pickle=False))
        return found
    arrays, stream = compute(), io.BytesIO()
    for array in arrays:
        np.save(stream, array, allow_pickle=False)
    cache.put(key, stream.getvalue())
    return arrays
