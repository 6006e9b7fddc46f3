"""Results as lines of styled text. Nothing here imports Textual, so the commands use it too."""

from .edits import proposal_lines
from .findings import finding_lines, place_of, report_lines, summary
from .log import entry_lines, log_lines
from .planning import *  # noqa: F403
from .progress import ProgressLine
from .proofs import proof_lines, step_label
from .refactoring import *  # noqa: F403
from .rules import catalogue_lines, definition_lines, test_lines
from .search import search_lines, suggestion_lines
from .skills import contract_parts, edge_line, skill_lines, slot_text, some_of
from .tables import as_csv, columns, table_lines
from .text import SEVERITY_STYLES, Lines, heading, line, paragraph
from .upkeep import *  # noqa: F403

__all__ = [
    "SEVERITY_STYLES",
    "Lines",
    "ProgressLine",
    "as_csv",
    "catalogue_lines",
    "columns",
    "contract_parts",
    "definition_lines",
    "edge_line",
    "entry_lines",
    "finding_lines",
    "heading",
    "line",
    "log_lines",
    "paragraph",
    "place_of",
    "proof_lines",
    "proposal_lines",
    "report_lines",
    "search_lines",
    "skill_lines",
    "slot_text",
    "some_of",
    "step_label",
    "suggestion_lines",
    "summary",
    "table_lines",
    "test_lines",
]
