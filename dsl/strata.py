"""Orders relations so that a negation, a set, an aggregate or an algorithm reads only finished ones."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from .clauses import Aggregate, atoms_of
from .diagnostics import Diagnostics
from .program import Relation
from .source import Span


class _Need(NamedTuple):
    """`whole` says how a rule reads all of the relation at once, and is empty where it reads row by row."""

    relation: str
    whole: str
    span: Span


def stratify(relations: Mapping[str, Relation], diagnostics: Diagnostics) -> tuple[tuple[str, ...], ...]:
    from igraph import Graph

    ids = list(relations)
    number = {id_: position for position, id_ in enumerate(ids)}
    needs = {id_: list(_needs(relation)) for id_, relation in relations.items()}
    arcs = [(number[id_], number[need.relation]) for id_ in ids for need in needs[id_]]
    graph = Graph(len(ids), arcs, directed=True)
    groups = graph.connected_components("strong")
    group_of, members = groups.membership, list(groups)
    for id_ in ids:
        for need in needs[id_]:
            if need.whole and group_of[number[id_]] == group_of[number[need.relation]]:
                back = [
                    relations[ids[step]].name for step in graph.get_shortest_path(number[need.relation], number[id_])
                ]
                steps = [f"{back[-1]} needs {need.whole} {back[0]}", *(f"{a} needs {b}" for a, b in pairwise(back))]
                message = ", and ".join(steps) if len(steps) > 1 else f"{steps[0]}, and so goes round in a circle"
                hint = f"`{back[0]}` must be complete before it is read this way, so it cannot depend on the result"
                if need.whole.endswith(("min over", "max over")):
                    hint += "; to keep the best value while recursing, declare a column such as `cost: min Number`"
                diagnostics.error("stratification", message, need.span, hint)
    between = {(group_of[b], group_of[a]) for a, b in arcs if group_of[a] != group_of[b]}
    order = Graph(len(members), sorted(between), directed=True).topological_sorting()
    return tuple(tuple(ids[member] for member in members[group]) for group in order)


def _needs(relation: Relation) -> Iterator[_Need]:
    if relation.algorithm:
        yield _Need(relation.algorithm.graph, f"{relation.algorithm.name} of", relation.span)
    for rule in relation.rules:
        for condition in rule.conditions:
            for atom, around in atoms_of(condition.literals):
                if isinstance(around, Aggregate):
                    whole = f"a {around.function} over"
                else:
                    whole = "" if around is None else "not" if condition.denies else "a set of"
                yield _Need(atom.relation, whole, atom.span)
