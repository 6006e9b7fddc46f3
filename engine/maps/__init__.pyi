from .building import map_of as map_of
from .library_map import LibraryMap as LibraryMap
from .model import EDGE_BASES as EDGE_BASES, MapEdge as MapEdge, MapGroup as MapGroup, MapNode as MapNode
