"""Refuses params under which the rules would quietly conclude nonsense, such as a rate given in percent."""

from typing import get_args

from skilllog.dsl import BadInput

from ..workspace import Session
from .model import ActionName

_ACTIONS: tuple[str, ...] = get_args(ActionName)
_SHARES = ("health_drop", "merge_likeness", "failing_rate", "healthy_rate", "retire_rate", "validate_from", "high_risk")
_WEIGHTS = ("utility_weight", "redundancy_weight", "compatibility_weight", "failure_weight", "validation_weight")
_AMOUNTS = ("recent_days", "reworded_words", "least_failures", "retire_failures", "most_tokens", "most_lines")


def require_sound_params(session: Session) -> None:
    params = {name: param.value for name, param in session.program.params.items()}
    if not 0 <= float(params["alpha"]) < 1:
        raise BadInput("the param alpha must be 0 or more, and below 1")
    for name in (*_SHARES, "resemblance_floor", "least_scored", "bundled_share"):
        if not 0 <= float(params[name]) <= 1:
            raise BadInput(f"the param {name} is a share, from 0 to 1")
    for name in (*_WEIGHTS, *_AMOUNTS):
        if float(params[name]) < 0:
            raise BadInput(f"the param {name} cannot be negative")
    for name in str(params["skip"]).replace(",", " ").split():
        if name not in _ACTIONS:
            raise BadInput(f"there is no action `{name}` to skip; there are {', '.join(_ACTIONS)}")
