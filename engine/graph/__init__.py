"""The current skills and their typed edges, in igraph."""

from .amendments import Amended, standing_amendments
from .graph import SYMMETRIC_TYPES, Edge, SkillGraph

__all__ = ["SYMMETRIC_TYPES", "Amended", "Edge", "SkillGraph", "standing_amendments"]
