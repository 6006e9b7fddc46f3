from .edges import (
    ProseEdge as ProseEdge,
    ShownEdge as ShownEdge,
    all_edges as all_edges,
    declared_at as declared_at,
    edges_of as edges_of,
    edit_entry as edit_entry,
    known_pairs as known_pairs,
    overruled as overruled,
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
from .gate import (
    Breach as Breach,
    EntryBuilder as EntryBuilder,
    Verdict as Verdict,
    bisect as bisect,
    breaches_between as breaches_between,
    breaches_if_declared as breaches_if_declared,
    commit as commit,
    commit_those_that_pass as commit_those_that_pass,
    judge as judge,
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
