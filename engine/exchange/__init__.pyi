from .diagrams import as_dot, as_graphml, as_mermaid, mermaid_text
from .facts import as_facts
from .skillgraph import as_skillgraph, skillgraph_entries
from .skillops import YAML_SUFFIXES, as_skillops, is_skillops, read_skillops, write_skills

__all__ = [
    "YAML_SUFFIXES",
    "as_dot",
    "as_facts",
    "as_graphml",
    "as_mermaid",
    "as_skillgraph",
    "as_skillops",
    "is_skillops",
    "mermaid_text",
    "read_skillops",
    "skillgraph_entries",
    "write_skills",
]
