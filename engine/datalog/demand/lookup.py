"""Derives only the rows that a question touches, and remembers them until an input changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from skilllog.dsl import Atom, Clause, Location, Pattern, Program, Relation, Row, Value, ValueRefused, unify

from ..algorithms import IMPLEMENTATIONS, Network
from ..row_set import RowSet
from .overlay import Change, Changes, IndexedFacts, OverlayFacts
from .solver import Budget, Solver, TooMuchWork, row_of
from .tabling import Tabling

# A node's rows depend only on its strong component, which can be found by walking from the node.
LOCAL_ALGORITHMS = frozenset({"cycles", "strong_components"})

_MOST_GOALS_KEPT = 500_000


class Lookup:
    """Gives the evaluator's answers, or raises TooMuchWork. Call it only inside `question`."""

    def __init__(self, program: Program, facts: IndexedFacts) -> None:
        self.program, self.facts = program, facts
        self.budget = Budget()
        self.solver = Solver(self._rows_of, self.budget)
        self._finished: dict[str, dict[Pattern, Collection[Row]]] = defaultdict(dict)
        self._order: dict[str, dict[Row, int]] = defaultdict(dict)
        self._written: dict[str, RowSet] = {}
        self._depth = 0

    @cached_property
    def stratum_of(self) -> dict[str, tuple[str, ...]]:
        return {id_: stratum for stratum in self.program.strata for id_ in stratum}

    @contextmanager
    def question(self) -> Iterator[None]:
        if not self._depth:
            self.budget.steps = 0
            if sum(map(len, self._finished.values())) > _MOST_GOALS_KEPT:
                self.forget(self.program.relations)
        self._depth += 1
        try:
            yield
        except (RecursionError, ValueRefused):
            raise TooMuchWork from None
        finally:
            self._depth -= 1

    def assuming(self, changes: Changes) -> "HypotheticalLookup":
        return HypotheticalLookup(self, changes)

    def forget(self, inputs: Iterable[str]) -> None:
        """These relations' facts have changed."""
        for id_ in self.program.downstream(inputs):
            self._finished.pop(id_, None)
            self._order.pop(id_, None)

    def matching(self, id_: str, pattern: Pattern) -> Collection[Row]:
        """The relation's rows that equal the pattern wherever it is not None."""
        finished = self._finished[id_]
        if (rows := finished.get(pattern)) is not None:
            return rows
        relation, stratum = self.program.relations[id_], self.stratum_of[id_]
        if relation.algorithm:
            finished[pattern] = self._by_algorithm(relation, pattern)
        elif len(stratum) > 1 or id_ in relation.reads:
            members = {each: self.program.relations[each] for each in stratum}
            if any(member.best for member in members.values()):
                raise TooMuchWork
            Tabling(members, self._stated, self.solver, self.budget, self._finished, self._order).solve(id_, pattern)
        elif relation.best:
            finished[pattern] = self._best(relation, pattern)
        elif relation.clauses:
            finished[pattern] = self._derive(relation, pattern)
        else:
            return self._stated(relation, pattern)
        return finished[pattern]

    def rows(self, relation: Relation, pattern: Pattern | None = None, limit: int | None = None) -> list[Row]:
        return sorted(self.matching(relation.id, pattern or (None,) * relation.arity))[:limit]

    def select(self, clauses: Sequence[Clause], limit: int | None = None) -> list[Row]:
        found = {row_of(clause.head, each) for clause in clauses for each in self.solver.solutions(clause.body, {})}
        return sorted(found)[:limit]

    def round_of(self, relation: Relation, row: Row) -> int:
        """Later than the rows that one derivation of it rests on, which is all that a proof needs."""
        self.matching(relation.id, row)
        return self._order[relation.id][row]

    def origin(self, relation: Relation, row: Row) -> Location | str | None:
        if row in relation.facts:
            return relation.facts[row].location
        return self.facts.origin(relation, row) if relation.kind == "input" else None

    def network(self, relation: Relation, row: Pattern) -> Network:
        """As much of an algorithm's graph as decides the rows that start like this one."""
        assert relation.algorithm
        graph = relation.algorithm.graph
        if row[0] is None or relation.algorithm.name not in LOCAL_ALGORITHMS:
            edges = self.matching(graph, (None,) * self.program.relations[graph].arity)
            self.budget.spend(len(edges))
            return Network(edges)
        component = self.strong_component(graph, row[0])
        inner = [edge for node in component for edge in self.matching(graph, (node, None)) if edge[1] in component]
        # A node is in a graph only through an edge.
        return Network(inner or [*self.matching(graph, (row[0], None))] or self.matching(graph, (None, row[0])))

    def strong_component(self, graph: str, start: Value) -> set[Value]:
        """A node's strong component. It lies within the smaller of what the node reaches and what reaches it."""
        walks = [self._walk(graph, start, forward) for forward in (True, False)]
        came_from: list[dict[Value, list[Value]]] = [{}, {}]
        side = 0
        while (step := next(walks[side], None)) is not None:
            node, neighbours = step
            for neighbour in neighbours:
                came_from[side].setdefault(neighbour, []).append(node)
            side = 1 - side
        component, waiting = {start}, [start]
        for node in waiting:
            new = set(came_from[side].get(node, ())) - component
            component |= new
            waiting += new
        return component

    def _walk(self, graph: str, start: Value, forward: bool) -> Iterator[tuple[Value, list[Value]]]:
        seen, waiting = {start}, [start]
        for node in waiting:
            neighbours = [edge[forward] for edge in self.matching(graph, (node, None) if forward else (None, node))]
            self.budget.spend(1 + len(neighbours))
            waiting += [each for each in neighbours if each not in seen]
            seen.update(neighbours)
            yield node, neighbours

    def _rows_of(self, atom: Atom, pattern: Pattern) -> Collection[Row]:
        rows = self.matching(atom.relation, pattern)
        if atom.rounds is None:
            return rows
        relation = self.program.relations[atom.relation]
        return [row for row in rows if self.round_of(relation, row) <= atom.rounds[1]]

    def _stated(self, relation: Relation, pattern: Pattern) -> Collection[Row]:
        given = self.facts.matching(relation, pattern) if relation.kind == "input" else ()
        if not relation.facts:
            return given
        if relation.id not in self._written:
            self._written[relation.id] = RowSet(relation.facts)
        written = self._written[relation.id].matching(pattern)
        return {*given, *written} if given else written

    def _derive(self, relation: Relation, pattern: Pattern) -> set[Row]:
        rows = set(self._stated(relation, pattern))
        for clause in relation.clauses:
            if (values := unify(clause.head, pattern)) is not None:
                rows.update([row_of(clause.head, each) for each in self.solver.solutions(clause.body, values)])
        return rows

    def _best(self, relation: Relation, pattern: Pattern) -> list[Row]:
        assert relation.best
        column, keep = relation.best
        rows = sorted(
            self._derive(relation, key_of(relation, pattern)), key=lambda row: row[column], reverse=keep == "min"
        )
        best = {key_of(relation, row): row for row in rows}
        return [row for row in best.values() if pattern[column] in (None, row[column])]

    def _by_algorithm(self, relation: Relation, pattern: Pattern) -> set[Row]:
        assert relation.algorithm
        rows = RowSet(IMPLEMENTATIONS[relation.algorithm.name].rows(self.network(relation, pattern)))
        self.budget.spend(len(rows))
        return {*rows.matching(pattern), *self._stated(relation, pattern)}


class HypotheticalLookup(Lookup):
    """A look-up over changed facts. What the changes cannot reach is asked of the one over today's facts."""

    def __init__(self, actual: Lookup, changes: Changes) -> None:
        super().__init__(actual.program, OverlayFacts(actual.facts, changes))
        self.budget, self.stratum_of, self._written = actual.budget, actual.stratum_of, actual._written
        self.solver = Solver(self._rows_of, self.budget)
        self.affected = actual.program.downstream(changes)
        self._actual = actual
        self._settled: dict[str, Change] = {}

    @contextmanager
    def question(self) -> Iterator[None]:
        with self._actual.question():
            yield

    def settle(self, id_: str, change: Change) -> None:
        """This is exactly how the relation differs, so nothing more of it need be derived."""
        self._settled[id_] = change

    def matching(self, id_: str, pattern: Pattern) -> Collection[Row]:
        if id_ in self._settled:
            return self._settled[id_].applied(self._actual.matching(id_, pattern), pattern)
        return super().matching(id_, pattern) if id_ in self.affected else self._actual.matching(id_, pattern)

    def round_of(self, relation: Relation, row: Row) -> int:
        return super().round_of(relation, row) if relation.id in self.affected else self._actual.round_of(relation, row)


def key_of(relation: Relation, row: Pattern) -> Pattern:
    """The row without its min or max column."""
    return (*row[: relation.best.column], None, *row[relation.best.column + 1 :]) if relation.best else row
