"""A rule file as it was written. Every node knows its place in the text."""

from collections.abc import Iterator
from dataclasses import dataclass

from .source import Source, Span
from .values import Value


@dataclass(frozen=True, eq=False)
class Node:
    span: Span

    @property
    def parts(self) -> tuple["Node", ...]:
        return ()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.parts))


@dataclass(frozen=True, eq=False)
class Variable(Node):
    name: str


class Wildcard(Node):
    pass


@dataclass(frozen=True, eq=False)
class ParamRef(Node):
    name: str


@dataclass(frozen=True, eq=False)
class Constant(Node):
    value: Value


@dataclass(frozen=True, eq=False)
class Word(Node):
    """A lower-case name on its own."""

    name: str


@dataclass(frozen=True, eq=False)
class Compound(Node):
    operands: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.operands


@dataclass(frozen=True, eq=False)
class Call(Compound):
    name: str


@dataclass(frozen=True, eq=False)
class Arithmetic(Compound):
    """Has one operand where it is a minus sign."""

    operator: str


@dataclass(frozen=True, eq=False)
class Comparison(Compound):
    operator: str


class Not(Compound):
    pass


class And(Compound):
    pass


class Or(Compound):
    pass


class Group(Compound):
    """Parentheses."""


@dataclass(frozen=True, eq=False)
class Comprehension(Node):
    """An aggregate, or a set where `function` is None."""

    function: str | None
    terms: tuple[Node, ...]
    body: Node

    @property
    def parts(self) -> tuple[Node, ...]:
        return (*self.terms, self.body)


@dataclass(frozen=True, eq=False)
class Use(Node):
    target: Word | Constant


@dataclass(frozen=True, eq=False)
class Param(Node):
    name: str
    value: Node


@dataclass(frozen=True, eq=False)
class Column(Node):
    name: str
    keep: Word | None
    type: Variable


@dataclass(frozen=True, eq=False)
class Declaration(Node):
    kind: str
    name: Word
    columns: tuple[Column, ...]
    origin: Call | Constant | None


@dataclass(frozen=True, eq=False)
class Rule(Node):
    modifier: Word | None
    head: Call
    body: Node | None


@dataclass(frozen=True, eq=False)
class Place(Compound):
    """`at File, Line`."""


@dataclass(frozen=True, eq=False)
class Invariant(Node):
    head: Call
    severity: Word
    body: Node
    message: Constant
    help: Constant | None
    place: Place | None


@dataclass(frozen=True, eq=False)
class Query(Node):
    """`? body.`, or a test's `expect body.`"""

    body: Node


@dataclass(frozen=True, eq=False)
class Test(Node):
    name: str
    statements: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class File:
    source: Source
    statements: tuple[Node, ...]


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.operands[0]
    return node
