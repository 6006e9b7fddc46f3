"""What a change of facts does to derived relations, worked out from the changed rows outward.

A row can come or go only if one of its derivations touches a row that came or went. So each changed row is put into
each rule that reads it, and every head that results is looked up both before and after.
"""

from collections.abc import Iterable, Iterator, Mapping

from skilllog.dsl import Pattern, Relation, Row, atoms_of, unify

from .lookup import LOCAL_ALGORITHMS, Lookup, key_of
from .overlay import Change, Changes
from .solver import row_of


def consequences(before: Lookup, changes: Changes, wanted: Iterable[str]) -> Changes:
    """The exact change of each wanted relation that does change. Raises TooMuchWork where that is not small."""
    program, after, wanted = before.program, before.assuming(changes), set(wanted)
    relevant = program.upstream(wanted) & after.affected
    found: dict[str, Change] = {}
    with before.question():
        for stratum in (stratum for stratum in program.strata if stratum[0] in relevant):
            members = [program.relations[id_] for id_ in stratum]
            for id_, change in _stratum_changes(members, changes, found, before, after).items():
                after.settle(id_, change)
                if change.added or change.removed:
                    found[id_] = change
    return {id_: change for id_, change in found.items() if id_ in wanted}


def _stratum_changes(
    members: list[Relation], stated: Changes, below: Changes, before: Lookup, after: Lookup
) -> Changes:
    added: dict[str, dict[Row, str]] = {relation.id: {} for relation in members}
    removed: dict[str, set[Row]] = {relation.id: set() for relation in members}
    seen: dict[str, set[Pattern]] = {relation.id: set() for relation in members}
    newest = below
    while newest is below or newest:
        latest = {}
        for relation in members:
            given = stated.get(relation.id, Change()) if newest is below else Change()
            rows = (*given.added, *given.removed, *_suspects(relation, newest, before, after))
            suspects = {key_of(relation, row) for row in rows} - seen[relation.id]
            seen[relation.id] |= suspects
            old, new = (
                {row for each in suspects for row in side.matching(relation.id, each)} for side in (before, after)
            )
            if old != new:
                latest[relation.id] = change = Change(dict.fromkeys(new - old, ""), old - new)
                added[relation.id].update(change.added)
                removed[relation.id].update(change.removed)
        newest = latest
    return {id_: Change(added[id_], removed[id_]) for id_ in added}


def _suspects(relation: Relation, changes: Mapping[str, Change], before: Lookup, after: Lookup) -> Iterator[Pattern]:
    """Patterns that cover every row which these changes can make come or go in one step."""
    if relation.reads.isdisjoint(changes):
        return
    if relation.algorithm:
        yield from _algorithm_suspects(relation, changes[relation.algorithm.graph], before, after)
    for clause in relation.clauses:
        for atom, around in atoms_of(clause.body):
            change = changes.get(atom.relation)
            for rows, side in ((change.added, after), (change.removed, before)) if change else ():
                seeds = [values for row in rows if (values := unify(atom.args, row)) is not None]
                sides = [side]
                if around:  # inside a negation or an aggregate, a row can work either way
                    outer = {frozenset(item for item in each.items() if item[0] in around.reads) for each in seeds}
                    seeds, sides = [dict(each) for each in outer], [before, after]
                for lookup in sides:
                    for seed in seeds:
                        yield from (row_of(clause.head, each) for each in lookup.solver.solutions(clause.body, seed))


def _algorithm_suspects(relation: Relation, change: Change, before: Lookup, after: Lookup) -> Iterator[Pattern]:
    assert relation.algorithm
    rest = [None] * (relation.arity - 1)
    if relation.algorithm.name not in LOCAL_ALGORITHMS:
        yield (None, *rest)
        return
    for edges, side in ((change.added, after), (change.removed, before)):
        for source, target in edges:
            component = side.strong_component(relation.algorithm.graph, source)
            if target in component:
                yield from ((node, *rest) for node in component)
            elif relation.algorithm.name == "strong_components":  # an end can be new to the graph, or leave it
                yield from ((source, *rest), (target, *rest))
