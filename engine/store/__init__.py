"""The current skills and edges, the log of what changed them, and both as facts."""

from .entries import EDGE_ACTIONS, EdgeAction, LogEntry
from .graph import SYMMETRIC_TYPES, Edge, SkillGraph
from .history import History
from .inputs import Input, Inputs, Listed, Origin, PerSkill, Stated
from .log import Log, LogError
from .log_facts import origin_of
from .sqlite_log import DEFAULT_LOG, SQLiteLog
from .store import Store

__all__ = [
    "DEFAULT_LOG",
    "EDGE_ACTIONS",
    "SYMMETRIC_TYPES",
    "Edge",
    "EdgeAction",
    "History",
    "Input",
    "Inputs",
    "Listed",
    "Log",
    "LogEntry",
    "LogError",
    "Origin",
    "PerSkill",
    "SQLiteLog",
    "SkillGraph",
    "Stated",
    "Store",
    "origin_of",
]
