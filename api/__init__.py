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
from skilllog.engine.skills import EDGE_TYPES, Contract, EdgeType, Skill, Slot
from skilllog.engine.store import SYMMETRIC_TYPES, LogEntry
from skilllog.engine.workspace import Finding, Progress, Report, ShownEdge

from .browsing import SkillDetails
from .data import printable, to_data, to_json
from .library import Library
from .planning import *  # noqa: F403
from .refactoring import *  # noqa: F403
from .rule_tools import Definition, RunResult
from .table import Table
from .upkeep import *  # noqa: F403

__all__ = [
    "EDGE_TYPES",
    "ENGINES",
    "SEVERITIES",
    "SYMMETRIC_TYPES",
    "BadInput",
    "Cancelled",
    "Contract",
    "Definition",
    "Diagnostic",
    "EdgeType",
    "Engine",
    "Finding",
    "Library",
    "LimitExceeded",
    "Limits",
    "LogEntry",
    "Progress",
    "Report",
    "RuleError",
    "RunResult",
    "Severity",
    "ShownEdge",
    "Skill",
    "SkillDetails",
    "Slot",
    "Source",
    "Step",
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
