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

__all__ = [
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
    "edge_draft",
    "edge_entry",
    "edge_type",
    "origin_of",
    "rollback_drafts",
]
