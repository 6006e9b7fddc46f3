"""Searching, testing search on a library's own requests, and suggesting edges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import edits, llm, log as logs, repository, routing, search as retrieval, workspace as ws

MAX_QUERY_CHARACTERS = 100_000

_TURNED_ROUND = {"needed_by": "depends_on", "specialized_by": "specializes"}


def search(
    session: ws.Session, text: str, k: int, depth: int, *, budget: int | None, wait: bool
) -> routing.SearchResult:
    """Searches, once the arguments are known to be usable."""
    if not text.strip():
        raise BadInput("the query is empty")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise BadInput(f"the query is over the limit of {MAX_QUERY_CHARACTERS:,} characters")
    if k < 1 or depth < 0:
        raise BadInput("k is at least 1, and depth at least 0")
    if budget is not None and budget < 1:
        raise BadInput("the budget is at least 1 token")
    with session.current():
        session.graph.require_skills()
        return routing.search(session, text, k, depth, budget, wait=wait)


def evaluate(session: ws.Session, paths: Sequence[Path], skills: Iterable[str], k: int) -> routing.Evaluation:
    """Runs the test requests in the files, or else those in the skills' own."""
    if k < 1:
        raise BadInput("k is at least 1")
    notes: list[str] = []
    with session.current():
        session.graph.require_skills()
        graph = session.graph
        chosen = {each.id: each for each in map(graph.find, skills)}
        if paths:
            cases = [case for path in paths for case in routing.file_cases(graph, path.expanduser(), notes)]
            cases = [case for case in cases if not chosen or case.skill in chosen]
        else:
            cases = list(routing.own_cases(graph, list((chosen or graph.skills).values()), notes))
        if long := next((case for case in cases if len(case.query) > MAX_QUERY_CHARACTERS), None):
            raise BadInput(f"{long.origin}: the request is over the limit of {MAX_QUERY_CHARACTERS:,} characters")
        if not cases:
            hint = 'write them in a skill\'s evals/evals.json, or name a file with lines of {"query", "skill"}'
            raise BadInput(f"there is no request to run; {notes[0] if notes else hint}")
        return routing.evaluate(session, cases, k, notes)


def suggest(
    session: ws.Session, names: Iterable[str] | None, endpoint: llm.Endpoint | None, workers: int
) -> list[retrieval.Suggestion]:
    """Pairs that have no edge and look related, best first. Tasks and prose type some, and a model the rest."""
    with session.current():
        session.graph.require_skills()
        only = None if names is None else [session.graph.find(name).id for name in names]
        index, known = session.index, edits.known_pairs(session)
        typed = [*_observed(session), *map(_as_suggestion, edits.prose_edges(session))]
    progress = session.options.progress
    found = retrieval.suggest(index, known=known, only=only, progress=progress, typed=typed)
    if endpoint is None:
        return found
    skills = {each.id: each for each in index.skills}
    observed, found = [each for each in found if each.observed], [each for each in found if not each.observed]
    asked = [_question_on(each, skills[each.source], skills[each.target]) for each in found]
    answers = edits.ask_model(llm.Client(endpoint), asked, progress, workers)
    answered = ((pair, answers.get(question.id)) for pair, question in zip(found, asked, strict=True))
    return observed + [_typed(pair, answer, endpoint.model) for pair, answer in answered if answer != "none"]


@dataclass(frozen=True)
class Applied:
    """The result of applying suggestions. `rollback(task=task)` undoes all of `entries`."""

    task: str
    entries: list[logs.LogEntry]
    refused: list[edits.Proposal]


def apply_suggestions(
    session: ws.Session, suggestions: Sequence[retrieval.Suggestion], task: str | None, actor: str | None
) -> Applied:
    """Logs each typed suggestion for a pair that has no edge yet, unless the gate refuses it."""
    task = task or f"suggest-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    typed = [(repository.Edge(each.source, each.type, each.target), each.reason) for each in suggestions if each.type]

    def build() -> list[logs.LogEntry]:
        known = set(map(frozenset, edits.known_pairs(session)))
        return [
            edits.edit_entry(session, "add", edge, None, edits.Evidence(why, task, None, actor))
            for edge, why in typed
            if frozenset(edge[::2]) not in known
        ]

    return Applied(task, *edits.commit_those_that_pass(session, build)) if typed else Applied(task, [], [])


def _observed(session: ws.Session) -> list[retrieval.Suggestion]:
    rows = sorted(session.all_rows("observed_edge"), key=lambda row: (-float(row[3]), row))
    return [
        retrieval.Suggestion(str(a), str(b), round(float(score), 4), _edge_type(str(type_)), str(reason), observed=True)
        for a, type_, b, score, reason in rows
    ]


def _question_on(pair: retrieval.Suggestion, source: repository.Skill, target: repository.Skill) -> edits.Question:
    said = [(source, f"{source.id} says", pair.reason)] if pair.from_prose else []
    for each in (source, target):
        said.append((each, f"{each.id} does", retrieval.what_it_does(each)))
        said.append((each, f"{each.id} needs", retrieval.what_it_needs(each)))
    return edits.pair_question(source, target, said)


def _typed(pair: retrieval.Suggestion, answer: str | None, model: str) -> retrieval.Suggestion:
    if answer is None:
        return replace(pair, type=None, reason=f"{pair.reason}; {model} gave no usable answer")
    source, target = (pair.target, pair.source) if answer in _TURNED_ROUND else (pair.source, pair.target)
    type_ = _edge_type(_TURNED_ROUND.get(answer, answer))
    return retrieval.Suggestion(source, target, pair.score, type_, f"typed by {model}; {pair.reason}")


def _as_suggestion(edge: edits.ProseEdge) -> retrieval.Suggestion:
    reason = f"read from prose at {edge.origin}: {edge.sentence}".removesuffix(": ")
    return retrieval.Suggestion(edge.source, edge.target, 1.0, _edge_type(edge.type), reason, from_prose=True)


def _edge_type(name: str) -> repository.EdgeType | None:
    return next((each for each in repository.EDGE_TYPES if each == name), None)
