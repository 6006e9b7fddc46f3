"""A library as it would be after some entries, which leaves the real one alone."""

from collections.abc import Sequence
from dataclasses import replace

from ..log import LogEntry
from .workspace import Workspace


def fork(workspace: Workspace, entries: Sequence[LogEntry]) -> Workspace:
    """The entries are numbered. Its log is in memory, and its files and rules are the ones already read."""
    other = Workspace(replace(workspace.options, at=None), workspace.typed)
    other.config, other.files, other.rules = workspace.config, workspace.files, workspace.rules
    other.reading, other.store = workspace.reading, workspace.store.fork(entries)
    other.log = other.store.log
    return other
