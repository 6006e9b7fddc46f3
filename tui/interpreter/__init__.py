"""Reads and carries out what is typed. It needs no terminal, and both the REPL and the app's query view use it."""

from .commands.defining import path_of
from .completion import Candidate, Vocabulary, complete
from .execution import Interpreter
from .highlighting import highlighted, highlights
from .reply import Reply, fault_text
from .scratchpad import Scratchpad
from .starters import starter_queries
from .statements import Statement, is_complete, read_statements, split, with_values

__all__ = [
    "Candidate",
    "Interpreter",
    "Reply",
    "Scratchpad",
    "Statement",
    "Vocabulary",
    "complete",
    "fault_text",
    "highlighted",
    "highlights",
    "is_complete",
    "path_of",
    "read_statements",
    "split",
    "starter_queries",
    "with_values",
]
