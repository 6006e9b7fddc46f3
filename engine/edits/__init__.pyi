from .edges import (
    ProseEdge as ProseEdge,
    ShownEdge as ShownEdge,
    all_edges as all_edges,
    edges_of as edges_of,
    known_pairs as known_pairs,
    prose_edges as prose_edges,
)
from .editing import edit_edge as edit_edge, edit_entry as edit_entry, rollback as rollback
from .entries import (
    Evidence as Evidence,
    RunEntries as RunEntries,
    edge_entry as edge_entry,
    edge_type as edge_type,
    request_text as request_text,
    required_reason as required_reason,
)
from .gate import (
    Breach as Breach,
    Proposal as Proposal,
    Refused as Refused,
    bisect as bisect,
    breaches_between as breaches_between,
    breaches_if_declared as breaches_if_declared,
    commit as commit,
    commit_those_that_pass as commit_those_that_pass,
    keeps_requests as keeps_requests,
    log_rename as log_rename,
    observe as observe,
)
from .merging import RefusedEntry as RefusedEntry, merge_log as merge_log
from .other_logs import (
    exported_log as exported_log,
    holds_log as holds_log,
    is_exported_log as is_exported_log,
    read_other_log as read_other_log,
)
from .review import (
    MEANINGS as MEANINGS,
    Question as Question,
    ask_model as ask_model,
    checked_answers as checked_answers,
    log_answers as log_answers,
    pair_question as pair_question,
    questions as questions,
    read_answers as read_answers,
    write_answers as write_answers,
)
