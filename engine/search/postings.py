"""An inverted index of each word's weight in each text, and the two ways of weighing: BM25 and TF-IDF."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..files.cache import Cache, content_key
from .arrays import Floats, Rows, cached_arrays
from .embedder import Progress
from .words import stems, stems_of_each

# Change this whenever the same texts would give other weights.
_BM25_VERSION = "bm25 2"
_K1, _B = 1.5, 0.75
_TASK = "Indexing words"
# A word in more texts than this weighs little, and to follow it from every text would cost their number squared.
_MAX_TEXTS_PER_WORD = 2000


class Postings:
    def __init__(self, size: int, words: Sequence[str], starts: NDArray[Any], rows: NDArray[Any], weights: Floats):
        """The texts with word `n` are `rows[starts[n] : starts[n + 1]]`."""
        self._size = size
        self._columns = dict(zip(words, range(len(words)), strict=True))
        self._starts, self._rows, self._weights = starts, rows, weights

    def dot(self, query: Mapping[str, float]) -> Floats:
        scores = np.zeros(self._size, np.float32)
        for _, rows, products in self._products(query):
            scores[rows] += products
        return scores

    def cells(self, query: Mapping[str, float], wanted: Rows) -> Floats:
        """The terms that `dot` adds up: a row for each word of the query, and a column for each wanted text."""
        # All other texts fall into a last column, which is dropped.
        places = np.full(self._size, len(wanted))
        places[wanted] = np.arange(len(wanted))
        cells = np.zeros((len(query), len(wanted) + 1), np.float32)
        for number, rows, products in self._products(query):
            cells[number, places[rows]] = products
        return cells[:, :-1]

    def _products(self, query: Mapping[str, float]) -> Iterator[tuple[int, NDArray[Any], Floats]]:
        for number, (word, weight) in enumerate(query.items()):
            if (column := self._columns.get(word)) is not None:
                span = slice(self._starts[column], self._starts[column + 1])
                yield number, self._rows[span], weight * self._weights[span]


class Bm25(Postings):
    """A BM25 index. Replaced texts are kept beside the arrays, and weighed by the library's earlier counts."""

    def __init__(self, size: int, words: Sequence[str], arrays: Sequence[NDArray[Any]], mean_length: float) -> None:
        super().__init__(size, words, *arrays)
        self._mean_length = mean_length or 1.0
        self._replaced: dict[int, dict[str, float]] = {}

    def update(self, sources: Rows, fresh: Mapping[int, str]) -> None:
        """Replaces some texts. `sources` gives the row that each text had before, or -1 where it is in `fresh`."""
        moved, kept = np.full(self._size, -1, np.int32), np.flatnonzero(sources >= 0)
        moved[sources[kept]] = kept
        rows = moved[self._rows]
        dropped = np.flatnonzero(rows < 0)
        self._size, self._starts = len(sources), self._starts - np.searchsorted(dropped, self._starts)
        self._rows, self._weights = np.delete(rows, dropped), np.delete(self._weights, dropped)
        self._replaced = {int(moved[row]): weights for row, weights in self._replaced.items() if moved[row] >= 0}
        for row, text in fresh.items():
            words = stems(text)
            damping = _K1 * (1 - _B + _B * len(words) / self._mean_length)
            self._replaced[row] = {word: self._rarity(word) * n / (n + damping) for word, n in Counter(words).items()}

    def _rarity(self, word: str) -> float:
        column = self._columns.get(word)
        spread = 1 if column is None else 1 + int(self._starts[column + 1] - self._starts[column])
        return math.log(1 + (self._size - spread + 0.5) / (spread + 0.5))

    def _products(self, query: Mapping[str, float]) -> Iterator[tuple[int, NDArray[Any], Floats]]:
        yield from super()._products(query)
        for number, (word, weight) in enumerate(query.items()) if self._replaced else ():
            found = {row: weight * weights[word] for row, weights in self._replaced.items() if word in weights}
            yield number, np.array(list(found), np.intp), np.array(list(found.values()), np.float32)


def bm25_query(text: str) -> dict[str, float]:
    """Weighs a query's words. One that a long request repeats counts for more, but not in proportion."""
    return {word: math.sqrt(count) for word, count in Counter(stems(text)).items()}


def bm25_postings(texts: Sequence[str], progress: Progress) -> Bm25:
    """Indexes texts with bm25s. The weights are cached as plain arrays, so that a later process need not import it."""
    key = content_key(_BM25_VERSION, *texts)
    words, lengths, *arrays = cached_arrays(Cache("words"), key, lambda: _bm25_arrays(texts, progress))
    return Bm25(len(texts), words.tobytes().decode().split(), arrays, float(lengths.sum()) / max(len(texts), 1))


def _bm25_arrays(texts: Sequence[str], progress: Progress) -> list[NDArray[Any]]:
    import bm25s

    progress(_TASK, 0, len(texts))
    documents = stems_of_each(texts)
    columns = {word: column for column, word in enumerate(sorted(set().union(*documents)))}
    arrays = [np.empty(0, np.int32)] * 3
    if columns:
        index = bm25s.BM25(k1=_K1, b=_B, method="lucene")
        numbered = [list(map(columns.__getitem__, document)) for document in documents]
        index.index((numbered, columns), create_empty_token=False, show_progress=False)
        arrays = [index.scores[name] for name in ("indptr", "indices", "data")]
    progress(_TASK, len(texts), len(texts))
    return [np.frombuffer(" ".join(columns).encode(), np.uint8), np.array(list(map(len, documents))), *arrays]


class TfIdf:
    """The cosine of two texts' words. Unlike BM25, it is symmetric and lies in 0..1."""

    def __init__(self, texts: Sequence[str]) -> None:
        documents = stems_of_each(texts)
        self._size = len(texts)
        self._spread = Counter(word for document in documents for word in set(document))
        self.weights = list(map(self._weigh, documents))
        by_word: dict[str, list[tuple[int, float]]] = {}
        for row, weighed in enumerate(self.weights):
            for word, weight in weighed.items():
                if self._spread[word] <= _MAX_TEXTS_PER_WORD:
                    by_word.setdefault(word, []).append((row, weight))
        cells = np.array([cell for column in by_word.values() for cell in column]).reshape(-1, 2)
        starts = np.cumsum([0, *map(len, by_word.values())])
        rows, weights = cells[:, 0].astype(np.intp), cells[:, 1].astype(np.float32)
        self._postings = Postings(len(texts), list(by_word), starts, rows, weights)

    def cosines(self, text: str) -> Floats:
        return self._postings.dot(self._weigh(stems(text)))

    def _weigh(self, words: Sequence[str]) -> dict[str, float]:
        weights = {
            word: (1 + math.log(count)) * (1 + math.log((1 + self._size) / (1 + self._spread[word])))
            for word, count in Counter(words).items()
        }
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}
