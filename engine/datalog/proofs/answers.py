"""The two ways of evaluating rules, as one type for whoever asks."""

from skilllog.dsl import Clause, Row, Value, Var, is_impossible, substitute, substitute_terms

from ..demand.lookup import Lookup
from ..evaluator import Evaluator

Answers = Lookup | Evaluator


def results(answers: Answers, clause: Clause, values: dict[Var, Value], limit: int | None) -> list[Row]:
    """A clause's first distinct results, in order, with some of its variables given."""
    if isinstance(answers, Lookup):
        plan = answers.solver.plan(tuple(values), clause.body, clause.head)
        return sorted(plan.run(answers.table, [tuple(values.values())]))[:limit]
    special = Clause(substitute_terms(clause.head, values), substitute(clause.body, values), clause.span)
    return [] if is_impossible(special.body) else answers.select([special], limit)
