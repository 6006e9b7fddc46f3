"""Incremental view maintenance: what a change of facts does to derived relations, from the changed rows outward.

Plain relations use delete and rederive (DRed). Min, max and algorithm relations are compared before and after, over
the keys that the change can reach.
"""

from collections.abc import Collection, Iterable, Mapping

from skilllog.dsl import Relation, Row, Value, Var, atoms_of

from ..facts import Change, Changes
from ..limits import TooMuchWork
from .lookup import LOCAL_ALGORITHMS, HypotheticalLookup, Lookup, key_of
from .solver import masking

Rows = Mapping[str, Collection[Row]]


def consequences(after: HypotheticalLookup, wanted: Iterable[str]) -> Changes:
    """The exact change of each affected relation, up to the wanted ones. Raises TooMuchWork where that is not small."""
    program, found = after.program, dict[str, Change]()
    relevant = program.upstream(wanted) & after.affected
    for stratum in (stratum for stratum in program.strata if stratum[0] in relevant):
        members = [program.relations[id_] for id_ in stratum]
        if all(each.reads.isdisjoint(found) and each.id not in after.changes for each in members):
            changes = dict.fromkeys(stratum, Change())
        elif members[0].algorithm:
            changes = {stratum[0]: _algorithm_change(members[0], after)}
        elif any(each.best for each in members):
            changes = {each.id: _best_change(each, found, after) for each in members}
        else:
            changes = _delete_and_rederive(members, found, after)
        for id_, change in changes.items():
            after.set_change(id_, change)
        found |= {id_: change for id_, change in changes.items() if change}
    return after.derived


def _delete_and_rederive(members: list[Relation], below: Changes, after: HypotheticalLookup) -> dict[str, Change]:
    before = after.actual
    deleted: dict[str, set[Row]] = {each.id: set() for each in members}
    newest = {each.id: _touched(each, below, after, before) for each in members}
    while any(newest.values()):
        for id_, rows in newest.items():
            deleted[id_] |= rows
        newest = {each.id: _heads(each, before, newest, {}) - deleted[each.id] for each in members}

    inserted: dict[str, dict[Row, str]] = {each.id: {} for each in members}
    for id_, rows in deleted.items():
        after.set_change(id_, Change(removed=rows))
    newest = {
        each.id: after.derivable(each, deleted[each.id]) | _touched(each, below, after, after) for each in members
    }
    while any(newest.values()):
        for each in members:
            rows = newest[each.id] = newest[each.id].difference(inserted[each.id])
            rows -= before.holding(each, rows - deleted[each.id])
            inserted[each.id].update(dict.fromkeys(rows, ""))
            after.set_change(each.id, Change(inserted[each.id], deleted[each.id]))
        newest = {each.id: _heads(each, after, newest, {}) for each in members}
    return {id_: _difference(rows, inserted[id_]) for id_, rows in deleted.items()}


def _touched(relation: Relation, below: Changes, after: HypotheticalLookup, side: Lookup) -> set[Row]:
    """The rows that hold on one side, before or after, by a fact or a derivation that the other side may lack."""

    def own(change: Change) -> Collection[Row]:
        return change.added if side is after else change.removed

    read = {id_: change for id_, change in below.items() if id_ in relation.reads}
    # Inside a negation or an aggregate, a row can work either way.
    either = {id_: (*change.added, *change.removed) for id_, change in read.items()}
    rows = _heads(relation, side, {id_: own(change) for id_, change in read.items()}, either)
    return rows.union(own(after.changes.get(relation.id, Change())))


def _heads(relation: Relation, side: Lookup, positive: Rows, nested: Rows) -> set[Row]:
    """What the rules derive with one of these rows, in a plain atom or inside a negation or an aggregate."""
    found: set[Row] = set()
    for clause in relation.clauses:
        for atom, around in atoms_of(clause.body):
            if rows := (nested if around else positive).get(atom.relation):
                given, body = atom.args, tuple(each for each in clause.body if each is not atom)
                if around:
                    outer = masking(tuple(not isinstance(arg, Var) or arg in around.reads for arg in given))
                    given, rows = outer(given), set(map(outer, rows))
                found |= side.solver.plan(given, body, clause.head)(side.tables, side.solver.watch.meter(rows))
    return found


def _best_change(relation: Relation, below: Changes, after: HypotheticalLookup) -> Change:
    sides = after.actual, after
    keys = {key_of(relation, row) for side in sides for row in _touched(relation, below, after, side)}
    if keys and after.is_recursive(relation):
        raise TooMuchWork
    return _difference(*({row for key in keys for row in side.rows(relation, key)} for side in sides))


def _algorithm_change(relation: Relation, after: HypotheticalLookup) -> Change:
    assert relation.algorithm
    (name, graph), before = relation.algorithm, after.actual
    change, nodes = after.derived[graph], set[Value]()
    for edges, side in ((change.added, after), (change.removed, before)) if name in LOCAL_ALGORITHMS else ():
        component: set[Value] = set()
        for source, target in edges:
            component = component if source in component else side.strong_component(graph, source)
            if target in component:
                nodes |= component
            elif name == "strong_components":  # an end can be new to the graph, or leave it
                nodes |= component | side.strong_component(graph, target)
    if name in LOCAL_ALGORITHMS and not nodes:
        return Change()
    return _difference(*({*side.run_algorithm(relation, nodes or None), *relation.facts} for side in (before, after)))


def _difference(old: Collection[Row], new: Collection[Row]) -> Change:
    return Change({row: "" for row in new if row not in old}, {row for row in old if row not in new})
