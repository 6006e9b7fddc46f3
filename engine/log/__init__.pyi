from .entries import EDGE_ACTIONS, OUTCOMES, EdgeAction, LogEntry
from .history import History
from .memory_log import MemoryLog
from .postgres_log import Fingerprint, PostgresLog
from .protocol import Log, LogError, Transaction
from .renames import Renames
from .sqlite_log import DEFAULT_LOG, SQLiteLog

__all__ = [
    "DEFAULT_LOG",
    "EDGE_ACTIONS",
    "OUTCOMES",
    "EdgeAction",
    "Fingerprint",
    "History",
    "Log",
    "LogEntry",
    "LogError",
    "MemoryLog",
    "PostgresLog",
    "Renames",
    "SQLiteLog",
    "Transaction",
]
