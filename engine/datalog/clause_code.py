"""Writes a clause as a Python function, whose body is a comprehension: nested loops over hashed rows.

The source is made of generated names and fixed operators alone. Every constant and function is a value in its
namespace, and no variable keeps its author's name, so no text from a rule or a fact can become code.
"""

from collections.abc import Callable, Iterable, Sequence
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
    Compute,
    OneOf,
    Row,
    Term,
    Var,
    can_repeat,
    finite,
    inputs_of,
    schedule,
    variables_of,
)

from .limits import Watchdog

Names = dict[Var, str]
# None skips a column of a given row, and is itself in a result.
Terms = tuple[Term | None, ...]

_OPERATORS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
# These build or search with patterns, which is slow, and are called again and again with the same arguments.
_MEMOISED = ("concat", "regex_escape", "regex_replace", "matches", INTERPOLATE)
_TEXTS_KEPT = 8192
# Fewer matches than this for a row of the outermost loop are not counted as work of their own.
_FEW_ROWS = 8


@lru_cache(maxsize=4096)
def compiled(source: str) -> CodeType:
    return compile(source, "<clause>", "exec")


class ClauseCode:
    """Writes one clause, which reads each atom as `tables[relation][pattern]`. A subclass may find rows otherwise."""

    def __init__(self, watch: Watchdog, *, counts_searches: bool = False) -> None:
        self._watch, self._collect = watch, partial(watch.collect, counts=counts_searches)
        self._namespace: dict[str, Any] = {"__builtins__": {}, "any": any, "len": len, "finite": finite}
        self._namespace |= {"cache": cache, "meter": watch.meter}
        self._helpers: list[str] = []
        self._numbers = count()

    def function(self, given: Terms, body: Body, head: Terms) -> Callable[[Any, Iterable[Any]], set[Row]]:
        """A function of `tables`, and of rows that match `given`. It gives the rows of `head` that the body derives."""
        names: Names = {}
        cells = [self._variable() for _ in given]
        tests = [self._bind(term, cell, names) for term, cell in zip(given, cells, strict=True) if term is not None]
        results = self._set(head, body, names, first=" ".join([f"for {_tuple(cells)} in given", *tests]))
        exec(compiled("\n ".join(["def run(tables, given):", *self._helpers, f"return {results}"])), self._namespace)
        return self._namespace.pop("run")  # type: ignore[no-any-return]

    def _matches(self, atom: Atom, names: Names) -> str:
        """The rows that agree with the atom's known arguments."""
        return f"tables[{self._value(atom.relation)}][{self._row(atom.args, names)}]"

    def _has_match(self, atom: Atom, names: Names) -> str:
        return self._matches(atom, names)

    def _size(self, atom: Atom) -> int:
        return 0

    def _set(self, outputs: Terms, body: Body, outer: Names, first: str = "for _ in (0,)") -> str:
        names = dict(outer)
        loops = self._loops(outputs, body, names, first)
        return f"{{{self._row(outputs, names)} {loops}}}"

    def _loops(self, outputs: Terms, body: Body, names: Names, first: str = "for _ in (0,)") -> str:
        """The `for` and `if` parts of a comprehension. `names` gains the variables that they bind."""
        uses = [*outputs, *(each for literal in body for each in variables_of([literal]))]
        parts = [first]
        for literal in schedule(body, names, self._size).order:
            match literal:
                case Atom():
                    parts += self._atom(literal, names, uses, is_second=sum("meter(" in each for each in parts) == 1)
                case Check(function="=", args=[left, right]):
                    new, known = (right, left) if is_known(left, names) else (left, right)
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

    def _atom(self, atom: Atom, names: Names, uses: Sequence[Term | None], *, is_second: bool) -> list[str]:
        new = {i: arg for i, arg in enumerate(atom.args) if not is_known(arg, names)}
        if all(uses.count(each) == 1 for each in new.values()) and _is_one_look_up(atom, names):
            return [f"if {self._has_match(atom, names)}"]
        source, cells = self._matches(atom, names), [self._variable() for _ in atom.args]
        loop = f"for {_tuple(cells)} in meter({source})"
        if is_second and len(new) < len(cells):
            # A call for each row of the outer loop would take longer than a few matches do.
            found = self._variable()
            few = f"{found} if len({found}) < {_FEW_ROWS:d} else meter({found})"
            loop = f"for {found} in [{source}] if {found} for {_tuple(cells)} in ({few})"
        return [loop, *(self._bind(variable, cells[i], names) for i, variable in new.items())]

    def _exists(self, body: Body, reads: Iterable[Var], names: Names) -> str:
        if len(body) == 1 and isinstance(body[0], Atom) and _is_one_look_up(body[0], names):
            return self._has_match(body[0], names)
        outer = {each: names[each] for each in sorted(reads)}
        return self._memoised(f"any(True {self._loops((), body, dict(outer))})", outer.values())

    def _each_value(self, literal: Compute, names: Names) -> str:
        """A loop over a many-valued function's values, or a test that a known target is one of them."""
        if isinstance(literal.value, OneOf):
            values = self._value(literal.value.values)
        else:
            search = partial(self._collect, CALLABLES[literal.value.function].apply)
            reads = (names[each] for each in sorted(inputs_of(literal)))
            values = self._memoised(f"{self._value(search)}({self._arguments(literal.value, names)})", reads)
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
        if literal.is_count and not others and not can_repeat((*outputs, *outer), first):
            members = f"[0 {self._loops(outputs, first, dict(outer))}]"
        else:
            members = " | ".join(self._set(outputs, branch, outer) for branch in literal.branches)
        if literal.is_count:
            return self._memoised(f"{self._value(AGGREGATORS['count'].apply)}({members})", outer.values())
        aggregator = self._value(partial(self._watch.call, AGGREGATORS[literal.function].apply))
        return self._memoised(f"{aggregator}([member[0] for member in {members}])", outer.values())

    def _memoised(self, expression: str, reads: Iterable[str]) -> str:
        """A call that works the expression out once in a run for each distinct value of the names that it reads."""
        helper, arguments = self._variable(), ", ".join(dict.fromkeys(reads))
        self._helpers.append(f"{helper} = cache(lambda {arguments}: {expression})")
        return f"{helper}({arguments})"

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

    def _row(self, terms: Terms, names: Names) -> str:
        """A tuple of the terms, with None for each that has no value, as where only another branch binds it."""
        cells = (self._term(term, names) if term is not None and is_known(term, names) else "None" for term in terms)
        return _tuple(cells)

    def _term(self, term: Term, names: Names) -> str:
        return names[term] if isinstance(term, Var) else self._value(term)

    def _value(self, value: object) -> str:
        name = f"k{next(self._numbers)}"
        self._namespace[name] = value
        return name

    def _variable(self) -> str:
        return f"v{next(self._numbers)}"


def is_known(term: Term, names: Names) -> bool:
    return not isinstance(term, Var) or term in names


def _is_one_look_up(atom: Atom, names: Names) -> bool:
    """Whether any row with the known arguments matches, which is not so where an unknown variable stands twice."""
    free = [arg for arg in atom.args if not is_known(arg, names)]
    return len(set(free)) == len(free)


def _tuple(parts: Iterable[str]) -> str:
    return f"({''.join(f'{part}, ' for part in parts)})"
