from .data_files import YAML_SUFFIXES as YAML_SUFFIXES, read_data as read_data
from .diagrams import Diagram as Diagram
from .facts import as_facts as as_facts
from .page.writing import as_html as as_html
from .skillgraph import as_skillgraph as as_skillgraph, skillgraph_entries as skillgraph_entries
from .skillops import (
    as_skillops as as_skillops,
    is_skillops as is_skillops,
    read_skillops as read_skillops,
    write_skills as write_skills,
)
from .tools.mcp_tools import listed_tools as listed_tools, read_mcp_tools as read_mcp_tools, read_server as read_server
from .tools.model import ToolChange as ToolChange, ToolSet as ToolSet
from .tools.openapi import is_openapi as is_openapi, read_openapi as read_openapi
from .tools.skill_files import source_name as source_name
from .tools.writing import check_origin as check_origin, write_tools as write_tools
