"""Lowers conditions and values to literals: `or` becomes branches, and set tests become nested negations."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, product

from . import syntax
from .clauses import (
    Absent,
    Aggregate,
    Apply,
    Atom,
    Check,
    Compute,
    Literal,
    Term,
    Var,
    evaluate,
    many_valued_in,
    size_of,
    variables_of,
)
from .diagnostics import Code, Diagnostics, did_you_mean, plural
from .functions import AGGREGATORS, FUNCTIONS, MANY_VALUED, PATTERN_FUNCTIONS, ValueRefused, compile_pattern
from .modules import Module
from .names import Names
from .params import Params
from .program import Branch, Condition, Members, literals_of
from .source import Span
from .values import Value

MOST_ARGUMENTS = 64
MOST_BRANCHES = 256
MOST_LITERALS = 128
MOST_NESTED_LITERALS = 2_000

_OF_TWO = {"min": "least", "max": "greatest"}


class LoweringError(Exception):
    """Abandons a statement whose fault has been reported."""


@dataclass
class Scope:
    number: int
    variables: dict[str, Var]


@dataclass
class _PartialCondition:
    """A condition in the making."""

    scope: Scope
    literals: list[Literal] = field(default_factory=list)
    members: list[Members] = field(default_factory=list)
    inclusions: list[Absent] = field(default_factory=list)


def own_variables(nodes: Iterable[syntax.Node]) -> Iterator[syntax.Variable]:
    """The variables of this scope: those outside any comprehension or `not (... and ...)`, which have their own."""
    for node in nodes:
        if isinstance(node, syntax.Variable):
            yield node
        elif not isinstance(node, syntax.Comprehension) and not _denies_a_conjunction(node):
            yield from own_variables(node.parts)


def _denies_a_conjunction(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Not) and isinstance(syntax.ungrouped(node.operands[0]), syntax.And)


class Lowering:
    """Lowers one statement. It goes on after a fault where it can, and `faulty` then says so."""

    def __init__(self, names: Names, params: Params, module: Module | None, diagnostics: Diagnostics) -> None:
        self.faulty = False
        self.places: dict[Var, dict[Span, None]] = {}
        self._names, self._params, self._module, self._diagnostics = names, params, module, diagnostics
        self._numbers = count(1)

    def top_scope(self, nodes: Iterable[syntax.Node]) -> Scope:
        return Scope(0, {variable.name: Var(variable.name) for variable in own_variables(nodes)})

    def branches(self, node: syntax.Node, scope: Scope) -> list[Branch]:
        node = syntax.ungrouped(node)
        if not isinstance(node, syntax.And | syntax.Or):
            condition = self._condition(node, scope)
            # Equal sets are lowered in both directions, and `or` repeats what stands beside it, at each level.
            if size_of(condition.literals) > MOST_NESTED_LITERALS:
                raise self._too_large("this condition is too large", node.span)
            return [(condition,)]
        parts = [self.branches(operand, scope) for operand in node.operands]
        if (sum if isinstance(node, syntax.Or) else math.prod)([len(part) for part in parts]) > MOST_BRANCHES:
            raise self._too_large(f"this spreads into more than {MOST_BRANCHES} alternatives", node.span)
        if isinstance(node, syntax.Or):
            return [branch for part in parts for branch in part]
        if sum(max(len(literals_of(branch)) for branch in part) for part in parts) > MOST_LITERALS:
            raise self._too_large(f"this has more than {MOST_LITERALS} conditions and steps", node.span)
        return [tuple(condition for branch in choice for condition in branch) for choice in product(*parts)]

    def outputs(self, nodes: Iterable[syntax.Node], scope: Scope) -> tuple[tuple[Term, ...], Branch]:
        """The terms of a head, and the conditions that compute them."""
        terms, conditions = [], []
        for node in nodes:
            partial = _PartialCondition(scope)
            terms.append(self._term(node, partial))
            if partial.literals:
                conditions.append(Condition(node, tuple(partial.literals), tuple(partial.members), result=terms[-1]))
        return tuple(terms), tuple(conditions)

    def constant(self, node: syntax.Node) -> Value | None:
        """A param's value."""
        for part in node.walk():
            if isinstance(part, syntax.Variable | syntax.Comprehension):
                self._fault("a param's value is made of text, numbers and other params", part.span)
                return None
            if isinstance(part, syntax.Call) and part.name in MANY_VALUED:
                self._fault(f"a param has one value, and `{part.name}` can give many", part.span, "call it in a rule")
                return None
        partial = _PartialCondition(Scope(0, {}))
        term = self._term(node, partial)
        values: dict[Var, Value] = {}
        for literal in () if self.faulty else partial.literals:
            assert isinstance(literal, Compute) and isinstance(literal.target, Var)
            try:
                value = evaluate(literal.value, values) if _is_well_typed(literal.value, values) else None
            except ValueRefused as reason:
                self._fault(str(reason), literal.span)
                return None
            if value is None:
                self._fault("this has no value", literal.span, "check its types, and that nothing divides by zero")
                return None
            values[literal.target] = value
        return None if self.faulty else values[term] if isinstance(term, Var) else term

    def param(self, node: syntax.ParamRef) -> Value:
        value = self._params.read(node, self.constant, self._diagnostics)
        self.faulty |= value is None
        return "" if value is None else value

    def _condition(self, node: syntax.Node, scope: Scope) -> Condition:
        partial = _PartialCondition(scope)
        match node:
            case syntax.Not(operands=[operand]):
                inner = self._inner(scope, [operand])
                denied = tuple(self.branches(operand, inner))
                return Condition(node, (_absent(map(literals_of, denied), inner, node.span),), denies=denied)
            case syntax.Comparison() if node.operator == "subset" or any(map(_is_set, node.operands)):
                self._set_test(node, partial)
            case syntax.Comparison():
                self._comparison(node, partial)
            case syntax.Call() if node.name in FUNCTIONS and not self._names.candidates(node.name, self._module):
                self._text_test(node, partial)
            case syntax.Call():
                args = tuple(self._term(operand, partial, allow_wildcard=True) for operand in node.operands)
                if relation := self._names.resolve(node, self._module, self._diagnostics):
                    partial.literals.append(Atom(relation.id, args, node.span))
                self.faulty |= relation is None
            case syntax.Word():
                self._fault(f"`{node.name}` needs its arguments", node.span, f"write `{node.name}(...)`")
            case _ if re.match(r"[a-z][\w-]*-\w+\(", node.span.text):
                self._fault("a relation's name has no hyphen", node.span, "write `_` in its place")
            case syntax.Arithmetic(operands=[syntax.Call()]):
                self._fault("`-` cannot start a condition", node.span, "a query reads `? p(X).`, a denial `not p(X)`")
            case _:
                self._fault("this is a value, not a condition", node.span, "compare it with something, as in `N > 0`")
        return Condition(node, tuple(partial.literals), tuple(partial.members), inclusions=tuple(partial.inclusions))

    def _comparison(self, node: syntax.Comparison, partial: _PartialCondition) -> None:
        left, right = (self._term(operand, partial) for operand in node.operands)
        last = partial.literals[-1] if partial.literals else None
        if node.operator == "=" and isinstance(last, Compute) and last.target in (left, right):
            # `Y = X + 1` in one literal can be a join.
            partial.literals[-1] = Compute(left if last.target == right else right, last.value, node.span)
        else:
            partial.literals.append(Check(node.operator, (left, right), node.span))

    def _text_test(self, node: syntax.Call, partial: _PartialCondition) -> None:
        if FUNCTIONS[node.name].result:
            self._fault(f"`{node.name}` gives a value", node.span, f"write `Result = {node.name}(...)`")
            return
        partial.literals.append(Check(node.name, self._arguments(node, partial), node.span))

    def _set_test(self, node: syntax.Comparison, partial: _PartialCondition) -> None:
        left, right = map(syntax.ungrouped, node.operands)
        if not (_is_set(left) and _is_set(right)) or node.operator not in ("=", "!=", "subset"):
            message = "a set can only be compared with another set, by `=`, `!=` or `subset`"
            self._fault(message, node.span, "as in `{X for p(X)} subset {X for q(X)}`")
            return
        assert isinstance(left, syntax.Comprehension) and isinstance(right, syntax.Comprehension)
        if len(left.terms) != len(right.terms):
            message = f"one set has {plural(len(left.terms), 'column')}, and the other has {len(right.terms)}"
            self._fault(message, node.span, code="arity")
            return
        (small, small_scope), (large, large_scope) = (self._members(side, partial.scope) for side in (left, right))
        partial.members += [small, large]
        tests = [_subset(small, small_scope, large, large_scope, node.span)]
        if node.operator != "subset":
            tests.append(_subset(large, large_scope, small, small_scope, node.span))
        partial.inclusions += tests
        partial.literals += [_absent([tuple(tests)], None, node.span)] if node.operator == "!=" else tests

    def _members(self, node: syntax.Comprehension, scope: Scope, result: Var | None = None) -> tuple[Members, Scope]:
        inner = self._inner(scope, node.parts)
        terms, computing = self.outputs(node.terms, inner)
        branches = tuple(branch + computing for branch in self.branches(node.body, inner))
        return Members(node, terms, branches, result), inner

    def _term(self, node: syntax.Node, partial: _PartialCondition, allow_wildcard: bool = False) -> Term:
        node = syntax.ungrouped(node)
        match node:
            case syntax.Constant():
                return node.value
            case syntax.Variable():
                variable = partial.scope.variables[node.name]
                self.places.setdefault(variable, {})[node.span] = None
                return variable
            case syntax.ParamRef():
                return self.param(node)
            case syntax.Wildcard() if allow_wildcard:
                return Var(f"_{next(self._numbers)}", partial.scope.number)
            case syntax.Wildcard():
                self._fault("`_` cannot stand here", node.span, "name a variable or a constant", code="safety")
            case syntax.Word(name="null" | "none" | "nil"):
                self._fault("nothing is null", node.span, "write `not p(X, _)` where a row is missing")
            case syntax.Word() | syntax.Arithmetic() if _looks_like_text(node):
                reading = "is neither text nor a variable"
                if isinstance(node, syntax.Arithmetic):
                    reading = f"is read as a {'division' if node.operator == '/' else 'subtraction'}"
                hint = f'quote it: "{node.span.text}"'
                is_value = node.parts or node.span.text in ("true", "false")
                hint += "" if is_value else f"; or, for a variable, write {node.span.text.capitalize()}"
                self._fault(f"`{node.span.text}` {reading}", node.span, hint)
            case syntax.Arithmetic():
                return self._computed(self._arithmetic(node, partial), node.span, partial)
            case syntax.Call() if node.name in FUNCTIONS and FUNCTIONS[node.name].result:
                return self._computed(Apply(node.name, self._arguments(node, partial)), node.span, partial)
            case syntax.Call() if node.name in AGGREGATORS:
                hint = f"as in `{node.name}(X for p(X))`"
                if node.name in _OF_TWO and len(node.operands) == 2:
                    hint += f"; for two numbers, write `{_OF_TWO[node.name]}(A, B)`"
                self._fault(f"`{node.name}` needs a `for`", node.span, hint)
            case syntax.Call() if node.name not in FUNCTIONS and not self._names.candidates(node.name, self._module):
                hint = did_you_mean(node.name, FUNCTIONS) or f"the functions are {', '.join(FUNCTIONS)}"
                self._fault(f"there is no function `{node.name}`", node.span, hint)
            case syntax.Comprehension(function=None):
                self._fault("a set can be compared, but not stored", node.span, "use `=`, `!=`, `subset` or `count`")
            case syntax.Comprehension():
                return self._aggregate(node, partial)
            case _:
                hint = "name the value with a variable, and join the conditions with `and`"
                self._fault("this is a condition, not a value", node.span, hint)
        return ""

    def _arithmetic(self, node: syntax.Arithmetic, partial: _PartialCondition) -> Apply:
        operands = [syntax.ungrouped(operand) for operand in node.operands]
        # A divisor gets a variable of its own, since SQL has to name it twice.
        in_place = operands[:1] if node.operator == "/" else operands
        args = [
            self._arithmetic(each, partial)
            if isinstance(each, syntax.Arithmetic) and each in in_place
            else self._term(each, partial)
            for each in operands
        ]
        return Apply(node.operator, (0.0, *args) if len(args) == 1 else tuple(args))

    def _arguments(self, node: syntax.Call, partial: _PartialCondition) -> tuple[Term, ...]:
        function, given = FUNCTIONS[node.name], len(node.operands)
        if given < len(function.parameters) or (given > len(function.parameters) and not function.variadic):
            wanted = plural(len(function.parameters), "argument") + (" or more" if function.variadic else "")
            self._fault(f"`{node.name}` takes {wanted}, not {given}", node.span, code="arity")
        if given > MOST_ARGUMENTS:
            raise self._too_large(f"a function takes at most {MOST_ARGUMENTS} arguments", node.span)
        args = tuple(self._term(operand, partial) for operand in node.operands)
        is_fixed_pattern = node.name in PATTERN_FUNCTIONS and len(args) == 2 and isinstance(args[1], str)
        if is_fixed_pattern and isinstance(reason := compile_pattern(args[1]), str):
            hint = "patterns follow RE2, which has no look-around and no back references"
            self._fault(f"this is no regular expression: {reason}", node.operands[1].span, hint)
        return args

    def _aggregate(self, node: syntax.Comprehension, partial: _PartialCondition) -> Term:
        if node.function not in AGGREGATORS:
            self._fault(f"there is no aggregate `{node.function}`", node.span, f"there are {', '.join(AGGREGATORS)}")
            return ""
        if node.function == "count" and isinstance(node.terms[0], syntax.Constant):
            message = "`count` counts distinct values, so a constant gives at most 1"
            self._diagnostics.warn("usage", message, node.span, "count a variable, or write `sum(1 for ...)`")
        target = self._intermediate(partial)
        members, inner = self._members(node, partial.scope, target)
        bodies = tuple(map(literals_of, members.branches))
        variables = {term for term in members.terms if isinstance(term, Var)}.union(*map(variables_of, bodies))
        local = {variable for variable in variables if variable.scope == inner.number}
        # Each piece of a text is a binding, whether or not it has a name.
        pieces = {each.target for body in bodies for each in many_valued_in(body)}
        bindings = [each for each in local if not each.is_intermediate or each in pieces]
        per = bindings if AGGREGATORS[node.function].per_binding else []
        reads = frozenset(variables - local)
        partial.literals.append(
            Aggregate(target, node.function, members.terms[0], tuple(sorted(per)), bodies, reads, node.span)
        )
        partial.members.append(replace(members, per=tuple(sorted(per))))
        return target

    def _computed(self, value: Apply, span: Span, partial: _PartialCondition) -> Var:
        target = self._intermediate(partial)
        partial.literals.append(Compute(target, value, span))
        return target

    def _intermediate(self, partial: _PartialCondition) -> Var:
        return Var(f"%{next(self._numbers)}", partial.scope.number)

    def _inner(self, outer: Scope, nodes: Iterable[syntax.Node]) -> Scope:
        number = next(self._numbers)
        return Scope(number, {each.name: Var(each.name, number) for each in own_variables(nodes)} | outer.variables)

    def _fault(self, message: str, span: Span, hint: str = "", code: Code = "usage") -> None:
        self._diagnostics.error(code, message, span, hint)
        self.faulty = True

    def _too_large(self, message: str, span: Span) -> LoweringError:
        self._diagnostics.error("limit", message, span, "name a part of it in a rule of its own")
        return LoweringError()


def _is_well_typed(expression: Apply, values: dict[Var, Value]) -> bool:
    """Type-checks a param's expression, which needs its value before the type checker runs."""
    kinds = FUNCTIONS[expression.function].parameters if expression.function in FUNCTIONS else ("number",)
    return all(
        _is_well_typed(arg, values)
        if isinstance(arg, Apply)
        else isinstance(values[arg] if isinstance(arg, Var) else arg, str) == (kinds[min(i, len(kinds) - 1)] == "text")
        for i, arg in enumerate(expression.args)
    )


def _is_set(node: syntax.Node) -> bool:
    node = syntax.ungrouped(node)
    return isinstance(node, syntax.Comprehension) and node.function is None


def _looks_like_text(node: syntax.Node) -> bool:
    """Whether a node is text whose quotes the author forgot, such as `fetch` or `web-fetch`."""
    has_word = any(isinstance(part, syntax.Word) for part in node.walk())
    return has_word and bool(re.fullmatch(r"[\w/-]+", node.span.text))


def _absent(bodies: Iterable[tuple[Literal, ...]], scope: Scope | None, span: Span) -> Absent:
    branches = tuple(bodies)
    variables = set().union(*map(variables_of, branches))
    return Absent(branches, frozenset(each for each in variables if not scope or each.scope != scope.number), span)


def _subset(small: Members, small_scope: Scope, large: Members, large_scope: Scope, span: Span) -> Absent:
    """A subset test as a double negation: no member of the small set is missing from the large one."""
    same = tuple(Check("=", pair, span) for pair in zip(small.terms, large.terms, strict=True))
    missing = _absent((literals_of(branch) + same for branch in large.branches), large_scope, span)
    return _absent(((*literals_of(branch), missing) for branch in small.branches), small_scope, span)
