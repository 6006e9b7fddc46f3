"""Reads folders of skills into a model, and resolves the names by which skills refer to each other."""

from .library import read_library
from .mentions import find_mentions
from .model import (
    ANY_FORMAT,
    EDGE_TYPES,
    Contract,
    DeclaredEdge,
    EdgeType,
    Entry,
    Field,
    Mention,
    Operation,
    Problem,
    ProblemKind,
    Reading,
    Reference,
    ReferenceForm,
    Skill,
    Slot,
)
from .paths import lineage
from .references import find_references
from .resolver import Resolver

__all__ = [
    "ANY_FORMAT",
    "EDGE_TYPES",
    "Contract",
    "DeclaredEdge",
    "EdgeType",
    "Entry",
    "Field",
    "Mention",
    "Operation",
    "Problem",
    "ProblemKind",
    "Reading",
    "Reference",
    "ReferenceForm",
    "Resolver",
    "Skill",
    "Slot",
    "find_mentions",
    "find_references",
    "lineage",
    "read_library",
]
