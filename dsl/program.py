"""A checked, stratified program."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from .clauses import Absent, Atom, Body, Clause, Compute, Term, Var, atoms_of, is_equation, is_impossible
from .diagnostics import Diagnostic, Severity, did_you_mean
from .source import Span
from .values import Row, Value, as_literal, as_text

if TYPE_CHECKING:
    from . import syntax

ColumnType = Literal["Text", "Skill", "Number"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)

Branch = tuple["Condition", ...]


@dataclass(frozen=True, eq=False)
class Members:
    """What a set or an aggregate ranges over. `result` is the aggregate's value."""

    node: "syntax.Comprehension"
    terms: tuple[Term, ...]
    branches: tuple[Branch, ...]
    result: Term | None = None
    per: tuple[Var, ...] = ()


@dataclass(frozen=True, eq=False)
class Condition:
    """One condition as the author wrote it, and what it lowers to, so that proofs can speak in the author's words."""

    node: "syntax.Node"
    literals: Body
    members: tuple[Members, ...] = ()
    denies: tuple[Branch, ...] = ()
    result: Term | None = None  # where the node is a value, such as `X + 1` in a head
    inclusions: tuple[Absent, ...] = ()  # of a set test: that the first set is within the second, then the reverse

    @property
    def takes_an_arm(self) -> bool:
        """Whether it only makes an arm's value that of its choice."""
        return self.result is not None and is_equation(self.literals[-1])


def literals_of(conditions: Iterable[Condition]) -> Body:
    return tuple(literal for condition in conditions for literal in condition.literals)


@dataclass(frozen=True, eq=False)
class Rule:
    """One `or` branch of a rule."""

    head: tuple[Term, ...]
    conditions: Branch
    span: Span

    @cached_property
    def clause(self) -> Clause:
        return Clause(self.head, literals_of(self.conditions), self.span)


class Enumeration(NamedTuple):
    """A declared type of text, with all the values that it has."""

    name: str
    values: tuple[str, ...]
    pack: str | None

    def hint(self, stranger: str) -> str:
        return did_you_mean(stranger, self.values) or f"its values are {', '.join(map(as_literal, self.values))}"


class Column(NamedTuple):
    name: str
    type: ColumnType
    enumeration: Enumeration | None = None


class Best(NamedTuple):
    """The column of which only the least or the greatest value is kept for each key."""

    column: int
    keep: Literal["min", "max"]


class Algorithm(NamedTuple):
    name: str
    graph: str


@dataclass(eq=False)
class Relation:
    """A relation with its facts and rules. `id` is unique; `name` is the author's, and may recur in another file."""

    id: str
    name: str
    kind: str
    span: Span
    arity: int
    declared: bool = False
    hidden: bool = False
    columns: tuple[Column, ...] = ()
    best: Best | None = None
    table: Span | None = None
    algorithm: Algorithm | None = None
    facts: dict[Row, Span] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)

    @property
    def pack(self) -> str | None:
        return self.span.source.pack

    @property
    def doc(self) -> str:
        return self.span.comment_above

    @property
    def signature(self) -> str:
        keep = {self.best.column: f"{self.best.keep} "} if self.best else {}
        columns = (
            f"{name}: {keep.get(i, '')}{enumeration.name if enumeration else kind}"
            for i, (name, kind, enumeration) in enumerate(self.columns)
        )
        return f"{self.name}({', '.join(columns)})"

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        return possible(self.rules)

    @cached_property
    def reads(self) -> frozenset[str]:
        graph = {self.algorithm.graph} if self.algorithm else set()
        return frozenset(graph | relations_read(self.clauses))

    @cached_property
    def can_explode(self) -> bool:
        """Whether it can be much larger than what it reads. One that cannot is better computed whole, and kept."""
        for clause in self.clauses:
            invents = self.id in self.reads and any(isinstance(e, Compute) and e.value.args for e in clause.body)
            if invents or sum(isinstance(literal, Atom) for literal in clause.body) > 1:
                return True
        return False


def possible(rules: Iterable[Rule]) -> tuple[Clause, ...]:
    return tuple(rule.clause for rule in rules if not is_impossible(rule.clause.body))


def relations_read(found_in: Iterable[Clause]) -> set[str]:
    return {atom.relation for clause in found_in for atom, _ in atoms_of(clause.body)}


@dataclass(frozen=True, eq=False)
class Query:
    columns: tuple[str, ...]
    rules: tuple[Rule, ...]
    span: Span


@dataclass(frozen=True, eq=False)
class Invariant:
    """A compiled invariant. A row of `details` is a violation's arguments, any place, then the message's variables."""

    relation: Relation
    severity: Severity
    message: tuple[Term, ...]
    help: tuple[Term, ...]
    place_size: int
    shown: tuple[Var, ...]
    details: Query

    def fill(self, template: tuple[Term, ...], row: Row) -> str:
        values = dict(zip(self.shown, row[len(row) - len(self.shown) :], strict=True))
        return "".join(as_text(values[part] if isinstance(part, Var) else part) for part in template)


class Param(NamedTuple):
    """A param's setting. A list has `items`, and its `value` is their text with commas between."""

    value: Value
    span: Span
    hidden: bool
    items: tuple[Value, ...] | None = None


@dataclass(frozen=True, eq=False)
class Program:
    """A compiled program. `strata` groups the mutually recursive relations, each group after all that it reads."""

    relations: Mapping[str, Relation]
    strata: tuple[tuple[str, ...], ...]
    invariants: tuple[Invariant, ...]
    queries: tuple[Query, ...]
    params: Mapping[str, Param]
    warnings: tuple[Diagnostic, ...]
    enumerations: Mapping[Enumeration, Span]

    def bundled(self, name: str) -> Relation:
        """The packs' relation of this name, whatever the user's files call theirs."""
        return self._bundled[name]

    @cached_property
    def _bundled(self) -> dict[str, Relation]:
        return {relation.name: relation for relation in self.relations.values() if relation.pack}

    @cached_property
    def stratum_of(self) -> Mapping[str, tuple[str, ...]]:
        return {id_: stratum for stratum in self.strata for id_ in stratum}

    @cached_property
    def own_clauses(self) -> list[Clause]:
        """The clauses that no pack has."""
        clauses = [clause for relation in self.relations.values() for clause in relation.clauses]
        clauses += [clause for invariant in self.invariants for clause in possible(invariant.details.rules)]
        return [each for each in clauses if not each.span.source.pack]

    def upstream(self, ids: Iterable[str]) -> set[str]:
        """These relations and all that they read, however indirectly."""
        found = set(ids)
        for stratum in reversed(self.strata):
            if not found.isdisjoint(stratum):
                found.update(stratum, *(self.relations[each].reads for each in stratum))
        return found

    def downstream(self, ids: Iterable[str]) -> set[str]:
        """These relations and all that read them, however indirectly."""
        waiting = list(ids)
        found = set(waiting)
        for id_ in waiting:
            new = self._readers.get(id_, set()) - found
            found |= new
            waiting += new
        return found

    @cached_property
    def _readers(self) -> dict[str, set[str]]:
        readers: dict[str, set[str]] = {}
        for relation in self.relations.values():
            for read in relation.reads:
                readers.setdefault(read, set()).add(relation.id)
        return readers
