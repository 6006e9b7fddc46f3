"""Joins a library's files, config, rules and log, and answers questions about the whole."""

from .config import CONFIG_NAME
from .facts import ProgramFacts
from .findings import UNUSED_IGNORE, Finding, Report, check, severity_of
from .options import Options, Progress
from .rule_files import RuleFiles
from .workspace import Workspace

__all__ = [
    "CONFIG_NAME",
    "UNUSED_IGNORE",
    "Finding",
    "Options",
    "ProgramFacts",
    "Progress",
    "Report",
    "RuleFiles",
    "Workspace",
    "check",
    "severity_of",
]
