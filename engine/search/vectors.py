"""The vectors of texts, cached by content; the search for the nearest of them; and operations on rows of scores."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..files.cache import Cache, content_key
from .embedder import Embedder, Progress

Floats = NDArray[np.float32]
Rows = NDArray[np.integer[Any]]

_CACHE_BYTES = 512 * 2**20
# Vectors are stored this many at a time, so that a stopped run keeps what it did.
_CHUNK = 64
# Queries times vectors. Up to here, comparing them all takes about as long as building a graph would.
MAX_EXACT_COMPARISONS = 25_000_000
_GRAPH_CHUNK = 2048
_GRAPH_TASK = "Indexing vectors"


def embed_cached(embedder: Embedder, texts: Sequence[str], task: str, progress: Progress) -> Floats:
    cache = Cache("vectors", _CACHE_BYTES)
    keys = [content_key(embedder.key, text) for text in texts]
    found = cache.get_many(keys)
    wanted = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
    missing = sorted(wanted, key=lambda key: len(wanted[key]))
    for start in range(0, len(missing), _CHUNK):
        progress(task, start, len(missing))
        chunk = missing[start : start + _CHUNK]
        vectors = embedder.embed([wanted[key] for key in chunk])
        fresh = {key: vector.astype("<f4").tobytes() for key, vector in zip(chunk, vectors, strict=True)}
        cache.put_many(fresh)
        found |= fresh
    if missing:
        progress(task, len(missing), len(missing))
    return np.frombuffer(b"".join(map(found.__getitem__, keys)), "<f4").reshape(len(texts), -1)


def nearest(matrix: Floats, queries: Floats, count: int, progress: Progress) -> list[Rows]:
    """The rows that are nearest to each query: exactly while that is fast, by HNSW beyond. All have length 1."""
    with suppress(ImportError):  # a later search may need it, and loading it after usearch crashes the process
        import_module("onnxruntime")
    from usearch.index import search

    count = min(count, len(matrix))
    if len(queries) * len(matrix) > MAX_EXACT_COMPARISONS:
        found = _graph(matrix, progress).search(queries, count)
    else:
        found = search(matrix, queries, count, "ip", exact=True)
    # usearch answers a lone query in another shape.
    return [each.keys.astype(np.intp) for each in ([found] if found.keys.ndim == 1 else found)]


def _graph(matrix: Floats, progress: Progress) -> Any:
    import usearch.index

    size, dimensions = matrix.shape
    # The graph only finds candidates, which are then scored from the matrix, so a byte for each number is enough.
    graph = usearch.index.Index(ndim=dimensions, metric="cos", dtype="i8")
    cache = Cache("graphs")
    key = content_key("hnsw 1", usearch.__version__, str(size), matrix.tobytes())
    if (saved := cache.get(key)) is not None:
        graph.load(saved)
        return graph
    for start in range(0, size, _GRAPH_CHUNK):
        progress(_GRAPH_TASK, start, size)
        rows = np.arange(start, min(size, start + _GRAPH_CHUNK))
        # With more threads the graph, and so the answers, would differ from run to run.
        graph.add(rows, matrix[rows], threads=1)
    progress(_GRAPH_TASK, size, size)
    cache.put(key, bytes(graph.save() or b""))
    return graph


def standard_scores(scores: Floats, sample: slice = slice(None)) -> Floats:
    """How many deviations each score lies above the mean of its row, as a sample of the columns shows those."""
    usual = scores[..., sample]
    return np.asarray((scores - usual.mean(-1, keepdims=True)) / deviations(usual), np.float32)


def deviations(scores: Floats) -> Floats:
    """Each row's standard deviation, as a column to divide by: 1 where its scores differ only by rounding."""
    found = scores.std(-1, keepdims=True)
    return np.asarray(np.where(found > 1e-5, found, 1), np.float32)


def best_rows(scores: Floats, count: int) -> Rows:
    """Where the highest scores are, best first; the earlier of equals comes first."""
    lowest = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= lowest)
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
