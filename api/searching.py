"""Finding skills, and the edges that a library might have."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from skilllog.dsl import BadInput
from skilllog.engine import edits, llm, log as logs, repository, search as retrieval, workspace as ws

from .base import LibraryBase
from .editing import Proposal

MOST_QUERY_CHARACTERS = 100_000


@dataclass(frozen=True)
class Applied:
    """The result of applying suggestions. `rollback(task=task)` undoes all of `entries`."""

    task: str
    entries: list[logs.LogEntry]
    refused: list[Proposal]


class Searching(LibraryBase):
    def search(
        self, text: str, k: int = 5, depth: int = 2, *, budget: int | None = None, wait: bool = True
    ) -> ws.SearchResult:
        """The best `k` matches, their neighbours within `depth` edges, and what conflicts with them.

        `fits` says whether any skill serves the text. `bundle` is what to load, within `budget` tokens if given.
        Without `wait`, it answers by words while vectors are made in the background, and `notice` says so.
        """
        if not text.strip():
            raise BadInput("the query is empty")
        if len(text) > MOST_QUERY_CHARACTERS:
            raise BadInput(f"the query is over the limit of {MOST_QUERY_CHARACTERS:,} characters")
        if k < 1 or depth < 0:
            raise BadInput("k is at least 1, and depth at least 0")
        if budget is not None and budget < 1:
            raise BadInput("the budget is at least 1 token")
        with self._session.current():
            self.require_skills()
            return ws.search(self._session, text, k, depth, budget, wait=wait)

    def prepare_search(self) -> None:
        """Starts to load the model and embed the skills in the background."""
        with self._session.current():
            self._session.matching.prepare()

    @property
    def model_notice(self) -> str | None:
        """Why matching has gone by words alone, where the model could not be had."""
        return self._session.matching.notice

    def suggest(
        self, skills: Iterable[str] | None = None, *, endpoint: llm.Endpoint | None = None, workers: int = 4
    ) -> list[retrieval.Suggestion]:
        """Pairs that have no edge and look related, best first. Prose types some; with an endpoint, a model all."""
        session = self._session
        names = [skills] if isinstance(skills, str) else skills
        with session.current():
            self.require_skills()
            only = None if names is None else [session.graph.find(name).id for name in names]
            index, known = session.index, edits.known_pairs(session)
            from_prose = list(map(_as_suggestion, edits.prose_edges(session)))
        client = llm.Client(endpoint) if endpoint else None
        return retrieval.suggest(
            index,
            client,
            known=known,
            only=only,
            workers=workers,
            progress=session.options.progress,
            from_prose=from_prose,
        )

    def apply_suggestions(self, suggestions: Sequence[retrieval.Suggestion], *, task: str | None = None) -> Applied:
        """Adds the typed suggestions that pass the invariants, as one task."""
        session = self._session
        task = task or f"suggest-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"

        def build() -> list[logs.LogEntry]:
            known = set(map(frozenset, edits.known_pairs(session)))
            return [
                edits.edit_entry(
                    session,
                    "add",
                    repository.Edge(each.source, each.type, each.target),
                    None,
                    self._evidence(each.reason, task),
                )
                for each in suggestions
                if each.type and frozenset((each.source, each.target)) not in known
            ]

        if not any(each.type for each in suggestions):
            return Applied(task, [], [])
        entries, refused = edits.commit_those_that_pass(session, build)
        return Applied(task, entries, [Proposal(False, each.breaches, [], [], each.entries) for each in refused])


def _as_suggestion(edge: edits.ProseEdge) -> retrieval.Suggestion:
    type_ = next((each for each in repository.EDGE_TYPES if each == edge.type), None)
    reason = f"read from prose at {edge.origin}: {edge.sentence}".removesuffix(": ")
    return retrieval.Suggestion(edge.source, edge.target, 1.0, type_, reason, from_prose=True)
