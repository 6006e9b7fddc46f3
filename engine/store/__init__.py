"""The current skills and edges, the log of what changed them, and both as facts."""

from .drafts import Evidence, RunDrafts, edge_draft, edge_entry, edge_type, rollback_drafts
from .entries import EDGE_ACTIONS, OUTCOMES, EdgeAction, LogEntry
from .graph import SYMMETRIC_TYPES, Edge, SkillGraph
from .history import History
from .inputs import Input, Inputs, Listed, Origin, PerSkill, Stated
from .log import Log, LogError
from .log_facts import origin_of
from .postgres_log import Fingerprint, PostgresLog
from .sqlite_log import DEFAULT_LOG, SQLiteLog
from .store import Store
from .versions import CONTRACT_NAME, contract_data, contract_text, parse_contract, text_of, version_of

__all__ = [
    "CONTRACT_NAME",
    "DEFAULT_LOG",
    "EDGE_ACTIONS",
    "OUTCOMES",
    "SYMMETRIC_TYPES",
    "Edge",
    "EdgeAction",
    "Evidence",
    "Fingerprint",
    "History",
    "Input",
    "Inputs",
    "Listed",
    "Log",
    "LogEntry",
    "LogError",
    "Origin",
    "PerSkill",
    "PostgresLog",
    "RunDrafts",
    "SQLiteLog",
    "SkillGraph",
    "Stated",
    "Store",
    "contract_data",
    "contract_text",
    "edge_draft",
    "edge_entry",
    "edge_type",
    "origin_of",
    "parse_contract",
    "rollback_drafts",
    "text_of",
    "version_of",
]
