"""Lets values flow from nodes to channels to nodes, in time that grows with the rows and not with the pairs.

value(n) = (1 - share) * own(n) + share * the greatest value of another node that gives a channel which n takes.

This is policy iteration: choose each node's best parent, work out exactly what those choices give, and repeat until no
choice improves. Plain iteration would need thousands of rounds as the share nears 1.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skilllog.dsl import Row

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Numbers = NDArray[np.float64]
    Indexes = NDArray[np.int64]

_TOLERANCE = 1e-12
_DIGITS = 10
_MAX_DOUBLINGS = 60
_MAX_PATH_LENGTH = 5


def spread(rows: Sequence[Row]) -> Iterator[Row]:
    """Gives (node, value, parent) for each node with a parent, from sorted (node, own, share, side, channel) rows."""
    import numpy as np

    last = {row[0]: row for row in rows}
    nodes, number = list(last), {node: place for place, node in enumerate(last)}
    channels = {channel: place for place, channel in enumerate({row[4] for row in rows})}
    own, share = (np.array([row[column] for row in last.values()], float) for column in (1, 2))
    gives, takes = (
        np.array(sorted({(number[row[0]], channels[row[4]]) for row in rows if row[3] == side}), int).reshape(-1, 2)
        for side in ("gives", "takes")
    )
    everyone, parents = np.arange(len(nodes)), _best_parents(own, gives, takes, len(channels))
    is_fed = parents != everyone
    share = np.where(is_fed, share.clip(0, 1), 0)
    while True:
        values = _values(own, share, parents)
        best = _best_parents(values, gives, takes, len(channels))
        if not (is_better := values[best] > values[parents] + _TOLERANCE * max(1, abs(own).max(initial=0))).any():
            break
        parents = np.where(is_better, best, parents)
    for node in everyone[is_fed].tolist():
        yield nodes[node], round(float(values[node]), _DIGITS) + 0.0, nodes[parents[node]]


def spread_path(rows: Sequence[Row], result: Row) -> list[Row]:
    """The rows along the first steps by which a value came, from the node upstream."""
    parent_of = {node: parent for node, _, parent in spread(rows)}
    way: list[Row] = []
    node = result[0]
    for _ in range(_MAX_PATH_LENGTH):
        if (parent := parent_of.pop(node, None)) is None:
            break
        given = {row[4]: row for row in rows if row[0] == parent and row[3] == "gives"}
        taken = next(row for row in rows if row[0] == node and row[3] == "takes" and row[4] in given)
        way += [taken, given[taken[4]]]
        node = parent
    return way


def _best_parents(values: "Numbers", gives: "Indexes", takes: "Indexes", channels: int) -> "Indexes":
    """Each node's best parent, or itself if none. A channel's second best stands in where the best is the node."""
    import numpy as np

    order = np.argsort(-values, kind="stable")
    rank, none = np.argsort(order), len(values)
    first, second, best = np.full(channels, none), np.full(channels, none), np.full(none, none)
    giver, channel = rank[gives[:, 0]], gives[:, 1]
    np.minimum.at(first, channel, giver)
    np.minimum.at(second, channel, np.where(giver == first[channel], none, giver))
    taker, channel = takes[:, 0], takes[:, 1]
    np.minimum.at(best, taker, np.where(first[channel] == rank[taker], second[channel], first[channel]))
    return np.where(best == none, np.arange(none), order[best.clip(max=max(none - 1, 0))])


def _values(own: "Numbers", share: "Numbers", parents: "Indexes") -> "Numbers":
    """The values under these parents, by pointer doubling until what lies further upstream weighs nothing."""
    total, weight = (1 - share) * own, share
    for _ in range(_MAX_DOUBLINGS):
        if weight.max(initial=0) < _TOLERANCE**1.5:
            break
        total, weight, parents = total + weight * total[parents], weight * weight[parents], parents[parents]
    return total
