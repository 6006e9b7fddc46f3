from .entries import EDGE_ACTIONS as EDGE_ACTIONS, OUTCOMES as OUTCOMES, EdgeAction as EdgeAction, LogEntry as LogEntry
from .history import History as History
from .memory_log import MemoryLog as MemoryLog
from .postgres_log import Fingerprint as Fingerprint, PostgresLog as PostgresLog
from .protocol import Log as Log, LogError as LogError, Transaction as Transaction
from .renames import Renames as Renames
from .sqlite_log import DEFAULT_LOG as DEFAULT_LOG, SQLiteLog as SQLiteLog
