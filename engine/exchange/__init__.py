"""Other tools' formats, read into the log and written from the graph."""

from .diagrams import as_dot, as_graphml, as_mermaid, mermaid_text
from .facts import as_facts
from .skillgraph import Imported, as_skillgraph, skillgraph_drafts

__all__ = [
    "Imported",
    "as_dot",
    "as_facts",
    "as_graphml",
    "as_mermaid",
    "as_skillgraph",
    "mermaid_text",
    "skillgraph_drafts",
]
