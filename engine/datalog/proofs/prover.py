"""Builds the proof of a fact: its derivations, as steps in the author's words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from skilllog.dsl import (
    Atom,
    Branch,
    Condition,
    Location,
    Members,
    Relation,
    Row,
    Span,
    Var,
    fact_text,
    filled_in,
    literals_of,
    printable,
    shown,
    syntax,
    variables_of,
)

from ..algorithms import IMPLEMENTATIONS
from .derivations import MAX_FACTS, Answers, Claim, Derivations, Values, row_of

MAX_PROOF_DEPTH = 150
MAX_MEMBERS = 10
_MAX_QUOTE_LENGTH = 160
Kind = Literal["rule", "fact", "algorithm", "condition", "members", "more", "quote"]

_MARKS = {True: "✓", False: "✗", None: "·"}


@dataclass(eq=False)
class Step:
    """One node of a proof. `holds` is None if it was not tried. The file and line are the rule's or the fact's."""

    text: str
    holds: bool | None
    kind: Kind = "condition"
    file: str | None = None
    line: int | None = None
    note: str = ""
    because: list["Step"] = field(default_factory=list)

    @property
    def mark(self) -> str:
        return ">" if self.kind == "quote" else _MARKS[self.holds]

    @property
    def remark(self) -> str:
        place = f"{'fact' if self.kind == 'fact' else 'rule'} {self.file}:{self.line}" if self.file else ""
        return "; ".join(filter(None, [place, self.note]))

    def outline(self) -> Iterator[tuple[int, "Step"]]:
        """Every step with its depth, in reading order."""
        waiting = [(0, self)]
        while waiting:
            depth, step = waiting.pop()
            yield depth, step
            waiting += [(depth + 1, below) for below in reversed(step.because)]

    def __str__(self) -> str:
        lines = (
            f"{'  ' * depth}{step.mark} {step.text}  {step.remark and f'[{step.remark}]'}"
            for depth, step in self.outline()
        )
        return "\n".join(line.rstrip() for line in lines)


class Prover:
    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._relations = answers.program.relations
        self._params = {
            f"${name}": param.value for name, param in answers.program.params.items() if param.items is None
        }
        self._unproved: dict[Step, Claim] = {}
        self._derivations = Derivations(answers)
        self._fact_text, self._origin = cache(fact_text), cache(answers.origin)
        self.solutions = self._derivations.solutions

    def prove(self, relation: Relation, row: Row) -> Step:
        """The proof of a row that is known to hold. Proofs from one prover share the search for derivations."""
        return self.finish(self.fact(relation, row))

    def first_branch(self, branches: Iterable[Branch], values: Values, span: Span) -> list[Step] | None:
        """The steps of the first branch that holds."""
        for branch in branches:
            for solution in self.solutions(literals_of(branch), values, span, 1):
                return self._nontrivial(branch, solution) or [self.condition(each, solution) for each in branch]
        return None

    def _nontrivial(self, branch: Branch, values: Values) -> list[Step]:
        return [self.condition(condition, values) for condition in branch if not _is_trivial(condition)]

    def condition(self, condition: Condition, values: Values) -> Step:
        """The step for a condition that holds. The facts in it are proved by `finish`."""
        members = [self.members(each, values) for each in condition.members]
        if isinstance(atom := condition.literals[-1], Atom):
            step = self.fact(self._relations[atom.relation], row_of(atom.args, values))
            step.because += members
            return step
        text, written = self.text(condition, values), filled_in(condition.node, {})
        if condition.result is not None:
            text += f" = {shown(row_of([condition.result], values)[0])}"
        if condition.denies:
            return Step(text, True, note="nothing matches")
        if len(members) == 1 and _is_just_an_aggregate(condition.node):
            return members[0]
        note = self.difference(condition, values) if members else "" if written == text else written
        return Step(text, True, note=note, because=members)

    def difference(self, condition: Condition, values: Values) -> str:
        """A member that one set of a comparison has and the other lacks, which a cut list might not show."""
        for side, members, test in zip(("first", "second"), condition.members, condition.inclusions, strict=False):
            for branch in test.branches:
                for found in self.solutions(branch, values, test.span, 1):
                    member = ", ".join(map(shown, row_of(members.terms, found)))
                    return f"only the {side} set has {member if len(members.terms) == 1 else f'({member})'}"
        return ""

    def text(self, part: Condition | Members, values: Values) -> str:
        return filled_in(part.node, self._params | {variable.name: value for variable, value in values.items()})

    def fact(self, relation: Relation, row: Row) -> Step:
        step = Step(self._fact_text(relation.name, row), True)
        self._unproved[step] = Claim(relation, row)
        return step

    def members(self, members: Members, values: Values) -> Step:
        """What a set or an aggregate ranged over, and why each of those belongs."""
        span, terms = members.node.span, members.terms
        result = values.get(members.result) if isinstance(members.result, Var) else None
        found = self._first_members(members, values)
        is_cut = len(found) > MAX_MEMBERS
        if is_cut and members.node.function in ("min", "max") and isinstance(terms[0], Var) and result is not None:
            found = self._first_members(members, values | {terms[0]: result})  # the one that decides
        step = Step(self.text(members, values), True, "members", note="" if found else "nothing matches")
        for row, (branch, solution) in list(found.items())[:MAX_MEMBERS]:
            reasons = self.first_branch([branch], solution, span) or []
            text = ", ".join(map(shown, row[: len(terms)]))
            step.because.append(Step(text, True, "members", note="member", because=reasons))
        if is_cut:
            step.because.append(Step("and more", None, "more"))
        if result is not None:
            step.text += f" = {shown(result)}"
        return step

    def _first_members(self, members: Members, values: Values) -> dict[Row, tuple[Branch, Values]]:
        """More members than are shown, where there are so many, each with the branch and the values that give it."""
        outputs = (*members.terms, *members.per)
        found: dict[Row, tuple[Branch, Values]] = {}
        for branch in members.branches:
            body = literals_of(branch)
            variables = variables_of(body) & set(outputs)
            for solution in self.solutions(body, values, members.node.span, MAX_MEMBERS + 1, variables):
                row = tuple(solution.get(term, "") if isinstance(term, Var) else term for term in outputs)
                found.setdefault(row, (branch, solution))
        return found

    def keep_short(self, step: Step) -> None:
        """Shows where a fact was stated or which rule derives it, but not how."""
        if (claim := self._unproved.pop(step, None)) and not self._is_stated(step, claim):
            derivation = self._derivations.of(claim)
            step.kind, step.file, step.line = "rule", *(derivation.rule if derivation else claim.relation).span.location

    def finish(self, root: Step) -> Step:
        """Proves each fact where it first appears. It is a loop, since proofs can be deeper than Python's stack."""
        seen: set[Claim] = set()
        quoted: set[Location] = set()
        above: list[Claim | None] = []
        waiting = [(0, root)]
        while waiting:
            depth, step = waiting.pop()
            claim = self._unproved.pop(step, None)
            above[depth:] = [claim]
            if claim and not self._is_stated(step, claim):
                if claim in above[:depth]:
                    step.note = "reached by going round this cycle, from a value that is no longer kept"
                elif claim in seen:
                    step.note = "shown above"
                elif depth >= MAX_PROOF_DEPTH or len(seen) >= MAX_FACTS:
                    step.note = "the proof goes on: ask why this holds"
                else:
                    seen.add(claim)
                    self._derive(step, *claim)
            elif claim and isinstance(place := self._origin(*claim), Location) and place not in quoted:
                quoted.add(place)
                step.because += self._quote(claim, place)
            waiting += [(depth + 1, below) for below in reversed(step.because)]
        return root

    def _is_stated(self, step: Step, claim: Claim) -> bool:
        stated = self._origin(*claim)
        if isinstance(stated, Location):
            step.kind, step.file, step.line = "fact", *stated
        elif stated:
            step.kind, step.note = "fact", stated
        return bool(stated)

    def _quote(self, claim: Claim, place: Location) -> list[Step]:
        """The line that a fact was read from. A long one is cut to the part around a value that the fact has."""
        if claim.row in claim.relation.facts or not (text := self._answers.facts.quote(claim.relation, place)):
            return []
        focus = next((text.find(each) for each in claim.row[1:] if isinstance(each, str) and each in text), 0)
        start = max(min(focus - _MAX_QUOTE_LENGTH // 2, len(text) - _MAX_QUOTE_LENGTH), 0)
        end = start + _MAX_QUOTE_LENGTH
        before, after = "…" if start else "", "…" if end < len(text) else ""
        return [Step(printable(before + text[start:end] + after), True, "quote")]

    def _derive(self, step: Step, relation: Relation, row: Row) -> None:
        if derivation := self._derivations.of(Claim(relation, row)):
            rule, values = derivation
            step.kind, step.file, step.line = "rule", *rule.span.location
            step.because += self._nontrivial(rule.conditions, values)
            if relation.best:
                step.note = f"the {'least' if relation.best.keep == 'min' else 'greatest'} value"
        elif relation.algorithm:
            self._justify(step, relation, row)
        elif self._answers.program.stratum_of[relation.id] == (relation.id,) and relation.id not in relation.reads:
            step.kind, step.note = "fact", "given"
        else:
            step.note = "derived from a value that was improved afterwards"

    def _justify(self, step: Step, relation: Relation, row: Row) -> None:
        assert relation.algorithm
        name, graph = relation.algorithm.name, self._relations[relation.algorithm.graph]
        edges = IMPLEMENTATIONS[name].evidence(self._answers.network(relation, row), row)
        step.kind, step.file, step.line = "algorithm", *relation.span.location
        step.note = f"{name}({graph.name})"
        step.because += [self.fact(graph, edge) for edge in edges[:MAX_PROOF_DEPTH]]
        step.because += [Step("and more", None, "more")] if len(edges) > MAX_PROOF_DEPTH else []


def _is_just_an_aggregate(node: syntax.Node) -> bool:
    """Whether it is `count(...)` or `N = count(...)` or the like, and no more."""
    if isinstance(node, syntax.Comparison) and node.operator == "=":
        return {type(part) for part in node.parts} == {syntax.Variable, syntax.Comprehension}
    return isinstance(node, syntax.Comprehension)


def _is_trivial(condition: Condition) -> bool:
    """Whether it only compares values for equality, so that filled in it reads `"a" = "a"` or `"a" != "b"`."""
    telling = syntax.Call | syntax.Arithmetic | syntax.Comprehension | syntax.ParamRef
    return condition.takes_an_arm or not any(
        isinstance(node, telling) or (isinstance(node, syntax.Comparison) and node.operator not in ("=", "!="))
        for node in condition.node.walk()
    )
