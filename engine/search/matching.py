"""The search index of an open library, and the facts that it lends to rules."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from .. import search  # lazily, since a check has no use for the index or for numpy
from ..facts import BulkInput, SourcedRows
from ..graph import SkillGraph
from ..repository import Skill
from .embedder import DEFAULT_MODEL, Embedder, ModelUnavailable, Progress

NO_MODEL = "none"

_SIMILAR_EACH = 10
# More new skills than this are worth embedding in the background.
_MAX_AWAITED = 100

# A model outlives a reload of the files.
_embedders: dict[str, Embedder] = {}
# How long after the start a search still waits. Enough to load a model and cached vectors.
PATIENCE_SECONDS = 5.0

# A second build, as after a reload, then finds the first one's vectors in the cache.
_one_at_a_time = threading.Lock()


class BackgroundIndex:
    """Builds an index in another thread, so that a server need not keep its client waiting for vectors."""

    def __init__(self, build: Callable[[Progress], search.Index]) -> None:
        from concurrent.futures import Future  # it brings in logging, which no check needs

        self.status = "starting"
        self._future = Future["search.Index"]()
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        # No daemon, since onnxruntime can abort a process that ends under it. `_report` stops the thread instead.
        threading.Thread(target=self._run, args=(build,), name="skilllog-vectors").start()

    def is_ready(self) -> bool:
        with suppress(TimeoutError):
            self._future.exception(max(self._deadline - time.monotonic(), 0))
        return self._future.done()

    def result(self) -> search.Index:
        """Waits for the index, and raises what its build raised."""
        return self._future.result()

    def _run(self, build: Callable[[Progress], search.Index]) -> None:
        try:
            with _one_at_a_time:
                index = build(self._report)
                index.search("skill", 1)  # all the work that the first search would do
            self._future.set_result(index)
        except BaseException as error:  # whoever asks for the result gets it
            self._future.set_exception(error)

    def _report(self, task: str, done: int, total: int | None) -> None:
        if not (self._future.done() or threading.main_thread().is_alive()):
            raise SystemExit
        self.status = f"{task}, {done / total:.0%}" if total else task


class Matching:
    """The search index, built on demand. `notice` says why it goes by words alone, if the user did not ask for that."""

    def __init__(self, graph: SkillGraph, model: str | None, progress: Progress) -> None:
        self._graph, self._progress = graph, progress
        self._model = model or os.environ.get("SKILLLOG_MODEL") or DEFAULT_MODEL
        self._index: search.Index | None = None
        self._by_words: search.Index | None = None
        self.notice: str | None = None
        self.similarities = BulkInput(self.similarity)
        self._background: BackgroundIndex | None = None

    @property
    def index(self) -> search.Index:
        if self._index is None:
            skills = list(self._graph.skills.values())
            background, self._background, self._by_words = self._background, None, None
            if background and skills:
                index = background.result()
                index.update(skills)
            else:
                index = self._build(skills, self._progress)
            self._index = index
        return self._index

    def prepare(self) -> None:
        """Starts to build the index in the background, unless it is built or needs no model."""
        if not (self._background or self._index or self._model.lower() == NO_MODEL) and self._graph.skills:
            self._background = BackgroundIndex(partial(self._build, list(self._graph.skills.values())))

    def available_index(self, *, wait: bool) -> tuple[search.Index, str | None]:
        """The index with its notice. Without `wait`, one by words alone stands in while vectors are being made."""
        if not wait:
            self.prepare()
            if self._background and not self._background.is_ready():
                self._by_words = self._by_words or search.Index(list(self._graph.skills.values()), None)
                return self._by_words, f"matching by words alone until the model is ready ({self._background.status})"
        return self.index, self.notice

    def follow(self, graph: SkillGraph) -> None:
        """Takes in the skills that have come, gone or changed."""
        self._graph = graph
        self.similarities.forget()
        if self._by_words:
            self._by_words.update(list(graph.skills.values()))
        known = len(self._index.skills) if self._index else 0
        if known and 0 < len(graph.skills) <= known + _MAX_AWAITED:
            self.index.update(list(graph.skills.values()))
        else:
            self._index = None

    def similarity(self) -> SourcedRows:
        origin = "the embedding model" if self.index.embedder else "shared words"
        for (source, target), score in search.similar_pairs(self.index, _SIMILAR_EACH, self._progress).items():
            yield from (((source, target, score), origin), ((target, source, score), origin))

    def _build(self, skills: Sequence[Skill], progress: Progress) -> search.Index:
        embedder = self._embedder(progress) if skills else None
        is_other = self._model != DEFAULT_MODEL
        traits = search.measure_traits(embedder) if embedder and is_other else search.ModelTraits()
        return search.Index(skills, embedder, progress, traits)

    def _embedder(self, progress: Progress) -> Embedder | None:
        if (model := self._model).lower() == NO_MODEL:
            return None
        if model not in _embedders:
            try:
                _embedders[model] = search.open_embedder(model, progress)
            except ModelUnavailable as fault:
                if model != DEFAULT_MODEL:
                    raise
                self.notice = f"matching by words alone: {fault}"
        return _embedders.get(model)
