"""Joins a library's files, config, rules and log, and answers questions about the whole."""

from .authoring import format_file, rule_files_in, write_starter
from .config import CONFIG_NAME
from .edges import ShownEdge, edges_of, path_between
from .facts import ProgramFacts
from .findings import UNUSED_IGNORE, Finding, Report, check, severity_of
from .options import Options, Progress
from .rule_files import RuleFiles
from .text_files import read_text, replace_file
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
    "ShownEdge",
    "Workspace",
    "check",
    "edges_of",
    "format_file",
    "path_between",
    "read_text",
    "replace_file",
    "rule_files_in",
    "severity_of",
    "write_starter",
]
