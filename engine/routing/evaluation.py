"""Runs test requests through search, and tells which skill takes another's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..workspace import Session
from .cases import RoutingCase
from .results import search

_TASK = "Running requests"
# How far down the right skill is looked for.
_MAX_RANK = 10


@dataclass(frozen=True)
class EvalCase:
    """One request's result. `found` is the first match, and `rank` is that of `skill`, if it is among the first ten."""

    query: str
    skill: str | None
    should_match: bool
    origin: str
    passed: bool
    found: str | None
    rank: int | None


@dataclass(frozen=True)
class Confusion:
    """Two skills that search confuses. `taken_by` came first for `count` requests that were meant for `skill`."""

    skill: str
    taken_by: str
    count: int


@dataclass(frozen=True)
class Evaluation:
    """The results of all test requests. `score` is the share of the cases that passed."""

    score: float
    passed: int
    failed: int
    confusions: list[Confusion]
    cases: list[EvalCase]
    notes: list[str]


def evaluate(session: Session, cases: Sequence[RoutingCase], k: int, notes: list[str]) -> Evaluation:
    """Runs the test requests.

    A request passes where its skill is among the first `k` matches, and one that is not for it where it is not.
    """
    results = []
    for done, case in enumerate(cases):
        session.options.progress(_TASK, done, len(cases))
        results.append(_run(session, case, k))
    session.options.progress(_TASK, len(cases), len(cases))
    missed = [each for each in results if each.should_match and not each.passed]
    taken = Counter((each.skill, each.found) for each in missed if each.skill and each.found)
    confusions = [Confusion(*pair, count) for pair, count in sorted(taken.items(), key=lambda item: (-item[1], item))]
    passed = sum(each.passed for each in results)
    return Evaluation(passed / len(results), passed, len(results) - passed, confusions, results, notes)


def _run(session: Session, case: RoutingCase, k: int) -> EvalCase:
    result = search(session, case.query, max(k, _MAX_RANK), 0)
    ids = [match.id for match in result.matches]
    rank = ids.index(case.skill) + 1 if case.skill in ids else None
    is_offered = bool(ids) if case.skill is None else rank is not None and rank <= k
    passed = is_offered if case.should_match else not (is_offered and result.fits)
    return EvalCase(*case, passed, next(iter(ids), None), rank)
