"""The back end for small libraries. It imports nothing, and a clause costs it far less than a SQL statement.

A clause becomes a Python comprehension: nested loops over hashed rows. Its source is made of generated names and fixed
operators alone. Every constant, table and function is a value in its namespace, and no variable keeps its author's
name, so no text from a rule or a fact can become code.
"""

import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import count
from types import CodeType
from typing import Any

from skilllog.dsl import (
    AGGREGATORS,
    ARITHMETIC,
    CALLABLES,
    INTERPOLATE,
    Absent,
    Aggregate,
    Apply,
    Atom,
    Body,
    Check,
    Clause,
    Compute,
    OneOf,
    Row,
    Term,
    Var,
    finite,
    schedule,
    variables_in,
    variables_of,
)

from ..limits import Watchdog
from .protocol import can_repeat
from .row_tables import RowBackend, RowTable

Names = dict[Var, str]
# Is given the rows that a loop is about to visit, and gives them back.
Meter = Callable[[Collection[Any]], Collection[Any]]

_OPERATORS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
# These build or search with patterns, which is slow, and are called again and again with the same arguments.
_MEMOISED = ("concat", "regex_escape", "regex_replace", "matches", INTERPOLATE)
_TEXTS_KEPT = 8192
# Fewer matches than this for a row of the outermost loop are not counted as work of their own.
_FEW_ROWS = 8
# Work is counted in rows visited. Writing and compiling a clause takes about as long as this many.
_WORK_PER_CLAUSE = 200
_WORK_BETWEEN_CHECKS = 5_000


class OverBudget(Exception):
    """The work is better left to a database. No table has changed."""


class Memory(RowBackend):
    """Runs clauses as generated Python. `budget` is the most work for one question."""

    def __init__(self, watch: Watchdog, budget: int = sys.maxsize) -> None:
        super().__init__(watch)
        self._budget, self._question = budget, watch.questions
        self._work = 0
        self._next_check = 0

    def results(self, clauses: Sequence[Clause]) -> set[Row]:
        if self._question != self.watch.questions:
            self._question, self._work = self.watch.questions, 0
        self._work += _WORK_PER_CLAUSE * len(clauses)
        self._check()
        first, *others = (ClauseCode(self.tables, self._meter, self.watch).results(each) for each in clauses)
        first.update(*others)
        return first

    def _meter(self, rows: Collection[Row]) -> Collection[Row]:
        self._work = work = self._work + len(rows) + 1
        if work > self._next_check:
            self._check()
        return rows

    def _check(self) -> None:
        self.watch.check()
        if self._work > self._budget:
            raise OverBudget
        self._next_check = min(self._work + _WORK_BETWEEN_CHECKS, self._budget)


@lru_cache(maxsize=4096)
def compiled(source: str) -> CodeType:
    return compile(source, "<clause>", "eval")


class ClauseCode:
    """Runs one clause."""

    def __init__(self, tables: Mapping[str, RowTable], meter: Meter, watch: Watchdog) -> None:
        self._tables, self._watch = tables, watch
        self._namespace: dict[str, Any] = {"__builtins__": {}, "any": any, "len": len, "finite": finite, "meter": meter}
        self._numbers = count()

    def results(self, clause: Clause) -> set[Row]:
        try:
            rows: set[Row] = eval(compiled(self._set(clause.head, clause.body, {})), self._namespace)
            return rows
        finally:
            self._namespace.clear()  # its functions refer back to it, and would keep the tables until a collection

    def _set(self, outputs: Sequence[Term], body: Body, outer: Names) -> str:
        names = dict(outer)
        loops = self._loops(outputs, body, names)
        # An aggregate's branch may lack a variable that another branch has.
        unset = set(variables_in(outputs)) - names.keys()
        return f"{{{_tuple('None' if term in unset else self._term(term, names) for term in outputs)} {loops}}}"

    def _loops(self, outputs: Sequence[Term], body: Body, names: Names) -> str:
        """The `for` and `if` parts of a comprehension. `names` gains the variables that they bind."""
        uses = [*outputs, *(each for literal in body for each in variables_of([literal]))]
        parts = ["for _ in (0,)"]
        for literal in schedule(body, names, self._size).order:
            match literal:
                case Atom():
                    parts += self._atom(literal, names, uses, is_second=sum("meter(" in each for each in parts) == 1)
                case Check(function="=", args=[left, right]):
                    new, known = (right, left) if _is_known(left, names) else (left, right)
                    parts.append(self._bind(new, self._term(known, names), names))
                case Check(args=[left, right]) if literal.function in _OPERATORS:
                    operator = _OPERATORS[literal.function]
                    parts.append(f"if {self._term(left, names)} {operator} {self._term(right, names)}")
                case Check():
                    parts.append(f"if {self._call(Apply(literal.function, literal.args), names)}")
                case Absent():
                    parts += [f"if not ({self._exists(each, literal.reads, names)})" for each in literal.branches]
                case Compute(is_many_valued=True):
                    parts.append(self._each_value(literal, names))
                case Compute() | Aggregate():
                    result = self._variable()
                    parts.append(f"for {result} in [{self._computed(literal, names)}] if {result} is not None")
                    parts.append(self._bind(literal.target, result, names))
        return " ".join(parts)

    def _atom(self, atom: Atom, names: Names, uses: list[Term], *, is_second: bool) -> list[str]:
        new = {i: arg for i, arg in enumerate(atom.args) if isinstance(arg, Var) and arg not in names}
        if all(uses.count(each) == 1 for each in new.values()) and (test := self._membership(atom, names)):
            return [f"if {test}"]
        table = self._tables[atom.relation]
        rows, has_other_rounds = table.within(atom.rounds)
        columns, key = self._key(atom, names)
        source = f"{self._value(rows.index(columns).get)}({key}, ())" if columns else self._value(rows.rows)
        cells = [self._variable() for _ in atom.args]
        parts = [f"for {_tuple(cells)} in meter({source})"]
        if columns and is_second:
            # A call for each row of the outer loop would take longer than a few matches do.
            found = self._variable()
            few = f"{found} if len({found}) < {_FEW_ROWS:d} else meter({found})"
            parts = [f"for {found} in [{source}] if {found} for {_tuple(cells)} in ({few})"]
        if atom.rounds and has_other_rounds:
            first, last = map(self._value, atom.rounds)
            parts.append(f"if {first} <= {self._value(table.round_of.get)}({_tuple(cells)}, 0) <= {last}")
        return parts + [
            f"if {names[v]} == {cells[i]}" for i, v in new.items() if names.setdefault(v, cells[i]) != cells[i]
        ]

    def _membership(self, atom: Atom, names: Names) -> str | None:
        """A test that some row matches the atom, where one look-up can tell."""
        rows, has_other_rounds = self._tables[atom.relation].within(atom.rounds)
        free = [arg for arg in atom.args if not _is_known(arg, names)]
        if has_other_rounds or len(set(free)) < len(free):
            return None
        if not free:
            return f"{_tuple(self._term(arg, names) for arg in atom.args)} in {self._value(rows.rows)}"
        columns, key = self._key(atom, names)
        return f"{key} in {self._value(rows.index(columns))}" if columns else self._value(rows.rows)

    def _key(self, atom: Atom, names: Names) -> tuple[tuple[int, ...], str]:
        known = {i: self._term(arg, names) for i, arg in enumerate(atom.args) if _is_known(arg, names)}
        return tuple(known), f"({', '.join(known.values())})"

    def _exists(self, body: Body, reads: Iterable[Var], names: Names) -> str:
        if len(body) == 1 and isinstance(body[0], Atom) and (test := self._membership(body[0], names)):
            return test
        outer = {each: names[each] for each in sorted(reads)}
        return self._memoised(f"any(True {self._loops((), body, dict(outer))})", outer)

    def _each_value(self, literal: Compute, names: Names) -> str:
        """A loop over a many-valued function's values, or a test that a known target is one of them."""
        if isinstance(literal.value, OneOf):
            values = self._value(literal.value.values)
        else:
            apply, watch = CALLABLES[literal.value.function].apply, self._watch
            function = cache(lambda *args: watch.collect(apply(*args)))  # a join may come to one text many times
            values = f"{self._value(function)}({self._arguments(literal.value, names)})"
        if not isinstance(literal.target, Var) or literal.target in names:
            return f"if {self._term(literal.target, names)} in {values}"
        names[literal.target] = self._variable()
        return f"for {names[literal.target]} in meter({values})"

    def _computed(self, literal: Compute | Aggregate, names: Names) -> str:
        if isinstance(literal, Compute):
            call = self._call(literal.value, names)
            return f"finite({call})" if literal.value.function in ARITHMETIC else call
        outer = {each: names[each] for each in sorted(literal.reads)}
        outputs, (first, *others) = (literal.term, *literal.per), literal.branches
        is_count = literal.function == "count" or (literal.function, literal.term) == ("sum", 1)
        if is_count and not others and not can_repeat((*outputs, *outer), first):
            members = f"[0 {self._loops(outputs, first, dict(outer))}]"
        else:
            members = " | ".join(self._set(outputs, branch, outer) for branch in literal.branches)
        if is_count:
            return self._memoised(f"{self._value(AGGREGATORS['count'].apply)}({members})", outer)
        aggregator = self._value(partial(self._watch.call, AGGREGATORS[literal.function].apply))
        return self._memoised(f"{aggregator}([member[0] for member in {members}])", outer)

    def _memoised(self, expression: str, outer: Names) -> str:
        """A call that works the expression out once for each distinct value of the variables that it reads."""
        arguments = ", ".join(dict.fromkeys(outer.values()))
        function = eval(compiled(f"lambda {arguments}: {expression}"), self._namespace)
        return f"{self._value(cache(function))}({arguments})"

    def _call(self, call: Apply, names: Names) -> str:
        function = ARITHMETIC.get(call.function) or CALLABLES[call.function].apply
        if call.function in CALLABLES or self._watch.skips_inexact:
            function = partial(self._watch.call, function)
        if call.function in _MEMOISED:
            function = lru_cache(_TEXTS_KEPT)(function)
        return f"{self._value(function)}({self._arguments(call, names)})"

    def _arguments(self, call: Apply, names: Names) -> str:
        return ", ".join(self._call(a, names) if isinstance(a, Apply) else self._term(a, names) for a in call.args)

    def _bind(self, target: Term, name: str, names: Names) -> str:
        """Gives a new variable the value of this name, or compares a known term with it."""
        if isinstance(target, Var) and target not in names:
            names[target] = name
            return ""
        return f"if {self._term(target, names)} == {name}"

    def _size(self, atom: Atom) -> int:
        return len(self._tables[atom.relation].within(atom.rounds)[0])

    def _term(self, term: Term, names: Names) -> str:
        return names[term] if isinstance(term, Var) else self._value(term)

    def _value(self, value: object) -> str:
        name = f"k{next(self._numbers)}"
        self._namespace[name] = value
        return name

    def _variable(self) -> str:
        return f"v{next(self._numbers)}"


def _is_known(term: Term, names: Names) -> bool:
    return not isinstance(term, Var) or term in names


def _tuple(parts: Iterable[str]) -> str:
    return f"({''.join(f'{part}, ' for part in parts)})"
