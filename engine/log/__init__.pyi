from .entries import (
    EDGE_ACTIONS as EDGE_ACTIONS,
    OUTCOMES as OUTCOMES,
    REFUSAL as REFUSAL,
    End as End,
    Log as Log,
    LogEntry as LogEntry,
    MemoryLog as MemoryLog,
    Transaction as Transaction,
    new_id as new_id,
)
from .identity import (
    Identities as Identities,
    bare_name as bare_name,
    digest as digest,
    identified as identified,
    in_clock_order as in_clock_order,
    plain_id as plain_id,
    standing as standing,
)
from .postgres_log import Fingerprint as Fingerprint, PostgresLog as PostgresLog
from .sqlite_log import DEFAULT_LOG as DEFAULT_LOG, SQLITE_MAGIC as SQLITE_MAGIC, SQLiteLog as SQLiteLog
from .text_log import is_log_text as is_log_text, log_text as log_text, read_log_text as read_log_text
