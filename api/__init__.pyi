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
from skilllog.engine.log import LogEntry
from skilllog.engine.planning import (
    Execution,
    Gap,
    Plan,
    PlanStep,
    Repair,
    RepairRequest,
    Request,
    Wire,
    load_plan,
    plan_as_mermaid,
)
from skilllog.engine.printing import printable
from skilllog.engine.refactoring import Impact, Rewrite, Selection
from skilllog.engine.repository import EDGE_TYPES, SYMMETRIC_TYPES, Contract, Edge, EdgeType, Skill, Slot
from skilllog.engine.search import Match, Suggestion
from skilllog.engine.upkeep import Action, Draft, Health, HealthReading, Maintenance, OpenWork, Scores, SkillHealth
from skilllog.engine.workspace import Breach, Finding, Neighbor, Progress, Related, Report, SearchResult, ShownEdge

from .browsing import SkillDetails
from .data import to_data, to_json
from .editing import Proposal, Refused
from .exchange import EXPORT_FORMATS, ImportResult
from .exploring import FUNCTION_NAMES
from .library import Library
from .rule_tools import Definition, RunResult
from .searching import Applied
from .table import Table
from .upkeep import run_maintenance

__all__ = [
    "EDGE_TYPES",
    "ENGINES",
    "EXPORT_FORMATS",
    "FUNCTION_NAMES",
    "SEVERITIES",
    "SYMMETRIC_TYPES",
    "Action",
    "Applied",
    "BadInput",
    "Breach",
    "Cancelled",
    "Contract",
    "Definition",
    "Diagnostic",
    "Draft",
    "Edge",
    "EdgeType",
    "Endpoint",
    "Engine",
    "Execution",
    "Finding",
    "Gap",
    "Health",
    "HealthReading",
    "Impact",
    "ImportResult",
    "Library",
    "LimitExceeded",
    "Limits",
    "LogEntry",
    "Maintenance",
    "Match",
    "Neighbor",
    "OpenWork",
    "Plan",
    "PlanStep",
    "Progress",
    "Proposal",
    "Refused",
    "Related",
    "Repair",
    "RepairRequest",
    "Report",
    "Request",
    "Rewrite",
    "RuleError",
    "RunResult",
    "Scores",
    "SearchResult",
    "Selection",
    "Severity",
    "ShownEdge",
    "Skill",
    "SkillDetails",
    "SkillHealth",
    "Slot",
    "Source",
    "Step",
    "Suggestion",
    "Table",
    "TestResult",
    "Value",
    "Wire",
    "as_literal",
    "as_text",
    "did_you_mean",
    "load_plan",
    "parse_number",
    "plan_as_mermaid",
    "plural",
    "printable",
    "run_maintenance",
    "to_data",
    "to_json",
]
