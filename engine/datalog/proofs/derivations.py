"""Finds the rule, and the values of its variables, that derive a row.

Nothing is recorded while rules run. A derivation is found afterwards, by asking for a rule's body with its head filled
in. In recursion only rows from earlier rounds may be used, so a proof is a shortest one and never circular. A min or
max column keeps no superseded values, so there rounds can mislead, and a search finds derivations that lead down to
facts. Only a value that was itself reached by going round a cycle has none.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from skilllog.dsl import (
    Atom,
    Body,
    Check,
    Clause,
    Relation,
    Row,
    Rule,
    Span,
    Value,
    Var,
    is_impossible,
    substitute,
    substitute_terms,
    unify,
    variables_of,
)

from ..backends.tables import TOLERANCE
from ..demand.lookup import Lookup
from ..evaluator import Evaluator

Answers = Lookup | Evaluator


def results(answers: Answers, clause: Clause, values: dict[Var, Value], limit: int | None) -> list[Row]:
    """A clause's first distinct results, in order, with some of its variables given."""
    if isinstance(answers, Lookup):
        plan = answers.solver.plan(tuple(values), clause.body, clause.head)
        return sorted(plan(answers.tables, [tuple(values.values())]))[:limit]
    special = Clause(substitute_terms(clause.head, values), substitute(clause.body, values), clause.span)
    return [] if is_impossible(special.body) else answers.select([special], limit)


Values = dict[Var, Value]

MAX_FACTS = 1_000
_MAX_ALTERNATIVES = 50


class Claim(NamedTuple):
    relation: Relation
    row: Row


class Derivation(NamedTuple):
    rule: Rule
    values: Values


class Derivations:
    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._relations, self._stratum_of = answers.program.relations, answers.program.stratum_of
        self._chosen: dict[Claim, Derivation | None] = {}

    def solutions(
        self, body: Body, values: Values, span: Span, limit: int | None, of: Iterable[Var] | None = None
    ) -> list[Values]:
        """Ways to extend the values so that the body holds, in order; `of` keeps only some variables."""
        variables = tuple(sorted((variables_of(body) if of is None else set(of)) - values.keys()))
        rows = results(self._answers, Clause(variables, body, span), values, limit)
        return [values | dict(zip(variables, row, strict=True)) for row in rows]

    def of(self, claim: Claim) -> Derivation | None:
        stratum = self._stratum_of[claim.relation.id]
        if claim not in self._chosen and not any(self._relations[id_].best for id_ in stratum):
            self._chosen[claim] = next(self._from_earlier_rounds(claim), None)
        for is_thorough in (False, True):
            if claim not in self._chosen:
                options = self._options_below(claim, is_thorough)
                self._choose_grounded(options)
                if is_thorough:
                    self._chosen = {each: next(iter(found), None) for each, found in options.items()} | self._chosen
        return self._chosen[claim]

    def _options_below(self, root: Claim, is_thorough: bool) -> dict[Claim, list[Derivation]]:
        options: dict[Claim, list[Derivation]] = {}
        waiting = [root]
        for claim in waiting:
            if claim in options or claim in self._chosen or len(options) >= MAX_FACTS:
                continue
            if claim != root and self._answers.origin(*claim):
                self._chosen[claim] = None
                continue
            found = options[claim] = list(islice(self._from_earlier_rounds(claim), 1))
            if is_thorough or not found:
                found += self._from_final_rows(claim)
            waiting += [premise for derivation in found for premise in self._premises(claim, derivation)]
        return options

    def _choose_grounded(self, options: dict[Claim, list[Derivation]]) -> None:
        """Chooses from the facts upward, each time a derivation whose premises are already settled."""
        settled = -1
        while settled < len(self._chosen):
            settled = len(self._chosen)
            for claim, found in reversed(options.items()):
                for derivation in found:
                    if claim not in self._chosen and all(p in self._chosen for p in self._premises(claim, derivation)):
                        self._chosen[claim] = derivation

    def _premises(self, claim: Claim, derivation: Derivation) -> Iterator[Claim]:
        """A derivation's premises in the claim's own stratum, which could lead back to it."""
        for literal in derivation.rule.clause.body:
            if isinstance(literal, Atom) and literal.relation in self._stratum_of[claim.relation.id]:
                yield Claim(self._relations[literal.relation], row_of(literal.args, derivation.values))

    def _from_earlier_rounds(self, claim: Claim) -> Iterator[Derivation]:
        relation, row = claim
        stratum, round_of = self._stratum_of[relation.id], self._answers.round_of
        if isinstance(self._answers, Lookup):  # its plans are compiled once, so they cannot name rounds
            found = (each for rule in relation.rules for each in self._solved(rule, rule.clause.body, row, None))
            yield from (d for d in found if all(round_of(*claim) > round_of(*p) for p in self._premises(claim, d)))
            return
        # The driver finishes a stratum's min and max relations before its plain ones, so their rounds do not compare.
        peers = {id_ for id_ in stratum if bool(self._relations[id_].best) == bool(relation.best)}
        earlier = (0, round_of(relation, row) - 1) if peers & relation.reads else None
        for rule in relation.rules:
            body = tuple(
                each._replace(rounds=earlier) if isinstance(each, Atom) and each.relation in peers else each
                for each in rule.clause.body
            )
            yield from self._solved(rule, body, row, 1)

    def _from_final_rows(self, claim: Claim) -> Iterator[Derivation]:
        relation, row = claim
        for rule in relation.rules:
            body, head = rule.clause.body, list[Value | None](row)
            if relation.best:
                column = relation.best.column
                head[column] = None
                body += (
                    Check(">=", (rule.head[column], float(row[column]) - TOLERANCE), rule.span),
                    Check("<=", (rule.head[column], float(row[column]) + TOLERANCE), rule.span),
                )
            yield from self._solved(rule, body, head, _MAX_ALTERNATIVES)

    def _solved(self, rule: Rule, body: Body, head: Iterable[Value | None], limit: int | None) -> list[Derivation]:
        given = unify(rule.head, head)
        solutions = [] if given is None else self.solutions(body, given, rule.span, limit)
        return [Derivation(rule, values) for values in solutions]


def row_of(terms: Iterable[Var | Value], values: Values) -> Row:
    return tuple(values[term] if isinstance(term, Var) else term for term in terms)
