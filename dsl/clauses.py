"""The Datalog that rules lower to: five kinds of literal, joined by `and`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .functions import ARITHMETIC, CALLABLES, COMPARISONS, MANY_VALUED, finite
from .source import Span
from .values import Value


class Var(NamedTuple):
    """A variable. Scope 0 is the rule; each negation and comprehension has its own. Made-up names start `_` or `%`."""

    name: str
    scope: int = 0

    @property
    def is_named(self) -> bool:
        return self.name[0].isalpha()

    @property
    def is_intermediate(self) -> bool:
        """Whether it is made up to hold a computed value, unlike a `_`, which stands for a column."""
        return self.name[0] == "%"


Term = Var | Value


@dataclass(frozen=True)
class Apply:
    """A function of terms, or a tree of arithmetic."""

    function: str
    args: tuple["Term | Apply", ...]


@dataclass(frozen=True)
class OneOf(Apply):
    """A list of constants, as a many-valued function of nothing."""

    values: frozenset[Value]


class Atom(NamedTuple):
    """A relation applied to terms. `rounds` (from, to) narrows a recursive one to the rows that appeared in them."""

    relation: str
    args: tuple[Term, ...]
    span: Span
    rounds: tuple[int, int] | None = None


class Check(NamedTuple):
    """A comparison or a text test. `=` gives a value to a side that has none."""

    function: str
    args: tuple[Term, ...]
    span: Span


class Compute(NamedTuple):
    """Gives the target a function's value, or each of its values. A target that is known must be one of them."""

    target: Term
    value: Apply
    span: Span

    @property
    def is_many_valued(self) -> bool:
        return self.value.function in MANY_VALUED or isinstance(self.value, OneOf)


class Absent(NamedTuple):
    """A negation, which holds when no branch does. `reads` are the variables that come from outside."""

    branches: tuple["Body", ...]
    reads: frozenset[Var]
    span: Span


class Aggregate(NamedTuple):
    """Applies `function` to `term`, once for each distinct value of it and of `per`."""

    target: Term
    function: str
    term: Term
    per: tuple[Var, ...]
    branches: tuple["Body", ...]
    reads: frozenset[Var]
    span: Span

    @property
    def is_count(self) -> bool:
        """Whether only the number of its members matters, as it does to `sum(1 for ...)`."""
        return self.function == "count" or (self.function, self.term) == ("sum", 1)


Literal = Atom | Check | Compute | Absent | Aggregate
Body = tuple[Literal, ...]


class Clause(NamedTuple):
    head: tuple[Term, ...]
    body: Body
    span: Span


def variables_in(terms: Iterable[Term | Apply]) -> Iterator[Var]:
    for term in terms:
        if isinstance(term, Var):
            yield term
        elif isinstance(term, Apply):
            yield from variables_in(term.args)


def variables_of(body: Iterable[Literal]) -> set[Var]:
    """A body's variables, but for those local to a negation or an aggregate."""
    found: set[Var] = set()
    for literal in body:
        match literal:
            case Atom() | Check():
                found.update(variables_in(literal.args))
            case Compute():
                found.update(variables_in((literal.target, literal.value)))
            case Absent():
                found.update(literal.reads)
            case Aggregate():
                found.update(literal.reads, variables_in((literal.target,)))
    return found


def is_equation(literal: Literal) -> bool:
    return isinstance(literal, Check) and literal.function == "="


def many_valued_in(body: Iterable[Literal]) -> list[Compute]:
    """The computations that can turn one binding into several."""
    return [literal for literal in body if isinstance(literal, Compute) and literal.is_many_valued]


def can_repeat(outputs: Iterable[Term], body: Body) -> bool:
    """Whether a result can come twice. It cannot where the outputs keep every column and piece that the body reads."""
    read = [arg for atom in body if isinstance(atom, Atom) for arg in atom.args]
    read += [each.target for each in many_valued_in(body)]
    return not set(outputs).issuperset(variables_in(read))


def atoms_of(body: Body) -> Iterator[tuple[Atom, Absent | Aggregate | None]]:
    """Every atom, with the outermost negation or aggregate around it."""
    for literal in body:
        if isinstance(literal, Atom):
            yield literal, None
        elif isinstance(literal, Absent | Aggregate):
            yield from ((atom, literal) for branch in literal.branches for atom, _ in atoms_of(branch))


def size_of(body: Iterable[Literal]) -> int:
    """How many literals it has, at any depth."""
    return sum(1 + (sum(map(size_of, each.branches)) if isinstance(each, Absent | Aggregate) else 0) for each in body)


def evaluate(expression: Apply, values: Mapping[Var, Value]) -> Value | None:
    result = _calculate(expression, values)
    return finite(result) if isinstance(result, float) else result


def _calculate(term: Term | Apply, values: Mapping[Var, Value]) -> Any:
    if not isinstance(term, Apply):
        return values[term] if isinstance(term, Var) else term
    function = ARITHMETIC.get(term.function) or COMPARISONS.get(term.function) or CALLABLES[term.function].apply
    return function(*(_calculate(arg, values) for arg in term.args))


def is_impossible(body: Body) -> bool:
    """Whether a body can never hold because a check of constants fails, as in a branch that a param switches off."""
    return any(map(_always_fails, body))


def _always_fails(literal: Literal) -> bool:
    match literal:
        case Check():
            return not any(variables_in(literal.args)) and not _calculate(Apply(literal.function, literal.args), {})
        case Compute(value=OneOf(values=values)):
            return not values if isinstance(literal.target, Var) else literal.target not in values
    return False


def substitute_terms(terms: Iterable[Term], values: Mapping[Var, Term]) -> tuple[Term, ...]:
    return tuple(values.get(term, term) if isinstance(term, Var) else term for term in terms)


def substitute(body: Iterable[Literal], values: Mapping[Var, Term]) -> Body:
    return tuple(_substitute(literal, values) for literal in body)


def _substitute(literal: Literal, values: Mapping[Var, Term]) -> Literal:
    if isinstance(literal, Atom | Check):
        return literal._replace(args=substitute_terms(literal.args, values))
    if isinstance(literal, Compute):
        return Compute(substitute_terms([literal.target], values)[0], _apply(literal.value, values), literal.span)
    branches = tuple(substitute(branch, values) for branch in literal.branches)
    reads = frozenset(variables_in(substitute_terms(literal.reads, values)))
    if isinstance(literal, Absent):
        return Absent(branches, reads, literal.span)
    target, term = substitute_terms([literal.target, literal.term], values)
    return literal._replace(target=target, term=term, branches=branches, reads=reads)


def _apply(expression: Apply, values: Mapping[Var, Term]) -> Apply:
    args = (_apply(a, values) if isinstance(a, Apply) else substitute_terms([a], values)[0] for a in expression.args)
    return replace(expression, args=tuple(args))


def unify(terms: Iterable[Term], row: Iterable[Value | None]) -> dict[Var, Value] | None:
    """The values that make `terms` equal to `row`, where None matches anything."""
    values: dict[Var, Value] = {}
    for term, value in zip(terms, row, strict=True):
        if value is not None and (values.setdefault(term, value) if isinstance(term, Var) else term) != value:
            return None
    return values
