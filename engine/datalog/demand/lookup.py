"""Demand-driven evaluation: derives only the rows that a question touches, and caches them until an input changes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from operator import itemgetter

from skilllog.dsl import Location, Pattern, Program, Relation, Row, Value, ValueRefused, atoms_of

from ..algorithms import IMPLEMENTATIONS, Network
from ..facts import Change, Changes, Facts, OverlayFacts
from ..limits import TooMuchWork
from ..row_set import RowSet
from .solver import Mask, Solver, Table, mask_of
from .tabling import Tabling

# A node's rows depend only on its strong component, which can be found by walking from the node.
LOCAL_ALGORITHMS = frozenset({"cycles", "strong_components"})

_MAX_GOALS_KEPT = 500_000


class _Tables(dict[str, Table]):
    """Each relation's table, by its id, made when it is first read."""

    def __init__(self, make: Callable[[str], Table]) -> None:
        self._make = make

    def __missing__(self, id_: str) -> Table:
        return self.setdefault(id_, self._make(id_))


class Lookup:
    """Answers on demand as the evaluator would, or raises TooMuchWork. Call it only inside `question`."""

    def __init__(self, program: Program, facts: Facts, shared: "Lookup | None" = None) -> None:
        self.program, self.facts = program, facts
        self.solver: Solver = shared.solver if shared else Solver(program)
        self.tables = _Tables(lambda id_: self._new_table(program.relations[id_]))
        self._rounds: dict[str, dict[Row, int]] = defaultdict(dict)
        self._clock = count()
        # An algorithm's graph and rows, by the node that they were computed for; under None, all of them.
        self._computed: dict[str, dict[Value | None, tuple[Network, RowSet]]] = defaultdict(dict)
        self._depth = 0

    @contextmanager
    def question(self) -> Iterator[None]:
        """Spans one question, whose look-ups share a budget."""
        if not self._depth:
            if self.solver.watch.work and sum(map(len, self.tables.values())) > _MAX_GOALS_KEPT:
                self.forget(self.program.relations)
            self.solver.watch.start_question()
        self._depth += 1
        try:
            yield
        except (RecursionError, ValueRefused):
            raise TooMuchWork from None
        finally:
            self._depth -= 1

    def forget(self, inputs: Collection[str], foreseen: "HypotheticalLookup | None" = None) -> None:
        """Drops what rests on these changed inputs. Where `foreseen` knows a relation's change, applies it instead."""
        known = foreseen.derived if foreseen and foreseen.actual is self else {}
        unforeseen = self.program.downstream(set(inputs) - foreseen.changes.keys()) if foreseen else ()
        for id_ in self.program.downstream(inputs):
            self._rounds.pop(id_, None)
            self._computed.pop(id_, None)
            if id_ not in known or id_ in unforeseen:
                self.tables.pop(id_, None)
            elif id_ in self.tables:
                self.tables[id_].change(known[id_].added, known[id_].removed)

    def rows(self, relation: Relation, pattern: Pattern | None = None, limit: int | None = None) -> list[Row]:
        return sorted(self.tables[relation.id][pattern or (None,) * relation.arity])[:limit]

    def holding(self, relation: Relation, rows: Collection[Row]) -> set[Row]:
        """Those of the rows that hold."""
        if not self.is_recursive(relation):
            return self.derivable(relation, rows)
        return {row for row in rows if self.tables[relation.id][row]}

    def derivable(self, relation: Relation, rows: Collection[Row]) -> set[Row]:
        """Those of the rows that are stated, or that a rule derives in one step."""
        found = {row for row in rows if self._stated(relation.id, row)}
        for plan in self.solver.plans(relation.id, (True,) * relation.arity) if rows else ():
            found |= plan(self.tables, [row for row in rows if row not in found])
        return found

    def is_recursive(self, relation: Relation) -> bool:
        return len(self.program.stratum_of[relation.id]) > 1 or relation.id in relation.reads

    def round_of(self, relation: Relation, row: Row) -> int:
        """A number above those of the rows that one derivation of this row rests on, which is all a proof needs."""
        if row not in self._rounds[relation.id]:
            tabling = Tabling(self.solver, self.tables, self._stated, reuse=False)
            for id_, rows in tabling.solve(relation.id, self._widened(relation, row)).batches:
                rounds, now = self._rounds[id_], next(self._clock)
                rounds.update({each: now for each in rows if each not in rounds})
        return self._rounds[relation.id][row]

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        if row in relation.facts:
            return relation.facts[row].location
        return self.facts.origin(relation, row) if relation.kind == "input" else None

    def network(self, relation: Relation, row: Pattern) -> Network:
        """As much of an algorithm's graph as decides the rows that start like this one."""
        return self._computed_for(relation, row)[0]

    def run_algorithm(self, relation: Relation, nodes: Collection[Value] | None) -> RowSet:
        """An algorithm's rows for these nodes, which are whole strong components, or for None all its rows."""
        assert relation.algorithm
        graph, edges = self.program.relations[relation.algorithm.graph], set[Row]()
        if nodes is None:
            edges.update(self.rows(graph))
        else:
            for node in nodes:
                outward = self.tables[graph.id][node, None]
                inner = [edge for edge in outward if edge[1] in nodes]
                edges.update(inner or outward or self.rows(graph, (None, node)))  # a node needs an edge to be in it
        self.solver.watch.spend(len(edges))
        network = Network(edges)
        found = IMPLEMENTATIONS[relation.algorithm.name].rows(network)
        rows = RowSet(row for row in found if nodes is None or row[0] in nodes)
        self.solver.watch.spend(len(rows))
        self._computed[relation.id].update(dict.fromkeys([None] if nodes is None else nodes, (network, rows)))
        return rows

    def strong_component(self, graph: str, start: Value) -> set[Value]:
        """A node's strong component. It lies within the smaller of what the node reaches and what reaches it."""
        # Two breadth-first searches, against the edges (0) and along them (1). The first to finish is followed back.
        frontiers = [[start], [start]]
        came_from: list[dict[Value, list[Value]]] = [{start: []}, {start: []}]
        while frontiers[0] and frontiers[1]:
            side = int(len(came_from[1]) <= len(came_from[0]))
            goals = ((node, None) if side else (None, node) for node in frontiers[side])
            edges = [edge for goal in goals for edge in self.solver.watch.meter(self.tables[graph][goal])]
            frontiers[side] = list({edge[side] for edge in edges}.difference(came_from[side]))
            for edge in edges:
                came_from[side].setdefault(edge[side], []).append(edge[1 - side])
        component, waiting = {start}, [start]
        for node in waiting:
            new = set(came_from[side][node]) - component
            component |= new
            waiting += new
        return component

    def _new_table(self, relation: Relation) -> Table:
        has_best = any(self.program.relations[each].best for each in self.program.stratum_of[relation.id])
        if has_best and self.is_recursive(relation):
            raise TooMuchWork
        if has_best or relation.algorithm:
            return Table(partial(self._by_best if has_best else self._by_algorithm, relation))
        if not relation.clauses:
            return Table(lambda goal, _: self._stated(relation.id, goal))
        return Table(partial(self._by_tabling if self.is_recursive(relation) else self._by_rules, relation))

    def _stated(self, id_: str, goal: Pattern) -> set[Row]:
        """The matching rows that no rule derives."""
        relation = self.program.relations[id_]
        rows = set(self.facts.matching(relation, goal) if relation.kind == "input" else ())
        return rows.union(self.solver.written(id_).matching(goal)) if relation.facts else rows

    def _by_rules(self, relation: Relation, goal: Pattern, mask: Mask) -> set[Row]:
        rows, goals = self._stated(relation.id, goal), self.solver.watch.meter([goal])
        for plan in self.solver.plans(relation.id, mask):
            rows |= plan(self.tables, goals)
        return rows

    def _by_tabling(self, relation: Relation, goal: Pattern, _: Mask) -> set[Row]:
        wider = self._widened(relation, goal)
        answers = Tabling(self.solver, self.tables, self._stated, reuse=True).solve(relation.id, wider).answers
        for (id_, subgoal), rows in answers.items():
            self.tables[id_].keep(subgoal, mask_of(subgoal), rows)
        return answers[relation.id, goal] if wider == goal else answers[relation.id, wider] & {goal}

    def _widened(self, relation: Relation, goal: Pattern) -> Pattern:
        """Leaves open, in a goal for one row, the column that a closure walks along: one search then answers many."""
        if None in goal or relation.arity < 2 or self.program.stratum_of[relation.id] != (relation.id,):
            return goal
        steps = [(c.head, a.args) for c in relation.clauses for a, _ in atoms_of(c.body) if a.relation == relation.id]
        changed = {i for head, args in steps for i, arg in enumerate(args) if head[i] != arg}
        return _without(changed.pop(), goal) if len(changed) == 1 else goal

    def _by_best(self, relation: Relation, goal: Pattern, _: Mask) -> set[Row]:
        assert relation.best
        (column, keep), key = relation.best, key_of(relation, goal)
        rows = sorted(self._by_rules(relation, key, mask_of(key)), key=itemgetter(column), reverse=keep == "min")
        best = {key_of(relation, row): row for row in rows}
        return {row for row in best.values() if goal[column] in (None, row[column])}

    def _by_algorithm(self, relation: Relation, goal: Pattern, _: Mask) -> set[Row]:
        return self._stated(relation.id, goal).union(self._computed_for(relation, goal)[1].matching(goal))

    def _computed_for(self, relation: Relation, pattern: Pattern) -> tuple[Network, RowSet]:
        assert relation.algorithm
        node = pattern[0] if relation.algorithm.name in LOCAL_ALGORITHMS else None
        if node not in self._computed[relation.id]:
            nodes = None if node is None else self.strong_component(relation.algorithm.graph, node)
            self.run_algorithm(relation, nodes)
        return self._computed[relation.id][node]


class HypotheticalLookup(Lookup):
    """A look-up over changed facts. What the changes cannot reach is asked of the `actual` one.

    `derived` has the exact change of each relation that `consequences` has worked out.
    """

    def __init__(self, actual: Lookup, changes: Changes) -> None:
        super().__init__(actual.program, OverlayFacts(actual.facts, changes), shared=actual)
        self.actual, self.changes = actual, changes
        self.affected = actual.program.downstream(changes)
        self.derived: dict[str, Change] = {}

    @contextmanager
    def question(self) -> Iterator[None]:
        with self.actual.question():
            yield

    def set_change(self, id_: str, change: Change) -> None:
        """Reads the relation from now on as the actual one with this change, and derives no more of it."""
        self.derived[id_] = change
        self.tables.pop(id_, None)

    def _new_table(self, relation: Relation) -> Table:
        change = self.derived.get(relation.id)
        if change is None and relation.id in self.affected:
            return super()._new_table(relation)
        actual = self.actual.tables[relation.id]
        return Table(lambda goal, _: change.applied(actual[goal], goal)) if change else actual


def key_of(relation: Relation, row: Pattern) -> Pattern:
    """The row without its min or max column."""
    return _without(relation.best.column, row) if relation.best else row


def _without(column: int, pattern: Pattern) -> Pattern:
    return (*pattern[:column], None, *pattern[column + 1 :])
