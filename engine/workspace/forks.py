"""Copies a workspace, to see what log entries would do without changing the real one."""

from collections.abc import Sequence
from dataclasses import replace

from ..log import LogEntry
from .rebased_log import RebasedLog
from .workspace import Workspace


def fork(workspace: Workspace, entries: Sequence[LogEntry]) -> Workspace:
    """A workspace with these numbered entries applied. Its log is in memory, and it shares the files and rules."""
    other = Workspace(replace(workspace.options, at=None), workspace.typed)
    other.config, other.files, other.rules = workspace.config, workspace.files, workspace.rules
    other.reading, other.store = workspace.reading, workspace.store.fork(entries)
    other.log = other.store.log
    other.rebased_log = RebasedLog(other.log, lambda: None)
    return other
