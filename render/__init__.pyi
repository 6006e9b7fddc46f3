from .changes import (
    adoption_lines as adoption_lines,
    adoption_summary as adoption_summary,
    diff_lines as diff_lines,
    impact_lines as impact_lines,
    loss_lines as loss_lines,
    rewrite_lines as rewrite_lines,
    rewrite_summary as rewrite_summary,
    selection_lines as selection_lines,
    selection_summary as selection_summary,
)
from .drawing import (
    EDGE_STYLES as EDGE_STYLES,
    drawing_lines as drawing_lines,
    drawing_row as drawing_row,
    edge_arrow as edge_arrow,
    handoff_lines as handoff_lines,
    link_lines as link_lines,
)
from .edits import (
    entry_lines as entry_lines,
    evidence_lines as evidence_lines,
    log_lines as log_lines,
    proposal_lines as proposal_lines,
    question_lines as question_lines,
    question_title as question_title,
    refused_lines as refused_lines,
)
from .findings import (
    SEVERITY_STYLES as SEVERITY_STYLES,
    by_cause as by_cause,
    finding_parts as finding_parts,
    plain_text as plain_text,
    report_parts as report_parts,
    summary as summary,
)
from .parts import (
    contract_parts as contract_parts,
    details_lines as details_lines,
    field_lines as field_lines,
    tool_change_lines as tool_change_lines,
)
from .planning import (
    plan_lines as plan_lines,
    plan_remarks as plan_remarks,
    plan_summary as plan_summary,
    repair_lines as repair_lines,
    shown_plan as shown_plan,
)
from .rules import (
    catalogue_lines as catalogue_lines,
    definition_lines as definition_lines,
    in_reading_order as in_reading_order,
    proof_lines as proof_lines,
    step_label as step_label,
    test_lines as test_lines,
    test_summary as test_summary,
)
from .search import (
    evaluation_lines as evaluation_lines,
    search_lines as search_lines,
    suggestion_lines as suggestion_lines,
)
from .tables import as_csv as as_csv, columns as columns, table_lines as table_lines, table_rows as table_rows
from .text import (
    Lines as Lines,
    first_of as first_of,
    heading as heading,
    line as line,
    paragraph as paragraph,
    prose_mark as prose_mark,
    section_lines as section_lines,
    some_of as some_of,
    with_short_names as with_short_names,
    wrap as wrap,
    wrap_lines as wrap_lines,
)
from .upkeep import (
    action_line as action_line,
    action_lines as action_lines,
    concern_lines as concern_lines,
    health_lines as health_lines,
    health_summary_lines as health_summary_lines,
    maintenance_lines as maintenance_lines,
    priority_line as priority_line,
    risk_path_lines as risk_path_lines,
    score_bar as score_bar,
    skill_health_lines as skill_health_lines,
    skill_score_line as skill_score_line,
)
