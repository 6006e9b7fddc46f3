"""Why a fact holds.

Nothing is recorded while rules run. A proof is found afterwards, by asking for a rule's body with its head filled in.
In recursion only rows from earlier rounds may be used, so the proof is a shortest one and never circular. A min or
max column keeps no superseded values, so its proof uses the final ones, and can lead back to a fact shown above.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from skilllog.dsl import (
    Atom,
    Body,
    Branch,
    Check,
    Clause,
    Condition,
    Location,
    Members,
    Relation,
    Row,
    Rule,
    Span,
    Term,
    Value,
    Var,
    fact_text,
    filled_in,
    is_impossible,
    literals_of,
    one_line,
    shown,
    substitute,
    unify,
    variables_of,
)

from .algorithms import IMPLEMENTATIONS
from .backend import TOLERANCE
from .evaluator import Evaluator
from .steps import Step

Values = dict[Var, Value]

DEEPEST_PROOF = 150
MOST_FACTS = 1_000
MOST_MEMBERS = 10


class _Claim(NamedTuple):
    relation: Relation
    row: Row


class Prover:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._relations = evaluator.program.relations
        self._params = {f"${name}": param.value for name, param in evaluator.program.params.items()}
        self._unproved: dict[Step, _Claim] = {}

    def solutions(
        self, body: Body, values: Values, span: Span, limit: int, of: Iterable[Var] | None = None
    ) -> list[Values]:
        """Ways to extend the values so that the body holds, in order; `of` keeps only some variables."""
        body = substitute(body, values)
        variables = sorted(variables_of(body) if of is None else set(of) - values.keys())
        rows = [] if is_impossible(body) else self._evaluator.select([Clause(tuple(variables), body, span)], limit)
        return [values | dict(zip(variables, row, strict=True)) for row in rows]

    def first_branch(self, branches: Iterable[Branch], values: Values, span: Span) -> list[Step] | None:
        """The steps of the first branch that holds."""
        for branch in branches:
            for solution in self.solutions(literals_of(branch), values, span, 1):
                return [self.condition(condition, solution) for condition in branch]
        return None

    def condition(self, condition: Condition, values: Values) -> Step:
        """A condition that holds. The facts in it are proved by `finish`."""
        members = [self.members(each, values) for each in condition.members]
        if isinstance(atom := condition.literals[-1], Atom):
            step = self.fact(self._relations[atom.relation], _row(atom.args, values))
            step.because += members
            return step
        text, written = self.text(condition, values), one_line(condition.node.span.text)
        if condition.result is not None:
            text += f" = {shown(_row([condition.result], values)[0])}"
        if condition.denies:
            return Step(text, True, note="nothing matches")
        return Step(text, True, note="" if members or written == text else written, because=members)

    def text(self, part: Condition | Members, values: Values) -> str:
        return filled_in(part.node, self._params | {variable.name: value for variable, value in values.items()})

    def fact(self, relation: Relation, row: Row) -> Step:
        step = Step(fact_text(relation.name, row), True)
        self._unproved[step] = _Claim(relation, row)
        return step

    def members(self, members: Members, values: Values) -> Step:
        """What a set or an aggregate ranged over, and why each of those belongs."""
        span, terms = members.node.span, members.terms
        outputs = (*terms, *members.per)
        found: dict[Row, Values] = {}
        for branch in members.branches:
            body = literals_of(branch)
            variables = variables_of(body) & set(outputs)
            for solution in self.solutions(body, values, span, MOST_MEMBERS + 1, variables):
                found.setdefault(tuple(solution.get(t, "") if isinstance(t, Var) else t for t in outputs), solution)
        step = Step(self.text(members, values), True, "members", note="" if found else "nothing matches")
        for row in list(found)[:MOST_MEMBERS]:
            reasons = self.first_branch(members.branches, found[row], span) or []
            text = ", ".join(map(shown, row[: len(terms)]))
            step.because.append(Step(text, True, "members", note="member", because=reasons))
        step.because += [Step("and more", None, "more")] if len(found) > MOST_MEMBERS else []
        if isinstance(members.result, Var) and members.result in values:
            step.text += f" = {shown(values[members.result])}"
        return step

    def keep_short(self, step: Step) -> None:
        """Shows where a fact was stated, but not how one was derived."""
        if claim := self._unproved.pop(step, None):
            self._is_stated(step, claim)

    def finish(self, root: Step) -> Step:
        """Proves each fact where it first appears. A loop, since proofs can be deeper than Python's stack."""
        seen: set[_Claim] = set()
        waiting = [(0, root)]
        while waiting:
            depth, step = waiting.pop()
            if (claim := self._unproved.pop(step, None)) and not self._is_stated(step, claim):
                if claim in seen:
                    step.note = "shown above"
                elif depth >= DEEPEST_PROOF or len(seen) >= MOST_FACTS:
                    step.note = "the proof goes on: ask why this holds"
                else:
                    seen.add(claim)
                    self._derive(step, *claim)
            waiting += [(depth + 1, below) for below in reversed(step.because)]
        return root

    def _is_stated(self, step: Step, claim: _Claim) -> bool:
        relation, row = claim
        stated = self._evaluator.origin(relation, row)
        if isinstance(stated, Location):
            step.kind, step.file, step.line = "fact", *stated
        elif stated:
            step.kind, step.note = "fact", stated
        return bool(stated)

    def _derive(self, step: Step, relation: Relation, row: Row) -> None:
        for rule, body, head in self._attempts(relation, row):
            if (values := unify(rule.head, head)) is None:
                continue
            for solution in self.solutions(body, values, rule.span, 1):
                step.kind, step.file, step.line = "rule", *rule.span.location
                step.because += [self.condition(condition, solution) for condition in rule.conditions]
                if relation.best:
                    step.note = f"the {'least' if relation.best.keep == 'min' else 'greatest'} value"
                return
        if relation.algorithm:
            self._justify(step, relation, row)
        else:
            step.note = "derived from a value that was improved afterwards"

    def _attempts(self, relation: Relation, row: Row) -> Iterable[tuple[Rule, Body, Sequence[Value | None]]]:
        stratum = self._evaluator.stratum_of[relation.id]
        # The driver finishes a stratum's min and max relations before its plain ones, so their rounds do not compare.
        peers = {id_ for id_ in stratum if bool(self._relations[id_].best) == bool(relation.best)}
        earlier = (0, self._evaluator.round_of(relation, row) - 1) if peers & relation.reads else None
        for rule in relation.rules:
            body = rule.clause.body
            yield (
                rule,
                tuple(
                    replace(each, rounds=earlier) if isinstance(each, Atom) and each.relation in peers else each
                    for each in body
                ),
                row,
            )
        if relation.best and len(stratum) + (relation.id in relation.reads) > 1:
            column = relation.best.column
            for rule in relation.rules:
                near = (
                    Check(">=", (rule.head[column], float(row[column]) - TOLERANCE), rule.span),
                    Check("<=", (rule.head[column], float(row[column]) + TOLERANCE), rule.span),
                )
                yield rule, rule.clause.body + near, (*row[:column], None, *row[column + 1 :])

    def _justify(self, step: Step, relation: Relation, row: Row) -> None:
        assert relation.algorithm
        name, graph = relation.algorithm.name, self._relations[relation.algorithm.graph]
        edges = IMPLEMENTATIONS[name].evidence(self._evaluator.network(relation), row)
        step.kind, step.file, step.line = "algorithm", *relation.span.location
        step.note = f"{name}({graph.name})"
        step.because += [self.fact(graph, edge) for edge in edges[:DEEPEST_PROOF]]
        step.because += [Step("and more", None, "more")] if len(edges) > DEEPEST_PROOF else []


def _row(terms: Iterable[Term], values: Values) -> Row:
    return tuple(values[term] if isinstance(term, Var) else term for term in terms)
