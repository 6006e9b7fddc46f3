"""An inverted index of the words of texts, and the two ways of weighing them: BM25 and TF-IDF."""

import io
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..files.cache import Cache, content_key
from .embedder import Progress
from .vectors import Floats, Rows
from .words import stems, stems_of_each

# Change this whenever the same texts would give other counts.
_VERSION = "counts 1"
_K1, _B = 1.5, 0.75
_TASK = "Indexing words"
# A word in more texts than this weighs little, and to follow it from every text would cost their number squared.
_MAX_TEXTS_PER_WORD = 2000


class Postings:
    """Each word's weight in each text. A cell is a word's column, a text's row and a count, in the order of columns."""

    def __init__(self, size: int, columns: dict[str, int], cells: Rows) -> None:
        self._size, self._columns, self._cells = size, columns, cells
        self._starts = np.searchsorted(cells[0], np.arange(len(columns) + 1, dtype=cells.dtype))
        self._spread = np.diff(self._starts)  # how many texts have each word
        self._weights = self._weigh(*cells).astype(np.float32)

    def dot(self, query: Mapping[str, float]) -> Floats:
        scores = np.zeros(self._size, np.float32)
        for _, rows, products in self._products(query):
            scores[rows] += products
        return scores

    def terms(self, query: Mapping[str, float], wanted: Rows) -> Floats:
        """What `dot` adds up: a row for each word of the query, and a column for each wanted text."""
        # All other texts fall into a last column, which is dropped.
        places = np.full(self._size, len(wanted))
        places[wanted] = np.arange(len(wanted))
        terms = np.zeros((len(query), len(wanted) + 1), np.float32)
        for number, rows, products in self._products(query):
            terms[number, places[rows]] = products
        return terms[:, :-1]

    def _products(self, query: Mapping[str, float]) -> Iterator[tuple[int, Rows, Floats]]:
        for number, (word, weight) in enumerate(query.items()):
            if (column := self._columns.get(word)) is not None:
                span = slice(self._starts[column], self._starts[column + 1])
                yield number, self._cells[1, span], weight * self._weights[span]

    def _weigh(self, columns: Rows, rows: Rows, counts: Rows) -> Floats:
        raise NotImplementedError


class Bm25(Postings):
    """BM25 as Lucene has it."""

    @classmethod
    def of(cls, texts: Sequence[str], progress: Progress) -> "Bm25":
        """Indexes texts, whose counts are cached."""
        cache, key = Cache("words"), content_key(_VERSION, *texts)
        if (data := cache.get(key)) is None:
            progress(_TASK, 0, len(texts))
            columns, stream = dict[str, int](), io.BytesIO()
            np.save(stream, _counted(dict(enumerate(texts)), columns))
            cache.put(key, data := stream.getvalue() + " ".join(columns).encode())
            progress(_TASK, len(texts), len(texts))
        cells = np.load(stream := io.BytesIO(data))
        return cls(len(texts), {word: column for column, word in enumerate(stream.read().decode().split())}, cells)

    def updated(self, sources: Rows, fresh: Mapping[int, str]) -> "Bm25":
        """The index with some texts replaced. `sources` gives each text's earlier row, or -1 where it is `fresh`."""
        moved, kept = np.full(self._size, -1), np.flatnonzero(sources >= 0)
        moved[sources[kept]] = kept
        cells, columns = self._cells.compress(moved[self._cells[1]] >= 0, axis=1), dict(self._columns)
        cells[1] = moved[cells[1]]
        added = _counted(fresh, columns)
        return Bm25(len(sources), columns, np.insert(cells, np.searchsorted(cells[0], added[0]), added, axis=1))

    def _weigh(self, columns: Rows, rows: Rows, counts: Rows) -> Floats:
        rarity = np.log(1 + (self._size - self._spread + 0.5) / (self._spread + 0.5))
        lengths = np.bincount(rows, counts, self._size)
        damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))
        return np.asarray(rarity[columns] * counts / (counts + damping[rows]))


def bm25_query(text: str) -> dict[str, float]:
    """Weighs a query's words. One that a long request repeats counts for more, but not in proportion."""
    return {word: math.sqrt(count) for word, count in Counter(stems(text)).items()}


class TfIdf(Postings):
    """The cosine of two texts' words. Unlike BM25, it is symmetric and lies in 0..1."""

    def __init__(self, texts: Sequence[str]) -> None:
        columns: dict[str, int] = {}
        super().__init__(len(texts), columns, _counted(dict(enumerate(texts)), columns))

    def cosines(self, text: str) -> Floats:
        counts = Counter(stems(text))
        spread = [self._spread[self._columns[word]] if word in self._columns else 0 for word in counts]
        weights = self._tf_idf(np.array(list(counts.values())), np.array(spread))
        weighed = zip(counts, (weights / np.linalg.norm(weights)).tolist(), spread, strict=True)
        return self.dot({word: weight for word, weight, texts in weighed if texts <= _MAX_TEXTS_PER_WORD})

    def lengths_of_sums(self, groups: Rows, factors: Floats) -> Floats:
        """The length of each group's sum of texts, where each text is in one group and counts by its factor."""
        (columns, rows, _), count = self._cells, groups.max() + 1
        pairs, places = np.unique(columns.astype(np.int64) * count + groups[rows], return_inverse=True)
        sums = np.bincount(places, factors[rows] * self._weights)
        return np.sqrt(np.bincount(pairs % count, sums**2, count)).astype(np.float32)

    def _weigh(self, columns: Rows, rows: Rows, counts: Rows) -> Floats:
        weights = self._tf_idf(counts, self._spread[columns])
        return np.asarray(weights / np.sqrt(np.bincount(rows, weights**2))[rows])

    def _tf_idf(self, counts: Rows, spread: Rows) -> Floats:
        return np.asarray((1 + np.log(counts)) * (1 + np.log((1 + self._size) / (1 + spread))))


def _counted(texts: Mapping[int, str], columns: dict[str, int]) -> Rows:
    """The cells of these texts, which are given by row. New words are added to `columns`."""
    documents = list(map(Counter, stems_of_each(texts.values())))
    words = np.fromiter((columns.setdefault(word, len(columns)) for each in documents for word in each), np.int32)
    counts = np.fromiter((count for each in documents for count in each.values()), np.int32)
    rows = np.repeat(np.array(list(texts), np.int32), list(map(len, documents)))
    return np.stack([words, rows, counts]).take(words.argsort(kind="stable"), axis=1)
