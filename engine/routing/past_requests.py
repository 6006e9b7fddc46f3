"""Which of the requests that runs were logged with search learns from."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from skilllog.dsl import BadInput

from .. import search

if TYPE_CHECKING:
    from ..datalog import Answers
    from ..workspace import Session

_AMOUNTS = ("learning_weight", "invoked_weight")

_derived: WeakKeyDictionary[Session, tuple[Counter[str], search.UsageHistory]] = WeakKeyDictionary()


def past_requests(session: Session, source: Answers) -> search.UsageHistory:
    """What the rules say that each skill was used for, worked out again only when a fact has changed."""
    revisions = session.store.revisions
    if session not in _derived or _derived[session][0] != revisions:
        _derived[session] = revisions.copy(), _derive(session, source)
    return _derived[session][1]


def _derive(session: Session, source: Answers) -> search.UsageHistory:
    params = {name: float(session.program.params[name].value) for name in _AMOUNTS}
    if negative := next((name for name, value in params.items() if value < 0), None):
        raise BadInput(f"the param {negative} cannot be negative")
    if not params["learning_weight"]:
        return search.UsageHistory()
    weights: dict[tuple[str, str, bool], float] = {}
    for skill, request, weight, _ in source.rows(session.program.bundled("used_for"), (None, None, None, None)):
        if weight and str(request).strip():
            key = str(skill), str(request), float(weight) > 0
            weights[key] = weights.get(key, 0) + float(weight)
    found = sorted(search.PastRequest(skill, request, weight) for (skill, request, _), weight in weights.items())
    return search.UsageHistory(tuple(found), params["learning_weight"])
