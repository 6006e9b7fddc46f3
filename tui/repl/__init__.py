"""The REPL: a prompt on a terminal, and a filter in a pipe."""

from .loop import run_repl

__all__ = ["run_repl"]
