from .authoring import (
    add_to_config as add_to_config,
    format_file as format_file,
    rule_files_in as rule_files_in,
    write_starter as write_starter,
)
from .baseline import without_baseline as without_baseline, write_baseline as write_baseline
from .bundle import Bundled as Bundled, LeftOut as LeftOut
from .cached_check import cached_check as cached_check
from .commits import (
    EntryBuilder as EntryBuilder,
    Verdict as Verdict,
    commit as commit,
    commit_those_that_pass as commit_those_that_pass,
    judge as judge,
    log_rename as log_rename,
    observe as observe,
)
from .compiled import compile_cached as compile_cached
from .config import CONFIG_NAME as CONFIG_NAME
from .declarations import breaches_if_declared as breaches_if_declared
from .edges import (
    ProseEdge as ProseEdge,
    ShownEdge as ShownEdge,
    all_edges as all_edges,
    edges_of as edges_of,
    edit_entry as edit_entry,
    known_pairs as known_pairs,
    overruled as overruled,
    path_between as path_between,
    prose_edges as prose_edges,
)
from .entries import (
    Evidence as Evidence,
    RunEntries as RunEntries,
    edge_entry as edge_entry,
    edge_type as edge_type,
    request_text as request_text,
    rollback_entries as rollback_entries,
)
from .evaluation import Confusion as Confusion, EvalCase as EvalCase, Evaluation as Evaluation, evaluate as evaluate
from .facts import ProgramFacts as ProgramFacts
from .findings import (
    UNUSED_IGNORE as UNUSED_IGNORE,
    Finding as Finding,
    Report as Report,
    active_invariants as active_invariants,
    check as check,
    find_all as find_all,
    invariants_named as invariants_named,
    report_of as report_of,
    severity_of as severity_of,
    unused_ignores as unused_ignores,
)
from .forks import fork as fork
from .gate import Breach as Breach, breaches_between as breaches_between
from .invariant_text import invariant_text as invariant_text
from .logs import copy_log as copy_log, why_out_of_sync as why_out_of_sync
from .merging import RefusedEntry as RefusedEntry, merge_log as merge_log
from .navigation import Target as Target, names_from as names_from, targets_of as targets_of
from .options import Options as Options, Progress as Progress
from .other_logs import (
    exported_log as exported_log,
    holds_log as holds_log,
    is_exported_log as is_exported_log,
    read_other_log as read_other_log,
)
from .parts import (
    PartDetails as PartDetails,
    PartIndex as PartIndex,
    Reference as Reference,
    named_outside_skills as named_outside_skills,
    references as references,
)
from .past_requests import keeps_requests as keeps_requests
from .patching import patch as patch
from .prefetching import prefetch as prefetch, warm_up as warm_up
from .routing_cases import file_cases as file_cases, own_cases as own_cases
from .rule_files import (
    MOST_RULE_MEBIBYTES as MOST_RULE_MEBIBYTES,
    RULE_SUFFIXES as RULE_SUFFIXES,
    RuleFiles as RuleFiles,
)
from .search import Neighbor as Neighbor, Related as Related, SearchResult as SearchResult, search as search
from .served_files import served_files as served_files
from .store import Store as Store
from .text_files import parse_fault as parse_fault, read_text as read_text, replace_file as replace_file
from .watching import Watcher as Watcher, wait_for_changes as wait_for_changes
from .workspace import Workspace as Workspace
