"""The vectors of texts, cached by content, and the search for the nearest of them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, cast

import numpy as np

from ..files.cache import Cache, content_key
from .arrays import Floats, Rows
from .embedder import Embedder, Progress

if TYPE_CHECKING:
    from usearch.index import BatchMatches, Index, Matches

_CACHE_BYTES = 512 * 2**20
# Vectors are stored this many at a time, so that a stopped run keeps what it did.
_CHUNK = 64
# Queries times vectors. Up to here, comparing them all takes about as long as building a graph would.
MAX_EXACT_COMPARISONS = 25_000_000
_MIN_QUERIES_FOR_THREADS = 64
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


class Vectors:
    """A nearest-neighbour index over rows of length 1, so that an inner product is a cosine."""

    def __init__(self, matrix: Floats, progress: Progress) -> None:
        self.matrix = matrix
        self._progress = progress

    def nearest(self, queries: Floats, count: int) -> list[Rows]:
        """The rows that are nearest to each query: exactly while that is fast, by HNSW beyond."""
        _load_runtime_first()
        from usearch.index import search

        if len(queries) * len(self.matrix) > MAX_EXACT_COMPARISONS:
            return self.roughly_nearest(queries, count)
        # Starting threads costs more than a short query's whole search.
        threads = 1 if len(queries) < _MIN_QUERIES_FOR_THREADS else 0
        count = min(count, len(self.matrix))
        return _rows(search(self.matrix, queries, count, "ip", exact=True, threads=threads))

    def roughly_nearest(self, queries: Floats, count: int) -> list[Rows]:
        return _rows(self._graph.search(queries, min(count, len(self.matrix))))

    @cached_property
    def _graph(self) -> Index:
        _load_runtime_first()
        import usearch
        from usearch.index import Index

        size, dimensions = self.matrix.shape
        # The graph only finds candidates, which are then scored from the matrix, so a byte for each number is enough.
        graph = Index(ndim=dimensions, metric="cos", dtype="i8")
        cache, key = Cache("graphs"), content_key("hnsw 1", usearch.__version__, str(size), self.matrix.tobytes())
        if (saved := cache.get(key)) is not None:
            graph.load(saved)
            return graph
        for start in range(0, size, _GRAPH_CHUNK):
            self._progress(_GRAPH_TASK, start, size)
            rows = np.arange(start, min(size, start + _GRAPH_CHUNK))
            # With more threads the graph, and so the answers, would differ from run to run.
            graph.add(rows, self.matrix[rows], threads=1)
        self._progress(_GRAPH_TASK, size, size)
        cache.put(key, bytes(graph.save() or b""))
        return graph


def _rows(found: Matches | BatchMatches) -> list[Rows]:
    """The rows found for each query, as a list even for a lone query, which usearch answers in another shape."""
    if found.keys.ndim == 1:
        return [found.keys.astype(np.intp)]
    counts = cast("BatchMatches", found).counts
    return [keys[:count].astype(np.intp) for keys, count in zip(found.keys, counts, strict=True)]


def _load_runtime_first() -> None:
    """Imports onnxruntime, which a later search may need, since loading it after usearch crashes the process."""
    with suppress(ImportError):
        import_module("onnxruntime")
