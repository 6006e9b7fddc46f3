from .bundles import bundled_files, content_of
from .discovery import SKIPPED_FOLDERS, discover
from .edges import read_edges
from .folders import Folders, Listings, list_folder
from .forking import map_forked, usable_cores
from .identity import assign_ids, qualified_name
from .inventory import Inventory
from .library import Repository, read_library
from .likeness import Alike, find_alike
from .markdown.front_matter import Document, read_document
from .markdown.prose import Prose
from .model import (
    ANY_FORMAT,
    EDGE_TYPES,
    SYMMETRIC_TYPES,
    Contract,
    DeclaredEdge,
    Edge,
    EdgeType,
    Entry,
    Field,
    Mention,
    Operation,
    Problem,
    ProblemKind,
    Reading,
    Skill,
    Slot,
    UnresolvedReference,
)
from .paths import lineage
from .placement import placement_of
from .references.extraction import Reference, find_references
from .references.mentions import as_meant, bare_name, is_relative, link_ending, resolve_reference
from .references.resolver import Resolver
from .references.scanner import ReferenceScanner
from .triggers import Overlap, distinguishing_words, find_overlaps
from .versions import CONTRACT_NAME, contract_data, contract_text, parse_contract, text_of, version_of, with_contract

__all__ = [
    "ANY_FORMAT",
    "CONTRACT_NAME",
    "EDGE_TYPES",
    "SKIPPED_FOLDERS",
    "SYMMETRIC_TYPES",
    "Alike",
    "Contract",
    "DeclaredEdge",
    "Document",
    "Edge",
    "EdgeType",
    "Entry",
    "Field",
    "Folders",
    "Inventory",
    "Listings",
    "Mention",
    "Operation",
    "Overlap",
    "Problem",
    "ProblemKind",
    "Prose",
    "Reading",
    "Reference",
    "ReferenceScanner",
    "Repository",
    "Resolver",
    "Skill",
    "Slot",
    "UnresolvedReference",
    "as_meant",
    "assign_ids",
    "bare_name",
    "bundled_files",
    "content_of",
    "contract_data",
    "contract_text",
    "discover",
    "distinguishing_words",
    "find_alike",
    "find_overlaps",
    "find_references",
    "is_relative",
    "lineage",
    "link_ending",
    "list_folder",
    "map_forked",
    "parse_contract",
    "placement_of",
    "qualified_name",
    "read_document",
    "read_edges",
    "read_library",
    "resolve_reference",
    "text_of",
    "usable_cores",
    "version_of",
    "with_contract",
]
