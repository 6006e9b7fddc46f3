"""Answers one goal of a recursive stratum. Each subgoal is solved once, and tells those who wait for it of new rows."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from skilllog.dsl import Atom, Pattern, Relation, Row, Term, unify

from .solver import Budget, Plan, Solver, Values, extend, pattern_of, row_of

Goal = tuple[str, Pattern]


class _Task(NamedTuple):
    table: "_Table"
    head: tuple[Term, ...]
    plan: Plan
    position: int
    values: Values


@dataclass
class _Table:
    relation: str
    rows: dict[Row, None] = field(default_factory=dict)
    waiting: list[tuple[_Task, Atom]] = field(default_factory=list)


class Tabling:
    """`finished` holds goals whose rows are all known. `order` gains each row when it is first derived."""

    def __init__(
        self,
        members: Mapping[str, Relation],
        stated: Callable[[Relation, Pattern], Collection[Row]],
        solver: Solver,
        budget: Budget,
        finished: dict[str, dict[Pattern, Collection[Row]]],
        order: dict[str, dict[Row, int]],
    ) -> None:
        self._members, self._stated, self._solver, self._budget = members, stated, solver, budget
        self._finished, self._order = finished, order
        self._tables: dict[Goal, _Table] = {}
        self._agenda: deque[_Task] = deque()

    def solve(self, relation: str, pattern: Pattern) -> None:
        self._demand(relation, pattern)
        while self._agenda:
            self._run(self._agenda.popleft())
        for (id_, asked), table in self._tables.items():
            self._finished[id_][asked] = table.rows

    def _demand(self, id_: str, pattern: Pattern) -> _Table:
        if (id_, pattern) not in self._tables:
            self._budget.spend(4)
            table = self._tables[id_, pattern] = _Table(id_)
            relation = self._members[id_]
            for row in self._stated(relation, pattern):
                self._answer(table, row)
            for clause in relation.clauses:
                if (values := unify(clause.head, pattern)) is not None:
                    self._agenda.append(_Task(table, clause.head, self._budget.plan(clause.body, values), 0, values))
        return self._tables[id_, pattern]

    def _run(self, task: _Task) -> None:
        table, head, plan, position, values = task
        if position == len(plan):
            self._answer(table, row_of(head, values))
            return
        literal = plan[position]
        if isinstance(literal, Atom) and literal.relation in self._members:
            pattern = pattern_of(literal.args, values)
            if pattern not in self._finished[literal.relation]:
                needed = self._demand(literal.relation, pattern)
                needed.waiting.append((task, literal))
                for row in needed.rows:
                    self._resume(task, literal, row)
                return
        self._agenda.extend(
            [_Task(table, head, plan, position + 1, each) for each in self._solver.step(literal, values)]
        )

    def _answer(self, table: _Table, row: Row) -> None:
        if row not in table.rows:
            table.rows[row] = None
            if row not in self._order[table.relation]:
                self._order[table.relation][row] = sum(len(self._order[id_]) for id_ in self._members)
            for task, atom in table.waiting:
                self._resume(task, atom, row)

    def _resume(self, task: _Task, atom: Atom, row: Row) -> None:
        self._budget.spend(1)
        if (values := extend(task.values, atom.args, row)) is not None:
            self._agenda.append(_Task(task.table, task.head, task.plan, task.position + 1, values))
