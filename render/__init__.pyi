from .edits import proposal_lines
from .findings import finding_lines, place_of, report_lines, summary
from .log import entry_lines, log_lines
from .planning import plan_lines, plan_remarks, plan_rows, plan_summary, repair_lines, step_details
from .progress import ProgressLine
from .proofs import proof_lines, step_label
from .refactoring import impact_lines, rewrite_lines, rewrite_summary, selection_lines, selection_summary
from .rules import catalogue_lines, definition_lines, test_lines
from .search import search_lines, suggestion_lines
from .skills import contract_parts, edge_line, skill_lines, slot_text, some_of
from .tables import as_csv, columns, table_lines
from .text import SEVERITY_STYLES, Lines, heading, line, paragraph
from .upkeep import (
    action_line,
    draft_lines,
    health_lines,
    health_summary_lines,
    maintenance_lines,
    risk_path_lines,
    score_bar,
    skill_health_lines,
    skill_score_line,
)

__all__ = [
    "SEVERITY_STYLES",
    "Lines",
    "ProgressLine",
    "action_line",
    "as_csv",
    "catalogue_lines",
    "columns",
    "contract_parts",
    "definition_lines",
    "draft_lines",
    "edge_line",
    "entry_lines",
    "finding_lines",
    "heading",
    "health_lines",
    "health_summary_lines",
    "impact_lines",
    "line",
    "log_lines",
    "maintenance_lines",
    "paragraph",
    "place_of",
    "plan_lines",
    "plan_remarks",
    "plan_rows",
    "plan_summary",
    "proof_lines",
    "proposal_lines",
    "repair_lines",
    "report_lines",
    "rewrite_lines",
    "rewrite_summary",
    "risk_path_lines",
    "score_bar",
    "search_lines",
    "selection_lines",
    "selection_summary",
    "skill_health_lines",
    "skill_lines",
    "skill_score_line",
    "slot_text",
    "some_of",
    "step_details",
    "step_label",
    "suggestion_lines",
    "summary",
    "table_lines",
    "test_lines",
]
