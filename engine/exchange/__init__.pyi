from .diagrams import as_dot as as_dot, as_graphml as as_graphml, as_mermaid as as_mermaid, mermaid_text as mermaid_text
from .drawing import Drawing as Drawing, drawing_of as drawing_of
from .facts import as_facts as as_facts
from .page import as_html as as_html
from .skillgraph import as_skillgraph as as_skillgraph, skillgraph_entries as skillgraph_entries
from .skillops import (
    YAML_SUFFIXES as YAML_SUFFIXES,
    as_skillops as as_skillops,
    is_skillops as is_skillops,
    read_skillops as read_skillops,
    write_skills as write_skills,
)
