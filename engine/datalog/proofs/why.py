"""Why a query holds or, rule by rule and condition by condition, why it does not."""

from collections.abc import Sequence
from textwrap import shorten

from skilllog.dsl import (
    Aggregate,
    Atom,
    Branch,
    Clause,
    Compute,
    Condition,
    Pattern,
    Query,
    Relation,
    Rule,
    Span,
    Var,
    fact_text,
    filled_in,
    literals_of,
    one_line,
    plural,
    schedule,
    shown,
    unify,
    variables_of,
)

from ..evaluator import Evaluator
from .derivations import Answers, Values, results
from .prover import Prover, Step

# How many rules down a failure is followed, and how many values are listed as having been tried.
_MAX_FAILURE_DEPTH = 4
_MAX_TRIED = 5
_MAX_RULE_SHOWN = 100


def explain(answers: Answers, query: Query) -> Step:
    """Explains a query: its first answer, where it has variables."""
    with answers.question():
        prover = Prover(answers)
        branches = [rule.conditions for rule in query.rules]
        steps = prover.first_branch(branches, {}, query.span)
        holds = steps is not None
        if steps is None:
            failures = _Failures(answers, prover)
            tried = [failures.branch(branch, {}, query.span, _MAX_FAILURE_DEPTH) for branch in branches]
            steps = tried[0] if len(tried) == 1 else [_alternative(n, each) for n, each in enumerate(tried, 1)]
        return prover.finish(steps[0] if len(steps) == 1 else Step(one_line(query.span.text), holds, because=steps))


def _alternative(number: int, steps: list[Step]) -> Step:
    return Step(f"alternative {number}", False, because=steps)


class _Failures:
    def __init__(self, answers: Answers, prover: Prover) -> None:
        self._answers, self._prover = answers, prover
        self._explained: set[tuple[str, Pattern]] = set()

    def branch(self, branch: Branch, given: Values, span: Span, depth: int) -> list[Step]:
        """Explains a failed branch, a condition at a time. One fails if it cannot hold with those met before it."""
        met: list[Condition] = []
        failed: dict[Condition, Step] = {}
        waiting = list(branch)
        example = given
        while condition := _next_condition(waiting, met, given):
            waiting.remove(condition)
            if solutions := self._prover.solutions(literals_of([*met, condition]), given, span, 1):
                met.append(condition)
                example = solutions[0]
            else:
                # One failure is enough to fail the rule, so only the first is followed further down.
                failed[condition] = self._failure(condition, met, given, span, 0 if failed else depth)
        steps = {condition: self._met(condition, example) for condition in met} | failed
        listed = (each for each in branch if each in failed or not each.takes_an_arm)
        return [steps.get(each) or Step(self._prover.text(each, given), None, note="not tried") for each in listed]

    def _met(self, condition: Condition, values: Values) -> Step:
        step = self._prover.condition(condition, values)
        self._prover.keep_short(step)
        return step

    def _failure(self, condition: Condition, met: Sequence[Condition], given: Values, span: Span, depth: int) -> Step:
        shared = variables_of(literals_of(met)) & variables_of(condition.literals) - given.keys()
        tried = self._prover.solutions(literals_of(met), given, span, _MAX_TRIED + 1, shared)
        atom = last if isinstance(last := condition.literals[-1], Atom) else None
        values = given if atom and len(tried) > 1 else tried[0]
        step = Step(self._prover.text(condition, values), False)
        notes = []
        if len(tried) > 1:
            variables = sorted(shared)
            notes.append(
                f"fails for each of {', '.join(each.name for each in variables)} = {_listed(variables, tried)}"
            )
        if condition.denies:
            step.because = self._prover.first_branch(condition.denies, values, span) or []
        elif condition.takes_an_arm:
            notes.append("this is chosen, and is not the value asked for")
        elif atom and len(tried) == 1:
            notes.append(self._unmatched(step, condition, atom, values, depth))
        elif atom and self._answers.program.relations[atom.relation].rules:
            example = Step(self._prover.text(condition, tried[0]), False)
            example.note = "; ".join(
                filter(None, ["for one", self._unmatched(example, condition, atom, tried[0], depth)])
            )
            step.because.append(example)
        elif not atom:
            step.because = [
                self._prover.members(each, self._with_result(each.result, condition, values, span))
                for each in condition.members
            ]
            if not step.because and (written := filled_in(condition.node, {})) != step.text:
                notes.insert(0, written)
            notes += [self._prover.difference(condition, values), self._calculation(condition, values)]
        step.note = "; ".join(filter(None, notes))
        return step

    def _unmatched(self, step: Step, condition: Condition, atom: Atom, values: Values, depth: int) -> str:
        """Adds the reasons why an atom matches no row, and gives a remark."""
        relation = self._answers.program.relations[atom.relation]
        computing = schedule(condition.literals[:-1], values).order
        computed = self._prover.solutions(tuple(computing), values, atom.span, 1) if computing else [values]
        if not computed:
            return "an argument has no value"
        pattern = tuple(computed[0].get(arg) if isinstance(arg, Var) else arg for arg in atom.args)
        for row in self._answers.rows(relation, pattern, 1):
            return f"rows such as {fact_text(relation.name, row)} hold, but none whose columns agree in this way"
        return self._missing(step, relation, pattern, depth)

    def _calculation(self, condition: Condition, values: Values) -> str:
        """What a function or arithmetic gave, where the condition needed something else."""
        steps = condition.literals
        last = max((i for i, each in enumerate(steps) if isinstance(each, Compute) and each.value.args), default=None)
        if last is None or not isinstance(compute := steps[last], Compute):
            return ""
        result = Var("%result")
        body = (*steps[:last], compute._replace(target=result))
        found = self._prover.solutions(body, values, compute.span, _MAX_TRIED + 1, [result])
        if not found:
            return "the calculation has no value"
        is_whole = compute.span == condition.node.span
        return f"{'the calculation' if is_whole else one_line(compute.span.text)} gives {_listed([result], found)}"

    def _with_result(self, result: object, condition: Condition, values: Values, span: Span) -> Values:
        """The values, with that of an aggregate in a comparison which failed."""
        aggregates = tuple(each for each in condition.literals if isinstance(each, Aggregate) and each.target == result)
        values = {variable: value for variable, value in values.items() if variable != result}  # wanted, not computed
        return next(iter(self._prover.solutions(aggregates, values, span, 1)), values)

    def _missing(self, step: Step, relation: Relation, pattern: Pattern, depth: int) -> str:
        """Adds the reasons why no row matches, and gives a remark."""
        if relation.best and pattern[column := relation.best.column] is not None:
            for row in self._answers.rows(relation, (*pattern[:column], None, *pattern[column + 1 :]), 1):
                step.because.append(self._prover.fact(relation, row))
                return f"only the {relation.best.keep} is kept"
        if relation.algorithm:
            graph = self._answers.program.relations[relation.algorithm.graph]
            near = self._answers.rows(relation, (pattern[0], *[None] * (len(pattern) - 1)), 1)
            instead = f", but {fact_text(relation.name, near[0])}" if near else ""
            return f"{relation.algorithm.name}({graph.name}) gives no such row{instead}"
        if not relation.rules:
            return f"no such fact in {relation.table.text[1:-1]}" if relation.table else "no such fact"
        if (relation.id, pattern) in self._explained:
            return "shown above"
        if not depth:
            return "ask why for more"
        self._explained.add((relation.id, pattern))
        step.because += [
            self._rule(relation, rule, pattern, depth - 1)
            for rule in relation.rules
            if unify(rule.head, pattern) is not None
        ]
        return "" if step.because else "no rule has such a head"

    def _rule(self, relation: Relation, rule: Rule, pattern: Pattern, depth: int) -> Step:
        steps = self.branch(rule.conditions, unify(rule.head, pattern) or {}, rule.span, depth)
        ways = [other for other in relation.rules if other.span == rule.span]
        text = shorten(one_line(rule.span.text), _MAX_RULE_SHOWN, placeholder=" …")
        note = "" if len(ways) == 1 else f"alternative {ways.index(rule) + 1} of {len(ways)}"
        return Step(text, False, "rule", *rule.span.location, note=note, because=steps)


def _next_condition(waiting: Sequence[Condition], met: Sequence[Condition], given: Values) -> Condition | None:
    """The next condition that can be tried, preferring one that shares a variable with what is known."""
    known = variables_of(literals_of(met)) | given.keys()
    ready = [condition for condition in waiting if not schedule(condition.literals, known).stuck]
    return min(
        ready,
        key=lambda each: bool(variables := variables_of(each.literals)) and known.isdisjoint(variables),
        default=None,
    )


def _listed(variables: Sequence[Var], tried: Sequence[Values]) -> str:
    rows = [", ".join(shown(values[variable]) for variable in variables) for values in tried[:_MAX_TRIED]]
    rows = [f"({row})" for row in rows] if len(variables) > 1 else rows
    more = ", …" if len(tried) > _MAX_TRIED else ""
    return ", ".join(rows) + more


def why_empty(evaluator: Evaluator, query: Query) -> list[str]:
    """One sentence for each `or` branch that fails. Conditions are tried in the order that `explain` has."""
    with evaluator.question():
        return list(dict.fromkeys(filter(None, (_first_failure(evaluator, rule) for rule in query.rules))))


def _first_failure(evaluator: Evaluator, rule: Rule) -> str:
    met: list[Condition] = []
    waiting = list(rule.conditions)
    while condition := _next_condition(waiting, met, {}):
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
