"""Infers each column's type, and reports where text meets a number. A Skill is text that names a skill."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from .clauses import Absent, Aggregate, Apply, Atom, Body, Check, Compute, OneOf, Term, Var, is_equation
from .diagnostics import Diagnostics
from .functions import AGGREGATORS, ALGORITHM_INPUTS, ALGORITHMS, ARITHMETIC, CALLABLES, COMPARISONS, Kind
from .program import Column, ColumnType, Enumeration, Query, Relation, Rule
from .source import Span
from .values import as_literal

_WORDS = {"text": "text", "number": "a number"}
_CONVERT = "`number(T)` reads a number; `text(N)` writes one"


@dataclass(eq=False)
class _TypeVar:
    """A type variable, in a union-find of the places that must share a kind."""

    kind: Kind | None = None
    same_as: "_TypeVar | None" = None

    def root(self) -> "_TypeVar":
        root = self
        while root.same_as:
            root = root.same_as
        if root is not self:
            self.same_as = root
        return root


class TypeChecker:
    def __init__(self, relations: Mapping[str, Relation], diagnostics: Diagnostics) -> None:
        self._relations, self._diagnostics = relations, diagnostics
        self._variables: dict[Var, _TypeVar] = {}
        self._columns = {
            id_: [_TypeVar("number" if column.type == "Number" else "text") for column in relation.columns]
            or [_TypeVar() for _ in range(relation.arity)]
            for id_, relation in relations.items()
        }

    def check_relation(self, relation: Relation) -> None:
        for row, span in relation.facts.items():
            self._atom(Atom(relation.id, row, span))
            self._check_values((Atom(relation.id, row, span),), {})
        for rule in relation.rules:
            self._check_rule(rule)
            self._atom(Atom(relation.id, rule.head, rule.span))
            if any(column.enumeration for column in relation.columns):
                giving = (each for each in rule.clause.body if isinstance(each, Compute) or is_equation(each))
                self._check_values((Atom(relation.id, rule.head, rule.span), *giving), {})
        if relation.algorithm:
            self._algorithm(relation, *relation.algorithm)

    def check_query(self, query: Query, place: Mapping[int, Kind] | None = None) -> None:
        """Type-checks a query. `place` gives the kinds of the columns that an invariant's `at` fills."""
        columns = [_TypeVar() for _ in query.columns]
        for rule in query.rules:
            self._check_rule(rule)
            for position, kind in (place or {}).items():
                self._expect(rule.head[position], kind, "`at`, which takes a file and a line,", rule.span)
            for term, column in zip(rule.head, columns, strict=True):
                if clash := self._unify(self._of(term), column):
                    self._clash(
                        f"{_describe(term)} is {clash[0]} in one `or` branch, and {clash[1]} in another", rule.span
                    )

    def infer_columns(self) -> None:
        """Names and types the columns of the relations that no declaration describes."""
        inferred = [relation for relation in self._relations.values() if not relation.declared]
        skills = self._skill_columns(inferred)
        for relation in inferred:
            columns = []
            for position, unknown in enumerate(self._columns[relation.id]):
                text: ColumnType = "Skill" if (relation.id, position) in skills else "Text"
                heads = (rule.head[position] for rule in relation.rules)
                name = next((each.name for each in heads if isinstance(each, Var) and each.is_named), "")
                kind = "Number" if unknown.root().kind == "number" else text
                columns.append(Column(name.lower() or f"column{position + 1}", kind))
            relation.columns = tuple(columns)

    def _skill_columns(self, inferred: Iterable[Relation]) -> set[tuple[str, int]]:
        feeds: dict[tuple[str, int], list[tuple[str, int]]] = {}
        for relation in inferred:
            for rule in relation.rules:
                for atom in (literal for literal in rule.clause.body if isinstance(literal, Atom)):
                    for source, arg in enumerate(atom.args):
                        fed = [
                            (relation.id, i) for i, term in enumerate(rule.head) if isinstance(arg, Var) and term == arg
                        ]
                        feeds.setdefault((atom.relation, source), []).extend(fed)
        waiting = [
            (relation.id, position)
            for relation in self._relations.values()
            for position, column in enumerate(relation.columns)
            if column.type == "Skill"
        ]
        for column in waiting:
            waiting += feeds.pop(column, [])
        return set(waiting)

    def _check_rule(self, rule: Rule) -> None:
        self._variables = {}
        self._body(rule.clause.body)
        self._check_values(rule.clause.body, {})

    def _check_values(self, body: Body, outer: Mapping[Term, Enumeration]) -> None:
        """Reports each constant that meets a column of a declared type, and is none of that type's values."""
        types = dict(outer)
        for atom in (literal for literal in body if isinstance(literal, Atom)):
            for arg, column in zip(atom.args, self._relations[atom.relation].columns, strict=False):
                if isinstance(arg, Var) and column.enumeration:
                    types.setdefault(arg, column.enumeration)
                self._require_member(arg, column.enumeration, atom.span)
        # Backwards, since the arms of a choice stand before the condition that reads its value.
        for literal in reversed(body):
            match literal:
                case Check(function="=" | "!=") if types:
                    for term, other in (literal.args, literal.args[::-1]):
                        self._require_member(other, types.get(term), literal.span)
                        if term in types and isinstance(other, Var) and other.is_intermediate:
                            types[other] = types[term]
                case Compute(value=OneOf(values=values)):
                    for value in values:
                        self._require_member(value, types.get(literal.target), literal.span)
                case Absent() | Aggregate():
                    for branch in literal.branches:
                        self._check_values(branch, types)

    def _require_member(self, term: Term, enumeration: Enumeration | None, span: Span) -> None:
        if enumeration and isinstance(term, str) and term not in enumeration.values:
            # A pack may drop a value, which must not stop a user's rules.
            is_foreign = enumeration.pack and not span.source.pack
            report = self._diagnostics.warn if is_foreign else self._diagnostics.error
            report("type", f"{as_literal(term)} is no `{enumeration.name}`", span, enumeration.hint(term))

    def _body(self, body: Body) -> None:
        # Atoms go first, so that the blame falls on the comparison and not on the relation.
        for literal in sorted(body, key=lambda literal: (not isinstance(literal, Atom), isinstance(literal, Check))):
            match literal:
                case Atom():
                    self._atom(literal)
                case Check() if literal.function in COMPARISONS:
                    self._same(literal.args[0], self._of(literal.args[1]), literal.span)
                case Check():
                    self._apply(Apply(literal.function, literal.args), literal.span)
                case Compute(value=OneOf(values=values)):
                    for value in islice(values, 1):
                        self._same(literal.target, self._of(value), literal.span)
                case Compute():
                    self._same(literal.target, _TypeVar(self._apply(literal.value, literal.span)), literal.span)
                case Absent() | Aggregate():
                    for branch in literal.branches:
                        self._body(branch)
            if isinstance(literal, Aggregate):
                aggregator = AGGREGATORS[literal.function]
                if aggregator.takes:
                    self._expect(literal.term, aggregator.takes, f"`{literal.function}`", literal.span)
                result = _TypeVar(aggregator.gives) if aggregator.gives else self._of(literal.term)
                self._same(literal.target, result, literal.span)

    def _atom(self, atom: Atom) -> None:
        relation = self._relations[atom.relation]
        for position, (arg, column) in enumerate(zip(atom.args, self._columns[atom.relation], strict=True)):
            if clash := self._unify(self._of(arg), column):
                name = f"`{relation.columns[position].name}`" if relation.columns else position + 1
                message = f"{_describe(arg)} is {clash[0]}, but column {name} of `{relation.name}` holds {clash[1]}"
                self._clash(message, atom.span, f"`{relation.name}` is defined at {relation.span.location}")

    def _apply(self, expression: Apply, span: Span) -> Kind | None:
        function = None if expression.function in ARITHMETIC else CALLABLES[expression.function]
        for position, arg in enumerate(expression.args):
            if isinstance(arg, Apply):
                self._apply(arg, span)
            elif kind := function.kind_of(position) if function else "number":
                self._expect(arg, kind, f"`{expression.function}`", span)
        return function.result if function else "number"

    def _algorithm(self, relation: Relation, name: str, graph: str) -> None:
        source, target, *_ = self._columns[graph]
        for column, kind in zip(self._columns[graph], ALGORITHM_INPUTS.get(name, ()), strict=False):
            if kind != "node" and self._unify(_TypeVar(kind), column):
                self._clash(f"`{name}` reads a node, two numbers and two texts", relation.span, "")
        if name not in ALGORITHM_INPUTS and self._unify(source, target):
            self._clash(f"the two columns of `{self._relations[graph].name}` have different types", relation.span, "")
        for column, kind, declared in zip(self._columns[relation.id], ALGORITHMS[name], relation.columns, strict=True):
            if clash := self._unify(source if kind == "node" else _TypeVar(kind), column):
                self._clash(f"`{name}` gives {clash[0]} for `{declared.name}`", relation.span, "change its type")

    def _expect(self, term: Term, kind: Kind, user: str, span: Span) -> None:
        if clash := self._unify(self._of(term), _TypeVar(kind)):
            hint = "`concat(A, B)` joins texts; `number(T)` reads a number" if user == "`+`" else _CONVERT
            self._clash(f"{_describe(term)} is {clash[0]}, but {user} needs {clash[1]}", span, hint)

    def _same(self, term: Term, other: _TypeVar, span: Span) -> None:
        if clash := self._unify(self._of(term), other):
            self._clash(f"{_describe(term)} is {clash[0]}, and is compared with {clash[1]}", span)

    def _clash(self, message: str, span: Span, hint: str = _CONVERT) -> None:
        self._diagnostics.error("type", message, span, hint)

    def _of(self, term: Term) -> _TypeVar:
        if isinstance(term, Var):
            return self._variables.setdefault(term, _TypeVar())
        return _TypeVar("text" if isinstance(term, str) else "number")

    @staticmethod
    def _unify(left: _TypeVar, right: _TypeVar) -> tuple[str, str] | None:
        """Unifies two type variables or, where they clash, says what each already is."""
        left, right = left.root(), right.root()
        if left.kind and right.kind and left.kind != right.kind:
            return _WORDS[left.kind], _WORDS[right.kind]
        if left is not right:
            right.kind, left.same_as = right.kind or left.kind, right
        return None


def _describe(term: Term) -> str:
    if isinstance(term, Var):
        return term.name if term.is_named else "this value"
    return as_literal(term)
