"""Lowers conditions and values to literals: `or` becomes branches, and set tests become nested negations."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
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
    OneOf,
    Term,
    Var,
    evaluate,
    many_valued_in,
    size_of,
    variables_of,
)
from .diagnostics import Code, Diagnostics, did_you_mean, plural
from .functions import (
    AGGREGATORS,
    CALLABLES,
    CHOICE,
    FUNCTIONS,
    INTERPOLATE,
    MANY_VALUED,
    PATTERN_FUNCTIONS,
    ValueRefused,
    function_meant,
)
from .modules import Module
from .names import Names
from .notations import semver
from .params import Params
from .patterns import compile_pattern, glob_pattern, replacement_fault
from .program import Branch, Condition, Members, Param, literals_of
from .source import Span
from .values import Value

MAX_ARGUMENTS = 64
MAX_BRANCHES = 256
MAX_LITERALS = 128
MAX_NESTED_LITERALS = 2_000

_OF_TWO = {"min": "least", "max": "greatest"}


class LoweringError(Exception):
    """Abandons a statement whose fault has been reported."""


@dataclass
class Scope:
    """The variables that a part of a rule sees. `arms` numbers the scopes of the choices that stand directly in it."""

    number: int
    variables: dict[str, Var]
    arms: set[int] = field(default_factory=set)

    def owns(self, variable: Var) -> bool:
        return variable.scope == self.number or variable.scope in self.arms


@dataclass
class _PartialCondition:
    """A condition in the making."""

    scope: Scope
    literals: list[Literal] = field(default_factory=list)
    members: list[Members] = field(default_factory=list)
    inclusions: list[Absent] = field(default_factory=list)
    choices: list[list[Branch]] = field(default_factory=list)  # for each choice in it, the ways to give its value


def own_variables(nodes: Iterable[syntax.Node]) -> Iterator[syntax.Variable]:
    """The variables of this scope: those outside any comprehension, choice or `not (... and ...)`."""
    for node in nodes:
        if isinstance(node, syntax.Variable):
            yield node
        elif not isinstance(node, syntax.Comprehension | syntax.Choice) and not _denies_a_conjunction(node):
            yield from own_variables(node.parts)


def _denies_a_conjunction(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Not) and isinstance(syntax.ungrouped(node.operands[0]), syntax.And)


class Lowering:
    """Lowers one statement. It goes on after a fault where it can, and `faulty` then says so."""

    def __init__(self, names: Names, params: Params, module: Module | None, diagnostics: Diagnostics) -> None:
        self.faulty = False
        self.places: dict[Var, dict[Span, None]] = {}
        self.group_keys: set[Var] = set()  # they have a job though they stand once, as S in `sum(X for score(S, X))`
        self._names, self._params, self._module, self.diagnostics = names, params, module, diagnostics
        self._numbers = count(1)

    def top_scope(self, nodes: Iterable[syntax.Node]) -> Scope:
        return Scope(0, {variable.name: Var(variable.name) for variable in own_variables(nodes)})

    def branches(self, node: syntax.Node, scope: Scope) -> list[Branch]:
        node = syntax.ungrouped(node)
        if isinstance(node, syntax.And):
            parts = [self.branches(operand, scope) for operand in node.operands]
            if sum(max(len(literals_of(branch)) for branch in part) for part in parts) > MAX_LITERALS:
                raise self._too_large(f"this has more than {MAX_LITERALS} conditions and steps", node.span)
            return self.joined(parts, node.span)
        if alternatives := _alternatives(node):
            return self.joined([[each for part in alternatives for each in self.branches(part, scope)]], node.span)
        partial = _PartialCondition(scope)
        condition = self._condition(node, partial)
        self._limit_size(condition)
        return self.joined([*partial.choices, [(condition,)]], node.span)

    def joined(self, parts: Sequence[list[Branch]], span: Span) -> list[Branch]:
        """Each way to take one branch of every part."""
        if math.prod(map(len, parts)) > MAX_BRANCHES:
            raise self._too_large(f"this spreads into more than {MAX_BRANCHES} alternatives", span)
        return [tuple(condition for branch in taken for condition in branch) for taken in product(*parts)]

    def outputs(self, nodes: Iterable[syntax.Node], scope: Scope) -> tuple[tuple[Term, ...], list[Branch]]:
        """The terms of a head, and the branches that compute them. There are several only where it has a choice."""
        terms, branches = [], list[Branch]([()])
        for node in nodes:
            partial = _PartialCondition(scope)
            terms.append(self._term(node, partial))
            computing = Condition(node, tuple(partial.literals), tuple(partial.members), result=terms[-1])
            branches = self.joined([branches, *partial.choices, [(computing,) if partial.literals else ()]], node.span)
        return tuple(terms), branches

    def items(self, node: syntax.Node) -> tuple[Value, ...]:
        """The values of a list, with those of the lists in it in their places. Any other constant is a list of one."""
        if not isinstance(node, syntax.List):
            value = self.constant(node)
            return value if isinstance(value, tuple) else () if value is None else (value,)
        values = tuple(value for item in node.operands for value in self.items(item))
        if len({isinstance(value, str) for value in values}) > 1:
            self.fault("a list holds texts or numbers, not both", node.span, code="type")
        return tuple(dict.fromkeys(values))

    def constant(self, node: syntax.Node, allow_list: bool = True) -> Value | tuple[Value, ...] | None:
        """The value of a param, or of a cell in a table."""
        if allow_list and self._is_list(node):
            items = self._param(node).items if isinstance(node, syntax.ParamRef) else self.items(node)
            return None if self.faulty else items
        for part in node.walk():
            if isinstance(part, syntax.Variable | syntax.Comprehension) or _is_choice(part):
                self.fault("a param's value is made of text, numbers and other params", part.span)
                return None
            if isinstance(part, syntax.Call) and part.name in MANY_VALUED:
                self.fault(f"a param has one value, and `{part.name}` can give many", part.span, "call it in a rule")
                return None
        partial = _PartialCondition(Scope(0, {}))
        term = self._term(node, partial)
        values: dict[Var, Value] = {}
        for literal in () if self.faulty else partial.literals:
            assert isinstance(literal, Compute) and isinstance(literal.target, Var)
            if (value := self._folded(literal.value, values, literal.span)) is None:
                return None
            values[literal.target] = value
        return None if self.faulty else values[term] if isinstance(term, Var) else term

    def placeholder(self, name: str, span: Span, scope: Scope) -> Term:
        """What `{Name}` or `{$name}` stands for in a text."""
        if name.startswith("$"):
            return self._param(syntax.ParamRef(span, name[1:])).value
        return self._term(syntax.Variable(span, name), _PartialCondition(scope))

    def _param(self, node: syntax.ParamRef) -> Param:
        param = self._params.read(node, self.constant, self.diagnostics)
        self.faulty |= param is None
        return param or Param("", node.span, hidden=False)

    def _is_list(self, node: syntax.Node) -> bool:
        return (
            self._param(node).items is not None if isinstance(node, syntax.ParamRef) else isinstance(node, syntax.List)
        )

    def _limit_size(self, condition: Condition) -> None:
        # Equal sets are lowered in both directions, and `or` repeats what stands beside it, at each level.
        if size_of(condition.literals) > MAX_NESTED_LITERALS:
            raise self._too_large("this condition is too large", condition.node.span)

    def _condition(self, node: syntax.Node, partial: _PartialCondition) -> Condition:
        scope = partial.scope
        match node:
            case syntax.Not(operands=[operand]):
                inner = self._inner(scope, [operand])
                denied = tuple(self.branches(operand, inner))
                return Condition(node, (_absent(map(literals_of, denied), inner, node.span),), denies=denied)
            case syntax.Comparison() if node.operator == "subset" or any(map(_is_set, node.operands)):
                self._set_test(node, partial)
            case syntax.Comparison():
                self._comparison(node, partial)
            case syntax.Membership():
                self._membership(node, partial)
            case syntax.Call() if node.name in FUNCTIONS and not self._names.candidates(node.name, self._module):
                self._text_test(node, partial)
            case syntax.Call():
                args = tuple(self._term(operand, partial, allow_wildcard=True) for operand in node.operands)
                if relation := self._names.resolve(node, self._module, self.diagnostics):
                    partial.literals.append(Atom(relation.id, args, node.span))
                self.faulty |= relation is None
            case syntax.Word():
                self.fault(f"`{node.name}` needs its arguments", node.span, f"write `{node.name}(...)`")
            case _ if re.match(r"[a-z][\w-]*-\w+\(", node.span.text):
                self.fault("a relation's name has no hyphen", node.span, "write `_` in its place")
            case syntax.Arithmetic(operands=[syntax.Call()]):
                self.fault("`-` cannot start a condition", node.span, "a query reads `? p(X).`, a denial `not p(X)`")
            case _:
                self.fault("this is a value, not a condition", node.span, "compare it with something, as in `N > 0`")
        return Condition(node, tuple(partial.literals), tuple(partial.members), inclusions=tuple(partial.inclusions))

    def _comparison(self, node: syntax.Comparison, partial: _PartialCondition) -> None:
        left, right = (self._term(operand, partial) for operand in node.operands)
        self._check_compared(node.operands[0], [right], node.operands[1].span)
        self._check_compared(node.operands[1], [left], node.operands[0].span)
        last = partial.literals[-1] if partial.literals else None
        if node.operator == "=" and isinstance(last, Compute) and last.target in (left, right):
            # `Y = X + 1` in one literal can be a join.
            partial.literals[-1] = Compute(left if last.target == right else right, last.value, node.span)
        else:
            partial.literals.append(Check(node.operator, (left, right), node.span))

    def _membership(self, node: syntax.Membership, partial: _PartialCondition) -> None:
        value, listed = node.operands
        target = self._term(value, partial)
        if self._is_list(listed):
            items = self.items(listed)
            self._check_compared(value, items, listed.span)
            partial.literals.append(Compute(target, OneOf("in", (), frozenset(items)), node.span))
        elif not self.faulty:
            hint = 'write `X in ["a", "b"]`, or `contains(Text, Part)` to look in a text'
            self.fault("`in` needs a list, or a param that is one", listed.span, hint)

    def _check_compared(self, node: syntax.Node, others: Iterable[Term], span: Span) -> None:
        """Reports a fixed text that a function's result is compared with, and could never be."""
        function = call.name if isinstance(call := syntax.ungrouped(node), syntax.Call) else None
        for text in (each for each in others if isinstance(each, str)):
            if function == "semver" and semver(text):
                self.fault("`semver` gives a key, and this is a version", span, f'compare with `semver("{text}")`')
            elif function == "extension" and text.isalnum():
                self.fault("an extension starts with its dot", span, f'write ".{text}"')

    def _choice(self, node: syntax.Compound, partial: _PartialCondition) -> Term:
        """Lowers a choice to a branch for each arm, which also denies the arms before it."""
        result, ways, passed = self._intermediate(partial), list[Branch](), list[Condition]()
        if not node.operands:
            self.fault(f"`{CHOICE}` needs something to choose from", node.span, code="arity")
        for arm in node.operands:
            value, *conditions = arm.operands if isinstance(arm, syntax.Arm) else [arm]
            inner = self._inner(partial.scope, [value, *conditions])
            (term,), computing = self.outputs([value], inner)
            branches = self.joined([*(self.branches(each, inner) for each in conditions), computing], arm.span)
            taken = Condition(value, (Check("=", (result, term), value.span),), result=term)
            ways += [(*passed, *branch, taken) for branch in branches]
            if arm is not node.operands[-1]:
                denied = (conditions or [value])[0]
                absent = _absent(map(literals_of, branches), inner, arm.span)
                passed.append(Condition(syntax.PassedOver(denied.span, (denied,)), (absent,), denies=tuple(branches)))
                self._limit_size(passed[-1])
            if branches == [()] and arm is not node.operands[-1]:
                self.fault("this always has a value, so nothing after it is chosen", arm.span, "give it an `if`")
            partial.scope.arms |= {inner.number, *inner.arms}
        partial.choices.append(ways or [()])
        return result

    def _interpolated(self, text: str, span: Span, partial: _PartialCondition) -> Term:
        """Fills in the variables and params that a text names. Text that names none stays whole, braces and all."""
        pieces, variables = syntax.PLACEHOLDER.split(text), partial.scope.variables
        parts, is_filled = list[Term](pieces), False
        for position in range(1, len(pieces), 2):
            piece = pieces[position]
            if not (name := piece[1:-1]):
                parts[position] = piece[0]
            elif name in variables or (name[0] == "$" and name[1:] in self._params):
                parts[position], is_filled = self.placeholder(name, span.part(piece), partial.scope), True
            elif not pieces[position - 1].endswith("$") and (hint := did_you_mean(name, variables)):
                self.diagnostics.warn("name", f"{piece} stays as it is, since there is no such variable", span, hint)
        if not is_filled:
            return text
        filled = Apply(INTERPOLATE, tuple(part for part in parts if part != ""))
        if any(isinstance(part, Var) for part in parts):
            return self._computed(filled, span, partial)
        return self._folded(filled, {}, span) or ""

    def _folded(self, call: Apply, values: dict[Var, Value], span: Span) -> Value | None:
        try:
            value = evaluate(call, values) if call.function == INTERPOLATE or _is_well_typed(call, values) else None
        except ValueRefused as reason:
            self.fault(str(reason), span)
            return None
        if value is None:
            self.fault("this has no value", span, "check its types, and that nothing divides by zero")
        return value

    def _text_test(self, node: syntax.Call, partial: _PartialCondition) -> None:
        if FUNCTIONS[node.name].result:
            self.fault(f"`{node.name}` gives a value", node.span, f"write `Result = {node.name}(...)`")
            return
        partial.literals.append(Check(node.name, self._arguments(node, partial), node.span))

    def _set_test(self, node: syntax.Comparison, partial: _PartialCondition) -> None:
        left, right = map(syntax.ungrouped, node.operands)
        if not (_is_set(left) and _is_set(right)) or node.operator not in ("=", "!=", "subset"):
            message = "a set can only be compared with another set, by `=`, `!=` or `subset`"
            self.fault(message, node.span, "as in `{X for p(X)} subset {X for q(X)}`")
            return
        assert isinstance(left, syntax.Comprehension) and isinstance(right, syntax.Comprehension)
        if len(left.terms) != len(right.terms):
            message = f"one set has {plural(len(left.terms), 'column')}, and the other has {len(right.terms)}"
            self.fault(message, node.span, code="arity")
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
        branches = tuple(self.joined([self.branches(node.body, inner), computing], node.span))
        return Members(node, terms, branches, result), inner

    def _term(self, node: syntax.Node, partial: _PartialCondition, allow_wildcard: bool = False) -> Term:
        node = syntax.ungrouped(node)
        match node:
            case syntax.Constant(value=str(text)) if "{" in text:
                return self._interpolated(text, node.span, partial)
            case syntax.Constant():
                return node.value
            case syntax.Variable():
                variable = partial.scope.variables[node.name]
                self.places.setdefault(variable, {})[node.span] = None
                return variable
            case syntax.ParamRef() if not self._is_list(node):
                return self._param(node).value
            case syntax.ParamRef() | syntax.List():
                self.fault("this is a list, not one value", node.span, "take its values with `X in ...`")
            case syntax.TableRow():
                self.fault("only a table has rows", node.span, "as in `relation pair(a: Text, b: Text) from [...]`")
            case syntax.Choice() | syntax.Call() if node.name == CHOICE:
                return self._choice(node, partial)
            case syntax.Choice():
                self.fault(f"only `{CHOICE}` takes an `if`", node.span, f'as in `{CHOICE}("a" if p(X), "b")`')
            case syntax.Call(name="today", operands=[]):
                return str(FUNCTIONS["today"].apply())  # once, so that all rules see one date
            case syntax.Wildcard() if allow_wildcard:
                return Var(f"_{next(self._numbers)}", partial.scope.number)
            case syntax.Wildcard():
                self.fault("`_` cannot stand here", node.span, "name a variable or a constant", code="safety")
            case syntax.Word(name="null" | "none" | "nil"):
                self.fault("nothing is null", node.span, "write `not p(X, _)` where a row is missing")
            case syntax.Word() | syntax.Arithmetic() if _looks_like_text(node):
                reading = "is neither text nor a variable"
                if isinstance(node, syntax.Arithmetic):
                    reading = f"is read as a {'division' if node.operator == '/' else 'subtraction'}"
                hint = f'quote it: "{node.span.text}"'
                is_value = node.parts or node.span.text in ("true", "false")
                hint += "" if is_value else f"; or, for a variable, write {node.span.text.capitalize()}"
                self.fault(f"`{node.span.text}` {reading}", node.span, hint)
            case syntax.Arithmetic():
                return self._computed(self._arithmetic(node, partial), node.span, partial)
            case syntax.Call() if node.name in FUNCTIONS and FUNCTIONS[node.name].result:
                return self._computed(Apply(node.name, self._arguments(node, partial)), node.span, partial)
            case syntax.Call() if node.name in AGGREGATORS:
                hint = f"as in `{node.name}(X for p(X))`"
                if node.name in _OF_TWO and len(node.operands) == 2:
                    hint += f"; for two numbers, write `{_OF_TWO[node.name]}(A, B)`"
                self.fault(f"`{node.name}` needs a `for`", node.span, hint)
            case syntax.Call() if node.name not in FUNCTIONS and not self._names.candidates(node.name, self._module):
                hint = function_meant(node.name) or did_you_mean(node.name, FUNCTIONS)
                hint = hint or f"the functions are {', '.join(FUNCTIONS)}"
                self.fault(f"there is no function `{node.name}`", node.span, hint)
            case syntax.Comprehension(function=None):
                self.fault("a set can be compared, but not stored", node.span, "use `=`, `!=`, `subset` or `count`")
            case syntax.Comprehension():
                return self._aggregate(node, partial)
            case _:
                hint = "name the value with a variable, and join the conditions with `and`"
                self.fault("this is a condition, not a value", node.span, hint)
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
        most, fewest = len(function.parameters), len(function.parameters) - len(function.defaults)
        if given < fewest or (given > most and not function.variadic):
            wanted = plural(most, "argument") + (" or more" if function.variadic else "")
            wanted = f"{fewest} or {wanted}" if function.defaults else wanted
            self.fault(f"`{node.name}` takes {wanted}, not {given}", node.span, code="arity")
        if given > MAX_ARGUMENTS:
            raise self._too_large(f"a function takes at most {MAX_ARGUMENTS} arguments", node.span)
        args = tuple(self._term(operand, partial) for operand in node.operands)
        self._check_pattern(node, args)
        return args + function.defaults[given - fewest :]

    def _check_pattern(self, node: syntax.Call, args: tuple[Term, ...]) -> None:
        """Reports a fixed pattern that could never match."""
        match args:
            case [_, str(glob)] if node.name == "matches_glob" and isinstance(compile_pattern(glob_pattern(glob)), str):
                self.fault("this is no glob", node.operands[1].span, "check its braces and brackets")
            case [_, str(pattern), *rest] if node.name in PATTERN_FUNCTIONS:
                if isinstance(reason := compile_pattern(pattern), str):
                    hint = "patterns follow RE2, which has no look-around and no back references"
                    self.fault(f"this is no regular expression: {reason}", node.operands[1].span, hint)
                elif rest and isinstance(rest[0], str) and (reason := replacement_fault(pattern, rest[0])):
                    self.fault(reason, node.operands[2].span)

    def _aggregate(self, node: syntax.Comprehension, partial: _PartialCondition) -> Term:
        if node.function not in AGGREGATORS:
            self.fault(f"there is no aggregate `{node.function}`", node.span, f"there are {', '.join(AGGREGATORS)}")
            return ""
        if node.function == "count" and isinstance(node.terms[0], syntax.Constant):
            message = "`count` counts distinct values, so a constant gives at most 1"
            self.diagnostics.warn("usage", message, node.span, "count a variable, or write `sum(1 for ...)`")
        target = self._intermediate(partial)
        members, inner = self._members(node, partial.scope, target)
        bodies = tuple(map(literals_of, members.branches))
        variables = {term for term in members.terms if isinstance(term, Var)}.union(*map(variables_of, bodies))
        local = set(filter(inner.owns, variables))
        # Each piece of a text is a binding, whether or not it has a name.
        pieces = {each.target for body in bodies for each in many_valued_in(body)}
        bindings = [
            each for each in local if each.scope == inner.number and (not each.is_intermediate or each in pieces)
        ]
        per = tuple(sorted(bindings)) if AGGREGATORS[node.function].per_binding else ()
        reads = frozenset(variables - local)
        partial.literals.append(Aggregate(target, node.function, members.terms[0], per, bodies, reads, node.span))
        partial.members.append(replace(members, per=per))
        self.group_keys.update(per)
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

    def fault(self, message: str, span: Span, hint: str = "", code: Code = "usage") -> None:
        self.diagnostics.error(code, message, span, hint)
        self.faulty = True

    def _too_large(self, message: str, span: Span) -> LoweringError:
        self.diagnostics.error("limit", message, span, "name a part of it in a rule of its own")
        return LoweringError()


def _is_well_typed(expression: Apply, values: dict[Var, Value]) -> bool:
    """Type-checks a param's expression, which needs its value before the type checker runs."""
    function = CALLABLES.get(expression.function, FUNCTIONS["abs"])  # arithmetic takes numbers, as `abs` does
    return all(
        _is_well_typed(arg, values)
        if isinstance(arg, Apply)
        else isinstance(values[arg] if isinstance(arg, Var) else arg, str) == (function.kind_of(i) == "text")
        for i, arg in enumerate(expression.args)
    )


def _alternatives(node: syntax.Node) -> Sequence[syntax.Node]:
    """The operands of an `or`. `X in [A, B]` is one too, where the list is not known before the rule runs."""
    match node:
        case syntax.Or():
            return node.operands
        case syntax.Membership(operands=[value, syntax.List() as listed]) if any(map(_may_vary, listed.walk())):
            return [
                syntax.Membership(node.span, (value, syntax.List(listed.span, (item,))))
                if isinstance(item, syntax.ParamRef)
                else syntax.Comparison(node.span, (value, item), "=")
                for item in listed.operands
            ]
    return ()


def _may_vary(node: syntax.Node) -> bool:
    if isinstance(node, syntax.Constant):
        return any(piece[1].isupper() for piece in syntax.PLACEHOLDER.findall(str(node.value)))
    return isinstance(node, syntax.Variable | syntax.Comprehension | syntax.Call | syntax.Choice)


def _is_choice(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Choice | syntax.Call) and node.name == CHOICE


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
    return Absent(branches, frozenset(each for each in variables if not scope or not scope.owns(each)), span)


def _subset(small: Members, small_scope: Scope, large: Members, large_scope: Scope, span: Span) -> Absent:
    """A subset test as a double negation: no member of the small set is missing from the large one."""
    same = tuple(Check("=", pair, span) for pair in zip(small.terms, large.terms, strict=True))
    missing = _absent((literals_of(branch) + same for branch in large.branches), large_scope, span)
    return _absent(((*literals_of(branch), missing) for branch in small.branches), small_scope, span)
