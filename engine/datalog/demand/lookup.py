"""Demand-driven evaluation: derives only the rows that a question touches, and caches them until an input changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, count
from typing import cast

from skilllog.dsl import Location, Pattern, Program, Relation, Row, Value, ValueRefused, atoms_of

from ..algorithms import IMPLEMENTATIONS, Network
from ..facts import Facts
from ..row_set import RowSet
from .overlay import Change, Changes, OverlayFacts
from .solver import Mask, Plan, Solver, Table, TooMuchWork, mask_of, masking
from .tabling import Tabling

# A node's rows depend only on its strong component, which can be found by walking from the node.
LOCAL_ALGORITHMS = frozenset({"cycles", "strong_components"})

_MAX_GOALS_KEPT = 500_000
# A batch of goals is widened where that leaves at most this share of them.
_WIDENED_SHARE = 0.25


class Lookup:
    """Answers on demand as the evaluator would, or raises TooMuchWork. Call it only inside `question`."""

    def __init__(self, program: Program, facts: Facts, shared: "Lookup | None" = None) -> None:
        self.program, self.facts = program, facts
        self.solver: Solver = shared.solver if shared else Solver()
        self.stratum_of = program.stratum_of
        self._plans: dict[tuple[str, Mask], list[Plan]] = shared._plans if shared else {}
        self._written: dict[str, RowSet] = shared._written if shared else {}
        self._tables: dict[str, Table] = {}
        self._rounds: dict[str, dict[Row, int]] = defaultdict(dict)
        self._clock = count()
        # An algorithm's graph and rows, by the node that they were computed for; under None, all of them.
        self._computed: dict[str, dict[Value | None, tuple[Network, RowSet]]] = defaultdict(dict)
        self._depth = 0

    @contextmanager
    def question(self) -> Iterator[None]:
        """Spans one question, whose look-ups share a budget."""
        if not self._depth:
            if self.solver.steps and sum(len(table.cached) for table in self._tables.values()) > _MAX_GOALS_KEPT:
                self.forget(self.program.relations)
            self.solver.steps = 0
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
                self._tables.pop(id_, None)
            elif id_ in self._tables:
                self._tables[id_].update(known[id_].added, known[id_].removed)

    def table(self, id_: str) -> Table:
        if (table := self._tables.get(id_)) is None:
            table = self._tables[id_] = self._new_table(self.program.relations[id_])
        return table

    def rows(self, relation: Relation, pattern: Pattern | None = None, limit: int | None = None) -> list[Row]:
        return sorted(self.table(relation.id).fetch([pattern or (None,) * relation.arity])[0])[:limit]

    def holding(self, relation: Relation, rows: Collection[Row]) -> set[Row]:
        """Those of the rows that hold."""
        if not self.is_recursive(relation):
            return self.derivable(relation, rows)
        return {row for found in self.table(relation.id).fetch(list(rows)) for row in found}

    def derivable(self, relation: Relation, rows: Collection[Row]) -> set[Row]:
        """Those of the rows that are stated, or that a rule derives in one step."""
        found = {row for stated in self.stated(relation.id, rows) for row in stated}
        for plan in self.plans(relation.id, (True,) * relation.arity) if rows else ():
            found |= plan.run(self.table, [row for row in rows if row not in found])
        return found

    def is_recursive(self, relation: Relation) -> bool:
        return len(self.stratum_of[relation.id]) > 1 or relation.id in relation.reads

    def plans(self, id_: str, mask: Mask) -> list[Plan]:
        """The relation's clauses, compiled for goals that give these columns."""
        if (id_, mask) not in self._plans:
            clauses, given = self.program.relations[id_].clauses, masking(mask)
            self._plans[id_, mask] = [Plan(self.solver, given(each.head), each.body, each.head) for each in clauses]
        return self._plans[id_, mask]

    def stated(self, id_: str, patterns: Collection[Pattern]) -> list[Collection[Row]]:
        """For each pattern, the matching rows that no rule derives."""
        relation = self.program.relations[id_]
        is_input = relation.kind == "input"
        given = [self.facts.matching(relation, each) for each in patterns] if is_input else [()] * len(patterns)
        if not relation.facts:
            return list(given)
        if id_ not in self._written:
            self._written[id_] = RowSet(relation.facts)
        written = map(self._written[id_].matching, patterns)
        return [{*rows, *more} if rows else more for rows, more in zip(given, written, strict=True)]

    def round_of(self, relation: Relation, row: Row) -> int:
        """A number above those of the rows that one derivation of this row rests on, which is all a proof needs."""
        if row not in self._rounds[relation.id]:
            tabling = Tabling(self, self.stratum_of[relation.id], reuse=False)
            for id_, rows in tabling.solve(relation.id, self._widened(relation, [row])).batches:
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
            for node, outward in zip(nodes, self.table(graph.id).fetch([(each, None) for each in nodes]), strict=True):
                inner = [edge for edge in outward if edge[1] in nodes]
                edges.update(inner or outward or self.rows(graph, (None, node)))  # a node needs an edge to be in it
        self.solver.spend(len(edges))
        network = Network(edges)
        found = IMPLEMENTATIONS[relation.algorithm.name].rows(network)
        rows = RowSet(row for row in found if nodes is None or row[0] in nodes)
        self.solver.spend(len(rows))
        self._computed[relation.id].update(dict.fromkeys([None] if nodes is None else nodes, (network, rows)))
        return rows

    def strong_component(self, graph: str, start: Value) -> set[Value]:
        """A node's strong component. It lies within the smaller of what the node reaches and what reaches it."""
        # Two breadth-first searches, against the edges (0) and along them (1). The first to finish is followed back.
        frontiers = [[start], [start]]
        came_from: list[dict[Value, list[Value]]] = [{start: []}, {start: []}]
        while frontiers[0] and frontiers[1]:
            side = int(len(came_from[1]) <= len(came_from[0]))
            found = self.table(graph).fetch([(node, None) if side else (None, node) for node in frontiers[side]])
            self.solver.spend(len(found) + sum(map(len, found)))
            frontiers[side] = list({edge[side] for edges in found for edge in edges}.difference(came_from[side]))
            for edge in chain.from_iterable(found):
                came_from[side].setdefault(edge[side], []).append(edge[1 - side])
        component, waiting = {start}, [start]
        for node in waiting:
            new = set(came_from[side][node]) - component
            component |= new
            waiting += new
        return component

    def _new_table(self, relation: Relation) -> Table:
        has_best = any(self.program.relations[each].best for each in self.stratum_of[relation.id])
        if has_best and self.is_recursive(relation):
            raise TooMuchWork
        if relation.algorithm or has_best:
            return Table(partial(self._by_best if has_best else self._by_algorithm, relation))
        return Table(partial(self._by_rules, relation) if relation.clauses else partial(self.stated, relation.id))

    def _by_rules(self, relation: Relation, patterns: list[Pattern]) -> Iterable[Collection[Row]]:
        table = self._tables[relation.id]
        if (wider := self._widened(relation, patterns)) is not patterns:
            pairs = zip(cast(list[Row], patterns), table.fetch(wider), strict=True)
            return [(row,) if row in rows else () for row, rows in pairs]
        if not self.is_recursive(relation):
            return table.keep(mask := mask_of(patterns[0]), self._derive(relation.id, mask, patterns))
        tabling = Tabling(self, self.stratum_of[relation.id], reuse=True).solve(relation.id, patterns)
        for (id_, mask), answers in tabling.answers.items():
            self.table(id_).keep(mask, answers)
        return [table.cached[each] for each in patterns]

    def _derive(self, id_: str, mask: Mask, patterns: list[Pattern]) -> dict[Pattern, set[Row]]:
        """Each pattern's rows, where the relation is not recursive."""
        answers = dict(zip(patterns, map(set, self.stated(id_, patterns)), strict=True))
        for plan in self.plans(id_, mask):
            for row in plan.run(self.table, patterns):
                answers[masking(mask)(row) if len(patterns) > 1 else patterns[0]].add(row)
        return answers

    def _widened(self, relation: Relation, patterns: list[Pattern]) -> list[Pattern]:
        """Goals for single rows with one column left open, where one search then answers many; else the same list."""
        if None in patterns[0] or relation.arity < 2:
            return patterns
        if (walked := self._walked_column(relation)) is not None:
            return _without(walked, patterns)
        if (most := _WIDENED_SHARE * len(patterns)) < 1:
            return patterns
        # Another skill stays given, so that no goal asks for the whole library.
        skills = [i for i, column in enumerate(relation.columns) if column.type == "Skill"]
        choices = (_without(i, patterns) for i in skills if len(skills) > 1)
        return next((wider for wider in choices if len(set(wider)) <= most), patterns)

    def _walked_column(self, relation: Relation) -> int | None:
        """The one column that a recursion changes, if it hands on all the others, as a transitive closure does."""
        if self.stratum_of[relation.id] != (relation.id,) or relation.id not in relation.reads:
            return None
        steps = [(c.head, a.args) for c in relation.clauses for a, _ in atoms_of(c.body) if a.relation == relation.id]
        changed = {i for head, args in steps for i, arg in enumerate(args) if head[i] != arg}
        return changed.pop() if len(changed) == 1 else None

    def _by_best(self, relation: Relation, patterns: list[Pattern]) -> Iterable[Collection[Row]]:
        assert relation.best
        (column, keep), keys = relation.best, _without(relation.best.column, patterns)
        found = self._derive(relation.id, mask_of(keys[0]), keys)
        answers = {}
        for pattern, key in zip(patterns, keys, strict=True):
            rows = sorted(found[key], key=lambda row: row[column], reverse=keep == "min")
            best = {key_of(relation, row): row for row in rows}
            answers[pattern] = {row for row in best.values() if pattern[column] in (None, row[column])}
        return self._tables[relation.id].keep(mask_of(patterns[0]), answers)

    def _by_algorithm(self, relation: Relation, patterns: list[Pattern]) -> Iterable[Collection[Row]]:
        pairs = zip(patterns, self.stated(relation.id, patterns), strict=True)
        return [{*self._computed_for(relation, each)[1].matching(each), *stated} for each, stated in pairs]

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
        self._tables.pop(id_, None)

    def _new_table(self, relation: Relation) -> Table:
        change = self.derived.get(relation.id)
        if change is None and relation.id in self.affected:
            return super()._new_table(relation)
        actual = self.actual.table(relation.id)
        return Table(lambda patterns: map(change.applied, actual.fetch(patterns), patterns)) if change else actual


def key_of(relation: Relation, row: Pattern) -> Pattern:
    """The row without its min or max column."""
    return (*row[: relation.best.column], None, *row[relation.best.column + 1 :]) if relation.best else row


def _without(column: int, patterns: list[Pattern]) -> list[Pattern]:
    return list(map(masking(tuple(i != column for i in range(len(patterns[0])))), patterns))
