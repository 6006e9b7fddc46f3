"""Reads and carries out what is typed. It needs no terminal, and both the REPL and the app's query view use it."""

from .completion import Candidate as Candidate, Vocabulary as Vocabulary, complete as complete
from .execution import Interpreter as Interpreter
from .starters import starter_lines as starter_lines, starter_queries as starter_queries
from .statements import (
    Statement as Statement,
    highlighted as highlighted,
    is_complete as is_complete,
    read_statements as read_statements,
    split as split,
    with_values as with_values,
)
from .tokens import Token as Token, code_of as code_of
