"""The requests that skills were used for, as search takes them."""

from typing import NamedTuple


class PastRequest(NamedTuple):
    """A request that a skill served or, with a weight below 0, failed."""

    skill: str
    text: str
    weight: float


class UsageHistory(NamedTuple):
    """The skills' past requests. `strength` scales all that is learnt from the requests."""

    requests: tuple[PastRequest, ...] = ()
    strength: float = 1.0
