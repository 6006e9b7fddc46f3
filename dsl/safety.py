"""Checks that every variable gets its value from a positive condition."""

import re
from collections.abc import Iterable, Mapping

from .clauses import Absent, Aggregate, Term, Var, is_equation, variables_in, variables_of
from .diagnostics import Diagnostics, did_you_mean
from .ordering import inputs_of, schedule
from .program import Branch, literals_of
from .source import Span

Places = Mapping[Var, Iterable[Span]]


def check_safety(
    outputs: Iterable[Term],
    branches: Iterable[Branch],
    places: Places,
    diagnostics: Diagnostics,
    given: Iterable[Var] = (),
) -> bool:
    branches, outputs, is_safe = list(branches), list(outputs), True
    for branch in branches:
        body = literals_of(branch)
        _, bound, stuck = schedule(body, given)
        needed = set(variables_in(outputs)).union(*map(inputs_of, stuck))
        # What only waits for another variable is not to blame.
        missing = sorted(variable for variable in needed - bound if variable.is_named)
        causes = {each for literal in stuck if not is_equation(literal) for each in inputs_of(literal)} & set(missing)
        waiting = schedule(body, {*given, *causes}).bound - causes
        for variable in (variable for variable in missing if variable not in waiting):
            _report(variable, branch, len(branches) > 1, bound, places, diagnostics)
            is_safe = False
        known = bound | variables_of(body) | needed
        for condition in branch:
            if condition.denies:
                is_safe &= check_safety((), condition.denies, places, diagnostics, known)
            for members in condition.members:
                is_safe &= check_safety(members.terms, members.branches, places, diagnostics, known)
    return is_safe


def _report(
    variable: Var, branch: Branch, among_others: bool, bound: set[Var], places: Places, diagnostics: Diagnostics
) -> None:
    name = variable.name
    user = next((each for each in branch if variable in variables_of(each.literals)), None)
    spans = list(places[variable])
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
    diagnostics.error("safety", f"nothing gives {name} a value{where}", span, hint)


def _hyphenated(span: Span) -> str | None:
    """The word such as `Web-Fetch` that a variable is part of."""
    text = span.source.text
    before = re.search(r"[\w-]*\Z", text[max(0, span.start - 99) : span.start])
    word = re.match(r"[A-Za-z]\w+(-[A-Za-z]\w+)+", text[span.start - len(before[0] if before else "") : span.end + 99])
    return word[0] if word else None


def warn_of_single_use(places: Places, exempt: Iterable[Var], diagnostics: Diagnostics) -> None:
    for variable in places.keys() - set(exempt):
        first, *others = places[variable]
        if not others:
            names = (other.name for other in places if other.name != variable.name and len(other.name) > 1)
            hint = did_you_mean(variable.name, names) or "write `_` if any value will do"
            diagnostics.warn("usage", f"{variable.name} is used only once", first, hint)
