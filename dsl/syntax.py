"""A rule file as it was written. Every node knows its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

from .source import Span
from .values import Value

# What has a meaning in text: a doubled brace, a variable or a param. `\p{L}` and `\x{FF}` belong to patterns.
PLACEHOLDER = re.compile(r"(\{\{|\}\}|(?<!\\[pPx])\{(?:[A-Z]\w*|\$\w+)\})")

_Kind = TypeVar("_Kind")


@dataclass_transform(eq_default=False, frozen_default=True)
def _node(kind: type[_Kind]) -> type[_Kind]:
    """Generates only `__init__`, since every command pays for each generated method as it starts."""
    return dataclass(eq=False, repr=False)(kind)


@_node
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


@_node
class Variable(Node):
    name: str


class Wildcard(Node):
    pass


@_node
class ParamRef(Node):
    name: str


@_node
class Constant(Node):
    value: Value


@_node
class Word(Node):
    """A lower-case name on its own."""

    name: str


@_node
class Compound(Node):
    operands: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.operands


@_node
class Call(Compound):
    name: str


@_node
class Arithmetic(Compound):
    """An arithmetic operation. It has one operand where it is a minus sign."""

    operator: str


@_node
class Comparison(Compound):
    operator: str


class Membership(Compound):
    """`Value in List`."""


class List(Compound):
    """`[a, b]`."""


class TableRow(Compound):
    """`(a, b)`, in the list that a relation is declared `from`."""


class Arm(Compound):
    """A value, then the condition under which a choice takes it."""


@_node
class Choice(Compound):
    """`first(a if condition, b)`. An operand is an arm, or a value with no condition."""

    name: str


class Not(Compound):
    pass


class PassedOver(Not):
    """Says that an arm of a choice does not apply. It is not written, and has the place of what it denies."""


class And(Compound):
    pass


class Or(Compound):
    pass


class Group(Compound):
    """Parentheses."""


@_node
class Comprehension(Node):
    """An aggregate, or a set where `function` is None."""

    function: str | None
    terms: tuple[Node, ...]
    body: Node

    @property
    def parts(self) -> tuple[Node, ...]:
        return (*self.terms, self.body)


@_node
class Use(Node):
    target: Word | Constant


class Export(Compound):
    """The relations and params that a file offers. The rest are its helpers."""


@_node
class Param(Node):
    name: str
    value: Node


@_node
class Enumeration(Node):
    """`type Name = ["a", "b"].`"""

    name: Variable
    values: List


@_node
class Column(Node):
    name: str
    keep: Word | None
    type: Variable


@_node
class Declaration(Node):
    kind: str
    name: Word
    columns: tuple[Column, ...]
    origin: Call | Constant | List | ParamRef | None


@_node
class Rule(Node):
    modifier: Word | None
    head: Call
    body: Node | None


@_node
class Place(Compound):
    """`at File, Line`."""


@_node
class Invariant(Node):
    head: Call
    severity: Word
    body: Node
    message: Constant
    help: Constant | None
    place: Place | None


@_node
class Query(Node):
    """`? body.`, or a test's `expect body.`"""

    body: Node


@_node
class Test(Node):
    name: str
    statements: tuple[Node, ...]


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.operands[0]
    return node
