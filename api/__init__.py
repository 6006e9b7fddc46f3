"""Turns a library of agent skills into a graph of facts that rules can check, query and explain."""

from skilllog.dsl import (
    SEVERITIES,
    BadInput,
    Diagnostic,
    RuleError,
    Severity,
    Source,
    Value,
    as_literal,
    as_text,
    did_you_mean,
    parse_number,
    plural,
)
from skilllog.engine.datalog import ENGINES, Cancelled, Engine, LimitExceeded, Limits, Step, TestResult
from skilllog.engine.llm import Endpoint
from skilllog.engine.printing import printable
from skilllog.engine.search import Match, Suggestion
from skilllog.engine.skills import EDGE_TYPES, Contract, EdgeType, Skill, Slot
from skilllog.engine.store import SYMMETRIC_TYPES, Edge, LogEntry
from skilllog.engine.workspace import Breach, Finding, Neighbor, Progress, Related, Report, SearchResult, ShownEdge

from .browsing import SkillDetails
from .data import to_data, to_json
from .editing import Proposal, Refused
from .exchange import EXPORT_FORMATS, ImportResult
from .exploring import FUNCTION_NAMES
from .library import Library
from .planning import *  # noqa: F403
from .refactoring import *  # noqa: F403
from .rule_tools import Definition, RunResult
from .searching import Applied
from .table import Table
from .upkeep import *  # noqa: F403

__all__ = [
    "EDGE_TYPES",
    "ENGINES",
    "EXPORT_FORMATS",
    "FUNCTION_NAMES",
    "SEVERITIES",
    "SYMMETRIC_TYPES",
    "Applied",
    "BadInput",
    "Breach",
    "Cancelled",
    "Contract",
    "Definition",
    "Diagnostic",
    "Edge",
    "EdgeType",
    "Endpoint",
    "Engine",
    "Finding",
    "ImportResult",
    "Library",
    "LimitExceeded",
    "Limits",
    "LogEntry",
    "Match",
    "Neighbor",
    "Progress",
    "Proposal",
    "Refused",
    "Related",
    "Report",
    "RuleError",
    "RunResult",
    "SearchResult",
    "Severity",
    "ShownEdge",
    "Skill",
    "SkillDetails",
    "Slot",
    "Source",
    "Step",
    "Suggestion",
    "Table",
    "TestResult",
    "Value",
    "as_literal",
    "as_text",
    "did_you_mean",
    "parse_number",
    "plural",
    "printable",
    "to_data",
    "to_json",
]
