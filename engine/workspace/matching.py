"""The search index of an open library, and the facts that it lends to rules."""

from __future__ import annotations

import os
from functools import cached_property

from .. import search
from ..facts import BulkInput, SourcedRows
from ..graph import SkillGraph
from .options import Options

NO_MODEL = "none"

_SIMILAR_EACH = 10

# A model outlives a reload of the files.
_embedders: dict[str, search.Embedder] = {}


class Matching:
    """The search index, built on demand. `notice` says why it goes by words alone, if the user did not ask for that."""

    def __init__(self, graph: SkillGraph, options: Options) -> None:
        self._graph, self._options = graph, options
        self.notice: str | None = None
        self.similarities = BulkInput(self.similarity)

    @cached_property
    def index(self) -> search.Index:
        return search.Index(list(self._graph.skills.values()), self._embedder(), self._options.progress)

    def follow(self, graph: SkillGraph) -> None:
        """Takes in the skills that have come, gone or changed."""
        self._graph = graph
        self.similarities.forget()
        if "index" in vars(self) and graph.skills and self.index.skills:
            self.index.update(list(graph.skills.values()))
        else:
            vars(self).pop("index", None)

    def similarity(self) -> SourcedRows:
        origin = "the embedding model" if self.index.embedder else "shared words"
        for source, target, score in self.index.similar_pairs(_SIMILAR_EACH):
            yield from (((source, target, score), origin), ((target, source, score), origin))

    def _embedder(self) -> search.Embedder | None:
        model = self._options.model or os.environ.get("SKILLLOG_MODEL") or search.DEFAULT_MODEL
        if model.lower() == NO_MODEL or not self._graph.skills:
            return None
        if model not in _embedders:
            try:
                _embedders[model] = search.open_embedder(model, self._options.progress)
            except search.ModelUnavailable as fault:
                if model != search.DEFAULT_MODEL:
                    raise
                self.notice = f"matching by words alone: {fault}"
        return _embedders.get(model)
