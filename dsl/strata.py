"""Orders relations so that a negation, a set, an aggregate or an algorithm reads only finished ones."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from .clauses import Aggregate, atoms_of
from .diagnostics import Diagnostics
from .program import Relation
from .source import Span

Node = TypeVar("Node")


class _Dependency(NamedTuple):
    """A rule's read of a relation. `whole` says how it reads all rows at once, and is empty for row by row."""

    relation: str
    whole: str
    span: Span


def stratify(relations: Mapping[str, Relation], diagnostics: Diagnostics) -> tuple[tuple[str, ...], ...]:
    needs = {id_: list(_dependencies(relation)) for id_, relation in relations.items()}
    graph = {id_: [need.relation for need in needs[id_]] for id_ in relations}
    strata = tuple(strong_components(graph))
    stratum_of = {id_: stratum for stratum in strata for id_ in stratum}
    for id_ in relations:
        for need in needs[id_]:
            if need.whole and stratum_of[id_] is stratum_of[need.relation]:
                back = [relations[step].name for step in _shortest_path(graph, need.relation, id_)]
                steps = [f"{back[-1]} needs {need.whole} {back[0]}", *(f"{a} needs {b}" for a, b in pairwise(back))]
                message = ", and ".join(steps) if len(steps) > 1 else f"{steps[0]}, and so goes round in a circle"
                hint = f"`{back[0]}` must be complete before it is read this way, so it cannot depend on the result"
                if need.whole.endswith(("min over", "max over")):
                    hint += "; to keep the best value while recursing, declare a column such as `cost: min Number`"
                diagnostics.error("stratification", message, need.span, hint)
    return strata


def strong_components(graph: Mapping[Node, Sequence[Node]]) -> Iterator[tuple[Node, ...]]:
    """Tarjan's algorithm: each component comes after those that it reaches. igraph's import would cost more than it."""
    place = {node: number for number, node in enumerate(graph)}
    low: dict[Node, float] = {}
    stack: list[Node] = []
    # A loop, since a chain of relations can be longer than Python's stack.
    walk: list[tuple[Node | None, int, Iterator[Node]]] = [(None, 0, iter(graph))]
    while walk:
        node, depth, successors = walk[-1]
        if (new := next((each for each in successors if each not in low), None)) is not None:
            low[new] = len(stack)
            walk.append((new, len(stack), iter(graph[new])))
            stack.append(new)
        elif walk.pop() and node is not None:
            low[node] = min([depth, *(low[each] for each in graph[node])])
            if low[node] == depth:
                members, stack[depth:] = stack[depth:], []
                low.update(dict.fromkeys(members, math.inf))
                yield tuple(sorted(members, key=place.__getitem__))


def _shortest_path(graph: Mapping[str, Sequence[str]], start: str, end: str) -> list[str]:
    import igraph

    found = igraph.Graph.ListDict(dict(graph), directed=True)
    return list(found.vs[found.get_shortest_path(start, end)]["name"])


def _dependencies(relation: Relation) -> Iterator[_Dependency]:
    if relation.algorithm:
        yield _Dependency(relation.algorithm.graph, f"{relation.algorithm.name} of", relation.span)
    for rule in relation.rules:
        for condition in rule.conditions:
            for atom, around in atoms_of(condition.literals):
                if isinstance(around, Aggregate):
                    whole = f"a {around.function} over"
                else:
                    whole = "" if around is None else "not" if condition.denies else "a set of"
                yield _Dependency(atom.relation, whole, atom.span)
