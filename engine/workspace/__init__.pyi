from .authoring import format_file, rule_files_in, write_starter
from .baseline import without_baseline, write_baseline
from .cached_check import cached_check
from .commits import EntryBuilder, Verdict, commit, commit_those_that_pass, judge, log_rename, observe
from .compiled import compile_cached
from .config import CONFIG_NAME
from .edges import ShownEdge, all_edges, edges_of, edit_entry, known_pairs, overruled, path_between
from .entries import Evidence, RunEntries, edge_edit, edge_entry, edge_type, rollback_entries
from .facts import ProgramFacts
from .findings import UNUSED_IGNORE, Finding, Report, check, invariants_named, severity_of
from .forks import fork
from .gate import Breach, breaches_between
from .logs import copy_log, why_out_of_sync
from .options import Options, Progress
from .patching import patch
from .rule_files import MOST_RULE_MEBIBYTES, RULE_SUFFIXES, RuleFiles
from .search import Neighbor, Related, SearchResult, search
from .store import Store
from .text_files import parse_fault, read_text, replace_file
from .watching import Watcher, wait_for_changes
from .workspace import Workspace

__all__ = [
    "CONFIG_NAME",
    "MOST_RULE_MEBIBYTES",
    "RULE_SUFFIXES",
    "UNUSED_IGNORE",
    "Breach",
    "EntryBuilder",
    "Evidence",
    "Finding",
    "Neighbor",
    "Options",
    "ProgramFacts",
    "Progress",
    "Related",
    "Report",
    "RuleFiles",
    "RunEntries",
    "SearchResult",
    "ShownEdge",
    "Store",
    "Verdict",
    "Watcher",
    "Workspace",
    "all_edges",
    "breaches_between",
    "cached_check",
    "check",
    "commit",
    "commit_those_that_pass",
    "compile_cached",
    "copy_log",
    "edge_edit",
    "edge_entry",
    "edge_type",
    "edges_of",
    "edit_entry",
    "fork",
    "format_file",
    "invariants_named",
    "judge",
    "known_pairs",
    "log_rename",
    "observe",
    "overruled",
    "parse_fault",
    "patch",
    "path_between",
    "read_text",
    "replace_file",
    "rollback_entries",
    "rule_files_in",
    "search",
    "severity_of",
    "wait_for_changes",
    "why_out_of_sync",
    "without_baseline",
    "write_baseline",
    "write_starter",
]
