"""Says in a sentence which condition leaves a query with no answer."""

from collections.abc import Sequence

from skilllog.dsl import Atom, Clause, Condition, Query, Rule, filled_in, literals_of, plural, variables_of

from ..evaluator import Evaluator
from .answers import results
from .why import next_condition


def why_empty(evaluator: Evaluator, query: Query) -> list[str]:
    """One sentence for each `or` branch that fails. Conditions are tried in the order that `explain` has."""
    with evaluator.question():
        return list(dict.fromkeys(filter(None, (_first_failure(evaluator, rule) for rule in query.rules))))


def _first_failure(evaluator: Evaluator, rule: Rule) -> str:
    met: list[Condition] = []
    waiting = list(rule.conditions)
    while condition := next_condition(waiting, met, {}):
        waiting.remove(condition)
        if not results(evaluator, _clause([*met, condition], rule), {}, 1):
            return _sentence(evaluator, condition, met, rule)
        met.append(condition)
    return ""


def _sentence(evaluator: Evaluator, failed: Condition, met: Sequence[Condition], rule: Rule) -> str:
    text, atom = _text([failed]), failed.literals[-1]
    if isinstance(atom, Atom) and not evaluator.rows(relation := evaluator.program.relations[atom.relation], None, 1):
        return f"`{text}` fails, since `{relation.name}` has no rows in this library"
    if not variables_of(literals_of(met)) & variables_of(failed.literals):
        return f"nothing matches `{text}`" if isinstance(atom, Atom) else f"`{text}` does not hold"
    count = evaluator.count([_clause(met, rule)])
    return f"`{_text(met)}` has {plural(count, 'row')}, and `{text}` fails for {'it' if count == 1 else 'each'}"


def _clause(conditions: Sequence[Condition], rule: Rule) -> Clause:
    body = literals_of(conditions)
    return Clause(tuple(sorted(each for each in variables_of(body) if each.is_named)), body, rule.span)


def _text(conditions: Sequence[Condition]) -> str:
    return " and ".join(filled_in(each.node, {}) for each in conditions)
