from .building import graph_of as graph_of, map_of as map_of, stated_edges as stated_edges
from .drawing import CYCLE_MARK as CYCLE_MARK, Arrow as Arrow, Box as Box, Drawing as Drawing
from .flow import FLOW_LEGEND as FLOW_LEGEND, Flow as Flow, Handoff as Handoff, Step as Step, flow_of as flow_of
from .layout import Layout as Layout, Placed as Placed, Point as Point, shortened as shortened
from .library_map import (
    MENTIONS as MENTIONS,
    SHIPS as SHIPS,
    EdgeBasis as EdgeBasis,
    LibraryMap as LibraryMap,
    MapEdge as MapEdge,
    MapGroup as MapGroup,
    other_end as other_end,
    short_names as short_names,
)
from .mermaid import Flowchart as Flowchart
from .navigation import Target as Target, names_from as names_from, targets_of as targets_of
from .parts import (
    PartDetails as PartDetails,
    Reference as Reference,
    named_outside_skills as named_outside_skills,
    part_details as part_details,
    references as references,
)
