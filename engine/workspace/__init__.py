"""Joins a library's files, config, rules and log, and answers questions about the whole."""

from .authoring import format_file, rule_files_in, write_starter
from .commits import Drafting, Verdict, commit, commit_those_that_pass, judge, log_rename, observe
from .config import CONFIG_NAME
from .edges import ShownEdge, all_edges, edges_of, known_pairs, path_between
from .facts import ProgramFacts
from .findings import UNUSED_IGNORE, Finding, Report, check, severity_of
from .gate import Breach
from .options import Options, Progress
from .rule_files import RuleFiles
from .search import Neighbor, Related, SearchResult, search
from .text_files import read_text, replace_file
from .watching import Watcher, wait_for_changes
from .workspace import Workspace

__all__ = [
    "CONFIG_NAME",
    "UNUSED_IGNORE",
    "Breach",
    "Drafting",
    "Finding",
    "Neighbor",
    "Options",
    "ProgramFacts",
    "Progress",
    "Related",
    "Report",
    "RuleFiles",
    "SearchResult",
    "ShownEdge",
    "Verdict",
    "Watcher",
    "Workspace",
    "all_edges",
    "check",
    "commit",
    "commit_those_that_pass",
    "edges_of",
    "format_file",
    "judge",
    "known_pairs",
    "log_rename",
    "observe",
    "path_between",
    "read_text",
    "replace_file",
    "rule_files_in",
    "search",
    "severity_of",
    "wait_for_changes",
    "write_starter",
]
