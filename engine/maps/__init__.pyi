from .building import map_of as map_of
from .library_map import LibraryMap as LibraryMap
from .model import (
    MENTIONS as MENTIONS,
    EdgeBasis as EdgeBasis,
    MapEdge as MapEdge,
    MapGroup as MapGroup,
    MapNode as MapNode,
    other_end as other_end,
)
