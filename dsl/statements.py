"""Lowers whole statements, and checks that each of their variables gets its value from a positive condition."""

import re
from collections.abc import Iterable, Sequence

from . import syntax
from .clauses import Absent, Aggregate, Term, Var, is_equation, size_of, variables_in, variables_of
from .diagnostics import SEVERITIES, Diagnostics, did_you_mean, plural
from .lowering import Lowering, LoweringError, Scope
from .ordering import inputs_of, schedule
from .program import Branch, Invariant, Query, Relation, Rule, literals_of
from .source import Span

# A relation's rules become one SQL statement, and DuckDB cannot be interrupted while it plans that.
MAX_LITERALS_TOGETHER = 10_000


def lower_rule(node: syntax.Rule, relation: Relation | None, lowering: Lowering) -> None:
    """Adds a fact or a rule to its relation. Without one, it only looks for more faults."""
    written = (operand.value for operand in node.head.operands if isinstance(operand, syntax.Constant))
    constants = [value for value in written if "{" not in str(value)]
    if node.body is None and len(constants) == len(node.head.operands):
        if relation:
            relation.facts.setdefault(tuple(constants), node.span)
        return
    scope = lowering.top_scope([node.head, *([node.body] if node.body else [])])
    head, computing = lowering.outputs(node.head.operands, scope)
    branches = lowering.joined([lowering.branches(node.body, scope) if node.body else [()], computing], node.span)
    rules = _rules(head, branches, node.span, lowering)
    _warn_of_single_use(lowering)
    if relation and branches == [()]:
        relation.facts.setdefault(tuple(term for term in head if not isinstance(term, Var)), node.span)
    elif relation:
        relation.rules += rules


def lower_table(node: syntax.Node, relation: Relation, lowering: Lowering) -> None:
    """Adds the rows of a list to the relation that is declared from it, as facts."""
    for item in node.operands if isinstance(node, syntax.List) else [node]:
        if isinstance(item, syntax.TableRow):
            cells = [lowering.constant(cell, allow_list=False) for cell in item.operands]
            rows = [tuple(cell for cell in cells if isinstance(cell, str | float))]
        else:
            rows = [(value,) for value in lowering.items(item)]
        if lowering.faulty:
            raise LoweringError
        for row in rows:
            if len(row) == relation.arity:
                relation.facts.setdefault(row, item.span)
            else:
                message = f"this row has {plural(len(row), 'value')}, and `{relation.name}` has {relation.arity}"
                lowering.diagnostics.error("arity", message, item.span, f"see {relation.signature}")


def lower_query(node: syntax.Query, lowering: Lowering) -> Query:
    scope = lowering.top_scope([node.body])
    branches = lowering.branches(node.body, scope)
    rules = _rules(tuple(scope.variables.values()), branches, node.span, lowering)
    return Query(tuple(scope.variables), rules, node.body.span)


def lower_invariant(node: syntax.Invariant, relation: Relation, lowering: Lowering) -> Invariant:
    severity = next((each for each in SEVERITIES if each == node.severity.name), None)
    if not severity:
        message = f"there is no severity `{node.severity.name}`"
        lowering.diagnostics.error("name", message, node.severity.span, f"write one of {', '.join(SEVERITIES)}")
    place_nodes = node.place.operands if node.place else ()
    scope = lowering.top_scope([node.head, node.body, *place_nodes])
    head, computing = lowering.outputs(node.head.operands, scope)
    place, placing = lowering.outputs(place_nodes, scope)
    branches = lowering.joined([lowering.branches(node.body, scope), computing], node.span)
    placed = lowering.joined([branches, placing], node.span)
    text, advice = (_message(part, scope, lowering) for part in (node.message, node.help))
    shown = tuple(dict.fromkeys(part for part in text + advice if isinstance(part, Var)))
    details = _rules(head + place + shown, placed, node.span, lowering)
    _warn_of_single_use(lowering)
    relation.rules += [Rule(head, branch, node.span) for branch in branches]
    query = Query(tuple(map(str, range(len(head + place + shown)))), details, node.head.span)
    return Invariant(relation, severity or "error", text, advice, len(place), shown, query)


def check_size(rules: Iterable[Rule], span: Span, faults: Diagnostics) -> None:
    if sum(size_of(rule.clause.body) for rule in rules) > MAX_LITERALS_TOGETHER:
        message = f"this has more than {MAX_LITERALS_TOGETHER:,} conditions, over all its rules and alternatives"
        faults.error("limit", message, span, "name a part of it in a rule of its own, or state cases as facts")


def _rules(head: tuple[Term, ...], branches: Sequence[Branch], span: Span, lowering: Lowering) -> tuple[Rule, ...]:
    if not lowering.faulty:
        _check_safety(head, branches, set(), lowering)
    if lowering.faulty:
        raise LoweringError
    rules = tuple(Rule(head, branch, span) for branch in branches)
    check_size(rules, span, lowering.diagnostics)
    return rules


def _message(node: syntax.Constant | None, scope: Scope, lowering: Lowering) -> tuple[Term, ...]:
    if node is None:
        return ()
    parts: list[Term] = []
    for position, piece in enumerate(syntax.PLACEHOLDER.split(str(node.value))):
        if position % 2 == 0 or piece in ("{{", "}}"):
            parts.append(piece[0] if position % 2 else piece)
            _warn_of_near_misses(piece, node.span, scope, lowering.diagnostics)
            continue
        name, span = piece[1:-1], node.span.part(piece)
        if name.startswith("$") or name in scope.variables:
            parts.append(lowering.placeholder(name, span, scope))
        else:
            hint = did_you_mean(name, scope.variables) or "one inside a set or an aggregate is not seen outside it"
            lowering.diagnostics.error("name", f"this invariant has no variable {name}", span, hint)
    return tuple(parts)


def _warn_of_near_misses(text: str, span: Span, scope: Scope, faults: Diagnostics) -> None:
    names = {name.lower(): name for name in scope.variables}
    for braces in re.findall(r"\{[^{}]*\}", text):
        if name := next((names[word] for word in re.findall(r"\w+", braces.lower()) if word in names), None):
            hint = f"only a variable or a param is filled in, as in {{{name}}}; {{{{ and }}}} are plain braces"
            if "(" in braces:
                hint = f"name the value among the conditions, as in `Value = {braces[1:-1]}`, and write {{Value}}"
            faults.warn("usage", f"{braces} is shown as it stands", span, hint)


def _check_safety(outputs: Sequence[Term], branches: Sequence[Branch], given: set[Var], lowering: Lowering) -> None:
    for branch in branches:
        body = literals_of(branch)
        _, bound, stuck = schedule(body, given)
        needed = set(variables_in(outputs)).union(*map(inputs_of, stuck))
        # What only waits for another variable is not to blame.
        missing = sorted(variable for variable in needed - bound if variable.is_named)
        causes = {each for literal in stuck if not is_equation(literal) for each in inputs_of(literal)} & set(missing)
        waiting = schedule(body, {*given, *causes}).bound - causes
        for variable in (variable for variable in missing if variable not in waiting):
            _report(variable, branch, len(branches) > 1, bound, lowering)
        known = bound | variables_of(body) | needed
        for condition in branch:
            _check_safety((), condition.denies, known, lowering)
            for members in condition.members:
                _check_safety(members.terms, members.branches, known, lowering)


def _report(variable: Var, branch: Branch, among_others: bool, bound: set[Var], lowering: Lowering) -> None:
    name = variable.name
    user = next((each for each in branch if variable in variables_of(each.literals)), None)
    spans = list(lowering.places[variable])
    span = spans[0]
    hint = did_you_mean(name, (each.name for each in bound if each.is_named and len(each.name) > 1))
    if user:
        inside = user.node.span
        span = next((each for each in spans if inside.start <= each.start < inside.end), span)
    if user and user.denies:
        hint = hint or f"`not` only tests values: write `_` for anything, or give {name} a value outside the `not`"
    elif user and any(isinstance(each, Absent | Aggregate) and variable in each.reads for each in user.literals):
        hint = hint or f"a set or an aggregate gives no value to the rest of the rule; add a condition on {name}"
    elif not branch:
        hint = f'a fact holds only constants; if you mean the text, quote it: "{name}"'
    elif word := next(filter(None, (_hyphenated(span) for span in spans)), None):
        hint = f'`{word}` is read as a subtraction; if you mean the text, quote it: "{word}"'
    elif among_others:
        hint = hint or "`and` binds tighter than `or`: add parentheses, as in `p(X) and (X = 1 or X = 2)`"
    where = ""
    if among_others:
        where = f" in the `or` branch with `{' and '.join(each.node.span.text for each in branch[:3])}`"
    hint = hint or f"add a condition that lists its values, such as `some_relation({name})`"
    lowering.fault(f"nothing gives {name} a value{where}", span, hint, code="safety")


def _hyphenated(span: Span) -> str | None:
    """The word such as `Web-Fetch` that a variable is part of."""
    text = span.source.text
    before = re.search(r"[\w-]*\Z", text[max(0, span.start - 99) : span.start])
    word = re.match(r"[A-Za-z]\w+(-[A-Za-z]\w+)+", text[span.start - len(before[0] if before else "") : span.end + 99])
    return word[0] if word else None


def _warn_of_single_use(lowering: Lowering) -> None:
    for variable, (first, *others) in lowering.places.items():
        if not others and variable not in lowering.group_keys:
            names = (other.name for other in lowering.places if other.name != variable.name and len(other.name) > 1)
            hint = did_you_mean(variable.name, names) or "write `_` if any value will do"
            lowering.diagnostics.warn("usage", f"{variable.name} is used only once", first, hint)
