"""Reads folders of skills into a model, and resolves the names by which skills refer to each other."""

from .digest import digest_of
from .discovery import SKIPPED_FOLDERS
from .edges import read_edges
from .folders import list_folder
from .front_matter import read_document
from .identity import assign_ids, qualified_name
from .library import read_library
from .likeness import Alike, find_alike
from .mentions import as_meant, bare_name, is_relative, link_ending, resolve_reference
from .model import (
    ANY_FORMAT,
    EDGE_TYPES,
    Contract,
    DeclaredEdge,
    EdgeType,
    Entry,
    Field,
    LooseEnd,
    Mention,
    Operation,
    Problem,
    ProblemKind,
    Reading,
    Skill,
    Slot,
)
from .paths import lineage
from .placement import placement_of
from .prose import Prose
from .references import Reference, find_references
from .rereading import reread
from .resolver import Resolver
from .survey import Survey
from .triggers import Overlap, find_overlaps, telling_words

__all__ = [
    "ANY_FORMAT",
    "EDGE_TYPES",
    "SKIPPED_FOLDERS",
    "Alike",
    "Contract",
    "DeclaredEdge",
    "EdgeType",
    "Entry",
    "Field",
    "LooseEnd",
    "Mention",
    "Operation",
    "Overlap",
    "Problem",
    "ProblemKind",
    "Prose",
    "Reading",
    "Reference",
    "Resolver",
    "Skill",
    "Slot",
    "Survey",
    "as_meant",
    "assign_ids",
    "bare_name",
    "digest_of",
    "find_alike",
    "find_overlaps",
    "find_references",
    "is_relative",
    "lineage",
    "link_ending",
    "list_folder",
    "placement_of",
    "qualified_name",
    "read_document",
    "read_edges",
    "read_library",
    "reread",
    "resolve_reference",
    "telling_words",
]
