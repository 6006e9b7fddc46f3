"""How close skills are in meaning to a request. A long one is also read by clause, since each may name another need."""

from collections.abc import Mapping, Sequence

import numpy as np

from .arrays import Floats, Rows, standard_scores
from .clauses import pieces
from .embedder import Embedder, Progress
from .vectors import Vectors, embed_cached

# Up to this many words a request is only read whole, which takes half the time.
_SHORT_WORDS = 24
# Enough skills to tell the mean and deviation of a score to within a few per cent.
_SAMPLE = 512
_TASK = "Embedding skills"


class SemanticScorer:
    def __init__(self, texts: Sequence[str], embedder: Embedder, progress: Progress) -> None:
        self._embedder = embedder
        self._progress = progress
        self._last: tuple[str, Floats] | None = None
        self._take(embed_cached(embedder, texts, _TASK, progress))

    def update(self, sources: Rows, fresh: Mapping[int, str]) -> None:
        matrix = self._vectors.matrix[sources]
        if fresh:
            matrix[list(fresh)] = embed_cached(self._embedder, list(fresh.values()), _TASK, self._progress)
        if not np.array_equal(matrix, self._vectors.matrix):
            self._take(matrix)

    def scores(self, text: str, rows: Rows, count: int) -> tuple[Rows, Floats]:
        """The `rows` and the `count` nearest to the text or a piece of it, with a standard score for each."""
        queries = self.vector_of(text)
        if len(text.split()) > _SHORT_WORDS:
            queries = np.concatenate([queries, self._embedder.embed(pieces(text))])
        rows = np.array(sorted(set(np.concatenate([rows, *self._vectors.nearest(queries, count)]).tolist())))
        usual = queries @ self._sample.T
        found = standard_scores(queries @ self._vectors.matrix[rows].T, usual)
        if len(queries) == 1:
            return rows, found[0]
        by_clause = standard_scores(_best_and_mean(found[1:]), _best_and_mean(standard_scores(usual[1:])))
        return rows, np.asarray((found[0] + by_clause) / 2, np.float32)

    def cosines_at(self, text: str, rows: Rows | slice) -> Floats:
        cosines: Floats = self._vectors.matrix[rows] @ self.vector_of(text)[0]
        return cosines

    def cosines(self, texts: Sequence[str]) -> Floats:
        cosines: Floats = (self._vectors.matrix @ self._embedder.embed(texts).T).T
        return cosines

    def vector_of(self, text: str) -> Floats:
        """The whole text's vector, as one row. One search asks for it several times."""
        last = self._last
        if not last or last[0] != text:
            last = self._last = text, self._embedder.embed([text])
        return last[1]

    def _take(self, matrix: Floats) -> None:
        self._vectors = Vectors(matrix, self._progress)
        self._sample = matrix[:: -(-len(matrix) // _SAMPLE)].copy()


def _best_and_mean(by_piece: Floats) -> Floats:
    """Adds each skill's best and mean score, as it may answer one piece well or the whole request fairly."""
    return np.asarray(by_piece.max(0) + by_piece.mean(0), np.float32)
